"""Digits as Chinese numerals."""

import re

_DIGITS = str.maketrans("0123456789.", "零一二三四五六七八九点")
_MAX_DIGITS = 16  # digits; 万亿 is the last place with a name in common use


def digits(number: str) -> str:
    """One at a time, as in a year."""
    return number.translate(_DIGITS)


def code(number: str) -> str:
    """One at a time with 幺 for one, as in a telephone number."""
    return digits(number).replace("一", "幺")


def cardinal(number: str, *, counting: bool = False) -> str:
    """`number` may have grouping signs and a point. When `counting` things, a bare 2 is 两."""
    whole, point, fraction = re.sub("[^0-9.]", "", number).partition(".")
    if counting and number == "2":
        return "两"
    if len(whole) > _MAX_DIGITS:
        return digits(whole + point + fraction)
    said = _integer(int(whole or "0"))
    if said.startswith("一十"):
        said = said[1:]
    elif said.startswith(("二百", "二万", "二亿")):
        said = "两" + said[1:]
    return said.replace("二千", "两千") + digits(point + fraction)


def _integer(value: int) -> str:
    for size, name in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if value >= size:
            count, rest = divmod(value, size)
            gap = "零" if rest < size // 10 else ""
            return _integer(count) + name + (gap + _integer(rest) if rest else "")
    return digits(str(value))
