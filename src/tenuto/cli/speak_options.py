"""The grammar of `tenuto speak`."""

import argparse
from pathlib import Path

from tenuto.cli.shared_options import add_delivery, add_model, add_text


def add_options(speak: argparse.ArgumentParser) -> None:
    add_text(speak)
    add_delivery(speak)
    add = speak.add_argument
    add("--dialogue", metavar="VOICE", help="a second voice, for quoted speech")
    add(
        "--cast",
        type=_role,
        action="append",
        default=[],
        metavar="LABEL=VOICE",
        help="the voice for a speaker in subtitles; may be repeated",
    )
    add("--rate", type=float, default=1.0, help="times the normal pace: 0.25 to 4 with kokoro, else 0.5 to 2")
    add("--renderer", help="for kokoro: distilled (default), or published, its own much slower decoder")
    add("--continuity", choices=["on", "off"], default="on", help="off speaks each sentence alone")
    add_model(speak)
    add("--device", default="cpu", help="cpu (default), cuda or cuda:N")
    add("--seed", type=int, default=0, help="for breath noise and sampling; the same seed, the same audio")
    add(
        "--like",
        type=Path,
        metavar="RECORDING",
        help="take timing, pitch and pauses from a reading of the text",
    )
    add(
        "--check",
        action="store_true",
        help="recognise each sentence, and list those that differ from the text",
    )
    add("--check-sample", type=_count, metavar="N", help="check only N chapters, spread over the book")
    add("--no-cache", action="store_true", help="neither read nor keep takes")
    _add_output(speak)


def _add_output(speak: argparse.ArgumentParser) -> None:
    add = speak.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="a .wav, .flac, .mp3, .opus, .m4b, .m4a, .aac or .pcm file; a read-along .epub; "
        "FOLDER/ for a file a chapter; or - for stdout",
    )
    add("--format", help="by default OUT's suffix, mp3 for a folder, or wav for stdout")
    add("--title", help="for the tags, in place of the book's own")
    add("--author", help="likewise")
    add("--cover", type=Path, metavar="IMAGE", help="likewise: a JPEG, PNG, GIF, WebP, BMP or TIFF file")
    add(
        "--loudness", metavar="LUFS", help="-36 to -16, or off; by default -21 for m4b, m4a, epub and folders"
    )
    add("--acx", action="store_true", help="write MP3 files that keep ACX's file rules, and verify each")
    add("--timings", type=Path, metavar="FILE.json", help="also write when each sentence and word is heard")
    add("--subtitles", type=Path, metavar="FILE", help="also write a .srt or .vtt file")


def _role(text: str) -> tuple[str, str]:
    label, _, voice = (part.strip() for part in text.partition("="))
    if not (label and voice):
        raise argparse.ArgumentTypeError(f"{text!r} is not a label and a voice, as in ANNA=viola")
    return label, voice


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of chapters, from 1 up")
    return int(text)
