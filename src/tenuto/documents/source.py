"""Builds paragraphs and chapters out of pieces of a source, keeping the place of every character."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tenuto.script import Chapter, Origin, Paragraph, Place

_INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff\x1a\x1b"  # would split the word that they stand in
# Words parted by single spaces are taken together, since their columns follow on.
_TOKEN = re.compile(rf"(?P<space>\s+)|(?P<colour>\x1b\[[\d;]*m)|[^\s{_INVISIBLE}]+(?: [^\s{_INVISIBLE}]+)*+")
_LINE_END = re.compile("\r\n?")
_ODD_SPACE = re.compile("[\v\f\x1c-\x1f\x85\u2028\u2029]")


class Piece(NamedTuple):
    """Text to keep, and the offset in the source of what it stands for."""

    text: str
    offset: int


def is_wide(character: str) -> bool:
    """True of Chinese characters and their punctuation."""
    return unicodedata.east_asian_width(character) in "WF"


class Source:
    """A whole text, with every kind of line end made a newline."""

    def __init__(self, text: str) -> None:
        self.text = _ODD_SPACE.sub(" ", _LINE_END.sub("\n", text.removeprefix("\ufeff")))
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self.line_starts, offset)
        return Place(line, offset - self.line_starts[line - 1] + 1)

    def paragraph(self, pieces: Iterable[Piece]) -> Paragraph:
        """Joins the pieces into one line. Its text is empty if they hold only white space."""
        parts: list[str] = []
        offsets: list[int] = []
        places: list[Place] = []
        length, expected = 0, -1
        for text, offset in _unwrap(pieces):
            if offset != expected or self.text[offset - 1] == "\n":
                offsets.append(length)
                places.append(self.place(offset))
            parts.append(text)
            length += len(text)
            expected = offset + len(text)
        return Paragraph("".join(parts), Origin(tuple(offsets), tuple(places)))


def _unwrap(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Trims the ends, and turns each stretch of white space into one space or none."""
    tail = ""
    space: int | None = None
    wrapped = False
    for piece in pieces:
        for match in _TOKEN.finditer(piece.text):
            text, offset = match[0], piece.offset + match.start()
            if match["colour"]:  # left by a terminal program
                continue
            if match["space"]:
                space = offset if space is None else space
                wrapped = wrapped or "\n" in text
                continue
            if tail and space is not None and not (wrapped and _runs_on(tail, text[0])):
                yield Piece(" ", space)
            yield Piece(text, offset)
            tail, space, wrapped = (tail + text[-2:])[-2:], None, False


def _runs_on(tail: str, following: str) -> bool:
    """Whether a line that ends in `tail` joins the next with no space between."""
    if tail[-1] == "-" and tail[0].isalnum():
        return following.isalnum()
    sides = tail[-1] + following
    return any(map(is_wide, sides)) and not any(side.islower() or side.isupper() for side in sides)


class Outline:
    """Collects paragraphs into chapters."""

    def __init__(self) -> None:
        self._chapters: list[tuple[str, list[Paragraph]]] = [("", [])]
        self._new_scene = False

    def add(self, paragraph: Paragraph, *, heading: bool = False, chapter: bool = False) -> None:
        if not paragraph.text:
            return
        if chapter:
            self._chapters.append((paragraph.text, []))
        self._chapters[-1][1].append(replace(paragraph, heading=heading, opens_scene=self._new_scene))
        self._new_scene = False

    def end_scene(self) -> None:
        self._new_scene = True

    def chapters(self) -> tuple[Chapter, ...]:
        return tuple(Chapter(title, tuple(paragraphs)) for title, paragraphs in self._chapters if paragraphs)
