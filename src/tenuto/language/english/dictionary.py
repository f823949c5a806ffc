"""The only module that knows hibari: misaki's dictionaries, a tagger and a model for unknown words.

Its tokenizer and normaliser lose offsets and text, so only the parts below them are used.
"""

import re
import sys
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.resources import files
from importlib.util import module_from_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from tenuto.language.dictionary_cache import CachedDictionary, package_folder
from tenuto.language.english.folding import strip_accents
from tenuto.language.english.ipa import from_entry

VOWELS = frozenset("AIOQWYaiuæɐɑɒɔəɛɜɪʊʌᵻᵊ")
NAMES = Path(__file__).with_name("names.json.gz")  # made by scripts/reading/make_names.py
_GUESS_LETTERS = 24  # the unknown-word model ignores any more
_INFLECTION = re.compile("(.{3,}?)(ies|ied|es|(?<![siu])s|ed|ing)")
_BY_TAG = ("a", "am", "by", "in", "vs")  # hibari has rules for these, and no entries by tag


class Usage(NamedTuple):
    """What a word's sound may depend on."""

    tag: str = "NN"  # Penn Treebank
    before_vowel: bool | None = False  # None before a pause


class Dictionary:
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

    def needs_tag(self, word: str) -> bool:
        """False if the word sounds the same as any part of speech, as most do."""
        lower = word.lower()
        if lower in _BY_TAG or not (word.isascii() and word.isalpha() and word[1:] == lower[1:]):
            return True
        stem = re.sub("(?:ing|i?e[sd]|s)$", "", lower)
        stems = {lower, lower[:-1], stem, stem[:-1], stem + "e", stem + "y"} if stem != lower else {lower}
        entries = (self._gold.get(form) for each in stems for form in (each, each.capitalize()))
        return any(isinstance(entry, dict) and entry.keys() - {"DEFAULT", "None"} for entry in entries)

    def look_up(self, word: str, usage: Usage) -> str | None:
        stress = None if word.islower() else 2 if word.isupper() else 0.5
        context = SimpleNamespace(future_vowel=usage.before_vowel, future_to=False)
        if word not in self._gold and (inflected := self._from_stem(word, usage)):
            return inflected
        phonemes: str | None = self._rules.get_word(word, usage.tag, stress, context)[0]
        return phonemes

    def own(self, word: str) -> str | None:
        """From additions.txt, which outranks the dictionaries."""
        accents = (word[:1].isupper() and additions().get(word.capitalize())) or additions().get(word.lower())
        if not accents or accents[-self.british] == "-":
            return None
        return from_entry(accents, british=self.british)

    def name(self, word: str) -> str | None:
        """From CMUdict, which has many names that misaki's dictionaries lack."""
        entry = _names().get(word.lower())
        return from_entry([entry], british=self.british) if entry else None

    def _from_stem(self, word: str, usage: Usage) -> str | None:
        """The unchecked dictionary is a program's work, and a checked stem with its ending is more often right."""
        lower = word.lower()
        stems = _stems(word if word.istitle() and word.endswith("s") else lower)
        if not stems or lower in self._gold or not word.isalpha():
            return None
        stems = [(stem, ending) for stem, ending in stems if stem in self._gold or self.own(stem)]
        if not stems or (
            (len(stems) > 1 or word != lower) and (word in self._silver or lower in self._silver)
        ):
            return None  # "springing" is not from "springe", nor "Charing" from "char"
        stem, ending = stems[0]
        # Only a verb takes -ed or -ing, though a tagger calls "an impacted tooth" an adjective.
        sound = self.own(stem) or self.look_up(stem, Usage(usage.tag if ending == "s" else "VB")) or ""
        silent_r = (
            ending == "ing" and stem.endswith(("r", "re")) and not sound.endswith("ɹ")
        )  # British "curing"
        return self.inflect(sound + "ɹ" * silent_r, ending) if "ˈ" in sound else None

    def spell(self, letters: str) -> str:
        """Letter by letter, with the main stress on the last."""
        return str(self._rules.get_NNP(letters)[0])

    def add_s(self, phonemes: str) -> str:
        return str(self._rules._s(phonemes))

    def add_ed(self, phonemes: str) -> str:
        return str(self._rules._ed(phonemes))

    def inflect(self, phonemes: str, ending: str) -> str:
        """Adds "s", "ed", "ing" or nothing."""
        if ending == "ing":
            return self._rules._ing(phonemes) or phonemes + "ɪŋ"
        return self.add_s(phonemes) if ending == "s" else self.add_ed(phonemes) if ending else phonemes

    def _guess(self, word: str) -> str:
        pieces = [word[at : at + _GUESS_LETTERS] for at in range(0, len(word), _GUESS_LETTERS)]
        return " ".join(map(self._guess_piece, pieces))

    def _guess_piece(self, letters: str) -> str:
        # The model learnt a few of espeak's stray symbols.
        phonemes = (self._model(letters) or "").replace("ʀ", "ɹ").replace("y", "u")
        phonemes = re.sub(r"[^A-Za-zæðŋɐɑɒɔəɛɜɡɪɹʃʊʌʒʤʧˈˌːθᵊᵻ]", "", phonemes).replace("ɹɹ", "ɹ")
        return restress(phonemes, 2) if VOWELS.intersection(phonemes) else self.spell(strip_accents(letters))

    @cached_property
    def _model(self) -> Callable[[str], str | None]:
        path = package_folder("hibari") / "assets" / ("oov_gb.onnx" if self.british else "oov.onnx")
        model: Callable[[str], str | None] = _part("oov").OOV(str(path))
        return model


