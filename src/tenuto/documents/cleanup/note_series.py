"""Tells notes from the lists, options and steps that are written with the same signs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

_AFTER_STOP = re.compile(r"[.,;!?。，；！？][”’\")）」』]*\Z")
_SENTENCE_END = re.compile(r"[.!?][”’\")]*(?:\s|\Z)|[。！？]|\n\s*\n")
_LAST_WORD = re.compile(r"(?:[A-Za-z]+|\w)\W*\Z")
_OPENING = re.compile(r"\s*+((?:[A-Za-z]++ ?){2}|[一-鿿]{2})")
_ONLY_FOR_NOTES = ("dagger", "shell")
_PAIRS_PER_SLIP = 10  # a transcriber loses a sign now and then


@dataclass(frozen=True, slots=True)
class Pair:
    """A sign in the text, and the later line that opens with it."""

    reference: range
    opener: range
    end: int  # of that line's paragraph
    title: range | None  # "Notes", if the line is in a run under such a title
    introduced: bool  # the line is in a run under one that ends in a colon


@dataclass
class NoteSeries:
    """All that a text writes with one style of sign."""

    style: str
    pairs: list[Pair] = field(default_factory=list)
    strays: int = 0  # references with no note, and items beside the notes with no reference

    def notes(self, text: str) -> list[Pair]:
        """Those under a title are notes. The rest are only if the whole series pairs up as notes do."""
        titled = [pair for pair in self.pairs if pair.title is not None]
        if _PAIRS_PER_SLIP * self.strays > len(self.pairs):
            return titled
        likely = [pair for pair in self.pairs if not self._is_item(pair, text)]
        if 2 * len(likely) <= len(self.pairs):
            return titled
        is_proven = titled or any(self._is_certain(pair, text) for pair in likely)
        return likely if is_proven or self._are_scattered(likely, text) else []

    def _is_item(self, pair: Pair, text: str) -> bool:
        """An item is introduced, or repeats the words that its sign labelled, or opens with a quantity."""
        if pair.title is not None:
            return False
        labelled, opening = (_OPENING.match(text, each.stop) for each in (pair.reference, pair.opener))
        repeats = labelled and opening and labelled[1].casefold().split() == opening[1].casefold().split()
        repeats = repeats and not _follows_stop(text, pair.reference.start)
        is_quantity = text[pair.opener.start].isdecimal() and text[pair.opener.stop].islower()
        return bool(pair.introduced or repeats or is_quantity)

    def _is_certain(self, pair: Pair, text: str) -> bool:
        """Whether the sign can be nothing but a reference, so that one is enough."""
        is_raised = self.style == "digit" and not text[pair.reference.start].isascii()
        if is_raised or self.style in _ONLY_FOR_NOTES:
            return True
        ends_clause = _follows_stop(text, pair.reference.start) and text[pair.reference.stop].isspace()
        return ends_clause and self.style in ("square", "letter", "curly", "wide", "ring")

    def _are_scattered(self, pairs: Sequence[Pair], text: str) -> bool:
        """Options are named in one sentence, or by one word: "option[A]". References are strewn about."""
        starts = [pair.reference.start for pair in pairs]
        words = {_word_before(text, start) for start in starts}
        least = 3 if self.style in ("letter", "star", "wide") else 2
        return len(words) >= least and bool(_SENTENCE_END.search(text, min(starts), max(starts)))


def _follows_stop(text: str, at: int) -> bool:
    return bool(_AFTER_STOP.search(text, max(0, at - 4), at))


def _word_before(text: str, at: int) -> str:
    word = _LAST_WORD.search(text, max(0, at - 30), at)
    return word[0].casefold() if word else ""
