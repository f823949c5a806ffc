"""Kokoro behind the engine protocol: plan a chunk, ease it from the last one, and render it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.levels import fade, sound_edges
from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.model import Model
from tenuto.engines.kokoro.planner import Plan, Planner
from tenuto.engines.kokoro.renderer import Frames, Renderer, Timbre
from tenuto.engines.kokoro.stages import FRAME, SAMPLE_RATE, STEP
from tenuto.engines.kokoro.timbre import timbre_of
from tenuto.engines.kokoro.voices import Voice
from tenuto.narration.engine import Chunk, Continuity, Take
from tenuto.script import Unit

_MOST_TOKENS = 510
_LATE_FRAMES = 2.5  # a phoneme is heard this much before its place in the plan
_MARGIN_FRAMES = 5  # rendered on each side of the planned sound; the silence beyond is not rendered
_ATTACK, _RELEASE = SAMPLE_RATE // 50, SAMPLE_RATE // 20  # samples kept, and faded, around the sound

_STEPS_A_SECOND = SAMPLE_RATE // STEP
_EASING = 0.5  # the share of the pitch jump that is removed: a reader does start each sentence higher
_MOST_SEMITONES = 2.0
_FADE_SECONDS = 2.5  # of voiced sound, over which the easing dies away


@dataclass(frozen=True)
class Carried:
    """Made from one chunk's plan before easing, so it says nothing about the chunks before that."""

    pitch_hz: float | None  # over its last voiced second
    history: str = ""
    states: Floats | None = None  # the encoder's, for `history`


class Kokoro:
    """The loaded model, which any number of voices and narrations share."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.planner = Planner(model)
        self.renderer = Renderer(model, ThreadPoolExecutor(model.device.workers, "tenuto-window"))
        self._timbres: dict[Voice, Timbre] = {}

    def timbre(self, voice: Voice) -> Timbre:
        if voice not in self._timbres:
            self._timbres[voice] = timbre_of(voice, self._model, self.planner)
        return self._timbres[voice]


@dataclass(frozen=True)
class KokoroEngine:
    kokoro: Kokoro
    voice: Voice
    continuity: Continuity
    rate: float
    seed: int
    sample_rate: int = SAMPLE_RATE
    chunk_limit: int = 400  # it takes 510, but hurries as it nears that

    def plan(self, chunk: Chunk, state: Carried | None) -> tuple[Callable[[], Take], Carried]:
        state = state or Carried(None)
        text, tokens = _spell(chunk.units)
        room = (_MOST_TOKENS - len(text)) // 2 - 1
        history = state.history if len(state.history) <= room else ""
        ahead = _spell(chunk.ahead)[0][: min(self.continuity.lookahead, room)].rpartition(" ")[0]
        opening = history + " " if history else ""
        whole = opening + text + (" " + ahead if ahead else "")
        carried = state.states if history and self.continuity.states else None
        plan = self.kokoro.planner.plan(whole, self.voice.style(len(whole)), self.rate, carried)

        first, last = 1 + len(opening), 1 + len(opening) + len(text)
        start, end = _sounding(plan, first, last)
        frames = plan.frames.cut(start, end)
        spans = (plan.edges[first + tokens] - start - _LATE_FRAMES) * FRAME
        kept = text[max(0, len(text) - self.continuity.history) :]
        kept = kept if kept == text else kept.partition(" ")[2]
        voiced = frames.pitch[_voiced(frames)]
        left = float(np.median(voiced[-_STEPS_A_SECOND:])) if len(voiced) else None
        if self.continuity.pitch and state.pitch_hz and len(voiced):
            frames = _eased(frames, state.pitch_hz)
        timbre = self.kokoro.timbre(self.voice)

        def make() -> Take:
            return _trimmed(self.kokoro.renderer.render(frames, timbre, self.seed), spans)

        return make, Carried(left, kept, plan.states[last - len(kept) : last])


def _spell(units: Sequence[Unit]) -> tuple[str, NDArray[np.int64]]:
    """The model's input, and where in it each unit's phonemes start and end."""
    text, spans = "", []
    for unit in units:
        start = len(text) + len(unit.before)
        spans.append((start, start + len(unit.phonemes)))
        text += unit.before + unit.phonemes + unit.after
    return text.rstrip(), np.array(spans, np.int64)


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
    return max(start, start + loud[0] // 2 - _MARGIN_FRAMES), min(
        end, start + loud[-1] // 2 + 1 + _MARGIN_FRAMES
    )


def _voiced(frames: Frames) -> NDArray[np.bool_]:
    return (frames.pitch > 60) & (frames.energy > 2)


def _eased(frames: Frames, left_hz: float) -> Frames:
    voiced = _voiced(frames)
    jump = 12 * np.log2(left_hz / np.median(frames.pitch[voiced][:_STEPS_A_SECOND]))
    reach = min(voiced.sum(), _FADE_SECONDS * _STEPS_A_SECOND)
    weight = np.cos(np.minimum(np.cumsum(voiced) / reach, 1) * np.pi / 2) ** 2
    semitones = np.clip(_EASING * jump, -_MOST_SEMITONES, _MOST_SEMITONES) * weight
    return replace(frames, pitch=(frames.pitch * 2 ** (semitones / 12)).astype(np.float32))


def _trimmed(samples: Floats, spans: NDArray[np.float64]) -> Take:
    first, last = sound_edges(samples, SAMPLE_RATE)
    start, end = max(0, first - _ATTACK), min(len(samples), last + _RELEASE)
    spans = spans.clip(first, last).astype(np.int64)
    spans[0, 0], spans[-1, 1] = first, last
    faded = fade(samples[start:end], max(first - start, _ATTACK // 4), max(end - last, _RELEASE // 4))
    return Take(faded, tuple((int(a), int(b)) for a, b in spans - start))
