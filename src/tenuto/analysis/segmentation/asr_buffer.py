"""What a recogniser has heard of a long recording, from the last cut to a little way ahead."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from tenuto.analysis.aligners.transcript_check import STEP, Recogniser, hear
from tenuto.analysis.silences import HOP, levels_db, silences, snap_to_silences, soft_hops
from tenuto.analysis.values import RATE, Hearing, Rejected, Times
from tenuto.audio.decoding import blocks
from tenuto.audio.levels import true_runs
from tenuto.audio.samples import Floats
from tenuto.script import Unit

_WINDOW = 1.5, 12.0  # seconds that are heard at once: the least and the most
_REST = 0.35  # seconds of softness that end a window. Given several sentences, Whisper may leave some out
_SOFT = -25  # dB
_MARGIN = 0.2  # seconds of silence that a clip keeps at each end


class AsrBuffer:
    def __init__(
        self, path: str | os.PathLike[str], listener: Recogniser, window: int, position: float
    ) -> None:
        """Listens from the sample `window`, and passes over what is said before `position` seconds."""
        self.position = position
        self.units: list[Unit] = []
        self.times: Times = np.zeros((0, 2))
        self._listener, self._unheard = listener, _windows(path, window)
        self._windows: list[tuple[int, int, Floats]] = []  # first sample, the one after the last, frames
        self._reached, self._ended = window, False

    @property
    def window(self) -> int:
        return self._windows[0][0] if self._windows else self._reached

    @property
    def pauses(self) -> NDArray[np.float64]:
        """Seconds of silence before each unit, and after the last. The two ends count as long."""
        return np.concatenate([[1], self.times[1:, 0] - self.times[:-1, 1], [1]])

    def hear_ahead(self, seconds: float) -> bool:
        """Listens until that long after the next unit's start. False if no unit is left."""
        while not self._ended and (not self.units or self._reached / RATE < self.times[0, 0] + seconds):
            samples = next(self._unheard, None)
            if samples is None:
                self._ended = True
            else:
                self._hear(samples)
        return bool(self.units)

    def count_within(self, seconds: float) -> int:
        return int(np.searchsorted(self.times[:, 0], self.times[0, 0] + seconds))

    def span(self, count: int) -> tuple[float, float]:
        """Of the next `count` units, with a margin, on the grid of frames."""
        limit = (self.times[count - 1, 1] + self.times[count, 0]) / 2 if count < len(self.units) else np.inf
        end = min(self.times[count - 1, 1] + _MARGIN, limit, self._reached / RATE)
        edges = np.round(np.array([max(self.position, self.times[0, 0] - _MARGIN), end]) * RATE / STEP)
        first, last = (np.minimum(edges * STEP, self._reached) / RATE).tolist()
        return first, last

    def hearing(self, count: int) -> Hearing:
        frames = None
        if self._listener.local:
            first, last = (round(time * RATE - self.window) // STEP for time in self.span(count))
            frames = np.concatenate([each for *_, each in self._windows])[first : last - 1].copy()
        return Hearing(tuple(self.units[:count]), frames)

    def skip(self, count: int) -> None:
        self.position = self.span(count)[1]
        self.units, self.times = self.units[count:], self.times[count:]
        self._forget()

    def _hear(self, samples: Floats) -> None:
        start, self._reached = self._reached, self._reached + len(samples)
        heard = hear(self._listener, samples)
        if heard.units:
            with suppress(Rejected):  # more was heard than could be said, so it was not speech
                times = self._listener.align(samples, heard.units, heard.frames).times
                times = snap_to_silences(times, silences(samples)) + start / RATE
                past = int(np.searchsorted(times.mean(axis=1), self.position))
                self.units += heard.units[past:]
                self.times = np.concatenate([self.times, times[past:]])
        # A model gives a frame too few for a window, which would shift every frame after it.
        frames = np.asarray(heard.frames)
        padded = np.pad(frames, ((0, max(0, len(samples) // STEP - len(frames))), (0, 0)), mode="edge")
        self._windows.append((start, self._reached, padded))
        self._forget()

    def _forget(self) -> None:
        needed = max(
            self.position, self.times[0, 0] - 2 * _MARGIN if self.units else self._reached / RATE - 1
        )
        self._windows = [each for each in self._windows if each[1] / RATE > needed]


def _windows(path: str | os.PathLike[str], first: int) -> Iterator[Floats]:
    """The recording from the sample `first` on, parted at its rests."""
    held, most = np.zeros(0, np.float32), round(_WINDOW[1] * RATE)
    for block in chain(blocks(path, RATE, first / RATE), [None]):
        held = held if block is None else np.concatenate([held, block])
        # A second is held back, so that the last window is never a scrap.
        while len(held) >= (RATE // 10 if block is None else most + RATE):
            rest = _rest(held[: min(most, max(0, len(held) - RATE))], must=len(held) >= most + RATE)
            cut = rest or len(held)
            yield held[:cut]
            held = held[cut:]


def _rest(samples: Floats, *, must: bool) -> int | None:
    """The sample in the middle of the first rest; or if it must be cut, at the quietest moment."""
    least, length = round(_WINDOW[0] / HOP), round(_REST / HOP)
    if len(samples) < _WINDOW[0] * RATE:
        return None
    soft = median_filter(soft_hops(samples, _SOFT), 11)
    runs = true_runs(soft)
    middles = runs[(np.diff(runs)[:, 0] >= length) & (runs.mean(axis=1) >= least)].mean(axis=1)
    if len(middles):
        hop = middles[0]
    elif must:
        hop = (
            least + np.convolve(levels_db(samples)[least:], np.hanning(length), "valid").argmin() + length / 2
        )
    else:
        return None
    return round(hop * HOP * RATE / STEP) * STEP
