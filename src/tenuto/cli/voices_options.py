"""The options that only `tenuto voices` has."""

from argparse import ArgumentParser


def add_options(voices: ArgumentParser) -> None:
    add = voices.add_mutually_exclusive_group().add_argument
    add("--sample", nargs="*", metavar="VOICE", help="hear these voices or blends; by default, all on disk")
    add("--save", nargs=2, metavar=("NAME", "VOICE"), help="keep a blend or a voice file under a name")
    add("--remove", metavar="NAME", help="remove a saved voice")
    add("--download", action="store_true", help="fetch every stock voice that is not on disk")
    voices.add_argument("--text", help="what each voice says in the sample")
    voices.add_argument(
        "-o", "--output", metavar="FILE", help="write the sample to a file, and do not play it"
    )
