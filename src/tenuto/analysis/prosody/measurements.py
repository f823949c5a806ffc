"""What is measured in a clip: all that labelling needs, in plain values that can be stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class MeasuredUnit:
    text: str
    start: float  # seconds
    end: float
    pitch_hz: float | None  # the median; None if it has no voiced sound
    energy_db: float  # below full scale
    pause_s: float  # the silence up to the next unit
    plain_pause_s: float  # that silence in the plain reading, at the clip's rate
    # Departures from the plain reading, less those of the units around it.
    pitch: float | None  # semitones
    volume: float  # dB
    length: float  # times as long
    raw_length: float = 1.0  # before larger changes took in their neighbours', which hides the usual spread


@dataclass(frozen=True)
class Measurements:
    units: tuple[MeasuredUnit, ...]
    voice: str  # of the plain reading
    rate: float  # times as fast as the plain reading

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Measurements":
        """The inverse of `dataclasses.asdict`."""
        return cls(tuple(MeasuredUnit(**unit) for unit in data["units"]), data["voice"], data["rate"])
