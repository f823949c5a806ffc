"""English units as NVIDIA's model reads them: its own dictionary where that suffices, and else our phonemes."""

import re
from collections.abc import Mapping
from functools import lru_cache

from tenuto.language import english
from tenuto.language.english.folding import strip_accents
from tenuto.script import Unit

# What the front end makes of small words in running speech, beside their sound alone.
_WEAK = {"a": "ɐ", "an": "ɐn", "am": "ɐm", "the": "ði ðə", "to": "tu tə tʊ"}
# Kokoro's symbols in the dictionary's IPA. A sound that English lacks becomes the nearest that it has.
_IPA = str.maketrans({
    "A": "eɪ", "I": "aɪ", "O": "oʊ", "Q": "oʊ", "W": "aʊ", "Y": "ɔɪ", "T": "t", "ʧ": "tʃ", "ʤ": "dʒ", "ᵊ": "ə",
    "ᵻ": "ɪ", "ɐ": "ə", "ɜ": "ɝ", "ɒ": "ɑ", "y": "u", "ø": "ʊ", "œ": "ʊ", "ɨ": "ɪ", "ɯ": "u", "ɤ": "ə", "c": "k",
    "q": "k", "x": "h", "χ": "h", "ç": "h", "ɕ": "ʃ", "ʂ": "ʃ", "ɖ": "d", "ʈ": "t", "ɟ": "ɡ", "ɣ": "ɡ", "ɥ": "w",
    "ɰ": "w", "ɲ": "nj", "ɳ": "n", "ɴ": "ŋ", "ɸ": "f", "β": "v", "ʋ": "v", "ɻ": "ɹ", "ɽ": "ɹ", "ʁ": "ɹ", "ʎ": "lj",
    "ʝ": "j", "ʣ": "dz", "ʦ": "ts", "ʥ": "dʒ", "ʨ": "tʃ", "ꭧ": "tʃ", "ʲ": "j", "\u0303": "n",
    **dict.fromkeys("ːʰ→↗↓↘", ""),
})  # fmt: skip
_VOWELS = "AIOQWYaeiouyæøœɑɐɒɔəɚɛɜɝɨɪɯɤʊʌᵻᵊ"
# The dictionary marks stress before a syllable, and Kokoro before its vowel.
_ONSET = re.compile(
    rf"(\b[^{_VOWELS}\W]+?|s?[ptk][ɹlwj]|[bɡf][ɹlj]|[dθʃ]ɹ|[dɡs]w|[mvh]j|s[ptkl]|[^{_VOWELS}ŋˈˌ\W])([ˈˌ])"
)


def ipa(phonemes: str) -> str:
    text = re.sub(f"[əɜ]ɹ(?![ˈˌ][{_VOWELS}])", lambda found: "ɚ" if found[0][0] == "ə" else "ɝ", phonemes)
    return _ONSET.sub(r"\2\1", text.replace("tl", "t\0l")).replace("\0", "").translate(_IPA)


def is_usual(unit: Unit) -> bool:
    """Whether it sounds as its spoken form does anywhere: no mark, lexicon or context chose its reading."""
    if unit.phonemes in _WEAK.get(unit.spoken.lower(), "").split():
        return True
    ours, alone = (re.sub("[ˌ ]", "", each) for each in (unit.phonemes, _alone(unit.spoken)))
    if ours.count("ˈ") == alone.count("ˈ") == 1:
        return ours == alone
    return ours.replace("ˈ", "") == alone.replace("ˈ", "")


def symbols(unit: Unit, sounds: Mapping[str, str], letters: Mapping[str, str]) -> list[str]:
    words = strip_accents(unit.spoken).upper().split()
    # The dictionary's first reading of "A" serves for the article, as in NeMo. The letter takes our phonemes.
    if is_usual(unit) and ("A" not in words or unit.phonemes == _WEAK["a"]):
        found = [_word(word, sounds, letters if unit.guessed else {}) for word in words]
        if found and all(found):
            return [symbol for word in found for symbol in (" ", *word)][1:]
    return list(ipa(unit.phonemes))


def _word(word: str, sounds: Mapping[str, str], letters: Mapping[str, str]) -> list[str]:
    """As NeMo finds it, or nothing. The model reads letters too, which beats our guess at an unknown word."""
    if word in sounds:
        return sounds[word].split()
    for ending in ("'S", "S"):
        if word.endswith(ending) and (stem := word.removesuffix(ending)) in sounds:
            added = "s" if stem[-1] == "T" else "ɪz" if stem[-1] == "S" and ending == "'S" else "z"
            return [*sounds[stem].split(), *added] if sounds[stem] else []
    if "-" in word:
        parts = [_word(part, sounds, letters) for part in word.split("-")]
        return [symbol for part in parts for symbol in ("-", *part)][1:] if all(parts) else []
    spelt = [letter if letter == "'" else letters.get(letter, "") for letter in word]
    return spelt if all(spelt) else []


@lru_cache(maxsize=1 << 14)
def _alone(spoken: str) -> str:
    return " ".join(reading.phonemes for reading in english.read(spoken))
