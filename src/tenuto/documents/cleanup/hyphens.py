"""Tells a word that a line end split from one that has a hyphen of its own, by the rest of its text."""

import re
from collections import Counter
from functools import cached_property

_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏ]"
SPLIT = re.compile(
    rf"(?<!{_LETTER})(?P<head>{_LETTER}++)(?P<gap>[-‐\u00ad][^\S\n]*+\n[^\S\n]*+)(?=(?P<tail>{_LETTER}++))"
)
_WORD = re.compile(rf"{_LETTER}++(?:['’]{_LETTER}++)?")
_COMPOUND = re.compile(rf"(?<!{_LETTER})({_LETTER}++)[-‐](?=({_LETTER}++))")
_ENDING = re.compile(
    r"(?:[^aeiou]?(?:ings?|ed|ers?|est|ous(?:ly)?|ences?|ances?|ity|ities|i?a?ble|ive|al|ly|ally)"
    r"|[ts]ions?|ments?|ness|less|ful(?:ly)?|tures?)"
)
_HYPHENATED = re.compile(r"(?i)self|half|well|two|three|five|(?:twen|thir|for|fif|six|seven|eigh|nine)ty")
_PREFIX = re.compile(r"(?i)over|under|out|with|there|where|for|fore|any|some|every")
_SECOND_HALF = re.compile(r"[a-z]{5,}(?:ed|ing)|like")  # as in "sun-scorched"


class Words:
    """The words of one text, counted when first needed."""

    def __init__(self, text: str) -> None:
        self._text = text

    def count(self, word: str) -> int:
        """Leaves out the halves of split words."""
        return self._counts[word.lower()]

    def is_one(self, split: re.Match[str]) -> bool:
        """Whether the hyphen of a match of SPLIT is only there to end the line."""
        head, tail = split["head"], split["tail"]
        if split["gap"][0] == "\u00ad":
            return True
        if tail[0].isupper() and not (head + tail).isupper():
            return False
        if balance := self._balance(split):
            return balance > 0
        if len(head) == 1 or _HYPHENATED.fullmatch(head):
            return False
        if _ENDING.fullmatch(tail.lower()) or (_PREFIX.fullmatch(head) and self._splits_words):
            return True
        whole_tail = self.count(tail) or _SECOND_HALF.fullmatch(tail)
        if self.count(head) and whole_tail and min(len(head), len(tail)) > 2:
            return False
        return self._splits_words

    def _balance(self, split: re.Match[str]) -> int:
        """How much more often it is written as one word than as two."""
        head, tail = split["head"].lower(), split["tail"].lower()
        return self.count(head + tail) - self._compounds[head, tail]

    @cached_property
    def _counts(self) -> Counter[str]:
        counts = Counter(_WORD.findall(self._text.lower()))
        counts.subtract(half.lower() for split in self._splits for half in split.group("head", "tail"))
        return +counts

    @cached_property
    def _compounds(self) -> Counter[tuple[str, str]]:
        return Counter(_COMPOUND.findall(self._text.lower()))

    @cached_property
    def _splits(self) -> list[re.Match[str]]:
        return list(SPLIT.finditer(self._text))

    @cached_property
    def _splits_words(self) -> bool:
        """A typesetter does so all the time, and a program that only wraps lines never does."""
        balances = list(map(self._balance, self._splits))
        return sum(each > 0 for each in balances) > sum(each < 0 for each in balances)
