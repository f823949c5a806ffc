"""Numbers and amounts, as they are written in English and Chinese instructions."""

import re
from dataclasses import dataclass
from typing import Literal

Measure = Literal["semitones", "decibels", "seconds", "times", "percent"]

_ONES = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen"
    "|seventeen|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_VALUES = {
    **{name: value for value, name in enumerate(_ONES.split("|"))},
    **{name: 10 * value for value, name in enumerate(_TENS.split("|"), 2)},
    **{name: value for value, name in enumerate("零一二三四五六七八九")},
    **{"两": 2, "a": 1, "an": 1, "couple": 2},
}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_BELOW_100 = rf"(?:(?:{_TENS})(?:[ -](?:{_ONES}))?|{_ONES})\b"
COUNT = (
    rf"(?:\d{{1,6}}|(?:{_ONES}|a) hundred(?: (?:and )?{_BELOW_100})?|{_BELOW_100}"
    r"|[一二两三四五六七八九十百零][零一二两三四五六七八九十百千]{0,8})"
)
_NUMBER = (
    rf"\d{{0,6}}\.\d{{1,6}}|\d/[1-9]|{COUNT}(?:点[零一二三四五六七八九]{{1,3}}| and a half|个半)?"
    r"|a couple(?: of)?|(?:a )?half(?: of)?(?: an?)?|(?:a )?quarter(?: of)?(?: an?)?|an?(?= )|半"
)
_UNITS: dict[str, tuple[Measure, float]] = {
    "semi-?tones?|half[ -]?(?:steps?|tones?)|st|半音": ("semitones", 1),
    "whole (?:tones?|steps?)|全音": ("semitones", 2),
    "octaves?|八度": ("semitones", 12),
    "decibels?|dbs?|分贝": ("decibels", 1),
    "milliseconds?|msecs?|ms|毫秒": ("seconds", 0.001),
    "seconds?|secs?|s|秒钟?": ("seconds", 1),
    "minutes?|分钟": ("seconds", 60),
    "times|x|×|倍": ("times", 1),
    "%|per ?cent": ("percent", 1),
    "成": ("percent", 10),
}
_NAMED: dict[str, tuple[Measure, float]] = {
    "twice": ("times", 2),
    "double": ("times", 2),
    "triple": ("times", 3),
    "halve": ("times", 0.5),
    "half": ("times", 0.5),
    "by half": ("percent", 50),
    "by a quarter": ("percent", 25),
    "一半": ("percent", 50),
    "加倍": ("times", 2),
    "翻倍": ("times", 2),
    "双倍": ("times", 2),
    "减半": ("times", 0.5),
    "半个音": ("semitones", 1),
}
_AMOUNT = re.compile(
    r"(?P<to>to |at |(?:到|至|为|成)(?:原来的)? ?)?(?:"
    rf"(?:by |an? )?(?P<sign>[+-])?(?P<number>{_NUMBER})[ -]?个?(?!(?<=[a-z])[a-z])"
    rf"(?P<unit>{'|'.join(_UNITS)})"
    r"(?P<half> and a half|(?<=秒)半)?"
    rf"|百分之(?P<percent>{COUNT})"
    r"|(?:x|×|by a factor of |(?<=[到至为成])(?=\d\.\d)|(?<=to )(?=\d\.\d))(?P<factor>\d{1,3}(?:\.\d{1,6})?)"
    rf"|(?P<named>{'|'.join(_NAMED)}))(?!(?<=[a-z])[a-z'])"
)


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    measure: Measure
    sign: int = 0  # as in "+3 dB"
    final: bool = False  # "to 80%" names the result, where "by 80%" names the change


def amount_at(text: str, at: int) -> tuple[Amount, int] | None:
    """The amount that starts there, and where it ends."""
    if not (match := _AMOUNT.match(text, at)):
        return None
    measure: Measure
    if match["named"]:
        measure, value = _NAMED[match["named"]]
    elif match["percent"]:
        measure, value = "percent", number(match["percent"])
    elif match["factor"]:
        measure, value = "times", number(match["factor"])
    else:
        measure, size = next(unit for names, unit in _UNITS.items() if re.fullmatch(names, match["unit"]))
        value = (number(match["number"]) + (0.5 if match["half"] else 0)) * size
        if match["unit"] == "倍" and value == 1 and not match["to"] and text[match.end() :][:1] != "速":
            value = 2  # 快一倍 is twice as fast
    sign = {"+": 1, "-": -1}.get(match["sign"], 0)
    return Amount(value, measure, sign, final=bool(match["to"])), match.end()


def number(text: str) -> float:
    if text.endswith((" and a half", "个半")):
        return number(text.removesuffix(" and a half").removesuffix("个半")) + 0.5
    if "half" in text or text == "半":
        return 0.5
    if "quarter" in text:
        return 0.25
    if "点" in text:
        whole, decimals = text.split("点")
        return number(whole) + float("." + "".join(str(_VALUES[digit]) for digit in decimals))
    if "/" in text:
        return int(text[0]) / int(text[2])
    if text[-1].isdecimal():
        return float(text)
    total, pending, power = 0, 0, 1
    for word in re.findall("[a-z]+|[^a-z -]", text.removeprefix("a ") if "couple" in text else text):
        if word in _POWERS or word == "hundred":
            power = _POWERS.get(word, 100)
            total, pending = total + (pending or 1) * power, 0
        else:
            pending += _VALUES.get(word, 0)
    # 一百五 is 150, but 一百零五 is 105.
    return total + pending * (power // 10 if text[-2:-1] in ("百", "千") else 1)
