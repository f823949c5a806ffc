"""Reads any common audio file as mono samples at the rate asked for."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from tenuto.audio.resample import resample_frames
from tenuto.audio.samples import Floats
from tenuto.errors import InputError

SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".m4b", ".aac", ".oga", ".wma", ".amr", ".3gp"),
    *(".aif", ".aiff", ".aifc", ".au", ".caf", ".sph", ".w64", ".rf64", ".wv", ".ape", ".mp2", ".ac3"),
    *(".mp4", ".webm", ".mka", ".mkv", ".mov", ".spx", ".wave"),
)
# Containers that hold their own sound. Playlists and scripts, which name other files, are not among them.
_CONTAINERS = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav,wv"
_SEALED = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
_RUN_UP = 0.5  # seconds decoded before a start, because a lossy frame leans on those before it
_PADDING = 0.15  # seconds by which a codec's delay may make a whole file shorter than it says
_UNKNOWN_SIZE = 0x7FFF_0000  # bytes: programs that write a WAV to a pipe claim this much or more


def decode(
    path: str | os.PathLike[str], sample_rate: int, start: float = 0.0, end: float | None = None
) -> Floats:
    """The sound from `start` to `end` seconds. Only that part of the file is decoded."""
    wanted = None if end is None else max(0, round(end * sample_rate) - round(start * sample_rate))
    parts, count = [np.zeros(0, np.float32)], 0
    for block in blocks(path, sample_rate, start):
        parts.append(block)
        count += len(block)
        if wanted is not None and count >= wanted:
            break
    return np.concatenate(parts)[:wanted]


def blocks(path: str | os.PathLike[str], sample_rate: int, start: float = 0.0) -> Iterator[Floats]:
    """The sound from `start` seconds on, about a second at a time. Damage is raised when it is reached."""
    try:
        with Path(path).open("rb") as file:
            _check_length(file)
            with av.open(file, "r", container_options=_SEALED, metadata_errors="ignore") as container:
                yield from _mono(container, sample_rate, start)
    except _Unusable as error:
        raise InputError(f"{path}: {error}") from None
    except (av.FFmpegError, ValueError) as error:
        raise InputError(
            f"{path}: this is not audio, or it is damaged; save it again as WAV or FLAC"
        ) from error
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file; check the name and the folder") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check its path and rights") from None


class _Unusable(Exception):
    """The cause and the mend, without the file's name."""


_CUT_SHORT = "part of its sound is missing; copy or download it again"
_EMPTY = "there is no sound in it; name a recording"


def _check_length(file: BinaryIO) -> None:
    """FFmpeg takes a WAV's length from the size of the file, and so cannot see that one was cut short."""
    header, size = file.read(8), os.fstat(file.fileno()).st_size
    file.seek(0)
    if not header:
        raise _Unusable(_EMPTY)
    if header.startswith(b"RIFF") and size < int.from_bytes(header[4:], "little") < _UNKNOWN_SIZE:
        raise _Unusable(_CUT_SHORT)


def _mono(container: av.container.InputContainer, sample_rate: int, start: float) -> Iterator[Floats]:
    if not container.streams.audio:
        raise _Unusable(_EMPTY)
    stream = container.streams.audio[0]
    if not stream.codec_context:
        raise _Unusable("its codec is unknown; save it again as WAV or FLAC")
    stream.codec_context.options = (
        {"err_detect": "crccheck+explode"} if container.format.name == "flac" else {}
    )
    tick = float(stream.time_base or 0)
    origin = (stream.start_time or 0) * tick
    if sought := start > _RUN_UP:
        container.seek(int((origin + start - _RUN_UP) / tick), stream=stream)
    frames = _frames(container, stream)
    if (first := next(frames, None)) is None:
        if sought:
            return
        raise _Unusable(_EMPTY)
    position = (
        round(((first.time or 0) - origin) * sample_rate) if sought else 0
    )  # in samples at `sample_rate`
    for block in map(_mixed, resample_frames(chain([first], frames), sample_rate, frame_size=sample_rate)):
        skipped = max(0, round(start * sample_rate) - position)
        position += len(block)
        if skipped < len(block):
            yield block[skipped:]
    # Without a header of its own, an MP3 or AAC stream has only a length guessed from its bit rate.
    guessed = container.format.name in ("mp3", "aac", "ac3", "amr", "wav", "asf") and not origin
    slack = 0.005 if container.format.name == "flac" else _PADDING  # FLAC's parser drops a bad frame unseen
    if position and not guessed and position / sample_rate < (stream.duration or 0) * tick - slack:
        raise _Unusable(_CUT_SHORT)


def _mixed(frame: av.AudioFrame) -> Floats:
    block: Floats = frame.to_ndarray().reshape(frame.samples, -1).mean(axis=1, dtype=np.float32)
    if not np.isfinite(block).all():
        raise _Unusable("some of its samples are not numbers; save it again as 16-bit WAV or FLAC")
    return block


def _frames(container: av.container.InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    damage = None
    for packet in container.demux(stream):
        if damage and packet.size:
            raise damage
        try:
            yield from packet.decode()
        except av.InvalidDataError as error:
            damage = error  # forgiven in the last packet, which is often a tag; the length is checked anyway
