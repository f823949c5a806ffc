"""Whether a sentence ends by rising."""

import numpy as np

from tenuto.audio.samples import Floats
from tenuto.evaluation.metrics.boundaries import voiced_frames

_END_FRAMES = 8  # of 10 ms
_AUDIBLE_DB = 25  # under the loudest; in weaker sound a pitch tracker follows hiss and creak


def final_rise(samples: Floats, sample_rate: int) -> float:
    """Semitones from the median pitch of one sentence to that of its last voiced sound."""
    _, hertz, levels = voiced_frames(samples, sample_rate)
    heard = hertz[levels > levels.max() - _AUDIBLE_DB]
    return float(12 * np.log2(np.median(heard[-_END_FRAMES:]) / np.median(heard)))
