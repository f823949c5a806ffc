"""SSML's say-as, put into words for Mark.say."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from tenuto.documents.ssml.attributes import Attributes, refusal, require, show_value
from tenuto.errors import InputError
from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.dates import MONTHS
from tenuto.language.mandarin import numerals
from tenuto.script import Language, Mark


class _Content(NamedTuple):
    """What a say-as holds. The functions that say one give None if it is not of their kind."""

    text: str
    format: str
    chinese: bool
    british: bool


_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-"), ord("￥"): ord("¥")}
_WHOLE = r"[0-9]{1,3}(?:,[0-9]{3}){1,5}|[0-9]{1,18}"
_SIGNS = {
    ".": ("dot", "点"), ",": ("comma", "逗号"), "-": ("dash", "杠"), "_": ("underscore", "下划线"),
    "/": ("slash", "斜杠"), "\\": ("backslash", "反斜杠"), "@": ("at", "艾特"), "#": ("hash", "井号"),
    "*": ("star", "星号"), "+": ("plus", "加"), "=": ("equals", "等于"), "&": ("and", "和"),
    "%": ("percent", "百分号"), "$": ("dollar", "美元"), ":": ("colon", "冒号"), ";": ("semicolon", "分号"),
    "!": ("exclamation mark", "叹号"), "?": ("question mark", "问号"), "'": ("apostrophe", "撇号"),
    "’": ("apostrophe", "撇号"), "(": ("open bracket", "左括号"), ")": ("close bracket", "右括号"),
}  # fmt: skip
_CURRENCY_CODES = {"USD": "US$", "EUR": "€", "GBP": "£"}
_DATE_FORMATS = ("mdy", "dmy", "ymd", "md", "dm", "ym", "my", "d", "m", "y")
_MAX_CHARACTERS = 200  # characters in anything but a string of characters or digits


def _letter(letter: str) -> str:
    # Alone, these two would be read as the article and the pronoun, which are unstressed.
    return {"A": "A.", "I": "eye"}.get(letter.upper(), letter.upper())


def _join(words: Iterable[str]) -> str:
    """With spaces, except between Chinese characters."""
    return re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", " ".join(words))


def _characters(content: _Content) -> str | None:
    def name(character: str) -> str:
        if character in "0123456789":
            return numerals.digits(character) if content.chinese else numbers.digits(character)
        return _SIGNS[character][content.chinese] if character in _SIGNS else _letter(character)

    if not all(character.isalnum() or character in _SIGNS for character in content.text.replace(" ", "")):
        return None
    return ", ".join(_join(map(name, group)) for group in content.text.split())


def _digits(content: _Content) -> str | None:
    if not re.fullmatch(r"[0-9]++(?:[ ,.-]++[0-9]++)*+", content.text):
        return None
    return _characters(content._replace(text=re.sub("[,-]", " ", content.text)))


def _cardinal(content: _Content) -> str | None:
    match = re.fullmatch(rf"([+-]?)((?:{_WHOLE})(?:\.[0-9]+)?|\.[0-9]+)", _arabic(content.text))
    if not match:
        return None
    if content.chinese:
        return {"": "", "+": "正", "-": "负"}[match[1]] + numerals.cardinal(match[2])
    return {"": "", "+": "plus ", "-": "minus "}[match[1]] + numbers.decimal(match[2], content.british)


def _ordinal(content: _Content) -> str | None:
    match = re.fullmatch(rf"第?({_WHOLE})(?i:st|nd|rd|th|\.)?", _arabic(content.text))
    if not match:
        return None
    number = match[1].replace(",", "")
    return (
        "第" + numerals.cardinal(number) if content.chinese else numbers.ordinal(int(number), content.british)
    )


def _arabic(text: str) -> str:
    """A Roman numeral in digits; anything else as it is."""
    if not re.fullmatch("M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})", text.upper()):
        return text
    sizes = [(1, 5, 10, 50, 100, 500, 1000)["IVXLCDM".index(letter)] for letter in text.upper()]
    return str(sum(-size if size < following else size for size, following in pairwise([*sizes, 0])))


def _telephone(content: _Content) -> str | None:
    match = re.fullmatch(r"(\+?[0-9A-Z ().*#/-]+?)(?:,? ?(?:x|ext\.?|转) ?([0-9]+))?", content.text)
    if not match or not re.search("[0-9]", match[1]):
        return None
    number = (
        re.sub(r"\b(1[0-9]{2})([0-9]{4})([0-9]{4})\b", r"\1 \2 \3", match[1]) if content.chinese else match[1]
    )
    groups = [_characters(content._replace(text=group)) for group in re.findall(r"[0-9A-Z+*#]+", number)]
    if match[2]:
        groups.append(
            ("转" if content.chinese else "extension ") + str(_digits(content._replace(text=match[2])))
        )
    said = ", ".join(map(str, groups))
    return said.replace("一", "幺").replace("zero", "oh" if content.british else "zero")


def _date(content: _Content) -> str | None:
    order = re.sub(r"(.)\1+", r"\1", re.sub("[-/. ]", "", content.format.lower()))  # yyyy-mm-dd is ymd
    if order and order not in _DATE_FORMATS:
        raise refusal("format", content.format, _DATE_FORMATS)
    fields = _date_fields(content, order)
    if fields is None:
        return None
    year, month, day = (fields.get(name, "") for name in "ymd")
    if len(year) > 4 or not 1 <= int(month or 1) <= 12:
        return None
    from calendar import monthrange

    if not 1 <= int(day or 1) <= monthrange(int(year or 0) or 2000, int(month or 1))[1]:
        return None
    if content.chinese:  # in digits where they can be, since the 一 of a written date keeps its first tone
        said = year and (year if len(year) == 4 or month else numerals.digits(year)) + "年"
        return said + (month and f"{int(month)}月") + (day and f"{int(day)}日")
    name, nth = month and MONTHS[int(month) - 1], day and numbers.ordinal(int(day))
    if year:
        year = numbers.two_digits(int(year)) if len(year) == 2 else numbers.year(int(year), content.british)
    words = [f"the {nth} of", name] if name and nth and (content.british or order[:1] == "d") else [name, nth]
    return " ".join(filter(None, [*words, year]))


def _date_fields(content: _Content, order: str) -> dict[str, str] | None:
    text, named = content.text, {}
    for number, month in enumerate(MONTHS, 1):
        text, count = re.subn(rf"(?i)\b(?:{month}|{month[:4]}|{month[:3]})\b", " ", text, count=1)
        if count:
            named["m"] = str(number)
            break
    if re.search(r"[^0-9 ,./年月日号-]", re.sub(r"(?<=[0-9])(?:st|nd|rd|th)|\b(?:of|[Tt]he)\b", "", text)):
        return None
    if labelled := re.findall("([0-9]+) ?([年月日号])", text):
        order = "".join("ymdd"["年月日号".index(label)] for _, label in labelled)
    values = re.findall("[0-9]+", text)
    if len(values) == 1 and len(values[0]) == 8 and len(order or "ymd") == 3:
        order = order or "ymd"
        widths = "".join("(....)" if name == "y" else "(..)" for name in order)
        values = list(re.findall(widths, values[0])[0])
    if not order and values:
        usual = "d" if named else "dm" if content.british else "md"
        if len(values[0]) > 2:
            order = ("yd" if named else "ymd")[: len(values)]
        elif len(values) == 2 and len(values[1]) > 2 and not named:
            order = "my"
        else:
            order = (usual + "y")[: len(values)] if named or len(values) > 1 else ""
    order = order.replace("m", "") if named else order
    if len(order) != len(values) or len(set(order)) != len(order) or not (values or named):
        return None
    return named | dict(zip(order, values, strict=True))


def _time(content: _Content) -> str | None:
    if content.format not in ("", "hms12", "hms24"):
        raise refusal("format", content.format, ["hms12", "hms24"])
    match = re.fullmatch(
        r"([01]?[0-9]|2[0-4])(?:[:.]([0-5][0-9])(:[0-5][0-9])?)? ?(?:([ap])\.? ?(?:m\.?)?)?",
        content.text.lower(),
    )
    if not match or (match[4] and not 1 <= int(match[1]) <= 12):
        return None
    clock = f"{match[1]}:{match[2] or '00'}{match[3] or ''}"
    if content.chinese:
        return {None: "", "a": "上午", "p": "下午"}[match[4]] + str(_as_written(content._replace(text=clock)))
    return _as_written(content._replace(text=clock + (f" {match[4]}m" if match[4] else "")))


def _currency(content: _Content) -> str | None:
    match = re.fullmatch(r"(-?)([^0-9 .-]*) ?([0-9.][0-9.,]*[万亿]?) ?([^0-9 ]*)", content.text)
    if not match or (match[2] and match[4]):
        return _as_written(content)
    minus, sign = match[1] and ("负" if content.chinese else "minus "), match[2] or match[4]
    if sign in ("CNY", "RMB", "JPY"):
        names = ("yen", "日元") if sign == "JPY" else ("yuan", "元")
        amount = _cardinal(content._replace(text=match[3]))
        return amount and minus + _join([amount, names[content.chinese]])
    if not match[2] and sign not in _CURRENCY_CODES:
        return _as_written(content)
    said = _as_written(content._replace(text=_CURRENCY_CODES.get(sign, sign) + match[3]))
    return said and minus + said


def _fraction(content: _Content) -> str | None:
    match = re.fullmatch(r"(?:([0-9]{1,9})[+ ])?([0-9]{1,9})/([0-9]{1,9})", content.text)
    if not match:
        return _as_written(content) if re.fullmatch("[0-9]* ?[¼-¾⅐-⅞]", content.text) else None
    whole, top, bottom = match.groups()
    if content.chinese:
        said = f"{numerals.cardinal(bottom)}分之{numerals.cardinal(top)}"
        return f"{numerals.cardinal(whole)}又{said}" if whole else said
    if int(bottom) < 2:
        return None if whole else f"{numbers.cardinal(int(top))} over {numbers.cardinal(int(bottom))}"
    said = numbers.fraction(int(top), int(bottom), after_whole=bool(whole))
    return f"{numbers.cardinal(int(whole))} {said}" if whole else said


def _as_written(content: _Content) -> str | None:
    """The front end's own words, for the kinds that it knows by sight."""
    from tenuto.language import english, punctuation
    from tenuto.language.mandarin.normalise import find_numbers

    text = content.text
    if content.chinese:
        for number in reversed(list(find_numbers(text))):
            text = text[: number.start] + number.spoken.replace(" ", "") + text[number.end :]
        return text if text != content.text else None
    readings = english.read(text, british=content.british)
    edges = [0, *(edge for reading in readings for edge in (reading.start, reading.end)), len(text)]
    gaps = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    if not re.search(r"[0-9¼-¾⅐-⅞]", text) or any(map(punctuation.unspoken_span, gaps)):
        return None
    words = (word for reading in readings for word in reading.spoken.split())
    return " ".join(_letter(word) if word in ("A", "I") else word for word in words)


