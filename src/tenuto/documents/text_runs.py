"""What readers keep of a source."""

import unicodedata
from typing import NamedTuple

INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff\x1a\x1b"  # would split the word that they stand in
GAP = "\u2060"  # fills the place of what was passed over inside a line, and is no part of any text


class TextRun(NamedTuple):
    """Text to keep, and the offset in the source of what it stands for."""

    text: str
    offset: int
    literal: bool = False  # code, or an escaped character: never part of a mark
    italic: bool = False


def is_wide(character: str) -> bool:
    """True of Chinese characters and their punctuation."""
    return unicodedata.east_asian_width(character) in "WF"
