"""Finds where each unit is heard, first in the plan and then, more exactly, in the sound."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.levels import envelope_db, loudest_so_far, silent_hops, true_runs
from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.frames import FRAME, SAMPLE_RATE, Frames
from tenuto.engines.kokoro.planner import Plan
from tenuto.narration.engine import OPENING_SECONDS

Spans = NDArray[np.float64]  # [units, 2]: starts and ends, in frames

_QUIET_ENERGY = 1.5
MIN_PAUSE = 4  # frames; a shorter silence is the closure of a consonant
_HOPS_A_FRAME = 5
_HISS_DB, _SILENT_DB = 37, 40  # under the loudest moment
_OVERRUN = 2  # frames by which a consonant may outlast its plan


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
        if last - first >= MIN_PAUSE:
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
    levels = envelope_db(samples, hop)
    silent = levels <= loudest_so_far(levels, OPENING_SECONDS * SAMPLE_RATE // hop) - _SILENT_DB
    spans = planned * _HOPS_A_FRAME
    for index in range(len(spans) - 1):
        end, start = round(spans[index, 1]), round(spans[index + 1, 0])
        first, last = _longest_run(silent, end - _HOPS_A_FRAME, start + _HOPS_A_FRAME)
        if last > first and (start > end or last - first >= MIN_PAUSE * _HOPS_A_FRAME):
            spans[index, 1], spans[index + 1, 0] = first, last
    (sounding,) = np.nonzero(~silent)
    spans[0, 0], spans[-1, 1] = sounding[0], sounding[-1] + 1
    return (_in_order(spans.clip(sounding[0], sounding[-1] + 1)) * hop).astype(np.int64)


def without_breaths(
    samples: Floats,
    highs: Floats,
    frames: Frames,
    planned: Spans,
    heard: NDArray[np.int64],
    paused: Iterable[int],
) -> NDArray[np.int64]:
    """`heard`, with a breath or rumble on either side of these units' pauses given to the pause.

    A word's own sound is voice, or the hiss of a consonant where the plan has one.
    `highs` is `samples` without its low notes.
    """
    hop, spans = FRAME // _HOPS_A_FRAME, heard.copy()
    hiss = envelope_db(highs, hop) > envelope_db(samples, hop).max() - _HISS_DB
    voiced = frames.voiced()[np.arange(len(hiss)) * 2 // _HOPS_A_FRAME]
    own = np.flatnonzero((hiss | voiced) & ~silent_hops(samples, SAMPLE_RATE)) * hop
    for index in paused:
        (start, end), following = spans[index], spans[index + 1 : index + 2]
        if (following[:, 0] == end).any():
            continue
        if len(word := own[(own >= start) & (own < min(end, (planned[index, 1] + _OVERRUN) * FRAME))]):
            spans[index, 1] = min(end, word[-1] + hop)
        for start, end in following:
            if len(word := own[(own >= start) & (own < end)]):
                spans[index + 1, 0] = max(start, min(word[0], planned[index + 1, 0] * FRAME))
    return spans


def _longest_run(flags: NDArray[np.bool_], start: int, end: int) -> tuple[int, int]:
    """The run of true flags that has most of itself between `start` and `end`, with whatever lies outside."""
    runs = true_runs(flags)
    inside = np.minimum(runs[:, 1], end) - np.maximum(runs[:, 0], start)
    if not len(runs) or inside.max() <= 0:
        return 0, 0
    first, last = runs[inside.argmax()]
    return int(first), int(last)


def _sound_lasts(quiet: NDArray[np.bool_]) -> int:
    """Frames up to the first pause; or to the last sound, if they end before there is one."""
    padded = np.concatenate([quiet, np.ones(MIN_PAUSE, bool)])
    return int(np.lib.stride_tricks.sliding_window_view(padded, MIN_PAUSE).all(axis=1).argmax())


def _in_order(spans: Spans) -> Spans:
    """No unit is empty or overlaps the next, and the first start and last end stay where they are."""
    edges = spans.ravel()
    least = np.arange(1, len(edges) + 1) // 2 * min(0.5, max(edges[-1] - edges[0], 1) / len(edges))
    ordered = np.maximum.accumulate(edges - least).clip(max=max(edges[0], edges[-1] - least[-1]))
    return (ordered + least).reshape(-1, 2)
