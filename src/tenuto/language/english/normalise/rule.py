"""A rule is a pattern for one piece of a word, and a function that says it or declines."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tenuto.language.english.folding import LETTER

END = f"(?![{LETTER}0-9])"
WORD_END = f"(?![{LETTER}])"
_GROUPS = r"[0-9]{1,3}(?:,[0-9]{3}){1,6}|[0-9]{1,2}(?:,[0-9]{2}){1,4},[0-9]{3}"  # or as in India: 1,00,000
NUMBER = rf"(?:(?:{_GROUPS})(?![0-9])|[0-9]{{1,24}})(?:\.[0-9]{{1,24}})?"
SCALE = r"(?i:thousand|million|billion|trillion|lakh|crore)\b"
FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_OPERATOR = r" ?(?:[=≠≈<>≤≥*×÷−]|!=|\+ ?[0-9a-z](?![a-z]))"
FUNCTION_WORD = (
    "(?:a|an|the|this|that|these|those|he|she|it|they|we|you|I|his|her|its|their|our|your|my|there|"
    "and|or|but|nor|so|if|when|then|while|as|than|who|which|what|of|in|on|at|to|for|from|by|with|per|each|"
    r"is|was|are|were|be|has|had|have|will|would|can|could|did|does|not|more|less|ago|after|before)\b"
)
NEW_SENTENCE = rf" (?=[A-Z])(?![A-Z]\.|Will\b|More\b)(?i:{FUNCTION_WORD})"
STOP = rf"(?:\.(?!{NEW_SENTENCE}|\.\.))?"  # one that also ends a sentence is left to make its pause

_REACH = 60  # characters of context; a bound keeps the scan linear


@dataclass(frozen=True, slots=True)
class Spot:
    """A match, with its surroundings."""

    match: re.Match[str]
    british: bool

    def __getitem__(self, group: int | str) -> str:
        return self.match[group] or ""

    def follows(self, pattern: str) -> re.Match[str] | None:
        """Whether the text just before ends with the pattern."""
        start = self.match.start()
        return _ending(pattern).search(self.match.string, max(0, start - _REACH), start)

    def precedes(self, pattern: str) -> re.Match[str] | None:
        """Whether the text just after starts with the pattern."""
        end = self.match.end()
        return _opening(pattern).match(self.match.string, end, end + _REACH)

    def is_in_sum(self) -> bool:
        """Whether an operator beside these figures shows that they are no date or code."""
        return bool(
            self.precedes(_OPERATOR)
            or self.follows(r"(?:(?<![A-Za-z]{2})[=≠≈<≤≥*×÷−]|[0-9a-z] ?\+) ?(?:[a-z]-)?")
        )


_opening = lru_cache(maxsize=1024)(re.compile)


@lru_cache(maxsize=1024)
def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})\Z")


Say = Callable[[Spot], str | None]


class Rule(NamedTuple):
    pattern: str
    say: Say
    in_prose: bool  # it can apply in a sentence that has no digit or operator


class Rules(list[Rule]):
    """Tried in order. In what they say, a capital letter standing alone is that letter's name."""

    def __init__(self, *, in_prose: bool = False) -> None:
        self._in_prose = in_prose

    def on(self, pattern: str, *, in_prose: bool = False) -> Callable[[Say], Say]:
        def add(say: Say) -> Say:
            self.append(Rule(pattern, say, in_prose or self._in_prose))
            return say

        return add


def any_of(*alternatives: str) -> str:
    """A pattern for any of these strings, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(alternatives, key=len, reverse=True))) + ")"


def table(entries: str) -> dict[str, str]:
    """Reads "key value, key value", where a value may hold spaces."""
    return dict(entry.strip().split(" ", 1) for entry in entries.split(","))
