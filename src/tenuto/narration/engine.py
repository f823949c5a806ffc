"""What the long-form loop asks of a speech model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from tenuto.audio.samples import Floats
from tenuto.script import Unit

State = TypeVar("State")


@dataclass(frozen=True)
class Continuity:
    """What each chunk knows of its neighbours. The defaults are the parts that measurably help Kokoro."""

    pitch: bool = True  # ease from the pitch at which the last chunk ended
    level: bool = True  # hold one level, and ease from where the last chunk ended
    history: int = 0  # phonemes of the last chunk that are encoded again in front of this one
    states: bool = False  # give that history the encoder states it had when it was spoken
    lookahead: int = 0  # phonemes of the next chunk that are encoded after this one


@dataclass(frozen=True)
class Chunk:
    """A sentence, or part of a long one.

    The engine honours its marks of pitch, length, rate and contour, and stops the voice where a pause is marked.
    The loop then sets volume and the pauses' lengths. Emphasis has been turned into those already.
    """

    units: tuple[Unit, ...]
    ahead: tuple[Unit, ...] = ()  # what is said next, which the engine may look at but does not speak

    @property
    def voice(self) -> str | None:
        """A chunk has one voice: the name in its marks, or None for the main one."""
        return self.units[0].mark.voice


@dataclass(frozen=True)
class Take:
    """One chunk's sound. It starts and ends in silence, a little outside its first and last units."""

    samples: Floats
    spans: tuple[tuple[int, int], ...]  # each unit's first sample, and the one after its last


class Engine(Protocol[State]):
    @property
    def sample_rate(self) -> int: ...

    @property
    def chunk_limit(self) -> int:
        """The most phonemes and punctuation marks in a chunk."""

    def plan(self, chunk: Chunk, state: State | None) -> tuple[Callable[[], Take], State]:
        """Do the work that the next chunk depends on, and leave the rest to the returned function.

        The loop calls that function on another thread. `state` is None where nothing is carried in.
        It must depend on a bounded stretch of text, so that an edit changes only the takes near it.
        """
