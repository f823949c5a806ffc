"""Dictionary IPA in Kokoro's alphabet."""

import re
import unicodedata
from collections.abc import Sequence

from tenuto.errors import InputError

_VOWELS = "AIOQWYaeiouyæøœɑɐɒɔəɚɛɜɨɪɯɤʊʌᵻᵊ"
_CONSONANTS = "bcdfhjklmnpqstvwxzTðŋçɕɖɟɡɣɥɰɲɳɴɸɹɻɽʁʂʃʈʋʎʒʝʣʤʥʦʧʨβθχ"
_MARKS = "ˈˌːʰʲ\u0303"
_IGNORED = (
    "/[]()\u0361\u035c\u032f\u031a\u032a\u0325\u030a‿ˑ"  # brackets, ties and detail that Kokoro does not hear
)
_GLIDE = re.compile("(?<=[aeoɑɔəʌ])([iu])[\u032f\u0325]")  # a diphthong's second half, as in ei̯

_SPELLINGS = {
    "'": "ˈ", "’": "ˈ", ",": "ˌ", ":": "ː", "g": "ɡ", "r": "ɹ", "ɫ": "l", "ʍ": "w", "ɦ": "h", "ɱ": "m",
    "ɘ": "ə", "ɵ": "ə", "ʉ": "u", "ᵿ": "ʊ", "ʏ": "ʊ", "·": ".", "-": ".", "t\u032c": "T", "ɾ": "T", "ʔ": "t",
    "eɪ": "A", "aɪ": "I", "ʌɪ": "I", "ɑɪ": "I", "aʊ": "W", "ɔɪ": "Y", "oɪ": "Y", "tʃ": "ʧ", "dʒ": "ʤ",
}  # fmt: skip
_AMERICAN = {
    "oʊ": "O", "əʊ": "O", "o": "O", "oɹ": "ɔɹ", "oːɹ": "ɔɹ", "eː": "A", "e": "ɛ", "ɚ": "əɹ", "ɝ": "ɜɹ",
    "ɜː": "ɜɹ", "ɜːɹ": "ɜɹ", "ɜːr": "ɜɹ", "or": "ɔɹ", "ɒ": "ɑ", "a": "ɑ", "ː": "", ":": "", "˞": "ɹ",
}  # fmt: skip
_BRITISH = {
    "oʊ": "Q", "əʊ": "Q", "o": "Q", "oː": "ɔː", "eː": "A", "e": "ɛ", "eə": "ɛː", "ɛə": "ɛː", "æ": "a",
    "ɚ": "ə", "ɝ": "ɜː", "ɝː": "ɜː", "ɾ": "t", "t\u032c": "t", "˞": "",
}  # fmt: skip


def from_ipa(ipa: str, *, british: bool = False) -> str:
    """Raises InputError for a symbol that Kokoro has no sound for."""
    spellings = _SPELLINGS | (_BRITISH if british else _AMERICAN)
    known = re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))))
    text = _GLIDE.sub(lambda glide: "ɪ" if glide[1] == "i" else "ʊ", unicodedata.normalize("NFD", ipa))
    text = text.replace("c\u0327", "ç").translate(dict.fromkeys(map(ord, _IGNORED)))
    text = re.sub("(.)[\u0329\u030d]", r"ᵊ\1", text)  # a syllabic consonant
    # Syllable dots go last, since they keep "t.ʃ" from becoming one sound.
    words = known.sub(lambda match: spellings[match[0]], text).replace(".", "").split()
    for symbol in "".join(words):
        if symbol not in _VOWELS + _CONSONANTS + _MARKS:
            raise InputError(
                f'IPA "{" ".join(ipa.split())}": Kokoro has no sound for {symbol!r} (U+{ord(symbol):04X}); '
                "use the nearest English sound"
            )
    if not words or not all(word.strip(_MARKS) for word in words):
        raise InputError(f'IPA "{" ".join(ipa.split())}": a word has no sounds; write it like "təˈmeɪtoʊ"')
    stressed = any("ˈ" in word for word in words)  # then the other words are weak on purpose
    return " ".join(_place_stress(word, add=not stressed) for word in words)


def from_entry(accents: Sequence[str], *, british: bool) -> str:
    """IPA from one of our own tables: American, then British if dropping the silent r's does not make it."""
    ipa = re.sub("r(?![ˈˌ]?[aeiouæɑɒɔəɛɜɪʊʌᵻ])", "", accents[-1]).replace("ᵻ", "ɪ") if british else accents[0]
    return from_ipa(ipa, british=british)


def _place_stress(word: str, *, add: bool) -> str:
    """Dictionaries mark the syllable, and Kokoro its vowel."""
    word = re.sub(
        f"([ˈˌ])([^{_VOWELS}ˈˌ]*)([{_VOWELS}])?", lambda m: m[2] + (m[1] + m[3] if m[3] else ""), word
    )
    if not add:
        return word
    if "ˌ" in word:
        return word.replace("ˌ", "ˈ", 1)
    vowel = re.search(f"(?![əᵊᵻɐ])[{_VOWELS}]", word) or re.search(f"[{_VOWELS}]", word)
    return f"{word[: vowel.start()]}ˈ{word[vowel.start() :]}" if vowel else word
