"""The strong forms of small words, which the dictionary gives weak."""

import re

_STRONG = {"a": "ˈA", "an": "ˈæn", "am": "ˈæm", "the": "ðˈi", "to": "tˈu"}
_VOWEL = re.compile("(?=[AIOQWYaiuæɐɑɒɔəɛɜɪʊʌᵻ])")


def stress(word: str, phonemes: str) -> str:
    """A word's phonemes when it is picked out, as in "I *can* do it"."""
    if "ˈ" in phonemes:
        return phonemes
    if "ˌ" in phonemes:
        return phonemes.replace("ˌ", "ˈ", 1)
    return _STRONG.get(word.lower()) or _VOWEL.sub("ˈ", phonemes, count=1)
