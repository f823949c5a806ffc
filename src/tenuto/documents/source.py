"""Builds paragraphs and chapters out of pieces of a source, keeping the place of every character."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tenuto.documents import italic_emphasis
from tenuto.documents.headings import is_label, with_subtitle
from tenuto.documents.mark_extraction import Found, Unmarked, take_marks
from tenuto.documents.text_runs import GAP, INVISIBLE, TextRun, is_wide
from tenuto.errors import InputError
from tenuto.marks.implied import ITALICS
from tenuto.marks.spans import MarkError
from tenuto.script import Chapter, LeftOut, Mark, Origin, Paragraph, Place, Span

__all__ = ["Cut", "Outline", "Source", "TextRun", "is_wide"]

# Words parted by single spaces are taken together, since their columns follow on.
_TOKEN = re.compile(rf"(?P<space>\s+)|(?P<colour>\x1b\[[\d;]*m)|[^\s{INVISIBLE}]+(?: [^\s{INVISIBLE}]+)*+")
_SPACES = re.compile(r"\s*+")
_REST_OF_LINE = re.compile(r"[^\S\n]*+$", re.MULTILINE)
_LINE_END = re.compile("\r\n?")
_ODD_SPACE = re.compile("[\v\f\x1c-\x1f\x85\u2028\u2029]")


class Cut(NamedTuple):
    start: int
    end: int
    reason: str  # for leaving it out; empty if it is read somewhere else


class Source:
    """A whole text, with every kind of line end made a newline.

    With `spans`, paragraphs are searched for span syntax, and then with `markers` for the paper's symbols.
    """

    def __init__(
        self, text: str, name: str = "the text", *, spans: bool = False, markers: bool = False
    ) -> None:
        self.name, self._spans, self._markers = name, spans, markers
        self._prompt: Found | None = None  # the rate that earlier paragraphs have left in force
        self._left_out: list[LeftOut] = []
        text = _LINE_END.sub("\n", text.removeprefix("\ufeff"))
        self.form_feeds = [match.start() for match in re.finditer("\f", text)]
        self.text = _ODD_SPACE.sub(" ", text)
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self.line_starts, offset)
        return Place(line, offset - self.line_starts[line - 1] + 1)

    def locate(self, place: Place) -> Place:
        """The place as messages give it."""
        return place

    def pass_over(self, cuts: Iterable[Cut]) -> None:
        """Blanks out stretches that do not overlap. Every other character stays at its offset."""
        blanks = []
        for start, end, reason in sorted(cuts):
            text = self.text[start:end]
            if reason:
                self.leave(Cut(start, end, reason))
            line_start = start - self.place(start).column + 1
            alone = _SPACES.fullmatch(self.text, line_start, start) and (
                text.endswith("\n") or _REST_OF_LINE.match(self.text, end)
            )
            if alone:  # whole lines go with the line end above them, so as not to leave a blank line
                start, end = max(line_start - 1, 0), end - text.endswith("\n")
            blanks.append((start, (" " if alone else GAP) * (end - start)))
        self._overwrite(blanks)

    def leave(self, cut: Cut, text: str | None = None) -> None:
        """Lists a stretch that no paragraph will hold. `text` is the stretch, if it has been blanked out."""
        text = self.text[cut.start : cut.end] if text is None else text
        if words := " ".join(text.replace(GAP, "").split()):
            self._left_out.append(LeftOut(words, cut.reason, self.place(cut.end - len(text.lstrip()))))

    def close_up(self, gaps: Iterable[tuple[int, int]]) -> None:
        """Leaves only the last line end in each stretch of white space."""
        lasts = ((start, self.text.rfind("\n", start, end)) for start, end in gaps)
        self._overwrite([(start, " " * (last - start)) for start, last in lasts if last > start])

    def left_out(self) -> tuple[LeftOut, ...]:
        return tuple(sorted(self._left_out, key=lambda item: item.place))

    def _overwrite(self, changes: list[tuple[int, str]]) -> None:
        parts, done = [], 0
        for start, text in changes:
            parts += [self.text[done:start], text]
            done = start + len(text)
        self.text = "".join(parts) + self.text[done:]

    def remove_marks(self, pieces: Iterable[TextRun]) -> Unmarked:
        if not self._spans:
            return Unmarked(list(pieces))
        try:
            return take_marks(pieces, with_markers=self._markers)
        except MarkError as error:
            raise self._error(error.offset, str(error)) from None

    def paragraph(self, pieces: Iterable[TextRun]) -> Paragraph:
        """Joins the next paragraph's pieces into one line, which is empty if they hold no text."""
        pieces = list(pieces)
        unmarked = self.remove_marks(pieces)
        parts: list[str] = []
        offsets: list[int] = []
        sources: list[int] = []
        length, expected = 0, -1
        for text, offset, *_ in _unwrap(unmarked.pieces):
            if offset != expected or self.text[offset - 1] == "\n":
                offsets.append(length)
                sources.append(offset)
            parts.append(text)
            length += len(text)
            expected = offset + len(text)
        line, edges = "".join(parts), [*offsets, length]

        def position(offset: int) -> int:
            run = bisect_right(sources, offset) - 1
            return 0 if run < 0 else min(edges[run] + offset - sources[run], edges[run + 1])

        spans = []
        rates = self._rates(unmarked.prompts)
        lasting = {rate.at for rate in rates}
        for found in sorted([*rates, *unmarked.spans], key=lambda found: found.start):
            start, end = _trimmed(line, position(found.start), position(found.end))
            if start == end and found.mark != Mark(pause=found.mark.pause):
                if found.at in lasting:
                    continue
                raise self._error(found.at, "an empty span can only hold a pause; put words in the brackets")
            if found.mark != Mark():
                spans.append(Span(start, end, found.mark, self.place(found.at)))
        slanted = (
            Span(*_trimmed(line, position(start), position(end)), ITALICS, self.place(start))
            for start, end in italic_emphasis.stretches(pieces)
        )
        origin = Origin(tuple(offsets), tuple(map(self.place, sources)))
        return Paragraph(line, origin, spans=italic_emphasis.among(spans, slanted, line))

    def _rates(self, prompts: list[Found]) -> list[Found]:
        """The stretch of this paragraph over which each prompt lasts."""
        prompts = [self._prompt, *prompts] if self._prompt else prompts
        self._prompt = prompts[-1] if prompts else None
        ends = [*(prompt.start for prompt in prompts[1:]), len(self.text)]
        return [prompt._replace(end=end) for prompt, end in zip(prompts, ends, strict=False)]

    def _error(self, offset: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.locate(self.place(offset))}: {cause}")


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    if start < end and text[end - 1] == " ":
        end -= 1
    return start + (start < end and text[start] == " "), end


