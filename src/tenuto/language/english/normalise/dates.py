"""Dates, years, decades and times of day."""

from tenuto.language.english.normalise import numbers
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
_MONTH = rf"\b(?:{any_of(*MONTHS, *map(str.upper, MONTHS))}\b|{any_of(*_SHORT_MONTHS)}\b\.?)"
_DAY = "(?:3[01]|[12][0-9]|0?[1-9])"
_WHOLE = r"(?![0-9]|[.,:/][0-9])"
_MERIDIEM = r" ?(?i:[ap]\.? ?m)\b"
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


@RULES.on(rf"([12][0-9]{{3}})([-/])([0-9]{{2}})\2([0-9]{{2}}){_WHOLE}")
def _year_first(spot: Spot) -> str | None:
    return _date(spot, spot[1], int(spot[3]), int(spot[4]))


@RULES.on(rf"([0-9]{{1,2}})([-/.])([0-9]{{1,2}})\2([12][0-9]{{3}}|(?<=/)[0-9]{{2}}){_WHOLE}")
def _year_last(spot: Spot) -> str | None:
    month, day = int(spot[1]), int(spot[3])
    if spot.british or spot[2] == ".":
        month, day = day, month
    return _date(spot, spot[4], month, day) or _date(spot, spot[4], day, month)


@RULES.on(rf"([0-9]{{1,2}})/([0-9]{{1,2}}){_WHOLE}")
def _no_year(spot: Spot) -> str | None:
    month, day = int(spot[1]), int(spot[2])
    if max(month, day) <= 12 or day in (16, 20) or not spot.follows(r"(?i:\b(?:on|due|until|since|dated)) "):
        return None  # it may be a fraction
    return _date(spot, "", min(month, day), max(month, day)) if spot[0] != "24/7" else None


@RULES.on("(0[0-9])([0-5][0-9])(?= (?:hours|hrs))")
def _military_time(spot: Spot) -> str:
    return f"{numbers.two_digits(int(spot[1]))} {numbers.two_digits(int(spot[2])) if int(spot[2]) else 'hundred'}"


@RULES.on(rf"([01]?[0-9]|2[0-4])([:.])([0-5][0-9])(?::([0-5][0-9]))?{_WHOLE}")
def _time(spot: Spot) -> str | None:
    hour, minute, meridiem = int(spot[1]), int(spot[3]), spot.precedes(_MERIDIEM)
    if spot[2] == "." and not meridiem:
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


@RULES.on(rf"(?i:([ap])(\. ?)?m){END}(?(2){STOP})")
def _meridiem(spot: Spot) -> str | None:
    hour = spot.follows(r"(?<![0-9,.])(?:1[0-2]|0?[0-9])(?:[:.][0-9]{2}){0,2} ?")
    return f"{spot[1].upper()} M" if hour or "." in spot[0] else None


@RULES.on(rf"{any_of(*_SHORT_MONTHS)}\b(?:\.(?= ?[0-9]|,| [a-z]))?")
def _month(spot: Spot) -> str | None:
    dated = spot.precedes(rf" ?(?:{_DAY}(?:st|nd|rd|th)?|[12][0-9]{{3}})\b") or spot.follows(
        rf"\b{_DAY}(?:st|nd|rd|th)?(?: of)?[ -]"
    )
    name = spot[0].rstrip(".")
    return _SHORT_MONTHS[name] if dated or name in ("Feb", "Sept", "Oct", "Nov") else None


@RULES.on(rf"({any_of(*_SHORT_DAYS)})\b\.?")
def _weekday(spot: Spot) -> str | None:
    dated = spot.precedes(rf",? (?:{_MONTH} [0-9]|{_DAY}(?:st|nd|rd|th)? {_MONTH})")
    short = any_of(*_SHORT_DAYS)
    spanned = spot.precedes(rf"[-–]{short}\b") or spot.follows(rf"\b{short}\.?[-–]")
    return _SHORT_DAYS[spot[1]] if dated or spanned or spot[1] in ("Tues", "Thurs") else None


@RULES.on("(?<=[a-z.])[-–](?=[A-Z])")
def _span(spot: Spot) -> str | None:
    name = rf"(?:{_MONTH}|\b{any_of(*_DAYS, *_SHORT_DAYS)}\b\.?)"
    return "to" if spot.follows(name) and spot.precedes(name) else None


@RULES.on(rf"{_DAY}{END}{_WHOLE}")
def _day(spot: Spot) -> str | None:
    nth = numbers.ordinal(int(spot[0]))
    month = spot.follows(rf"(?P<within>\b[Ii]n )?{_MONTH} ?(?P<span>{_DAY}[-–])?")
    if month and not month["within"] and not spot.precedes(MEASURED):
        return f"the {nth}" if spot.british else nth
    if spot.precedes(f" {_MONTH}"):
        return f"{_the(spot)}{nth} of"
    if spot.precedes(f"[-–]{_DAY} {_MONTH}"):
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
    certain = spot.follows(rf"{_MONTH},? (?:{_DAY}(?:st|nd|rd|th)?,? )?|\b[Yy]ear |{_ERA} ")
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
