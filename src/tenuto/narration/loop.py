"""Speaks a script: its steps become takes, which are finished and laid end to end."""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from tenuto.narration.chunks import Break, Step
from tenuto.narration.engine import Opening, Take
from tenuto.narration.postprocess import postprocess
from tenuto.narration.scheduler import Scheduler
from tenuto.narration.timeline import Piece, Timeline
from tenuto.script import LeftOut, Mark, Script, Sentence
from tenuto.timings import Timings

AMPLE_LEAD = 10.0  # seconds of sound in hand, with which a listener is in no hurry for more
_CLOSING_SECONDS = 0.3


@dataclass(frozen=True)
class Fault:
    """A sentence that is in the audio, but not as it should be."""

    sentence: Sentence
    start: float  # seconds
    cause: str


class Stream:
    """A narration as it is made. Iterate over it once for its pieces; `close` it to stop early.

    A subclass may have other `_steps`, or a `_run` that lays the `_takes` out in another way.
    """

    def __init__(self, script: Script, scheduler: Scheduler, eager: bool = False) -> None:
        self._script = script
        self.sample_rate = scheduler.engine.sample_rate
        self.faults: list[Fault] = []  # in what has been yielded
        self._scheduler = scheduler
        self._eager = eager
        self._due = 0.0  # when a listener will have heard all that has been yielded
        # Going through the steps now also refuses, before any work is done, one that the engine cannot say.
        self._work = sum(map(work, scheduler.steps(script)))
        self._done = 0
        self._timeline = Timeline(self.sample_rate)
        self._pieces = self._run()

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> Piece:
        return next(self._pieces)

    def close(self) -> None:
        self._pieces.close()

    @property
    def script(self) -> Script:
        return self._script

    @property
    def left_out(self) -> tuple[LeftOut, ...]:
        """What the reader passed over, such as notes."""
        return self.script.left_out

    @property
    def left_out_summary(self) -> str:
        return self.script.left_out_summary()

    @property
    def progress(self) -> float:
        """The share of the script that has been yielded, from 0 to 1."""
        return self._done / self._work if self._work else 0.0

    @property
    def timings(self) -> Timings:
        """Of what has been yielded."""
        return self._timeline.timings([chapter.title for chapter in self.script.chapters])

    def _steps(self) -> Iterator[Step | None]:
        return self._scheduler.steps(self.script)

    def _hurried(self) -> Iterator[Step | None]:
        """Takes made at once finish sooner in all, but the first of them later, so that waits for an ample lead."""
        engine = self._scheduler.engine
        for step in self._steps():
            yield step
            # An engine that makes batches might never get ahead without them.
            if step and engine.batch == 1 and self._due < time.monotonic() + AMPLE_LEAD:
                yield None

    def _takes(self, steps: Iterable[Step | None]) -> Generator[tuple[Step, Take], None, None]:
        """Finished, and counted in `progress`."""
        with closing(self._scheduler.takes(steps, self._eager)) as takes:
            for step, take in postprocess(takes, self.sample_rate, self._scheduler.continuity.level):
                self._done += 0 if isinstance(take, Opening) else work(step)
                yield step, take

    def _run(self) -> Generator[Piece, None, None]:
        before: Mark | None = None
        sent: Piece | None = None  # of the take to come
        with closing(self._takes(self._hurried() if self._eager else self._steps())) as takes:
            for step, take in takes:
                before = before or Mark(pause=self.script.opening_pause)
                usual = self._pause(step.follows, self._scheduler.rate * before.rate)
                pause = usual if before.pause is None else before.pause
                if isinstance(take, Opening):
                    sent = self._opening(step, take, pause)
                    yield self._heard(sent)
                    self._timeline = Timeline(self.sample_rate)  # the whole take replaces it
                    continue
                before = step.units[-1].mark
                piece = self._timeline.add(step, take, pause, _closing(before) if self._is_over() else 0.0)
                if take.fault:
                    self.faults.append(Fault(step.sentence, piece.words[0].start, take.fault))
                if sent:
                    samples, words = piece.samples[len(sent.samples) :], piece.words[len(sent.words) :]
                    piece, sent = Piece(samples, self.sample_rate, words), None
                yield self._heard(piece)
        if before and len((rest := self._timeline.silence(_closing(before))).samples):
            yield rest

    def _opening(self, step: Step, opening: Opening, pause: float) -> Piece:
        """Up to the end of its last word."""
        cut = replace(opening, samples=opening.samples[: opening.spans[-1][1]])
        return self._timeline.add(replace(step, units=step.units[: len(cut.spans)]), cut, pause)

    def _heard(self, piece: Piece) -> Piece:
        self._due = max(self._due, time.monotonic()) + len(piece.samples) / self.sample_rate
        return piece

    def _pause(self, follows: Break, rate: float) -> float:
        """One that was set is exact, as a mark's is. No usual pause is shorter than that of a weaker break."""
        given, breaks = self._scheduler.pauses, list(Break)
        weaker = (given.get(each, 0.0) for each in breaks[: breaks.index(follows)])
        return given.get(follows, max([follows.pause / rate, *weaker]))

    def _is_over(self) -> bool:
        """Whether the last take is known to have been made."""
        return self._done == self._work


def work(step: Step) -> int:
    """What it counts for in `progress`, however it is cut."""
    return sum(len(unit.phonemes.replace(" ", "")) for unit in step.units)


def _closing(last: Mark) -> float:
    return _CLOSING_SECONDS if last.pause is None else last.pause
