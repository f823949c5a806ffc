"""Other ways of grouping digits become the usual one: 1 000 000, 1'000 and 1.000,50."""

import re

from tenuto.language.english.normalise.codes import LABEL, is_code
from tenuto.language.english.normalise.dates import MONTH
from tenuto.language.english.normalise.measures import COUNTED, MEASURED
from tenuto.language.english.normalise.money import AFTER_AMOUNT, CURRENCY
from tenuto.language.english.normalise.rule import Spot

_ANY = re.compile(r"[0-9][ '_.][0-9]{3}|,[0-9]{1,2}(?![0-9])")
_GROUPED = re.compile(
    r"(?<![0-9])(?<![0-9][.,:/])(?P<whole>[0-9]{1,3}(?:(?P<gap>[ '_.])[0-9]{3}(?:(?P=gap)[0-9]{3}){0,5}+)?|[0-9]{4,9})"
    r"(?:,(?P<part>[0-9]{1,2}))?(?![0-9]|,[0-9])"
)


def regroup(text: str) -> str:
    """The text at its own length, with commas between thousands and a point before decimals."""
    if not _ANY.search(text):
        return text
    return _GROUPED.sub(lambda match: _usual(Spot(match, british=False)), text)


def _usual(spot: Spot) -> str:
    gap, part = spot["gap"], spot["part"]
    if not (_is_grouped(spot) if gap else part and _is_amount(spot)):
        return spot[0]
    return (spot["whole"].replace(gap, ",") if gap else spot["whole"]) + (part and f".{part}")


def _is_amount(spot: Spot) -> bool:
    return bool(spot.follows(f"{CURRENCY} ?") or spot.precedes(f"{MEASURED}| ?{AFTER_AMOUNT}"))


def _is_grouped(spot: Spot) -> bool:
    first, *groups = spot["whole"].split(spot["gap"])
    if first[0] == "0" or (spot.follows("[A-Za-z]") and not spot.follows(CURRENCY)):
        return False
    if spot["gap"] == ".":
        return _is_grouped_by_points(spot, first, groups)
    return spot["gap"] != " " or _is_grouped_by_spaces(spot, first, groups)


def _is_grouped_by_points(spot: Spot, first: str, groups: list[str]) -> bool:
    if spot.precedes(r"\.[0-9]") or spot.follows(r"(?i:\b(?:version|v|section|build|IP))\.? ?"):
        return False
    is_address = len(groups) == 3 and max(map(int, (first, *groups))) < 256 and groups[-1] != "000"
    in_euros = spot.follows("(?:€|EUR) ?") or spot.precedes(r" ?(?:€|EUR\b|euros\b)")
    # Fuel costs €1.859, but no price has a third decimal that is 0.
    return bool(spot["part"] or (in_euros and groups[0][-1] == "0") or (len(groups) > 1 and not is_address))


def _is_grouped_by_spaces(spot: Spot, first: str, groups: list[str]) -> bool:
    if is_code(spot) or spot.follows(r"\+[0-9]{1,3} |\b0[0-9]+ |\(0?[0-9]{2,3}\) "):
        return False  # part of a telephone number
    if groups[-1] == "000" and not spot.precedes(" [0-9]{4}"):
        return True
    if spot.precedes(r"[ -][0-9]{4}\b") or (spot.follows(r"\+") and len(groups) > 1):
        return False
    if len(groups) == 1 and spot.follows(f"{MONTH} "):
        return False
    if len(first) == len(groups) == 1 and spot.precedes(rf" ?(?:k?g|mg|m[lL]|oz){COUNTED}"):
        return False  # "2 500 g bags"
    if _is_amount(spot) or any(group[0] == "0" for group in groups):
        return True  # no number of its own starts with 0
    if len(groups) == 1 and spot.follows(rf"(?<![Tt]he ){LABEL} "):
        return False
    # A row of a table looks the same, but stands among other numbers, or goes in round steps.
    in_steps = len(first) == 3 and len(groups) > 1 and all(each[-1] == "0" for each in (first, *groups))
    return not (in_steps or spot.follows("[0-9] ") or spot.precedes(" [0-9]"))
