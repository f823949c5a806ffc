"""Tells whether an earlier output is of the same book, though the text has been edited or moved since."""

import heapq
import os
import re
from contextlib import suppress
from pathlib import Path

from tenuto.runtime.cache import digest
from tenuto.script import Script

_VERSION = 1
_SAMPLES = 8
_WRITTEN = re.compile(rf"Tenuto book {_VERSION} ([0-9a-f]{{8}}|-)((?: [0-9a-f]{{8}})*)")


class Fingerprint:
    """Hashes of where a book was read from, and of its longest sentences. `str` gives its form in a tag.

    `folder` is the output's. `is_named` says that the title is the book's own, and not a stand-in.
    """

    def __init__(self, script: Script, title: str, is_named: bool, folder: Path) -> None:
        self.title = title
        source = _seen_from(folder, script.source)
        self._origin = _hashed((source, title)) if source or is_named else None
        body = [paragraph for paragraph in script.paragraphs() if not paragraph.heading]
        paragraphs = body or script.paragraphs()
        self._sentences = {each.text for paragraph in paragraphs for each in paragraph.sentences}
        self._hashes: set[str] = set()

    def __str__(self) -> str:
        longest = heapq.nlargest(_SAMPLES, self._sentences, key=lambda text: (len(text), text))
        return " ".join([f"Tenuto book {_VERSION}", self._origin or "-", *map(_hashed, longest)])

    def matches(self, title: str, written: str) -> bool:
        """Of one of Tenuto's files, given its title and its fingerprint. With none, the title has to do."""
        found = _WRITTEN.search(written)
        if not found or found.groups() == ("-", ""):  # nothing is known beforehand of a text in pieces
            return title == self.title
        if found[1] == self._origin:
            return True
        self._hashes = self._hashes or set(map(_hashed, self._sentences))
        samples = found[2].split()
        return 2 * sum(each in self._hashes for each in samples) >= len(samples) > 0


def _hashed(value: object) -> str:
    return digest(value)[:8]


def _seen_from(folder: Path, source: str) -> str:
    """Relative, so that a book and its audio can move together. Empty for text that came from no file."""
    if not os.path.isfile(source):  # noqa: PTH113  (pathlib raises if a name is too long)
        return ""
    with suppress(ValueError):  # on another drive
        return Path(os.path.relpath(os.path.realpath(source), os.path.realpath(folder))).as_posix()
    return os.path.realpath(source)
