"""Decides how much time each subtitle has, and how fast it must be said to fit."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from tenuto.errors import InputError
from tenuto.narration.chunks import Break, Step
from tenuto.script import Cue, Script, Sentence, Unit

FASTEST = 1.5  # times the voice's own pace
_SLOWEST = 0.9  # a sentence is drawn out this much sooner than be broken between two cues
_LATEST_HOURS = 24
_BREATH = 0.08  # seconds left before the next cue
_MIN_PAUSE = 0.15  # between sentences that share a cue
_SILENCE = 0.1  # a shorter gap between two words is no place to stop
_BREAK = 0.3  # marked to make the voice stop; the next cue's time sets the real silence

Spans = Sequence[tuple[float, float]]  # each unit's start and end, in seconds


@dataclass(eq=False)
class Slot:
    """A cue that has something to say."""

    cue: Cue
    sentence: Sentence  # from the cue's first unit on
    voices: set[str | None] = field(default_factory=set)
    until: float = math.inf  # when it must be over
    following: float = math.inf  # when the next one starts


@dataclass(frozen=True)
class SlottedStep:
    step: Step
    slots: tuple[Slot, ...]  # for each unit
    pause: float = 0.0  # before it, if it does not open a slot


Slots = Mapping[tuple[int, int], Slot]  # by the id of a sentence and the offset of a unit


def slots_of(script: Script) -> Slots:
    found: dict[tuple[int, int], Slot] = {}
    slots: list[Slot] = []
    for paragraph in script.paragraphs():
        offsets = [cue.offset for cue in paragraph.cues]
        for sentence in paragraph.sentences:
            for index, unit in enumerate(sentence.units):
                if not (count := bisect_right(offsets, unit.offset)):
                    raise InputError(
                        f"{script.source}, {unit.place}: this has no cue; give every line a time"
                    )
                cue = replace(paragraph.cues[count - 1], offset=0)
                if not slots or slots[-1].cue != cue:
                    _check(cue, slots[-1].cue.start if slots else 0.0, script.source)
                    slots.append(Slot(cue, replace(sentence, units=sentence.units[index:])))
                slots[-1].voices.add(unit.mark.voice)
                found[id(sentence), unit.offset] = slots[-1]
    _set_deadlines(slots)
    return found


def _check(cue: Cue, earliest: float, source: str) -> None:
    if not cue.end <= _LATEST_HOURS * 3600:
        raise InputError(
            f"{source}, {cue.place}: this cue is past the limit of {_LATEST_HOURS} hours; mend its time"
        )
    if not earliest <= cue.start <= cue.end:
        raise InputError(f"{source}, {cue.place}: this cue is out of order; sort the paragraphs by time")


def _set_deadlines(slots: Sequence[Slot]) -> None:
    """A line has until the next one starts. Where the file overlaps two voices, the first has its whole cue."""
    next_start: dict[str | None, float] = {}  # by voice
    following = math.inf
    for slot in reversed(slots):
        own = min(next_start.get(voice, math.inf) for voice in slot.voices)
        slot.following, slot.until = following, min(own, max(following, slot.cue.end))
        following = slot.cue.start
        next_start |= dict.fromkeys(slot.voices, following)


def passages(steps: Iterable[Step], slots: Slots, rate: float) -> Iterator[list[SlottedStep]]:
    """The runs of steps that must be fitted together, because each shares a slot with the next."""
    passage: list[SlottedStep] = []
    for step in steps:
        own = tuple(slots[id(step.sentence), unit.offset] for unit in step.units)
        if passage and passage[-1].slots[-1] is not own[0]:
            yield passage
            passage = []
        marked = passage[-1].step.units[-1].mark.pause if passage else None
        usual = min(step.follows.pause, Break.SENTENCE.pause) / rate
        passage.append(SlottedStep(step, own, usual if marked is None else marked))
    yield passage


@dataclass
class _Length:
    """A slot's seconds, by how they can be shortened."""

    speech: float = 0.0
    fixed: float = 0.0  # marked pauses, and the least of the others
    spare: float = 0.0  # the rest of those
    flows_on: bool = False  # into the next slot, with no break
    marked: float = 1.0  # the author's fastest rate, which counts towards the limit

    def most(self, fastest: float) -> float:
        return max(1.0, fastest / self.marked)

    def room(self, slot: Slot) -> float:
        return slot.until - slot.cue.start - self.fixed - (0 if self.flows_on else _BREATH)

    def pace(self, slot: Slot) -> float:
        """Pauses are shortened before words are."""
        room = self.room(slot)
        if room < self.speech:
            return self.speech / room if room > 0 else math.inf
        return min(1.0, self.speech / (room - self.spare)) if self.flows_on and room > self.spare else 1.0

    def kept(self, slot: Slot) -> float:
        """The share of `spare` that there is room for."""
        return min(1.0, max(0.0, (self.room(slot) - self.speech) / self.spare)) if self.spare else 1.0


