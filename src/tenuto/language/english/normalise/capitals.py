"""Words in capitals: shouted, said as an acronym, or spelt."""

import re

from tenuto.language.english.dictionary import Dictionary, Usage, restress
from tenuto.language.english.folding import strip_accents
from tenuto.language.english.normalise.rule import Spot
from tenuto.language.english.word_g2p import is_own

_TWO_LETTER_WORDS = (
    "ah", "am", "an", "as", "at", "be", "by", "do", "go", "ha", "he", "hi", "if", "in", "is", "it", "me",
    "my", "no", "of", "oh", "on", "or", "ow", "ox", "so", "to", "up", "us", "we", "ye",
)  # fmt: skip
# Everyday words that stay words when someone stresses them with capitals, whatever they also stand for.
_PLAIN = (
    "act", "add", "aid", "aim", "cap", "cat", "eat", "ice", "pen", "pet", "pop", "sad", "sob", "tab", "tow",
    "who",
)  # fmt: skip
_SPELT = (
    "usa", "cia", "fbi", "bbc", "ceo", "api", "dna", "ira", "pdf", "usb", "cpu", "gpu", "mit", "sos", "eta",
    "ufo",
)  # fmt: skip
_ONSET = "(?:[bcfgp][lr]|[dt]r|s[cklmnptw]|[cpstw]h|str|[^aeiou])?"
_SAYABLE = re.compile(
    rf"{_ONSET}[aeiouy]{{1,2}}(?:[^aeiouy]{{1,3}}[aeiouy]{{1,2}})*(?:[lnrs]?[^aeiouy]|ck|[cst]h)?s?"
)


def say_capitals(word: str, spot: Spot, lexicon: Dictionary) -> str:
    """A word of two capitals or more, respelt so that its case says how to pronounce it."""
    stem = re.sub(r"(?:'[sS]|s)$", "", word)
    ending = word[len(stem) :]
    plain = strip_accents(stem).upper()
    if "'" in stem or _is_word(plain.lower(), spot, lexicon):
        first = spot.follows(r"^\W*") and word == spot[0][: len(word)]
        listed = lexicon.lists(plain.lower()) or lexicon.is_common(plain.lower()) or "'" in stem
        return word.capitalize() if first or not listed or word.startswith("I'") else word.lower()
    if lexicon.lists(plain):
        sound = lexicon.look_up(plain, Usage("NN"))
        if sound and restress(sound, -2) != restress(lexicon.spell(plain), -2):
            return plain + ending.lower()
    return " ".join(plain) + ("'s" if ending else "")


def _is_word(word: str, spot: Spot, lexicon: Dictionary) -> bool:
    if is_own(word) and len(word) > 3:
        return True
    if word in _SPELT or (len(word) < 4 and (spot.precedes("&[A-Z]") or spot.follows("[A-Z]&"))):
        return False
    shouted = _is_shouted(spot, lexicon)
    if word == "led" and not shouted:
        return False
    if word in ("us", "who") and spot.follows(r"(?i:\bthe) "):
        return False
    if len(word) == 2:
        if word == "us" and not shouted:
            return bool(spot.follows("[a-z] ") and spot.precedes("[.,!?]"))
        if word == "it" and not shouted:
            verb = spot.precedes(r" (?:is|was|has|had|will|would)\b")
            return bool(verb or spot.follows(r"\b(?!(?:the|an|in|our|of|and|their|for|your)\b)[a-z]+ "))
        return word in _TWO_LETTER_WORDS and not spot.precedes("-?[0-9]")
    acronym = lexicon.lists(word.upper())
    if lexicon.is_common(word):
        return shouted or not acronym or word in _PLAIN
    if acronym:
        return False
    if lexicon.look_up(word.capitalize(), Usage("NNP")) and (shouted or len(word) > 3):
        return bool(re.search("[aeiouy]", word))
    if len(word) > 6:
        return bool(re.search("[aeiouy]", word)) and not re.search("[^aeiouy]{6}", word)
    return (len(word) > 4 or (len(word) == 4 and (shouted or word[0] not in "aeiou"))) and bool(
        _SAYABLE.fullmatch(word)
    )


def _is_shouted(spot: Spot, lexicon: Dictionary) -> bool:
    """Whether a neighbour is an ordinary word in capitals too."""
    before = spot.follows(r"\b([A-Z][A-Z']*)[,!?]? ")
    after = spot.precedes(r"[,!?]? ([A-Z][A-Z']*)\b")
    neighbours = [match[1].lower() for match in (before, after) if match]
    return any(
        word in _TWO_LETTER_WORDS or (len(word) > 2 and word not in _SPELT and lexicon.is_common(word))
        for word in neighbours
    )
