"""Reads parts of a ZIP file into memory, within limits. Nothing is ever unpacked to the disk."""

import io
import posixpath
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from tenuto.errors import InputError

MAX_UNPACKED = 64_000_000  # bytes of the parts that are read: pictures, fonts and sound are not
MAX_TAGS = 3_000_000  # tags, entities and lines, which cost far more memory than their bytes
_MAX_INDEX_BYTES = 8_000_000  # bytes: about 80,000 files
_FAILURES = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
    NotImplementedError,
    OverflowError,
)


class Allowance:
    """What is left of the limits on one book's markup."""

    def __init__(self, source: str) -> None:
        self._source, self._bytes, self._tags = source, MAX_UNPACKED, MAX_TAGS

    def take_bytes(self, count: int) -> None:
        self._bytes -= count
        if self._bytes < 0:
            raise self._past(f"{MAX_UNPACKED // 10**6} MB of unpacked text and markup")

    def take_tags(self, data: bytes) -> None:
        self._tags -= sum(map(data.count, (b"<", b"&", b"{"))) + max(data.count(b"\n"), data.count(b"\r"))
        if self._tags < 0:
            raise self._past(f"{MAX_TAGS:,} tags, entities and lines")

    def _past(self, limit: str) -> InputError:
        return InputError(f"{self._source}: larger than the limit of {limit}; split it into parts")


class ZipArchive:
    """Names are matched whatever their case, slashes and Unicode form."""

    def __init__(self, file: zipfile.ZipFile, source: str) -> None:
        self.source = source
        self._file, self._allowance = file, Allowance(source)
        self._parts = {_name(info): info for info in file.infolist() if not info.filename.endswith("/")}
        self._folded = {_folded(name): name for name in self._parts}

    def names(self) -> list[str]:
        return list(self._parts)

    def find(self, link: str, base: str = "") -> str | None:
        """The name of the part that a link in the part `base` leads to."""
        for path in (unquote(link), link):
            joined = posixpath.join(posixpath.dirname(base), path.strip().replace("\\", "/"))
            name = posixpath.normpath(joined).lstrip("/")
            if found := name if name in self._parts else self._folded.get(_folded(name)):
                return found
        return None

    def markup(self, name: str) -> bytes:
        self._allowance.take_bytes(self.size(name))
        data = self.read(name)
        self._allowance.take_tags(data)
        return data

    def size(self, name: str) -> int:
        return self._parts[name].file_size

    def read(self, name: str) -> bytes:
        """Never gives more than `size`, whatever the part really unpacks to."""
        info = self._parts[name]
        if info.flag_bits & 1:
            raise InputError(f"{self.source}: the archive is protected by a password; use a copy without one")
        # zipfile would unpack the other methods whole, before it looked at their size.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{self.source}: {name!r} is compressed in an unusual way; zip it with Deflate")
        try:
            with self._file.open(info) as stream:
                return stream.read(info.file_size)
        except _FAILURES:
            raise damage_error(self.source, f"{name!r} cannot be unpacked") from None


class _File(io.BufferedReader):
    """zipfile reads the index in one piece, and then needs ten times its size."""

    is_indexed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_indexed and (size or 0) > _MAX_INDEX_BYTES:
            raise InputError(
                f"{self.name}: its list of files is larger than the limit of {_MAX_INDEX_BYTES // 10**6} MB; "
                "split it into parts"
            )
        return super().read(size)


@contextmanager
def open_archive(path: Path) -> Iterator[ZipArchive]:
    with _File(io.FileIO(str(path))) as stream:
        try:
            file = zipfile.ZipFile(stream)
        except _FAILURES:
            raise damage_error(str(path), "it is cut short, or is not a ZIP file") from None
        stream.is_indexed = True
        with file:
            yield ZipArchive(file, str(path))


def damage_error(source: str, cause: str) -> InputError:
    return InputError(f"{source}: the archive is broken: {cause}; download or save it again")


def _name(info: zipfile.ZipInfo) -> str:
    name = info.filename.replace("\\", "/").removeprefix("./")
    if not info.flag_bits & 0x800:  # many programs write UTF-8 without saying so
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
