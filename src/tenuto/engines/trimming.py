"""Cuts a model's output down to its speech."""

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.levels import fade
from tenuto.audio.samples import Floats
from tenuto.narration.engine import Take


def trim(samples: Floats, spans: NDArray[np.int64], sample_rate: int, fault: str | None = None) -> Take:
    """Keeps, and fades, 20 ms before the first unit and 125 ms after the last. `spans` are in samples."""
    # A quicker release cuts the voice's decay, and lowers predicted MOS.
    attack, release = sample_rate // 50, sample_rate // 8
    first, last = int(spans[0, 0]), int(spans[-1, 1])
    start, end = max(0, first - attack), min(len(samples), last + release)
    faded = fade(samples[start:end], max(first - start, attack // 4), max(end - last, attack))
    return Take(faded, tuple(map(tuple, (spans - start).tolist())), fault)
