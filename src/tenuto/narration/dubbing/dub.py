"""Speaks subtitles, each at its own time. A sentence is planned whole, and cut apart only where it must wait."""

import json
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from tenuto.audio.levels import fade
from tenuto.narration.chunks import Step
from tenuto.narration.dubbing import fitting
from tenuto.narration.dubbing.fitting import Slot, SlottedStep
from tenuto.narration.dubbing.track import Track
from tenuto.narration.engine import Take
from tenuto.narration.loop import Fault, Stream, work
from tenuto.narration.postprocess import postprocess
from tenuto.narration.scheduler import Scheduler
from tenuto.narration.timeline import Piece
from tenuto.runtime.cache import digest
from tenuto.script import Script

_LEEWAY = 0.03  # seconds by which a cue may miss its time, to spare a cut in running speech
_OVERRUN = 0.05  # seconds of overlap that are only the dying of a sound
_LEAD, _FADE = 0.02, 0.005  # seconds: kept before a first sound, and faded on each side of a cut


class Dub(Stream):
    """A track on the timeline of a script's cues. A line that cannot fit overlaps the next, and is in `faults`."""

    def __init__(self, script: Script, scheduler: Scheduler) -> None:
        self._slots = fitting.slots_of(script)
        super().__init__(script, scheduler)
        self._timeline = self._track = Track(self.sample_rate)
        self._fastest = fitting.FASTEST / scheduler.rate
        self._parts: deque[SlottedStep] = deque()  # fitted, and waiting for their takes
        self.paces: dict[Slot, float] = {}  # how much faster each cue was made than it would have been

    def _run(self) -> Generator[Piece, None, None]:
        is_foreseen = self._scheduler.engine.trained_markers is None
        slot, last_sound = None, 0
        with closing(self._takes(self._foreseen()) if is_foreseen else self._tried()) as takes:
            for step, take in takes:
                part = self._parts.popleft()
                for first, last, origin in self._runs(part, take, slot, last_sound):
                    if slot is not part.slots[first]:
                        self._report(slot, last_sound)
                    slot, last_sound = part.slots[last - 1], origin + take.spans[last - 1][1]
                    if take.fault and first == 0:
                        start = (origin + take.spans[0][0]) / self.sample_rate
                        self.faults.append(Fault(step.sentence, start, take.fault))
                    skipped, cut = self._cut(take, first, last)
                    settled = min(last_sound, (slot.following - _LEEWAY - _LEAD) * self.sample_rate)
                    said = replace(step, units=step.units[first:last])
                    yield from self._track.lay(said, cut, origin + skipped, int(settled))
        self._report(slot, last_sound)
        yield from self._track.finish(self._sample(max(each.cue.end for each in self._slots.values())))

    def _passages(self) -> Iterator[list[SlottedStep]]:
        return fitting.passages(self._scheduler.steps(self.script), self._slots, self._scheduler.rate)

    def _foreseen(self) -> Iterator[Step]:
        """The plan tells each line's length, so no sound is made twice."""
        for passage in self._passages():
            spans = [self._foresee(part) for part in passage]
            broken = fitting.with_breaks(passage, spans, self._fastest)
            spans = [
                times if new.step.units == old.step.units else self._foresee(new)
                for old, new, times in zip(passage, broken, spans, strict=True)
            ]
            yield from self._queued(broken, fitting.fit(broken, spans, self._fastest, ()))

    def _foresee(self, part: SlottedStep) -> fitting.Spans:
        """Kept beside the takes, so that a dub which resumes plans nothing again."""
        scheduler, step, key = self._scheduler, part.step, ""
        if scheduler.store:
            said = [(unit.before, unit.phonemes, unit.after, unit.mark) for unit in step.units]
            key = digest("spans", scheduler.engine.cache_key(step.voice), said)
            if stored := scheduler.store.get(key):
                return json.loads(stored)
        spans = scheduler.predict_timings(step)
        assert spans is not None, "an engine that takes marks as amounts must plan its lengths"
        if scheduler.store:
            scheduler.store.put(key, json.dumps(spans).encode())
        return spans

    def _tried(self) -> Generator[tuple[Step, Take], None, None]:
        """A sampling engine must speak a line to learn its length, and speaks it again if it is too long."""

        def takes() -> Iterator[tuple[Step, Take]]:
            for passage in self._passages():
                broken = fitting.with_breaks(passage, None, self._fastest)
                made = list(self._scheduler.takes(part.step for part in broken))
                sample_rate, taught = self.sample_rate, self._scheduler.engine.rates
                spans = [
                    [(start / sample_rate, end / sample_rate) for start, end in take.spans]
                    for _, take in made
                ]
                steps = self._queued(broken, fitting.fit(broken, spans, self._fastest, taught))
                yield from made if steps == [step for step, _ in made] else list(self._scheduler.takes(steps))

        for step, take in postprocess(takes(), self.sample_rate, self._scheduler.continuity.level):
            self._done += work(step)
            yield step, take

    def _queued(self, unhurried: Sequence[SlottedStep], parts: Sequence[SlottedStep]) -> list[Step]:
        for old, new in zip(unhurried, parts, strict=True):
            for slot, before, after in zip(new.slots, _rates(old.step), _rates(new.step), strict=True):
                self.paces[slot] = after / before
        self._parts += parts
        return [part.step for part in parts]

    def _runs(
        self, part: SlottedStep, take: Take, slot: Slot | None, last_sound: int
    ) -> Iterator[tuple[int, int, int]]:
        """The runs of units that are laid uncut: the first, the one after the last, and where the take would start.

        `slot` is that of the sound before.
        """
        leeway = self._sample(_LEEWAY)
        first = 0
        origins: list[int] = []  # what each cue that opens in this run asks for
        floor = (last_sound if part.slots[0] is slot else 0) - take.spans[0][0]  # no word may be cut off

        def origin() -> int:
            if not origins:
                return last_sound + self._sample(part.pause) - take.spans[0][0]
            nearest = min(max(origins[0], max(origins) - leeway), min(origins) + leeway)
            return max(nearest, floor)

        for index, (own, (start, _)) in enumerate(zip(part.slots, take.spans, strict=True)):
            if own is (part.slots[index - 1] if index else slot):
                continue
            wanted = self._sample(own.cue.start) - start
            earliest = max([wanted, *origins, floor + leeway])
            is_far = earliest - min([wanted, *origins]) > 2 * leeway
            if index and (is_far or part.step.units[index - 1].mark.pause is not None):
                yield first, index, origin()
                first, origins, floor = index, [], -start
            origins.append(wanted)
        yield first, len(part.slots), origin()

    def _cut(self, take: Take, first: int, last: int) -> tuple[int, Take]:
        """The sound of some of a take's units, and where in the take it starts."""
        start, end = (self._edge(take, index) for index in (first, last))
        edge = self._sample(_FADE)
        samples = fade(take.samples[start:end], edge * (first > 0), edge * (last < len(take.spans)))
        return start, Take(samples, tuple((a - start, b - start) for a, b in take.spans[first:last]))

    def _edge(self, take: Take, index: int) -> int:
        if index in (0, len(take.spans)):
            return index and len(take.samples)
        return max(take.spans[index - 1][1], take.spans[index][0] - self._sample(_LEAD))

    def _report(self, slot: Slot | None, last_sound: int) -> None:
        if slot and (over := last_sound / self.sample_rate - slot.until) > _OVERRUN:
            cause = f"this line runs {over:.1f} s into the next; shorten it, or start the next later"
            self.faults.append(Fault(slot.sentence, slot.cue.start, cause))

    def _sample(self, seconds: float) -> int:
        return round(seconds * self.sample_rate)


def _rates(step: Step) -> Iterable[float]:
    return (unit.mark.rate * (step.cues.rate if step.cues else 1) for unit in step.units)
