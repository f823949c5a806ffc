"""Measures each unit of an aligned clip, and how far it departs from the plain reading."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tenuto.analysis.contours import Contours
from tenuto.analysis.prosody.dtw import MIN_PAUSE, Match, match
from tenuto.analysis.prosody.dtw_aligner import Warping
from tenuto.analysis.prosody.measurements import MeasuredUnit, Measurements
from tenuto.analysis.prosody.reference import Reference
from tenuto.analysis.values import Alignment, Clip
from tenuto.audio.bands import STEPS_A_SECOND
from tenuto.marks import markers
from tenuto.script import Mark

Values = NDArray[np.float64]  # one for each unit

_REACH = 6  # units on each side that set a unit's baseline
_MIN_BASELINE_UNITS = 5  # units in a baseline; the clip's median makes up the number
_MIN_VOICED = 2  # steps
_MAX_SEMITONES = 10  # a step that departs further is creak, or the tracker's octave error
_EDGE_STEPS = 1.5  # by which the warp may misplace a boundary
_DOUBT = 3  # steps added to both of a unit's lengths: the shorter it is, the less their ratio can be trusted
_USUAL = 0.18  # in log length: a unit further than this from the median does not count towards the rate
_BREATH = 0.4  # seconds, at most
_PACE_STEPS = 20  # of the clip's own pace, that count towards each chunk's


@dataclass(frozen=True)
class Departures:
    """A recording less its plain reading, unit by unit."""

    heard: Contours
    reading: Reference
    match: Match
    pace: float = 1.0  # the rate at which the reading is spoken

    @cached_property
    def pitch_steps(self) -> NDArray[np.float64]:
        """Semitones at each step of the recording; NaN unless both are voiced."""
        plain = np.append(self.reading.contours.pitch_hz, np.nan)[self.match.steps]
        steps = 12 * np.log2(self.heard.pitch_hz / plain)
        return np.where(np.abs(steps - median(steps)) < _MAX_SEMITONES, steps, np.nan)

    @cached_property
    def pitch(self) -> Values:
        """Semitones; NaN for a unit that is hardly voiced. Loud steps count most, since a fading voice creaks."""
        pitch, weights = np.full(len(self.match.spans), np.nan), 10 ** (self.heard.energy_db / 20)
        for index, (start, end) in enumerate(self.match.spans):
            steps = start + np.flatnonzero(~np.isnan(self.pitch_steps[start:end]))
            if len(steps) >= _MIN_VOICED:
                pitch[index] = _weighted_median(self.pitch_steps[steps], weights[steps])
        return pitch

    @cached_property
    def volume(self) -> Values:
        """dB. The loud steps count most, so that it does not hang on where a quiet edge was put."""
        plain = self.reading.contours.energy_db[self.match.steps]
        change = self.heard.energy_db - plain
        weights = 10 ** ((self.heard.energy_db + plain) / 40) * (self.match.steps >= 0) + 1e-12
        volume = np.array([np.average(change[a:b], weights=weights[a:b]) for a, b in self.match.spans])
        # Narration brings each chunk to one level, which the plan knows nothing of.
        levels = [np.percentile(part.contours.energy_db, 75) for part in self.reading.parts]
        return volume + np.array(levels)[self.reading.chunks]

    @cached_property
    def lengths(self) -> tuple[Values, Values]:
        """Steps in the recording, and in the plain reading."""
        return np.diff(self.match.edges)[:, 0], np.diff(self.reading.spans)[:, 0].astype(float)

    @cached_property
    def rate(self) -> float:
        return self.pace * _usual_ratio(*reversed(self.lengths))

    @cached_property
    def rates(self) -> Values:
        """Of each unit's chunk. One of a word or two keeps close to the whole clip's."""
        (heard, plain), chunks = self.lengths, self.reading.chunks
        rates = np.empty(len(chunks))
        for chunk in np.unique(chunks):
            own = chunks == chunk
            trust = 1 - (_PACE_STEPS / (_PACE_STEPS + plain[own].sum())) ** (own.sum() - 1)
            rates[own] = self.rate * (self.pace * _usual_ratio(plain[own], heard[own]) / self.rate) ** trust
        return rates

    def length(self, *, gathered: bool, doubt: float = _DOUBT) -> Values:
        """Times as long, at its chunk's rate. The warp smears a change over a boundary; it can be gathered again."""
        heard, plain = self.lengths
        plain = plain * self.pace / self.rates
        extra = heard - plain
        if gathered:
            extra = _gathered(extra, self.match.edges[:-1, 1] == self.match.edges[1:, 0])
        return ((plain + extra).clip(0) + doubt) / (plain + doubt)

    def local(self, values: Values) -> Values:
        """Less the median around each unit, which holds the speaker's range, the phrase's and any slow drift."""
        chunks, overall = self.reading.chunks, median(values)
        baselines = np.empty(len(values))
        for index, chunk in enumerate(chunks):
            first, last = np.searchsorted(chunks, [chunk, chunk + 1])
            near = values[max(first, index - _REACH) : min(last, index + _REACH + 1)]
            baselines[index] = median(np.append(near, [overall] * max(0, _MIN_BASELINE_UNITS - len(near))))
        return values - baselines


