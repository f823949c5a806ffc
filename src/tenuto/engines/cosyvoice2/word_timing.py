"""Finds when each unit is said. The model has no durations, so they come from its attention and the sound."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.levels import silent_hops, true_runs
from tenuto.audio.samples import Floats
from tenuto.engines.cosyvoice2.features import SAMPLE_RATE, TOKEN_RATE

_HEADS = 3
_MIN_CLARITY = 0.15  # a head that attends to nothing but the unit being said would score nearly 1
_HOP = SAMPLE_RATE // 200  # of `silent_hops`
_MIN_PAUSE = 24  # hops; a shorter silence may be the closure of a consonant
_REACH = 40  # hops by which a boundary may move to meet a pause


@dataclass(frozen=True)
class Path:
    starts: NDArray[np.int64]  # the token at which each unit starts
    reached: int  # units that attention came to, in order


def follow(attention: Floats) -> Path | None:
    """`attention` is [tokens, heads, units]. None if no head moves along the text as the speech goes on."""
    tokens, _, units = attention.shape
    if tokens < units:
        return None
    centred = attention - attention.mean(axis=0)  # so that a head which rests on one word scores nothing
    clarity = _totals(centred)[-1].max(axis=1) / tokens
    best = np.argsort(-clarity)[:_HEADS]
    best = best[clarity[best] >= _MIN_CLARITY]
    if not len(best):
        return None
    totals = _totals(centred[:, best].mean(axis=1))
    starts, unit = np.zeros(units, np.int64), units - 1
    for token in range(tokens - 1, 0, -1):
        if unit and totals[token - 1, unit - 1] >= totals[token - 1, unit]:
            starts[unit], unit = token, unit - 1
    return Path(starts, int(totals[-1].argmax()) + 1)


def _totals(scores: Floats) -> Floats:
    """The best sum of a path that starts at the first unit, and at each token stays or moves on by one."""
    totals = np.full_like(scores, -np.inf)
    totals[0, ..., 0] = scores[0, ..., 0]
    for token in range(1, len(scores)):
        last = totals[token - 1]
        totals[token] = last
        np.maximum(last[..., 1:], last[..., :-1], out=totals[token, ..., 1:])
        totals[token] += scores[token]
    return totals


def spans(samples: Floats, path: Path | None, seconds: NDArray[np.float64]) -> NDArray[np.int64]:
    """Each unit's first sample and the one after its last. `seconds` are their likely lengths."""
    silent = silent_hops(samples, SAMPLE_RATE)
    (sounding,) = np.nonzero(~silent)
    first, last = sounding[0], sounding[-1] + 1
    if path:
        cuts = path.starts[1:] * (SAMPLE_RATE / TOKEN_RATE / _HOP)
    else:
        cuts = first + (last - first) * np.cumsum(seconds)[:-1] / seconds.sum()
    gaps = np.stack([cuts, cuts], axis=1)
    pauses = first + true_runs(silent[first:last])
    for start, end in sorted(pauses, key=lambda pause: pause[1] - pause[0]):  # the longest has the last say
        if end - start >= _MIN_PAUSE and len(cuts):
            nearest = np.abs(cuts - (start + end) / 2).argmin()
            if start - _REACH <= cuts[nearest] <= end + _REACH:
                gaps[nearest] = start, end
    edges = np.r_[first, gaps.ravel(), last].clip(first, last) * _HOP
    # No unit is empty or overlaps the next.
    least = np.arange(1, len(edges) + 1) // 2 * min(2 * _HOP, (last - first) * _HOP // len(seconds))
    edges = np.maximum.accumulate(edges - least).clip(max=edges[-1] - least[-1]) + least
    return edges.astype(np.int64).reshape(-1, 2)
