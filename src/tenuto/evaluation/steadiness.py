"""Pitch and level across sentence boundaries."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import parselmouth

from tenuto.audio.samples import Floats

_HOP = 0.01
_SIDE = round(1 / _HOP)  # one second of voiced frames


@dataclass(frozen=True)
class Steadiness:
    pitch_jump_st: float  # between the medians on each side of a boundary, averaged over boundaries
    level_jump_db: float  # likewise, between the means
    level_spread_db: float  # standard deviation of the sentences' levels
    pitch_spread_st: float  # standard deviation of all voiced frames: low is monotony


def voiced_frames(samples: Floats, sample_rate: int) -> tuple[Floats, Floats, Floats]:
    """The time, pitch in Hz and level in dB of each voiced frame, by Praat, which nothing in narration uses."""
    sound = parselmouth.Sound(samples.astype(np.float64), sample_rate)
    pitch, intensity = sound.to_pitch(_HOP, 60, 600), sound.to_intensity(time_step=_HOP)
    hertz = pitch.selected_array["frequency"]
    times = pitch.xs()[hertz > 0]
    return times, hertz[hertz > 0], np.interp(times, intensity.xs(), intensity.values[0]).astype(np.float32)


def steadiness(samples: Floats, sample_rate: int, sentences: Sequence[tuple[float, float]]) -> Steadiness:
    times, hertz, level = voiced_frames(samples, sample_rate)
    pitch = 12 * np.log2(hertz)
    spans = [slice(a, b) for a, b in np.searchsorted(times, sentences) if b > a]
    return Steadiness(
        float(
            np.mean(
                [abs(np.median(pitch[a][-_SIDE:]) - np.median(pitch[b][:_SIDE])) for a, b in pairwise(spans)]
            )
        ),
        float(np.mean([abs(level[a][-_SIDE:].mean() - level[b][:_SIDE].mean()) for a, b in pairwise(spans)])),
        float(np.std([level[span].mean() for span in spans])),
        float(pitch.std()),
    )
