"""Dashes beside numbers: a range, a score, a negative number, or only a pause."""

import re

from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.codes import LABEL
from tenuto.language.english.normalise.dates import MONTH
from tenuto.language.english.normalise.measures import COUNTED, MEASURED, UNIT
from tenuto.language.english.normalise.money import CURRENCY
from tenuto.language.english.normalise.rule import FRACTIONS, FUNCTION_WORD, NUMBER, SCALE, Rules, Spot

RULES = Rules()

_VALUE = rf"(?:{NUMBER}|\.[0-9]+)"
_SUFFIX = (
    rf"(?: ?(?:%|{UNIT}|(?i:[ap]\.?m\.?)|{SCALE}|B\.?C\.?E?\.?|A\.?D\.?|C\.?E\.?"
    r"|[kKMBpx\"”″′'+]|bn)|'?s|th|st|[nr]d)"
)
_LEFT = rf"(?P<chain>[A-Za-z0-9][-–]|[A-Za-z])?(?P<value>{_VALUE}|[{FRACTIONS}])(?P<suffix>{_SUFFIX})?"
_RIGHT = rf"(?P<sign>[-−+])?(?:{CURRENCY} ?)?(?P<value>{_VALUE}|[{FRACTIONS}])(?P<chain>[-–][0-9])?"
_YEAR = re.compile("1[0-9]{3}|20[0-9]{2}")
_TIME = r"(?:[0-9]:[0-5][0-9]|[0-9] ?(?i:[ap]\.?m\.?))"
_SCORED = (
    r"(?i:\b(?:w[oi]ns?|lost|los[es]s?|beat|drew|draw|tied|leads?|led|trail(?:ed|s)?"
    r"|score[ds]?|ended|finished|level)\b)"
)


@RULES.on(r"[0-9]{1,2}(?:–[0-9]{1,2}){2,4}(?![0-9]|[.,][0-9]| ?=)")
def _record(spot: Spot) -> str:
    """A team's record or formation, which is said without its dashes."""
    return " ".join(numbers.cardinal(int(part)) for part in spot[0].split("–"))


@RULES.on(r"(?<=\b[A-Z])(?:–(?=[A-Z]\b)|(?<=A)-(?=Z\b))", in_prose=True)
def _letter_range(spot: Spot) -> str:
    return "to"


@RULES.on(r"--|[-–−—]|(?<=[0-9])\.\.(?=[0-9])")
def _dash(spot: Spot) -> str | None:
    if _is_range(spot):
        if spot.follows(r"\b(?i:fig(?:ure)?\.?|table|exhibit|listing|pub\. l\.) [0-9]+"):
            return "dash"
        return "and" if spot.follows(rf"\b[Bb]etween (?:{MONTH} )?\S+(?: \S{{1,8}})? ?") else "to"
    if spot[0] == "−" or _is_difference(spot):
        return "minus"
    before_amount = spot.precedes(rf"(?:{CURRENCY})?\.?[0-9{FRACTIONS}]|[∞√πΑ-ω]")
    before_variable = spot.follows(r"[=<>≤≥≠(^*×] ?") and spot.precedes(r"[A-Za-z]\b|\(")
    opens = spot.follows(r"^|[\s(=\[{<>≤≥≠≈~^*×÷/+“]|[0-9%][-–,;]|[A-Za-z]:|(?:^|\s)[\"']")
    return "minus" if spot[0] in "-–" and opens and (before_amount or before_variable) else None


def _is_difference(spot: Spot) -> bool:
    """A spaced hyphen between two bare numbers that make no range or score."""
    left = spot.follows(rf"(?:(?P<label>{LABEL}|{MONTH}) )?(?<![\w:/.,])(?P<value>{NUMBER}) ")
    is_bare = spot.precedes(rf" {NUMBER}(?:[.,?)]?$|[.,?)] | {FUNCTION_WORD})")
    return bool(spot[0] == "-" and left and is_bare and not (left["label"] or _YEAR.fullmatch(left["value"])))


