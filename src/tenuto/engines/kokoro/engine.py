"""Kokoro behind the engine protocol: plan a chunk, ease it from the last one, direct it, and render it."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Generic, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.samples import Floats
from tenuto.audio.time_stretch import time_stretch
from tenuto.engines import SynthesisConfig
from tenuto.engines.info import VoiceInfo
from tenuto.engines.kokoro.breaks import open_breaks
from tenuto.engines.kokoro.delivery import deliver
from tenuto.engines.kokoro.frames import FRAME, SAMPLE_RATE
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL, GraphCache, find_weights
from tenuto.engines.kokoro.info import Info
from tenuto.engines.kokoro.onnx_runtime import open_runtime
from tenuto.engines.kokoro.phrase import Phrase, spell
from tenuto.engines.kokoro.pitch_smoothing import closing_hz, smooth_pitch
from tenuto.engines.kokoro.planner import Plan, Planner
from tenuto.engines.kokoro.prosody import at_unmarked_level, direct
from tenuto.engines.kokoro.renderer import DistilledRenderer, PublishedRenderer, Renderer
from tenuto.engines.kokoro.voices import SAMPLES, Voice, default_voice
from tenuto.engines.kokoro.word_timing import heard_spans, without_breaths
from tenuto.engines.trimming import trim
from tenuto.errors import InputError, TenutoError
from tenuto.narration.chunks import close_off
from tenuto.narration.engine import OPENING_SECONDS, Chunk, Continuity, Opening, Take
from tenuto.runtime.cache import digest
from tenuto.script import Unit

_T = TypeVar("_T")
_MAX_TOKENS = 510
_PLANS_KEPT = 24  # about a screen of sentences
_SLOWEST_PLAN = 0.5  # for a slower pace, the planned frames are drawn out
_FASTEST_PLAN = 2.0  # beyond this there are fewer frames than phonemes, so normal speech is shortened instead
_LEAD_FRAMES, _TAIL_FRAMES = 4, 7  # rendered around the planned sound; the silence beyond is not rendered
_OPENING_FRAMES = OPENING_SECONDS * SAMPLE_RATE // FRAME + 12  # with room for what trimming takes and fades
_SETTLED_FRAMES = _OPENING_FRAMES - 16  # a word that ends by then has the span that it has in the whole take
_SAMPLE_STEP = 2.0**-14  # the store keeps such samples exactly, so a take stays the same as its opening


class Once(Generic[_T]):
    """A value that is computed by the first thread to ask for it. It then lets go of what it was made from."""

    def __init__(self, compute: Callable[[], _T]) -> None:
        self._compute: Callable[[], _T] | None = compute
        self._lock = threading.Lock()

    def __call__(self) -> _T:
        with self._lock:
            if self._compute:
                self._value, self._compute = self._compute(), None
            return self._value


@dataclass(frozen=True)
class Draft:
    """One chunk's plan before easing, so it says nothing about the chunks before that."""

    phrase: Phrase
    history: str  # its last phonemes, for the next chunk
    states: Floats  # the encoder's, for `history`


@dataclass(frozen=True)
class Planned:
    """The planner runs when a draft is first wanted. That is in `synthesize`, so chunks are planned on every core."""

    units: tuple[Unit, ...]
    voice: Voice
    phrase: Callable[[], Phrase]  # unmarked

    def with_phrase(self, phrase: Phrase) -> "Planned":
        return replace(self, phrase=lambda: phrase)


def load(model: str | None, device: str, progress: bool = False) -> "Kokoro":
    runtime = open_runtime(device)
    return Kokoro(GraphCache(find_weights(model or DEFAULT_MODEL), runtime, progress))


