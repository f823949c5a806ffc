"""Turns departures from the plain reading into markers, by thresholds that follow the corpus."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from tenuto.analysis.prosody.measurements import MeasuredUnit, Measurements
from tenuto.analysis.values import Rejected
from tenuto.marks import markers
from tenuto.script import Mark

_MEDIANS = 3.5  # about the 93rd percentile of real speech's departures
_STEP = 0.002  # of the histograms, in semitones, dB or log length
_PAUSE_SECONDS = 0.1  # a pause this near to the plain reading's is the same pause


@dataclass(frozen=True)
class Thresholds:
    """The least departures that are marked. The defaults are the floors: about half of what each marker does."""

    pitch: float = 1.7  # semitones
    volume: float = 3.5  # dB
    longer: float = 1.22  # times as long
    shorter: float = 0.855


@dataclass(frozen=True)
class Labels:
    marked: str  # the text with its markers, and no rate prompt
    rate: str
    symbols: tuple[str, ...]  # for each unit, in the order of the alphabet


class Spread:
    """How far a corpus departs from the plain reading. It keeps histograms, so its memory is bounded."""

    def __init__(self) -> None:
        self._pitch, self._volume, self._length = (Counter[int]() for _ in range(3))

    def add(self, measured: Measurements) -> None:
        units = measured.units
        self._pitch.update(_bin(unit.pitch) for unit in units if unit.pitch is not None)
        self._volume.update(_bin(unit.volume) for unit in units)
        self._length.update(_bin(math.log(unit.raw_length)) for unit in units)

    def thresholds(self) -> Thresholds:
        """From the median, which stays put even if a third of the words really are marked."""
        floors, stretch = Thresholds(), math.exp(_MEDIANS * _median(self._length))
        return Thresholds(
            max(floors.pitch, round(_MEDIANS * _median(self._pitch), 2)),
            max(floors.volume, round(_MEDIANS * _median(self._volume), 2)),
            max(floors.longer, round(stretch, 3)),
            min(floors.shorter, round(1 / stretch, 3)),
        )


def _bin(departure: float) -> int:
    return round(abs(departure) / _STEP)


def _median(counts: Counter[int]) -> float:
    bins, half = sorted(counts), counts.total() / 2
    reached = accumulate(counts[each] for each in bins)
    return next((each * _STEP for each, count in zip(bins, reached, strict=True) if count >= half), 0.0)


def label(text: str, measured: Measurements, thresholds: Thresholds) -> Labels:
    """`text` holds the units' texts in order."""
    symbols = tuple(_symbols(unit, thresholds) for unit in measured.units)
    parts, done = [], 0
    for (start, end), own in zip(_places(text, measured), symbols, strict=True):
        parts += [_inert(text[done:start]), markers.around(_inert(text[start:end]), own)]
        done = end
    rate = markers.RATES[markers.nearest_rate(measured.rate)][0]
    return Labels("".join([*parts, _inert(text[done:])]), rate, symbols)


def _symbols(unit: MeasuredUnit, thresholds: Thresholds) -> str:
    symbols = markers.nearest(
        Mark(
            pitch=unit.pitch if unit.pitch and abs(unit.pitch) >= thresholds.pitch else 0.0,
            volume=unit.volume if abs(unit.volume) >= thresholds.volume else 0.0,
            length=1.0 if thresholds.shorter < unit.length < thresholds.longer else unit.length,
        )
    )
    # A marker finds its word by a letter or digit, so a unit such as "&" cannot carry one.
    return "".join(s for s in symbols + _pause(unit) if markers.find(markers.around(_inert(unit.text), s)))


def _pause(unit: MeasuredUnit) -> str:
    """The symbol of the pause's band, if speaking it comes nearer to the recording than the plain reading does."""
    reached = [symbol for symbol, (least, _) in markers.PAUSES.items() if unit.pause_s >= least]
    if not reached:
        return ""
    marked_error = abs(unit.pause_s - (markers.AFTER[reached[-1]].pause or 0))
    return reached[-1] if abs(unit.pause_s - unit.plain_pause_s) > max(_PAUSE_SECONDS, marked_error) else ""


def _places(text: str, measured: Measurements) -> Iterator[tuple[int, int]]:
    done = 0
    for unit in measured.units:
        found = re.compile(r"\s*".join(map(re.escape, unit.text.split()))).search(text, done)
        if not found:
            raise Rejected(f"{unit.text!r} was measured but is not in the text")
        yield found.span()
        done = found.end()


def _inert(text: str) -> str:
    """A symbol that the text has of its own is set apart, since one that touches no word is not a marker."""
    return re.sub(f" ?([{markers.ALPHABET}]+) ?", r" \1 ", text)
