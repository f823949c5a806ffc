"""`tenuto eval`."""

import importlib
from argparse import Namespace

from tenuto.runtime.extras import needing


def run(options: Namespace) -> None:
    with needing("eval"):
        from tenuto.evaluation.report import spare

        if options.measurement != "listen" and not getattr(options, "save_texts", None):
            spare(options.output, options.measurement)
        importlib.import_module(f"tenuto.cli.eval_{options.measurement}").run(options)
