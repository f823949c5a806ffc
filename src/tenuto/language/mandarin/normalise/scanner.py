"""Walks through a sentence, and tries the rules at each place where an expression could start."""

import re
from collections.abc import Iterator
from functools import cache

from tenuto.language.mandarin.normalise import codes, dates, maths, quantities
from tenuto.language.mandarin.normalise.patterns import Found, any_of
from tenuto.language.mandarin.normalise.units import MONEY
from tenuto.language.mandarin.numerals import digits

_MAX_CHARACTERS = 40  # written characters in one expression
_REACH = 12  # characters of context on either side

# In order: the first rule that matches at a place, and does not decline, says it.
_RULES = (*quantities.FIRST_RULES, *dates.RULES, *codes.RULES, *maths.RULES, *quantities.RULES)
# Straight after a letter, digits are part of a name, unless a sum claims them.
_AFTER_LETTER = (maths.OPERATOR, codes.IN_NAME, *_RULES)

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
# What the English front end reads, digits and signs included.
_ENGLISH = (
    r"(?:https?://|www\.)[!-~]++|[\w.+-]{1,64}+@[\w-]++\.[\w.-]++|\d{1,9}+(?:st|nd|rd|th)\b|[BCOP]2[BCOP]\b|C\+\+"
    rf"|(?!(?:{any_of(MONEY)}) ?-?\d|(?<=\d)[xX] ?\d|(?<=\d )[xX] \d)[{_LETTER}]++"
)
_START = re.compile(rf"(?P<english>{_ENGLISH})|[\d(~—xX]|\.(?=\d)|{maths.STARTS}|{any_of(MONEY)}", re.ASCII)

Expression = tuple[int, int, str, bool]  # the fields of a Number


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def scan(text: str) -> Iterator[Expression]:
    position = covered = 0
    while start := _START.search(text, position):
        at, position = start.span()
        if start["english"]:
            continue
        before = text[max(0, at - _REACH) : at].rstrip()
        for pattern, rule in _AFTER_LETTER if _follows_letter(text, at, covered) else _RULES:
            if match := _compiled(pattern).match(text, at):
                after = text[match.end() : match.end() + _REACH].lstrip()
                if len(match[0]) > _MAX_CHARACTERS:
                    yield from _in_groups(match)
                elif said := rule(Found(match, before, after)):
                    yield at, match.end(), *said
                else:
                    continue
                position = covered = match.end()
                break


def _follows_letter(text: str, at: int, covered: int) -> bool:
    """The letters of a unit do not count, as in 1h30min. Omega does, as in ω-3."""
    last = text[at - 1 : at]
    return last == "ω" or (at > covered and last.isascii() and last.isalpha())


def _in_groups(match: re.Match[str]) -> Iterator[Expression]:
    """A page of pi must come in pieces, since a sentence can be cut only between readings."""
    for group in re.finditer(r"[0-9.]{1,5}", match[0]):
        yield match.start() + group.start(), match.start() + group.end(), digits(group[0]), False
