"""Turns the lines of a paragraph into its text: whole words, italics, formulas, and no note references."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from tenuto.documents import formulas
from tenuto.documents.cleanup import citations
from tenuto.documents.cleanup.hyphens import SPLIT, Words
from tenuto.documents.formulas import NOTHING, Formula
from tenuto.documents.mark_extraction import Found, Unmarked, holds_mark
from tenuto.documents.pdf.page_model import BULLETS, PdfLine, Role, Stretch
from tenuto.documents.source import Source
from tenuto.documents.text_runs import TextRun
from tenuto.marks.implied import Implied
from tenuto.script import Language, LeftOut, Origin, Paragraph, Place

# Each character has a role, and these are found in the string of those.
_RUN = re.compile(
    rb"(?P<top>t++)_?(?P<bottom>b++)|(?P<degree>r*+)v_?(?:(?P<late>r++)_?)?(?P<radicand>b++)"
    rb"|(?P<same>.)(?P=same)*+",
    re.DOTALL,
)
_LIMITS = re.compile(rb"(?:_?[rl]++)++")
_OVER = re.compile(r"[/⁄]\d")
_OPERATOR = re.compile("[∑∏∫-∳⎛-⎭]")  # with limits or rows, which a PDF only scatters around it
_PROSE = re.compile(
    r"[A-Za-z]{4}|[一-鿿]|(?<!\S)(?!sin|cos|tan|log|lim|exp|a[bcxy]\b)(?=\w*[aeiouAEIOU])[A-Za-z]{2,3}[.,:;]?(?!\S)"
)
_STRUCK = "deleted text"


class PagePlace(Place):
    """A PDF has no lines that its reader could find, so `line` is the page."""

    def __str__(self) -> str:
        return f"page {self.line}"


class _PageOrigin(Origin):
    def place(self, offset: int) -> Place:
        return PagePlace(*super().place(offset))


class _Lines(Source):
    def __init__(
        self, text: str, name: str, lines: Sequence[PdfLine], marks: list[Found], *, spans: bool
    ) -> None:
        super().__init__(text, name, spans=spans)
        self._lines, self._marks = lines, marks

    def locate(self, place: Place) -> Place:
        return PagePlace(self._lines[place.line - 1].page, place.column)

    def remove_marks(self, pieces: Iterable[TextRun]) -> Unmarked:
        found = super().remove_marks(pieces)
        return replace(found, spans=[*found.spans, *self._marks]) if self._marks else found


def is_label(line: PdfLine, start: int, end: int) -> bool:
    """Whether a raised stretch can be nothing but a number of its own, which may refer to a note."""
    text = line.text
    if (
        not citations.LABEL.fullmatch(text, start, end)
        or _OVER.match(text, end)
        or text[end : end + 1] == "√"
    ):
        return False
    return not formulas.exponent_after(_before(text, start), text[start:end])


def displays(lines: Sequence[PdfLine]) -> Iterator[range]:
    """Formulas that stand on lines of their own, and cannot be read."""

    def is_near(at: int, to: int) -> bool:
        line, seed = lines[at], lines[to]
        return (
            line.page == seed.page and abs(line.y - seed.y) < 3 * seed.size and not _PROSE.search(line.text)
        )

    done = 0
    for at, line in enumerate(lines):
        is_hard = _OPERATOR.search(line.text) or any(each[2] == Role.TANGLED for each in line.placed)
        if at >= done and is_hard and is_near(at, at):
            start = stop = at
            while start > done and is_near(start - 1, at):
                start -= 1
            while stop < len(lines) and is_near(stop, at):
                stop += 1
            yield range(start, done := stop)


def _before(text: str, start: int) -> str:
    return text[max(0, start - 40) : start]


@dataclass
class ParagraphBuilder:
    name: str
    words: Words
    language: Callable[[], Language]  # of the whole document
    left_out: list[LeftOut] = field(default_factory=list)

    def leave_out(self, text: str, reason: str, page: int) -> None:
        self.left_out.append(LeftOut(" ".join(text.split()), reason, PagePlace(page, 1)))

    def paragraph(self, lines: Sequence[PdfLine], cuts: Sequence[Sequence[Stretch]]) -> Paragraph:
        """`cuts` has, for each line, the stretches that are not to be read."""
        text = "\n".join(line.text for line in lines)
        roles = bytearray(Role.PLAIN.value).join(map(_roles, lines, cuts))
        splits = (split.span("gap") for split in SPLIT.finditer(text) if self.words.is_one(split))
        for start, end in (*splits, (0, int(text[0] in BULLETS))):
            roles[start:end] = Role.CUT.value * (end - start)
        parts, pieces, found = [], [], []
        length = row = 0
        for run in _RUN.finditer(roles):
            written = text[run.start() : run.end()]
            shown = self._shown(run, text, lines[row].page)
            row += written.count("\n")
            if isinstance(shown, Formula):
                found.append((length, shown))
                shown = shown.written
            if shown:
                pieces.append(TextRun(shown, length, italic=run["same"] == Role.ITALIC.value))
            parts.append(shown or written)
            length += len(parts[-1])
        marks = []
        if found:
            language = formulas.language_in(text, self.language)
            spoken = ((at, len(each.written), each.mark(language)) for at, each in found)
            marks = [Found(at, at + size, mark, at) for at, size, mark in spoken if mark]
        source = _Lines("".join(parts), self.name, lines, marks, spans=holds_mark(pieces))
        made, own = source.paragraph(pieces), {each.mark for each in marks}
        origin = _PageOrigin(made.origin.offsets, tuple(map(source.locate, made.origin.places)))
        spans = (
            (Implied if each.mark in own else type(each))(
                each.start, each.end, each.mark, source.locate(each.place)
            )
            for each in made.spans
        )
        return replace(made, origin=origin, spans=tuple(spans))

    def _shown(self, run: re.Match[bytes], text: str, page: int) -> Formula | str:
        written = text[run.start() : run.end()]
        match role := Role(run["same"] or Role.TOP.value):
            case Role.PLAIN | Role.ITALIC:
                is_over = run.start() and run.string[run.start() - 1] in Role.RAISED.value
                return "⁄" + written[1:] if is_over and _OVER.match(text, run.start()) else written
            case Role.CUT:
                return ""
            case Role.CELL:
                return " " if text[run.start() - 1] in ",;:.!?，；：。！？" else ", "
            case Role.STRUCK:
                self.leave_out(written, _STRUCK, page)
                return ""
        shown = _script(role, run, text) if role in (Role.RAISED, Role.LOWERED) else _stacked(run, text)
        if isinstance(shown, Formula) and not shown.is_readable:
            self.leave_out(shown.written, formulas.REASON, page)
            return " "
        if isinstance(shown, Formula) and role == Role.TOP and text[run.start() - 1 : run.start()].isdigit():
            return shown._replace(written=" " + shown.written) if shown.written[0].isdigit() else shown
        return shown


def _stacked(run: re.Match[bytes], text: str) -> Formula:
    def part(name: str) -> Formula:
        return formulas.of_text(text[run.start(name) : run.end(name)])

    if run["top"]:
        return formulas.fraction(part("top"), part("bottom"))
    if run["radicand"]:
        return formulas.root(part("radicand"), part("late" if run["late"] else "degree"))
    return formulas.unreadable(text[run.start() : run.end()])


def _script(role: Role, run: re.Match[bytes], text: str) -> Formula | str:
    start, end = run.span()
    written, before = text[start:end], _before(text, start)
    if role == Role.LOWERED:
        is_index = re.search(r"[\w)]\Z", before) and any(map(str.isalnum, written))
        return formulas.index(NOTHING, formulas.of_text(written)) if is_index else written
    if written.isdecimal() and _OVER.match(text, end):
        return " " + written
    if formulas.exponent_after(before, written):
        return formulas.power(NOTHING, formulas.of_text(written))
    return (
        f" {written}{' ' * text[end : end + 1].isalnum()}" if citations.LABEL.fullmatch(written) else written
    )


def _roles(line: PdfLine, cuts: Sequence[Stretch]) -> bytearray:
    roles = bytearray(Role.PLAIN.value * len(line.text))
    gulfs = [gulf.span() for gulf in re.finditer("\t", line.text)] if line.cells else []
    for role, stretches in ((Role.ITALIC, line.italics), (Role.RAISED, line.raised), (Role.CELL, gulfs)):
        for start, end in stretches:
            roles[start:end] = role.value * (end - start)
    for start, end, role in (*line.placed, *((*cut, Role.CUT) for cut in cuts)):
        roles[start:end] = role.value * (end - start)
    for sign in _OPERATOR.finditer(line.text):
        if limits := _LIMITS.match(roles, sign.end()):
            roles[sign.start() : limits.end()] = Role.TANGLED.value * (limits.end() - sign.start())
    return roles
