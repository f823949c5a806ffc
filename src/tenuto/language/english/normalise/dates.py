"""Dates, years, decades and times of day."""

import re

from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.codes import is_code
from tenuto.language.english.normalise.measures import COUNTED, MEASURED
from tenuto.language.english.normalise.rule import END, STOP, Rules, Spot, any_of

RULES = Rules()

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
)  # fmt: skip
_SHORT_MONTHS = {month[:3]: month for month in MONTHS if month != "May"} | {"Sept": "September"}
_DAYS = [f"{day}day" for day in ("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun")]
_SHORT_DAYS = {day[:3]: day for day in _DAYS} | {"Tues": "Tuesday", "Thur": "Thursday", "Thurs": "Thursday"}
_ANY_MONTH = {
    name.lower(): month for name, month in (*_SHORT_MONTHS.items(), *zip(MONTHS, MONTHS, strict=True))
}
_LONG = any_of(*(month for month in MONTHS if month not in ("March", "May")))
_SHORT = any_of(*_SHORT_MONTHS)
# In lower case, these are verbs unless a day and a year, or a word such as "on", make them a date.
_VERB = (
    r"(?:march|may|mar\b\.?)\b(?:(?= [0-9]{1,2}(?:st|nd|rd|th|,? [12][0-9]{3})|,? [12][0-9]{3}\b(?! [a-z]+s\b))"
    r"|(?<=\bon may)|(?<=\bon march)|(?<=\bof may)|(?<=\bof march))"
)
MONTH = rf"\b(?:(?:March|MARCH|May|MAY|(?i:{_LONG}))\b|(?!mar\b)(?i:{_SHORT})\b\.?|{_VERB})"
_SHORT_DAY = any_of(*_SHORT_DAYS)
_EXPIRY = r"(?i:\b(?:exp|expires?|expiry|expiration|valid (?:thru|through))(?: date)?\.?:?) "
_IN_SUM = r"[=+*×÷].{0,12}|(?i:\b(?:multipl|divid|subtract|scal|reduc|increas|decreas)).{0,30}"
_DATED = (
    r"(?i:\b(?:on|due|until|till|since|dated?|born|died|dob|deadline|effective|starting|starts|ends|expires|as of|"
    rf"{any_of(*_DAYS)}|mon|tues?|thu|thurs|fri)(?: is)?[.,:]?|\b(?:Wed|Sat|Sun)\.?,?) "
)
_DAY = "(?:3[01]|[12][0-9]|0?[1-9])"
_WHOLE = r"(?![0-9]|[.,:/][0-9])"
_MERIDIEM = r" ?(?i:[ap]\.? ?m)\b"
_RATIO = r"(?i:\b(?:ratio|scale|odds|diluted?|dilution)(?: of| is| was)?) "
_ERA = r"(?:B\.?C\.?(?:E\.?)?|A\.?D\.?|C\.?E\.?)(?![A-Za-z])"


def _date(spot: Spot, year: str, month: int, day: int) -> str | None:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    name, nth = MONTHS[month - 1], numbers.ordinal(day)
    said = f"{_the(spot)}{nth} of {name}" if spot.british else f"{name} {nth}"
    if len(year) == 2:
        return f"{said} {numbers.two_digits(int(year))}"
    return f"{said} {numbers.year(int(year), spot.british)}" if year else said


def _the(spot: Spot) -> str:
    return "" if spot.follows(r"(?i:\b(?:the|this|that|a|his|her|its|their|our|my|your)) ") else "the "


@RULES.on(r"([12][0-9]{3})([-/.])([0-9]{1,2})\2([0-9]{1,2})(?![0-9]|[.,:/][0-9])")
def _year_first(spot: Spot) -> str | None:
    is_version = spot[2] == "." and len(spot[0]) < 10
    return None if is_version else _date(spot, spot[1], int(spot[3]), int(spot[4]))


@RULES.on(r"(?<=-[0-9]{2}-[0-9]{2})T(?=[0-9]{2}:)|(?<=:[0-9]{2})Z\b")
def _timestamp(spot: Spot) -> str:
    return "at" if spot[0] == "T" else "U T C"


