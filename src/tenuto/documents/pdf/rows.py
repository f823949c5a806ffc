"""Gathers a page's tokens into rows, and cuts each row where a gulf may part two cells or two columns."""

from collections.abc import Iterator
from itertools import pairwise

import pypdfium2 as pdfium

from tenuto.documents.headings import label_of
from tenuto.documents.pdf import layout, rules
from tenuto.documents.pdf.glyphs import GlyphRun, Glyphs
from tenuto.documents.pdf.page_model import BULLETS, PdfLine, PdfPage, Role, Stretch
from tenuto.documents.text_runs import is_wide

_GULF, _WIDE_GULF = 0.9, 2.5  # times the size of the type
_HYPHENS = "\x02\ufffe"  # as PDFium writes the one that ends a line


def read(page: pdfium.PdfPage, number: int) -> PdfPage:
    glyphs = Glyphs(page)
    rows = list(_rows(rules.apply(glyphs), glyphs.text))
    gulfs = [_gulfs(row, glyphs) for row in rows]
    _align(rows, gulfs, glyphs)
    cut = [
        [_line(row[start:stop], glyphs, number) for start, stop in pairwise([0, *sorted(own), len(row)])]
        for row, own in zip(rows, gulfs, strict=True)
    ]
    return PdfPage(layout.arrange(cut), glyphs.sideways, *glyphs.edges, glyphs.is_picture)


def _rows(tokens: list[GlyphRun], text: str) -> Iterator[list[GlyphRun]]:
    """A drop cap is a row of its own."""
    row: list[GlyphRun] = []
    for token in tokens:
        if row and (token.y != (last := row[-1]).y or token.style is not last.style or token.x < last.x):
            small, large = sorted((token.style.size, last.style.size))
            drop_cap = large > 1.7 * small and all(
                text[each.start].isalpha() or text[each.start] in '“"‘' for each in (last, token)
            )
            # A subscript may follow a superscript.
            is_level = abs(token.y - last.y) <= 0.6 * large or abs(token.y - row[0].y) <= 0.4 * large
            if not is_level or token.x < last.x - large or drop_cap:
                yield row
                row = []
        row.append(token)
    if row:
        yield row


def _gulfs(row: list[GlyphRun], glyphs: Glyphs) -> set[int]:
    """The tokens that stand further from the last than a word does."""
    text = glyphs.text
    spaced = [at for at in range(1, len(row)) if row[at - 1].end < row[at].start and not row[at].role]
    gulfs = set()
    is_suspect = False
    for at in spaced:
        last, token = row[at - 1], row[at]
        # Words have a space character between them, or are drawn in one go. Cells have neither.
        if text[token.start].isdigit() and text[last.start].isdigit() and _is_new_cell(last, token, glyphs):
            gulfs.add(at)
        # Measuring costs time, and letters are seldom narrower than this.
        if not is_suspect and token.x - last.x > (0.4 * (last.end - last.start) + _GULF) * last.style.size:
            is_suspect = _gap(last, token, glyphs) >= _GULF
    if not is_suspect:
        return gulfs
    gaps = {at: _gap(row[at - 1], row[at], glyphs) for at in spaced}
    least, most = min(gaps.values()), max(gaps.values())
    if len(gaps) > 1 and most - least < 0.1 and most < 4:  # a justified line
        return gulfs
    for at, gap in gaps.items():
        sign = text[row[at - 1].start]
        is_label = at < 4 and (
            sign in BULLETS or sign in ".)" or row[0].style.size < 0.9 * row[at].style.size
        )
        is_wider = gap >= (1.5 if sign in ".!?:;”" else _GULF) and (least >= _GULF or gap > 1.8 * least)
        if gap >= 2 * _WIDE_GULF or (not is_label and (gap >= _WIDE_GULF or is_wider)):
            gulfs.add(at)
    return gulfs


def _gap(last: GlyphRun, token: GlyphRun, glyphs: Glyphs) -> float:
    return (token.x - glyphs.right(last)) / max(last.style.size, token.style.size)


def _is_new_cell(last: GlyphRun, token: GlyphRun, glyphs: Glyphs) -> bool:
    is_level = abs(token.y - last.y) < 0.1 and token.style.size == last.style.size and not last.role
    return is_level and token.style is not last.style and glyphs.is_implied(last.end)


