"""A Mark's attributes as they are written: reading, checking, combining and writing them."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from tenuto.errors import InputError
from tenuto.script import ATTRIBUTES, NO_MARK, RESPELLINGS, Mark

_NUMBER = re.compile(r"([+-]?(?:\d{1,6}(?:\.\d{0,6})?|\.\d{1,6})) ?([a-z%]*)")
# Each unit's spellings with their sizes, and the format in which it is written.
_UNITS = {
    "": ({"": 1.0}, "{:g}"),
    "st": ({"": 1.0, "st": 1.0}, "{:+g}st"),
    "dB": ({"": 1.0, "db": 1.0}, "{:+g}dB"),
    "x": ({"": 1.0, "x": 1.0, "%": 0.01}, "{:g}"),
    "s": ({"ms": 0.001, "s": 1.0}, "{:g}s"),
}
NAMES = tuple(ATTRIBUTES)
_TEXTS = tuple(name for name, each in ATTRIBUTES.items() if not each.limits)


def mark_from(attributes: Iterable[tuple[str, str]]) -> Mark:
    """Pairs such as ("pitch", "+4st") and ("emphasis", ""). The caller adds the place to any InputError."""
    found: dict[str, float | str] = {}
    for written, value in attributes:
        name = written.lower()
        if name not in NAMES:
            near = "".join(f"did you mean {match}? " for match in get_close_matches(name, NAMES, 1))
            raise InputError(f"there is no mark called {written!r}; {near}use {', '.join(NAMES)}")
        if name in found:
            raise InputError(f"{name} is given twice; keep one")
        if name in _TEXTS and not value.strip():
            raise InputError(f'{name} needs a value, as in {name}="…"')
        found[name] = value.strip() if name in _TEXTS else _number(name, value)
    if len(found.keys() & RESPELLINGS) > 1:
        raise InputError("say, ipa and pinyin each set the pronunciation; keep one")
    return validate(Mark(**found))  # type: ignore[arg-type]


def _number(name: str, written: str) -> float:
    attribute = ATTRIBUTES[name]
    sizes, _ = _UNITS[attribute.unit]
    value = unicodedata.normalize("NFKC", written).strip().lower().replace("−", "-")
    if value in attribute.words:
        return attribute.words[value]
    match = _NUMBER.fullmatch(value)
    # A signed factor, as in rate=+10%, is a change and not a factor; a zero needs no unit.
    if (
        not match
        or (match[2] not in sizes and float(match[1]))
        or (attribute.unit == "x" and value[0] == "+")
    ):
        raise InputError(f"{name}={' '.join(written.split())} is not understood; use {attribute.allowed}")
    return round(float(match[1]) * sizes.get(match[2], 1), 6)


def validate(mark: Mark) -> Mark:
    for name, attribute in ATTRIBUTES.items():
        value, limits = getattr(mark, name), attribute.limits
        if limits and value is not None and not limits[0] <= round(value, 6) <= limits[1]:
            shown = _UNITS[attribute.unit][1].format(value)
            raise InputError(f"{name}={shown} is out of range; use {attribute.allowed}")
    return mark


def respells(mark: Mark) -> bool:
    return any(getattr(mark, name) for name in RESPELLINGS)


def combine(outer: Mark, inner: Mark) -> Mark:
    """Amounts add up or multiply; for everything else the inner mark has the last word."""
    values = []
    for name, attribute in ATTRIBUTES.items():
        around, value = getattr(outer, name), getattr(inner, name)
        if attribute.kind == "sum":
            value += around
        elif attribute.kind == "product":
            value *= around
        elif attribute.kind != "respelling" and value == getattr(NO_MARK, name):
            value = around
        values.append(value)
    return Mark(*values)


def write(mark: Mark) -> str:
    """What goes between a span's braces."""
    parts = []
    for name, attribute in ATTRIBUTES.items():
        if (value := getattr(mark, name)) == getattr(NO_MARK, name):
            continue
        if name in _TEXTS:
            plain = re.fullmatch(r"[\w.-]+", value)
            text = value if plain else '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        elif attribute.unit == "s":
            text = f"{value * 1000:g}ms"
        else:
            named = (word for word, amount in attribute.words.items() if amount == value)
            text = next(named, _UNITS[attribute.unit][1].format(value))
        parts.append(f"{name}={text}" if text else name)
    return " ".join(parts)
