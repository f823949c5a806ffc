"""Makes a take of each step, or finds it in the store."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from tenuto.narration import chunk_markers, chunks
from tenuto.narration.chunks import Break, Part, Step
from tenuto.narration.context import ContextChunk, link_context
from tenuto.narration.engine import CANCELLED, Chunk, Continuity, Engine, Opening, Opens, Take
from tenuto.narration.store import Store, pack, unpack
from tenuto.runtime.cache import digest
from tenuto.script import NO_MARK, Mark, Script

_WARPED_RATE = 0.5  # below this, a whole chunk would last so long that it took too much memory
_ON_THE_SOUND = "pitch", "volume", "length", "rate", "pause", "whisper"
_MARK_REACH = 3  # units


@dataclass(frozen=True)
class _Job:
    step: Step
    key: str
    stored: bytes | None
    plan: object = None


@dataclass
class Scheduler:
    """One narration's engine and settings."""

    engine: Engine[Any, Any]
    continuity: Continuity
    rate: float
    store: Store | None = None
    pauses: Mapping[Break, float] = field(default_factory=dict)  # in seconds, in place of the usual ones

    def steps(self, script: Script) -> Iterator[Step]:
        """Raises InputError on reaching one that the engine cannot say."""
        limit = round(self.engine.chunk_limit * min(1, self.rate / _WARPED_RATE))
        for step in chunks.steps(script, limit):
            is_learned = self.engine.trained_markers is not None
            yield (
                chunk_markers.check_markers(step, self.engine, self.rate, script.source)
                if is_learned
                else step
            )

    def predict_timings(self, step: Step) -> Sequence[tuple[float, float]] | None:
        """Each unit's start and end in seconds, if the engine can tell without making the sound."""
        return self.engine.predict_timings(Chunk(step.units, cues=step.cues))

    def takes(
        self, steps: Iterable[Step | None], eager: bool = False
    ) -> Generator[tuple[Step, Take], None, None]:
        """Reads a few steps ahead. At a None, which says that the next may be long in coming, it catches up.

        With `eager`, a long first take may be preceded by its Opening.
        """
        unwanted = CANCELLED.get(None) or Event()  # a reader's own, with which another thread can stop it
        # Takes come out in order, so a few more wait their turn, or one long take would leave the other cores idle.
        in_flight = 2 * self.engine.workers + 1
        pool = ThreadPoolExecutor(self.engine.workers + 1, "tenuto-take", CANCELLED.set, (unwanted,))
        pending: deque[Future[list[tuple[Step, Take]]]] = deque()
        batch: list[_Job] = []
        try:
            for job in self._jobs(steps):
                batch += [job] if job else []
                # The first take is made alone, so that a listener does not wait for a whole batch.
                if batch and (not job or job.step.follows is Break.START or len(batch) == self.engine.batch):
                    opening = self._opening(job) if eager and job else None
                    pending.append(pool.submit(self._made, batch))
                    batch = []
                    if job and opening:
                        yield job.step, opening
                while pending and (not job or len(pending) == in_flight or pending[0].done()):
                    yield from pending[0].result()
                    pending.popleft()
        finally:
            unwanted.set()
            pool.shutdown(wait=False, cancel_futures=True)
            if store := self.store:
                store.close()
                for future in pending:  # one that is finished all the same keeps its takes
                    future.add_done_callback(lambda _: store.close())

    def _jobs(self, steps: Iterable[Step | None]) -> Iterator[_Job | None]:
        """Plans each step that has no stored take."""
        # The last chunk planned, and what it left.
        states: dict[Part, tuple[ContextChunk, object]] = {}
        for item in link_context(steps, self.engine.context_chunks, self.continuity.lookahead > 0):
            if item is None:
                yield None
                continue
            step, (*heard, own) = item
            if step.is_context:
                continue
            key, stored = "", None
            if self.store:
                key = digest(self.engine.cache_key(step.voice), [link.content for link in (*heard, own)])
                stored = self.store.get(key)
            if stored:
                yield _Job(step, key, stored)
                continue
            last, state = states.pop(step.part, (None, None))
            if not heard or heard[-1] is not last:  # such as after a stored take, which leaves no state
                state = None
                for link in heard:
                    state = self.engine.plan(link.chunk, state)[1]
            plan, state = self.engine.plan(own.chunk, state)
            # What a paragraph's first chunk heard of the paragraph above must go no further.
            if not (heard and step.opens_paragraph) or self.engine.context_chunks == 1:
                states[step.part] = own, state
            yield _Job(step, key, None, plan)
        yield None

    def _opening(self, job: _Job) -> Opening | None:
        if job.stored or not job.step.is_long_start or not isinstance(self.engine, Opens):
            return None
        # Marks act on the sound of a whole take, and reach a little way into the words before them.
        units = job.step.units
        clear = next((at - _MARK_REACH for at, unit in enumerate(units) if _is_marked(unit.mark)), len(units))
        opening = self.engine.opening(job.plan) if clear > 1 else None
        return opening if opening and len(opening.spans) <= clear else None

    def _made(self, batch: Sequence[_Job]) -> list[tuple[Step, Take]]:
        plans = [job.plan for job in batch if not job.stored]
        made = iter(self.engine.synthesize(plans) if plans else ())
        takes = []
        for job in batch:
            # A new take is packed even if it is not kept, so that the store never changes a sample.
            data = job.stored or pack(next(made))
            if self.store and not job.stored:
                self.store.put(job.key, data)
            takes.append((job.step, unpack(data)))
        return takes


def _is_marked(mark: Mark) -> bool:
    return any(getattr(mark, name) != getattr(NO_MARK, name) for name in _ON_THE_SOUND)
