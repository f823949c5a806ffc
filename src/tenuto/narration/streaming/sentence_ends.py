"""Follows a text character by character, to tell up to where nothing that is still to come could change it.

It only says when to look. The readers and the sentence splitter then decide what is there.
"""

import re
from collections import Counter, deque
from dataclasses import dataclass, field

from tenuto.documents.text_runs import is_wide
from tenuto.language.detection import HAN, LATIN
from tenuto.script import Place

_LETTER = re.compile(f"[{LATIN}{HAN}]")
_STOPS = ".!?…。！？｡\n"
_OPENERS = {"“": '"', "「": "「", "『": "『", "«": "«", "‘": "'", "(": "(", "（": "(", "《": "《"}
_CLOSERS = {"”": '"', "」": "「", "』": "『", "»": "«", ")": "(", "）": "(", "》": "《"}
_ASIDE = 42  # characters: the splitter keeps a quotation or an aside whole if it closes within these
_TAG = 64  # characters after a quotation in which "she said" may turn out to follow it
_MAX_HOLD = 10_000  # characters, after which a bracket, star or quotation mark is taken to be a stray


@dataclass
class _Open:
    """What has opened in a paragraph and not yet closed."""

    brackets: int = 0
    in_mark: bool = False
    in_value: bool = False  # between the quotation marks of a mark's value
    emphasis: Counter[str] = field(default_factory=Counter)
    run: str = ""  # of stars, underscores or tildes, which open or close according to what follows
    before_run: str = ""
    quotes: dict[str, int] = field(default_factory=dict)  # where each kind of quotation or aside opened

    @property
    def has_markup(self) -> bool:
        return bool(self.brackets or self.in_mark or self.run or self.emphasis.total())

    def is_mark(self, character: str, last: str) -> bool:
        """Of a span's brackets, and the braces after them."""
        if self.in_mark:
            self.in_value ^= character in '"“”＂' and last != "\\"
            self.in_mark = self.in_value or character not in "}｝"
        elif character in "{｛" and last in "]］】":
            self.in_mark = True
        elif character in "[［【":
            self.brackets += 1
        elif character in "]］】":
            self.brackets = max(0, self.brackets - 1)
        else:
            return False
        return True

    def follow_emphasis(self, character: str, last: str) -> None:
        if self.run and character != last:
            sides, sign = self.before_run + character, self.run[0]
            is_text = (
                self.run == "~" or sides.isdigit() or (sign == "_" and sides.isascii() and sides.isalnum())
            )
            if not is_text and self.emphasis[sign] and not self.before_run.isspace():
                self.emphasis[sign] = max(0, self.emphasis[sign] - len(self.run))
            elif not is_text and not character.isspace():
                self.emphasis[sign] += len(self.run)
            self.run = ""
        if character in "*_~" and not self.in_mark:
            self.run, self.before_run = self.run[:2] + character, self.before_run if self.run else last

    def closes_quotation(self, character: str, last: str, at: int) -> bool:
        kind = {"＂": '"', "’": "'"}.get(character, character)
        is_straight = kind in "\"'"
        may_open = last.isspace() or (kind not in self.quotes and (last in "([*_—:" or is_wide(last)))
        if character in _OPENERS or (is_straight and may_open and character != "’"):
            self.quotes[_OPENERS.get(character, kind)] = at
        elif character in _CLOSERS or kind == '"' or (kind == "'" and not last.isalpha()):
            self.quotes.pop(_CLOSERS.get(character, kind), None)
            return True
        return False


@dataclass
class _Gap:
    """What has come since a word that a stop follows."""

    at: int
    is_held: bool  # it lies inside something that has not closed
    stops: str = ""
    is_quoted: bool = False


class Watch:
    """With `holds_quotations`, a quotation is not settled until it closes, since it may be in another voice."""

    def __init__(self, holds_quotations: bool) -> None:
        self.settled = Place(0, 0)  # a sentence that starts at or before this surely does
        self._holds_quotations = holds_quotations
        self._open, self._clear_at = _Open(), 0
        self._count = 0  # of characters outside marks
        self._last, self._is_blank = "\n", True
        self._gap: _Gap | None = None
        # Words that may open a sentence, each with the count at which that is settled.
        self._held: list[tuple[Place, int]] = []
        self._waiting: deque[tuple[Place, int]] = deque()

    @property
    def is_clear(self) -> bool:
        """Nothing is open, so the text could be read from here on without what came before."""
        return not (self._open.has_markup or self._open.quotes)

    def see(self, character: str, place: Place) -> bool:
        """True if `settled` has moved on, in which case the text so far can be read as it stands."""
        last, self._last = self._last, character
        if self.is_clear:
            self._clear_at = self._count
        ends_paragraph = character == "\n" and self._is_blank
        if ends_paragraph or self._count - self._clear_at > _MAX_HOLD:
            self._open = _Open()
        if ends_paragraph:
            self._waiting = deque((word, 0) for word, _ in (*self._waiting, *self._held))
            self._held = []
        self._is_blank = character == "\n" or (self._is_blank and character.isspace())
        self._open.follow_emphasis(character, last)
        if self._open.is_mark(character, last):
            return False
        self._count += 1
        is_letter = bool(_LETTER.match(character))
        self._follow_stops(character, last)
        # Digits in brackets are a note's number.
        if self._gap and (is_letter or (character in "0123456789" and not self._open.brackets)):
            self._note_word(self._gap, place, is_wide(character))
        return (character.isspace() or (is_letter and is_wide(character))) and self._settle()

    def _follow_stops(self, character: str, last: str) -> None:
        closes = self._open.closes_quotation(character, last, self._count)
        is_held = self._open.has_markup or (self._holds_quotations and bool(self._open.quotes))
        if character in _STOPS or (closes and last in "—-"):
            self._gap = self._gap or _Gap(self._count, is_held)
            self._gap.stops = self._gap.stops[-2:] + character
        if self._gap:
            self._gap.is_quoted |= closes
            self._gap.is_held &= is_held
        if not is_held:
            self._waiting += self._held
            self._held = []

    def _note_word(self, gap: _Gap, place: Place, is_chinese: bool) -> None:
        due = max((at + _ASIDE for at in self._open.quotes.values() if at < gap.at), default=0)
        if gap.is_quoted and not gap.stops.endswith("\n\n") and (gap.stops != "." or is_chinese):
            due = self._count + _TAG
        (self._held if gap.is_held or self._held else self._waiting).append((place, due))
        self._gap = None

    def _settle(self) -> bool:
        before = self.settled
        while self._waiting and self._waiting[0][1] <= self._count:
            self.settled = self._waiting.popleft()[0]
        return self.settled > before
