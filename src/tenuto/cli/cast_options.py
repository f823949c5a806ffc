"""The options that only `tenuto cast` has."""

from argparse import ArgumentParser
from pathlib import Path


def add_options(cast: ArgumentParser) -> None:
    add = cast.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        metavar="CAST.toml",
        help="the file to write or add to; by default, stdout",
    )
    add("--json", action="store_true", help="print the speakers, and each quotation with its speaker")
    add("--cast", metavar="CAST.toml", help="start from these characters and voices")
    add("--voice", help="the narrator's, which no character is given")
    add(
        "--dialogue", metavar="VOICE", help="for lines whose speaker is not known; by default, the narrator's"
    )
    cast.set_defaults(instruct=None)
