"""Streams mono audio to a file or a pipe as WAV, FLAC, MP3 or Opus."""

import io
import os
import select
import struct
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray

from tenuto.errors import InputError, TenutoError
from tenuto.files import write_error

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

Format = Literal["wav", "flac", "mp3", "opus"]

_SUFFIXES: dict[str, Format] = {
    ".wav": "wav",
    ".flac": "flac",
    ".mp3": "mp3",
    ".opus": "opus",
    ".ogg": "opus",
}
# libsndfile takes a bit rate as a level: 0 to 1 is 160 to 8 kbit/s in MP3 at 24 kHz, and 256 to 6 in Opus.
# MP3's rate is constant so that players seek exactly and can tell a piped file's duration from its size.
_CODECS: dict[Format, dict[str, object]] = {
    "flac": {"format": "FLAC", "subtype": "PCM_16"},
    "mp3": {"format": "MP3", "bitrate_mode": "CONSTANT", "compression_level": (160 - 64) / (160 - 8)},
    "opus": {"format": "OGG", "subtype": "OPUS", "compression_level": (256 - 48) / (256 - 6)},
}
_PIECE_SAMPLES = 1 << 18  # bounds the copies made of a long block, and the wait after Ctrl-C
_RIFF_LIMIT = 0xFFFF_FFFF  # bytes
_UNKNOWN = 0xFFFF_FFFF  # as a chunk's size: read to the end


def format_of(path: Path) -> Format:
    """The audio format that a file's suffix asks for."""
    if (format := _SUFFIXES.get(path.suffix.lower())) is None:
        raise InputError(f"cannot tell an audio format from {str(path)!r}; end it in {', '.join(_SUFFIXES)}")
    return format


def encode(
    blocks: Iterable[NDArray[np.float32]], sample_rate: int, target: Path | BinaryIO, format: Format
) -> None:
    """Writes the blocks as they come, clipped to full scale. A stream is left open.

    A path is written in place: take it from `files.replacing` to be safe from failures.
    """
    with _opened(target) as output:
        if format == "wav":
            _write_wav(_pieces(blocks), sample_rate, output)
        else:
            _write_compressed(_pieces(blocks), sample_rate, output, format)


def _pieces(blocks: Iterable[NDArray[np.float32]]) -> Iterator[NDArray[np.float32]]:
    for block in blocks:
        for start in range(0, len(block), _PIECE_SAMPLES):
            piece = block[start : start + _PIECE_SAMPLES]
            if not np.isfinite(piece).all():  # LAME would abort the process
                raise TenutoError("the model made samples that are not numbers; try another voice or device")
            yield np.clip(piece, -1, 1)


def _pcm(samples: NDArray[np.float32]) -> NDArray[np.int16]:
    return np.minimum(np.rint(samples * 32768), 32767).astype(np.int16)


class _Output:
    """The target, unbuffered. Only its own failures become messages, never those of the audio's source."""

    def __init__(self, file: BinaryIO | io.RawIOBase, name: Path | str) -> None:
        self._file, self._name = file, name
        self._size = 0
        self.seekable = file.seekable() and not _appends(file)
        self._origin = file.tell() if self.seekable else 0

    def write(self, data: bytes, offset: int | None = None) -> None:
        """Adds to the end, or corrects earlier bytes. A pipe goes without corrections."""
        with _blaming(self._name):
            if offset is None or offset == self._size:
                self._send(data)
                self._size += len(data)
            elif self.seekable:
                self._file.seek(self._origin + offset)
                self._send(data)
                self._file.seek(self._origin + self._size)

    def _send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            if (count := self._file.write(rest)) is None:  # a non-blocking pipe is full
                select.select([], [self._file], [])
            else:
                rest = rest[count:]
        self._file.flush()


def _appends(file: BinaryIO | io.RawIOBase) -> bool:
    """After a shell's `>>`, seeking succeeds but every write still goes to the end."""
    if sys.platform != "win32":
        import fcntl

        with suppress(io.UnsupportedOperation):
            return bool(fcntl.fcntl(file.fileno(), fcntl.F_GETFL) & os.O_APPEND)
    return "a" in str(getattr(file, "mode", ""))


