"""Where encoded bytes go: a file or a pipe, reached so that no failed write is overlooked."""

import io
import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from tenuto.runtime.files import blaming

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class Sink:
    """The target, unbuffered. Only its own failures become messages, never those of the audio's source."""

    def __init__(self, file: BinaryIO | io.RawIOBase, name: Path | str) -> None:
        self._file, self._name = file, name
        self._size = 0
        self.seekable = file.seekable() and not _appends(file)
        self._origin = file.tell() if self.seekable else 0

    def write(self, data: bytes, offset: int | None = None) -> None:
        """Adds to the end, or corrects earlier bytes. A pipe goes without corrections."""
        with blaming(self._name):
            if offset is None or offset == self._size:
                self._send(data)
                self._size += len(data)
            elif self.seekable:
                self._file.seek(self._origin + offset)
                self._send(data)
                self._size = max(self._size, offset + len(data))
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
def open_sink(target: Path | BinaryIO) -> Iterator[Sink]:
    if isinstance(target, Path):
        with blaming(target):
            file = target.open("wb", buffering=0)
        try:
            yield Sink(file, target)
        except BaseException:
            with suppress(OSError):
                file.close()
            raise
        with blaming(target):
            file.close()
    else:
        name = getattr(target, "name", None)
        name = name if isinstance(name, str) else "the output"
        with blaming(name):
            target.flush()
        # Bytes stuck in stdout's buffer would fail again, with a traceback, as Python exits.
        yield Sink(target.raw if isinstance(target, io.BufferedWriter) else target, name)


class WriteLog(io.RawIOBase):
    """A file that only notes what is written where, and so cannot fail inside an encoder."""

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

    def seekable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def replay(self, write: Callable[[bytes, int], None]) -> None:
        for data, offset in self._writes:
            write(data, offset)
        self._writes.clear()
