"""The command line's grammar."""

import argparse
from pathlib import Path
from typing import NoReturn

from tenuto.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="tenuto", description="Read long English and Mandarin text aloud in one steady voice.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    speak = commands.add_parser("speak", help="narrate a text", description="Narrate a text.")
    _add_text(speak)
    add = speak.add_argument
    add(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="a .wav, .flac, .mp3 or .opus file, or - for stdout",
    )
    add("--format", choices=["wav", "flac", "mp3", "opus"], help="by default OUT's suffix, or wav for stdout")
    add("--timings", type=Path, metavar="FILE.json", help="also write when each sentence and word is heard")
    add("--subtitles", type=Path, metavar="FILE", help="also write a .srt or .vtt file")
    add("--rate", type=float, default=1.0, help="from 0.5 to 2 times the normal pace")
    add("--continuity", choices=["on", "off"], default="on", help="off speaks each sentence alone")
    add("--engine", default="kokoro", help="the speech model (default: kokoro)")
    add("--model", help="its hub id or folder")
    add("--device", default="cpu", help="cpu (default), cuda or cuda:N")
    add(
        "--seed", type=int, default=0, help="for the voice's breath noise; the same seed gives the same audio"
    )
    add("--no-cache", action="store_true", help="neither read nor keep takes (this version stores none)")

    read = commands.add_parser("read", help="show what would be said", description="Show what would be said.")
    _add_text(read)
    read.add_argument("--json", action="store_true", help="print JSON")

    commands.add_parser("voices", help="list the voices", description="List the voices.")
    return top


def _add_text(command: argparse.ArgumentParser) -> None:
    source = command.add_mutually_exclusive_group(required=True)
    source.add_argument("input", nargs="?", metavar="INPUT", help="a text or Markdown file, or - for stdin")
    source.add_argument("--text", help="the text itself")
    command.add_argument("--markdown", action="store_true", help="read stdin or --text as Markdown")
    command.add_argument("--encoding", help="of INPUT, if it is detected wrongly")
    command.add_argument(
        "--voice", help="a name from `tenuto voices` or a .bin file; by default, one for the language"
    )
