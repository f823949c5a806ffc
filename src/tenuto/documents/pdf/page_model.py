"""What is taken from a PDF. Lengths are in points, from the top left of the page as its text stands."""

from enum import Enum
from typing import NamedTuple

BULLETS = "•◦▪‣●\uf0b7"  # the last is Word's

Stretch = tuple[int, int]  # of a line's text


class Role(Enum):
    """What its place on the page makes of a character."""

    PLAIN = b"_"
    ITALIC = b"i"
    RAISED = b"r"
    LOWERED = b"l"
    TOP = b"t"  # of a fraction
    BOTTOM = b"b"  # of a fraction, or under a root
    RADICAL = b"v"
    TANGLED = b"u"  # in a formula of more levels than those
    STRUCK = b"s"
    CELL = b"c"  # the gulf between two
    CUT = b"x"


class PdfLine(NamedTuple):
    text: str
    page: int  # from 1
    left: float
    right: float
    y: float  # of the baseline
    size: float
    bold: bool = False
    italics: tuple[Stretch, ...] = ()
    raised: tuple[Stretch, ...] = ()
    placed: tuple[tuple[int, int, Role], ...] = ()  # stretches with any other role
    cells: tuple[float, ...] = ()  # where each begins, in a row of a table. Tabs part them


def join_lines(first: PdfLine, between: str, second: PdfLine) -> PdfLine:
    """It stands where the longer does."""
    by = len(first.text) + len(between)
    return max(second, first, key=lambda line: len(line.text))._replace(
        text=first.text + between + second.text,
        left=first.left,
        right=second.right,
        bold=first.bold and second.bold,
        italics=(*first.italics, *((start + by, end + by) for start, end in second.italics)),
        raised=(*first.raised, *((start + by, end + by) for start, end in second.raised)),
        placed=(*first.placed, *((start + by, end + by, role) for start, end, role in second.placed)),
    )


class PdfPage(NamedTuple):
    lines: list[PdfLine]  # in reading order
    sideways: str  # text at another angle, such as a watermark
    top: float
    bottom: float
    picture: bool  # it has a picture and no text


class Bookmark(NamedTuple):
    title: str
    level: int  # from 0
    page: int
    y: float | None


class Extracted(NamedTuple):
    pages: list[PdfPage]
    bookmarks: list[Bookmark]
    title: str
    author: str
