"""What the long-form loop asks of a speech model."""

import math
from collections.abc import Collection, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import Protocol, TypeVar, runtime_checkable

from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.script import Unit

State = TypeVar("State")
Planned = TypeVar("Planned")
_Plan = TypeVar("_Plan", contravariant=True)

OPENING_SECONDS = 2

# On a thread that calls `synthesize`: an event that is set once nobody wants the takes. The engine may then raise.
CANCELLED: ContextVar[Event] = ContextVar("cancelled")


@dataclass(frozen=True)
class Prior:
    """The soft attention prior, for an engine that attends to its text. T is the token last attended."""

    weights: tuple[float, ...] = (0.2, 0.8, 1.0, 0.8, 0.2)  # on T-1, T, T+1 and so on
    epsilon: float = 0.1  # on every other token
    strength: float = 1.0  # λ: attention is multiplied by the weights to this power

    def __post_init__(self) -> None:
        amounts = (*self.weights, self.epsilon, self.strength)
        if not all(0 <= each < math.inf for each in amounts) or not all((*self.weights, self.strength)):
            raise InputError("a prior's weights and strength must be above 0, and its epsilon 0 or more")
        if len(self.weights) < 3:
            raise InputError("a prior needs at least three weights: for T-1, T and T+1")


HARD_MASK = Prior((1.0,) * 5, epsilon=0.0)  # the same window, with nothing seen outside it


@dataclass(frozen=True)
class Continuity:
    """What each chunk knows of its neighbours. None leaves `history` and `states` to the engine."""

    pitch: bool = True  # ease from the pitch at which the last chunk ended
    level: bool = True  # hold one level, and ease from where the last chunk ended
    history: int | None = None  # tokens of the last chunk that are encoded again in front of this one
    states: bool | None = None  # give that history the encoder states it had when it was spoken
    lookahead: int = 0  # phonemes of the next chunk that are encoded after this one
    joint: bool = True  # history-aware encoding; without it, the history's states are only put in front
    prior: Prior | None = Prior()  # None is no prior


ALONE = Continuity(pitch=False, level=False, history=0, states=False, prior=None)  # the papers' baseline


@dataclass(frozen=True)
class ChunkMarkers:
    """A chunk's marks as prosody markers, for an engine that has learned them."""

    rate: float  # a key of `markers.RATES`
    symbols: tuple[str, ...]  # for each unit, in the order of the alphabet


@dataclass(frozen=True)
class Chunk:
    """A sentence, or part of a long one. Emphasis has been turned into pitch, length and volume already.

    An engine whose `trained_markers` is None honours its units' marks of pitch, length, rate and contour, and stops
    the voice where a pause is marked. Any other honours `cues` instead. The loop does the rest to the sound.
    """

    units: tuple[Unit, ...]
    ahead: tuple[Unit, ...] = ()  # what is said next, which the engine may look at but does not speak
    cues: ChunkMarkers | None = None
    opens_paragraph: bool = False

    @property
    def voice(self) -> str | None:
        """A chunk has one voice: the name in its marks, or None for the main one."""
        return self.units[0].mark.voice


@dataclass(frozen=True)
class Take:
    """One chunk's sound. It starts and ends in silence, a little outside its first and last units."""

    samples: Floats
    spans: tuple[tuple[int, int], ...]  # each unit's first sample, and the one after its last
    fault: str | None = None  # what is wrong with it, if every try went wrong


@dataclass(frozen=True)
class Opening(Take):
    """The first OPENING_SECONDS of a take, or a little more, with the spans of the units that end well inside them."""


@runtime_checkable
class Opens(Protocol[_Plan]):
    """An engine that can make the start of a take ahead of the rest, for a listener who is waiting."""

    def opening(self, plan: _Plan) -> Opening | None:
        """Its samples and spans are those that the take will have once it is stored. None if it cannot tell them."""


class Engine(Protocol[State, Planned]):
    @property
    def sample_rate(self) -> int: ...

    @property
    def chunk_limit(self) -> int:
        """The most phonemes and punctuation marks in a chunk."""

    @property
    def batch(self) -> int:
        """The most plans that are worth making at once."""

    @property
    def workers(self) -> int:
        """The most batches that can each have a core to themselves; 1 if one batch uses them all."""

    @property
    def trained_markers(self) -> str | None:
        """The prosody markers that it was taught, perhaps none; or None if it takes marks as amounts."""

    @property
    def rates(self) -> Collection[float]:
        """The keys of `markers.RATES` that it was taught, perhaps none."""

    @property
    def context_chunks(self) -> int | None:
        """A state is the same as if only this many of the last chunks had been planned.

        None is for an engine that may hear the whole of a paragraph, and nothing before it.
        """

    def cache_key(self, voice: str | None) -> str:
        """A hash of all that a take in `voice` depends on besides its chunks: voice, settings, model, device, code."""

    def check(self, chunk: Chunk) -> None:
        """Raises InputError, opening with a unit's place, for a cued chunk that it could not plan."""

    def predict_timings(self, chunk: Chunk) -> Sequence[tuple[float, float]] | None:
        """Each unit's start and end in seconds, or None if only making the sound would tell."""

    def plan(self, chunk: Chunk, state: State | None) -> tuple[Planned, State]:
        """Do the work that the next chunk depends on, and leave the rest to `synthesize`.

        `state` is None where nothing is carried in.
        """

    def synthesize(self, plans: Sequence[Planned]) -> list[Take]:
        """Called on several threads at once. A take must not depend on the plans that come with it."""
