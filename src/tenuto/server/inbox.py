"""Carries a text that arrives in pieces from the event loop to its job's thread."""

from collections.abc import Iterator
from contextlib import nullcontext
from queue import Empty, SimpleQueue

from tenuto.server.api_errors import ApiError
from tenuto.server.limits import Limits
from tenuto.server.queue import Job


class Inbox:
    """Always `end` it, after stopping its job if the text is not to be spoken, or the job waits on."""

    def __init__(self, limits: Limits) -> None:
        self._texts: SimpleQueue[str | None] = SimpleQueue()
        self._limits, self._count = limits, 0
        self.has_ended = False
        self.lapse: ApiError | None = None  # why the text was cut short

    def put(self, text: str) -> None:
        self._count += len(text)
        self._limits.check_characters(self._count)
        if text:
            self._texts.put(text)

    def end(self) -> None:
        self.has_ended = True
        self._texts.put(None)

    def texts(self, job: Job) -> Iterator[str]:
        """Text that is already here costs the job no turn."""
        while True:
            with job.resting() if self._texts.empty() else nullcontext():
                text = self._next()
            job.check()
            if text is None:
                return
            yield text

    def _next(self) -> str | None:
        seconds = self._limits.idle_seconds
        try:
            return self._texts.get(timeout=seconds)
        except Empty:
            self.lapse = ApiError(408, f"no text came for {seconds:g} s; end the text after its last piece")
            if not self._count:
                raise self.lapse from None
            return None
