"""From the words of one clause to the one change that they ask for."""

from dataclasses import dataclass, replace

from tenuto.errors import InputError
from tenuto.instructions.amounts import Amount, Measure
from tenuto.instructions.vocabulary import Kind, Word
from tenuto.script import Mark

# With no amount: a little, plainly and much; first upwards, then downwards.
_STEPS = {
    "pitch": ((1.5, 3, 6), (-1.5, -3, -6)),
    "volume": ((3, 5, 9), (-3, -5, -9)),
    "length": ((1.2, 1.4, 1.8), (0.85, 0.7, 0.55)),
    "rate": ((1.1, 1.2, 1.45), (0.9, 0.8, 0.65)),
    "emphasis": ((0.5, 1, 1.5), (-0.5, -1, -1.5)),
    "contour": ((3, 6, 9), (-3, -6, -9)),
    "whisper": ((0.5, 1, 1), (0.75, 0.5, 0.25)),
    "pause": ((0.8, 1, 2), (0.3, 0.25, 0.15)),  # long and short ones
}
_PAUSES = (0.25, 0.5, 1)
_MEASURED: dict[Measure, tuple[str, ...]] = {
    "semitones": ("pitch", "contour"),
    "decibels": ("volume",),
    "seconds": ("pause",),
    "times": ("length", "rate"),
    "percent": ("length", "rate"),
}
_EXAMPLES = {
    "pitch": "3 semitones higher",
    "contour": "rise by 4 semitones at the end",
    "volume": "6 dB louder",
    "length": "twice as long",
    "rate": "20% faster",
    "pause": "pause for 500 ms after the first word",
    "whisper": "whisper the first word slightly",
    "emphasis": "stress the first word strongly",
}
_ACTIONS = ("noun", "verb", "adjective", "direction")


@dataclass(frozen=True, slots=True)
class Effect:
    attribute: str
    value: float
    words: tuple[Word, ...]
    side: int | None = None  # of a pause, as in Word.sign
    borrowed: bool = False  # its verb is that of the clause before

    @property
    def mark(self) -> Mark:
        return Mark(**{self.attribute: round(float(self.value), 3)})  # type: ignore[arg-type]

    def has(self, *kinds: Kind) -> bool:
        return any(word.kind in kinds for word in self.words)

    def says(self, *texts: str) -> bool:
        return any(word.text in texts for word in self.words)


def effect_of(words: list[Word], earlier: Effect | None) -> Effect | None:
    """None if the words do not add up to exactly one change. A misfitting amount is an InputError."""
    if any(word.text == "into" for word in words):  # "turn it into a question" is not about volume
        words = [word for word in words if word.text != "turn"]
    if words and words[0].text == "tone" and any(word.text == "down" for word in words):
        words = [Word("verb", ("emphasis",), -1, "tone down"), *words[1:]]
    effect = _effect(words)
    kinds = {word.kind for word in words}
    if effect and earlier and not kinds & {"noun", "amount", "end"} and earlier.says("volume", "音量"):
        # "Raise the volume of A and lower B" is not about pitch.
        verbs = [word for word in words if word.kind == "verb" or word is words[0]]
        if any(word.attributes[:2] == ("pitch", "volume") for word in verbs):
            return _effect([*words, Word("noun", ("volume",), text="volume")])
    if effect or not earlier or kinds & {"verb", "adjective", "direction", "more"}:
        return effect
    if not kinds & {"noun", "side", "amount"}:
        return None
    # "… and before B", "… and B by 2 dB", "… and the volume": the rest is as in the clause before.
    lent = [word for word in earlier.words if word.kind not in {*kinds, "filler"}]
    effect = _effect(lent + words)
    return effect and replace(effect, borrowed=True)


def _effect(words: list[Word]) -> Effect | None:
    def of(*kinds: Kind) -> list[Word]:
        return [word for kind in kinds for word in words if word.kind == kind]

    if any(len(of(kind)) > 1 for kind in ("verb", "adjective", "direction", "amount")):
        return None
    if len({word.text for word in of("noun")}) < len(of("noun")) or _spans_a_comma(words):
        return None
    degrees, sides = {word.sign for word in of("degree")}, {word.sign for word in of("side")}
    signs = {word.sign for word in words if word.kind in _ACTIONS} - {0}
    amount = next((word.amount for word in words if word.amount), None)
    if len(degrees) > 1 or len(sides) > 1 or len(signs) > 1:
        return None

    meanings = [word.attributes for word in of("verb", "adjective", "noun", "side") if word.attributes]
    if of("end"):
        meanings.append(("contour", "pause"))
    if not meanings and amount and len(named := _MEASURED[amount.measure]) == 1 + ("pitch" in named):
        meanings = [named]
    fitting = [name for name in (meanings[0] if meanings else ()) if all(name in each for each in meanings)]
    if not fitting or (fitting[0] == "pause" and not (amount or of("noun"))):
        return None
    measured = [name for name in fitting if not amount or name in _MEASURED[amount.measure]]
    if not measured or (measured[0] == "pause" != fitting[0]):
        if any(word.text == "," for word in words):  # "louder, +2 semitones" is two changes
            return None
        raise _misfit(fitting[0])
    attribute, sign, degree = measured[0], sum(signs), sum(degrees)

    less = any(word.sign < 0 for word in of("more"))
    if attribute == "pause":
        if less or of("direction") or (amount and any(word.text.endswith("er") for word in of("adjective"))):
            return None  # a marked pause is the whole silence, and not a change to it
        value = _STEPS["pause"][sign < 0][degree + 1] if sign else _PAUSES[degree + 1]
        side = 1 if of("end") and not sides else next(iter(sides), None)
        value = amount.value * (amount.sign or 1) if amount else value
        return Effect(attribute, value, tuple(words), side)
    if not sign and (of("more") or attribute == "emphasis"):
        sign = 1
    sign = -sign if less else sign
    if amount:
        found = _measure(attribute, amount, sign, alike=any(word.text == "as" for word in words))
        return None if found is None else Effect(attribute, found, tuple(words))
    return Effect(attribute, _STEPS[attribute][sign < 0][degree + 1], tuple(words)) if sign else None


def _spans_a_comma(words: list[Word]) -> bool:
    """ "Louder, by 6 dB" is one change, but "raise it, louder" is two."""
    acting = [at for at, word in enumerate(words) if word.kind in _ACTIONS]
    return bool(acting) and any(word.text == "," for word in words[acting[0] : acting[-1]])


def _measure(attribute: str, amount: Amount, sign: int, *, alike: bool) -> float | None:
    if amount.sign * sign < 0:
        return None
    sign, value = sign or amount.sign, amount.value
    if amount.measure in ("semitones", "decibels"):
        return sign * value if sign else None
    if amount.measure == "percent":
        value /= 100
        if sign and not (amount.final or alike):
            return 1 + sign * value
    if alike and value:  # "half as long", "twice as slow"
        return value ** (sign or 1)
    if sign < 0 and value > 1 and not amount.final:
        return 1 / value
    if sign * (value - 1) < 0:
        raise _misfit(attribute)
    return value


def _misfit(attribute: str) -> InputError:
    return InputError(f'that amount does not fit a change of {attribute}; write "{_EXAMPLES[attribute]}"')