@RULES.on(rf"([0-9]{{1,2}})([-/.])([0-9]{{1,2}})\2([12][0-9]{{3}}|[0-9]{{2}}){_WHOLE}")
def _year_last(spot: Spot) -> str | None:
    if spot.is_in_sum():
        return None
    is_padded = len(spot[0]) == 8 and any(int(spot[part]) % 5 for part in (1, 3, 4))
    if (
        len(spot[4]) == 2
        and spot[2] != "/"
        and (spot.precedes("-[0-9]") or not (is_padded or spot.follows(_DATED)))
    ):
        return None  # a team's record, or a version
    if spot.follows(r"(?i:\b(?:code|version|combination):? |v|[0-9]-)") and spot[2] != "/":
        return None
    month, day = int(spot[1]), int(spot[3])
    if spot.british or spot[2] == ".":
        month, day = day, month
    return _date(spot, spot[4], month, day) or _date(spot, spot[4], day, month)


@RULES.on(
    rf"([0-9]{{1,2}})[-/ ]?((?i:{_SHORT}|May))(?:[-/]([12][0-9]{{3}}|[0-9]{{2}})|([12][0-9]{{3}})){END}"
)
def _named_month(spot: Spot) -> str | None:
    """As in 15-Mar-2024."""
    month = MONTHS.index(_ANY_MONTH[spot[2].lower()]) + 1
    return None if " " in spot[0] else _date(spot, spot[3] or spot[4], month, int(spot[1]))


@RULES.on(
    rf"(?<![0-9]/)(?:(?P<month>0?[1-9]|1[0-2])/(?P<year>(?:19|20)[0-9]{{2}}|[0-9]{{2}})"
    rf"|(?P<first>(?:19|20)[0-9]{{2}})[-/](?P<last>0[1-9]|1[0-2])(?!-[0-9])){_WHOLE}"
)
def _no_day(spot: Spot) -> str | None:
    year, month = spot["year"] or spot["first"], int(spot["month"] or spot["last"])
    if spot["first"]:
        is_date = month < int(year[2:]) and (int(year) + 1) % 100 != month  # not the span 2009-10
    elif len(year) == 2:
        is_date = bool(spot.follows(_EXPIRY)) or (spot[0][0] == "0" and int(year) > 31)
    else:
        is_date = not spot.precedes(f" of |{MEASURED}") and (
            spot[0] != "1/2000" or bool(spot.follows(_DATED))
        )
    if (
        not is_date
        or spot.is_in_sum()
        or spot.follows(r"(?i:\b(?:no|regulation|directive|act|law|order)\.?) ")
    ):
        return None
    return f"{MONTHS[month - 1]} {numbers.year(int(year), spot.british) if year[2:] else numbers.two_digits(int(year))}"


@RULES.on(rf"(?<![0-9]/)([0-9]{{1,2}})/([0-9]{{1,2}}){_WHOLE}")
def _no_year(spot: Spot) -> str | None:
    first, second = int(spot[1]), int(spot[2])
    if spot[0] in ("24/7", "9/11") or spot.precedes(
        rf" of |{MEASURED}|[\"”]| (?:cup|inch|time|scale|speed|stars|power)"
    ):
        return None
    if spot.precedes(r"(?: ?[-–] ?[0-9/]+)? ?[=+*×÷]") or spot.follows(_IN_SUM):
        return None
    short = "[0-9]{1,2}/[0-9]{1,2}"
    is_fraction = first < second and second in (2, 3, 4, 5, 6, 8, 16)
    is_listed = spot.follows(rf"{short} ?(?:[-–]|to|through|thru) ?") or spot.precedes(rf" ?[-–] ?{short}")
    is_weak = is_listed or spot.follows(r"(?i:\b(?:by|from|before|after|for)) ") or spot.precedes(" at [0-9]")
    is_padded = "0" in (spot[1][0], spot[2][0])
    if not (is_padded or spot.follows(_DATED) or (is_weak and not is_fraction)):
        return None
    goes_on = spot.precedes(r" (?!(?:at|and|or|in|for|from|we|he|she|they|it|is|was|when|but|with)\b)[a-z]")
    if is_fraction and second <= 4 and not is_padded and goes_on and not spot.precedes(rf" to {short}"):
        return None
    month, day = (second, first) if spot.british else (first, second)
    return _date(spot, "", month, day) or _date(spot, "", day, month)


