"""Where jobs run: in this process, in a process for each core, or on a Dask cluster."""

import importlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing import resource_tracker
from queue import LifoQueue
from typing import Any, Protocol, TypeVar

import loky
import psutil

from tenuto.errors import InputError, TenutoError
from tenuto.runtime.startup import quicken_imports

T = TypeVar("T")

_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **dict.fromkeys(("VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"), "1"),
    "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9",  # bytes; by default, loading a second model counts as a leak
}
_CONNECT_SECONDS = 15
_WORKER_SECONDS = 600  # a batch system may take a while to start the first worker


class Crashed(Exception):
    """The job took its worker down with it, every time that it was tried."""


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many jobs run at once."""

    def submit(self, job: Callable[[], T]) -> Future[T]: ...

    def result(self, future: Future[T]) -> T:
        """Raises what the job raised, or Crashed."""

    def close(self) -> None:
        """Abandons the jobs that are left."""


@contextmanager
def start_workers(
    count: int | None = None, scheduler: str | None = None, *, here: bool = False
) -> Iterator[Workers]:
    """`count` processes, by default one a core, or a scheduler's workers. `here` does without processes."""
    workers = _Cluster(scheduler) if scheduler else _Here() if here else _Processes(count or loky.cpu_count())
    with closing(workers):
        yield workers


class _Here:
    count = 1

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(job())
        return future

    def result(self, future: Future[T]) -> T:
        return future.result()

    def close(self) -> None:
        pass


class _Processes:
    """Each process is a pool of its own, so a crash costs one job and shows which. They start on demand."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._threads = ThreadPoolExecutor(count)
        self._pools: list[Any] = [None] * count
        self._idle: LifoQueue[int] = LifoQueue()
        for lane in range(count):
            self._idle.put(lane)
        self._lock, self._closed = threading.Lock(), False

    def submit(self, job: Callable[[], T]) -> Future[T]:
        return self._threads.submit(self._run, job)

    def result(self, future: Future[T]) -> T:
        return future.result()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for pool in filter(None, self._pools):
            pool.shutdown(kill_workers=True)
        self._threads.shutdown(cancel_futures=True)

    def _run(self, job: Callable[[], T]) -> T:
        lane = self._idle.get()
        try:
            for _ in range(2):  # the first death may be no fault of the job's
                try:
                    return self._start(lane, job).result()
                except loky.BrokenProcessPool:
                    self._pools[lane] = None
            raise Crashed
        finally:
            self._idle.put(lane)

    def _start(self, lane: int, job: Callable[[], T]) -> Future[T]:
        with self._lock:
            if self._closed:
                raise CancelledError
            self._pools[lane] = self._pools[lane] or loky.ProcessPoolExecutor(
                1, initializer=_follow, initargs=(os.getpid(),), env=_ENVIRONMENT
            )
            _hold_interrupts()
            return self._pools[lane].submit(job)


def _hold_interrupts() -> None:
    """A process that this thread starts inherits its mask, so Ctrl-C cannot reach it before `_follow` has run."""
    if hasattr(signal, "pthread_sigmask"):  # not on Windows
        resource_tracker.ensure_running()  # starting it clears the mask, and loky would do so at the last moment
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _follow(parent: int) -> None:
    """Makes a worker leave Ctrl-C to its parent, and end if that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    quicken_imports()

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class _Cluster:
    def __init__(self, address: str) -> None:
        distributed: Any = importlib.import_module("distributed")

        self._address, self._library = address, distributed
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"{address}: no Dask scheduler answers there; check the address") from error
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._counted = 1, -float("inf")

    @property
    def count(self) -> int:
        if time.monotonic() > self._counted + 5:  # workers come and go
            with self._connected():
                self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
                self._threads, self._counted = sum(self._client.nthreads().values()) or 1, time.monotonic()
        return self._threads

    def submit(self, job: Callable[[], T]) -> Future[T]:
        with self._connected():
            return self._executor.submit(job)

    def result(self, future: Future[T]) -> T:
        try:
            with self._connected():
                return future.result()
        except self._library.KilledWorker:  # the scheduler has tried it on other workers already
            raise Crashed from None

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            cause = "the scheduler was lost, or has no workers"
            raise TenutoError(f"{self._address}: {cause}; start them and run again to resume") from error
