"""The stars, underscores and tildes that pair around words, as in *never*."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import east_asian_width

from tenuto.marks.spans import ATTRIBUTES

_DELIMITER = re.compile(rf"{ATTRIBUTES.pattern}|(?P<run>\*+|_+|~~+)|(?P<space>\s+)")


class Signs(NamedTuple):
    start: int
    end: int
    slant: int = 0  # 1 where italics open, and -1 where they close


def find(text: str) -> Iterator[Signs]:
    """Those that are paired, each opener and then its closer.

    CommonMark's own rule would leave the stars of 他说**“好”**吧, and those of Gutenberg's _un_likely.
    """
    opened: dict[str, list[Signs]] = {"*": [], "_": [], "~": []}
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
            yield Signs(opener.end - count, opener.end, slant=slant)
            yield Signs(start, start + count, slant=-slant)
            start += count
            if opener.end - count > opener.start:
                stack.append(Signs(opener.start, opener.end - count))
        if start < end and not after.isspace():
            stack.append(Signs(start, end))


def _in_word(text: str, start: int, end: int) -> bool:
    sides = text[start - 1 : start] + text[end : end + 1]
    return len(sides) == 2 and sides.isalnum() and not any(east_asian_width(each) in "WF" for each in sides)
