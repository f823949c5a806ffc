"""The text that a command was given, and the report of what in it cannot be spoken."""

import sys
from argparse import Namespace

from tenuto import documents
from tenuto.script import Script


def script_from(options: Namespace) -> Script:
    if options.text is not None:
        return documents.parse(options.text, markdown=options.markdown, source="--text")
    if options.input == "-":
        text = documents.decode(sys.stdin.buffer.read(documents.MAX_BYTES + 1), "stdin", options.encoding)
        return documents.parse(text, markdown=options.markdown, source="stdin")
    return documents.load(options.input, encoding=options.encoding)


def report_unspoken(script: Script) -> None:
    for item in script.unspoken:
        print(f"tenuto: {script.source}, {item.place}: cannot speak {item.text!r}; left out", file=sys.stderr)
