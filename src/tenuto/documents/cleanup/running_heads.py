"""Finds page numbers and running heads among the lines at the edges of pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tenuto.documents.cleanup.lines import is_finished, width_of
from tenuto.documents.headings import is_heading, value_of
from tenuto.documents.text_runs import is_wide

PAGE_NUMBER, RUNNING_HEAD = "page number", "running head"

_NUMBER = r"(?P<number>\d{1,4})"
_DASH = "[-‐–—]"
_ALONE = re.compile(rf"{_NUMBER}|(?=[ivx])x{{0,3}}(?:ix|iv|v?i{{0,3}})")
_DRESSED = [
    re.compile(rf"[-‐–—·•\[(] ?{_NUMBER} ?[-‐–—·•\])]"),
    re.compile(rf"(?:[-–—\[] ?)?(?:page|p\.|pg\.?) ?{_NUMBER}(?: ?(?:of|/) ?\d+)?(?: ?[-–—\]])?", re.I),
    re.compile(rf"第 ?{_NUMBER} ?[页頁](?:[ ,，/]*共 ?\d+ ?[页頁])?"),
    re.compile(rf"{_NUMBER} ?(?:/|of) ?\d{{1,4}}"),
]
_BESIDE = [
    re.compile(rf"{_DASH}?{_NUMBER}{_DASH}? (?P<words>.+)"),
    re.compile(rf"(?P<words>.+?) (?:(?i:page) |{_DASH})?{_NUMBER}(?: ?(?:/|of) ?\d{{1,4}}| ?{_DASH})?"),
]
_SPEECH = re.compile(r"[“”\"「」]|[!?！？。,，:：]$|^[a-z]+ ")
_SET_APART = re.compile(r"(?i)\bpage \d|\S\s{3}|\t|[|·•]")  # as no heading sets its number
_DIGITS = re.compile(r"\d+")
_MAX_CHARACTERS = 200
_YEARS = 1000  # a number this far ahead of its page is likelier to be a year
_REACH = 4  # pages between two that show the same thing


class Edge(NamedTuple):
    page: int
    top: bool
    text: str
    outside: bool = False  # the layout shows that it is no heading, as when a sentence runs past it


class Folio(NamedTuple):
    """A line that may number a page."""

    number: int
    words: str = ""


def folio_of(line: str) -> Folio | None:
    if len(line) > _MAX_CHARACTERS:
        return None
    line = " ".join(line.split())
    if match := _ALONE.fullmatch(line):
        return Folio(value_of(match[0].upper()))
    for pattern in _DRESSED:
        if match := pattern.fullmatch(line):
            return Folio(int(match["number"]))
    for pattern in () if is_heading(line) and len(line.split()) < 3 else _BESIDE:
        if match := pattern.fullmatch(line):
            return Folio(int(match["number"]), match["words"])
    return None


def interrupts(above: str, below: str) -> bool:
    """Whether a sentence runs on from one line to the other, past whatever stands between them."""
    return not is_finished(above) and width_of(above) >= 30 and (below[:1].islower() or is_wide(above[-1]))


def find(edges: Sequence[Edge], pages: int, lines: Counter[str]) -> dict[int, str]:
    """The reason to leave out each of `edges` that is no part of the text, by its index.

    They are in order. `lines` counts every line of every page.
    """
    counting: dict[tuple[int, bool], list[int]] = defaultdict(list)  # by how far ahead of the page they are
    recurring: dict[tuple[bool, str], list[int]] = defaultdict(list)
    folios = [folio_of(edge.text) for edge in edges]
    for index, (edge, folio) in enumerate(zip(edges, folios, strict=True)):
        if folio and not _SPEECH.search(folio.words):
            counting[folio.number - edge.page, bool(folio.words)].append(index)
        if (
            len(edge.text) <= _MAX_CHARACTERS
            and not _SPEECH.search(edge.text)
            and any(map(str.isalpha, edge.text))
        ):
            recurring[edge.top, "".join(edge.text.split())].append(index)
    found: dict[int, str] = {}
    least = 2 if pages == 2 else 3
    for indexes in recurring.values():
        # The name of a speaker in a play comes at the top of many pages, but even more often lower down.
        if lines[edges[indexes[0]].text] <= 2 * len(indexes) + 2:
            found |= {index: RUNNING_HEAD for run in _runs(indexes, edges, least) for index in run}
    tops = {(edge.page, edge.text) for edge in edges if edge.top}
    headed = set()
    for (ahead, has_words), indexes in counting.items():
        for run in _runs(indexes, edges, least if has_words else 2):
            own = [edges[index] for index in run]
            if _are_no_headings(own, tops) if has_words else _are_page_numbers(own, ahead, pages):
                found |= dict.fromkeys(run, RUNNING_HEAD if has_words else PAGE_NUMBER)
                headed |= {ahead} if has_words else set()
    # Among such heads, the first page of a chapter has its number alone.
    return found | {index: PAGE_NUMBER for ahead in headed for index in counting.get((ahead, False), ())}


def _are_page_numbers(run: list[Edge], ahead: int, pages: int) -> bool:
    """Years count up too, and so may any two numbers by chance."""
    if any(edge.outside or not edge.text.isdigit() for edge in run):
        return True
    if len({edge.page for edge in run}) < 3:
        return pages <= 3 and run[0].top == run[-1].top and ahead <= _YEARS
    return ahead <= _YEARS or not any(edge.top for edge in run)


def _are_no_headings(run: list[Edge], tops: set[tuple[int, str]]) -> bool:
    """Steps, days and questions count up with the pages too, when each has a page to itself."""
    if any(edge.outside or _SET_APART.search(edge.text) for edge in run):
        return True
    # Facing pages have their numbers at the outer corners.
    leads = [(edge.text[0].isdigit(), edge.page % 2) for edge in run]
    if set(leads) in ({(True, 0), (False, 1)}, {(True, 1), (False, 0)}):
        return True
    feet = [edge.text for edge in run if (edge.page, edge.text) not in tops]
    return 2 * len(feet) > len(run) and 2 * len({_DIGITS.sub("", text) for text in feet}) <= len(feet)


def _runs(indexes: list[int], edges: Sequence[Edge], least: int) -> list[list[int]]:
    """Those on at least that many pages, each near the last."""
    runs: list[list[int]] = []
    for index in indexes:
        if not runs or edges[index].page - edges[runs[-1][-1]].page > _REACH:
            runs.append([])
        runs[-1].append(index)
    return [run for run in runs if len({edges[index].page for index in run}) >= least]