def _is_range(spot: Spot) -> bool:
    gap = " " if spot.follows(" ") and spot.precedes(" ") else " ?" if spot.follows(r"[0-9]{4} ?") else ""
    if spot[0] == "−" and not (spot.follows(r"\b[12][0-9]{3}") and spot.precedes(r"[12][0-9]{3}\b")):
        return False
    if spot.follows(rf"(?:{_TIME}|noon|midnight){gap}") and spot.precedes(
        rf"{gap}(?:[0-9]?{_TIME}|noon|midnight)"
    ):
        return True
    dated = spot.follows(
        rf"(?:{MONTH},? (?:[0-9]{{1,2}}(?:st|nd|rd|th)?,? )?[0-9]{{1,4}}(?:st|nd|rd|th)?|[0-9] {MONTH}){gap}"
    )
    if dated and spot.precedes(rf"{gap}(?:[0-9]{{1,2}}(?:st|nd|rd|th)? )?{MONTH}"):
        return True
    if spot.follows(rf"\b[12][0-9]{{3}}{gap}") and spot.precedes(
        rf"{gap}(?:(?i:present|now|today|date)\b|c\. ?[0-9])"
    ):
        return spot[0] in "-–" or bool(spot.precedes(rf"{gap}(?i:present)\b"))
    left, right = spot.follows(_LEFT + gap), spot.precedes(gap + _RIGHT)
    if (
        not (left and right)
        or (left["chain"] and not spot.follows(rf"{CURRENCY}{_VALUE}\w*{gap}"))
        or right["chain"]
    ):
        return False
    low, high = left["value"], right["value"]
    if spot[0] in ("—", "--") or spot.follows(" ") or spot.precedes(" "):
        return _is_loose_range(spot, low, high, gap)
    return not (spot[0] == "-" and not left["suffix"] and not right["sign"] and _is_idiom(spot, low, high))


def _is_idiom(spot: Spot, low: str, high: str) -> bool:
    in_part = spot.follows("[0-9][:/][0-9]+") or spot.precedes("[0-9]+[:/][0-9]")
    if spot.precedes(r"[1-7]/(?:[2348]|16)\b") and not spot.follows("/[0-9]+"):
        return True  # "1-1/2 cups"
    return not in_part and (low == high != "00" or (low, high) == ("24", "7"))


def _is_loose_range(spot: Spot, low: str, high: str, gap: str) -> bool:
    """A long or spaced dash is as often a pause: "Step 1 - 2 eggs", "in 1914—400 men"."""
    if _YEAR.fullmatch(low) and not spot.follows(rf"{CURRENCY} ?{low}{gap}"):
        is_short = (
            len(high) == 2 and high > low[2:] and not spot.precedes(rf"{gap}{high}(?:{MEASURED}|{COUNTED})")
        )
        return bool(is_short or (_YEAR.fullmatch(high) and low < high))
    if not (spot.follows(" ") and spot.precedes(" ")) and spot[0] in "-–":
        return False
    if spot.follows(rf"{LABEL} {low}{gap}") and spot.precedes(rf"{gap}\S+ [A-Za-z]"):
        return False
    if (
        spot.follows(f"[0-9][p¢]{gap}")
        or not low[-1].isdigit()
        or not high[-1].isdigit()
        or not low[0].isascii()
    ):
        return True
    if spot.follows(
        rf"[0-9][:/]{low}{gap}|[-−]{low}\S*{gap}|[0-9]\S* ?(?:B\.?C\.?E?\.?|[kKmM]|million){gap}"
    ):
        return bool(not spot.follows(rf":{low}{gap}") or spot.precedes(rf"{gap}[0-9]+:"))
    between_teams = spot.follows(r"[A-Z]\w+ [0-9]{1,3} ") and spot.precedes(" [0-9]{1,3} [A-Z]")
    is_score = spot[0] in "-–" and (between_teams or spot.follows(rf"{_SCORED}.{{1,30}}"))
    return bool((numbers.value(low) < numbers.value(high) and not _YEAR.fullmatch(high)) or is_score)
