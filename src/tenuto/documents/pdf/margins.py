"""Parts the text of the pages from what stands around it: heads, numbers and footnotes."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from tenuto.documents.cleanup import running_heads
from tenuto.documents.cleanup.lines import is_finished
from tenuto.documents.pdf.page_model import PdfLine, PdfPage, Stretch
from tenuto.documents.pdf.paragraph_text import is_label

_LABEL = re.compile(r"[\[〔(（]?(\d{1,3}|[*†‡§¶∗]{1,3}|[①-⑳])[\]〕)）.]?\s*")
_SIGN = re.compile(r"(?<=\S)(?:[\[〔](\d{1,3})[\]〕]|([*†‡①-⑳]+))")
_RIM = 0.05  # of the page's height; a browser prints its heads this far out


class Footnote(NamedTuple):
    label: str
    reference: tuple[PdfLine, Stretch]
    lines: list[PdfLine]  # the first opens with the label
    opening: int  # the length of the label as it is written


def furniture(pages: list[PdfPage], body_size: float) -> dict[PdfLine, str]:
    """The running heads and page numbers, each with its reason."""
    found: dict[PdfLine, str] = {}
    lines = Counter(line.text for page in pages for line in page.lines)
    for _ in range(2):  # a head can stand inside a number, or a number inside a head
        rows = [
            (page, top, row)
            for page in pages
            for top in (True, False)
            if (row := _outer_row([line for line in page.lines if line not in found], top, body_size))
        ]
        edges = [_edge(row, top, pages, body_size, found) for _, top, row in rows]
        reasons = running_heads.find(edges, len(pages), lines)
        # The head of a short chapter hardly repeats, but it stands where the others do.
        heights = Counter(_height(rows[index][2]) for index in reasons)
        usual = Counter(_height(row) for _, _, row in rows)
        printed = {edge.page for edge in edges if edge.text.endswith(f"\t{edge.page}/{len(pages)}")}
        for index, ((page, top, row), edge) in enumerate(zip(rows, edges, strict=True)):
            folio = running_heads.folio_of(edge.text)
            numbers = bool(folio and not folio.words)
            margin = min(row[0].y - page.top, page.bottom - row[0].y) / (page.bottom - page.top or 1)
            is_like_them = edge.outside or folio or lines[edge.text] > 1
            if (
                index in reasons
                or (is_like_them and heights[_height(row)] >= max(3, usual[_height(row)] / 2))
                or (margin < _RIM and edge.page in printed)
                or (numbers and folio and folio.number == edge.page and not top and margin < 3 * _RIM)
            ):
                found |= dict.fromkeys(
                    row, running_heads.PAGE_NUMBER if numbers else running_heads.RUNNING_HEAD
                )
    return found


def _edge(
    row: list[PdfLine], top: bool, pages: list[PdfPage], body_size: float, found: Container[PdfLine]
) -> running_heads.Edge:
    def body(page: PdfPage) -> list[str]:
        own = (line for line in page.lines if line not in found and line not in row)
        return [line.text for line in own if abs(line.size - body_size) < 0.5 and not line.text.isdigit()]

    number, outside = row[0].page, row[0].size < 0.97 * body_size
    if top and number > 1 and not outside:
        above, below = body(pages[number - 2]), body(pages[number - 1])
        outside = bool(above and below and running_heads.interrupts(above[-1], below[0]))
    return running_heads.Edge(number, top, "\t".join(line.text for line in row), outside)


def _outer_row(lines: list[PdfLine], top: bool, body_size: float) -> list[PdfLine]:
    """The first or last row of a page, if it stands apart and is no heading or footnote."""
    ordered = sorted(lines, key=lambda line: line.y, reverse=not top)
    row = [line for line in ordered if abs(line.y - ordered[0].y) < 0.5 * line.size]
    rest = ordered[len(row) : len(row) + 2]
    if not row or max(line.size for line in row) > 1.2 * body_size:
        return []
    first = min(row, key=lambda line: line.left)
    numbers = bool((folio := running_heads.folio_of(first.text)) and not folio.words)
    label = "" if top or numbers else _label(first)[0]
    if label and any(label == each[0] for line in lines for each in references(line)):
        return []
    if rest and abs(rest[0].size - row[0].size) < 0.1 * body_size:
        leading = min(abs(rest[0].y - rest[-1].y), 2 * body_size)
        apart = abs(rest[0].y - row[0].y) > max(1.5 * body_size, 1.15 * leading)
        if not (apart or numbers):
            return []
    return sorted(row, key=lambda line: line.left)


def _height(row: list[PdfLine]) -> tuple[int, float]:
    return round(row[0].y), row[0].size


def references(line: PdfLine) -> Iterator[tuple[str, int, int]]:
    """Whatever could refer to a note: its label, its start and its end."""
    yield from ((line.text[start:end].strip("[]〔〕()"), start, end) for start, end in line.raised if start)
    for sign in _SIGN.finditer(line.text):
        if not any(start < sign.end() and sign.start() < end for start, end in line.raised):
            yield sign[1] or sign[2], *sign.span()


def footnotes(pages: list[list[PdfLine]], body_size: float) -> list[Footnote]:
    """Small lines under the text, from the first that opens with a label which the text refers to."""
    notes: list[Footnote] = []
    waiting: list[tuple[str, PdfLine, Stretch]] = []
    for lines in pages:
        # A note for which there was no room is on the next page.
        waiting = [
            each
            for each in waiting
            if lines and each[1].page == lines[0].page - 1 and each[2] in each[1].raised
        ]
        waiting[:0] = (
            (label, line, (start, end)) for line in lines for label, start, end in references(line)
        )
        body = [line for line in lines if line.size > 0.94 * body_size]
        foot = [line for line in lines if line.size <= 0.94 * body_size and _is_under(line, body)]
        if not foot:
            continue
        last = notes[-1].lines[-1] if notes else None
        is_open = bool(
            last and (last.page + 1, last.size) == (foot[0].page, foot[0].size) and not is_finished(last.text)
        )
        for line in foot:
            label, length = _label(line)
            if reference := _reference([each[1:] for each in waiting if each[0] == label], line):
                waiting.remove((label, *reference))
                notes.append(Footnote(label, reference, [line], length))
                is_open = True
            elif is_open:
                notes[-1].lines.append(line)
    return notes


def _reference(signs: list[tuple[PdfLine, Stretch]], note: PdfLine) -> tuple[PdfLine, Stretch] | None:
    """The one that a note answers. A power, or the index of "a[1]", needs a label that is written as it is."""
    signs = [each for each in signs if each[0] is not note]
    for line, (start, end) in signs:
        if is_label(line, start, end) if (start, end) in line.raised else line.text[start] not in "[〔":
            return line, (start, end)
    for line, (start, end) in signs:
        is_raised = bool(note.raised) and note.raised[0][0] == 0
        if is_raised or ((start, end) not in line.raised and note.text.startswith(line.text[start:end])):
            return line, (start, end)
    return None


def _label(line: PdfLine) -> tuple[str, int]:
    if line.raised and line.raised[0][0] == 0:
        return line.text[: line.raised[0][1]].strip("[]〔〕()"), line.raised[0][1]
    match = _LABEL.match(line.text)
    return (match[1], match.end()) if match else ("", 0)


def _is_under(line: PdfLine, body: list[PdfLine]) -> bool:
    return not any(
        other.y > line.y and other.left < line.right and line.left < other.right for other in reversed(body)
    )
