"""Dates, years and times of day."""

import re

from tenuto.language.mandarin.normalise.codes import is_score
from tenuto.language.mandarin.normalise.patterns import MEASURE, TO, Found, Rule, Said
from tenuto.language.mandarin.normalise.units import UNITS
from tenuto.language.mandarin.numerals import cardinal, digits

_CLOCK = r"(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?(?!:?\d)"
_HALF = r" ?(?i:([ap])(?:\.m\.?|m))(?![A-Za-z])"
_TIME = rf"({_CLOCK}|(?:1[0-2]|0?[1-9])(?={_HALF.replace('([ap])', '[ap]')}))(?:{_HALF})?"
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:1[0-2]|0?[1-9])", r"(?:3[01]|[12]\d|0?[1-9])"
_END = r"(?![\d%‰]|[./-]\d)"
_DATE_BEFORE = re.compile(r"(?:日期|生日|截[止至]|有效期|定[在于]|[生卒将]于|时间|任期)[为是至到于:]{0,2}$")
_DATE_AFTER = re.compile(
    r"\(?(?:周|星期)[一二三四五六日天]|[上下中]午|晚上|当[天晚]|那天|举[行办]|开[幕学]|截止|[入毕][学业职]|出生|发布|上[线映市]|起"
)
_TIME_BEFORE = re.compile(r"(?:时间|[上中下]午|[早晚]上|[今明昨][天早晚]|凌晨)[为是:]?$")
_AMOUNT_BEFORE = re.compile(r"(?:[价额分值数计点重=+×÷*<>]|等于|[收报]于?|[涨跌升降][至到])[为是达:]?$")


def _say(year: str = "", month: str = "", day: str = "") -> str:
    parts = year and digits(year) + "年", month and cardinal(month) + "月", day and cardinal(day) + "日"
    return " ".join(filter(None, parts))


def _date(found: Found) -> Said:
    year, month, day, last = found.match.group("year", "month", "day", "last")
    if found.after.startswith("="):
        return None
    return _say(year, month, day) + (" 到 " + _say("", *_month_and_day(last)) if last else ""), False


def _month_and_day(written: str) -> list[str]:
    return ["", *re.findall(r"\d+", written)][-2:]


def _year_last(found: Found) -> Said:
    """The month comes first only where it must, or as Americans write it, with slashes."""
    first, sign, second, year = found.match.groups()
    day, month = (
        (second, first) if int(second) > 12 or (sign == "/" and int(first) <= 12) else (first, second)
    )
    return (_say(year, month, day), False) if int(month) <= 12 else None


def _is_cued(found: Found) -> bool:
    return bool(_DATE_BEFORE.search(found.before) or _DATE_AFTER.match(found.after))


def _is_amount(found: Found) -> bool:
    unit = MEASURE.match(found.after) or found.after.startswith((*UNITS, "=", "×", "+", "÷"))
    return bool(unit or _AMOUNT_BEFORE.search(found.before)) and not _DATE_AFTER.match(found.after)


def _compact(found: Found) -> Said:
    return (_say(*found.match.groups()), False) if _is_cued(found) else None


def _months(found: Found) -> Said:
    """2015.09, 09/2027, and a range of them."""
    written = found.match[0]
    pairs = [sorted(pair, key=len, reverse=True) for pair in re.findall(r"(\d+)[./-](\d+)", written)]
    is_plain = len(pairs) > 1 or _is_cued(found) or found.after.startswith(("至", "到", "-", "—", "~"))
    if _is_amount(found) or not (is_plain or len(pairs[0][1]) == 2 or written[4:5] == "/"):
        return None
    return " 到 ".join(_say(*pair) for pair in pairs), False


def _days(found: Found) -> Said:
    """10/01 and 03-15. Without a zero in front or a word for a date, they are a fraction and a range."""
    written = found.match[0]
    pairs = re.findall(r"(\d+)[./-](\d+)", written)
    linked = re.match(r"[至到]\d\d?[./-]\d", found.after) or re.search(r"\d[./-]\d\d?[至到]$", found.before)
    padded = any(part[0] == "0" for pair in pairs for part in (pair[:1] if "." in written else pair))
    # No one writes a fraction that is top-heavy, or a range that runs backwards, at each end of a range.
    odd = "/" in written and (len(pairs) > 1 or linked) and any(int(top) >= int(low) for top, low in pairs)
    cued = _DATE_AFTER.match(found.after) or ("/" in written and _DATE_BEFORE.search(found.before))
    cued = cued or re.search(r"(?:日期|生日|定[在于])[为是:]?$", found.before)
    if _is_amount(found) or found.after.startswith(("月", "日", "号", "时", "赛季")) or is_score(found):
        return None
    return (" 到 ".join(_say("", *pair) for pair in pairs), False) if padded or odd or cued else None


def _clock(found: Found) -> Said:
    def say(time: str, half: str) -> str:
        hour, minute, *second = (
            part.removeprefix("0") or "0" for part in (time if ":" in time else time + ":0").split(":")
        )
        said = _part_of_day(int(hour), half.lower(), found.before) + cardinal(hour, counting=True) + "点"
        for value, name in zip((minute, *second), "分秒", strict=False):
            if value != "0" or (name == "分" and second not in ([], ["0"])):
                said += " " + ("零" if 0 < int(value) < 10 else "") + cardinal(value) + name
        return said

    if is_score(found) and not _TIME_BEFORE.search(found.before):
        return None
    said = " 到 ".join(say(*time) for time in re.findall(_TIME, found.match[0]))
    return (said.removesuffix("分") if found.after.startswith("分") else said), False


def _part_of_day(hour: int, half: str, before: str) -> str:
    if not half or before.endswith(("午", "晚上", "早上", "晨", "晚", "夜里")):
        return ""
    if half == "a":
        return "凌晨" if hour % 12 < 6 else "上午"
    return "中午" if hour == 12 else "下午" if hour % 12 < 7 else "晚上"


_A_MONTH = rf"(?:{_YEAR}[./]{_MONTH}|{_MONTH}/{_YEAR})"
_A_DAY = rf"{_MONTH}[./]{_DAY}"
RULES: tuple[Rule, ...] = (
    (
        rf"(?P<year>[12]\d{{3}})([-/.])(?P<month>{_MONTH})\2(?P<day>{_DAY})(?!\d)(?:T(?=\d\d:))?"
        rf"(?:{TO}(?P<last>(?:{_MONTH}\2)?{_DAY})(?![\d:.]))?",
        _date,
    ),
    (rf"({_DAY})([-/.])({_DAY})\2({_YEAR})(?!\d)", _year_last),
    (rf"({_YEAR})(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(?!\d)", _compact),
    (rf"{_A_MONTH}(?:{TO}{_A_MONTH})?{_END}", _months),
    (rf"(?:{_A_DAY}(?:{TO}{_A_DAY})?|{_MONTH}-{_DAY}){_END}", _days),
    (rf"{_TIME}(?:{TO}{_TIME})?", _clock),
)
