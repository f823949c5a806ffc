"""The `tenuto` command. Each command's module is imported only when it runs, so that start-up is quick."""

import atexit
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tenuto.cli.options import parse
from tenuto.errors import InputError, TenutoError
from tenuto.runtime.startup import quicken_imports


def main(argv: Sequence[str] | None = None) -> int:
    # Whatever the locale, results are UTF-8. The hub client's retries and advice would bury our one line.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    atexit.register(
        gc.freeze
    )  # or the exit would walk every object, which with PyTorch takes most of a second
    resumes = False
    try:
        with _stopping_once():
            options = parse(argv)
            command = options.command
            resumes = command in ("annotate", "train", "eval") or (
                command == "speak" and not options.no_cache
            )
            if command in ("speak", "serve", "read", "cast"):  # NumPy's spare threads would only spin
                os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            if command in ("read", "cast"):
                from tenuto.cli.settings import with_settings

                options = with_settings(options)
            if argv is None:  # the process is ours
                quicken_imports()
                if command == "speak" and options.output is not None:  # nobody waits for one sentence
                    os.environ.setdefault("TENUTO_THREADS", "1")
            importlib.import_module(f"tenuto.cli.{command}").run(options)
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail(f"stopped; {'repeat the command to go on' if resumes else 'no file was changed'}", 130)
    except (TenutoError, OSError) as error:
        if isinstance(error, OSError) or isinstance(error.__cause__, BrokenPipeError):
            # Only stdout is written outside our own error handling. Python would flush it again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError) or isinstance(error.__cause__, BrokenPipeError):
            return 141
        if isinstance(error, OSError):
            return _fail(f"{error.filename or 'stdout'}: {error.strerror}; check that it can be written", 1)
        return _fail(str(error), 2 if isinstance(error, InputError) else 1)
    return 0


@contextmanager
def _stopping_once() -> Iterator[None]:
    """Any request to stop cleans up as Ctrl-C does, and a second one cannot interrupt the cleaning."""
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {
        number: signal.getsignal(number) for number in numbers if signal.getsignal(number) != signal.SIG_IGN
    }

    def stop(*_: object) -> None:
        while before:
            signal.signal(before.popitem()[0], signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in before:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _fail(message: str, status: int) -> int:
    print("tenuto:", " ".join(message.splitlines()), file=sys.stderr)
    return status