def _unwrap(pieces: Iterable[TextRun]) -> Iterator[TextRun]:
    """Trims the ends, and turns each stretch of white space into one space or none."""
    tail = ""
    space: int | None = None
    wrapped = False
    for piece in pieces:
        for match in _TOKEN.finditer(piece.text):
            text, offset = match[0], piece.offset + match.start()
            if match["colour"]:  # left by a terminal program
                continue
            if match["space"]:
                space = offset if space is None else space
                wrapped = wrapped or "\n" in text
                continue
            if tail and space is not None and not (wrapped and _runs_on(tail, text[0])):
                yield TextRun(" ", space)
            yield TextRun(text, offset)
            tail, space, wrapped = (tail + text[-2:])[-2:], None, False


def _runs_on(tail: str, following: str) -> bool:
    """Whether a line that ends in `tail` joins the next with no space between."""
    if tail[-1] in "-‐" and tail[0].isalnum():
        return following.isalnum()
    if (tail[-1] == "—" and tail[0] != " ") or (following == "—" and tail[-1].isalpha()):
        return True
    sides = tail[-1] + following
    return any(map(is_wide, sides)) and not any(side.islower() or side.isupper() for side in sides)


class Outline:
    """Collects paragraphs into chapters."""

    def __init__(self) -> None:
        self._chapters: list[tuple[str, list[Paragraph]]] = [("", [])]
        self._new_scene = False
        self._pauses: list[Span] = []  # from paragraphs with no text; they wait for one that has some

    def add(self, paragraph: Paragraph, *, heading: bool = False, chapter: bool = False) -> None:
        if not paragraph.text:
            self._pauses += (replace(span, start=0, end=0) for span in paragraph.spans)
            return
        if chapter:
            self.open_chapter(paragraph.text)
        spans = (*self._pauses, *paragraph.spans)
        self._chapters[-1][1].append(
            replace(paragraph, heading=heading, opens_scene=self._new_scene, spans=spans)
        )
        self._new_scene, self._pauses = False, []

    def open_chapter(self, title: str) -> None:
        self._chapters.append((title, []))

    def add_subtitle(self, paragraph: Paragraph) -> None:
        """The line under a chapter's number, which is part of its title."""
        title, paragraphs = self._chapters[-1]
        if is_label(title) and (paragraph.text.isupper() or not paragraph.text.endswith(".")):
            self._chapters[-1] = with_subtitle(title, paragraph.text), paragraphs
        self.add(paragraph, heading=True)

    def add_note(self, paragraph: Paragraph) -> None:
        """It belongs to the paragraph before, even where a new scene has been announced since."""
        new_scene, self._new_scene = self._new_scene, False
        self.add(paragraph)
        self._new_scene = new_scene

    def end_scene(self) -> None:
        self._new_scene = True

    def chapters(self) -> tuple[Chapter, ...]:
        if self._pauses and (last := self._chapters[-1][1]):
            end = len(last[-1].text)
            pauses = (replace(span, start=end, end=end) for span in self._pauses)
            last[-1], self._pauses = replace(last[-1], spans=(*last[-1].spans, *pauses)), []
        return tuple(Chapter(title, tuple(paragraphs)) for title, paragraphs in self._chapters if paragraphs)
