"""Every failure as a status and a body in OpenAI's shape."""

import json
import logging
import traceback

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from tenuto.errors import InputError, LanguageError, TenutoError

_LOG = logging.getLogger("tenuto.server")
_MAX_MESSAGE = 600  # a message may quote the request


class ApiError(Exception):
    """Raise it anywhere under a route. A plain InputError becomes one with the status 400."""

    def __init__(
        self, status: int, message: str, *, param: str | None = None, code: str | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.param, self.code = status, param, code

    def body(self) -> dict[str, dict[str, object]]:
        kind = "rate_limit_error" if self.status == 429 else "invalid_request_error"
        message = str(self)
        return {
            "error": {
                "message": message if len(message) <= _MAX_MESSAGE else f"{message[:300]}…{message[-300:]}",
                "type": "server_error" if self.status >= 500 else kind,
                "param": self.param,
                "code": self.code,
            }
        }

    def response(self) -> Response:
        headers = {"Retry-After": "1"} if self.status == 429 else None
        # Escaped to ASCII, since a request can hold half a surrogate pair, which UTF-8 cannot.
        return Response(json.dumps(self.body()), self.status, headers, "application/json")


def refusal_of_text(error: InputError, param: str | None = None) -> ApiError:
    if isinstance(error, LanguageError):  # its mend names the command's option
        message = str(error).replace("give --language", "set language to")
        return ApiError(400, message, param=param, code="unsupported_language")
    return ApiError(400, str(error), param=param)


def refusal_of(error: BaseException) -> ApiError:
    """Logs the failures that are the server's own."""
    if isinstance(error, ApiError):
        return error
    if isinstance(error, InputError):
        return refusal_of_text(error)
    if isinstance(error, HTTPException):
        return ApiError(error.status_code, str(error.detail))
    if isinstance(error, RequestValidationError | ValidationError):
        first = error.errors()[0]
        field = next((part for part in first["loc"] if isinstance(part, str) and part != "body"), None)
        return ApiError(400, f"{field or 'the body'}: {first['msg']}", param=field, code=first["type"])
    # An exception's own message may quote the user's text, so only where it arose is logged.
    _LOG.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)).rstrip())
    return ApiError(500, str(error) if isinstance(error, TenutoError) else "the server failed; see its log")
