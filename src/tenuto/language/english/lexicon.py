"""The only module that knows hibari: misaki's dictionaries, a tagger and a model for unknown words.

Its tokenizer and normaliser lose offsets and text, so only the parts below them are used.
"""

import gc
import gzip
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

from hibari.g2p import Context
from hibari.g2p import lexicon as misaki
from hibari.g2p.oov import OOV
from hibari.g2p.tagger import Tagger

VOWELS = frozenset(misaki.VOWELS) | {"ɐ", "ᵊ"}
_ASSETS = files("hibari") / "assets"
_GUESS_LETTERS = 24  # the unknown-word model ignores any more


@dataclass(frozen=True, slots=True)
class Usage:
    """What a word's sound may depend on."""

    tag: str = "NN"  # Penn Treebank
    before_vowel: bool | None = False  # None before a pause
    before_to: bool = False


class Lexicon:
    """One accent's pronunciations, in misaki's symbols; `for_kokoro` finishes them."""

    def __init__(self, british: bool) -> None:
        self.british = british
        accent = "gb" if british else "us"
        self._gold = _load(f"lexicon_{accent}_gold")
        self._silver = _load(f"lexicon_{accent}_silver")
        self._rules = misaki.Lexicon(self._gold, self._silver, british)
        self.guess = lru_cache(maxsize=4096)(self._guess)

    def lists(self, word: str) -> bool:
        """Whether the word is an entry in exactly this case."""
        return word in self._gold or word in self._silver

    def is_common(self, word: str) -> bool:
        """Whether a lower-case word, or its stem, is in the well-checked dictionary."""
        stems = (re.sub(ending, "", word) for ending in ("$", "s$", "d$", "(es|ed|ing)$"))
        return any(stem in self._gold and (stem == word or len(stem) > 2) for stem in stems)

    def look_up(self, word: str, usage: Usage) -> str | None:
        stress = None if word.islower() else 2 if word.isupper() else 0.5
        context = Context(usage.before_vowel, usage.before_to)
        phonemes: str | None = self._rules.get_word(word, usage.tag, stress, context)[0]
        return phonemes

    def spell(self, letters: str) -> str:
        """Letter by letter, with the main stress on the last."""
        return str(self._rules.get_NNP(letters)[0])

    def add_s(self, phonemes: str) -> str:
        return str(self._rules._s(phonemes))

    def add_ed(self, phonemes: str) -> str:
        return str(self._rules._ed(phonemes))

    def _guess(self, word: str) -> str:
        pieces = [word[at : at + _GUESS_LETTERS] for at in range(0, len(word), _GUESS_LETTERS)]
        return " ".join(map(self._guess_piece, pieces))

    def _guess_piece(self, letters: str) -> str:
        # The model learnt a few of espeak's stray symbols, and its British rules.
        phonemes = (self._model(letters) or "").replace("ʀ", "ɹ").replace("y", "u")
        phonemes = re.sub(r"[^A-Za-zæðŋɐɑɒɔəɛɜɡɪɹʃʊʌʒʤʧˈˌːθᵊᵻ]", "", phonemes).replace("g", "ɡ")
        return phonemes if VOWELS.intersection(phonemes) else self.spell(letters)

    @cached_property
    def _model(self) -> Callable[[str], str | None]:
        model: Callable[[str], str | None] = OOV(
            str(_ASSETS / ("oov_gb.onnx" if self.british else "oov.onnx"))
        )
        return model


@cache
def lexicon_for(british: bool) -> Lexicon:
    return Lexicon(british)


def tag(words: list[str]) -> list[str]:
    """Parts of speech, for words and punctuation split as the Penn Treebank does."""
    return list(_tagger()(words))


def restress(phonemes: str, change: float) -> str:
    """misaki's scale: -2 removes all stress, -1 lowers it, 2 makes sure of a main stress."""
    return str(misaki.apply_stress(phonemes, change))


def for_kokoro(phonemes: str) -> str:
    """Kokoro v1.0 was trained with T for the flap and t for the glottal stop."""
    return phonemes.replace("ɾ", "T").replace("ʔ", "t")


@cache
def _tagger() -> Any:
    return Tagger(_load("tagger"))


def _load(name: str) -> Any:
    collecting = gc.isenabled()
    gc.disable()  # the collector would walk these tables many times as they grow
    try:
        return json.loads(gzip.decompress((_ASSETS / f"{name}.json.gz").read_bytes()))
    finally:
        if collecting:
            gc.enable()
