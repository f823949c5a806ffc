"""The only module that knows hibari: misaki's dictionaries, a tagger and a model for unknown words.

Its tokenizer and normaliser lose offsets and text, so only the parts below them are used.
"""

import gc
import gzip
import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tenuto.language.english.folding import unaccented

VOWELS = frozenset("AIOQWYaiuæɐɑɒɔəɛɜɪʊʌᵻᵊ")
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
        self._rules = _part("lexicon").Lexicon(self._gold, self._silver, british)
        self.guess = lru_cache(maxsize=4096)(self._guess)

    def lists(self, word: str) -> bool:
        """Whether the word is an entry in exactly this case."""
        return word in self._gold or word in self._silver

    def is_common(self, word: str) -> bool:
        """Whether a lower-case word, or its stem, is in the well-checked dictionary."""
        stems = [re.sub(ending, "", word) for ending in ("$", "s$", "d$", "(es|ed|ing)$")]
        stems.append(re.sub("ie[sd]$", "y", word))
        return any(stem in self._gold and (stem == word or len(stem) > 2) for stem in stems)

    def look_up(self, word: str, usage: Usage) -> str | None:
        stress = None if word.islower() else 2 if word.isupper() else 0.5
        context = SimpleNamespace(future_vowel=usage.before_vowel, future_to=usage.before_to)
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
        # The model learnt a few of espeak's stray symbols.
        phonemes = (self._model(letters) or "").replace("ʀ", "ɹ").replace("y", "u")
        phonemes = re.sub(r"[^A-Za-zæðŋɐɑɒɔəɛɜɡɪɹʃʊʌʒʤʧˈˌːθᵊᵻ]", "", phonemes).replace("ɹɹ", "ɹ")
        return restress(phonemes, 2) if VOWELS.intersection(phonemes) else self.spell(unaccented(letters))

    @cached_property
    def _model(self) -> Callable[[str], str | None]:
        path = _folder() / "assets" / ("oov_gb.onnx" if self.british else "oov.onnx")
        model: Callable[[str], str | None] = _part("oov").OOV(str(path))
        return model


@cache
def lexicon_for(british: bool) -> Lexicon:
    return Lexicon(british)


def tag(words: list[str]) -> list[str]:
    """Parts of speech, for words and punctuation split as the Penn Treebank does."""
    return list(_tagger()(words))


def restress(phonemes: str, change: float) -> str:
    """misaki's scale: -2 removes all stress, -1 lowers it, 2 makes sure of a main stress."""
    return str(_part("lexicon").apply_stress(phonemes, change))


def for_kokoro(phonemes: str) -> str:
    """Kokoro v1.0 was trained with T for the flap and t for the glottal stop."""
    return phonemes.replace("ɾ", "T").replace("ʔ", "t")


@cache
def _tagger() -> Any:
    return _part("tagger").Tagger(_load("tagger"))


def _folder() -> Path:
    spec = find_spec("hibari")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'hibari'", name="hibari")
    return Path(spec.origin).parent


@cache
def _part(name: str) -> Any:
    """A module of hibari.g2p, without hibari's own start-up, which takes 0.4 s to import its synthesiser."""
    package = ModuleSpec("_hibari_g2p", None)
    package.submodule_search_locations = [str(_folder() / "g2p")]
    sys.modules.setdefault(package.name, module_from_spec(package))
    return import_module(f"{package.name}.{name}")


def _load(name: str) -> Any:
    collecting = gc.isenabled()
    gc.disable()  # the collector would walk these tables many times as they grow
    try:
        return json.loads(gzip.decompress((_folder() / "assets" / f"{name}.json.gz").read_bytes()))
    finally:
        if collecting:
            gc.enable()
