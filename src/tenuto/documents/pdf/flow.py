"""Puts lines in reading order, and gathers them into paragraphs across columns and pages."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tenuto.documents.cleanup import drop_caps
from tenuto.documents.cleanup.lines import is_finished, width_of
from tenuto.documents.headings import is_heading
from tenuto.documents.pdf.page_model import BULLETS, PdfLine, join_lines
from tenuto.documents.text_runs import is_wide

_CAP = re.compile(r"[“\"‘]?\s?[^\W\d_]")
_WIDEST_CELL = 24  # letters
_NEAR = 5  # lines on each side that show where a column's edges are


def with_drop_caps(lines: list[PdfLine]) -> list[PdfLine]:
    """A page's lines, with each drop cap put back on the first of those that stand beside it."""
    kept = dict(enumerate(lines))
    for index, cap in enumerate(lines):
        if not _CAP.fullmatch(cap.text):
            continue
        beside = [
            at
            for at, line in kept.items()
            if cap.size > 1.5 * line.size
            and -0.3 * cap.size < line.left - cap.right < 1.5 * line.size
            and -0.9 * cap.size < line.y - cap.y < 0.4 * cap.size + line.size
        ]
        if beside:
            at = min(beside, key=lambda at: kept[at].y)
            line = kept[at]
            space = " " * (cap.text[-1] in "AIO" and drop_caps.is_word(cap.text[-1], line.text))
            letter = line._replace(text=cap.text.replace(" ", ""), italics=(), raised=(), placed=())
            kept[at] = join_lines(letter, space, line)
            kept |= {at: kept[at]._replace(left=cap.left) for at in beside}
            del kept[index]
    return list(kept.values())


def paragraphs(lines: list[PdfLine]) -> Iterator[list[PdfLine]]:
    steps = sorted(
        (below.y - above.y) / below.size
        for above, below in pairwise(lines)
        if _follows(below, above) and above.size == below.size and not is_finished(above.text)
    )
    leading = steps[len(steps) // 2] if len(steps) > 2 else 1.5
    found: list[PdfLine] = []
    room, was_indented = 0.0, False  # of the line above
    for column in _columns(lines):
        for at, line in enumerate(column):
            near = [each for each in column[max(at - _NEAR, 0) : at + _NEAR + 1] if each.size == line.size]
            indented = line.left - min(each.left for each in near) > 0.6 * line.size
            if found:
                above = found[-1]
                spare = room - _first_word_width(line)
                gap = at > 0 and line.y - above.y > 1.2 * leading * max(line.size, above.size)
                if not at and len(column) > 2 and is_finished(above.text):  # a heading has its gap below
                    gap = column[1].y - line.y > 1.2 * (column[2].y - column[1].y)
                # Under an indented line, only a further indent or a first line of its own shows a paragraph.
                further = at > 0 and line.left - above.left > 0.6 * line.size
                opens = indented and (further or not was_indented or len(found) == 1)
                is_cell = _is_next_cell(found, line, [] if at else column[:_NEAR])
                if is_cell or (
                    not _ends_row(above, line)
                    and _parts(above, line, gap=gap, indented=opens, short=spare > 1.5 * line.size)
                ):
                    yield found
                    found = []
            found.append(line)
            room, was_indented = max(each.right for each in near) - line.right, indented
    if found:
        yield found


def _is_next_cell(found: list[PdfLine], line: PdfLine, column: list[PdfLine]) -> bool:
    """`column` is the first lines of the one that `line` opens, if it does."""
    above = found[-1]
    if line.cells or (above.cells and not _ends_row(above, line)):
        return True
    if above.page != line.page or (line.left < above.right and above.left < line.right):
        return False
    if not column:  # down and to the left, past the whole of the line above
        return line.right < above.left - 4 * line.size
    # A sentence runs on into the next column of a page, and those are wide.
    widths = (max(width_of(each.text) for each in side) for side in (found[-_NEAR:], column))
    return above.y - line.y < 8 * line.size and min(widths) < _WIDEST_CELL


def _ends_row(row: PdfLine, line: PdfLine) -> bool:
    """Whether a line is the rest of a row's last cell."""
    return bool(row.cells) and abs(line.left - row.cells[-1]) < 1 and 0 < line.y - row.y < 1.6 * line.size


def _parts(above: PdfLine, line: PdfLine, *, gap: bool, indented: bool, short: bool) -> bool:
    finished = is_finished(above.text[: above.raised[-1][0]] if _ends_raised(above) else above.text)
    if abs(above.size - line.size) > 0.1 * line.size or line.text[0] in BULLETS:
        return True
    if line.text[0].islower() and not finished and not (gap and short):
        return False
    if gap or (above.bold != line.bold and (short or finished)):
        return True
    if is_heading(line.text) and (finished or above.page != line.page):
        return True
    return short or (indented and finished) or (is_heading(above.text) and above.bold != line.bold)


def _ends_raised(line: PdfLine) -> bool:
    return bool(line.raised) and line.raised[-1][1] == len(line.text)


def _first_word_width(line: PdfLine) -> float:
    if is_wide(line.text[0]):
        return line.size
    return (line.right - line.left) * len(line.text.split()[0]) / len(line.text)


def _columns(lines: list[PdfLine]) -> list[list[PdfLine]]:
    columns: list[list[PdfLine]] = []
    for line in lines:
        if not columns or not _follows(line, columns[-1][-1]):
            columns.append([])
        columns[-1].append(line)
    return columns


def _follows(line: PdfLine, above: PdfLine) -> bool:
    return line.page == above.page and line.y > above.y
