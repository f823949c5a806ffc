"""The options of `tenuto eval`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

_NARRATION = ("voice", "lexicon", "engine", "model", "renderer", "rate", "seed", "continuity")


def add_options(command: ArgumentParser) -> None:
    measurements = command.add_subparsers(dest="measurement", required=True, metavar="MEASUREMENT")
    for name, add, summary in (
        ("longform", _add_longform, "errors, voice, quality and sentence boundaries along long texts"),
        ("control", _add_control, "what each mark, pause and rate asked for, against what was measured"),
        ("tokenizers", _add_tokenizers, "how far gain, pitch and noise change speech tokens"),
    ):
        measurement = measurements.add_parser(name, help=summary, description=f"Measure {summary}.")
        measurement.add_argument(
            "-o",
            "--output",
            type=Path,
            default=Path(name),
            metavar="OUT",
            help=f"write OUT.json and OUT.html (default: {name})",
        )
        add(measurement)
    summary = "a blind listening test of several systems' audio, or score its answers"
    _add_listen(measurements.add_parser("listen", help=f"make {summary}", description=f"Make {summary}."))


def add_narration(command: ArgumentParser) -> None:
    """Each is None unless given, which leaves the default to `Narrator`."""
    add = command.add_argument_group("narration, as for `tenuto speak`").add_argument
    add("--voice", help="a name or a .bin file; by default, one for each text's language")
    add("--lexicon", metavar="FILE", help="pronunciations for names")
    add("--engine", help="kokoro (default), magpie or cosyvoice2")
    add("--model", help="its hub id or folder")
    add("--renderer", help="for kokoro: distilled (default) or published")
    add("--rate", type=float, help="times the normal pace")
    add("--seed", type=int, help="the same seed gives the same audio")
    add("--continuity", choices=["on", "off"], help="off speaks each sentence alone")


def narration_of(options: Namespace) -> dict[str, Any]:
    """Those that were given, as `Narrator`'s arguments."""
    return {name: value for name in _NARRATION if (value := getattr(options, name)) is not None}


def named_folder(word: str) -> tuple[str, Path]:
    name, equals, folder = word.partition("=")
    if equals and not Path(word).is_dir():
        return name, Path(folder).expanduser()
    return Path(word).resolve().name, Path(word)


def _count(word: str) -> int:
    if not word.isdecimal() or not 1 <= int(word) <= 10_000:
        raise ArgumentTypeError(f"{word!r} is not a whole number from 1 to 10,000")
    return int(word)


def _add_longform(command: ArgumentParser) -> None:
    add = command.add_argument
    add("texts", nargs="*", type=Path, metavar="TEXT", help="text files, or folders of .txt files")
    add("--manifest", type=Path, metavar="FILE.jsonl", help="join a corpus's clips into 3-4 minute texts")
    add("--passages", type=_count, default=20, metavar="N", help="how many to make from the manifest (20)")
    add("--save-texts", type=Path, metavar="FOLDER", help="only write the texts, for another system to speak")
    add(
        "--system",
        action="append",
        default=[],
        metavar="NAME=OPTIONS",
        help='a narration to measure, such as alone="--continuity off"; may be repeated',
    )
    add(
        "--audio",
        action="append",
        default=[],
        metavar="[NAME=]FOLDER",
        help="another system's audio, named as the texts are; may be repeated",
    )
    add(
        "--only",
        metavar="MEASURES",
        help="some of errors, similarity, mos and boundaries, parted by commas",
    )
    add(
        "--recogniser",
        "--recognizer",
        metavar="MODEL",
        help="a Whisper hub id or folder (openai/whisper-small)",
    )
    add("--speaker-model", metavar="MODEL", help="an x-vector hub id or folder, in place of Resemblyzer")
    add(
        "--reference",
        type=Path,
        metavar="RECORDING",
        help="the voice to compare with; by default, its own mean",
    )
    add("--device", default="cpu", help="for the engine and the judges: cpu (default) or cuda")
    add(
        "--work",
        type=Path,
        metavar="FOLDER",
        help="keep the audio and the judges' answers here, for later runs",
    )
    add_narration(command)


def _add_control(command: ArgumentParser) -> None:
    add = command.add_argument
    add("texts", nargs="*", type=Path, metavar="TEXT", help="files or folders to take sentences from")
    add("--language", choices=["en", "zh"], help="use only sentences in it; by default, both")
    add("--sentences", type=_count, default=12, metavar="N", help="for each language (12)")
    add(
        "--markers", action="store_true", help="ask the paper's markers; the default for a model that samples"
    )
    add("--device", default="cpu", help="cpu (default), cuda or cuda:N")
    add_narration(command)


def _add_listen(command: ArgumentParser) -> None:
    add = command.add_argument
    add("systems", nargs="*", metavar="[NAME=]FOLDER", help="a system's clips, named as in the other folders")
    add("--tasks", help="some of stress, mos and preference, parted by commas; by default, all")
    add("--texts", type=Path, metavar="FOLDER", help="the clips' texts, if they are not beside the audio")
    add("--answers", nargs="+", type=Path, metavar="FILE", help="score these files, or folders of them")
    add("--key", type=Path, default=Path("listen.json"), metavar="FILE", help="for --answers (listen.json)")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="write OUT.json and OUT.html: the key and the test (default: listen), or the scores (listen-scores)",
    )


def _add_tokenizers(command: ArgumentParser) -> None:
    add = command.add_argument
    add("path", type=Path, metavar="PATH", help="a recording, a folder of them, or a table that lists them")
    add(
        "--tokenizer",
        "--model",
        action="append",
        required=True,
        metavar="MODEL",
        help="CosyVoice2's hub id, folder or .onnx file, or a transformers codec or CTC model; may be repeated",
    )
    add("--clips", type=int, default=100, metavar="N", help="how many recordings to draw at most (100)")
    add("--seconds", type=float, default=20, help="how much of each recording's start to use (20)")
    add("--seed", type=int, default=0, help="for the draw and the noise")
    add("--device", default="cpu", help="for transformers models: cpu (default) or cuda")
