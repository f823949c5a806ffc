"""Proofing: the pronunciations of a script that are least sure, and lexicon lines with which to mend them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from tenuto.language import lexicon_file, notation
from tenuto.language.detection import HAN, LATIN
from tenuto.marks.lexicon import Lexicon, LexiconEntry
from tenuto.script import Mark, Paragraph, Script, Sentence, Unit

Kind = Literal["name", "unknown", "spelt", "heteronym", "polyphone"]

_SURE = 0.9  # a choice at least this likely is not listed
# Roughly how often a word is wrong. It orders those that are equally frequent.
_RISK_OF_GUESS = 0.3
_RISK_OF_OTHERS = 0.1
_CONTEXT = 40  # columns on each side of a word

_ENDING = re.compile(r"(?<=\w)['’](?:[sS]|d|ll|ve|re)$|(?<=[sS])['’]$")
_S_SOUND = re.compile("(?:(?<=[szʃʒʧʤ])[ᵻɪ]z|[sz])$")
_WORD = re.compile(rf"[{LATIN}]+(?:'[{LATIN}]+)*")
_CAPITALS = re.compile(r"\b[A-Z] [A-Z]\b")
# Initials and times are surely meant to be spelt.
_PLAINLY_LETTERS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]?|[\d:.–-]*(?i:[ap]\.?m\.?)")
_HAN = re.compile(f"[{HAN}]")


@dataclass(frozen=True, slots=True)
class Occurrence:
    """One place where a word is in doubt."""

    paragraph: Paragraph
    sentence: Sentence
    unit: Unit

    @property
    def text(self) -> str:
        """The word without an ending such as 's, which a lexicon adds by itself."""
        return _stem(self.unit.text)

    @property
    def said(self) -> str:
        """How it sounds now: a respelling such as "WEE-nuh", or pinyin."""
        return self.unit.pinyin or notation.respelt(self._without_s(self.unit.phonemes))

    @property
    def others_said(self) -> tuple[str, ...]:
        others = self.unit.choice.others if self.unit.choice else ()
        return others if self.unit.pinyin else tuple(notation.respelt(self._without_s(x)) for x in others)

    @property
    def others(self) -> tuple[Mark, ...]:
        """The other readings of a heteronym or a polyphone, likeliest first, for a voice of any accent."""
        if self.unit.pinyin or not self.unit.choice:
            return tuple(Mark(pinyin=other) for other in self.others_said)
        return tuple(Mark(ipa=notation.neutral_ipa(self._without_s(x))) for x in self._american_others())

    @property
    def excerpt(self) -> str:
        """Its sentence, cut short if it is long."""
        before, after = self._sides()
        left, right = _near(before, after)
        return f"{'…' * (left != before)}{left}{self.text}{right}{'…' * (right != after)}"

    def entry(self, mark: Mark) -> str:
        """A line of a lexicon that gives the word this pronunciation here, and leaves it alone elsewhere."""
        before, after = _near(*self._sides())
        before, after = lexicon_file.SYNTAX.split(before)[-1], lexicon_file.SYNTAX.split(after)[0]
        return lexicon_file.line(self.text, mark, before.lstrip(), after.rstrip())

    def _without_s(self, phonemes: str) -> str:
        return _S_SOUND.sub("", phonemes) if self.unit.text.lower().endswith(("'s", "’s")) else phonemes

    def _sides(self) -> tuple[str, str]:
        start = self.unit.offset - self.sentence.offset
        return self.sentence.text[:start], self.sentence.text[start + len(self.text) :]

    def _american_others(self) -> tuple[str, ...]:
        """A British voice's phonemes have lost their r, so the words around are read again."""
        from tenuto.language import english

        assert self.unit.choice
        before, after = _near(*self._sides())
        for reading in english.read(before + self.text + after):
            if reading.start == len(before) and reading.choice:
                american = [reading.phonemes, *reading.choice.others]
                return tuple(notation.nearest(other, american) for other in self.unit.choice.others)
        return self.unit.choice.others


@dataclass(frozen=True, slots=True)
class Doubt:
    """A word, and the places where its pronunciation is not sure."""

    text: str
    kind: Kind
    occurrences: tuple[Occurrence, ...]  # the least sure first, and otherwise in the order of the text
    is_uniform: bool  # an entry for `text` would match these places and no others

    @property
    def entry(self) -> str:
        """A line of a lexicon that changes nothing, in any voice, until it is edited.

        For a uniform word it holds the word's own spelling, to be written over. For any other it is a comment,
        which holds the next likeliest reading for the first place.
        """
        first = self.occurrences[0]
        if self.is_uniform:
            return lexicon_file.line(self.text, _as_it_is(self.text, first.unit))
        return "# " + first.entry(next(iter(first.others), None) or _as_it_is(first.text, first.unit))


def find_doubts(script: Script) -> list[Doubt]:
    """The most frequent first, for a script that `Narrator.read` returned.

    A word is left out if a mark or a lexicon pronounces it.
    """
    found: dict[tuple[str, bool], list[tuple[Kind, Occurrence]]] = {}
    for paragraph, sentence, unit in _units(script):
        if kind := _kind(unit):
            each = Occurrence(paragraph, sentence, unit)
            # "US" is not "us", but "Tha" and "THA" are "tha".
            word = each.text.replace("’", "'")
            key = word if kind == "spelt" and word.isupper() else word.casefold()
            found.setdefault((key, unit.choice is None), []).append((kind, each))
    groups = [doubt for doubt in map(_grouped, found.values()) if not _only_opens_sentences(doubt)]
    shared = _match_elsewhere(script, groups)
    doubts = [replace(each, is_uniform=False) if each.text in shared else each for each in groups]
    return sorted(doubts, key=lambda doubt: (-len(doubt.occurrences), -_risk(doubt)))


