"""A text as a row of numbered units, and the edits that the rules or a model make to it."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from tenuto.errors import InputError
from tenuto.language.detection import HAN
from tenuto.marks.attributes import combine
from tenuto.script import Mark, Script, Unit

Level = Literal["character", "word", "comma", "sentence", "paragraph"]

_TOKEN = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:['.][^\W_{HAN}]+)*+|[$£€¥%&+=@#°]")


class Edit(NamedTuple):
    """A mark on the units, or else the characters, from `start` up to `end`. An empty one is a pause."""

    start: int
    end: int
    mark: Mark


class Text:
    """A pronounced script, with its units numbered from 0."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.units: list[Unit] = []
        self.sentences: list[range] = []
        self.paragraphs: list[range] = []
        for paragraph in script.paragraphs():
            first = len(self.units)
            for sentence in paragraph.sentences:
                self.sentences.append(range(len(self.units), len(self.units) + len(sentence.units)))
                self.units += sentence.units
            if paragraph.sentences:
                self.paragraphs.append(range(first, len(self.units)))
        self.whole = range(len(self.units))
        self._found: dict[str, list[range]] = {}

    @cached_property
    def words(self) -> list[range]:
        """A Chinese word may be several units."""
        ends = {sentence.stop for sentence in self.sentences}
        ends |= {at + 1 for at, unit in enumerate(self.units) if unit.after or not unit.pinyin}
        stops = sorted(ends)
        return list(map(range, [0, *stops], stops))

    def parts(self, level: Level) -> list[range]:
        """A comma is given as the unit before it."""
        if level == "comma":
            return [range(at, at + 1) for at, unit in enumerate(self.units) if "," in unit.after]
        if level == "character":  # the letters of an English word cannot be marked
            return [range(at, at + 1) for at, unit in enumerate(self.units) if unit.pinyin]
        if level == "word":
            return self.words
        return self.sentences if level == "sentence" else self.paragraphs

    def marks_with(self, edits: Iterable[Edit]) -> list[Mark]:
        """The mark that each unit would have, with the edits on top of its own."""
        marks = [unit.mark for unit in self.units]
        for start, end, mark in edits:
            if start < end:
                within = {each: combine(each, mark.before_end()) for each in set(marks[start : end - 1])}
                marks[start:end] = [
                    *map(within.__getitem__, marks[start : end - 1]),
                    combine(marks[end - 1], mark),
                ]
        return marks

    def error(self, at: int, cause: str) -> InputError:
        unit = self.units[at]
        return InputError(f'{self.script.source}, {unit.place}: "{unit.text}" {cause}')

    def find(self, phrase: str) -> list[range]:
        """Every occurrence as whole units of one paragraph, whatever the case and punctuation."""
        key = _key(phrase)
        if key not in self._found:
            self._found[key] = list(self._occurrences(key)) if key else []
        return self._found[key]

    def _occurrences(self, key: str) -> Iterator[range]:
        row, starts, ends = self._index
        at = row.find(key)
        while at >= 0:
            whole = at in starts and at + len(key) in ends
            if whole:
                yield range(starts[at], ends[at + len(key)])
            at = row.find(key, at + (len(key) if whole else 1))

    @cached_property
    def _index(self) -> tuple[str, dict[int, int], dict[int, int]]:
        """All the units' keys in one string, and the unit numbers at which its offsets start and end."""
        keys: list[str] = []
        starts, ends, length = {}, {}, 0
        for paragraph in self.paragraphs:
            for at in paragraph:
                keys.append(_key(self.units[at].text))
                starts[length] = at
                length += len(keys[-1])
                ends[length] = at + 1
            keys.append("\n")
            length += 1
        return "".join(keys), starts, ends


Read = Callable[[str], Text]  # how the caller reads its source


def inside(ranges: list[range], scope: range) -> list[range]:
    """Those of some ordered ranges that lie wholly in the scope."""
    first = bisect_left(ranges, scope.start, key=lambda each: each.start)
    last = bisect_left(ranges, scope.stop + 1, key=lambda each: each.stop)
    return ranges[first:last]


def _key(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return "".join(token + " " for token in _TOKEN.findall(plain))
