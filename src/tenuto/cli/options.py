"""The command line's grammar."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from tenuto.cli import annotate_options, eval_options, serve_options, speak_options, train_options
from tenuto.cli.shared_options import add_delivery, add_model, add_text
from tenuto.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    # argparse cannot place an optional INPUT before a required INSTRUCTION when options come between them.
    top = _parser()
    options, rest = top.parse_known_args(argv)
    takes_text = "words" in options
    if unknown := [word for word in rest if word.startswith("--") or not takes_text]:
        top.error(f"unrecognized arguments: {' '.join(unknown)}")
    if not takes_text:
        return options
    words = [*options.words, *rest]
    wanted = ["INPUT"] * (options.text is None) + ["INSTRUCTION"] * (options.command == "direct")
    if len(words) != len(wanted):
        cause = (
            f"{wanted[len(words)]} is missing"
            if len(words) < len(wanted)
            else f"{words[-1]!r} is one argument too many"
        )
        raise InputError(f"{cause}; see `tenuto {options.command} --help`")
    options.input = words[0] if options.text is None else None
    if options.command == "direct":
        options.instruct = words[-1]
    return options


def _parser() -> argparse.ArgumentParser:
    top = _Parser(prog="tenuto", description="Read long English and Mandarin text aloud in one steady voice.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    speak = commands.add_parser("speak", help="narrate a text", description="Narrate a text.")
    speak_options.add_options(speak)

    read = commands.add_parser("read", help="show what would be said", description="Show what would be said.")
    add_text(read)
    add_delivery(read)
    read.add_argument("--json", action="store_true", help="print JSON")

    summary = "print the text with an instruction written into it as marks"
    usage = 'tenuto direct [options] (INPUT | --text TEXT) "INSTRUCTION"'
    example = 'An INSTRUCTION is English or Chinese, such as "stress never, and pause after it".'
    add_text(commands.add_parser("direct", help=summary, usage=usage, description=example))

    for name, module, summary in (
        ("annotate", annotate_options, "find times, contours and prosody markers in recordings"),
        ("train", train_options, "train or fine-tune a speech model on marked speech"),
        ("eval", eval_options, "measure long-form speech, control or tokenizers"),
        ("serve", serve_options, "serve an OpenAI-compatible speech API and the studio"),
    ):
        module.add_options(
            commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        )

    add_model(commands.add_parser("voices", help="list the voices", description="List a model's voices."))
    summary = "show or remove what Tenuto keeps on disk"
    cache = commands.add_parser("cache", help=summary, description=f"S{summary[1:]}.")
    cache.add_argument("action", nargs="?", choices=["clear"], help="remove it all, but no downloaded model")
    return top