def _lengths(passage: Sequence[SlottedStep], spans: Sequence[Spans]) -> dict[Slot, _Length]:
    lengths = {slot: _Length() for part in passage for slot in part.slots}
    for above, part in pairwise(passage):
        least = _least_pause(above, part)
        lengths[part.slots[0]].fixed += least
        lengths[part.slots[0]].spare += part.pause - least
    for part, times in zip(passage, spans, strict=True):
        for index, (unit, slot) in enumerate(zip(part.step.units, part.slots, strict=True)):
            length, (start, end) = lengths[slot], times[index]
            is_last = index + 1 == len(times)
            if not is_last and unit.mark.pause is None:
                end = times[index + 1][0]
                length.flows_on = part.slots[index + 1] is not slot
            elif not is_last and part.slots[index + 1] is slot:
                length.fixed += unit.mark.pause or 0.0
            length.speech += end - start
            length.marked = max(length.marked, unit.mark.rate)
    return lengths


def _least_pause(above: SlottedStep, part: SlottedStep) -> float:
    return min(part.pause, _MIN_PAUSE) if above.step.units[-1].mark.pause is None else part.pause


def with_breaks(
    passage: Sequence[SlottedStep], spans: Sequence[Spans] | None, fastest: float
) -> list[SlottedStep]:
    """Stops the voice between two cues, unless a change of pace can bring the next word to its time."""
    flowing = {}
    if spans is not None:
        flowing = {
            slot: _SLOWEST <= x.pace(slot) <= x.most(fastest) for slot, x in _lengths(passage, spans).items()
        }
    broken = []
    for number, part in enumerate(passage):
        units = list(part.step.units)
        for index, (slot, following) in enumerate(pairwise(part.slots)):
            if slot is following or units[index].mark.pause:
                continue
            is_joined = spans is not None and spans[number][index + 1][0] - spans[number][index][1] < _SILENCE
            if not (is_joined and flowing[slot]) or units[index].mark.pause is not None:
                units[index] = replace(units[index], mark=replace(units[index].mark, pause=_BREAK))
        broken.append(replace(part, step=replace(part.step, units=tuple(units))))
    return broken


def fit(
    passage: Sequence[SlottedStep], spans: Sequence[Spans], fastest: float, taught: Collection[float]
) -> list[SlottedStep]:
    """With each slot's pace in its units' marks; or, for an engine that was `taught` its rates, in its steps'."""
    lengths = _lengths(passage, spans)
    # Two lines that start together gain nothing by haste.
    paces = {
        slot: min(x.pace(slot), x.most(fastest)) if slot.until > slot.cue.start else 1.0
        for slot, x in lengths.items()
    }
    parts = []
    for above, part in zip([None, *passage], passage, strict=False):
        step, pause = part.step, part.pause
        if above:
            least = _least_pause(above, part)
            pause = least + (pause - least) * lengths[part.slots[0]].kept(part.slots[0])
        if step.cues is None:
            units = (_paced(unit, paces[slot]) for unit, slot in zip(step.units, part.slots, strict=True))
            step = replace(step, units=tuple(units))
        else:
            rates = sorted(rate for rate in {step.cues.rate, *taught} if rate >= step.cues.rate)
            wanted = step.cues.rate * max(paces[slot] for slot in part.slots)
            step = replace(
                step, cues=replace(step.cues, rate=next((x for x in rates if x >= wanted), rates[-1]))
            )
        parts.append(SlottedStep(step, part.slots, pause))
    return parts


def _paced(unit: Unit, pace: float) -> Unit:
    return replace(unit, mark=replace(unit.mark, rate=round(unit.mark.rate * pace, 3)))
