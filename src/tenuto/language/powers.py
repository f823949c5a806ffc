"""Tells a power from a note's mark, which is written in the same way."""

import re
import unicodedata

EXPONENT = "(?:[⁺⁻]?[⁰¹²³⁴-⁹]{1,4}|ⁿ)"
BUILT_FRACTION = "[⁰¹²³⁴-⁹]{1,4}[/⁄][₀-₉]{1,4}"  # whose top is no power

_SHORT_WORDS = "a[hmnst]|b[ey]|do|go|he|i[fnst]|m[eyr]|no|o[fhnrx]|so|to|u[ps]|we|ye|dr|st"
_BASE = re.compile(
    r"(?:(?<![\d.,])(?!(?:1[0-9]|20)[0-9]{2}\Z)[\d.,]*\d|(?<![\d.,])10 "  # a number, unless it could be a year
    rf"|(?<![A-Za-zÀ-ɏ'’])(?:(?!I\Z)[A-Za-zΑ-ω]|(?!(?i:{_SHORT_WORDS}))[A-Za-zΑ-ω]{{2}}|sin|cos|tan|log|sec|mol)"
    r"|\((?![^()]*[^\W\d]{4})(?:[^()]*[+−/×=][^()]*|-?[\d.]{1,3}|\w{1,2} ?- ?\w{1,2}|[\d-]*[a-z])\)|[₀-₉])\Z"
)
_MEASURE = re.compile(
    r"\d ?(?:miles?|(?:centi|milli|kilo)?met(?:re|er)s?|inch(?:es)?|feet|foot|yards?|[厘毫分千]?米|公里)\Z"
)
_REACH = 40  # characters


def bears_power(before: str, exponent: str) -> bool:
    """Whether a text ends in a number, a variable, a unit or a bracketed sum. Other words take notes."""
    start = max(0, len(before) - _REACH)
    return bool(
        _BASE.search(before, start) or (plain(exponent) in ("2", "3") and _MEASURE.search(before, start))
    )


def plain(raised: str) -> str:
    """Superscripts or subscripts as ordinary characters."""
    return unicodedata.normalize("NFKC", raised).replace("−", "-")
