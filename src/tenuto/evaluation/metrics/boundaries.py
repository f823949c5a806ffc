"""Pitch and level across sentence boundaries."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import parselmouth

from tenuto.audio.levels import envelope_db
from tenuto.audio.samples import Floats

Span = tuple[float, float]  # seconds

_HOP = 0.01
_SIDE = round(1 / _HOP)  # frames in one second
_MIN_SECONDS = 0.12  # seconds that Praat can analyse


class Boundary(NamedTuple):
    """The jumps at one boundary. A pitch is NaN if one side has no voiced sound."""

    time: float  # the middle of the pause
    # The paper's: the means over the last second of one sentence and the first second of the next.
    pitch_hz: float
    pitch_st: float
    energy_db: float
    # Ours, over one second of voiced frames on each side, so that a closing hiss or a pause does not count.
    voiced_pitch_st: float  # between the medians
    voiced_level_db: float  # between the means


@dataclass(frozen=True)
class Steadiness:
    boundaries: tuple[Boundary, ...]
    level_spread_db: float  # standard deviation of the sentences' levels
    pitch_spread_st: float  # standard deviation of all voiced frames: low is monotony

    @property
    def pitch_jump_st(self) -> float:
        return mean([each.voiced_pitch_st for each in self.boundaries])

    @property
    def level_jump_db(self) -> float:
        return mean([each.voiced_level_db for each in self.boundaries])


def composite(pitch_hz: float, energy_db: float) -> float:
    """The formula that gives every row of the MagpieTTS-LF paper's table."""
    return (pitch_hz / 150 + energy_db / 30) / 2


def mean(values: Sequence[float] | Floats) -> float:
    """Of those that could be measured; NaN if none could."""
    known = np.asarray(values, float)[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan


def standard_error(values: Sequence[float]) -> float:
    known = np.asarray(values, float)[np.isfinite(values)]
    return float(known.std(ddof=1) / len(known) ** 0.5) if len(known) > 1 else np.nan


def voiced_frames(samples: Floats, sample_rate: int) -> tuple[Floats, Floats, Floats]:
    """The time, pitch in Hz and level in dB of each voiced frame, by Praat, which nothing in narration uses."""
    padded = np.pad(samples.astype(np.float64), (0, max(0, round(_MIN_SECONDS * sample_rate) - len(samples))))
    sound = parselmouth.Sound(padded, sample_rate)
    pitch, intensity = sound.to_pitch(_HOP, 60, 600), sound.to_intensity(time_step=_HOP)
    hertz = pitch.selected_array["frequency"]
    times = pitch.xs()[hertz > 0]
    return times, hertz[hertz > 0], np.interp(times, intensity.xs(), intensity.values[0]).astype(np.float32)


def steadiness(samples: Floats, sample_rate: int, sentences: Sequence[Span | None]) -> Steadiness:
    """None stands for a sentence that was not found; the boundaries on each side of it are left out."""
    times, hertz, level = voiced_frames(samples, sample_rate)
    pitch = 12 * np.log2(hertz)

    def voiced(span: Span) -> slice:
        return slice(*np.searchsorted(times, span))

    def energy_db(span: Span) -> float:
        sound = samples[round(span[0] * sample_rate) : round(span[1] * sample_rate)]
        return float(envelope_db(sound, len(sound))[0])

    def boundary(before: Span, after: Span) -> Boundary:
        sides = (max(before[0], before[1] - 1), before[1]), (after[0], min(after[1], after[0] + 1))
        old, new = (mean(hertz[voiced(side)]) for side in sides)
        a, b = voiced(before), voiced(after)
        both = a.stop > a.start and b.stop > b.start
        return Boundary(
            (before[1] + after[0]) / 2,
            abs(new - old),
            float(abs(12 * np.log2(new / old))),
            abs(energy_db(sides[1]) - energy_db(sides[0])),
            float(abs(np.median(pitch[a][-_SIDE:]) - np.median(pitch[b][:_SIDE]))) if both else np.nan,
            abs(mean(level[a][-_SIDE:]) - mean(level[b][:_SIDE])),
        )

    spans = [span and _sounding(samples, sample_rate, span) for span in sentences]
    levels = [each for span in spans if span and np.isfinite(each := mean(level[voiced(span)]))]
    return Steadiness(
        tuple(boundary(before, after) for before, after in pairwise(spans) if before and after),
        float(np.std(levels)) if levels else np.nan,
        float(pitch.std()) if len(pitch) else np.nan,
    )


def _sounding(samples: Floats, sample_rate: int, span: Span) -> Span | None:
    """Without the silence at its ends, which some systems count as part of a sentence."""
    start, hop = round(span[0] * sample_rate), round(_HOP * sample_rate)
    levels = envelope_db(samples[start : round(span[1] * sample_rate)], hop)
    loud = np.flatnonzero(levels > max(levels.max(initial=-200) - 35, -90))
    if not len(loud):
        return None
    return (start + loud[0] * hop) / sample_rate, (start + (loud[-1] + 1) * hop) / sample_rate