class Kokoro:
    """The model, which any number of voices and narrations share. Its networks wait until a take must be made."""

    def __init__(self, graphs: GraphCache) -> None:
        self.workers = graphs.runtime.workers
        self.folder = graphs.folder  # where what is measured of each voice is kept
        self.cache_key = digest(Info.title, Info.take_version, graphs.runtime.cache_key)
        self.planner = Once(partial(Planner, graphs))
        self.distilled = Once(partial(DistilledRenderer, graphs))
        self._published = Once(partial(PublishedRenderer, graphs))
        self._usual_hz: WeakKeyDictionary[Voice, float] = WeakKeyDictionary()

    def prepare(self) -> None:
        def load_networks() -> None:
            with suppress(TenutoError):  # it happens again where they are needed
                self.planner()
                self.distilled()

        threading.Thread(target=load_networks, name="tenuto-loading").start()

    def renderer(self, name: str | None) -> Renderer:
        return self._published() if name == "published" else self.distilled()

    def usual_hz(self, voice: Voice) -> float:
        if voice not in self._usual_hz:
            sample = SAMPLES[voice.language]
            frames = self.planner().plan(sample, voice.style(len(sample))).frames
            if not frames.voiced().any():
                raise InputError(
                    f"the voice {voice.name} makes no voiced sound; check that it is for Kokoro v1.0"
                )
            self._usual_hz[voice] = float(np.median(frames.pitch[frames.voiced()]))
        return self._usual_hz[voice]

    def engine(self, config: SynthesisConfig) -> "KokoroEngine":
        voices: dict[str | None, VoiceInfo] = {None: config.voice or default_voice(config.language)}
        voices.update(config.others.items())
        settings = config.continuity, config.rate, config.seed, config.renderer
        return KokoroEngine(self, cast(Mapping[str | None, Voice], voices), *settings)


@dataclass(frozen=True)
class KokoroEngine:
    kokoro: Kokoro
    voices: Mapping[str | None, Voice]  # by the name in a mark; None is the main voice
    continuity: Continuity
    rate: float
    seed: int
    renderer: str | None = None
    sample_rate: int = SAMPLE_RATE
    chunk_limit: int = 400  # it takes 510, but hurries as it nears that
    batch: int = 1
    trained_markers: None = None
    rates: tuple[float, ...] = ()

    @property
    def workers(self) -> int:
        return self.kokoro.workers

    @property
    def context_chunks(self) -> int:
        # A chunk leaves its pitch. That follows from its history, whose states follow from the history before.
        if self.continuity.history:
            return 3 if self.continuity.states else 2
        return int(self.continuity.pitch)

    def cache_key(self, voice: str | None) -> str:
        settings = self.continuity, float(self.rate), self.seed, self.renderer == "published"
        return digest(self.kokoro.cache_key, self.voices[voice].cache_key, settings)

    def check(self, chunk: Chunk) -> None:
        """It can say anything."""

    def predict_timings(self, chunk: Chunk) -> list[tuple[float, float]]:
        spans = self._performed(self.plan(chunk, None)[0]).spans * FRAME / SAMPLE_RATE / self._haste
        return [(start, end) for start, end in spans.tolist()]

    def plan(self, chunk: Chunk, state: Once[Draft] | None) -> tuple[Planned, Once[Draft]]:
        voice = self.voices[chunk.voice]
        draft = Once(partial(self._draft, chunk, voice, state if self.continuity.history else None))
        return Planned(chunk.units, voice, Once(partial(self._eased, draft, state, voice))), draft

    def synthesize(self, plans: Sequence[Planned]) -> list[Take]:
        return [self._take(plan) for plan in plans]

    def opening(self, plan: Planned) -> Opening | None:
        if self.renderer == "published" or self._haste != 1:
            return None
        phrase = self._performed(plan)
        # A pause has only been measured once the next word has begun.
        count = int(np.searchsorted(phrase.spans[1:, 0], _SETTLED_FRAMES))
        # Under a second could run out before the rest has been made.
        if (
            not count
            or phrase.spans[count - 1, 1] < _SETTLED_FRAMES / 2
            or len(phrase.frames) < 1.5 * _OPENING_FRAMES
        ):
            return None
        samples = self.kokoro.distilled().render(
            phrase.frames, plan.voice.embedding, self.seed, _OPENING_FRAMES
        )
        planned = phrase.spans[: count + 1].clip(max=_OPENING_FRAMES)
        take = _trimmed(samples, heard_spans(samples, planned))
        is_whole = len(take.samples) >= (OPENING_SECONDS + 0.05) * SAMPLE_RATE  # unless it began with silence
        return Opening(take.samples, take.spans[:count]) if is_whole else None

    def apply_marks(self, plan: Planned) -> Phrase:
        """The plan with its units' marks written into it, but not their default delivery."""
        phrase = direct(open_breaks(plan.phrase(), plan.units, partial(self._alone, plan.voice)), plan.units)
        if self.rate >= _SLOWEST_PLAN:
            return phrase
        return phrase.retime(np.full(len(phrase.frames), _SLOWEST_PLAN / self.rate))

    def delivered(self, plan: Planned) -> Planned:
        """With its units' default delivery written into it."""
        rate = max(self.rate / self._haste, _SLOWEST_PLAN)
        return plan.with_phrase(deliver(plan.phrase(), plan.units, partial(self._alone, plan.voice), rate))

    def _performed(self, plan: Planned) -> Phrase:
        return self.apply_marks(self.delivered(plan))

    @property
    def _haste(self) -> float:
        """The part of the rate that is left to the sound."""
        return self.rate if self.rate > _FASTEST_PLAN else 1.0

    @cached_property
    def _recent_plans(self) -> Callable[[str, Voice], Once[Plan]]:
        """Marks are no part of a plan, so each edit in the studio asks for it again. A dub asks twice."""
        plan = partial(_plan, self.kokoro, self.rate / self._haste)
        return lru_cache(_PLANS_KEPT)(lambda text, voice: Once(partial(plan, text, voice)))

    def _take(self, plan: Planned) -> Take:
        directed = self._performed(plan)
        samples = self.kokoro.renderer(self.renderer).render(directed.frames, plan.voice.embedding, self.seed)
        spans = heard_spans(samples, directed.spans)
        if paused := [index for index, unit in enumerate(plan.units) if unit.mark.pause is not None]:
            highs = np.diff(samples, prepend=0)
            spans = without_breaths(samples, highs, directed.frames, directed.spans, spans, paused)
        samples = at_unmarked_level(samples, spans, plan.units)
        if self._haste != 1:
            samples, spans = (
                time_stretch(samples, SAMPLE_RATE, self._haste),
                (spans / self._haste).astype(np.int64),
            )
        return _trimmed(samples, spans)

    def _eased(self, draft: Once[Draft], before: Once[Draft] | None, voice: Voice) -> Phrase:
        """From the unmarked plans, so that a mark never reaches into the next sentence."""
        phrase, usual_hz = draft().phrase, self.kokoro.usual_hz(voice)
        if not self.continuity.pitch:
            return phrase
        left_hz = closing_hz(before().phrase.frames, usual_hz) if before else None
        return replace(phrase, frames=smooth_pitch(phrase.frames, usual_hz, left_hz))

    def _draft(self, chunk: Chunk, voice: Voice, before: Once[Draft] | None) -> Draft:
        text, tokens = spell(chunk.units)
        room = (_MAX_TOKENS - len(text)) // 2 - 1
        last_draft = before() if before and 0 < len(before().history) <= room else None
        opening = last_draft.history + " " if last_draft else ""
        ahead = spell(chunk.ahead)[0][: min(self.continuity.lookahead, room)].rpartition(" ")[0]
        whole = f"{opening}{text} {ahead}".rstrip()
        states = last_draft.states if last_draft and self.continuity.states else None
        if states is None:
            plan = self._recent_plans(whole, voice)()
        else:
            plan = _plan(self.kokoro, self.rate / self._haste, whole, voice, states)

        first, last = 1 + len(opening), 1 + len(opening) + len(text)
        phrase = Phrase.of(plan, whole, tokens + len(opening)).cut(*_sounding(plan, first, last))
        kept = text[max(0, len(text) - (self.continuity.history or 0)) :]
        kept = kept if kept == text else kept.partition(" ")[2]
        return Draft(phrase, kept, plan.states[last - len(kept) : last])

    def _alone(self, voice: Voice, units: Sequence[Unit]) -> Phrase:
        return self._draft(Chunk((*units[:-1], close_off(units[-1]))), voice, None).phrase


