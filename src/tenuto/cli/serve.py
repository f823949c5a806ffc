"""`tenuto serve`."""

import os
import re
import sys
from argparse import Namespace
from contextlib import suppress

from tenuto.errors import InputError
from tenuto.runtime import heap
from tenuto.runtime.extras import needing

_KEY = "TENUTO_API_KEY"  # not an option, which every user of the machine could read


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
    with hosting.listen(host, options.port) as listener:
        narrators.warm()
        audio_formats.warm()
        server = hosting.server_for(create_app(narrators, Access(key, frozenset(names))))
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"
        print(f"tenuto: ready; the studio is at {url} and the API at {url}/v1", file=sys.stderr, flush=True)
        with suppress(KeyboardInterrupt):  # how a server is meant to end
            server.run([listener])
