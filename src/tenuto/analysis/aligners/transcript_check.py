"""What a recogniser makes of a recording, and whether that is the text.

The two are compared as phonemes, so homophones, scripts and ways of writing figures do not count.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Protocol

import numpy as np
from rapidfuzz.distance import Levenshtein

from tenuto.analysis.silences import has_speech
from tenuto.analysis.values import Alignment, Hearing, Rejected
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.language import pronounce
from tenuto.script import Chapter, Language, Paragraph, Script, Unit

STEP = 320  # samples in a listener's frame
# A stretch is wrong when its wrong phonemes outnumber its right ones by this many.
_TOLERANCE: dict[Language, int] = {"en": 4, "zh": 5}
_MAX_WRONG = 0.5  # of all the phonemes
_QUOTED = 8  # units
_NOT_A_SOUND = re.compile(r"[ˈˌːʰ→↗↓↘\W]")


class Recogniser(Protocol):
    """A model that can both recognise and align, from frames that are computed once."""

    local: bool  # a run of its frames describes that stretch of the sound alone, `STEP` samples to a frame

    def listen(self, samples: Floats) -> Floats: ...
    def transcribe(self, frames: Floats) -> str: ...
    def align(self, samples: Floats, units: Sequence[Unit], frames: Floats | None = None) -> Alignment: ...


def hear(listener: Recogniser, samples: Floats) -> Hearing:
    frames = listener.listen(samples)
    if not has_speech(samples):  # Whisper finds words in anything
        return Hearing((), frames)
    text = " ".join(listener.transcribe(frames).split())
    try:
        script = pronounce(Script((Chapter("", (Paragraph(text),)),)))
    except InputError:  # nothing in it can be said
        return Hearing((), frames)
    return Hearing(tuple(unit for sentence in script.sentences() for unit in sentence.units), frames)


def sounds(unit: Unit) -> str:
    """Its phonemes without stress, length or tone, on which recognisers and readers differ."""
    return _NOT_A_SOUND.sub("", unit.phonemes) or "ə"


def check(
    units: Sequence[Unit],
    heard: Sequence[Unit],
    language: Language,
    vouched: Callable[[], bool] = lambda: False,
) -> None:
    """Rejects a text that is not what was heard, as a whole or in one place.

    `vouched` may overrule the recogniser about words that the text has, but not about words that it lacks.
    """
    if not heard:
        raise Rejected("no speech is heard in the recording")
    expected, found = ("".join(map(sounds, each)) for each in (units, heard))
    weights = np.repeat([_weight(unit, language) for unit in units], [len(sounds(unit)) for unit in units])
    excess = worst = wrong = 0.0
    opening, place = (0, 0), (0, 0, 0, 0)
    for tag, first, last, start, end in Levenshtein.opcodes(expected, found).as_list():
        if excess <= 0:
            excess, opening = 0, (first, start)
        if tag == "equal":
            excess -= last - first
            continue
        around = weights[max(0, first - 1) : last + 1]
        errors = (end - start) * around.min() if tag == "insert" else weights[first:last].sum()
        excess, wrong = excess + errors, wrong + errors
        if excess > worst:
            worst, place = excess, (opening[0], last, opening[1], end)
    # A word or two alone are often misheard, so they are allowed a few errors.
    if wrong > max(_MAX_WRONG * weights.sum(), _TOLERANCE[language] / 2):
        raise Rejected(f'the text does not match the recording, which sounds like "{_quote(heard)}"')
    lacking = len(found) - len(expected) >= _TOLERANCE[language]
    if worst >= _TOLERANCE[language] and (lacking or place[0] == place[1] or not vouched()):
        written, said = _quote(_over(units, *place[:2])), _quote(_over(heard, *place[2:]))
        if written and said:
            raise Rejected(f'the text has "{written}" where the recording sounds like "{said}"')
        raise Rejected(
            f'"{written}" is not heard in the recording' if written else f'the text lacks "{said}"'
        )


def _weight(unit: Unit, language: Language) -> float:
    """Of an error in it. A recogniser garbles words of the other language, and we may misread a rare name."""
    return 0.3 if bool(unit.pinyin) != (language == "zh") else 0.5 if unit.guessed else 1.0


def _over(units: Sequence[Unit], start: int, end: int) -> Sequence[Unit]:
    """Those that hold the phonemes from `start` to `end`."""
    ends = list(accumulate(len(sounds(unit)) for unit in units))
    return units[bisect_right(ends, start) : bisect_left(ends, end) + 1] if end > start else ()


def _quote(units: Sequence[Unit]) -> str:
    text = "".join(unit.text if unit.pinyin else f" {unit.text} " for unit in units[:_QUOTED])
    return " ".join(text.split()) + ("…" if len(units) > _QUOTED else "")
