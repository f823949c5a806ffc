"""Word error rate, on texts that are normalised so that spelling and number formats are not errors."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from tenuto.language import english, mandarin
from tenuto.language.mandarin.traditional import simplify
from tenuto.script import Language, Sentence

Normaliser = Callable[[str], str]


class WerToken(NamedTuple):
    """An English word or a Mandarin syllable."""

    sound: str  # the word in normal form, or toneless pinyin
    written: str  # that word again, or the simplified character


def error_rate(reference: Sequence[str], heard: Sequence[str]) -> float:
    return Levenshtein.distance(reference, heard) / max(1, len(reference))


def tokens(text: str, language: Language, normalise: Normaliser) -> list[WerToken]:
    if language == "zh":
        return _syllables(text)
    # The normal form deletes whatever is in brackets, misreads long figures and joins numbers across a full stop,
    # so it is given spoken words alone, a sentence at a time.
    sentences: list[list[str]] = [[]]
    end = 0
    for reading in english.read(text):
        if re.search("[.?!]", text[end : reading.start]):
            sentences.append([])
        sentences[-1].append(reading.spoken)
        end = reading.end
    return [token for words in sentences for token in _words(words, normalise)]


def meant(sentence: Sentence, language: Language, normalise: Normaliser) -> list[WerToken]:
    """What the narrator was asked to say, after its lexicon and marks."""
    if language == "zh":
        return _syllables(
            "".join(unit.spoken if unit.pinyin else f" {unit.spoken} " for unit in sentence.units)
        )
    return _words([unit.spoken for unit in sentence.units], normalise)


def _words(spoken: Sequence[str], normalise: Normaliser) -> list[WerToken]:
    return [WerToken(word, word) for word in normalise(" ".join(spoken).replace("’", "'")).split()]


def _syllables(text: str) -> list[WerToken]:
    from pypinyin import lazy_pinyin  # slow to import

    parts = [(reading.start, reading.spoken) for reading in mandarin.read(text)]
    parts += [(word.start(), f" {word[0].lower()} ") for word in re.finditer("[A-Za-z]+", text)]
    found: list[WerToken] = []
    for run in simplify("".join(spoken for _, spoken in sorted(parts))).split():
        found += [WerToken(run, run)] if run.isascii() else map(WerToken, lazy_pinyin(run, errors=list), run)
    return found
