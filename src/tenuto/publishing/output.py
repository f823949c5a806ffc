"""Says where a narration is to go and in what form, and refuses what cannot be done."""

import importlib
import os
from pathlib import Path
from typing import BinaryIO, Literal

from tenuto.audio import encoding, subtitles
from tenuto.errors import InputError
from tenuto.publishing import covers
from tenuto.runtime.extras import needing

Format = encoding.Format | Literal["epub"]
Name = str | os.PathLike[str]

_BOOK_LUFS = -21.0  # inside ACX's range, with room for a word that is marked louder
_LUFS_RANGE = (-36.0, -16.0)  # any louder, and the limiter takes back nearly all of the gain
_SUFFIXES: dict[str, Format] = {**encoding.SUFFIXES, ".epub": "epub"}
_FORMATS = {str(format): format for format in _SUFFIXES.values()}
_BOOKS = ("m4b", "m4a", "epub")
_CHAPTER_FORMATS = ("mp3", "m4a", "m4b", "opus", "flac", "wav")  # a rerun knows its own files by their tags


class Output:
    """`target` is a file, an open binary stream, or a folder: one that exists, or a string that ends in a slash.

    `format` overrules the suffix. `title`, `author` and `cover` (an image file) overrule the book's own.
    `narrator`, `series` and `series_part` are further tags, in the formats that have them.
    `loudness` is in LUFS, or "off"; by default it is -21 for M4B, M4A, EPUB and folders, and off for the rest.
    `acx` holds each MP3 to ACX's file rules. `timings` and `subtitles` name further files to write.
    """

    def __init__(
        self,
        target: Name | BinaryIO,
        *,
        format: str | None = None,
        title: str | None = None,
        author: str | None = None,
        narrator: str | None = None,
        series: str | None = None,
        series_part: str | float | None = None,
        cover: Name | None = None,
        loudness: float | str | None = None,
        acx: bool = False,
        timings: Name | None = None,
        subtitles: Name | None = None,
    ) -> None:
        self.target: Path | BinaryIO = Path(target) if isinstance(target, str | os.PathLike) else target
        self.is_folder = isinstance(target, str | os.PathLike) and _names_folder(os.fspath(target), acx)
        self.format = self._format(format)
        self.is_book = self.is_folder or acx or self.format in _BOOKS
        self.title, self.author, self.acx = title, author, acx
        self.narrator, self.series = narrator or "", series or ""
        self.series_part = "" if series_part is None else str(series_part)
        if self.series_part and not series:
            raise InputError("a part needs the name of its series; give that too")
        self.cover = None if cover is None else covers.read(Path(cover))
        self.loudness = _lufs(loudness, _BOOK_LUFS if self.is_book else None)
        self.timings, self.subtitles = (None if name is None else Path(name) for name in (timings, subtitles))
        if acx and loudness is not None:
            raise InputError("the ACX preset sets its own loudness; leave out one or the other")
        self._check()
        if cover is not None:
            self.spare(cover, "the cover")

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.target, self.timings, self.subtitles) if isinstance(path, Path)]

    def spare(self, source: Name | int, role: str) -> None:
        """Refuses to write over something that is being read, by its name or its descriptor."""
        for path in self.paths[self.is_folder :]:
            if os.path.isfile(path) and os.path.isfile(source) and os.path.samefile(path, source):  # noqa: PTH113, PTH121
                raise InputError(f"{path} is {role}; choose another name for the output")

    def _format(self, name: str | None) -> Format:
        if name is not None:
            if name not in _FORMATS:
                raise InputError(f"unknown format {name!r}; use {', '.join(_FORMATS)}")
            return _FORMATS[name]
        if self.is_folder or not isinstance(self.target, Path):
            return "mp3" if self.is_folder else "wav"
        if (format := _SUFFIXES.get(self.target.suffix.lower())) is None:
            raise InputError(
                f"cannot tell a format from {str(self.target)!r}; end it in {', '.join(_SUFFIXES)}, "
                "or in / for a file a chapter"
            )
        return format

    def _check(self) -> None:
        if self.subtitles:
            subtitles.format_of(self.subtitles)
        if self.is_folder and self.format not in _CHAPTER_FORMATS:
            raise InputError(f"chapter files cannot be {self.format}; use {', '.join(_CHAPTER_FORMATS)}")
        if self.is_book and not self.is_folder and not _can_be_reread(self.target):
            kind = "the ACX preset" if self.acx else self.format
            raise InputError(f"{kind} cannot be written to a pipe or a device; name a file")
        if self.acx and self.format != "mp3":
            raise InputError(f"ACX takes MP3 files, not {self.format}; name a folder or an .mp3 file")
        if self.acx or self.format in ("aac", "m4a", "m4b"):
            with needing("audiobook"):
                importlib.import_module("av")


# Unlike Path's, these tests say no to a name that is too long. `replacing` then explains that.
def _names_folder(name: str, acx: bool) -> bool:
    if name.endswith(("/", os.sep)):
        return True
    return bool(name) and Path(name).suffix.lower() not in _SUFFIXES and (acx or os.path.isdir(name))  # noqa: PTH112


def _can_be_reread(target: Path | BinaryIO) -> bool:
    return isinstance(target, Path) and (
        not os.path.exists(target) or target.is_file() or target.is_dir()  # noqa: PTH110
    )


def _lufs(loudness: float | str | None, default: float | None) -> float | None:
    if loudness is None or loudness == "off":
        return default if loudness is None else None
    try:
        if _LUFS_RANGE[0] <= float(loudness) <= _LUFS_RANGE[1]:
            return float(loudness)
    except ValueError:
        pass
    raise InputError(
        "the loudness {} is not usable; give {:g} to {:g} LUFS, or off".format(loudness, *_LUFS_RANGE)
    )
