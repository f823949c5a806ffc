"""What the stages of annotation hand to each other."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.samples import Floats
from tenuto.script import Script, Unit

RATE = 16_000  # every aligner and judge listens at this rate
MAX_CLIP_SECONDS = 30.0  # seconds in a clip

Times = NDArray[np.float64]  # [units, 2]: starts and ends, in seconds


class Rejected(Exception):
    """A clip that cannot be labelled. The message is the reason, in one line."""


@dataclass(frozen=True)
class Clip:
    """Up to about half a minute of speech, and what is said in it."""

    samples: Floats  # mono, at `RATE`
    script: Script  # pronounced

    @property
    def units(self) -> tuple[Unit, ...]:
        return tuple(unit for sentence in self.script.sentences() for unit in sentence.units)


@dataclass(frozen=True)
class Alignment:
    times: Times
    confidence: NDArray[np.float64]  # for each unit, from 0 to 1


@dataclass(frozen=True)
class Hearing:
    """What a recogniser made of a stretch of sound."""

    units: tuple[Unit, ...]
    frames: Floats | None


class SegmentCursor(NamedTuple):
    """Where cutting goes on from."""

    seconds: float = 0.0
    unit: int = 0  # of the whole text
    window: int = 0  # the sample at which the recogniser's window over that moment starts


@dataclass(frozen=True)
class Segment:
    """A clip; or, with a `reason`, speech that is not in the text or text that is not in the recording."""

    start: float
    end: float
    text: str
    script: Script | None  # of `text`, pronounced as it is in the whole
    cursor: SegmentCursor  # just after this piece
    reason: str | None = None
    hearing: Hearing | None = field(default=None, repr=False, compare=False)
