"""How far a transcript is from the text."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from tenuto.language import mandarin


def error_rate(reference: Sequence[str], heard: Sequence[str]) -> float:
    return Levenshtein.distance(reference, heard) / len(reference)


def syllables(text: str) -> list[str]:
    """Toneless pinyin, so that a recogniser's choice among homophones, scripts or digits is no error."""
    import opencc
    from pypinyin import lazy_pinyin

    spoken = "".join(reading.spoken for reading in mandarin.read(text))
    return [
        *lazy_pinyin(opencc.OpenCC("t2s").convert(spoken), errors=list),
        *re.findall("[a-z]+", text.lower()),
    ]
