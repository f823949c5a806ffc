"""95% confidence intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """The ends are NaN where there is too little to tell them from."""

    mean: float
    low: float
    high: float

    def text(self, places: int = 2, scale: float = 1) -> str:
        mean, low, high = (f"{each * scale:.{places}f}" for each in self)
        return mean if math.isnan(self.low) else f"{mean} ({low} to {high})"


def mean_interval(values: Sequence[float]) -> Estimate:
    """Student's, for independent values."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(mean, math.nan, math.nan)
    return _around(mean, float(np.var(values, ddof=1)) / len(values), len(values) - 1)


def crossed_interval(
    values: Sequence[float], listeners: Sequence[str], texts: Sequence[str], scale: tuple[float, float]
) -> Estimate:
    """For answers that share listeners and texts, and so are not independent. `scale` is the least and most possible.

    The variance is the sum of those clustered by each, less that clustered by both, and never less than either.
    """
    mean, freedom = float(np.mean(values)), min(len({*listeners}), len({*texts})) - 1
    if freedom < 1:
        return Estimate(mean, math.nan, math.nan)
    residuals = np.subtract(values, mean) / len(values)

    def clustered(groups: Sequence[object]) -> float:
        numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
        sums = np.bincount([numbers[group] for group in groups], residuals)
        return float(sums @ sums) * len(sums) / (len(sums) - 1)

    each = clustered(listeners), clustered(texts)
    variance = max(*each, sum(each) - clustered([*zip(listeners, texts, strict=True)]))
    _, low, high = _around(mean, variance, freedom)
    # Answers that all agree show no variance, yet this share of others could have been missed.
    unseen = 1 - 0.025 ** (1 / len(values))
    low, high = min(low, mean - unseen * (mean - scale[0])), max(high, mean + unseen * (scale[1] - mean))
    return Estimate(mean, max(low, scale[0]), min(high, scale[1]))


def _around(mean: float, variance: float, freedom: int) -> Estimate:
    half = float(stdtrit(freedom, 0.975)) * variance**0.5
    return Estimate(mean, mean - half, mean + half)
