"""Plain text: decides which line ends are only wraps, and which part paragraphs."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high
from typing import Literal

from tenuto.documents import markup
from tenuto.documents.cleanup.footnotes import Note
from tenuto.documents.cleanup.hyphens import SPLIT, Words
from tenuto.documents.cleanup.lines import Line, blocks_of
from tenuto.documents.headings import find_counted, is_heading, is_label, is_named, is_numeral, label_of
from tenuto.documents.source import Outline, Source
from tenuto.documents.text_runs import TextRun, is_wide
from tenuto.script import Chapter, Paragraph

_BULLET = re.compile(r"[-*+•◦▪‣]\s+(?=\S)")
_NUMBERED = re.compile(r"\d{1,3}(?:[.)]\s|、)")
_NOTE_PARAGRAPH = re.compile(r"\S.*+(?:\n[^\S\n]*+\S.*+)*+")
_QUOTED_TITLE = re.compile(r"[“\"‘「『][^“”\"]{0,58}\w[”\"’」』]")
_NARROWEST_WRAP = 30
_WIDEST_WRAP = 132  # columns; a longer line was not wrapped by anyone
_FULL = 0.7  # of the wrapping width
_WIDEST_TITLE = 60

_Role = Literal["chapter", "number", "subtitle", "text"]  # a number is a chapter's heading that has no title


@dataclass(frozen=True, slots=True)
class _Layout:
    """The habits of a whole text, which tell more than any one line does."""

    wrap: int  # the width that it is wrapped to, or 0
    spaced: bool  # it parts paragraphs by blank lines


def read(source: Source, notes: Sequence[tuple[Note, str]] = ()) -> tuple[Chapter, ...]:
    """Every word is kept. Each of `notes` comes with its text, and follows the paragraph that refers to it."""
    blocks = blocks_of(source)
    layout = _layout(blocks)
    numbered = _numbered(blocks)
    outline, words, waiting = Outline(), Words(source.text), deque(notes)

    def add_notes(before: int) -> None:
        while waiting and waiting[0][0].anchor < before:
            note, text = waiting.popleft()
            for part in _NOTE_PARAGRAPH.finditer(text):
                pieces = markup.apply(part[0], note.start + part.start(), _edits(part[0], words))
                outline.add_note(source.paragraph(pieces))

    role: _Role = "text"
    for block in blocks:
        groups = list(_paragraphs(block, layout))
        for index, (lines, heading) in enumerate(zip(groups, _headings(groups, numbered), strict=True)):
            start = lines[0].start
            add_notes(start)
            text = source.text[start : lines[-1].end]
            if lines[0].rule:
                row = source.paragraph([TextRun(text, start)])
                outline.add(Paragraph("", spans=tuple(s for s in row.spans if s.start == s.end)))
                if role == "text" or index == 0:  # or else it only underlines a heading
                    outline.end_scene()
                continue
            role = _role(lines, heading, role)
            edits = _edits(text, words)
            bullet = lines[0].first - start
            if _BULLET.match(lines[0].text) and all(edit.start != bullet for edit in edits):
                edits.append(markup.Replacement(bullet, bullet + 1))
            paragraph = source.paragraph(markup.apply(text, start, edits))
            if role == "subtitle":
                outline.add_subtitle(paragraph)
            else:
                outline.add(paragraph, heading=role != "text", chapter=role != "text")
    add_notes(len(source.text))
    return outline.chapters()


def _edits(text: str, words: Words) -> list[markup.Replacement]:
    splits = SPLIT.finditer(text) if "-" in text or not text.isascii() else ()
    return [
        *markup.emphasis(text),
        *(markup.Replacement(*each.span("gap")) for each in splits if words.is_one(each)),
    ]


def _numbered(blocks: list[list[Line]]) -> set[int]:
    """Where the lines start that number the chapters without saying so."""
    lone = [block[0] for block in blocks if len(block) == 1]
    # One lone "I" is a word, but several are numerals.
    numerals = [line.start for line in lone if is_numeral(line.text)]
    if len(numerals) > 1:
        return set(numerals)
    # Beside chapters that are called so, numbers are sections, and with no text between them a list.
    if sum(label_of(line.text) != "" and is_heading(line.text) for line in lone) > 1:
        return set()
    above_text = [
        block[0]
        for block, below in pairwise(blocks)
        if len(block) == 1 and (len(below) > 1 or not is_numeral(label_of(below[0].text)))
    ]
    return {above_text[index].start for index in find_counted([line.text for line in above_text])}


def _headings(groups: list[list[Line]], numbered: set[int]) -> list[bool]:
    """Which of a block's paragraphs are chapter headings. Those in a list of contents are not."""
    if groups[0][0].start in numbered:
        return [True]
    found = [len(lines) == 1 and is_heading(lines[0].text) for lines in groups]
    entries = [heading or _is_title(lines) for lines, heading in zip(groups, found, strict=True)]
    if (len(groups) > 3 and all(entries)) or sum(found) == len(groups) == 3:
        return [False] * len(groups)
    return found


