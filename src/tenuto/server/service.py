"""What routes are given.

A route is `async`, and does whatever blocks in `await queue.run(work)` or in a `Streamed`. There it takes
a narrator from `narrators.get`, and speech from `job.pieces(narrator.stream(script))`. It raises InputError or
ApiError for bad input. The guard has seen to access and the body's size, and stops the job if the client leaves.
"""

from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from tenuto.server.api_errors import ApiError, refusal_of
from tenuto.server.limits import Limits
from tenuto.server.narrators import Narrators
from tenuto.server.queue import Job, Queue

Write = Callable[[bytes], None]


@dataclass(frozen=True)
class Service:
    narrators: Narrators
    queue: Queue
    limits: Limits


def service_of(request: HTTPConnection) -> Service:
    return request.app.state.service


class Streamed(Response):
    """Sends what `work` writes, as it is written. Until its first write, it can set headers or be refused.

    After that, a failure breaks the body off, after any `last_words`: some clients would pass over those.
    """

    def __init__(
        self,
        queue: Queue,
        work: Callable[[Job, Write], object],
        media_type: str,
        last_words: Callable[[ApiError], bytes] | None = None,
    ) -> None:
        self._queue, self._work, self._last_words = queue, work, last_words
        self.status_code, self.media_type, self.background = 200, media_type, None
        self.init_headers()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        work = self._work
        del self._work  # it may refer to this response, and the cycle would keep the request in memory
        async with aclosing(self._queue.stream(work)) as chunks:
            chunk = await anext(chunks, None)
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            while chunk is not None:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
                try:
                    chunk = await anext(chunks, None)
                except Exception as error:
                    refusal = refusal_of(error)
                    if self._last_words:
                        ending = self._last_words(refusal)
                        await send({"type": "http.response.body", "body": ending, "more_body": True})
                    raise refusal from None
        await send({"type": "http.response.body"})
