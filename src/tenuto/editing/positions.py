"""Where a paragraph's units stand in the source, and where a span can go without crossing its markup."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tenuto.marks import italics, markers, spans
from tenuto.script import RESPELLINGS, Paragraph

_ENTITY = re.compile(r"&#?\w{1,32};")
_PLAIN = re.compile(rf"(?P<open>[\[［【])|(?P<close>[\]］】])(?P<braces>{spans.ATTRIBUTES.pattern})?")
_MARKDOWN = re.compile(
    r"\\.|(?P<code>(?<!`)(?P<ticks>`{1,3})(?!`).{1,999}?(?<!`)(?P=ticks)(?!`)|<[a-z]{2,9}:[^\s<>]*+>)"
    r"|<(?P<slash>/?)(?P<tag>[a-zA-Z]\w*+)[^<>]*+>|(?P<wall>\|)|(?P<image>!(?=\[[^\[\]]*+\]\())?"
    rf"(?P<open>[\[［【])|(?P<close>[\]］】])"
    rf"(?:(?P<braces>{spans.ATTRIBUTES.pattern})|\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\](?![{{(]))?",
    re.DOTALL,
)
_RESPELT = re.compile(rf"\b(?:{'|'.join(RESPELLINGS)})\s*[=＝]", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"\d{1,9}[.)]\s")
_PUNCTUATION = re.compile(r"[\"'“”‘’「」『』《》()（）.,;:!?…—。，；：！？]+")


class _Delimiter(NamedTuple):
    start: int
    end: int
    partner: tuple[int, int] | None = None  # with none, no span may hold it
    sealed: bool = False  # a span goes around the pair, and not inside it


class Lines:
    """Turns places back into offsets of the untouched source."""

    def __init__(self, source: str) -> None:
        self.source = source
        first = int(source.startswith("\ufeff"))
        self._starts = [first, *(match.end() for match in re.finditer(r"\r\n?|\n", source))]

    def offset(self, paragraph: Paragraph, at: int) -> int:
        line, column = paragraph.origin.place(at)
        return self._starts[line - 1] + column - 1

    def bounds(self, paragraphs: Sequence[Paragraph], index: int) -> range:
        """The stretch of the source in which the markup of one of its paragraphs lies."""
        above, below = paragraphs[max(index - 1, 0) : index], paragraphs[index + 1 : index + 2]
        start = self.offset(above[0], len(above[0].text) - 1) + 1 if above else 0
        line_start = self._starts[paragraphs[index].origin.place(0).line - 1]
        return range(max(start, line_start), self.offset(below[0], 0) if below else len(self.source))


class Layout:
    """One paragraph, whose markup lies within `bounds` of the source. Its units are numbered from 0."""

    def __init__(self, lines: Lines, paragraph: Paragraph, bounds: range, *, markdown: bool) -> None:
        self._source = source = lines.source
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._leads: dict[int, str] = {}  # the punctuation that opens and closes each sentence
        self._trails: dict[int, str] = {}
        for sentence in paragraph.sentences:
            self._leads[len(self._starts)] = paragraph.text[sentence.offset : sentence.units[0].offset]
            for unit in sentence.units:
                end = unit.offset + len(unit.text)
                first, last = lines.offset(paragraph, unit.offset), lines.offset(paragraph, end - 1)
                escaped = markdown and source[first - 1 : first] == "\\" and not source[first].isalnum()
                entity = _ENTITY.match(source, last) if markdown else None
                self._starts.append(first - escaped)
                self._ends.append(entity.end() if entity else last + 1)
            self._trails[len(self._starts)] = paragraph.text[end : sentence.offset + len(sentence.text)]
        self._delimiters = sorted(_delimiters(source, bounds, markdown), key=lambda each: each.start)
        self._places = [each.start for each in self._delimiters]
        # The number of a Markdown list item is markup, although it is spoken.
        before = source[bounds.start : self._starts[0]].rpartition("\n")[2]
        self.numbered = bool(
            markdown and _LIST_NUMBER.match(source, self._starts[0]) and not before.strip(" \t>-*+")
        )

    def stretches(self, units: range) -> Iterator[tuple[range, int, int]]:
        """The units in as few runs as the markup allows, each with its start and end in the source."""
        start, end = self._starts[units.start], self._ends[units.stop - 1]
        cuts = set()
        for each in self._delimiters[bisect_left(self._places, start) : bisect_left(self._places, end)]:
            if each.partner and self._free(units, *each.partner):
                start, end = min(start, each.partner[0]), max(end, each.partner[1])
            elif units.start < (cut := bisect_right(self._ends, each.start)) < units.stop:
                cuts.add(cut)
        if not cuts:
            yield units, *self._widened(units, start, end)
        for first, stop in pairwise([units.start, *sorted(cuts), units.stop]) if cuts else ():
            yield from self.stretches(range(first, stop))

    def _free(self, units: range, start: int, end: int) -> bool:
        """Whether a span could take in this delimiter, and no other unit with it."""
        return bisect_left(self._starts, start) >= units.start and bisect_right(self._ends, end) <= units.stop

    def _widened(self, units: range, start: int, end: int) -> tuple[int, int]:
        source = self._source
        for at in reversed(range(bisect_left(self._places, start + 1))):
            each = self._delimiters[at]
            if not self._free(units, each.start, each.end):
                break
            if each.sealed and each.partner and each.partner[1] >= end and self._free(units, *each.partner):
                start, end = each.start, each.partner[1]
        while start and source[start - 1] in markers.BEFORE:
            start -= 1
        while source[end : end + 1] in markers.AFTER:
            end += 1
        if len(units) > 1 and units.start in self._leads and units.stop in self._trails:
            lead, trail = self._leads[units.start], self._trails[units.stop]
            start -= len(lead) * bool(_PUNCTUATION.fullmatch(lead) and source.endswith(lead, 0, start))
            end += len(trail) * bool(_PUNCTUATION.fullmatch(trail) and source.startswith(trail, end))
        return start, end


def _delimiters(source: str, bounds: range, markdown: bool) -> Iterator[_Delimiter]:
    opened: dict[str, list[tuple[int, int]]] = {"[": []}
    hidden = list(source[bounds.start : bounds.stop])
    for match in (_MARKDOWN if markdown else _PLAIN).finditer(source, bounds.start, bounds.stop):
        found, (start, end) = match.groupdict(), match.span()
        hidden[start - bounds.start : end - bounds.start] = "." * (end - start)
        stack = opened.setdefault((found.get("tag") or "[").lower(), [])
        if found.get("code"):
            yield from _pair((start, start + 1), (end - 1, end), sealed=True)
        elif found["open"] or (found.get("tag") and not found["slash"]):
            stack.append((start, end))
        elif (found["close"] or found.get("tag")) and stack:
            sealed = bool(found["close"] and (not found["braces"] or _RESPELT.search(found["braces"])))
            yield from _pair(stack.pop(), (start, end), sealed=sealed)
        elif found["close"] or found.get("wall"):
            yield _Delimiter(start, end)
    yield from (_Delimiter(*each) for each in opened["["])
    stars = [(each.start + bounds.start, each.end + bounds.start) for each in italics.find("".join(hidden))]
    for opener, closer in zip(stars[::2], stars[1::2], strict=True):
        # Underscores inside a word pair only with one at its edge, which a bracket would move.
        yield from _pair(opener, closer, sealed=source[opener[0]] == "_")


def _pair(opener: tuple[int, int], closer: tuple[int, int], *, sealed: bool) -> Iterator[_Delimiter]:
    yield _Delimiter(*opener, closer, sealed)
    yield _Delimiter(*closer, opener)
