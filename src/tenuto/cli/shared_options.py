"""Options that several commands take."""

import argparse


def add_text(command: argparse.ArgumentParser) -> None:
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
    add("--llm", metavar="MODEL|URL", help="for free-form instructions: a transformers model or an endpoint")
    add("--llm-model", metavar="NAME", help="the model to ask for at an OpenAI-compatible endpoint")


def add_model(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--engine", default="kokoro", help="kokoro (default), magpie or cosyvoice2")
    add("--model", help="its hub id or folder; for magpie also mini, or a .nemo archive")


def add_delivery(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--voice", help="a name from `tenuto voices` or a .bin file; by default, one for the language")
    add("--language", choices=["en", "zh"], help="read the text as this language, even if it seems foreign")
    add("--lexicon", metavar="FILE", help="pronunciations for names, applied to the whole text")
    add("--instruct", metavar="INSTRUCTION", help="direct the text first, as `tenuto direct` does")
