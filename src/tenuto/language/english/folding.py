"""Typographic variants become plain characters, each remembering where it was written."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

LETTER = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"  # for use inside a character class

_VARIANTS = dict(zip("’‘ʼʻ‐‑‒∕ºµ＄％＆＋－．／＝＠＃￡￥", "''''--–/°μ$%&+-./=@#£¥", strict=True))
_VARIANTS |= {"℃": "°C", "℉": "°F", "№": "№"}
_UNACCENTED = {"æ": "ae", "œ": "oe", "ß": "ss", "þ": "th", "ð": "th", "ŋ": "ng", "ı": "i", "ǝ": "e", "ə": "e"}
_SAME_MEANING = ("<wide>", "<compat>", "<font>", "<square>")  # unlike superscripts and circled numbers


@dataclass(frozen=True, slots=True)
class Folded:
    text: str
    starts: Sequence[int]  # the written span of each character
    ends: Sequence[int]


def fold(written: str) -> Folded:
    others = {each: _fold_character(each) for each in set(written) if not each.isascii()}
    if all(len(plain) == 1 and unicodedata.category(each) != "Mn" for each, plain in others.items()):
        text = written.translate(str.maketrans(others)) if others else written
        return Folded(text, range(len(text)), range(1, len(text) + 1))
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for at, character in enumerate(written):
        if unicodedata.category(character) == "Mn" and characters and characters[-1].isalpha():
            accented = unicodedata.normalize("NFC", characters[-1] + character)
            if len(accented) == 1 and _fold_character(accented) == accented:
                characters[-1] = accented
            ends[-1] = at + 1
            continue
        for plain in _fold_character(character):
            characters.append(plain)
            starts.append(at)
            ends.append(at + 1)
    return Folded("".join(characters), starts, ends)


def strip_accents(word: str) -> str:
    """A folded word in ASCII letters, as the dictionaries have it."""
    return word if word.isascii() else "".join(_base_letter(c) or c for c in word)


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if character in _VARIANTS:
        return _VARIANTS[character]
    if unicodedata.category(character) == "Cf":  # soft hyphens, zero-width spaces, direction marks
        return ""
    if character.isspace():
        return " "
    tag = unicodedata.decomposition(character).split(" ")[0]
    plain = unicodedata.normalize("NFKC", character)
    if not plain.isalnum() or (tag.startswith("<") and tag not in _SAME_MEANING):
        plain = character
    # A letter with no English counterpart stays out of words, so that it is reported.
    return re.sub(f"[{LETTER}]", lambda letter: letter[0] if _base_letter(letter[0]) else "\ufffd", plain)


@lru_cache(maxsize=1024)
def _base_letter(letter: str) -> str:
    first = unicodedata.normalize("NFD", letter)[0].lower()
    named = re.match(r"LATIN \w+ LETTER ([A-Z])\b", unicodedata.name(first, ""))
    base = _UNACCENTED.get(first) or (named[1].lower() if named else "")
    return base.capitalize() if letter.isupper() else base
