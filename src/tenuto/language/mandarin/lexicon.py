"""Dictionary readings: our own word list, then pypinyin's words, then each character's usual reading."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tenuto.language.mandarin.syllables import numbered
from tenuto.language.mandarin.words import Character

_LONGEST_WORD = 8
_numbered = cache(numbered)


def rows(name: str) -> Iterator[str]:
    """The lines of one of this package's tables, without comments."""
    for line in files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield line


@cache
def _pypinyin(name: str) -> Any:
    # Importing pypinyin also builds a segmenter that we do not use, and takes three times as long.
    spec = find_spec("pypinyin")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'pypinyin'")
    text = Path(spec.origin).with_name(f"{name}.json").read_text(encoding="utf-8")
    return json.loads(text)


@cache
def _own() -> dict[str, list[str]]:
    entries = (entry.split() for row in rows("lexicon.txt") for entry in row.split(","))
    return {word: syllables for word, *syllables in entries}


@cache
def _neutral() -> frozenset[str]:
    return frozenset(word for row in rows("neutral.txt") for word in row.split())


def _readings(letter: str) -> list[str]:
    """Every known reading, the usual one first."""
    listed = _pypinyin("pinyin_dict").get(str(ord(letter)), "")
    return _own().get(letter, []) + [_numbered(syllable) for syllable in listed.split(",") if syllable]


def _word(word: str, *, own_only: bool) -> list[str]:
    if word in _own() or own_only:
        return _own().get(word, [])
    syllables = [_numbered(choices[0]) for choices in _pypinyin("phrases_dict").get(word, ())]
    if word in _neutral():
        *stem, last = syllables or [_readings(letter)[0] for letter in word]
        return [*stem, last[:-1] + "5"]
    # Some entries have the sandhi of 一 and 不 written in, which is for the sentence to decide.
    plain = {"yi2": "yi1", "yi4": "yi1", "bu2": "bu4"}
    return [
        plain.get(syllable, syllable) if letter in "一不" else syllable
        for letter, syllable in zip(word, syllables, strict=False)
    ]


def look_up(characters: list[Character]) -> None:
    """Gives each character its dictionary reading."""
    text = "".join(character.letter for character in characters)
    opens = [character.opens for character in characters] + [True]
    at = 0
    while at < len(text):
        syllables = _longest_word(text, opens, at)
        for character, syllable in zip(characters[at : at + len(syllables)], syllables, strict=True):
            character.pinyin, character.settled = syllable, True
        if not syllables:
            repeats = text[at] == "々" and at > 0
            usual = [characters[at - 1].pinyin] if repeats else _readings(text[at])
            characters[at].pinyin = usual[0] if usual else ""
        at += len(syllables) or 1


def _longest_word(text: str, opens: list[bool], at: int) -> list[str]:
    """A listed word counts inside one of the segmenter's words, or as several whole ones."""
    for end in range(min(at + _LONGEST_WORD, len(text)), at + 1, -1):
        inside = not any(opens[at + 1 : end])
        # Two characters that the segmenter kept apart are seldom pypinyin's rare word of that spelling.
        if (inside or (opens[at] and opens[end])) and (
            syllables := _word(text[at:end], own_only=not inside and end - at == 2)
        ):
            return syllables
    return []