# Each kind's words, and an example for messages.
_KINDS: dict[str, tuple[Callable[[_Content], str | None], str]] = {
    "characters": (_characters, "letters, digits and common signs"),
    "digits": (_digits, "digits, as in 2048"),
    "cardinal": (_cardinal, "a number, as in -1,234.5 or XIV"),
    "ordinal": (_ordinal, "a whole number, as in 21 or XIV"),
    "fraction": (_fraction, "a fraction, as in 3/4 or 1+1/2"),
    "date": (_date, 'a real date in the order of its format, as in 2024-03-05 with format="ymd"'),
    "time": (_time, "a time of day, as in 14:05 or 2:05 pm"),
    "telephone": (_telephone, "a number, as in +1 555-0100"),
    "currency": (_currency, "an amount, as in $12.50"),
    "unit": (_as_written, "a number and its unit, as in 5 kg"),
}
_OTHER_NAMES = {
    "spell-out": "characters", "verbatim": "characters", "letters": "characters", "number": "cardinal",
    "number_digit": "digits", "phone": "telephone", "measure": "unit",
}  # fmt: skip
_CENSORED = ("bleep", "expletive")  # to read these as text would say what was meant to be hidden


def say_as(attributes: Attributes, text: str, language: Language, *, british: bool = False) -> Mark:
    written = require("say-as", attributes, "interpret-as").lower()
    kind, form = _OTHER_NAMES.get(written, written), attributes.get("format", "").strip()
    if kind in _CENSORED:
        raise refusal("interpret-as", written, [*_KINDS, "spell-out", "number"])
    if kind not in _KINDS:  # by the standard, it is then read as if it had none
        return Mark()
    if written == "number" and form in ("cardinal", "ordinal", "digits", "telephone"):  # SSML's early drafts
        kind, form = form, ""
    is_plain = form in ("", "characters") or (kind == "telephone" and form.isdigit())  # a country's code
    if not is_plain and kind not in ("date", "time"):
        raise refusal("format", form, [f"no format with {written}"])
    say, example = _KINDS[kind]
    content = _Content(text.translate(_NARROW), form, language == "zh", british)
    if (len(text) > _MAX_CHARACTERS and kind not in ("characters", "digits")) or not (said := say(content)):
        raise InputError(f"{show_value(text)} cannot be said as {written}; use {example}")
    return Mark(say=said)