@RULES.on("(0[0-9])([0-5][0-9])(?= (?:hours|hrs))")
def _military_time(spot: Spot) -> str:
    return f"{numbers.two_digits(int(spot[1]))} {numbers.two_digits(int(spot[2])) if int(spot[2]) else 'hundred'}"


@RULES.on(rf"([01]?[0-9]|2[0-4])([:.])([0-5][0-9])(?::([0-5][0-9]))?{_WHOLE}")
def _time(spot: Spot) -> str | None:
    hour, minute, meridiem = int(spot[1]), int(spot[3]), spot.precedes(_MERIDIEM)
    if spot[2] == "." and not (meridiem or spot.precedes(rf" ?[-–] ?[0-9.]+{_MERIDIEM}")):
        return None
    if not meridiem and (spot.follows(_RATIO) or spot.precedes(" (?:ratio|scale|dilution|odds)")):
        return None
    words = (
        numbers.two_digits(hour) if spot[1][0] == "0" and hour and not meridiem else numbers.cardinal(hour)
    )
    if minute:
        words += f" {numbers.two_digits(minute)}"
    elif not meridiem and not spot.precedes(" o'clock"):
        words += " o'clock" if 0 < hour <= 12 and spot[1][0] != "0" else " hundred"
    if second := int(spot[4] or 0):
        words += f" and {numbers.cardinal(second)} second{'' if second == 1 else 's'}"
    return words


@RULES.on(r"([0-9]{1,2}):([0-5][0-9])\.([0-9]{1,3})(?![0-9])")
def _race_time(spot: Spot) -> str:
    return (
        f"{numbers.cardinal(int(spot[1]))} {numbers.two_digits(int(spot[2]))} point {numbers.digits(spot[3])}"
    )


@RULES.on(rf"(?i:([ap])(\. ?)?m){END}(?(2){STOP})", in_prose=True)
def _meridiem(spot: Spot) -> str | None:
    hour = spot.follows(r"(?<![0-9,.])(?:1[0-2]|0?[0-9])(?:[:.][0-9]{2}){0,2} ?")
    return f"{spot[1].upper()} M" if hour or "." in spot[0] else None


@RULES.on(rf"(?i:{_SHORT})\b(?:\.(?= ?[0-9]|,| [a-z]))?", in_prose=True)
def _month(spot: Spot) -> str | None:
    name = spot[0].rstrip(".")
    dated = spot.precedes(
        rf" ?(?:{_DAY}(?:st|nd|rd|th|ST|ND|RD|TH)?|(?:(?<=\.), )?[12][0-9]{{3}}|'[0-9]{{2}})\b"
    ) or spot.follows(rf"\b{_DAY}(?i:(?:st|nd|rd|th)?(?: of)?)[ -]")
    if name == "mar":
        dated = re.compile(MONTH).match(spot.match.string, spot.match.start())
    spanned = name.istitle() and (spot.precedes(rf"\.? ?[-–] ?{MONTH}") or spot.follows(rf"{MONTH} ?[-–] ?"))
    return _ANY_MONTH[name.lower()] if dated or spanned or name in ("Feb", "Sept", "Oct", "Nov") else None


