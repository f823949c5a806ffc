"""`tenuto serve`."""

import os
import re
import socket
import sys
from argparse import Namespace
from contextlib import ExitStack, suppress

from tenuto.errors import InputError
from tenuto.runtime import heap
from tenuto.runtime.extras import needing

_KEY = "TENUTO_API_KEY"  # not an option, which every user of the machine could read
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(?:[a-z0-9._-]+|\[[0-9a-f:.]+\])(?::[0-9]{1,5})?")
_WYOMING = re.compile(r"(?:tcp://)?(?:\[?(?P<host>[\w.:-]+)\]?:)?(?P<port>[0-9]{1,5})")


def run(options: Namespace) -> None:
    with needing("serve"):
        from tenuto.server import audio_formats, hosting
        from tenuto.server.app import create_app
        from tenuto.server.guard import Access, is_loopback
        from tenuto.server.narrators import Narrators

    host = options.host.strip("[]").lower()
    names = {host, *(name.strip("[]").lower() for name in options.allow_host)}
    key = os.environ.get(_KEY, "").strip() or None
    if key is None and (exposed := sorted(name for name in names if not is_loopback(name))):
        raise InputError(
            f"other machines could reach {exposed[0]!r}; put an API key in {_KEY}, or use loopback"
        )
    if key and not re.fullmatch("[ -~]+", key):
        raise InputError(f"{_KEY} has characters that a header cannot carry; use printable ASCII")
    access = Access(key, frozenset(names), frozenset(map(_origin, options.allow_origin)))
    wyoming_address = None if options.wyoming is None else _wyoming_address(options.wyoming)

    heap.share_one_heap()
    narrators = Narrators(
        options.voice,
        engine=options.engine,
        model=options.model,
        renderer=options.renderer,
        lexicon=options.lexicon,
        device=options.device,
        cache=not options.no_cache,
    )
    with ExitStack() as stack:
        listener = stack.enter_context(hosting.listen(host, options.port))
        wyoming = (
            stack.enter_context(hosting.listen(*wyoming_address, "--wyoming")) if wyoming_address else None
        )
        narrators.warm()
        audio_formats.warm()
        server = hosting.server_for(create_app(narrators, access, wyoming_listener=wyoming))
        url = f"http://{_address({'0.0.0.0': '127.0.0.1', '::': '::1'}.get(host, host), listener)}"
        ready = f"tenuto: ready; the studio is at {url} and the API at {url}/v1"
        if wyoming:
            ready += (
                f"; Wyoming, which asks for no key, is at tcp://{_address(wyoming.getsockname()[0], wyoming)}"
            )
        print(ready, file=sys.stderr, flush=True)
        with suppress(KeyboardInterrupt):  # how a server is meant to end
            server.run([listener])


def _address(host: str, listener: socket.socket) -> str:
    return f"{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def _origin(given: str) -> str:
    """As a browser writes it."""
    origin = re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", given.strip().lower().rstrip("/"))
    if not _ORIGIN.fullmatch(origin):
        raise InputError(f"--allow-origin {given!r} is not one site; write it as http://localhost:8000")
    return origin


def _wyoming_address(given: str) -> tuple[str, int]:
    """It does not follow --host, since the key does not protect it."""
    if not (address := _WYOMING.fullmatch(given.strip())):
        raise InputError(
            f"--wyoming {given!r} is not understood; write 10200, or 0.0.0.0:10200 for the network"
        )
    return address["host"] or "127.0.0.1", int(address["port"])