def _align(rows: list[list[GlyphRun]], gulfs: list[set[int]], glyphs: Glyphs) -> None:
    """The widest cell of a column nearly touches the next, which starts where those above or below it do."""
    for order in (range(len(rows)), range(len(rows) - 1, -1, -1)):
        for known, index in pairwise(order):
            if not gulfs[known] or abs(rows[known][0].y - rows[index][0].y) > 3 * rows[index][0].style.size:
                continue
            starts, row = {round(rows[known][at].x, 1) for at in gulfs[known]}, rows[index]
            gulfs[index].update(
                at
                for at in range(1, len(row))
                if round(row[at].x, 1) in starts and _is_new_cell(row[at - 1], row[at], glyphs)
            )


def _line(row: list[GlyphRun], glyphs: Glyphs, page: int) -> PdfLine:
    text, main = glyphs.text, _main(row)
    line, italics, raised, placed = "", list[Stretch](), list[Stretch](), list[tuple[int, int, Role]]()
    last = None
    for token in row:
        role = token.role
        if not role and (token.y != main.y or text[token.start].isdigit()):
            role = _script(token, main, glyphs)
        if last and last.end < token.start:
            if not (role in (Role.RAISED, Role.LOWERED) and _clings(last, token, glyphs)):
                plain = text[last.end : token.start] == " " and line[-1] < "\u2e80" > text[token.start]
                line += " " if plain else _between(last, token, line, glyphs)
        elif last and line[-1] in "’”":
            line += _between(last, token, line, glyphs)
        start, last = len(line), token
        line += glyphs.word(token)
        if token.style.italic:
            joined = bool(italics) and italics[-1][1] >= start - 1
            italics.append((italics.pop()[0] if joined else start, len(line)))
        if role == Role.RAISED:
            joined = bool(raised) and raised[-1][1] >= start - 1
            raised.append((raised.pop()[0] if joined else start, len(line)))
        elif role:
            joined = bool(placed) and placed[-1][1] >= start - 1 and placed[-1][2] == role
            placed.append((placed.pop()[0] if joined else start, len(line), role))
        if token.end < len(text) and text[token.end] in _HYPHENS:
            line += "-"
    bold, right = all(token.style.bold for token in row), glyphs.right(row[-1])
    return PdfLine(
        line,
        page,
        row[0].x,
        right,
        main.y,
        main.style.size,
        bold,
        tuple(italics),
        tuple(raised),
        tuple(placed),
    )


def _main(row: list[GlyphRun]) -> GlyphRun:
    """A token on the baseline: a word in the largest type, unless a lone letter or digit stands over those."""
    main = max(row, key=lambda token: (token.end - token.start > 1, token.style.size))
    if len(row) > 8:
        return main
    return max([main, *row], key=lambda token: token.style.size if token.y != main.y else main.style.size)


def _script(token: GlyphRun, main: GlyphRun, glyphs: Glyphs) -> Role | None:
    size = main.style.size
    if token.style.size < 0.9 * size and not -0.15 * size <= token.y - main.y <= 0.08 * size:
        return Role.RAISED if token.y < main.y else Role.LOWERED
    # A font's own superscript digit is set like any other, and only its ink stands higher.
    is_digit = glyphs.text[token.start].isdigit() and not token.style.degrees
    return Role.RAISED if is_digit and main.y - glyphs.foot(token) > 0.2 * size else None


def _clings(last: GlyphRun, script: GlyphRun, glyphs: Glyphs) -> bool:
    """Whether a superscript belongs to what is before it, across a gap. That of ¹⁴C does not."""
    is_prefix = glyphs.text[script.end : script.end + 1].isupper()
    return glyphs.is_implied(last.end) and _gap(last, script, glyphs) < 0.6 and not is_prefix


def _between(token: GlyphRun, following: GlyphRun, line: str, glyphs: Glyphs) -> str:
    """A space, or nothing."""
    text = glyphs.text
    gap = text[token.end : following.start]
    # PDFium ends a line wherever the baseline moves, and misses the narrow space after a kerned quote.
    if "\n" in gap or (not gap and text[following.start].isascii()):
        return " " * (_gap(token, following, glyphs) > 0.12)
    if gap and (is_wide(line[-1]) or is_wide(text[following.start])):  # it sees spaces in justified Chinese
        return " " * (not glyphs.is_implied(token.end) or label_of(line) == line)
    return " " * any(map(str.isspace, gap))
