"""Puts the server together."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from tenuto.server import speech, websocket
from tenuto.server.api_errors import refusal_of
from tenuto.server.guard import Access, Guard
from tenuto.server.limits import Limits
from tenuto.server.narrators import Narrators
from tenuto.server.queue import Queue
from tenuto.server.service import Service
from tenuto.server.studio import routes as studio


def create_app(
    narrators: Narrators | None = None, access: Access | None = None, limits: Limits | None = None
) -> FastAPI:
    """Every route is behind the `Guard`, and finds the narrators and the queue with `service_of(request)`."""
    limits = limits or Limits()
    # Its documentation pages would load scripts from other sites, and its telemetry would quote bad requests.
    app = FastAPI(openapi_url=None, telemetry={"logs": False, "auto_configure": False})
    app.state.service = Service(narrators or Narrators(), Queue(limits.jobs), limits)
    app.add_middleware(Guard, access=access or Access(), limits=limits)
    for kind in (HTTPException, RequestValidationError):  # the guard answers for all others
        app.add_exception_handler(kind, _refuse)
    for routes in (speech, websocket, studio):
        app.include_router(routes.router)
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    response = refusal_of(error).response()
    response.headers.update(getattr(error, "headers", None) or {})
    return response
