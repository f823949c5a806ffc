"""From pages of markup to a Script: the part that EPUB, HTML and DOCX share."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from tenuto.documents import formulas
from tenuto.documents.cleanup import gutenberg
from tenuto.documents.cleanup.footnotes import NOTE, REFERENCE
from tenuto.documents.cleanup.running_heads import PAGE_NUMBER, RUNNING_HEAD
from tenuto.documents.headings import title_key
from tenuto.documents.html import boilerplate, chapters, linked_notes, pronunciations
from tenuto.documents.html.blocks import Block, Omission
from tenuto.documents.html.css import MAX_STYLES
from tenuto.documents.html.flow import Flow
from tenuto.documents.html.page import Page
from tenuto.documents.html.tree import Node
from tenuto.documents.mark_extraction import without_marks
from tenuto.documents.source import Outline
from tenuto.documents.text_runs import TextRun
from tenuto.errors import InputError
from tenuto.marks.lexicon import Lexicon
from tenuto.runtime.text_files import MAX_BYTES
from tenuto.script import About, Language, LeftOut, Script

_ASIDE = "outside the reading order"
_UNSTYLED = f"style sheets over the limit of {MAX_STYLES:,} characters"


def _within_page(page: Page, link: str) -> tuple[Page, Node | None] | None:
    return (page, page.anchor(link[1:])) if link.startswith("#") else None


@dataclass(frozen=True)
class Book:
    source: str
    pages: Sequence[Page]  # in reading order
    about: About = field(default_factory=About)
    titles: Mapping[Node, str] = field(default_factory=dict)  # its contents list
    follow: linked_notes.Follow = _within_page
    lexicon: Lexicon | None = None

    def script(self, with_notes: bool) -> Script:
        if not self.pages:
            return Script((), self.source)
        if sum(page.root.size for page in self.pages) > MAX_BYTES:
            raise InputError(
                f"{self.source}: over the limit of {MAX_BYTES:,} characters; split it into parts"
            )
        return gutenberg.strip_boilerplate(_Assembly(self, with_notes).script())


class _Assembly:
    def __init__(self, book: Book, with_notes: bool) -> None:
        self._book, self._with_notes = book, with_notes
        self._notes = linked_notes.find(book.pages, book.follow)
        self._omitted: list[Omission] = []
        self._read: set[linked_notes.LinkedNote] = set()
        self._outline = Outline()
        self._blocks: list[Block] = []
        self._language = cache(self._main_language)

    def script(self) -> Script:
        book = self._book
        flow = Flow(book.pages[0], self._notes, book.titles, self._omitted)
        for page in book.pages:
            flow.read(page, [page.root])
            self._omitted += [Omission(page, 0, "", _UNSTYLED)] * page.is_unstyled
        self._blocks = boilerplate.without_references(flow.blocks, self._omitted)
        said = self._said(boilerplate.sift(self._blocks, book.about))
        self._name_chapters(said)
        for block in said:
            if block.title is not None:
                self._outline.open_chapter(without_marks(block.title))
            self._add(block)
            for part in self._notes_of(block) if self._with_notes else ():
                self._add(part)
        for note in dict.fromkeys(self._notes.by_node.values()):
            for block in () if note in self._read else self._note_blocks(note):
                self._omit(block, NOTE)
        order = {page: at for at, page in enumerate(book.pages)}
        self._omitted.sort(key=lambda each: (order[each.page], each.offset))
        left_out = (LeftOut(text, why, page.locate(page.place(at))) for page, at, text, why in self._omitted)
        return Script(self._outline.chapters(), book.source, about=book.about, left_out=tuple(left_out))

    def _main_language(self) -> Language:
        return formulas.language_in(" ".join(block.text[:200] for block in self._blocks), lambda: "en")

    def _said(self, blocks: Sequence[Block]) -> list[Block]:
        """A chapter that opens with a block that is left out opens with the next."""
        said: list[Block] = []
        title = None
        for block in blocks:
            title = title if block.title is None else block.title
            if reason := block.reason or (_ASIDE if block.page.is_aside else ""):
                self._omit(block, reason)
                if block.title is not None and reason not in (PAGE_NUMBER, RUNNING_HEAD):
                    title = ""
                if said and not block.page.is_aside:
                    said[-1].notes += block.notes
            else:
                block.title, title = title, None
                said.append(block)
        return said

    def _name_chapters(self, blocks: Sequence[Block]) -> None:
        listed = [block for block in blocks if block.title]
        headed = chapters.by_headings(blocks)
        # A list of one entry, such as "Start", is only there because the format demands it.
        if len(listed) < 2 and len(headed) > len(listed):
            for block in blocks:
                block.title = headed.get(block)
                block.heading = block.heading or int(block in headed)
        elif not listed:
            for block in {block.page: block for block in reversed(blocks)}.values():
                block.title = ""
        for block in blocks:
            if block.heading and (block.title == "" or (block is blocks[0] and not block.title)):
                block.title = headed.get(block, block.text)
            if block.title and title_key(block.title) == title_key(block.text):
                block.heading = block.heading or 1

    def _notes_of(self, block: Block) -> Iterator[Block]:
        """Each note that has not been read yet, followed by the notes on it."""
        waiting = block.notes[::-1]
        while waiting:
            if (note := waiting.pop()) not in self._read:
                self._read.add(note)
                parts = self._note_blocks(note)
                for part in parts:
                    if part.heading and note.referrer is None:
                        self._omit(part, NOTE)
                    else:
                        yield part
                waiting += reversed([inner for part in parts for inner in part.notes])

    def _note_blocks(self, note: linked_notes.LinkedNote) -> list[Block]:
        flow = Flow(note.page, self._notes, {}, self._omitted)
        flow.read(note.page, note.nodes)
        blocks = flow.blocks
        for block in blocks:
            block.opens_scene = False
        if blocks and note.referrer:
            self._drop_label(blocks[0], note)
        return [block for block in boilerplate.without_references(blocks, self._omitted) if block.text]

    def _drop_label(self, block: Block, note: linked_notes.LinkedNote) -> None:
        """Takes the "3." off the front of note 3, or the stop that is left where a link held the number."""
        label = re.escape(note.label.strip("[]()（）〔〕【】［］{} "))
        opening = note.nodes[0]
        is_gone = opening.tag == "li" or any(
            node in self._notes.markers and node.size and node.before - opening.before <= 1
            for node in opening.find()
        )
        written = "" if is_gone or not label else rf"[\[(（〔【［{{]?{label}(?![\d.,]?\d|[a-z])|"
        text = "".join(piece.text for piece, _ in block.runs[:8])
        text = text.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))
        match = re.match(rf"\s*(?:{written}[\[(](?=[\])])|)[\])）〕】］}}]?(?:[.:,、](?!\.))?", text)
        count = match.end() if match else 0
        if re.search(r"\w", text[:count]):
            self._omitted.append(
                Omission(block.page, block.runs[0][0].offset, text[:count].strip(), REFERENCE)
            )
        for at, (piece, setting) in enumerate(block.runs[:8]):
            block.runs[at] = TextRun(piece.text[count:], piece.offset + min(count, len(piece.text))), setting
            count = max(0, count - len(piece.text))
        block.text = block.join_runs()

    def _add(self, block: Block) -> None:
        if block.opens_scene:
            self._outline.end_scene()
        paragraph = pronunciations.paragraph(block, self._book.lexicon, self._omitted, self._language)
        self._outline.add(paragraph, heading=bool(block.heading))

    def _omit(self, block: Block, reason: str) -> None:
        self._omitted.append(Omission(block.page, block.runs[0][0].offset, block.join_runs(), reason))
