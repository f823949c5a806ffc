"""Takes markup out of a paragraph, as edits that leave every other character at its place."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tenuto.documents.pieces import Piece, is_wide
from tenuto.marks.spans import ATTRIBUTES

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

_DELIMITER = re.compile(rf"{ATTRIBUTES.pattern}|(?P<run>\*+|_+|~~+)|(?P<space>\s+)")


class Edit(NamedTuple):
    """Puts `text` in the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str = ""
    slant: int = 0  # 1 where italics open, and -1 where they close


def apply(text: str, offset: int, edits: Iterable[Edit]) -> Iterator[Piece]:
    """The edited text, where `text` stands at `offset` in the source. Edits must not overlap."""
    done = slant = 0
    for edit in sorted(edits):
        yield Piece(text[done : edit.start], offset + done, italic=slant > 0)
        yield Piece(edit.text, offset + edit.start, literal=True, italic=slant > 0)
        done, slant = edit.end, slant + edit.slant
    yield Piece(text[done:], offset + done)


def emphasis(text: str) -> Iterator[Edit]:
    """Removes paired stars, underscores and tildes.

    CommonMark's own rule would leave the stars of 他说**“好”**吧, and those of Gutenberg's _un_likely.
    """
    opened: dict[str, list[Edit]] = {"*": [], "_": [], "~": []}
    if not any(sign in text for sign in opened):
        return
    word_start = 0
    for match in _DELIMITER.finditer(text):
        start, end = match.span()
        if match["space"]:
            word_start = end
        if not match["run"]:
            continue
        before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
        if before.isdigit() and after.isdigit():  # 2*3, 1_000
            continue
        stack = opened[text[start]]
        if text[start] == "_" and stack:
            # Inside a word, an underscore pairs only with one at an edge of that word: snake_case_name stays.
            inside = _in_word(text, stack[-1].start, stack[-1].end) + _in_word(text, start, end)
            if inside == 2 or (inside and stack[-1].start < word_start):
                if _in_word(text, start, end):
                    continue
                stack.pop()
        while stack and start < end and not before.isspace():
            opener = stack.pop()
            count = min(end - start, opener.end - opener.start)
            slant = count % 2 if text[start] != "~" else 0
            yield Edit(opener.end - count, opener.end, slant=slant)
            yield Edit(start, start + count, slant=-slant)
            start += count
            if opener.end - count > opener.start:
                stack.append(Edit(opener.start, opener.end - count))
        if start < end and not after.isspace():
            stack.append(Edit(start, end))


def _in_word(text: str, start: int, end: int) -> bool:
    sides = text[start - 1 : start] + text[end : end + 1]
    return len(sides) == 2 and sides.isalnum() and not any(map(is_wide, sides))