@RULES.on(rf"((?i:{_SHORT_DAY}))\b\.?", in_prose=True)
def _weekday(spot: Spot) -> str | None:
    name = spot[1].title()
    dated = spot.precedes(rf",? (?:{MONTH} [0-9]|{_DAY}(?i:st|nd|rd|th)? {MONTH}|[0-9]{{1,2}}/[0-9])")
    spanned = spot.precedes(rf" ?[-–] ?(?i:{_SHORT_DAY})\b") or spot.follows(
        rf"\b(?i:{_SHORT_DAY})\.? ?[-–] ?"
    )
    timed = spot.precedes(rf":? [0-9]{{1,2}}(?::[0-9]{{2}}|{_MERIDIEM}|[-–][0-9])")
    if spot[1] in ("sat", "sun", "wed") and not spanned:
        return None
    return _SHORT_DAYS[name] if dated or spanned or timed or name in ("Tues", "Thurs") else None


@RULES.on("(?:(?<=[A-Za-z.])|(?<=[A-Za-z.] ))[-–](?= ?[A-Za-z])", in_prose=True)
def _span(spot: Spot) -> str | None:
    if not spot.precedes(r" ?(?i:[adfjmnostw][aceghopru][a-y])"):
        return None  # most hyphens, quickly
    name = rf"(?:{MONTH}|\b(?i:{any_of(*_DAYS, *_SHORT_DAYS)})\b\.?)"
    return "to" if spot.precedes(f" ?{name}") and spot.follows(f"{name} ?") else None


@RULES.on(rf"{_DAY}{END}{_WHOLE}")
def _day(spot: Spot) -> str | None:
    nth = numbers.ordinal(int(spot[0]))
    month = spot.follows(
        rf"(?P<within>\b(?i:in) )?(?P<name>{MONTH}|\b(?:march|may)) ?(?P<span>{_DAY} ?[-–] ?)?"
    )
    # The pattern for a month looks at what follows it, which `follows` cannot see.
    if (
        month
        and re.compile(MONTH).match(spot.match.string, month.start("name"))
        and not month["within"]
        and not spot.precedes(MEASURED)
    ):
        return f"the {nth}" if spot.british else nth
    if spot.precedes(f" {MONTH}") or (spot.follows(_DATED) and spot.precedes(r" (?:march|may)\b")):
        return f"{_the(spot)}{nth} of"
    if spot.precedes(f" ?[-–] ?{_DAY} {MONTH}"):
        return _the(spot) + nth
    return None


@RULES.on(rf"(?:'(?=[0-9]0'?s))?([0-9]{{1,3}}0|1,000)'?s{END}")
def _decade(spot: Spot) -> str:
    number = int(spot[1].replace(",", ""))
    words = numbers.in_pairs(number) if number >= 1000 else numbers.cardinal(number)
    return numbers.plural(words.removeprefix("one ") if number in (100, 1000) else words)


@RULES.on(rf"(?<![A-Za-z0-9])'([0-9]{{2}}){END}(?!'){_WHOLE}")
def _short_year(spot: Spot) -> str:
    return numbers.two_digits(int(spot[1]))


@RULES.on(r"(?:1[0-9]|20)[0-9]{2}(?![0-9]|[.:][0-9]|,[0-9]{3}\b|st|nd|rd|th)")
def _year(spot: Spot) -> str | None:
    if is_code(spot) or spot.precedes(r"(?: [0-9]{4}){2}|-[0-9]{3,}-[0-9]|[eE][-+]?[0-9]| ?[*^<>]"):
        return None
    certain = spot.follows(rf"{MONTH},? (?:{_DAY}(?:st|nd|rd|th)?,? )?|\b[Yy]ear |{_ERA} ")
    if not certain and not spot.precedes(f" ?{_ERA}"):
        span = "(?:(?:[-–]| to | or )[0-9]{4})?"
        if spot.precedes(span + MEASURED) or spot.follows("[=+×÷] ?") or spot.precedes(" ?[=+×÷]"):
            return None
        if spot.follows(r"(?i:\b(?:there (?:were|are)|(?:total|population) of|(?:more|fewer) than|nearly)) "):
            return None
        dated = spot.follows(r"(?i:\b(?:in|by|since|until|till|during|before|after|the|its|his|their)|'s) ")
        if not dated and spot[0][2:] != "00" and spot.precedes(span + COUNTED):
            return None
    return numbers.year(int(spot[0]), spot.british)
