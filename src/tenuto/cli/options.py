"""The command line's grammar. A command whose options no other shares has them in `NAME_options`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from tenuto.cli import cast_options, eval_options, read_options, serve_options, voices_options
from tenuto.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


class _Version(argparse.Action):
    """Looks it up only when asked, as that would slow every start."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("tenuto", version("tenuto"))
        parser.exit()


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
    wanted = ["INPUT"] * (options.text is None)
    if options.command == "speak":
        options.inputs, wanted = words, wanted * max(1, len(words))
    elif options.command == "direct" and not (options.cast and len(words) <= len(wanted)):
        wanted.append("INSTRUCTION")
    if len(words) != len(wanted):
        cause = (
            f"{wanted[len(words)]} is missing"
            if len(words) < len(wanted)
            else f"{words[-1]!r} is one argument too many"
        )
        raise InputError(f"{cause}; see `tenuto {options.command} --help`")
    options.input = words[0] if options.text is None else None
    if options.command == "direct":
        options.instruct = words[-1] if "INSTRUCTION" in wanted else None
    return options


def _parser() -> argparse.ArgumentParser:
    top = _Parser(prog="tenuto", description="Read long English and Mandarin text aloud in one steady voice.")
    top.add_argument(
        "--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="show the version and exit"
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    speak = commands.add_parser(
        "speak", help="narrate a text", description="Narrate a text, or several or a folder of them."
    )
    _add_speak(speak)

    read = commands.add_parser("read", help="show what would be said", description="Show what would be said.")
    _add_text(read)
    _add_delivery(read)
    read_options.add_options(read)

    summary = "print the text with an instruction written into it as marks"
    usage = 'tenuto direct [options] (INPUT | --text TEXT) "INSTRUCTION"'
    example = 'An INSTRUCTION is English or Chinese, such as "stress never, and pause after it".'
    direct = commands.add_parser("direct", help=summary, usage=usage, description=example)
    _add_text(direct)
    _add_cast(direct, "also write each line's speaker and its tag's direction; INSTRUCTION is then optional")

    summary = "find who speaks each quotation, and propose voices"
    cast = commands.add_parser("cast", help=summary, description=f"F{summary[1:]}.")
    _add_text(cast, "for the lines in doubt")
    cast_options.add_options(cast)
    _add_model(cast)

    for name, add_options, summary in (
        ("annotate", _add_annotate, "find times, contours and prosody markers in recordings"),
        ("train", _add_train, "train or fine-tune a speech model on marked speech"),
        ("eval", eval_options.add_options, "measure long-form speech, control or tokenizers"),
        ("serve", serve_options.add_options, "serve an OpenAI-compatible speech API and the studio"),
        ("voices", voices_options.add_options, "list, hear, save or download voices"),
    ):
        add_options(
            commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        )

    _add_model(commands.choices["serve"])
    _add_model(commands.choices["voices"])
    summary = "show or remove what Tenuto keeps on disk"
    cache = commands.add_parser("cache", help=summary, description=f"S{summary[1:]}.")
    cache.add_argument("action", nargs="?", choices=["clear"], help="remove it all, but no downloaded model")
    return top


def _add_text(command: argparse.ArgumentParser, llm_use: str = "for free-form instructions") -> None:
    add = command.add_argument
    add(
        "words",
        nargs="*",
        metavar="INPUT",
        help="text, Markdown, SSML, EPUB, HTML, DOCX, PDF or subtitles; - is stdin",
    )
    add("--text", help="the text itself, in place of INPUT")
    add("--chapters", metavar="1,3-5", help="only these, by the numbers that `tenuto read` shows")
    add(
        "--notes",
        action="store_true",
        help="read each note after its paragraph, and subtitles' descriptions and labels",
    )
    add("--markdown", action="store_true", help="read stdin or --text as Markdown")
    add("--markers", action="store_true", help="read arrows and pause symbols as prosody markers")
    add("--encoding", help="of INPUT, if it is detected wrongly")
    add("--llm", metavar="MODEL|URL", help=f"{llm_use}: a transformers model or an endpoint")
    add("--llm-model", metavar="NAME", help="the model to ask for at an OpenAI-compatible endpoint")


def _add_model(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--engine", default="kokoro", help="kokoro (default), magpie or cosyvoice2")
    add("--model", help="its hub id or folder; for magpie also mini, or a .nemo archive")


def _add_delivery(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--voice", help="a name from `tenuto voices`, a blend like viola(2)+reed, or a voice file")
    add("--language", choices=["en", "zh"], help="read the text as this language, even if it seems foreign")
    add("--lexicon", metavar="FILE", help="pronunciations for names, applied to the whole text")
    add("--instruct", metavar="INSTRUCTION", help="direct the text first, as `tenuto direct` does")
    add("--dialogue", metavar="VOICE", help="a second voice, for quoted speech that the cast does not cover")
    _add_cast(command, "the characters' voices: a file from `tenuto cast`, auto, or NAME=VOICE for each")


def _add_cast(command: argparse.ArgumentParser, use: str) -> None:
    command.add_argument("--cast", type=_cast, action="append", default=[], metavar="CAST", help=use)


def _add_speak(speak: argparse.ArgumentParser) -> None:
    _add_text(speak)
    _add_delivery(speak)
    add = speak.add_argument
    add("--rate", type=float, help="times the normal pace: 0.25 to 4 with kokoro, else 0.5 to 2")
    for after in ("sentence", "paragraph", "heading"):
        add(f"--{after}-pause", metavar="TIME", help=f"the silence after each {after}, as in 600ms or 1.5s")
    add("--renderer", help="for kokoro: distilled (default), or published, its own much slower decoder")
    add("--continuity", choices=["on", "off"], default="on", help="off speaks each sentence alone")
    _add_model(speak)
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
    add("--scheduler", metavar="ADDRESS", help="spread books over a Dask cluster that sees the same files")
    _add_output(speak)


def _add_output(speak: argparse.ArgumentParser) -> None:
    add = speak.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="a .wav, .flac, .mp3, .opus, .m4b, .m4a, .aac or .pcm file; a read-along .epub; "
        "FOLDER/ for a file a chapter; or - for stdout. Without it, the sound is played",
    )
    add("--format", help="by default OUT's suffix, mp3 for a folder, or wav for stdout")
    add("--title", help="for the tags, in place of the book's own")
    add("--author", help="likewise")
    add("--narrator", metavar="NAME", help="for the tags of M4B, M4A, MP3 and EPUB files")
    add("--series", metavar="NAME", help="likewise")
    add("--series-part", metavar="N", help="the book's number in that series")
    add(
        "--cover",
        type=Path,
        metavar="IMAGE",
        help="in place of the book's own: a JPEG, PNG, GIF, WebP, BMP or TIFF file",
    )
    add(
        "--loudness", metavar="LUFS", help="-36 to -16, or off; by default -21 for m4b, m4a, epub and folders"
    )
    add("--acx", action="store_true", help="write MP3 files that keep ACX's file rules, and verify each")
    add("--timings", type=Path, metavar="FILE.json", help="also write when each sentence and word is heard")
    add("--subtitles", type=Path, metavar="FILE", help="also write a .srt or .vtt file")


def _cast(text: str) -> str:
    label, equals, voice = (part.strip() for part in text.partition("="))
    if not label or (equals and not voice):
        raise argparse.ArgumentTypeError(f"{text!r} is not a label and a voice, as in ANNA=viola")
    return text


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of chapters, from 1 up")
    return int(text)


def _add_annotate(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "path",
        type=Path,
        metavar="PATH",
        help="a recording or a folder of them, with same-named .txt files; or a table of NAME|text rows",
    )
    add("-o", "--output", required=True, type=Path, metavar="OUT.jsonl", help="the manifest to write")
    add("--text", help="what is said in the one recording, in place of its .txt")
    add("--encoding", help="of the transcripts or the table, if it is detected wrongly")
    add("--lexicon", metavar="FILE", help="pronunciations for names")
    add(
        "--textgrids",
        metavar="FOLDER",
        help="also write a Praat TextGrid for each recording (or one FILE.TextGrid)",
    )
    add("--plots", metavar="FOLDER", help="also draw each clip (or one FILE.png)")
    stand_in = (
        "a CTC model's hub id or folder, a folder of TextGrids, or `textgrid` for those beside the audio"
    )
    add("--first-aligner", metavar="SOURCE", help=f"in place of the first aligner: {stand_in}")
    add("--second-aligner", metavar="SOURCE", help="in place of the second, likewise")
    add(
        "--voice",
        help="whose plain reading the markers depart from; by default, the built-in one that fits best",
    )
    add("--workers", type=int, metavar="N", help="how many processes to use; by default, one for each core")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster whose workers see the same files")


def _add_train(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("manifests", nargs="+", type=Path, metavar="MANIFEST", help="JSON lines, as `tenuto annotate` writes")
    add("--engine", required=True, choices=["magpie", "cosyvoice2"])
    add("--model", required=True, help="the hub id or folder to start from; for magpie also mini, or scratch")
    add(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="a new folder; repeat a command to resume",
    )
    add("--epochs", type=int, help="passes over the clips")
    add("--learning-rate", type=float, help="at its peak")
    add("--batch", type=int, metavar="N", help="frames or tokens in each process's batch")
    add(
        "--lora",
        type=int,
        nargs="?",
        const=16,
        metavar="RANK",
        help="train adapters only (cosyvoice2; rank 16)",
    )
    add("--seed", type=int, default=0)
    add("--device", choices=["cpu", "cuda"], help="by default, a GPU if there is one")