def _trimmed(samples: Floats, spans: NDArray[np.int64]) -> Take:
    take = trim(samples, spans, SAMPLE_RATE)
    return replace(take, samples=np.rint(take.samples / _SAMPLE_STEP) * _SAMPLE_STEP)


def _plan(kokoro: Kokoro, rate: float, text: str, voice: Voice, states: Floats | None = None) -> Plan:
    return kokoro.planner().plan(text, voice.style(len(text)), max(rate, _SLOWEST_PLAN), states)


def _sounding(plan: Plan, first: int, last: int) -> tuple[int, int]:
    """The frames worth rendering for the tokens from `first` up to `last`."""
    start, end = int(plan.edges[first - 1]), int(plan.edges[last + 1])
    if first > 1:  # history: its sound has ended by the token that parts it from this chunk
        start = min(start, int(plan.edges[first]) - 4)
    if last + 2 < len(plan.edges):  # look-ahead: its sound begins before its first token
        end -= 4
    (loud,) = np.nonzero(plan.frames.energy[2 * start : 2 * end] > 0)
    if not len(loud):
        return start, end
    onset, offset = start + loud[0] // 2, start + loud[-1] // 2 + 1
    return max(start, onset - _LEAD_FRAMES), min(end, offset + _TAIL_FRAMES)