@contextmanager
def _opened(target: Path | BinaryIO) -> Iterator[_Output]:
    if isinstance(target, Path):
        with _blaming(target):
            file = target.open("wb", buffering=0)
        try:
            yield _Output(file, target)
        except BaseException:
            with suppress(OSError):
                file.close()
            raise
        with _blaming(target):
            file.close()
    else:
        name = getattr(target, "name", None)
        name = name if isinstance(name, str) else "the output"
        with _blaming(name):
            target.flush()
        # Bytes stuck in stdout's buffer would fail again, with a traceback, as Python exits.
        yield _Output(target.raw if isinstance(target, io.BufferedWriter) else target, name)


@contextmanager
def _blaming(name: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        error.filename = str(name)  # tells `replacing` which of its files this is
        raise write_error(error, name) from error


def _write_wav(pieces: Iterable[NDArray[np.float32]], sample_rate: int, output: _Output) -> None:
    """libsndfile cannot write WAV of unknown length, nor turn to RF64 only when the length calls for it."""
    output.write(_wav_header(sample_rate, None))
    count = 0
    for piece in pieces:
        output.write(_pcm(piece).astype("<i2", copy=False).tobytes())
        count += len(piece)
    output.write(_wav_header(sample_rate, count), offset=0)


def _wav_header(sample_rate: int, count: int | None) -> bytes:
    """Always 80 bytes: a JUNK chunk keeps room for the 64-bit sizes of RF64 (EBU Tech 3306)."""
    kind, wide = b"RIFF", struct.pack("<4sI28x", b"JUNK", 28)
    riff_size = data_size = _UNKNOWN
    if count is not None:
        sizes = 72 + 2 * count, 2 * count
        if sizes[0] < _RIFF_LIMIT:
            riff_size, data_size = sizes
        else:
            kind, wide = b"RF64", struct.pack("<4sIQQQI", b"ds64", 28, *sizes, count, 0)
    mono_16_bit = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, sample_rate, 2 * sample_rate, 2, 16)
    riff = struct.pack("<4sI4s", kind, riff_size, b"WAVE")
    return riff + wide + mono_16_bit + struct.pack("<4sI", b"data", data_size)


class _Journal(io.RawIOBase):
    """A file that only notes what is written where, and so cannot fail inside libsndfile."""

    def __init__(self) -> None:
        self._writes: list[tuple[bytes, int]] = []
        self._position = self._size = 0

    def write(self, buffer: "ReadableBuffer", /) -> int:
        data = bytes(buffer)
        self._writes.append((data, self._position))
        self._position += len(data)
        self._size = max(self._size, self._position)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def replay(self, output: _Output) -> None:
        for data, offset in self._writes:
            output.write(data, offset)
        self._writes.clear()


def _write_compressed(
    pieces: Iterable[NDArray[np.float32]], sample_rate: int, output: _Output, format: Format
) -> None:
    """libsndfile never sees the target, because it overlooks some failed writes.

    It also stays off the main thread: a Ctrl-C that lands in one of its callbacks is printed and lost.
    """
    import soundfile

    journal = _Journal()
    with ThreadPoolExecutor(1) as worker:
        opening = worker.submit(soundfile.SoundFile, journal, "w", sample_rate, 1, **_CODECS[format])

        def write(piece: NDArray[np.float32]) -> None:
            opening.result().write(_pcm(piece) if format == "flac" else piece)

        try:
            writing = None
            for piece in pieces:
                if writing:
                    writing.result()
                    journal.replay(output)
                writing = worker.submit(write, piece)  # goes on while the next block is being made
                if not output.seekable:  # someone is listening
                    writing.result()
                    journal.replay(output)
            # With no sample at all, these encoders leave a file that cannot be opened.
            (writing or worker.submit(write, np.zeros(1, np.float32))).result()
        finally:
            closing = worker.submit(lambda: opening.result().close())
        closing.result()
    journal.replay(output)
