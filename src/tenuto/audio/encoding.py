"""Streams mono audio to a file or a pipe. The same samples and tags always give the same bytes."""

import io
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from tenuto.audio import ogg
from tenuto.audio.samples import Floats
from tenuto.audio.sinks import Sink, WriteLog, open_sink
from tenuto.audio.tags import Tags, id3, riff_info
from tenuto.errors import InputError, TenutoError
from tenuto.runtime.extras import needing
from tenuto.timings import ChapterTiming

Format = Literal["wav", "flac", "mp3", "opus", "aac", "pcm", "m4a", "m4b"]

SUFFIXES: dict[str, Format] = {
    ".wav": "wav",
    ".flac": "flac",
    ".mp3": "mp3",
    ".opus": "opus",
    ".ogg": "opus",
    ".m4b": "m4b",
    ".m4a": "m4a",
    ".aac": "aac",
    ".pcm": "pcm",
}
MP3_LOSS_DB = 0.45  # at 64 kbit/s, LAME turns its input down to 95%
_PIECE_SAMPLES = 1 << 18  # bounds the copies made of a long block, and the wait after Ctrl-C
_RIFF_LIMIT = 0xFFFF_FFFF  # bytes
_UNKNOWN = 0xFFFF_FFFF  # as a chunk's size: read to the end
_UNTITLED = Tags()
_OPUS_KILOBITS = 56  # from here Opus leaves out its speech coder, which is slower and further from the source
_SET_PAGE_LATENCY, _PAGE_MS = 0x1302, 60.0  # SFC_SET_OGG_PAGE_LATENCY_MS; by default a page holds a second
_Send = Callable[[bytes, int], None]  # takes bytes, and their offset


def encode(
    blocks: Iterable[Floats],
    sample_rate: int,
    target: Path | BinaryIO,
    format: Format | Literal["acx", "mulaw", "alaw"],
    tags: Tags = _UNTITLED,
    chapters: Callable[[], Sequence[ChapterTiming]] = tuple,
) -> None:
    """Writes the blocks as they come, clipped to full scale. A stream is left open.

    A path is written in place: take it from `files.replacing` to be safe from failures.
    "pcm" is bare 16-bit little-endian samples and "aac" is ADTS; neither has tags. "acx" is MP3 at 192 kbit/s.
    "mulaw" and "alaw" are the bare bytes of G.711, for telephones.
    Only "m4a" and "m4b" hold `chapters`, which is called after the last block.
    """
    pieces = _pieces(blocks)
    with open_sink(target) as sink:
        sink.write(tag := id3(tags) if format in ("mp3", "acx") else b"")

        def send(data: bytes, offset: int) -> None:
            sink.write(data, len(tag) + offset)

        if format == "wav":
            _write_wav(pieces, sample_rate, sink, riff_info(tags))
        elif format == "pcm":
            _write_pcm(pieces, sink)
        elif format in ("mulaw", "alaw"):
            _write_g711(pieces, sample_rate, sink, "ULAW" if format == "mulaw" else "ALAW")
        elif format in ("aac", "m4a", "m4b", "acx"):
            if format in ("m4a", "m4b") and not sink.seekable:
                raise InputError(f"{format} cannot be written to a pipe; name a file, or use aac")
            with needing("audiobook"):
                from tenuto.audio.ffmpeg import FfmpegEncoder

            _write_encoded(
                pieces, sink, lambda file: FfmpegEncoder(file, sample_rate, format, tags, chapters), send
            )
        else:
            _write_by_libsndfile(pieces, sample_rate, sink, format, tags, send)


def _pieces(blocks: Iterable[Floats]) -> Iterator[Floats]:
    for block in blocks:
        for start in range(0, len(block), _PIECE_SAMPLES):
            piece = block[start : start + _PIECE_SAMPLES]
            if not np.isfinite(piece).all():  # LAME would abort the process
                raise TenutoError("the model made samples that are not numbers; try another voice or device")
            yield np.clip(piece, -1, 1, dtype=np.float32)


def _pcm(samples: Floats) -> NDArray[np.int16]:
    return np.minimum(np.rint(samples * 32768), 32767).astype(np.int16)


def _write_pcm(pieces: Iterable[Floats], sink: Sink) -> int:
    count = 0
    for piece in pieces:
        sink.write(_pcm(piece).astype("<i2", copy=False).tobytes())
        count += len(piece)
    return count


