"""Takes markup out of a paragraph, as edits that leave every other character at its place."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tenuto.documents.text_runs import TextRun
from tenuto.marks import italics

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Replacement(NamedTuple):
    """Puts `text` in the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str = ""
    slant: int = 0  # 1 where italics open, and -1 where they close


def apply(text: str, offset: int, edits: Iterable[Replacement]) -> Iterator[TextRun]:
    """The edited text, where `text` stands at `offset` in the source. Edits must not overlap."""
    done = slant = 0
    for edit in sorted(edits):
        yield TextRun(text[done : edit.start], offset + done, italic=slant > 0)
        yield TextRun(edit.text, offset + edit.start, literal=True, italic=slant > 0)
        done, slant = edit.end, slant + edit.slant
    yield TextRun(text[done:], offset + done)


def emphasis(text: str) -> Iterator[Replacement]:
    """Removes paired stars, underscores and tildes."""
    return (Replacement(start, end, slant=slant) for start, end, slant in italics.find(text))
