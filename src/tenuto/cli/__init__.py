"""The `tenuto` command. Each command's module is imported only when it runs, so that start-up is quick."""

import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from tenuto.cli.options import parser
from tenuto.errors import InputError, TenutoError


def main(argv: Sequence[str] | None = None) -> int:
    # Whatever the locale, results are UTF-8. The hub client's retries and advice would bury our one line.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # Being told to stop must clean up as Ctrl-C does.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        options = parser().parse_args(argv)
        importlib.import_module(f"tenuto.cli.{options.command}").run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("stopped; no file was changed", 130)
    except (TenutoError, OSError) as error:
        if isinstance(error, BrokenPipeError) or isinstance(error.__cause__, BrokenPipeError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
            return 141
        return _fail(str(error), 2 if isinstance(error, InputError) else 1)
    return 0


def _fail(message: str, status: int) -> int:
    print("tenuto:", " ".join(message.splitlines()), file=sys.stderr)
    return status
