"""Text normalisation: finds the number expressions of a sentence, and says each in Chinese characters."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Number(NamedTuple):
    start: int
    end: int
    spoken: str  # a space parts groups, as in a telephone number
    counts: bool  # false for a label, such as a year or a room, whose 一 never changes tone


# Full-width forms as ASCII, one for one. The full-width comma stays, since it never parts thousands.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F) if chr(wide) != "，"}
_NARROW |= {
    ord(wide): ord(narrow) for wide, narrow in zip("￥￡−–〜∶µº\u2126\u2011", "¥£--~:μ°Ω-", strict=True)
}
_HAS_SIGN = re.compile("[0-9*+/<=>^~±²³·¹¼-¾×÷Α-ω⁰-₉⅐-ⅻ∂-⋅△⩽⩾-]")


def find_numbers(text: str) -> Iterator[Number]:
    """`text` is in simplified characters."""
    text = text.translate(_NARROW)
    # Most sentences have none, and then never pay for loading the rules.
    if _HAS_SIGN.search(text):
        from tenuto.language.mandarin.normalise.scanner import scan

        yield from (Number(*found) for found in scan(text))
