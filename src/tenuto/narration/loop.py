"""Speaks a script chunk by chunk, carrying state from each chunk into the next."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import Any

from tenuto.audio.levels import limit
from tenuto.narration.chunks import Break, Step, size, steps
from tenuto.narration.engine import Chunk, Continuity, Engine, Take
from tenuto.narration.levelling import level
from tenuto.narration.timeline import Piece, Timeline
from tenuto.script import Script
from tenuto.timings import Timings

_IN_FLIGHT = 3  # takes being made at once: enough to keep every core busy, few enough to keep memory flat
_CLOSING_SECONDS = 0.3
_FRESH_STARTS = (Break.START, Break.SCENE, Break.CHAPTER)


class Stream:
    """A narration as it is made. Iterate over it once for its pieces; `close` it to stop early."""

    def __init__(self, script: Script, engine: Engine[Any], continuity: Continuity, rate: float) -> None:
        self.script = script
        self.sample_rate = engine.sample_rate
        self._steps = list(steps(script, engine.chunk_limit))
        self._work = sum(size(unit) for step in self._steps for unit in step.units)
        self._done = 0
        self._timeline = Timeline(script, engine.sample_rate)
        self._pieces = self._run(engine, continuity, rate)

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> Piece:
        return next(self._pieces)

    def close(self) -> None:
        self._pieces.close()

    @property
    def progress(self) -> float:
        """The share of the script that has been yielded, from 0 to 1."""
        return self._done / self._work

    @property
    def timings(self) -> Timings:
        """Of what has been yielded."""
        return self._timeline.timings()

    def _run(self, engine: Engine[Any], continuity: Continuity, rate: float) -> Generator[Piece, None, None]:
        left_db = None
        with closing(_takes(self._steps, engine)) as takes:
            for step, take in zip(self._steps, takes, strict=True):
                samples = take.samples
                if continuity.level:
                    samples, left_db = level(
                        samples, self.sample_rate, None if step.follows in _FRESH_STARTS else left_db
                    )
                take = replace(take, samples=limit(samples, self.sample_rate))
                self._done += sum(map(size, step.units))
                closing_pause = _CLOSING_SECONDS if step is self._steps[-1] else 0.0
                yield self._timeline.add(step, take, step.follows.value / rate, closing_pause)


def _takes(steps: Sequence[Step], engine: Engine[Any]) -> Generator[Take, None, None]:
    pool = ThreadPoolExecutor(_IN_FLIGHT, "tenuto-take")
    pending: deque[Future[Take]] = deque()
    state = None
    try:
        for step, following in zip(steps, [*steps[1:], None], strict=True):
            ahead = following.units if following and following.follows not in _FRESH_STARTS else ()
            make, state = engine.plan(
                Chunk(step.units, ahead), None if step.follows in _FRESH_STARTS else state
            )
            pending.append(pool.submit(make))
            # The first take has the machine to itself, so that a listener waits for nothing else.
            if len(pending) == _IN_FLIGHT or step.follows is Break.START:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
