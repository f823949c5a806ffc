"""A chunk as the token ids of NVIDIA's model. The same text always gives the same ids."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pypinyin import Style, pinyin

from tenuto.engines.magpie import english
from tenuto.engines.magpie.config import Config
from tenuto.engines.magpie.protocols import Tokens
from tenuto.engines.magpie.vocabulary import LanguageVocabulary
from tenuto.errors import InputError
from tenuto.language.english.folding import strip_accents
from tenuto.language.mandarin.syllables import phonemes
from tenuto.marks import markers
from tenuto.narration.chunk_markers import main_language
from tenuto.narration.engine import Chunk, ChunkMarkers
from tenuto.script import Unit

Symbol = tuple[str, str]  # its language, and itself

# The model has no dash or ellipsis, and NeMo drops them along with the pause that they stand for.
_PUNCTUATION = {
    "en": str.maketrans({"“": '"', "”": '"', "—": ",", "…": "..."}),
    "zh": str.maketrans({**dict(zip(",.;:!?()—…", "，。；：！？（），。", strict=True)), " ": ""}),
}
_NAMES = {"en": "English", "zh": "Mandarin"}
_MIN_TOKENS = 5  # before EOS. NVIDIA's runtime pads a shorter chunk, after its first token
_MARKS = ",.;:!?—…“”() "
_SOUND = re.compile(r"[^\W\dˈˌ]")


class NemoTokenizer:
    def __init__(self, vocabulary: dict[str, Any], config: Config) -> None:
        self.alphabet = config.alphabet
        cues = (*markers.ALPHABET, *markers.RATES) if self.alphabet else ()
        try:
            self._eos: int = vocabulary["eos"]
            self._lexicons: dict[str, LanguageVocabulary] = {
                key: vocabulary[key] for key in _NAMES if key in vocabulary
            }
            ids = [each for one in self._lexicons.values() for each in one["ids"].values()]
            ids += self._eos, self._eos + len(cues)
            whole = all(one.keys() == LanguageVocabulary.__required_keys__ for one in self._lexicons.values())
            whole &= all(0 <= each < config.tokens for each in ids)
        except (KeyError, TypeError, AttributeError):
            whole = False
        if not whole:
            raise InputError("the model's vocabulary is damaged; restore it, or train the model again")
        self._cues = {cue: self._eos + 1 + index for index, cue in enumerate(cues)}

    def tokenise(self, chunk: Chunk) -> Tokens:
        units = chunk.units
        cues = chunk.cues or ChunkMarkers(1.0, ("",) * len(units))
        language = main_language(units)
        edge = [(language, " ")] * self._lexicon(language, units[0])["padded"]
        ids: list[int] = []
        voiced: list[bool] = []
        spans = []

        def add(symbols: Sequence[Symbol], unit: Unit) -> None:
            for tongue, symbol in symbols:
                known = self._lexicon(tongue, unit)["ids"]
                if symbol not in known and symbol.strip("ˈˌ"):
                    raise InputError(
                        f"{unit.place}: this model has no symbol {symbol!r} for {unit.text!r}; "
                        'respell it with say="…"'
                    )
                if symbol in known:  # a model may have been trained without stress
                    ids.append(known[symbol])
                    voiced.append(bool(_SOUND.search(symbol)))

        def cue(wanted: Sequence[str | float]) -> None:
            ids.extend(self._cues[each] for each in wanted)
            voiced.extend(False for _ in wanted)

        cue([cues.rate] if self.alphabet else [])
        add(edge, units[0])
        written = zip(units, _cited(units), cues.symbols, strict=True)
        for index, (unit, syllables, symbols) in enumerate(written):
            add(_punctuation(unit.before, language), unit)
            cue([each for each in symbols if each in markers.BEFORE])
            start = len(ids)
            add(list(self._word(unit, syllables, language)), unit)
            spans.append((start, len(ids)))
            cue([each for each in symbols if each in markers.AFTER])
            following = units[index + 1] if index + 1 < len(units) else None
            add(_punctuation(unit.after if following else unit.after.rstrip(), language), unit)
            if language == "zh" and following and unit.after == " " and not (unit.pinyin or following.pinyin):
                add([(language, " ")], unit)
        add(edge, units[-1])
        if (lacking := _MIN_TOKENS - len(ids)) > 0:
            padding = max(self._lexicons[language]["ids"].values()) + 1  # it follows a language's symbols
            ids[1:1], voiced[1:1] = [padding] * lacking, [False] * lacking
            spans = [(start + lacking * (start > 0), end + lacking * (end > 1)) for start, end in spans]
        return Tokens((*ids, self._eos), tuple(spans), (*voiced, False))

    def _lexicon(self, language: str, unit: Unit) -> LanguageVocabulary:
        if language not in self._lexicons:
            raise InputError(f"{unit.place}: this model cannot read {_NAMES[language]}; use another model")
        return self._lexicons[language]

    def _word(self, unit: Unit, cited: list[str], language: str) -> Iterator[Symbol]:
        if unit.pinyin:
            yield from self._mandarin(unit, cited, language)
            return
        # Among characters, the model learnt English as letters.
        if language == "zh" and english.is_usual(unit):
            letters = {**self._lexicon("zh", unit)["letters"], **{mark: mark for mark in " '-"}}
            word = re.sub(r"(?<=\b\w) (?=\w\b)", "", strip_accents(unit.spoken).upper())
            if all(letter in letters and not letter.isdigit() for letter in word):
                yield from (("zh", letters[letter]) for letter in word)
                return
        lexicon = self._lexicon("en", unit)
        for symbol in english.symbols(unit, lexicon["sounds"], lexicon["letters"]):
            yield from _punctuation(symbol, "en") if symbol in _MARKS else [("en", symbol)]

    def _mandarin(self, unit: Unit, cited: list[str], language: str) -> Iterator[Symbol]:
        """Follows the phonemes, since a respelling may mix in English, and a long number may have been cut."""
        lexicon, rest = self._lexicon("zh", unit), unit.phonemes
        said = [(phonemes(each), plain) for each, plain in zip(unit.pinyin.split(), cited, strict=True)]
        said = [each for each in said if each[1][:-1] in lexicon["sounds"]]
        other = ""
        while rest:
            # The next in order, unless that is only the start of a longer syllable.
            fitting = [each for each in said if rest.startswith(each[0])]
            if not fitting and rest[0] not in _MARKS:
                other, rest = other + rest[0], rest[1:]
                continue
            yield from (("en", symbol) for symbol in english.ipa(other))
            if fitting:
                sound, syllable = found = max(fitting, key=lambda each: len(each[0]))
                said.append(said.pop(said.index(found)))
                yield from (("zh", symbol) for symbol in lexicon["sounds"][syllable[:-1]].split())
                yield "zh", lexicon["letters"][syllable[-1]]
            else:
                sound = rest[0]
                yield from _punctuation(sound, "en" if other else language)
            other, rest = "", rest[len(sound) :]
        yield from (("en", symbol) for symbol in english.ipa(other))


def _punctuation(text: str, language: str) -> list[Symbol]:
    return [(language, mark) for mark in text.translate(_PUNCTUATION[language])]


def _cited(units: Sequence[Unit]) -> list[list[str]]:
    """Each unit's syllables with their third tones lowered again: the model learnt that sandhi for itself."""
    cited: list[list[str]] = []
    before_third = False
    for unit in reversed(units):
        # The model has no r-coloured finals.
        syllables = ["er5" if each == "r5" else each for each in unit.pinyin.split()]
        for at in reversed(range(len(syllables))):
            if before_third and syllables[at][-1] == "2" and len(unit.spoken) == len(syllables):
                readings = pinyin(unit.spoken[at], Style.TONE3, heteronym=True)[0]
                third = syllables[at][:-1] + "3"
                if third in readings[: readings.index(syllables[at]) if syllables[at] in readings else None]:
                    syllables[at] = third
            before_third = syllables[at][-1] == "3"
        before_third &= bool(syllables)
        cited.append(syllables)
    return cited[::-1]