@cache
def dictionary_for(british: bool) -> Dictionary:
    return Dictionary(british)


@cache
def additions() -> dict[str, list[str]]:
    lines = (files(__package__) / "additions.txt").read_text(encoding="utf-8").splitlines()
    return {word: accents for word, *accents in (line.split() for line in lines if line[0] != "#")}


@cache
def _names() -> CachedDictionary:
    return CachedDictionary(NAMES)


def _stems(word: str) -> list[tuple[str, str]]:
    """What a word may be an inflection of, likeliest first, with the ending."""
    if not (parts := _INFLECTION.fullmatch(word)):
        return []
    base, written = parts[1], parts[2]
    ending = {"ies": "s", "es": "s", "ied": "ed"}.get(written, written)
    if written in ("ies", "ied"):
        stems = [base + "y", base + "ie"]
    elif ending == "s":
        stems = [word[:-1], *[base] * (written == "es" and base.endswith((*"osxz", "ch", "sh")))]
    elif re.search("[aeiou]{2}[bdfklmnprt]$|[wxy]$", base):  # "toiled" is not from "toile"
        stems = [base, base + "e"]
    elif base[-1] == base[-2]:
        stems = [base, base[:-1]] if base[-1] in "lsfze" else [base[:-1], base]
    else:
        stems = [base + "e", base]  # nor "curing" from "cur"
    return [(stem, ending) for stem in stems]


def tag(words: list[str], wanted: list[int]) -> list[str]:
    """The parts of speech at the `wanted` places, of words and punctuation split as in the Penn Treebank."""
    tagger, module = _tagger(), _part("tagger")
    tags = [*module.START, *map(tagger.tagdict.get, words)]
    # A guess rests on the two tags before it, so only the guesses that lead up to a wanted one are made.
    needed = {at for at in wanted if tags[at + 2] is None}
    for at in range(max(needed, default=0), 0, -1):
        if at in needed:
            needed.update(earlier for earlier in (at - 1, at - 2) if tags[earlier + 2] is None)
    context = module.context(words, tagger.vocab) if needed else []
    for at in sorted(needed):
        tags[at + 2] = tagger.predict(module.features(at, words[at], context, tags[at + 1], tags[at]))
    return [tags[at + 2] for at in wanted]


def restress(phonemes: str, change: float) -> str:
    """misaki's scale: -2 removes all stress, -1 lowers it, 2 makes sure of a main stress."""
    return str(_part("lexicon").apply_stress(phonemes, change))


def for_kokoro(phonemes: str) -> str:
    """Kokoro v1.0 was trained with T for the flap and t for the glottal stop."""
    return phonemes.replace("ɾ", "T").replace("ʔ", "t")


@cache
def _tagger() -> Any:
    weights = _load("tagger", "weights")
    return _part("tagger").Tagger(weights.rest | {"weights": weights})


@cache
def _part(name: str) -> Any:
    """A module of hibari.g2p, without hibari's own start-up, which takes 0.4 s to import its synthesiser."""
    package = ModuleSpec("_hibari_g2p", None)
    package.submodule_search_locations = [str(package_folder("hibari") / "g2p")]
    sys.modules.setdefault(package.name, module_from_spec(package))
    return import_module(f"{package.name}.{name}")


def _load(name: str, part: str | None = None) -> CachedDictionary:
    return CachedDictionary(package_folder("hibari") / "assets" / f"{name}.json.gz", part)
