"""The options that only `tenuto read` has."""

from argparse import ArgumentParser


def add_options(read: ArgumentParser) -> None:
    read.add_argument(
        "--doubts", action="store_true", help="list only the least sure pronunciations, as lines of a lexicon"
    )
    read.add_argument("--json", action="store_true", help="print JSON")
