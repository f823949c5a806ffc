"""Tells columns from tables, where a PDF sets text straight across the page."""

import re
from itertools import pairwise
from statistics import median

from tenuto.documents.cleanup.lines import is_finished, width_of
from tenuto.documents.pdf.page_model import PdfLine, join_lines
from tenuto.documents.text_runs import is_wide

_Row = list[PdfLine]  # the parts between its gulfs, from the left

_NARROWEST_COLUMN = 16  # letters
_MIN_LINES = 3  # in a column
_NEAR = 4  # rows on each side in which a table's other rows are sought
_NUMBER = re.compile(r"[-+−$£€¥(]?\d")


def arrange(rows: list[_Row]) -> list[PdfLine]:
    """A page's lines in reading order."""
    rows = _by_columns(rows)
    lines = []
    for at, row in enumerate(rows):
        line = row[0]
        for part in row[1:]:
            line = join_lines(line, "\t", part)
        if len(row) > 1 and _is_tabular(row, rows[max(0, at - _NEAR) : at] + rows[at + 1 : at + 1 + _NEAR]):
            line = line._replace(cells=tuple(part.left for part in row))
        lines.append(line)
    return lines


def _is_tabular(row: _Row, near: list[_Row]) -> bool:
    gulfs = list(pairwise(row))
    shared = (
        a.right < d.left and c.right < b.left
        for other in near
        for c, d in pairwise(other)
        for a, b in gulfs[:8]
    )
    numbers = (a.text[-1].isdigit() and _NUMBER.match(b.text) for a, b in gulfs)
    return any(numbers) or any(shared) or sum(b.left - a.right > 2.5 * b.size for a, b in gulfs) > 1


def _by_columns(rows: list[_Row]) -> list[_Row]:
    result: list[_Row] = []
    at = done = tried = 0
    while at < len(rows):
        for gutter in _gutters(rows, at) if at >= tried else ():
            band = _band(rows, at, done, gutter)
            left, right = (
                [own for row in rows[band.start : band.stop] if (own := _side(row, gutter, is_left))]
                for is_left in (True, False)
            )
            if _is_prose([row[-1] for row in left]) and _is_prose([row[0] for row in right]):
                result += [*rows[done : band.start], *_by_columns(left), *_by_columns(right)]
                done = tried = band.stop
                break
            tried = max(tried, min(band.stop, at + len(rows) // 16))
        at += 1
    return result + rows[done:]


def _gutters(rows: list[_Row], at: int) -> list[float]:
    """Where the right one of two long lines that stand side by side begins, less any indent."""
    pairs = list(pairwise(rows[at][:8]))
    if at + 1 < len(rows):  # the columns' baselines need not agree
        last, first = rows[at][-1], rows[at + 1][0]
        pairs += [(last, first)] * (first.left > last.right and abs(first.y - last.y) < 1.5 * first.size)
    return [
        max((a.right + b.left) / 2, b.left - 3 * b.size)
        if b.left - a.right > 4 * b.size
        else b.left - b.size / 2
        for a, b in pairs
        if min(width_of(a.text), width_of(b.text)) >= _NARROWEST_COLUMN
    ]


def _band(rows: list[_Row], at: int, first: int, gutter: float) -> range:
    """The rows around one that leave the gutter clear, as far as any wide break."""

    def continues(row: _Row, other: _Row) -> bool:
        is_clear = not any(part.left < gutter < part.right for part in row)
        return is_clear and abs(row[0].y - other[0].y) < 2.6 * min(row[0].size, other[0].size)

    start, stop = at, at + 1
    while start > first and continues(rows[start - 1], rows[start]):
        start -= 1
    while stop < len(rows) and continues(rows[stop], rows[stop - 1]):
        stop += 1
    return range(start, stop)


def _side(row: _Row, gutter: float, is_left: bool) -> _Row:
    return [part for part in row if (part.left < gutter) == is_left]


def _is_prose(lines: list[PdfLine]) -> bool:
    """Lines fill their column, and sentences run on from one to the next. Neither is true of cells."""
    if len(lines) < _MIN_LINES or median(width_of(line.text) for line in lines) < _NARROWEST_COLUMN:
        return False
    width = max(line.right for line in lines) - min(line.left for line in lines)
    running = sum(
        above.right - above.left > 0.75 * width
        and not is_finished(above.text)
        and (below.text[0].islower() or is_wide(below.text[0]))
        for above, below in pairwise(lines)
    )
    has_sentences = any(re.search(r"[.!?,;](?:[ ”’\"]|$)|[。！？，]", line.text) for line in lines)
    return has_sentences and 4 * running >= len(lines) - 1
