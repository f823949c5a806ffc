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
    r"|[kKMBpx\"”″′'+]|bn)|[⁻⁰¹²³⁴-⁹]+|\^-?[0-9]+|'?s|th|st|[nr]d)"
)
_LEFT = rf"(?P<chain>[A-Za-z0-9][-–]|[A-Za-z])?(?P<value>{_VALUE}|[{FRACTIONS}])(?P<suffix>{_SUFFIX})?"
_RIGHT = rf"(?P<sign>[-−+])?(?:{CURRENCY} ?)?(?P<value>{_VALUE}|[{FRACTIONS}])(?P<chain>[-–][0-9])?"
_YEAR = "(?:1[0-9]{3}|20[0-9]{2})"
_TIME = r"(?:[0-9]:[0-5][0-9]|[0-9] ?(?i:[ap]\.?m\.?))"
_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
# How a period starts, and how it ends.
_PERIODS = (
    (f"{_TIME}|noon|midnight", f"[0-9]?{_TIME}|noon|midnight"),
    (f"{MONTH},? (?:{_DAY}|(?:{_DAY},? )?{_YEAR})|[0-9] {MONTH}", f"(?:{_DAY} )?{MONTH}"),
    (rf"\b{_YEAR}", r"(?i:present|date)\b|c\. ?[0-9]"),
    (f"[0-9]/{_YEAR}", f"[0-9/]{{1,5}}/{_YEAR}"),
)
# After these, a range may seem to run backwards: "50p - £1", "500k - 2 million", "-9 - 2".
_NOT_AT_FACE_VALUE = (
    rf"(?:[0-9]/[0-9]+|[{FRACTIONS}]\S*(?: [a-z°]+)?|[-−]{_VALUE}\S*"
    r"|[0-9] ?(?:B\.?C\.?E?\.?|[kKmMp¢]|million)) ?"
)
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
    if spot[0] == "--" and spot.follows(rf"(?<![\w-])[-−]{_VALUE}(?:°[CF]?|%)?") and spot.precedes("[0-9]"):
        return "to minus"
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
    return bool(
        spot[0] == "-" and left and is_bare and not (left["label"] or re.fullmatch(_YEAR, left["value"]))
    )


def _is_range(spot: Spot) -> bool:
    if spot[0] == "−" and not (spot.follows(rf"\b{_YEAR}") and spot.precedes(rf"{_YEAR}\b")):
        return False
    # A dash with a space on one side only is a sign or a pause, unless a year comes before it.
    is_spaced = spot.follows(" ") and spot.precedes(" ")
    gap = " " if is_spaced else " ?" if spot.follows(rf"{_YEAR} ?") else ""
    if any(spot.follows(f"(?:{start}){gap}") and spot.precedes(f"{gap}(?:{end})") for start, end in _PERIODS):
        return True
    left, right = spot.follows(_LEFT + gap), spot.precedes(gap + _RIGHT)
    if not (left and right) or right["chain"]:
        return False
    if left["chain"] and not spot.follows(rf"{CURRENCY}{_VALUE}\w*{gap}"):
        return False
    low, high = left["value"], right["value"]
    if spot[0] in ("—", "--") or spot.follows(" ") or spot.precedes(" "):
        return _is_loose_range(spot, low, high)
    return not (spot[0] == "-" and not left["suffix"] and not right["sign"] and _is_idiom(spot, low, high))


def _is_idiom(spot: Spot, low: str, high: str) -> bool:
    """As in "1-1/2 cups", "50-50" and "24-7"."""
    if spot.precedes(r"[1-7]/(?:[2348]|16)\b") and not spot.follows("/[0-9]+"):
        return True
    in_part = spot.follows("[0-9][:/][0-9]+") or spot.precedes("[0-9]+[:/][0-9]")
    return not in_part and (low == high != "00" or (low, high) == ("24", "7"))


def _is_loose_range(spot: Spot, low: str, high: str) -> bool:
    """A long or spaced dash is as often a pause: "Step 1 - 2 eggs", "in 1914—400 men"."""
    to_year = re.fullmatch(_YEAR, high)
    if re.fullmatch(_YEAR, low) and not spot.follows(rf"{CURRENCY} ?{_YEAR} ?"):
        is_count = spot.precedes(rf" ?[0-9]+(?:{MEASURED}|{COUNTED})")
        return low < high if to_year else len(high) == 2 and high > low[2:] and not is_count
    if spot[0] in "-–" and not (spot.follows(" ") and spot.precedes(" ")):
        return False
    if spot.follows(rf"{LABEL} {_VALUE} ?") and spot.precedes(r" ?\S+ [A-Za-z]"):
        return False
    if spot.follows("[0-9]:[0-9]+ ?"):
        return bool(spot.precedes(" ?[0-9]+:"))
    if high in FRACTIONS or spot.follows(_NOT_AT_FACE_VALUE):
        return True
    between_teams = spot.follows(r"[A-Z]\w+ [0-9]{1,3} ") and spot.precedes(" [0-9]{1,3} [A-Z]")
    is_result = spot.precedes(
        r" (?:0\b(?!\.[0-9])|[0-9]+ (?:win|victory|lead|defeat|loss|draw|on aggregate|on penalties)\b)"
    )
    is_score = spot[0] in "-–" and (between_teams or is_result or spot.follows(rf"{_SCORED}.{{1,30}}"))
    return bool(is_score or (numbers.value(low) < numbers.value(high) and not to_year))
