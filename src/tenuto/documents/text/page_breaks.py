"""What is left of printed pages in plain text: their numbers, their running heads and their breaks."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from tenuto.documents.cleanup import running_heads
from tenuto.documents.cleanup.lines import ROW, is_finished, width_of
from tenuto.documents.headings import is_heading
from tenuto.documents.source import Cut, Source

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_PROSE = re.compile(r"\b[a-z]+[.:;]$")  # is the text's own, however often it comes
# A number that calls itself a page, or that stands far from the title beside it.
_SAID = re.compile(r"(?i)^\W*(?:page|pg?\.?) ?\d+(?: ?(?:of|/) ?\d+)?\W*$|\d ?[页頁]$|\S {6}")
_MIN_PAGE = 8  # lines


class _Row(NamedTuple):
    text: str
    start: int
    end: int


def cuts(source: Source) -> list[Cut]:
    rows = [_Row(match[0], *match.span()) for match in ROW.finditer(source.text)]
    starts = [row.start for row in rows]
    found: dict[int, str] = {}
    breaks = sorted({bisect_left(starts, at) for at in source.form_feeds} - {0, len(rows)})
    if not breaks:
        found = dict(_numbered(rows, source.text))
        breaks = sorted(found)
    if not breaks:
        return []
    pages = [range(first, stop) for first, stop in pairwise([0, *breaks, len(rows)])]
    lines, last = Counter(row.text for row in rows), len(rows) - 1
    for _ in range(2):  # a head can stand inside a number, or a number inside a head
        pages = [
            range(page.start + (page.start in found), page.stop - (page.stop - 1 in found)) for page in pages
        ]
        at = [(number, page[side], not side) for number, page in enumerate(pages) if page for side in (0, -1)]
        at = [(number, index, top) for number, index, top in at if not _PROSE.search(rows[index].text)]
        edges = [
            running_heads.Edge(
                number, top, rows[index].text, 0 < index < last and _interrupts(rows, index, source.text)
            )
            for number, index, top in at
        ]
        found |= {
            at[index][1]: reason for index, reason in running_heads.find(edges, len(pages), lines).items()
        }
    # The first of a run of heads such as "CHAPTER II" is the chapter's own heading.
    headings: dict[str, int] = {}
    for index, row in enumerate(rows):
        if is_heading(row.text) and not (index in found and running_heads.folio_of(row.text)):
            headings.setdefault(row.text.lower(), index)
    kept = set(headings.values())
    return [Cut(rows[at].start, rows[at].end, reason) for at, reason in found.items() if at not in kept]


def _numbered(rows: list[_Row], text: str) -> Iterator[tuple[int, str]]:
    """With no form feeds, numbers that count up are pages if they say so, or if they fall in mid-sentence."""
    runs: list[list[tuple[int, running_heads.Folio]]] = []
    expecting: dict[int, list[tuple[int, running_heads.Folio]]] = {}
    for index, row in enumerate(rows):
        folio = (
            running_heads.folio_of(row.text) if any(map(str.isdigit, row.text[:6] + row.text[-6:])) else None
        )
        if not folio or (folio.words and not _is_alone(index, rows, text)):
            continue
        run = expecting.pop(folio.number, None) or expecting.pop(folio.number - 1, None)
        if run is None or index - run[-1][0] < _MIN_PAGE:
            runs.append(run := [])
        run.append((index, folio))
        expecting[folio.number + 1] = run
    for run in runs:
        inner = [index for index, _ in run if 0 < index < len(rows) - 1]
        interrupting = sum(_interrupts(rows, index, text) for index in inner)
        said = all(_SAID.search(rows[index].text) for index, _ in run)
        if (said and len(run) > 1) or (len(run) > 2 and 4 * interrupting >= len(run)):
            yield from (
                (at, running_heads.RUNNING_HEAD if each.words else running_heads.PAGE_NUMBER)
                for at, each in run
            )


def _interrupts(rows: list[_Row], index: int, text: str) -> bool:
    """Whether a sentence runs past this row, and perhaps past a running head next to it."""
    above = index - 1 - (index > 1 and _is_alone(index - 1, rows, text) and rows[index - 1].text.isupper())
    following = rows[index + 1 : index + 2 + _is_alone(index + 1, rows, text)]
    return any(running_heads.interrupts(rows[above].text, row.text) for row in following)


def _is_alone(index: int, rows: list[_Row], text: str) -> bool:
    """Whether the row has a blank line on each side."""
    return all(
        not 0 < at < len(rows) or _BLANK_LINE.search(text, rows[at - 1].end, rows[at].start)
        for at in (index, index + 1)
    )


def bridges(text: str, breaks: list[int]) -> Iterator[tuple[int, int]]:
    """The stretches of white space around `breaks` that a sentence runs across."""
    rows = [_Row(match[0], *match.span()) for match in ROW.finditer(text)] if breaks else []
    starts = [row.start for row in rows]
    usual = median_high([width_of(row.text) for row in rows] or [0])
    for index in sorted({bisect_left(starts, at) for at in breaks} - {0, len(rows)}):
        above, below = rows[index - 1 : index + 1]
        if is_finished(above.text) and not below.text[0].islower():
            continue
        full = width_of(above.text) >= max(30, 0.8 * usual)
        if not (is_heading(above.text) or is_heading(below.text)) and (full or below.text[0].islower()):
            yield above.end, below.start
