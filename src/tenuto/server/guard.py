"""What every request passes through, whatever its route: who may ask, and how much they may send."""

import asyncio
import base64
import hashlib
import hmac
import ipaddress
import re
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tenuto.server.api_errors import ApiError, refusal_of
from tenuto.server.limits import Limits

# A route may set its own.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; media-src 'self' data: blob:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")
# How a container reaches its host. Nobody can register a name under .internal, so no other site can have these.
_CONTAINER_HOSTS = ("host.docker.internal", "host.containers.internal")
_KEYLESS = ("/health", "/v1/audio/voices", "/v1/voices", "/v1/audio/models")  # Open WebUI sends these no key
_KEY_PROTOCOL = "openai-insecure-api-key."  # a browser's WebSocket can set no header but its protocols


def is_trusted(scope: Scope) -> bool:
    """Whether the request gave the key, or the server has none."""
    return scope["tenuto.trusted"]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    key: str | None = field(default=None, repr=False)
    hosts: frozenset[str] = frozenset()  # lower-case names, besides loopback and the address that was dialled
    origins: frozenset[str] = frozenset()  # of other sites whose pages may use the API, though not the studio

    def allowed_origin(self, scope: Scope) -> str | None:
        origins = Headers(scope=scope).getlist("origin")
        return (
            origins[0]
            if len(origins) == 1 and origins[0].lower() in self.origins and _is_api(scope)
            else None
        )

    def check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        dialled = (scope.get("server") or ("",))[0]
        match = _HOST.fullmatch(host)
        name = match and (match[1] or match[2])
        # A page elsewhere can point its own name at this machine, and would then count as the same origin.
        if not name or not (is_loopback(name) or name in (dialled, *self.hosts, *_CONTAINER_HOSTS)):
            message = (
                "this server does not answer to that Host; use its address, or start it with --allow-host"
            )
            raise ApiError(403, message, code="foreign_host")
        if _from_another_site(headers, host, scope) and not self.allowed_origin(scope):
            message = "a page on another site may use only the API, and only if --allow-origin names it"
            raise ApiError(403, message, code="foreign_origin")
        scope["tenuto.trusted"] = self.key is None or _holds(headers, scope, self.key)
        is_preflight = scope.get("method") == "OPTIONS" and self.allowed_origin(scope)
        if not (is_trusted(scope) or scope["path"] in _KEYLESS or is_preflight):
            message = "the API key is missing or wrong; send it as `Authorization: Bearer KEY`"
            raise ApiError(401, message, code="invalid_api_key")


def _from_another_site(headers: Headers, host: str, scope: Scope) -> bool:
    if any(
        origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.getlist("origin")
    ):
        return True
    # A browser sends no Origin for an <audio> or a link. A link to one of our pages does no harm.
    followed_link = scope["path"] in ("/", "/docs") and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link


def _holds(headers: Headers, scope: Scope, key: str) -> bool:
    """A browser gives the key as the password of Basic authentication, and then repeats it by itself."""
    scheme, _, given = headers.get("authorization", "").encode("latin-1").partition(b" ")
    if offered := [each for each in scope.get("subprotocols", ()) if each.startswith(_KEY_PROTOCOL)]:
        given = offered[0].removeprefix(_KEY_PROTOCOL).encode()
    elif scheme.lower() == b"basic":
        try:
            given = base64.b64decode(given).partition(b":")[2]
        except ValueError:
            return False
    elif scheme.lower() != b"bearer":
        return False
    # Digests have one length, so the time taken does not tell the key's either.
    return hmac.compare_digest(hashlib.sha256(given.strip()).digest(), hashlib.sha256(key.encode()).digest())


class Guard:
    """Checks access, reads the body within its limits, and cancels the route when its client leaves."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self._app, self._access, self._limits = app, access, limits
        self._held = 0  # bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        started, origin = False, self._access.allowed_origin(scope)

        async def sending(message: Message) -> None:
            nonlocal started
            started = True
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if origin:
                    headers.update(_shared_with(origin, scope))
            await send(message)

        try:
            self._access.check(scope)
            if origin and scope.get("method") == "OPTIONS":
                return await Response(status_code=204)(scope, receive, sending)
            await (self._http if scope["type"] == "http" else self._app)(scope, receive, sending)
        except Exception as error:
            refusal = refusal_of(error)
            if started:  # uvicorn now drops the connection, so that half the audio is not taken for the whole
                return
            response = refusal.response()
            if refusal.status == 401:
                response.headers["WWW-Authenticate"] = "Bearer" if _is_api(scope) else 'Basic realm="Tenuto"'
            await response(scope, receive, sending)

    async def _http(self, scope: Scope, receive: Receive, send: Send) -> None:
        most = self._limits.body_bytes if _is_api(scope) else self._limits.upload_bytes
        size = 0
        parts: list[Message] = []
        try:
            _check_size(int(Headers(scope=scope).get("content-length", 0)), most)
            try:
                async with asyncio.timeout(self._limits.idle_seconds):
                    while not parts or parts[-1].get("more_body"):
                        parts.append(await receive())
                        count = len(parts[-1].get("body", b""))
                        size, self._held = size + count, self._held + count
                        _check_size(size, most)
                        if count and self._held > self._limits.held_bytes:
                            raise ApiError(
                                429, "too many uploads at once; try again shortly", code="queue_full"
                            )
            except TimeoutError:
                raise ApiError(408, f"the body took over {self._limits.idle_seconds:g} s to arrive") from None
            if parts[-1]["type"] == "http.request":
                parts = [{"type": "http.request", "body": b"".join(part.get("body", b"") for part in parts)}]
                await self._until_gone(scope, parts, receive, send)
        finally:
            self._held -= size

    async def _until_gone(self, scope: Scope, unread: list[Message], receive: Receive, send: Send) -> None:
        answered = False

        async def replaying() -> Message:
            return unread.pop() if unread else await asyncio.shield(gone)

        async def sending(message: Message) -> None:
            nonlocal answered
            await send(message)
            answered = message["type"] == "http.response.body" and not message.get("more_body")

        gone = asyncio.ensure_future(receive())  # after the body, the only message left
        route = asyncio.ensure_future(self._app(scope, replaying, sending))
        try:
            await asyncio.wait([gone, route], return_when=asyncio.FIRST_COMPLETED)
            if answered or route.done():
                await route
        finally:
            gone.cancel()
            route.cancel()
            await asyncio.gather(route, return_exceptions=True)


def _shared_with(origin: str, scope: Scope) -> dict[str, str]:
    """The headers by which a browser lets a page on that site ask, and read the answer."""
    return {
        "Access-Control-Allow-Origin": origin,
        "Access-Control-Allow-Methods": "GET, POST",
        "Access-Control-Allow-Headers": Headers(scope=scope).get("access-control-request-headers", ""),
        "Access-Control-Allow-Private-Network": "true",
        "Access-Control-Expose-Headers": "X-Tenuto-Unspoken, X-Tenuto-Not-Applied, Retry-After",
        "Vary": "Origin",
    }


def _is_api(scope: Scope) -> bool:
    return bool(scope["path"].startswith("/v1/"))


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise ApiError(413, f"the body is over the limit of {most:,} bytes; send less", code="body_too_large")