def _role(lines: list[Line], heading: bool, above: _Role) -> _Role:
    is_title = above in ("chapter", "number") and (
        _is_title(lines) or (above == "number" and _is_set_as_title(lines))
    )
    if is_title and (not heading or is_named(lines[0].text)):
        return "subtitle"
    if heading:
        return "number" if is_label(lines[0].text.strip("*_= ")) else "chapter"
    return "text"


def _is_set_as_title(lines: list[Line]) -> bool:
    """In capitals, or quoted with no stop, a line is a title though it ends as a sentence does."""
    text = " ".join(line.text for line in lines)
    is_capitals = text.isupper() and len(text) > 3 and not any(map(is_wide, text))
    return len(text) <= 2 * _WIDEST_TITLE and (is_capitals or bool(_QUOTED_TITLE.fullmatch(text)))


def _is_title(lines: list[Line]) -> bool:
    line = lines[0]
    return (
        len(lines) == 1 and line.width <= _WIDEST_TITLE and not line.finished and line.text[-1] not in ",，."
    )


def _layout(blocks: list[list[Line]]) -> _Layout:
    inner = [line for block in blocks for line in block[:-1] if not line.rule]
    # Wrapping leaves long lines that stop in mid-sentence, and more of them than chance would.
    cut = [
        line.width
        for line in inner
        if not line.finished and line.width >= _NARROWEST_WRAP and not is_heading(line.text)
    ]
    wrap = median_high(cut) if cut else 0
    if wrap > _WIDEST_WRAP or 3 * len(cut) < sum(line.width >= _FULL * wrap for line in inner):
        wrap = 0
    blank_breaks = sum(above[-1].finished and below[-1].finished for above, below in pairwise(blocks))
    return _Layout(wrap, spaced=4 * blank_breaks >= max(1, sum(line.finished for line in inner)))


def _paragraphs(block: list[Line], layout: _Layout) -> Iterator[list[Line]]:
    width = layout.wrap or max(line.width for line in block)
    lines = [block[0]]
    for line in block[1:]:
        if _opens_paragraph(line, lines, layout, width):
            yield lines
            lines = []
        lines.append(line)
    yield lines


def _opens_paragraph(line: Line, above: list[Line], layout: _Layout, width: int) -> bool:
    last = above[-1]
    if line.in_span:
        return False
    if line.rule or last.rule or line.indent.startswith("\u3000"):
        return True
    next_word = 2 if is_wide(line.text[0]) else len(line.text.split(maxsplit=1)[0])
    stopped_short = last.width + 1 + next_word < _FULL * width
    if _BULLET.match(line.text) or _NUMBERED.match(line.text):
        in_list = _BULLET.match(above[0].text) or _NUMBERED.match(above[0].text)
        if in_list or last.finished or stopped_short:
            return True
    if line.text[0].islower() and not (last.finished and is_wide(last.text[-1])):
        return False
    if (len(above) == 1 and is_heading(last.text)) or (line.opens_page and last.width < _NARROWEST_WRAP):
        return True
    if (last.finished or stopped_short) and is_heading(line.text):
        return True
    if last.finished:
        if last.width > _WIDEST_WRAP or len(line.indent) > len(last.indent):
            return True
        return stopped_short if layout.wrap else not layout.spaced
    # A title or an entry in a list, unless it plainly stops in mid-sentence.
    runs_on = last.text[-1] in ",;-—，、；." or last.text.rsplit(maxsplit=1)[-1].islower()
    return stopped_short and (not runs_on or line.width > _WIDEST_WRAP)
