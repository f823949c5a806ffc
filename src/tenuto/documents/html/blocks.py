"""Gathers runs of text into blocks, and decides what a line break, a cell's edge or a drop cap does to them."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from tenuto.documents.cleanup import drop_caps
from tenuto.documents.cleanup.lines import is_finished
from tenuto.documents.formulas import Formula
from tenuto.documents.html.linked_notes import LinkedNote
from tenuto.documents.html.page import Page
from tenuto.documents.html.tree import Node
from tenuto.documents.text_runs import INVISIBLE, TextRun, is_wide

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_BRACKETS = {"[": "]", "(": ")", "（": "）", "〔": "〕", "【": "】"}
_SHORT_LINE = 30  # characters: shorter than anyone wraps prose


class Setting(NamedTuple):
    """What an element hands down to everything in it."""

    slant: int = 0  # 1 in italics, and more in what stands out from those
    heading: int = 0
    linked: bool = False  # to somewhere in the book
    listed: bool = False  # as an entry of the contents
    verse: bool = False
    in_row: bool = False
    preformatted: bool = False
    code: bool = False
    sounded: Node | None = None  # the element that gives the pronunciation
    signs: dict[int, str] | None = None  # what its font draws, if not letters
    formula: Formula | None = None
    is_label: bool = False  # a raised number, which may refer to a note


@dataclass(eq=False)
class Block:
    page: Page
    runs: list[tuple[TextRun, Setting]] = field(default_factory=list)
    notes: list[LinkedNote] = field(default_factory=list)
    title: str | None = None  # of the chapter that it opens
    heading: int = 0
    opens_scene: bool = False
    follows_break: bool = False  # it comes after a picture, or first in its file or on its printed page
    has_list_below: bool = False  # of notes or contents
    has_labels: bool = False  # raised numbers that are not yet known to be references
    reason: str = ""  # for leaving it out
    text: str = ""

    def join_runs(self) -> str:
        return " ".join(_INVISIBLE.sub("", "".join(piece.text for piece, _ in self.runs)).split())


class Omission(NamedTuple):
    page: Page
    offset: int
    text: str
    reason: str


class Gap(IntEnum):
    NONE = 0
    SPACE = 1
    LINE = 2
    CELL = 3


class Gatherer:
    def __init__(self, page: Page) -> None:
        self.done: list[Block] = []
        self.title: str | None = None  # waits for its chapter's first text
        self.block = Block(page)
        self.gap = Gap.NONE  # since the last text
        self.is_held = False  # a list's number waits for its item's first paragraph
        self._line = 0  # its length so far
        self._initial: TextRun | None = None  # a drop cap that waits for the rest of its word
        self._is_drawn = False  # the drop cap is a picture
        self._is_spaced = False  # white space follows the drop cap
        self._closer = ""

    def open_page(self, page: Page) -> None:
        self.block = Block(page, notes=self.block.notes, follows_break=True)

    def close_page(self) -> None:
        self._place_initial(TextRun(" ", 0), Setting())
        self.end_block()
        if self.done:
            self.done[-1].notes += self.block.notes
            self.block.notes = []

    @property
    def latest(self) -> Block:
        """The block with the last text."""
        return self.block if self.block.runs or not self.done else self.done[-1]

    @property
    def end(self) -> int:
        """The offset just past the block's text."""
        last = self.block.runs[-1][0]
        return min(last.offset + len(last.text), len(self.block.page.text))

    def tail(self) -> str:
        """The block's last characters, and one space if there is any after them."""
        text = "".join(piece.text[-80:] for piece, _ in self.block.runs[-12:])
        return text.rstrip()[-40:] + " " * (text[-1:].isspace() or self.gap > Gap.NONE)

    def widen(self, gap: Gap) -> None:
        self.gap = max(self.gap, gap)

    def close_up(self) -> None:
        """Takes back the space after the last word."""
        runs, self.gap = self.block.runs, Gap.NONE
        while not runs[-1][0].text.strip():
            runs.pop()
        piece, setting = runs[-1]
        runs[-1] = piece._replace(text=piece.text.rstrip()), setting

    def end_block(self) -> None:
        if self.is_held:
            return
        if self.block.runs:
            self.block.text = self.block.join_runs()
            self.done += [self.block] if self.block.text else []
            self.block = Block(self.block.page)
        self.gap, self._line, self._closer = Gap.NONE, 0, ""

    def drop_brackets(self) -> None:
        """Brackets around a reference go with it."""
        self._closer = _BRACKETS.get(self.block.runs[-1][0].text[-1:], "") if self.block.runs else ""

    def add_initial(self, letter: TextRun, setting: Setting, *, is_drawn: bool) -> None:
        self._place_initial(TextRun(" ", letter.offset), setting)
        self._initial, self._is_drawn, self._is_spaced = letter, is_drawn, False

    def add(self, piece: TextRun, setting: Setting) -> None:
        runs = self.block.runs
        if self._closer and piece.text.startswith(self._closer):
            last, its = runs.pop()
            runs.append((last._replace(text=last.text[:-1]), its))
            piece = TextRun(piece.text[1:], piece.offset + 1)
        self._closer = ""
        if piece.text.strip() and (piece.text.isascii() or _INVISIBLE.sub("", piece.text).strip()):
            self._put(self._place_initial(piece, setting), setting)
            return
        if self._initial:
            self._is_spaced |= piece.text.isspace()
        elif self.block.runs:
            self.block.runs.append((piece, setting))

    def _put(self, piece: TextRun, setting: Setting) -> None:
        if self.gap and self.block.runs and not self.is_held:
            self._fill_gap(piece, setting)
        block = self.block
        if self.title is not None:
            block.title, self.title = self.title, None
        block.heading = block.heading or setting.heading
        block.runs.append((piece, setting))
        self.gap, self.is_held = Gap.NONE, False
        self._line += len(piece.text.strip())

    def _fill_gap(self, following: TextRun, setting: Setting) -> None:
        tail, runs = self.tail().rstrip(), self.block.runs
        if self.gap == Gap.LINE and not setting.in_row and self._ends_paragraph(tail, following, setting):
            return self.end_block()
        between = " "
        if self.gap == Gap.CELL and tail[-1:] not in ",;:.!?，；：。！？":
            between = ", "
        elif self.gap == Gap.LINE and setting.verse and tail[-1:].isalpha() and is_wide(tail[-1]):
            between = "，"
        while len(runs) > 1 and not runs[-1][0].text.strip():
            runs.pop()
        runs[-1] = runs[-1][0]._replace(text=runs[-1][0].text.rstrip()), runs[-1][1]
        runs.append((TextRun(between, min(self.end, following.offset)), Setting(slant=setting.slant)))
        self._line = 0 if self.gap > Gap.SPACE else self._line

    def _ends_paragraph(self, tail: str, following: TextRun, setting: Setting) -> bool:
        """Whether a line break does. In verse, and in mid-sentence, the voice goes by the punctuation."""
        if setting.heading or self.title is not None or tail.endswith("*"):
            return True
        if setting.verse or following.text.lstrip()[:1].islower():
            return False
        is_label = self._line < _SHORT_LINE and tail[-1:].isalnum() and not tail.split()[-1].islower()
        return is_label or is_finished(tail)

    def _place_initial(self, following: TextRun, setting: Setting) -> TextRun:
        """Adds a waiting drop cap, and gives the text that follows it."""
        initial, self._initial = self._initial, None
        if initial is None:
            return following
        rest = following.text.lstrip()
        if self._is_drawn and not self.block.runs and (not rest or rest.startswith(initial.text)):
            return following  # the text has the letter too
        self._put(initial, setting)
        if not rest:
            return following
        is_apart = self._is_spaced or rest != following.text or (rest[0].isupper() and rest[1:2].islower())
        if is_apart and drop_caps.is_word(initial.text[-1], rest):
            self.widen(Gap.SPACE)
        return TextRun(rest, following.offset + len(following.text) - len(rest))
