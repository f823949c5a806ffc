"""Finds the `NAME:` labels of a script, and takes them out."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tenuto.casting.values import key
from tenuto.language.detection import HAN
from tenuto.script import Origin, Paragraph

_WORD = r"[A-ZÀ-ÖØ-Þ][\w'’.-]{0,20}+"
_LABEL = re.compile(
    rf"(?P<name>{_WORD}(?: (?:{_WORD}|\d{{1,2}})){{0,3}}|[{HAN}·]{{1,6}}[A-Z\d]?)"
    r" ?(?:[(（\[](?P<how>[^)）\]]{1,60})[)）\]])?"
    r" ?(?::(?!\d|//)|：) ?(?:[(（\[](?P<then>[^)）\]]{1,60})[)）\]] ?)?(?=\S)"
)
_NOT_A_PERSON = re.compile(
    r"(?i:note|warning|caution|tip|example|title|author|date|time|place|setting|subject|from|to|source|summary|ps"
    r"|characters|cast|(?:act|scene|chapter|part|step|figure|table)\b.*)|注意?|时间|地点|人物|作者|例如|第.+|.*[说說道问問喊答叫想曰]"
)
_SHARE = 0.4  # of a script's paragraphs that have labels, at least


class Label(NamedTuple):
    name: str
    start: int
    speech: int  # where the words start
    end: int  # of the words
    direction: str  # in brackets, as in "ANN (softly):"


def find(paragraphs: Sequence[Paragraph]) -> list[list[Label]]:
    """For each paragraph. There are none unless the text is mostly such lines, in which people take turns."""
    found = [[] if each.heading or each.cues else list(_labels(each)) for each in paragraphs]
    labels = [(label, each.text) for own, each in zip(found, paragraphs, strict=True) for label in own]
    names = Counter(key(label.name) for label, _ in labels)
    others = sum(not own and not each.heading for own, each in zip(found, paragraphs, strict=True))
    # A glossary has labels too, but each only once.
    recur = 2 * sum(count for count in names.values() if count > 1) >= len(labels)
    is_short_play = len(names) < 5 and all(label.name.isupper() or not others for label, _ in labels)
    is_script = len(names) > 1 and len(labels) >= _SHARE * (len(labels) + others) and (recur or is_short_play)
    return found if is_script else [[] for _ in paragraphs]


def _labels(paragraph: Paragraph) -> Iterator[Label]:
    """Lines with no blank one between them may have been read as one paragraph."""
    text = paragraph.text
    lines: dict[int, int] = {}
    for offset, place in zip(paragraph.origin.offsets, paragraph.origin.places, strict=True):
        lines.setdefault(place.line, offset + text.startswith(" ", offset))
    found = [
        x for at in lines.values() if (x := _LABEL.match(text, at)) and not _NOT_A_PERSON.fullmatch(x["name"])
    ]
    for match, following in zip(found, [*found[1:], None], strict=False):
        end = len(text[: following.start()].rstrip()) if following else len(text)
        if match.end() < end:
            yield Label(match["name"], match.start(), match.end(), end, match["how"] or match["then"] or "")


def part(paragraph: Paragraph, start: int, end: int) -> Paragraph:
    """A stretch of a paragraph as one of its own, not yet pronounced."""
    offsets, places = paragraph.origin.offsets, paragraph.origin.places
    inside = slice(bisect_right(offsets, start), bisect_right(offsets, end))
    origin = Origin(
        (0, *(at - start for at in offsets[inside])), (paragraph.origin.place(start), *places[inside])
    )
    spans = (
        replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
        for span in paragraph.spans
        if (span.start < end and span.end > start) or start <= span.start == span.end <= end
    )
    ends = tuple(at - start for at in paragraph.sentence_ends if start < at < end)
    return Paragraph(paragraph.text[start:end], origin, spans=tuple(spans), sentence_ends=ends)
