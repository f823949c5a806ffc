"""Puts the server together."""

import socket
from contextlib import AbstractAsyncContextManager, nullcontext
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from tenuto.server import api_page, listings, realtime, speech, websocket, wyoming
from tenuto.server.api_errors import refusal_of
from tenuto.server.guard import Access, Guard
from tenuto.server.limits import Limits
from tenuto.server.narrators import Narrators
from tenuto.server.queue import Queue
from tenuto.server.service import Service
from tenuto.server.studio import routes as studio


def create_app(
    narrators: Narrators | None = None,
    access: Access | None = None,
    limits: Limits | None = None,
    wyoming_listener: socket.socket | None = None,
) -> FastAPI:
    """Every route is behind the `Guard`, and finds the narrators and the queue with `service_of(request)`."""
    access, limits = access or Access(), limits or Limits()
    service = Service(narrators or Narrators(), Queue(limits.jobs), limits)

    def lifespan(_: FastAPI) -> AbstractAsyncContextManager[None]:
        if wyoming_listener is None:
            return nullcontext()
        return wyoming.serving(wyoming_listener, service, lists_all_voices=access.key is None)

    app = FastAPI(
        title="Tenuto",
        version=version("tenuto"),
        description="OpenAI's speech API. The WebSockets are at `/v1/audio/speech/stream` and `/v1/realtime`.",
        docs_url=None,
        redoc_url=None,
        telemetry={"logs": False, "auto_configure": False},  # it would quote bad requests
        lifespan=lifespan,
    )
    app.state.service = service
    app.add_middleware(Guard, access=access, limits=limits)
    for kind in (HTTPException, RequestValidationError):  # the guard answers for all others
        app.add_exception_handler(kind, _refuse)
    for routes in (speech, listings, websocket, realtime, api_page):
        app.include_router(routes.router)
    app.include_router(studio.router, include_in_schema=False)
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    response = refusal_of(error).response()
    response.headers.update(getattr(error, "headers", None) or {})
    return response
