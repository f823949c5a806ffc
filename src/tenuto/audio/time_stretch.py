"""WSOLA: shortens speech without changing its pitch, by overlapping short windows where their waves agree."""

import numpy as np

from tenuto.audio.samples import Floats


def time_stretch(samples: Floats, sample_rate: int, factor: float) -> Floats:
    hop, leeway = sample_rate // 200, sample_rate // 160  # the leeway spans one period of a voice at 80 Hz
    length = round(len(samples) / factor)
    count = length // hop + 2
    source = np.pad(samples, (leeway + hop, leeway + round((2 * factor + 4) * hop)))
    window = np.hanning(2 * hop + 1)[:-1].astype(np.float32)
    result = np.zeros((count + 1) * hop, np.float32)
    start = leeway - hop
    for index in range(count):
        first = round(index * hop * factor)
        near, following = source[first : first + 2 * (leeway + hop)], source[start + hop : start + 3 * hop]
        power = np.correlate(near * near, window)
        start = first + int((np.correlate(near, following * window) / np.sqrt(power + 1e-9)).argmax())
        result[index * hop : (index + 2) * hop] += source[start : start + 2 * hop] * window
    return result[hop : hop + length]
