"""What a mark asked for, against what the audio shows. Words are found by a forced aligner."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tenuto.analysis.aligners.sphinx import Sphinx
from tenuto.analysis.values import RATE
from tenuto.audio.levels import envelope_db, true_runs
from tenuto.evaluation.metrics.boundaries import Span, voiced_frames
from tenuto.evaluation.metrics.panel import at_judges_rate
from tenuto.narrator import Speech

_MIN_FRAMES = 4  # voiced, for a pitch to count


@dataclass
class Observation:
    """One sentence's audio, and what independent tools find in it."""

    speech: Speech
    aligner: Sphinx

    @cached_property
    def aligned(self) -> list[Span] | None:
        units = [word.unit for word in self.speech.timings.words]
        return self.aligner.align(at_judges_rate(self.speech.samples, self.speech.sample_rate), units)

    @cached_property
    def timed(self) -> list[Span]:
        return [(word.start, word.end) for word in self.speech.timings.words]

    @cached_property
    def _voiced(self) -> tuple[np.ndarray, ...]:
        return voiced_frames(self.speech.samples, self.speech.sample_rate)

    def pitch_track(self, span: Span) -> np.ndarray:
        """Semitones above 1 Hz every 10 ms from the span's start; NaN where it is not voiced."""
        times, hertz, _ = self._voiced
        wanted = np.arange(*span, 0.01)
        if not len(times):
            return np.full(len(wanted), np.nan)
        voiced = np.abs(wanted[:, None] - times).min(axis=1) < 0.0051
        return np.where(voiced, np.interp(wanted, times, 12 * np.log2(hertz)), np.nan)

    def pitch_st(self, span: Span) -> float:
        """The median of `pitch_track`; NaN if under 40 ms is voiced."""
        track = self.pitch_track(span)
        return float(np.nanmedian(track)) if np.isfinite(track).sum() >= _MIN_FRAMES else np.nan

    @cached_property
    def units_a_minute(self) -> float:
        """From the first sound to the last."""
        sounding = np.flatnonzero(~self._silent)
        return float(60 * len(self.timed) / ((sounding[-1] + 1 - sounding[0]) / 100))

    @cached_property
    def _silent(self) -> np.ndarray:
        """For each 10 ms, whether it is 35 dB under the loudest."""
        samples = at_judges_rate(self.speech.samples, self.speech.sample_rate)  # 22,050 has no whole 10 ms
        levels = envelope_db(samples, RATE // 100)
        return levels < levels.max() - 35

    def level_db(self, span: Span) -> float:
        start, end = (max(0, round(time * self.speech.sample_rate)) for time in span)
        sound = self.speech.samples[start:end]
        return float(envelope_db(sound, len(sound))[0]) if len(sound) else np.nan

    def silence_s(self, span: Span) -> float:
        """The longest silence within `span`."""
        silent = self._silent[max(0, round(span[0] * 100)) : round(span[1] * 100)]
        runs = true_runs(silent)
        return float(np.diff(runs).max(initial=0)) / 100


def _pitch_change(plain: Observation, before: Span, marked: Observation, after: Span) -> float:
    """The median change over the moments that are voiced in both; NaN if they last under 40 ms."""
    old, new = plain.pitch_track(before), marked.pitch_track(after)
    change = new[: len(old)] - old[: len(new)]
    return float(np.nanmedian(change)) if np.isfinite(change).sum() >= _MIN_FRAMES else float("nan")


def measure_effect(kind: str, index: int, plain: Observation, marked: Observation) -> float:
    """The effect of a mark on the unit at `index`, in the mark's own unit. NaN if it cannot be measured."""
    if not plain.aligned or not marked.aligned:
        return float("nan")
    before, after = plain.aligned[index], marked.aligned[index]
    if kind == "pitch":
        return _pitch_change(plain, before, marked, before)
    if kind == "volume":
        return marked.level_db(after) - plain.level_db(before)
    if kind == "length":
        return (after[1] - after[0]) / (before[1] - before[0])
    return marked.silence_s((after[0], marked.aligned[index + 1][1]))


def relative(
    kind: str, index: int, marked_units: Collection[int], plain: Observation, marked: Observation
) -> float:
    """As `measure_effect`, for takes that differ everywhere: the unit's change, less that of the unmarked units."""
    if not plain.aligned or not marked.aligned or kind == "pause":
        return measure_effect(kind, index, plain, marked)
    others = [at for at in range(len(plain.aligned)) if at not in marked_units]
    if kind == "length":
        old, new = (np.diff(spans).ravel() for spans in (plain.aligned, marked.aligned))
        return float(new[index] / old[index] / (new[others].sum() / old[others].sum()))
    value = Observation.pitch_st if kind == "pitch" else Observation.level_db
    pairs = zip(plain.aligned, marked.aligned, strict=True)
    changes = np.array([value(marked, after) - value(plain, before) for before, after in pairs])
    return (
        float(changes[index] - np.nanmedian(changes[others]))
        if np.isfinite(changes[others]).any()
        else np.nan
    )


def side_effects(index: int, plain: Observation, marked: Observation) -> list[tuple[float, float]]:
    """How far pitch and level moved in each unit two or more away."""
    return [
        (
            abs(_pitch_change(plain, before, marked, after)),
            abs(marked.level_db(after) - plain.level_db(before)),
        )
        for other, (before, after) in enumerate(zip(plain.timed, marked.timed, strict=True))
        if abs(other - index) >= 2
    ]
