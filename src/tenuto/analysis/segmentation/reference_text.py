"""A pronounced text as one row of units, from which clips take their own texts."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np

from tenuto.analysis.aligners.transcript_check import sounds
from tenuto.script import Chapter, Paragraph, Script, Sentence

CLAUSE, SENTENCE = 1, 2  # how strongly the text breaks at an edge between units
_PROBE = 14  # phonemes that seldom come twice in a book
_OPENING = re.compile(r"[^\w\s]*$")
_CHINESE_OPENING = re.compile(r"[“‘（《「『【〈]*$")


class ReferenceText:
    def __init__(self, script: Script) -> None:
        self._source = script.source
        self._places = [(each, index) for each in script.sentences() for index in range(len(each.units))]
        units = [sentence.units[index] for sentence, index in self._places]
        self.sounds = [sounds(unit) for unit in units]
        # For the edge before each unit, and the one after the last.
        self.breaks = np.array([0, *(CLAUSE if unit.after.strip(" -") else 0 for unit in units)])
        self.breaks[[*(index == 0 for _, index in self._places), True]] = SENTENCE
        self._all, self._edges = "".join(self.sounds), np.cumsum([0, *map(len, self.sounds)])

    def find(self, heard: str, first: int) -> int | None:
        """A unit from `first` on around which these phonemes seem to be, if there is one."""
        probes = (heard[start : start + _PROBE] for start in range(0, len(heard) - _PROBE, _PROBE // 2))
        hits = sorted(hit for probe in probes if (hit := self._all.find(probe, self._edges[first])) >= 0)
        return int(np.searchsorted(self._edges, hits[len(hits) // 2])) if hits else None

    def excerpt(self, first: int, last: int) -> tuple[str, Script]:
        """The text of the units from `first` up to `last`, with their punctuation, and its script."""
        text, sentences = "", []
        for _, group in groupby(self._places[first:last], lambda place: id(place[0])):
            (whole, start), *rest = group
            end = start + 1 + len(rest)
            opens, closes = _edge(whole, start), _edge(whole, end)
            text += " " if text and (whole.language == "en" or text[-1].isascii()) else ""
            shift = len(text) - opens - whole.offset
            units = tuple(replace(unit, offset=unit.offset + shift) for unit in whole.units[start:end])
            sentences.append(Sentence(whole.text[opens:closes].rstrip(), len(text), whole.language, units))
            text += sentences[-1].text
        return text, Script((Chapter("", (Paragraph(text, sentences=tuple(sentences)),)),), self._source)


def _edge(sentence: Sentence, index: int) -> int:
    """Where its text is parted before a unit. An opening quotation mark goes with that unit."""
    if index in (0, len(sentence.units)):
        return index and len(sentence.text)
    before, unit = sentence.units[index - 1 : index + 1]
    start = unit.offset - sentence.offset
    between = sentence.text[before.offset + len(before.text) - sentence.offset : start]
    opening = (_OPENING if " " in between else _CHINESE_OPENING).search(between)
    return start - len(opening[0] if opening else "")
