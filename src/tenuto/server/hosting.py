"""Serves an app with uvicorn, and drops the connections that go quiet."""

import asyncio
import socket

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from tenuto.errors import InputError
from tenuto.server.limits import Limits


def listen(host: str, port: int, option: str = "--port or --host") -> socket.socket:
    """Port 0 is any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (")[0]
        raise InputError(f"cannot listen on {host}, port {port}: {cause}; try another {option}") from None
    # asyncio turns off Nagle's delay only where the protocol is named, and that delay can hold audio for 40 ms.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, listener.detach())


def server_for(app: FastAPI) -> uvicorn.Server:
    """Start it with `.run([listen(…)])`. It logs no requests."""
    limits: Limits = app.state.service.limits
    config = uvicorn.Config(
        app,
        http=_watched(limits),
        lifespan="on",
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws_max_size=limits.body_bytes,
        ws_ping_timeout=limits.stalled_seconds,
        ws_per_message_deflate=False,  # audio does not shrink
        timeout_graceful_shutdown=1,
    )
    config.load()  # now, so that the first request does not wait for its imports
    return uvicorn.Server(config)


def _watched(limits: Limits) -> type[asyncio.Protocol]:
    class Watched(H11Protocol):
        """uvicorn would wait for ever for a request's head, and for a client that has stopped reading."""

        _head: asyncio.TimerHandle | None = None
        _stall: asyncio.TimerHandle | None = None

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._expect_request()
            if len(self.connections) > limits.connections:
                transport.abort()

        def on_response_complete(self) -> None:
            self._expect_request()
            super().on_response_complete()

        def pause_writing(self) -> None:
            super().pause_writing()
            self._stall = self.loop.call_later(limits.stalled_seconds, self.transport.abort)

        def resume_writing(self) -> None:
            super().resume_writing()
            _cancel(self._stall)

        def connection_lost(self, exc: Exception | None) -> None:
            super().connection_lost(exc)
            _cancel(self._head)
            _cancel(self._stall)

        def shutdown(self) -> None:
            self.transport.abort()  # a stream may have an hour to go; this stops it as if its client had left

        def _expect_request(self) -> None:
            _cancel(self._head)
            self._head = self.loop.call_later(limits.idle_seconds, self._drop_if_idle)

        def _drop_if_idle(self) -> None:
            is_http = self.transport.get_protocol() is self
            if is_http and (self.cycle is None or self.cycle.response_complete):
                self.transport.close()

    return Watched


def _cancel(timer: asyncio.TimerHandle | None) -> None:
    if timer:
        timer.cancel()