def _write_g711(pieces: Iterable[Floats], sample_rate: int, sink: Sink, law: str) -> None:
    import soundfile

    for piece in pieces:
        soundfile.write(coded := io.BytesIO(), _pcm(piece), sample_rate, law, format="RAW")
        sink.write(coded.getvalue())


def _write_wav(pieces: Iterable[Floats], sample_rate: int, sink: Sink, info: bytes) -> None:
    """libsndfile cannot write WAV of unknown length, nor turn to RF64 only when the length calls for it."""
    sink.write(_wav_header(sample_rate, None, info))
    sink.write(_wav_header(sample_rate, _write_pcm(pieces, sink), info), offset=0)


def _wav_header(sample_rate: int, count: int | None, info: bytes = b"") -> bytes:
    """Its length is the same for any count: a JUNK chunk keeps room for RF64's wide sizes (EBU Tech 3306)."""
    kind, wide = b"RIFF", struct.pack("<4sI28x", b"JUNK", 28)
    riff_size = data_size = _UNKNOWN
    if count is not None:
        sizes = 72 + len(info) + 2 * count, 2 * count
        if sizes[0] < _RIFF_LIMIT:
            riff_size, data_size = sizes
        else:
            kind, wide = b"RF64", struct.pack("<4sIQQQI", b"ds64", 28, *sizes, count, 0)
    mono_16_bit = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, sample_rate, 2 * sample_rate, 2, 16)
    riff = struct.pack("<4sI4s", kind, riff_size, b"WAVE")
    return riff + wide + mono_16_bit + info + struct.pack("<4sI", b"data", data_size)


class _Encoder(Protocol):
    def write(self, samples: NDArray[Any], /) -> None: ...

    def close(self) -> None: ...


def _write_by_libsndfile(
    pieces: Iterable[Floats], sample_rate: int, sink: Sink, format: str, tags: Tags, send: _Send
) -> None:
    """It takes a bit rate as a level from 0 to 1, between a highest and a lowest rate in kbit/s."""
    import soundfile

    def start(file: WriteLog, texts: dict[str, str], **settings: object) -> _Encoder:
        sound = soundfile.SoundFile(file, "w", sample_rate, 1, **settings)
        if format == "opus" and not sink.seekable:  # soundfile has no public way to send this command
            latency = soundfile._ffi.new("double*", _PAGE_MS)
            soundfile._snd.sf_command(
                sound._file, _SET_PAGE_LATENCY, latency, soundfile._ffi.sizeof("double")
            )
        for name, text in texts.items():
            setattr(sound, name, text)
        return sound

    if format == "flac":
        flac = partial(start, texts=tags.texts(), format="FLAC", subtype="PCM_16")
        _write_encoded(map(_pcm, pieces), sink, flac, send)
    elif format == "opus":
        level = (256 - _OPUS_KILOBITS) / (256 - 6)
        opus = partial(start, texts=tags.texts(), format="OGG", subtype="OPUS", compression_level=level)
        # Files that are joined end to end need different serial numbers, and chapters have different tags.
        _write_encoded(pieces, sink, opus, ogg.Renumbered(sink, zlib.crc32(riff_info(tags))).write)
    else:
        # The rate is constant so that players seek exactly and can tell a piped file's duration from its size.
        level = (160 - 64) / (160 - 8) if sample_rate < 32_000 else (320 - 192) / (320 - 32)
        mp3 = partial(start, texts={}, format="MP3", bitrate_mode="CONSTANT", compression_level=level)
        _write_encoded(pieces, sink, mp3, send)


def _write_encoded(
    pieces: Iterable[NDArray[Any]], sink: Sink, start: Callable[[WriteLog], _Encoder], send: _Send
) -> None:
    """The encoder never sees the target, because libsndfile overlooks some failed writes.

    It also stays off the main thread: a Ctrl-C that lands in one of its callbacks is printed and lost.
    """
    journal = WriteLog()
    with ThreadPoolExecutor(1) as worker:
        opening = worker.submit(start, journal)

        def write(piece: NDArray[Any]) -> None:
            opening.result().write(piece)

        try:
            writing = None
            for piece in pieces:
                if writing:
                    writing.result()
                    journal.replay(send)
                writing = worker.submit(write, piece)  # goes on while the next block is being made
                if not sink.seekable:  # someone is listening
                    writing.result()
                    journal.replay(send)
            # With no sample at all, these encoders leave a file that cannot be opened.
            (writing or worker.submit(write, np.zeros(1, np.float32))).result()
        finally:
            closing = worker.submit(lambda: opening.result().close())
        closing.result()
    journal.replay(send)
