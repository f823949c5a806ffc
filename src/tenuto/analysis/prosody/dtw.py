"""Dynamic time warping: which step of a plain reading each step of a recording is, or which pause it lies in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tenuto.analysis.contours import Contours
from tenuto.analysis.values import Rejected, Times
from tenuto.audio.bands import BANDS, STEPS_A_SECOND, colour, decibels, squared_distances
from tenuto.audio.samples import Floats

_MAX_CELLS = (90 * STEPS_A_SECOND) ** 2  # 200 MB
_RANGE_DB = 35  # what lies further under the loud sounds is silence
_CEPSTRA = 20
_LEVEL_WEIGHT = 0.3  # less than the spectrum's shape, since a word may be louder or softer
_SLOPE_WEIGHT = 1.0
_ADAPTING = 200.0  # steps' worth of belief that the two voices are alike
# Costs are in units of the mean distance between two steps taken at random.
_MOVES = (0.08, 0.0, 0.08, 0.25)  # of going on by 0, 1, 2 or 3 steps of the reading
_PAUSING = 0.6
_BREATH = 0.55  # the most that a quiet, unvoiced step costs as part of a pause
_BREATH_DB = 22
_SLACK, _STRAYING = 0.08, 5.0  # seconds by which a unit may leave its guide, and the cost of each further one
MIN_PAUSE = 8  # steps; a shorter silence is the closure of a consonant


@dataclass(frozen=True)
class Match:
    steps: NDArray[np.int64]  # for each step of the recording, the reading's; -1 in a pause
    edges: NDArray[np.float64]  # [units, 2], in steps of the recording
    misfits: NDArray[np.float64]  # for each unit: 0 if the sounds are the same, about 1 if they are unrelated
    misfit: float  # of the whole, before the reading was adapted to the speaker

    @property
    def spans(self) -> NDArray[np.int64]:
        return self.edges.astype(np.int64)


def match(heard: Contours, plain: Contours, spans: NDArray[np.int64], guide: Times | None = None) -> Match:
    """`spans` places the units in `plain`. Each stays near its times in `guide`, if there is one."""
    # The states of the path: a pause, a unit's steps, a pause, and so on.
    states = np.concatenate([*([-1, *range(start, end)] for start, end in spans), [-1]])
    if len(plain.energy_db) * len(heard.energy_db) > _MAX_CELLS:
        raise Rejected("too long to compare with a plain reading; cut it at its pauses")
    pauses, gaps = np.flatnonzero(states < 0), np.r_[0, spans.ravel(), len(plain.energy_db)].reshape(-1, 2)
    sound, sketch = _features(heard, plain, states[states >= 0])
    quiet = np.isnan(heard.pitch_hz) & (heard.energy_db < np.percentile(heard.energy_db, 95) - _BREATH_DB)
    sources, moves = _transitions(states < 0)

    def costs_from(sketch: Floats) -> Floats:
        distances = squared_distances(sound, sketch)
        np.sqrt(distances, out=distances)
        distances[quiet, -1] = distances[quiet, -1].clip(max=_BREATH)
        costs = distances.take(states, axis=1)
        # A pause may also sound as the reading's does: a voice dying away, or a breath.
        for pause, (start, end) in zip(pauses, gaps, strict=True):
            if end > start:
                costs[:, pause] = np.minimum(costs[:, pause], distances[:, start:end].min(axis=1))
        if guide is not None:
            _add_straying(costs, heard.times, guide, pauses)
        return costs

    steps = states[_cheapest(costs_from(sketch), sources, moves)]
    spoken = steps >= 0
    misfit = float(np.linalg.norm(sound - sketch[steps], axis=1)[spoken].mean())
    sketch[:-1] = _adapted(sketch[:-1], sketch[steps[spoken]], sound[spoken])
    path = _cheapest(costs_from(sketch), sources, moves)
    found = np.searchsorted(path, np.column_stack([pauses[:-1] + 1, pauses[1:]]))
    distances = np.linalg.norm(sound - sketch[states[path]], axis=1)
    misfits = np.array([distances[start:end].mean() for start, end in found])
    return Match(states[path], close_gaps(found), misfits, misfit)


def close_gaps(spans: NDArray[np.number]) -> NDArray[np.float64]:
    """The units on each side of a gap too short for a pause meet in its middle."""
    result = spans.astype(np.float64)
    (short,) = np.nonzero(spans[1:, 0] - spans[:-1, 1] < MIN_PAUSE)
    result[short + 1, 0] = result[short, 1] = (result[short + 1, 0] + result[short, 1]) / 2
    return result


def _features(heard: Contours, plain: Contours, spoken: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Cepstra of the recording, and of the reading through that microphone, with silence as its last step."""
    own, other = (
        colour(heard.bands_db, heard.energy_db),
        colour(plain.bands_db[spoken], plain.energy_db[spoken]),
    )
    floor = 10 ** (((own + own.max()) / 2 - _RANGE_DB) / 10)
    noise = 10 ** (np.percentile(heard.bands_db, 3, axis=0).clip(max=own - 20) / 10)
    sound = 10 ** (heard.bands_db / 10) + floor
    sketch = 10 ** ((plain.bands_db + own - other) / 10) + floor + 2 * noise
    sound, sketch = _cepstra(sound), np.vstack([_cepstra(sketch), _cepstra((floor + 2 * noise)[None])])
    scale = np.sqrt(sound.var(axis=0).sum() + sketch[spoken].var(axis=0).sum()) + np.float32(1e-6)
    return sound / scale, sketch / scale


