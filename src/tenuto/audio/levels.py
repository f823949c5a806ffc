"""How loud a stretch of samples is, and where its sound begins and ends."""

import numpy as np

from tenuto.audio.samples import Floats


def envelope_db(samples: Floats, hop: int) -> Floats:
    """The level of each whole run of `hop` samples, in dB below full scale."""
    runs = samples[: len(samples) // hop * hop].reshape(-1, hop)
    return np.asarray(10 * np.log10(np.square(runs).mean(axis=1) + 1e-12), np.float32)


def sound_edges(samples: Floats, sample_rate: int) -> tuple[int, int]:
    """The first sample of sound and the one after the last. What is 40 dB under the loudest part is silence."""
    hop = sample_rate // 200
    levels = envelope_db(samples, hop)
    (heard,) = np.nonzero(levels > levels.max() - 40)
    return int(heard[0]) * hop, (int(heard[-1]) + 1) * hop


def fade(samples: Floats, opening: int, closing: int) -> Floats:
    """Bring the first and last samples to zero, so that a join cannot click."""
    gain = np.ones(len(samples), np.float32)
    gain[:opening] = np.sin(np.linspace(0, np.pi / 2, opening)) ** 2
    gain[len(gain) - closing :] *= np.cos(np.linspace(0, np.pi / 2, closing + 1)[1:]) ** 2
    return samples * gain


def limit(samples: Floats, sample_rate: int, ceiling: float = 0.97) -> Floats:
    """Turn the gain down smoothly around each peak that would clip."""
    if np.abs(samples).max() <= ceiling:
        return samples
    hop = sample_rate // 200
    peaks = np.pad(np.abs(samples), (2 * hop, 3 * hop - len(samples) % hop)).reshape(-1, hop).max(axis=1)
    # Each run takes the gain that its neighbours need too, so interpolation never rises above a need.
    nearby = np.lib.stride_tricks.sliding_window_view(peaks, 5).max(axis=1)
    gain = np.interp(
        np.arange(len(samples)), (np.arange(len(nearby)) + 0.5) * hop, ceiling / np.maximum(nearby, ceiling)
    )
    return (samples * gain).astype(np.float32)
