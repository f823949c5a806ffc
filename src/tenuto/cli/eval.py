"""`tenuto eval`."""

import importlib
import re
from argparse import Namespace
from pathlib import Path

from tenuto.errors import InputError
from tenuto.runtime.extras import needing
from tenuto.runtime.files import existing


def run(options: Namespace) -> None:
    with needing("eval"):
        from tenuto.evaluation.report import paths

        if not getattr(options, "save_texts", None):
            _spare(*paths(options.output, options.measurement), options.measurement)
        importlib.import_module(f"tenuto.cli.eval_{options.measurement}").run(options)


def _spare(data: Path, page: Path, kind: str) -> None:
    """Only an earlier report of this kind may be replaced."""
    openings = {
        data: rf'\{{"version": \d+, "kind": "{kind}", "settings"',
        page: r"<!doctype html>.*default-src 'none'; style-src 'unsafe-inline'; media-src data:",
    }
    for path, opening in openings.items():
        if existing(path):
            with path.open(encoding="utf-8", errors="replace") as stream:
                if not re.match(opening, stream.read(1000), re.DOTALL):
                    raise InputError(
                        f"cannot write {path}: that file is not Tenuto's {kind} report; "
                        "move it away, or give -o another name"
                    )
