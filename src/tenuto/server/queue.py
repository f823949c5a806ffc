"""Runs blocking work on a thread of its own, and shares the engine between listeners."""

import asyncio
import threading
import time
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TypeVar

from tenuto.narration.engine import CANCELLED
from tenuto.narration.loop import AMPLE_LEAD, Stream
from tenuto.narration.timeline import Piece
from tenuto.runtime import heap
from tenuto.server.api_errors import ApiError

T = TypeVar("T")

_SAFE_LEAD = 4.0  # seconds of audio in hand, with which a listener can let a newcomer go first
_MAX_TURNS = 2
_HUSH = 5.0  # seconds after an edit in the studio, within which the next one is likely
_UNSENT = 2  # items by which a job may run ahead of its client


class Stopped(BaseException):
    """Unwinds a job whose client has left."""


class Job:
    """One request's work, as its own thread sees it."""

    def __init__(self, turns: "_Turns") -> None:
        self._turns = turns
        self.stopped = False
        self.unwanted = threading.Event()  # stops the take that is being made
        self.due: float | None = None  # when its listener, playing from the first piece, runs out of audio

    def check(self) -> None:
        """Call it between the steps of long work other than speech."""
        if self.stopped:
            raise Stopped

    def pieces(self, stream: Stream, *, patient: bool = False) -> Generator[Piece, None, None]:
        """The stream's pieces, each made in this job's turn. Closes the stream. A `patient` one obeys `Queue.hush`."""
        self.unwanted = threading.Event()
        token = CANCELLED.set(self.unwanted)
        with closing(stream), ExitStack() as stack:
            stack.callback(CANCELLED.reset, token)
            while True:
                if patient:
                    self._turns.sit_out(self)
                self._turns.take(self)
                try:
                    piece = next(stream, None)
                    if piece is None:
                        return
                    self.due = max(self.due or 0, time.monotonic()) + len(piece.samples) / piece.sample_rate
                finally:
                    self._turns.give_back(self)
                yield piece

    @contextmanager
    def resting(self) -> Iterator[None]:
        """For a stream's source: others have the engine while it waits."""
        had_turn = self._turns.give_back(self)
        yield
        if had_turn:
            self._turns.take(self)
        self.check()


class _Turns:
    """Whoever will run out of audio first goes first, so under overload it is newcomers who wait.

    Two turns at once make both late, so only a job that is far ahead shares the engine.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: list[Job] = []
        self._holding: set[Job] = set()
        self.hushed_until = 0.0

    def sit_out(self, job: Job) -> None:
        with self._changed:
            while not job.stopped and (left := self.hushed_until - time.monotonic()) > 0:
                self._changed.wait(left)

    def take(self, job: Job) -> None:
        with self._changed:
            self._waiting.append(job)
            self._deal()
            self._changed.wait_for(lambda: job in self._holding or job.stopped)
            if job.stopped:
                self.give_back(job)
                raise Stopped

    def give_back(self, job: Job) -> bool:
        with self._changed:
            held = job in self._holding
            self._holding.discard(job)
            with suppress(ValueError):
                self._waiting.remove(job)
            self._deal()
            return held

    def stop(self, job: Job) -> None:
        with self._changed:
            job.stopped = True
            job.unwanted.set()
            self._changed.notify_all()

    def _deal(self) -> None:
        now = time.monotonic()

        def lead(job: Job) -> float:
            return _SAFE_LEAD if job.due is None else job.due - now

        while self._waiting and len(self._holding) < _MAX_TURNS:
            if any(lead(job) < AMPLE_LEAD for job in self._holding):
                return
            job = min(self._waiting, key=lead)
            self._waiting.remove(job)
            self._holding.add(job)
            self._changed.notify_all()


class Queue:
    """Holds at most `size` jobs, and refuses the next with 429. A cancelled caller's job is stopped."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._jobs: set[Job] = set()
        self._turns = _Turns()
        self._was_shared = False  # since it was last empty

    def __len__(self) -> int:
        return len(self._jobs)

    def hush(self) -> None:
        """Has patient jobs start nothing for a while. They work ahead, so losing their turn would not be enough."""
        self._turns.hushed_until = time.monotonic() + _HUSH

    async def run(self, work: Callable[[Job], T]) -> T:
        """What `work` returns or raises."""
        results: list[T] = []
        async for _ in self.stream(lambda job, _: results.append(work(job))):
            pass
        return results[0]

    async def stream(self, work: Callable[[Job, Callable[[T], None]], object]) -> AsyncGenerator[T, None]:
        """What `work` passes to its second argument, which waits for a slow reader. Use it in `aclosing`."""
        if len(self._jobs) >= self.size:
            raise ApiError(
                429, f"{self.size} requests are in the queue; try again shortly", code="queue_full"
            )
        loop, job, room = asyncio.get_running_loop(), Job(self._turns), threading.Semaphore(_UNSENT)
        made: asyncio.Queue[tuple[T] | Exception | None] = asyncio.Queue()

        def post(message: tuple[T] | Exception | None) -> None:
            with suppress(RuntimeError):  # the server has shut down
                if not job.stopped:
                    loop.call_soon_threadsafe(made.put_nowait, message)

        def emit(item: T) -> None:
            job.check()
            room.acquire()
            job.check()
            post((item,))

        def main() -> None:
            outcome = None
            try:
                work(job, emit)
            except Stopped:
                pass
            except Exception as error:
                outcome = error
            finally:
                self._jobs.discard(job)  # only now, so that clients who leave cannot pile up threads
                post(outcome)
                outcome = None  # its traceback holds this frame
                if self._was_shared and not self._jobs:
                    self._was_shared = False
                    heap.give_back()  # a crowd's memory

        self._was_shared |= bool(self._jobs)
        self._jobs.add(job)
        try:
            threading.Thread(target=main, name="tenuto-job").start()
        except RuntimeError:
            self._jobs.discard(job)
            raise
        try:
            while isinstance(message := await made.get(), tuple):
                yield message[0]
                room.release()
            if message:
                raise message
        finally:
            message = None
            self._turns.stop(job)
            room.release()