def _cepstra(powers: Floats) -> Floats:
    basis = np.cos(np.pi * np.outer(np.arange(BANDS) + 0.5, np.arange(_CEPSTRA)) / BANDS)
    basis[:, 0] *= _LEVEL_WEIGHT
    cepstra = decibels(powers) @ basis
    edged = np.pad(cepstra, ((1, 1), (0, 0)), "edge")
    return np.hstack([cepstra, _SLOPE_WEIGHT * (edged[2:] - edged[:-2]) / 2], dtype=np.float32)


def _adapted(sketch: Floats, matched: Floats, sound: Floats) -> Floats:
    """Moved towards the speaker by the linear map that best takes `matched` to `sound`."""
    centre, error = matched.mean(axis=0), sound - matched
    known = matched - centre
    ridge = _ADAPTING * (known.var(axis=0).mean() + 1e-6) * np.eye(known.shape[1])
    return (
        sketch
        + (sketch - centre) @ np.linalg.solve(known.T @ known + ridge, known.T @ error)
        + error.mean(axis=0)
    )


def _add_straying(costs: Floats, times: NDArray[np.float64], guide: Times, pauses: NDArray[np.int64]) -> None:
    for (start, end), first, last in zip(guide, pauses[:-1] + 1, pauses[1:], strict=True):
        outside = (np.maximum(start - times, times - end) - _SLACK).clip(0)
        costs[:, first:last] += (_STRAYING * outside).astype(np.float32)[:, None]


def _transitions(is_pause: NDArray[np.bool_]) -> tuple[NDArray[np.int64], Floats]:
    """[ways, states]: the states from which each can be reached, and at what cost. No unit can be left out."""
    owners, sounds = np.cumsum(is_pause) - 1, np.flatnonzero(~is_pause)
    sources = np.tile(np.arange(len(is_pause)), (len(_MOVES) + 1, 1))
    moves = np.full(sources.shape, np.inf, np.float32)
    for step, cost in enumerate(_MOVES):
        old, new = sounds[: max(0, len(sounds) - step)], sounds[step:]
        sources[step, new], moves[step, new] = old, np.where(owners[new] - owners[old] < 2, cost, np.inf)
    pauses = np.flatnonzero(is_pause)
    moves[0, pauses] = 0
    sources[1, pauses[1:]], moves[1, pauses[1:]] = pauses[1:] - 1, _PAUSING
    sources[-1, pauses[:-1] + 1], moves[-1, pauses[:-1] + 1] = pauses[:-1], 0
    moves[1, -1] = 0
    return sources, moves


def _cheapest(costs: Floats, sources: NDArray[np.int64], moves: Floats) -> NDArray[np.int64]:
    """The Viterbi path. `costs` is [steps, states], and is used up."""
    costs[0, 2:] = np.inf
    for step in range(1, len(costs)):
        costs[step] += (costs[step - 1].take(sources) + moves).min(axis=0)
    path = np.full(len(costs), costs.shape[1] - 2 + costs[-1, -2:].argmin())
    if np.isinf(costs[-1, path[-1]]):
        raise Rejected("the recording is too short for its text")
    for step in range(len(costs) - 1, 0, -1):
        ways = sources[:, path[step]]
        path[step - 1] = ways[(costs[step - 1, ways] + moves[:, path[step]]).argmin()]
    return path
