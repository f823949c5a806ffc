"""The plain reading: how Kokoro would say a text that had no marks. It is planned and sketched, never rendered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tenuto import language
from tenuto.analysis.contours import Contours
from tenuto.analysis.prosody.dtw import close_gaps
from tenuto.audio.bands import STEPS_A_SECOND
from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.engine import Kokoro, KokoroEngine, Planned
from tenuto.engines.kokoro.frames import STEP
from tenuto.engines.kokoro.phrase import Phrase
from tenuto.engines.kokoro.prosody import direct
from tenuto.engines.kokoro.sketch import Sketcher
from tenuto.engines.kokoro.voices import Voice
from tenuto.engines.kokoro.word_timing import heard_spans, without_breaths
from tenuto.errors import InputError
from tenuto.narration.chunks import Step, steps
from tenuto.narration.engine import Chunk, Continuity
from tenuto.script import Chapter, Mark, Paragraph, Script, Sentence, Unit

_HIGHS = 17  # the first band above 2 kHz


@dataclass(frozen=True)
class ReferenceChunk:
    """One chunk of a plain reading."""

    step: Step
    owners: NDArray[np.int64]  # each unit's index in the script. A very long unit comes in pieces
    plan: Planned
    phrase: Phrase  # the plan's, directed
    sketcher: Sketcher

    @cached_property
    def contours(self) -> Contours:
        frames = self.phrase.frames
        bands_db, energy_db = self.sketcher.sketch(frames)
        pitch = np.where(frames.voiced(), frames.pitch, np.nan)
        # The renderer takes each planned pitch for the start of its step, not the middle.
        return Contours((pitch + np.append(pitch[1:], np.nan)) / 2, energy_db, bands_db)

    @cached_property
    def sounding(self) -> NDArray[np.int64]:
        """[units, 2], in samples: as narration times them, with any breath."""
        return heard_spans(_envelope(10 ** (self.contours.energy_db / 10)), self._planned)

    @cached_property
    def spans(self) -> NDArray[np.int64]:
        """[units, 2], in steps: without breaths, which a listener takes for pauses."""
        contours, every = self.contours, range(len(self.owners))
        whole = _envelope(10 ** (contours.energy_db / 10))
        highs = _envelope((10 ** (contours.bands_db[:, _HIGHS:] / 10)).sum(axis=1))
        spans = without_breaths(whole, highs, self.phrase.frames, self._planned, self.sounding, every)
        return close_gaps(np.round(spans / STEP)).astype(np.int64)

    @property
    def _planned(self) -> NDArray[np.float64]:
        # A length mark moves whole frames, so the edges between units lie on them.
        return close_gaps(2 * np.floor(self.phrase.spans + 0.5)) / 2

    def mark_units(self, marks: Sequence[Mark]) -> tuple[Unit, ...]:
        """Its units, with their marks out of those for the whole script."""
        pairs = zip(self.step.units, self.owners, strict=True)
        return tuple(replace(unit, mark=marks[owner]) for unit, owner in pairs)


@dataclass(frozen=True)
class Reference:
    """Its parts, end to end. Times are in steps of the contours."""

    voice: Voice
    parts: tuple[ReferenceChunk, ...]

    @cached_property
    def contours(self) -> Contours:
        parts = [part.contours for part in self.parts]
        return Contours(
            np.concatenate([part.pitch_hz for part in parts]),
            np.concatenate([part.energy_db for part in parts]),
            np.concatenate([part.bands_db for part in parts]),
        )

    @cached_property
    def spans(self) -> NDArray[np.int64]:
        """[units, 2]: where each is heard."""
        starts = np.cumsum([0, *(2 * len(part.phrase.frames) for part in self.parts)])
        pieces = np.concatenate([part.spans + at for part, at in zip(self.parts, starts, strict=False)])
        owners = np.concatenate([part.owners for part in self.parts])
        first = pieces[np.diff(owners, prepend=-1) > 0, 0].clip(max=starts[-1] - 1)
        last = pieces[np.diff(owners, append=owners[-1] + 1) > 0, 1]
        return np.column_stack([first, np.maximum(last, first + 1)])

    @cached_property
    def chunks(self) -> NDArray[np.int64]:
        """For each unit, the part in which it ends."""
        return (
            np.searchsorted([part.owners[0] for part in self.parts], np.arange(len(self.spans)), "right") - 1
        )

    @cached_property
    def pauses(self) -> NDArray[np.float64]:
        """Seconds of silence after each unit; none after the last."""
        pauses = np.append(self.spans[1:, 0] - self.spans[:-1, 1], 0).clip(0) / STEPS_A_SECOND
        for before, part in pairwise(self.parts):
            if part.owners[0]:
                breath = (before.sounding[-1, 1] / STEP - before.spans[-1, 1]) / STEPS_A_SECOND
                pauses[part.owners[0] - 1] = part.step.follows.pause + breath
        return pauses

    def apply_marks(self, marks: Sequence[Mark]) -> "Reference":
        """With these marks in place of any earlier ones. It keeps its breaks, and opens no more."""
        parts = list(self.parts)
        for index, part in enumerate(parts):
            if part.phrase is not part.plan.phrase() or any(marks[owner] != Mark() for owner in part.owners):
                parts[index] = replace(part, phrase=direct(part.plan.phrase(), part.mark_units(marks)))
        return Reference(self.voice, tuple(parts))


def _envelope(powers: NDArray[np.floating]) -> Floats:
    """Samples that have these powers, step by step."""
    return np.sqrt(powers, dtype=np.float32).repeat(STEP)


class ReferenceReader:
    """Gives plain readings in one voice."""

    def __init__(self, kokoro: Kokoro, voice: Voice) -> None:
        self._voice, self.sketcher = voice, Sketcher(kokoro, voice)
        self._engine = KokoroEngine(kokoro, {None: voice}, Continuity(), rate=1.0, seed=0)

    def read(self, script: Script) -> Reference:
        plain = with_units(script, _plain_units(script, self._voice.british))
        parts, state, owner, last = [], None, -1, None
        for step in steps(plain, self._engine.chunk_limit):
            owners = []
            for unit in step.units:
                owner += last is None or last[0] is not step.sentence or last[1] != unit.offset
                last = step.sentence, unit.offset
                owners.append(owner)
            plan, state = self._engine.plan(Chunk(step.units), state)
            plan = self._engine.delivered(plan)
            parts.append(ReferenceChunk(step, np.array(owners), plan, plan.phrase(), self.sketcher))
        return Reference(self._voice, tuple(parts))

    def with_breaks(self, reading: Reference, paused: Sequence[bool] | NDArray[np.bool_]) -> Reference:
        """The same reading, but stopping after each paused unit. That draws the unit out and ends its tune."""
        parts, marks = [], [Mark(pause=1.0 if each else None) for each in paused]
        for part in reading.parts:
            phrase = self._engine.apply_marks(replace(part.plan, units=part.mark_units(marks)))
            if phrase.spans is not part.phrase.spans:
                part = replace(part, plan=part.plan.with_phrase(phrase), phrase=phrase)
            parts.append(part)
        return Reference(self._voice, tuple(parts))


def with_units(script: Script, units: Iterable[Unit]) -> Script:
    """The script with its units replaced, one for one."""
    supply = iter(units)

    def renewed(paragraph: Paragraph) -> Paragraph:
        sentences = (
            replace(each, units=tuple(next(supply) for _ in each.units)) for each in paragraph.sentences
        )
        return replace(paragraph, sentences=tuple(sentences))

    chapters = (replace(each, paragraphs=tuple(map(renewed, each.paragraphs))) for each in script.chapters)
    return replace(script, chapters=tuple(chapters))


def _plain_units(script: Script, british: bool) -> Iterator[Unit]:
    """Without marks, and in the voice's accent. A pronunciation that the author chose is kept."""
    for sentence in script.sentences():
        ours, other = _accent(sentence, british), _accent(sentence, not british)
        for unit in sentence.units:
            key = unit.offset - sentence.offset, unit.text
            phonemes = ours.get(key, unit.phonemes) if other.get(key) == unit.phonemes else unit.phonemes
            yield replace(unit, phonemes=phonemes, mark=Mark())


def _accent(sentence: Sentence, british: bool) -> dict[tuple[int, str], str]:
    """Each unit's phonemes, by its offset and text."""
    if sentence.language != "en":
        return {}
    try:
        alone = language.pronounce(
            Script((Chapter("", (Paragraph(sentence.text),)),)), british=lambda _: british
        )
    except InputError:  # only its marks made it speakable
        return {}
    return {(unit.offset, unit.text): unit.phonemes for each in alone.sentences() for unit in each.units}
