"""How far a speech tokenizer's output moves when the same speech is louder, higher or noisier."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from tenuto.audio.resample import resample_for_judges
from tenuto.audio.samples import Floats

SAMPLE_RATE = 24_000  # at which the changes are made
Tokens = NDArray[np.int64]  # [codebooks, frames]
_PITCH_RANGE = (60, 600)  # Hz


@dataclass(frozen=True)
class MeasuredTokenizer:
    name: str
    sample_rate: int
    encode: Callable[[Floats], Tokens]


class Change(NamedTuple):
    kind: Literal["gain", "pitch", "noise"]
    amount: float

    def __str__(self) -> str:
        unit = {"gain": "dB", "pitch": "st", "noise": "dBFS"}[self.kind]
        return f"{self.kind} {self.amount:{'+' if self.amount else ''}g} {unit}"


# The paper's, and a shift of no semitones, which shows what resynthesis alone does.
CHANGES = (
    *(Change("gain", decibels) for decibels in (-10, -5, 5, 10)),
    *(Change("pitch", semitones) for semitones in (-3, -1, 0, 1, 3)),
    *(Change("noise", level) for level in (-45, -40)),
)


def apply_change(samples: Floats, change: Change, seed: int = 0) -> Floats:
    """The length stays the same. Nothing is clipped, so that a gain is only a gain."""
    if change.kind == "pitch":
        return _shifted(samples, change.amount, seed)
    factor = np.float32(10 ** (change.amount / 20))
    if change.kind == "gain":
        return samples * factor
    return samples + factor * np.random.default_rng(seed).standard_normal(len(samples), np.float32)


def distances(tokenizer: MeasuredTokenizer, original: Floats, versions: list[Floats]) -> NDArray[np.float64]:
    """[versions, codebooks]: the edit distance from the original's tokens, over the longer sequence's length."""
    reference, *others = (
        tokenizer.encode(resample_for_judges([samples], SAMPLE_RATE, tokenizer.sample_rate)).tolist()
        for samples in (original, *versions)
    )
    return np.array([list(map(Levenshtein.normalized_distance, reference, tokens)) for tokens in others])


def _shifted(samples: Floats, semitones: float, seed: int) -> Floats:
    """Praat's overlap-add, which leaves timing and formants where they were."""
    from parselmouth import Sound, praat

    praat.run(f"random_initializeWithSeedUnsafelyButPredictably: {seed}")
    sound = Sound(samples.astype(np.float64), SAMPLE_RATE)
    manipulation = praat.call(sound, "To Manipulation", 0.01, *_PITCH_RANGE)
    tier = praat.call(manipulation, "Extract pitch tier")
    if not praat.call(tier, "Get number of points"):  # a whisper has no pitch to move
        return samples
    praat.call(tier, "Multiply frequencies", 0, sound.duration, 2 ** (semitones / 12))
    praat.call([tier, manipulation], "Replace pitch tier")
    return praat.call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)
