"""SSML's attribute values as Marks. The caller adds the place to any InputError."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from tenuto.errors import InputError
from tenuto.marks.attributes import combine, mark_from, validate
from tenuto.script import Language, Mark

Attributes = Mapping[str, str]

_PITCHES = {"x-low": -4, "low": -2, "medium": 0, "default": 0, "high": 2, "x-high": 4}
_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1, "default": 1, "fast": 1.25, "x-fast": 1.6}
_VOLUMES = {"x-soft": -12, "soft": -6, "medium": 0, "default": 0, "loud": 4, "x-loud": 8}
_STRENGTHS = {"none": 0, "x-weak": 0.1, "weak": 0.3, "medium": 0.6, "strong": 1.0, "x-strong": 1.5}
_LEVELS = ("none", "reduced", "moderate", "strong")
_ALPHABETS = ("ipa", "pinyin", "x-pinyin", "x-amazon-pinyin")

# Built-in voices: the first woman and man of each accent.
_BY_GENDER = {
    "female": {"en": "viola", "en-gb": "celesta", "zh": "pipa"},
    "male": {"en": "reed", "en-gb": "tabor", "zh": "sheng"},
}

_AMOUNT = re.compile(r"([+-]?)([0-9]{1,6}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})([a-z%]*)")
_TARGET = re.compile(r"\( *+([0-9]{1,3}(?:\.[0-9]{1,6})?)% *+,([^(),]*+)\)[ ,]*+")
_LATE = 50  # percent; a movement that starts here or later is taken for a final one


def show_value(value: str) -> str:
    return '"' + " ".join(value[:40].split()) + ("…" if len(value) > 40 else "") + '"'


def refusal(name: str, value: str, allowed: Iterable[str]) -> InputError:
    return InputError(f"{name}={show_value(value)} is not supported; use {', '.join(allowed)}")


def require(element: str, attributes: Attributes, name: str) -> str:
    if not (value := attributes.get(name, "").strip()):
        raise InputError(f'<{element}> has no {name}; add {name}="…"')
    return value


def _amount(value: str) -> tuple[bool, float, str | None]:
    """Whether it has a sign, its size, and its unit, which is None if it is no number."""
    match = _AMOUNT.fullmatch(value.strip().lower())
    return (bool(match[1]), float(match[1] + match[2]), match[3]) if match else (False, math.nan, None)


# These three give the change from `outer`: spans accumulate, but a label is a level of the voice itself.
def _pitch(value: str, outer: float) -> float:
    if value.strip() in _PITCHES:
        return _PITCHES[value.strip()] - outer
    signed, size, unit = _amount(value)
    if unit == "st" or (size == 0 and unit in ("%", "hz") and (signed or unit == "%")):
        return size
    if unit == "%" and signed and size > -100:
        return 12 * math.log2(1 + size / 100)
    raise refusal("pitch", value, ["-12st to +12st", "-50% to +100% with a sign", *_PITCHES])


def _rate(value: str, outer: float) -> float:
    if value.strip() in _RATES:
        return _RATES[value.strip()] / outer
    signed, size, unit = _amount(value)
    if unit == "%" and (signed or not size):  # cloud services' tools write 0% for no change
        return 1 + size / 100
    if unit in ("%", "") and not signed:
        return (size / 100 if unit else size) / outer
    raise refusal("rate", value, ["50% to 200%", "-50% to +100%", *_RATES])


def _volume(value: str, outer: float) -> float:
    if value.strip() in _VOLUMES:
        return _VOLUMES[value.strip()] - outer
    signed, size, unit = _amount(value)
    if unit == "db":
        return size
    if unit == "%" and signed and size > -100:
        return 20 * math.log10(1 + size / 100)
    raise refusal("volume", value, ["-24dB to +12dB", *_VOLUMES])


class Contour(NamedTuple):
    level: float  # semitones above the text around it
    movement: float
    is_late: bool  # otherwise it is a final movement only on a single word


def contour(value: str, outer: float = 0) -> Contour:
    """Targets that hold a level and then move one way, which is all that a Mark can say."""
    targets = sorted((float(at), _pitch(to, outer)) for at, to in _TARGET.findall(value) if float(at) <= 100)
    moves = [(at, after - before) for (at, before), (_, after) in pairwise(targets) if after != before]
    if not targets or _TARGET.sub("", value).strip() or len({size > 0 for _, size in moves}) > 1:
        raise refusal("contour", value, ['one final rise or fall, as in "(80%,+0st) (100%,+5st)"'])
    return Contour(targets[0][1], targets[-1][1] - targets[0][1], not moves or moves[0][0] >= _LATE)


def prosody(attributes: Attributes, outer: Mark) -> Mark:
    """The mark that, nested in `outer`, gives what the attributes ask for."""
    mark = Mark(
        pitch=_pitch(attributes.get("pitch", "+0st"), outer.pitch),
        rate=_rate(attributes.get("rate", "+0%"), outer.rate),
        volume=_volume(attributes.get("volume", "+0dB"), outer.volume),
    )
    if "contour" in attributes:  # by the standard, it takes the place of pitch
        level, movement, _ = contour(attributes["contour"], outer.pitch)
        mark = replace(mark, pitch=level, contour=movement)
    try:
        validate(combine(outer, mark))
    except InputError as error:
        is_nested = (outer.pitch, outer.volume, outer.rate) != (0, 0, 1)
        raise InputError(f"with the elements around it, {error}" if is_nested else str(error)) from None
    return mark


def pause(attributes: Attributes) -> float:
    """The seconds of a break."""
    strength = attributes.get("strength", "medium").strip()
    if strength not in _STRENGTHS:
        raise refusal("strength", strength, _STRENGTHS)
    if "time" not in attributes:
        return _STRENGTHS[strength]
    _, size, unit = _amount(attributes["time"])
    seconds = size / 1000 if unit == "ms" else size
    if (unit not in ("ms", "s") and size) or not 0 <= seconds <= 30:
        raise refusal("time", attributes["time"], ["0ms to 30s, with ms or s"])
    return seconds


def emphasis(attributes: Attributes) -> Mark:
    level = attributes.get("level", "moderate").strip()
    if level not in _LEVELS:
        raise refusal("level", level, _LEVELS)
    return mark_from([("emphasis", level)])


def voice(attributes: Attributes) -> Mark:
    """A name wins over a gender, whose voice waits for the text's language."""
    if "name" not in attributes and attributes.keys() & {"xml:lang", "gender"}:
        if (asked := attributes.get("gender", "").strip().lower()) not in ("", "neutral", *_BY_GENDER):
            raise refusal("gender", asked, [*_BY_GENDER, "neutral"])
        return Mark()
    name = require("voice", attributes, "name")
    if not re.fullmatch(r"[\w-]+", name):  # never a path: a document must not make us open a file
        raise refusal("name", name, ["one name from `tenuto voices`"])
    return Mark(voice=name)


def gender(attributes: Attributes) -> str | None:
    """Of a voice element, if that is what chooses the voice."""
    asked = attributes.get("gender", "").strip().lower()
    return asked if asked in _BY_GENDER and "name" not in attributes else None


def voice_of(gender: str, language: Language, *, british: bool) -> Mark:
    return Mark(voice=_BY_GENDER[gender]["en-gb" if british and language == "en" else language])


def sub(attributes: Attributes) -> Mark:
    return Mark(say=" ".join(require("sub", attributes, "alias").split()))


def phoneme(attributes: Attributes) -> Mark:
    sounds = require("phoneme", attributes, "ph")
    alphabet = attributes.get("alphabet", "ipa").strip().lower()
    if alphabet not in _ALPHABETS:
        raise refusal("alphabet", alphabet, _ALPHABETS)
    if alphabet == "ipa":
        return Mark(ipa=sounds)
    # Services part syllables with a hyphen or with nothing, and some write the neutral tone as 0.
    parted = re.sub(r"(?<=[0-9])|[-']", " ", sounds.replace("0", "5"))
    return Mark(pinyin=" ".join(parted.split()))
