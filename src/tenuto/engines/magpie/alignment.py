"""Reads a take's attention: where each unit is heard, and whether the text was said once, in order, to its end."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.levels import silent_hops
from tenuto.audio.samples import Floats
from tenuto.engines.magpie.generation import Decoded, Ending
from tenuto.engines.trimming import trim
from tenuto.narration.engine import Take

Places = NDArray[np.int64]

_ASTRAY = 3  # tokens from the path, at which a step is saying something else
_WORD = 4  # voiced tokens: fewer than this astray are taken for noise in the attention
_HOP = 200  # a second, in `silent_hops`
_GAP = 16  # hops of silence that are more than a stop's closure
_STOP = 50  # hops of silence that no word has inside it, so that what lies beyond may be cut off


def path(attention: Floats, first: int) -> Places:
    """Each step's token on the likeliest path that never goes back, and never into the history."""
    scores = np.log(np.nan_to_num(attention[:, first:]) + 1e-6, dtype=np.float64)
    for step in range(1, len(scores)):
        scores[step] += np.maximum.accumulate(scores[step - 1])
    places, limit = np.empty(len(scores), np.int64), scores.shape[1]
    for step in reversed(range(len(scores))):
        places[step] = scores[step, :limit].argmax()
        limit = int(places[step]) + 1
    return places + first


def faults(decoded: Decoded, voiced: Sequence[bool], first: int, reach: int) -> dict[str, float]:
    """Each thing that went wrong, with about how many tokens it spoils."""
    sounds, places = np.array(voiced), path(decoded.attention, first)
    before = np.concatenate([[0], np.cumsum(sounds)])  # voiced tokens before each place
    # The closing step makes no sound, so a token that it is the first to reach was not said.
    unsaid = before[-1] - before[max(places[-1], places[:-1].max(initial=-1) + 1)]
    jumped = before[places] - before[np.concatenate([[first], places[:-1] + 1])]
    peaks = decoded.attention.argmax(1)
    # A peak that stays on one token is a sink. One that moves along other words is saying them.
    astray = sounds[np.unique(peaks[(np.abs(peaks - places) >= _ASTRAY) | (peaks < first)])].sum()
    found = {
        "it reached the model's longest take": (decoded.ending is Ending.CAPPED) * (1 + unsaid),
        "it ended before its text did": (decoded.ending is not Ending.CAPPED) * unsaid,
        "words were skipped": jumped[jumped >= max(reach, _WORD)].sum(),
        "words were repeated": astray * (astray >= _WORD),
        "the voice stalled": decoded.stalls * (decoded.stalls > 1),
        "it went on after its text": 0.5 * (decoded.ending is Ending.FORCED),
    }
    return {cause: float(amount) for cause, amount in found.items() if amount}


def token_edges(places: Places, first: int, count: int) -> NDArray[np.float64]:
    """The step at which each token from `first` begins, then the end. Tokens passed in one step share it."""
    tokens = np.arange(first, count + 1)
    walked = np.concatenate([[first - 1], places, [count]])
    steps = np.searchsorted(walked, tokens) - 1
    share = (tokens - walked[steps] - 0.5) / (walked[steps + 1] - walked[steps])
    return np.clip(steps + share - 0.5, 0, len(places))


def take(samples: Floats, spans: NDArray[np.floating], sample_rate: int, fault: str | None) -> Take:
    """Moves the edges that meet a silence to where the sound is, and cuts off what follows the last unit."""
    hop = sample_rate // _HOP
    samples = np.pad(samples, (0, max(0, (len(spans) + 1) * hop - len(samples))))
    silent = silent_hops(samples, sample_rate)
    # Every unit gets at least one hop, in order, however the attention hurried.
    edges = np.round(spans / hop).astype(np.int64).ravel()
    least = (np.arange(len(edges)) + 1) // 2
    edges = np.maximum.accumulate(np.clip(edges - least, 0, len(silent) - len(spans))) + least
    # Attention runs ahead of the sound or behind it, so the outer edges move out to the nearest silence.
    edges[0] -= _sounding(silent[: edges[0]][::-1])
    edges[-1] += _sounding(silent[edges[-1] :])
    hops = edges.reshape(-1, 2)
    for index, (start, end) in enumerate(hops.tolist()):
        (loud,) = np.nonzero(~silent[start:end])
        if len(loud):
            lead, trail = loud[0], end - start - 1 - loud[-1]
            hops[index, 0] += lead * (
                index == 0 or lead >= _GAP or silent[max(0, start - _GAP) : start].all()
            )
            hops[index, 1] -= trail * (
                index + 1 == len(hops) or trail >= _GAP or silent[end : end + _GAP].all()
            )
    return trim(samples, hops * hop, sample_rate, fault)


def _sounding(silent: NDArray[np.bool_]) -> int:
    """How many hops come before the first long silence."""
    padded = np.pad(silent, (0, _STOP), constant_values=True)
    return int(np.lib.stride_tricks.sliding_window_view(padded, _STOP).all(1).argmax())
