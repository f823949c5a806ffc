"""`tenuto direct`."""

import sys
from argparse import Namespace

from tenuto.cli.input_text import direct_text


def run(options: Namespace) -> None:
    text = direct_text(options)
    # As bytes, so that a file keeps its own line ends.
    sys.stdout.buffer.write((text if text.endswith("\n") else text + "\n").encode())
