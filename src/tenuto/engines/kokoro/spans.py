"""Finds where each unit is heard, first in the plan and then, more exactly, in the sound."""

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.levels import silent_hops
from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.planner import Plan
from tenuto.engines.kokoro.stages import FRAME, SAMPLE_RATE

Spans = NDArray[np.float64]  # [units, 2]: starts and ends, in frames

_QUIET_ENERGY = 1.5
SHORTEST_PAUSE = 4  # frames; a shorter silence is the closure of a consonant
_HOPS_A_FRAME = 5


def planned_spans(plan: Plan, tokens: NDArray[np.int64]) -> Spans:
    """`tokens` holds each unit's first token and the one after its last."""
    # Kokoro's durations are off by one: a phoneme is heard during the frames of the token before it.
    spans = plan.edges[tokens - 1].astype(np.float64)
    spans[:-1, 1] = spans[1:, 0] = (spans[:-1, 1] + spans[1:, 0]) / 2
    # A silence lies somewhere in the tokens from one unit's last phoneme up to the next one's first.
    between = plan.edges[np.stack([tokens[:-1, 1] - 1, tokens[1:, 0]], axis=1)]
    quiet = plan.frames.energy.reshape(-1, 2).mean(axis=1) < _QUIET_ENERGY
    for index, (start, end) in enumerate(between):
        first, last = _longest_run(quiet, start, end)
        if last - first >= SHORTEST_PAUSE:
            spans[index, 1], spans[index + 1, 0] = first, last
    opening, closing = plan.edges[tokens[0, 0]], plan.edges[tokens[-1, 1] - 1]
    spans[0, 0] = opening - _sound_lasts(quiet[plan.edges[tokens[0, 0] - 1] : opening][::-1])
    spans[-1, 1] = closing + _sound_lasts(
        quiet[closing : plan.edges[min(tokens[-1, 1] + 1, len(plan.edges) - 1)]]
    )
    return _in_order(spans)


def heard_spans(samples: Floats, planned: Spans) -> NDArray[np.int64]:
    """In samples. Each edge that meets a silence is moved to where that silence really is."""
    hop = FRAME // _HOPS_A_FRAME
    silent = silent_hops(samples, SAMPLE_RATE)
    spans = planned * _HOPS_A_FRAME
    for index in range(len(spans) - 1):
        end, start = round(spans[index, 1]), round(spans[index + 1, 0])
        first, last = _longest_run(silent, end - _HOPS_A_FRAME, start + _HOPS_A_FRAME)
        if last > first and (start > end or last - first >= SHORTEST_PAUSE * _HOPS_A_FRAME):
            spans[index, 1], spans[index + 1, 0] = first, last
    (sounding,) = np.nonzero(~silent)
    spans[0, 0], spans[-1, 1] = sounding[0], sounding[-1] + 1
    return (_in_order(spans.clip(sounding[0], sounding[-1] + 1)) * hop).astype(np.int64)


def _longest_run(flags: NDArray[np.bool_], start: int, end: int) -> tuple[int, int]:
    """The run of true flags that has most of itself between `start` and `end`, with whatever lies outside."""
    runs = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    inside = np.minimum(runs[:, 1], end) - np.maximum(runs[:, 0], start)
    if not len(runs) or inside.max() <= 0:
        return 0, 0
    first, last = runs[inside.argmax()]
    return int(first), int(last)


def _sound_lasts(quiet: NDArray[np.bool_]) -> int:
    """Frames up to the first pause; or to the last sound, if they end before there is one."""
    padded = np.concatenate([quiet, np.ones(SHORTEST_PAUSE, bool)])
    return int(np.lib.stride_tricks.sliding_window_view(padded, SHORTEST_PAUSE).all(axis=1).argmax())


def _in_order(spans: Spans) -> Spans:
    """No unit is empty or overlaps the next, and the first start and last end stay where they are."""
    edges = spans.ravel()
    least = np.arange(1, len(edges) + 1) // 2 * min(0.5, max(edges[-1] - edges[0], 1) / len(edges))
    ordered = np.maximum.accumulate(edges - least).clip(max=max(edges[0], edges[-1] - least[-1]))
    return (ordered + least).reshape(-1, 2)
