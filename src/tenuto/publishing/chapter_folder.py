"""A folder with a file for each chapter: what the files are called, and which of those there are ours."""

import os
import re
import sys
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

from tenuto.errors import InputError
from tenuto.publishing import overwrite
from tenuto.publishing.fingerprint import Fingerprint
from tenuto.runtime.files import write_error
from tenuto.script import Script

_PUNCTUATION = frozenset(",.'’!()&-–—·、。《》「」")  # plain text to every file system
_TITLE_BYTES = 100  # leaves room within eCryptfs's 143 bytes a name, and Windows' 260 characters a path


@dataclass(frozen=True)
class ChapterFolder:
    path: Path
    script: Script
    format: str
    book: Fingerprint

    @contextmanager
    def create(self) -> Iterator[None]:
        """A folder that is made here goes again if nothing came of it."""
        is_new = not os.path.isdir(self.path)  # noqa: PTH112
        try:
            self.path.mkdir(exist_ok=True)
        except FileExistsError:
            raise InputError(f"cannot write into {self.path}: it is a file; name a folder") from None
        except OSError as error:
            raise write_error(error, self.path) from error
        try:
            yield
        finally:
            if is_new:
                with suppress(OSError):
                    self.path.rmdir()

    def claim(self, chapter: int, part: int = 0) -> Path:
        """The number comes first, so no title can make a name that is hidden, reserved or another chapter's."""
        own, count = self.script.number(chapter)
        number = str(own).zfill(max(2, len(str(count))))
        if part:
            number += "z" * (part // 25) + ascii_lowercase[part % 25]  # sorts after the first part
        stem = f"{number} {_safe(self.script.chapters[chapter].title)}".rstrip(" .")
        path = self.path / f"{stem}.{self.format}"
        if os.path.lexists(path) and not self._ours(path):
            raise overwrite.refusal(path, "reading", self.book, "folder")
        return path

    def leftovers(self, written: Collection[Path]) -> tuple[Path, ...]:
        """They are never deleted: they may be chapters that this run was not asked for."""
        # Some file systems keep the case or the composition of a name's first spelling.
        fresh = {path.stat().st_ino for path in written}
        others = (path for path in self._numbered() if path.lstat().st_ino not in fresh)
        return tuple(filter(self._ours, others))

    def seconds(self, paths: Collection[Path]) -> set[float]:
        """How long an earlier run may have been: as long as these files, or as all of this book's."""
        found = {path: each.seconds for path in self._numbered() if (each := self._ours(path))}
        return {sum(found.values()), sum(found.get(path, 0) for path in paths)} - {0}

    def _numbered(self) -> list[Path]:
        return sorted(self.path.glob(f"[0-9]*.{self.format}"))

    def _ours(self, path: Path) -> overwrite.ExistingAudio | None:
        found = overwrite.recording(path, self.format) if path.is_file() and not path.is_symlink() else None
        return found if found and found.is_of(self.book) else None


def _safe(title: str) -> str:
    normal = unicodedata.normalize("NFKC", title[: 4 * _TITLE_BYTES])
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in _PUNCTUATION else " " for c in normal)
    words = " ".join(re.sub(r"\.\.+", " ", kept).split())
    system = sys.getfilesystemencoding()
    return words.encode(system, "ignore")[:_TITLE_BYTES].decode(system, "ignore")
