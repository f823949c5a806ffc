"""Writes Kokoro's English phonemes for people: as a respelling to read, and as IPA that suits either accent."""

import re
from difflib import SequenceMatcher

_VOWELS = {
    "A": "ay", "I": "y", "O": "oh", "Q": "oh", "W": "ow", "Y": "oy", "a": "a", "æ": "a", "ɑ": "ah", "ɒ": "o",
    "ɔ": "aw", "e": "e", "ɛ": "e", "ɜ": "ur", "i": "ee", "ɪ": "i", "ᵻ": "i", "o": "oh", "u": "oo", "ʊ": "uu",
    "ʌ": "u", "ə": "uh", "ɐ": "uh", "ᵊ": "uh", "ɑɹ": "ar", "ɔɹ": "or", "ɛɹ": "air", "ɛː": "air", "ɜɹ": "ur",
    "ɪɹ": "eer", "ʊɹ": "oor", "əɹ": "er",
}  # fmt: skip
_CONSONANTS = str.maketrans(
    {"ɹ": "r", "j": "y", "ɡ": "g", "T": "t", "ŋ": "ng", "θ": "th", "ð": "dh", "ʃ": "sh", "ʒ": "zh", "ʧ": "ch",
     "ʤ": "j", "x": "kh", "ː": ""}
)  # fmt: skip
_VOWEL = "[AIOQWYaæɑɒɔeɛɜiɪᵻouʊʌəɐᵊ]"
_R_COLOUR = f"ɹ(?![ˈˌ]?{_VOWEL})"
_NUCLEUS = re.compile(f"([ˈˌ]?)([ɑɔɛɜɪʊə]{_R_COLOUR}|ɜɹ|ɛː|{_VOWEL})")
_ONSET = re.compile("(?:s?[ptk][ɹwj]|s?[pk]l|[bɡf][ɹlj]|[dθʃ]ɹ|s[ptkmnlw]|[mhv]j|[^ŋː])?$")
_SHORT = ("a", "e", "i", "o", "u", "uu")  # stressed, these hold on to the next consonant

# `from_ipa` gives each accent its own form of these.
_NEUTRAL = {
    "A": "eɪ", "I": "aɪ", "W": "aʊ", "Y": "ɔɪ", "O": "oʊ", "ʧ": "tʃ", "ʤ": "dʒ", "T": "t", "ᵻ": "ɪ", "ᵊ": "ə",
    "ɑ": "ɒ", "ɔ": "ɔː", "u": "uː", "ˈi": "ˈiː", "ˌi": "ˌiː", "ɹ": "r",
}  # fmt: skip
_NEUTRAL_R = {"ɜ": "ɝ", "ə": "ɚ", "ɑ": "ɑː˞", "ɔ": "ɔː˞", "ɛ": "ɛː˞"}
_SYMBOL = re.compile(f"(?P<coloured>{_VOWEL}){_R_COLOUR}|[ˈˌ]i(?!ɹ)|.")


def respelt(phonemes: str) -> str:
    """With the stressed syllable in capitals, as in "shi-VAWN"."""
    return " ".join(map(_respelt_word, phonemes.split()))


def _respelt_word(word: str) -> str:
    onset, *parts = _NUCLEUS.split(word)
    syllables = []
    for at in range(0, len(parts), 3):
        stress, vowel, coda, following = parts[at], _VOWELS[parts[at + 1]], parts[at + 2], ""
        if at + 3 < len(parts) and (found := _ONSET.search(coda, int(bool(stress) and vowel in _SHORT))):
            coda, following = coda[: found.start()], found[0]
        if vowel == "y" and not onset:
            vowel = "eye"
        elif vowel in ("e", "i") and not coda:
            vowel += "h"
        silent = "e" if vowel == "y" and len(coda) == 1 else ""
        syllable = (onset + "\0" + coda).translate(_CONSONANTS).replace("\0", vowel) + silent
        syllables.append(syllable.upper() if stress == "ˈ" else syllable)
        onset = following
    return "-".join(syllables) or word.translate(_CONSONANTS)


def neutral_ipa(american: str) -> str:
    """No flap, and an r after a vowel that only American voices sound."""

    def write(symbol: re.Match[str]) -> str:
        if vowel := symbol["coloured"]:
            return _NEUTRAL_R.get(vowel) or _NEUTRAL.get(vowel, vowel) + "˞"
        return _NEUTRAL.get(symbol[0], symbol[0])

    return _SYMBOL.sub(write, american)


def nearest(phonemes: str, candidates: list[str]) -> str:
    """The same reading of a word in another accent."""
    return max(candidates, key=lambda each: SequenceMatcher(None, respelt(phonemes), respelt(each)).ratio())
