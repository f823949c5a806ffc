"""Measures how loud samples are, and changes that without clicks."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tenuto.audio.samples import Floats

_LIMITER_HOPS_A_SECOND = 200


def envelope_db(samples: Floats, hop: int) -> Floats:
    """The level of each whole run of `hop` samples, in dB below full scale."""
    runs = samples[: len(samples) // hop * hop].reshape(-1, hop)
    return np.asarray(10 * np.log10(np.square(runs).mean(axis=1) + 1e-12), np.float32)


def silent_hops(samples: Floats, sample_rate: int) -> NDArray[np.bool_]:
    """For each 5 ms, whether it is 40 dB or more under the loudest."""
    levels = envelope_db(samples, sample_rate // 200)
    return levels <= levels.max() - 40


def loudest_so_far(levels: Floats, first: int) -> Floats:
    """For each level, the greatest up to it, or among the `first`. What comes later then changes nothing before it."""
    return np.maximum(np.maximum.accumulate(levels), levels[:first].max())


def true_runs(flags: NDArray[np.bool_]) -> NDArray[np.int64]:
    """[runs, 2]: where each run of true flags starts, and the place after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def eased_steps(
    spans: NDArray[np.number], values: ArrayLike, length: int, ease: float
) -> NDArray[np.float64]:
    """A curve that holds each value over its span, and moves to the next across `ease` and any gap."""
    # A span that is marked more strongly than its neighbour keeps its value right to its edge.
    sizes = np.abs(values)
    stronger = sizes[:, None] > np.stack([np.roll(sizes, 1), np.roll(sizes, -1)], axis=1)
    insets = np.minimum(np.where(stronger, 0, ease), np.diff(spans) * 0.3)
    corners = (spans + insets * [1, -1]).ravel()
    progress = np.interp(np.arange(length) + 0.5, corners, np.arange(len(corners)))
    rounded = progress - np.sin(2 * np.pi * progress) / (2 * np.pi)
    return np.interp(rounded, np.arange(len(corners)), np.repeat(values, 2))


def with_gain(samples: Floats, spans: NDArray[np.number], gains_db: ArrayLike, ease: float) -> Floats:
    if not np.any(gains_db):
        return samples
    return (samples * 10 ** (eased_steps(spans, gains_db, len(samples), ease) / 20)).astype(np.float32)


def fade(samples: Floats, opening: int, closing: int) -> Floats:
    """Bring the first and last samples to zero, so that a join cannot click."""
    gain = np.ones(len(samples), np.float32)
    opening, closing = min(opening, len(gain)), min(closing, len(gain))
    gain[:opening] = np.sin(np.linspace(0, np.pi / 2, opening)) ** 2
    gain[len(gain) - closing :] *= np.cos(np.linspace(0, np.pi / 2, closing + 1)[1:]) ** 2
    return samples * gain


def limit(samples: Floats, sample_rate: int, ceiling: float = 0.97) -> Floats:
    """Turn the gain down smoothly around each peak that would clip."""
    if np.abs(samples).max() <= ceiling:
        return samples
    hop = sample_rate // _LIMITER_HOPS_A_SECOND
    peaks = np.pad(np.abs(samples), (2 * hop, 3 * hop - len(samples) % hop)).reshape(-1, hop).max(axis=1)
    # Each run takes the gain that its neighbours need too, so interpolation never rises above a need.
    nearby = np.lib.stride_tricks.sliding_window_view(peaks, 5).max(axis=1)
    gain = np.interp(
        np.arange(len(samples)), (np.arange(len(nearby)) + 0.5) * hop, ceiling / np.maximum(nearby, ceiling)
    )
    return (samples * gain).astype(np.float32)


class Limiter:
    """`limit` for a stream: the samples are the same however they are cut into blocks. It holds back 20 ms."""

    def __init__(self, sample_rate: int, ceiling: float) -> None:
        self._sample_rate, self._ceiling = sample_rate, ceiling
        self._hop = sample_rate // _LIMITER_HOPS_A_SECOND
        self._reach = 3 * self._hop  # of a peak, to each side
        self._held = np.zeros(self._reach, np.float32)  # starts with that much of what has been given out

    def add(self, samples: Floats) -> Floats:
        held = np.concatenate([self._held, samples])
        count = max(0, len(held) // self._hop * self._hop - 2 * self._reach)
        self._held = held[count:].copy()
        return limit(held, self._sample_rate, self._ceiling)[self._reach :][:count]

    def rest(self) -> Floats:
        return limit(self._held, self._sample_rate, self._ceiling)[self._reach :]