def median(values: NDArray[np.floating], least: int = 1) -> float:
    """Of those that are numbers; NaN if they are fewer than `least`."""
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) >= least else np.nan


def _weighted_median(values: Values, weights: NDArray[np.floating]) -> float:
    order = np.argsort(values)
    reached = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(reached, reached[-1] / 2)]])


def _gathered(extra: Values, touching: NDArray[np.bool_]) -> Values:
    """From the largest change down, each takes in what a misplaced boundary could have left with its neighbours."""
    extra, loose = extra.copy(), set(np.flatnonzero(touching))
    for index in np.argsort(-np.abs(extra), kind="stable"):
        for boundary, other in ((index - 1, index - 1), (index, index + 1)):
            if boundary in loose:
                loose.remove(boundary)
                taken = np.clip(extra[other], -_EDGE_STEPS, _EDGE_STEPS)
                extra[[index, other]] += taken, -taken
    return extra


def _usual_ratio(above: Values, below: Values) -> float:
    """The ratio of the sums, over the units whose own ratio is near the median."""
    ratios = np.log(above / below)
    apart = np.abs(ratios - _weighted_median(ratios, (above * below) ** 0.25))  # a long unit's ratio is surer
    usual = apart <= max(_USUAL, 2 * float(np.median(apart)))
    return float(above[usual].sum() / below[usual].sum())


class Prosody:
    """`warping` gives the plain reading. Given the aligners' own, it does not plan a clip a second time."""

    def __init__(self, warping: Warping) -> None:
        self._warping = warping

    def departures(self, clip: Clip, alignment: Alignment) -> Departures:
        """From a plain reading at the speaker's rate, and with their stops, which change the words beside them."""
        compared = self._warping.compare(clip)
        paused = _pauses(alignment) * STEPS_A_SECOND >= MIN_PAUSE
        pace = markers.nearest_rate(Departures(compared.heard, compared.reading, compared.match).rate)
        reading = compared.reader.with_breaks(compared.reading, paused).apply_marks(
            [Mark(rate=pace)] * len(paused)
        )
        found = match(compared.heard, reading.contours, reading.spans, alignment.times)
        return Departures(compared.heard, reading, found, pace)

    def measure(self, clip: Clip, alignment: Alignment) -> Measurements:
        return _measured(
            clip, alignment, self.departures(clip, alignment), self._warping.compare(clip).reading.pauses
        )


def _measured(clip: Clip, alignment: Alignment, found: Departures, plain_pauses: Values) -> Measurements:
    pitch, volume, pauses = found.local(found.pitch), found.local(found.volume), _pauses(alignment)
    length, raw_length = found.length(gathered=True), found.length(gathered=False)
    # The aligners may give a breath to a word where the warp does not. They would in the plain reading too.
    warped = np.append(found.match.edges[1:, 0] - found.match.edges[:-1, 1], 0) / STEPS_A_SECOND
    slips = (pauses - warped).clip(-_BREATH, _BREATH) * (plain_pauses * warped > 0)
    plain_pauses = (plain_pauses / found.rate + slips).clip(0)
    units = []
    for index, (unit, (start, end)) in enumerate(zip(clip.units, alignment.times.tolist(), strict=True)):
        first = min(max(0, round(start * STEPS_A_SECOND)), len(found.heard.energy_db) - 1)
        steps = slice(first, max(first + 1, round(end * STEPS_A_SECOND)))
        power = np.mean(10 ** (found.heard.energy_db[steps] / 10))
        units.append(
            MeasuredUnit(
                text=unit.text,
                start=round(start, 3),
                end=round(end, 3),
                pitch_hz=_number(median(found.heard.pitch_hz[steps]), 1),
                energy_db=round(float(10 * np.log10(power)), 1),
                pause_s=round(float(pauses[index]), 3),
                plain_pause_s=round(float(plain_pauses[index]), 3),
                pitch=_number(pitch[index], 2),
                volume=round(float(volume[index]), 2),
                length=round(float(length[index]), 3),
                raw_length=round(float(raw_length[index]), 3),
            )
        )
    return Measurements(tuple(units), found.reading.voice.name, round(found.rate, 3))


def _pauses(alignment: Alignment) -> Values:
    return np.append(alignment.times[1:, 0] - alignment.times[:-1, 1], 0).clip(0)


def _number(value: float, digits: int) -> float | None:
    return None if np.isnan(value) else round(float(value), digits)
