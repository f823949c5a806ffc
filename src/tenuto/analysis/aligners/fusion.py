"""Two aligners' times made into one, as in the prosody-marker paper."""

from collections.abc import Sequence

import numpy as np

from tenuto.analysis.silences import join_neighbours
from tenuto.analysis.values import Alignment, Rejected
from tenuto.script import Unit

MAX_APART = 0.150  # seconds


def fuse(first: Alignment, second: Alignment, units: Sequence[Unit]) -> Alignment:
    """Each boundary is the mean of the two, weighted by confidence. One on which they disagree rejects the clip."""
    apart = np.abs(first.times - second.times).round(3)
    index, edge = divmod(int(apart.argmax()), 2)
    if apart[index, edge] > MAX_APART:
        raise Rejected(
            f"the aligners differ by {apart[index, edge] * 1000:.0f} ms at the {('start', 'end')[edge]} "
            f'of "{units[index].text}"; the limit is {MAX_APART * 1000:.0f} ms'
        )
    weights = [_at_edges(each) for each in (first, second)]
    times = np.average([first.times, second.times], axis=0, weights=weights)
    # Two equal opinions, such as one TextGrid in both places, stand exactly as they are.
    return Alignment(
        join_neighbours(times) if apart.any() else first.times, (first.confidence + second.confidence) / 2
    )


def _at_edges(alignment: Alignment) -> np.ndarray:
    """A boundary is as sure as the two units that share it."""
    padded = np.pad(alignment.confidence, 1, mode="edge") + 1e-6
    shared = (padded[:-1] + padded[1:]) / 2
    return np.column_stack([shared[:-1], shared[1:]])