def _units(script: Script) -> Iterator[tuple[Paragraph, Sentence, Unit]]:
    for paragraph in script.paragraphs():
        for sentence in paragraph.sentences:
            for unit in sentence.units:
                yield paragraph, sentence, unit


def _kind(unit: Unit) -> Kind | None:
    if unit.given:
        return None
    if unit.pinyin:
        is_unsure = unit.guessed or (unit.choice and unit.choice.confidence < _SURE)
        return "polyphone" if is_unsure and _HAN.fullmatch(unit.text) else None
    if unit.choice:
        return "heteronym" if unit.choice.confidence < _SURE else None
    return _english_kind(unit.text, unit.spoken, unit.phonemes, unit.guessed)


@lru_cache(maxsize=65536)
def _english_kind(text: str, spoken: str, phonemes: str, guessed: bool) -> Kind | None:
    if len(text) > lexicon_file.MAX_NAME or lexicon_file.SYNTAX.search(text):
        return None  # an address or the like, which no entry could name
    words = _WORD.findall(_stem(spoken))
    if guessed:
        return "name" if text[0].isupper() else "unknown"
    # Each letter that is named has a stress of its own.
    stresses = phonemes.count("ˈ") + phonemes.count("ˌ")
    as_letters = any(len(word) <= stresses and _may_be_letters(word) for word in words)
    if as_letters or _CAPITALS.search(spoken):
        return None if _PLAINLY_LETTERS.fullmatch(text) else "spelt"
    return "name" if text[0].isupper() and any(map(_is_rare_name, words)) else None


def _may_be_letters(word: str) -> bool:
    if len(word) == 1:
        return word.islower() and word not in "aio"
    return word.isupper() or (word.isascii() and not re.search("[aeiouy]", word.lower()))


def _is_rare_name(word: str) -> bool:
    """One that only an unchecked list has. Its bearer may well say it otherwise."""
    from tenuto.language.english.dictionary import dictionary_for
    from tenuto.language.english.word_g2p import is_own

    dictionary = dictionary_for(False)
    forms = (word, word.capitalize(), word.removesuffix("s"), *[word.lower()] * word.endswith(("ing", "ed")))
    is_known = any(map(dictionary.lists, forms)) or dictionary.is_common(word.lower()) or is_own(word)
    return word[0].isupper() and not is_known


def _stem(text: str) -> str:
    return _ENDING.sub("", text)


def _grouped(group: list[tuple[Kind, Occurrence]]) -> Doubt:
    # The form with fewest capitals, since its entry matches the others.
    kind, plainest = min(group, key=lambda pair: sum(map(str.isupper, pair[1].text)))
    occurrences = sorted((each for _, each in group), key=_confidence)
    return Doubt(plainest.text, kind, tuple(occurrences), kind not in ("heteronym", "polyphone"))


def _only_opens_sentences(doubt: Doubt) -> bool:
    """Then a word that the dictionary has owes its capital to its place, and is no name."""
    first = doubt.occurrences[0].unit
    opens = (each.unit is each.sentence.units[0] or "“" in each.unit.before for each in doubt.occurrences)
    return doubt.kind == "name" and not first.guessed and all(opens)


def _as_it_is(text: str, unit: Unit) -> Mark:
    """The spelling has no accent. It will not do where the context chose the words, as in "the WHO"."""
    from tenuto.language import english

    if unit.pinyin:
        return Mark(pinyin=unit.pinyin)
    spoken, alone = _stem(unit.spoken), " ".join(each.spoken for each in english.read(text))
    return Mark(say=text if alone.casefold() == spoken.casefold() else spoken)


def _confidence(each: Occurrence) -> float:
    return each.unit.choice.confidence if each.unit.choice else 0.0


def _risk(doubt: Doubt) -> float:
    unit = doubt.occurrences[0].unit
    if unit.choice:
        return 1 - unit.choice.confidence
    return _RISK_OF_GUESS if unit.guessed else _RISK_OF_OTHERS


def _match_elsewhere(script: Script, doubts: list[Doubt]) -> set[str]:
    """The words whose entries would match more than their own occurrences, as "IT" would in "DROP IT"."""
    uniform = [doubt for doubt in doubts if doubt.is_uniform]
    if not uniform:
        return set()
    lexicon = Lexicon(LexiconEntry(doubt.text, Mark(), "") for doubt in uniform)
    listed = {id(each.unit) for doubt in uniform for each in doubt.occurrences}
    others = {unit.text for _, _, unit in _units(script) if not unit.given and id(unit) not in listed}
    return {entry.name for text in others for _, _, entry in lexicon.find(text)}


def _near(before: str, after: str) -> tuple[str, str]:
    """The whole words that are close to a word, on each side."""
    reach = _CONTEXT // 2 if _HAN.search(before[-_CONTEXT:] + after[:_CONTEXT]) else _CONTEXT
    if len(before) > reach:
        before = re.sub(rf"^[^\s{HAN}]*\s*", "", before[-reach:])
    if len(after) > reach:
        after = re.sub(rf"\s*[^\s{HAN}]*$", "", after[:reach])
    return before, after
