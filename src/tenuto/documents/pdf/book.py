"""From the lines of a PDF's pages to a Script."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tenuto.documents import formulas
from tenuto.documents.cleanup import citations, contents, gutenberg
from tenuto.documents.cleanup.footnotes import NOTE, REFERENCE
from tenuto.documents.cleanup.hyphens import Words
from tenuto.documents.cleanup.lines import is_rule
from tenuto.documents.headings import is_heading
from tenuto.documents.mark_extraction import without_marks
from tenuto.documents.pdf import chapters, flow, margins
from tenuto.documents.pdf.extraction import extract
from tenuto.documents.pdf.page_model import Extracted, PdfLine, PdfPage, Stretch
from tenuto.documents.pdf.paragraph_text import ParagraphBuilder, displays, is_label
from tenuto.documents.source import Outline
from tenuto.errors import InputError
from tenuto.script import About, Paragraph, Script

_GARBLED = re.compile("[\ue000-\uf8ff\ufffd]")
# Programs put these where a title should be.
_FILE_NAME = re.compile(r"(?i).*\.(?:docx?|html?|pdf|tex|dvi|indd|odt|txt)|untitled.*|about:blank")
_OCR = "run it through OCR first"


def read(path: Path, *, notes: bool = False) -> Script:
    extracted = extract(path)
    _check_text_layer(extracted.pages, path)
    return gutenberg.strip_boilerplate(_Reader(extracted, str(path), notes).script())


def _check_text_layer(pages: list[PdfPage], path: Path) -> None:
    text = "".join(line.text for page in pages for line in page.lines)
    if not text or 2 * sum(page.picture for page in pages) > len(pages):
        raise InputError(f"{path}: this PDF is a scan, or has no text layer; {_OCR}")
    if 4 * len(_GARBLED.findall(text)) > len(text):
        raise InputError(f"{path}: the fonts of this PDF do not say which letters they draw; {_OCR}")


class _Reader:
    def __init__(self, extracted: Extracted, name: str, with_notes: bool) -> None:
        self._extracted, self._name, self._with_notes = extracted, name, with_notes
        lines = [line for page in extracted.pages for line in page.lines]
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self._body_size = sizes.most_common(1)[0][0]
        text = "\n".join(line.text for line in lines)
        self._wording = ParagraphBuilder(
            name, Words(text), cache(lambda: formulas.language_in(text, lambda: "en"))
        )
        self._leave_out = self._wording.leave_out
        self._notes: dict[tuple[PdfLine, Stretch], margins.Footnote] = {}  # by reference, until that is read
        self._references: set[str] = set()  # the raised labels that refer to notes elsewhere

    def script(self) -> Script:
        paragraphs = list(flow.paragraphs(self._body()))
        if not paragraphs:
            raise InputError(
                f"{self._name}: this PDF has text only in its margins, as a stamped scan does; {_OCR}"
            )
        titles = chapters.from_bookmarks(paragraphs, self._extracted.bookmarks)
        opening = chapters.from_headings(paragraphs, self._body_size) if len(titles) < 2 else set()
        outline = Outline()
        opened = False
        for index, lines in enumerate(paragraphs):
            paragraph, notes = self._paragraph(lines)
            heading = chapters.is_title(lines, self._body_size)
            if index in titles:
                outline.open_chapter(without_marks(titles[index]))
            if is_rule(paragraph.text):
                outline.end_scene()
            elif opened and heading and not is_heading(paragraph.text):
                outline.add_subtitle(paragraph)
            else:
                outline.add(paragraph, heading=heading, chapter=index in opening and index not in titles)
            opened = index in opening and not opened
            for note in notes:
                outline.add_note(note)
        for footnote in self._notes.values():  # their references were left out with something else
            for paragraph in self._note(footnote):
                outline.add_note(paragraph)
        title = self._extracted.title.strip()
        about = About("" if _FILE_NAME.fullmatch(title) else title, self._extracted.author.strip())
        left_out = tuple(sorted(self._wording.left_out, key=lambda item: item.place))
        return Script(outline.chapters(), self._name, about=about, left_out=left_out)

    def _body(self) -> list[PdfLine]:
        """The lines of the text itself."""
        furniture = margins.furniture(self._extracted.pages, self._body_size)
        for line, reason in furniture.items():
            self._leave_out(line.text, reason, line.page)
        pages = []
        for number, page in enumerate(self._extracted.pages, 1):
            if page.picture or page.sideways:
                self._leave_out(
                    page.sideways, "sideways text" if page.sideways else "page with no text", number
                )
            pages.append(flow.with_drop_caps([each for each in page.lines if each not in furniture]))
        notes = margins.footnotes(pages, self._body_size)
        self._notes = {note.reference: note for note in notes}
        noted = {line for note in notes for line in note.lines}
        lines = [line for page in pages for line in page if line not in noted]
        lines = self._without(lines, contents.find([line.text for line in lines]), contents.REASON)
        lines = self._without(lines, displays(lines), formulas.REASON)
        raised = [(line, *span) for line in lines for span in line.raised if is_label(line, *span)]
        self._references = citations.references(
            [line.text[start:end] for line, start, end in raised if start],
            [*(line.text[:end] for line, start, end in raised if not start), *(each.label for each in notes)],
        )
        return lines

    def _without(self, lines: list[PdfLine], stretches: Iterable[range], reason: str) -> list[PdfLine]:
        gone: set[int] = set()
        for found in stretches:
            self._leave_out(" ".join(lines[at].text for at in found), reason, lines[found.start].page)
            gone.update(found)
        return [line for at, line in enumerate(lines) if at not in gone]

    def _paragraph(self, lines: list[PdfLine]) -> tuple[Paragraph, list[Paragraph]]:
        """With the notes that are to be read after it."""
        notes: list[Paragraph] = []
        cuts: list[list[Stretch]] = []
        for line in lines:
            cuts.append([])
            for _, start, end in margins.references(line):
                note = self._notes.pop((line, (start, end)), None)
                is_raised = (start, end) in line.raised and is_label(line, start, end)
                if note or (is_raised and line.text[start:end] in self._references):
                    cuts[-1].append((start, end))
                    self._leave_out(line.text[start:end], REFERENCE, line.page)
                    notes += self._note(note) if note else ()
        return self._wording.paragraph(lines, cuts), notes

    def _note(self, note: margins.Footnote) -> Iterable[Paragraph]:
        if not self._with_notes:
            self._leave_out(" ".join(line.text for line in note.lines), NOTE, note.lines[0].page)
            return ()
        cuts = [[(0, note.opening)], *([] for _ in note.lines[1:])]
        return (self._wording.paragraph(note.lines, cuts),)
