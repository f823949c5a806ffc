"""Finds the silences in a recording, and moves the edges of units onto them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_opening, maximum_filter1d, median_filter
from scipy.signal import butter, sosfilt

from tenuto.analysis.values import RATE, Times
from tenuto.audio.levels import envelope_db, true_runs
from tenuto.audio.samples import Floats

HOP = 0.005  # seconds
_RUMBLE = butter(2, 120, "highpass", fs=RATE, output="sos")
MIN_SILENCE_SECONDS = 0.15  # seconds: less may be the closure of a stop, or a weak fricative
_QUIET = 40  # dB under the loudest moment, as for the pauses that Tenuto speaks
_NOISY = 22  # dB under it: however noisy the room, louder sound is never silence
_OVER_NOISE = 5  # dB
_ROOM = 0.25  # seconds in which its noise is measured
_BREATH = 34  # dB under the loudest moment: below it, a sound that stands alone or lasts is no word
_SYLLABLE = 6  # dB
_FAINTEST = 5e-4  # from peak to peak: 16 steps of a 16-bit file
_REACH = 0.12  # seconds of sound that an edge may cross to meet a silence
_CLAIM = 0.25  # the same if the unit grows by it: aligners leave out a long fading, or a catch of the voice
_HURRIED = 0.06  # seconds


def levels_db(samples: Floats) -> Floats:
    """The level of every `HOP`, in dB under the loudest, without rumble."""
    hop = round(HOP * RATE)
    padded = np.pad(samples, (0, -len(samples) % hop))
    return (levels := envelope_db(sosfilt(_RUMBLE, padded), hop)) - levels.max()


def has_speech(samples: Floats) -> bool:
    """Whether it could have: silence, hum and steady noise never rise and fall as syllables do."""
    held = median_filter(levels_db(samples), 15)
    return bool(np.ptp(samples) > _FAINTEST and np.ptp(held) > _SYLLABLE)


def silences(samples: Floats, aligned: Sequence[Times] = ()) -> Times:
    """Their starts and ends, in order. The first opens the recording and the last closes it; those may be empty.

    Where one of `aligned` leaves a gap that is not mostly silence, whatever is soft there is noise, and counts as one.
    """
    levels, duration = levels_db(samples), len(samples) / RATE
    # Medians pass over clicks, and leave edges where they are.
    steady, held = median_filter(levels, 5), median_filter(levels, 15)
    quiet = steady <= -_QUIET
    # The room's noise is the least level under which a whole pause stays, if the recording has a pause at all.
    noise = maximum_filter1d(held, round(_ROOM / HOP)).min()
    if noise < -_NOISY:
        quiet |= held <= min(noise + _OVER_NOISE, -_NOISY)
    found = _runs(quiet, held)
    for times in aligned:
        gaps = np.concatenate([[0], times.ravel(), [duration]]).reshape(-1, 2)
        for start, end in np.round(gaps / HOP).astype(int):
            if np.diff(found.clip(start, end)).sum() < (end - start) / 2:
                quiet[start:end] |= held[start:end] <= -_NOISY
    # A breath that touches a word is faint for longer than the word's own fading.
    faint = (held <= -_BREATH) & ~_within(_runs(quiet, held), len(held))
    quiet |= binary_opening(faint, np.ones(round(MIN_SILENCE_SECONDS / HOP)))
    return np.minimum(_runs(quiet, held) * HOP, duration)


def _runs(quiet: NDArray[np.bool_], held: Floats) -> NDArray[np.int_]:
    """The quiet runs that are long enough, joined across breaths. There is always one at each end."""
    runs = (true_runs(np.pad(quiet, 1, constant_values=True)) - 1).clip(0, len(quiet))
    found = [runs[0]]
    for run in runs[1:]:
        if (run[1] - run[0]) * HOP < MIN_SILENCE_SECONDS and run[1] < len(quiet):
            continue
        if held[found[-1][1] : run[0]].max() < -_BREATH:
            found[-1][1] = run[1]
        else:
            found.append(run)
    return np.array(found)


def _within(runs: NDArray[np.number], hops: int) -> NDArray[np.bool_]:
    return np.searchsorted(runs.ravel(), np.arange(hops) + 0.5) % 2 == 1


def soft_hops(samples: Floats, level: float) -> NDArray[np.bool_]:
    """For each `HOP`, whether it is in a silence or under `level` dB."""
    levels = levels_db(samples)
    return _within(silences(samples) / HOP, len(levels)) | (levels < level)


def snap_to_silences(times: Times, quiet: Times) -> Times:
    """An end near a silence becomes its start, and a start its end. `quiet` comes from `silences`."""
    # Nearness is counted on a clock that stands still in silences.
    stops = np.concatenate([[0], np.cumsum(quiet[1:, 0] - quiet[:-1, 1])])
    clock = np.interp(times, quiet.ravel(), stops.repeat(2))
    distances = np.abs(clock[..., None] - stops)
    nearest = distances.argmin(axis=2)
    # A silence takes only the closest of the starts that are near it, and the closest of the ends.
    closest = distances.argmin(axis=0)[[0, 1], nearest] == np.arange(len(times))[:, None]
    grows = (clock - stops[nearest]) * [1, -1] > 0
    near = distances.min(axis=2) <= np.where(grows, _CLAIM, _REACH)
    result = np.where(closest & near, quiet[nearest, [1, 0]], times)
    # A word that was put in a pause was too hurried to be found. Such words lean on the one that follows.
    lost = (distances.min(axis=2) < HOP).all(axis=1) & (nearest[:, 0] == nearest[:, 1])
    lost &= nearest[:, 0] < len(quiet) - 1
    result[lost] = quiet[nearest[lost, 0], 1:] + [0, _HURRIED]
    return join_neighbours(np.where(np.diff(result) > 0, result, times))


def join_neighbours(times: Times) -> Times:
    """Neighbours meet halfway across an overlap, or a gap that is too short to be a pause."""
    edges = times.flatten()
    gaps = edges[1:-1].reshape(-1, 2)
    short = gaps[:, 1] - gaps[:, 0] < MIN_SILENCE_SECONDS - HOP / 2
    gaps[short] = gaps[short].mean(axis=1, keepdims=True)
    least = (np.arange(len(edges)) + 1) // 2 * HOP  # keeps every unit a hop long
    return (np.maximum.accumulate(edges.clip(0) - least).clip(0) + least).reshape(-1, 2)
