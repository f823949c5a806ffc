"""`tenuto speak`."""

import os
import sys
from argparse import Namespace

from tenuto.cli.settings import with_settings
from tenuto.cli.speak_book import OUTPUT_OPTIONS, narrate
from tenuto.errors import InputError
from tenuto.runtime import heap


def run(options: Namespace) -> None:
    heap.share_one_heap()
    heap.return_large_blocks()
    if len(options.inputs) > 1 or options.scheduler or any(map(os.path.isdir, options.inputs)):
        from tenuto.cli import shelf

        shelf.run(options)
        return
    for name in OUTPUT_OPTIONS if options.output is None else ():
        if getattr(options, name):
            raise InputError(f"--{name.replace('_', '-')} goes with a file; name one with -o")
    narrate(with_settings(options), sys.stderr, sys.stderr if options.output == "-" else sys.stdout)
