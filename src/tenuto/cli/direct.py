"""`tenuto direct`."""

import sys
from argparse import Namespace

from tenuto.cli.source import document_from


def run(options: Namespace) -> None:
    text = document_from(options).text
    # As bytes, so that a file keeps its own line ends.
    sys.stdout.buffer.write((text if text.endswith("\n") else text + "\n").encode())
