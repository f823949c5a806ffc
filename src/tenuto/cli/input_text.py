"""The text that a command was given, and the report of what in it cannot be spoken."""

import os
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

from tenuto import documents
from tenuto.documents import Document, chapter_selection
from tenuto.errors import InputError
from tenuto.script import BAD_END, Script

if TYPE_CHECKING:
    from tenuto.casting import Casting


class _Given(NamedTuple):
    document: Document  # with no text if it is a book
    suffix: str  # of its real format

    def with_text(self, text: str) -> "_Given":
        return self._replace(document=self.document._replace(text=text))


def script_from(options: Namespace) -> Script:
    return numbered_script_from(options)[0]


def numbered_script_from(options: Namespace) -> tuple[Script, list[int]]:
    """With the number that each of its chapters has in the whole book."""
    return _numbered(options, _given(options))


def direct_text(options: Namespace) -> str:
    """The input's own text with the instruction and the speakers written into it, or else Markdown."""
    given = _given(options)
    if options.cast and (given.suffix in documents.SUBTITLES or documents.is_ssml(given.document.text)):
        raise InputError(f"{given.document.source}: speakers cannot be written into it; give --cast to speak")
    if _is_directed_in_place(options, given):
        document = (given if options.instruct is None else _directed(options, given)).document
        script = _read(options, given.with_text(document.text)) if options.cast else None
        casting = _casting(options, script) if script else None
    else:
        script, _, casting = _chosen(options, given, bool(options.cast))
        document = Document(documents.as_markdown(script), f"{script.source} as Markdown", markdown=True)
        if casting:
            casting = casting.of_paragraphs(
                [at for at, each in enumerate(script.paragraphs()) if each.text or each.spans]
            )
    if not casting:
        return document.text
    from tenuto.casting.writing import with_speakers

    return with_speakers(document, casting, markers=options.markers and _is_directed_in_place(options, given))


def cast_from(options: Namespace) -> str | dict[str, str]:
    """What `--cast` names, as `Narrator` takes it."""
    files = [each for each in options.cast if "=" not in each or os.path.isfile(each)]  # noqa: PTH113
    if files and len(options.cast) > 1:
        raise InputError(f"--cast {files[0]} gives the whole cast; leave out the other --cast")
    if files and files[0] != "auto" and not (Path(files[0]).suffix or Path(files[0]).exists()):
        raise InputError(
            f"--cast {files[0]} names no file; give a cast file, auto, or a role such as ANNA=viola"
        )
    roles = {name.strip(): voice.strip() for name, _, voice in (each.partition("=") for each in options.cast)}
    return files[0] if files else roles


def _casting(options: Namespace, script: Script) -> "Casting":
    from tenuto.casting import cast

    names = ("voice", "dialogue", "engine", "model")
    return cast(
        script, cast_from(options), **{name: getattr(options, name) for name in names if name in options}
    )


def report_unspoken(script: Script, out: TextIO | None = None) -> None:
    out = out or sys.stderr
    for item in script.unspoken:
        print(f"tenuto: {script.source}, {item.place}: cannot speak {item.text!r}; left out", file=out)
    for place in (item.place for item in script.left_out if item.reason == BAD_END):
        print(
            f"tenuto: {script.source}, {place}: this cue ends before it starts, so its end is ignored",
            file=out,
        )
    if summary := script.unused_entries_summary():
        print(f"tenuto: {script.source}: {summary}", file=out)


def _refuse_idle(options: Namespace) -> None:
    if options.instruct is None and (options.llm or options.llm_model) and options.command != "cast":
        raise InputError("--llm only interprets an instruction; add --instruct, or give it to `tenuto cast`")
    if options.encoding and options.text is not None:
        raise InputError("--encoding has no effect on --text; leave it out")
    if options.markdown and options.input not in (None, "-") and _suffix(options) not in documents.MARKDOWN:
        raise InputError(f"{options.input}: --markdown is for stdin and --text; leave it out, or name it .md")


def _suffix(options: Namespace) -> str:
    return Path(options.input or "").suffix.lower()


def _given(options: Namespace) -> _Given:
    """Reads the input once, since it may be a pipe."""
    _refuse_idle(options)
    if options.text is not None:
        return _Given(Document(options.text, "--text", options.markdown), "")
    if options.input != "-":
        suffix, text = documents.identify(options.input, options.encoding)
        return _Given(Document(text, options.input, suffix in documents.MARKDOWN), suffix)
    data = sys.stdin.buffer.read(documents.MAX_BYTES + 1) if sys.stdin else b""
    suffix, text = documents.identify_bytes(data, "stdin", options.encoding, markdown=options.markdown)
    if suffix in documents.BOOKS:
        raise InputError(f"stdin: this is {suffix[1:].upper()}; save it as a {suffix} file, and name that")
    return _Given(Document(text, "stdin", options.markdown), suffix)


def _numbered(options: Namespace, given: _Given) -> tuple[Script, list[int]]:
    # The narrator would see only the chosen chapters, and they must be cast as they are in the whole book.
    is_part = bool(options.chapters) and options.command != "cast" and given.suffix not in documents.SUBTITLES
    script, numbers, casting = _chosen(options, given, is_part and bool(options.cast))
    if casting:
        from tenuto.casting import perform

        script = perform(script, casting)
    return script, numbers


def _chosen(options: Namespace, given: _Given, is_cast: bool) -> tuple[Script, list[int], "Casting | None"]:
    in_place = options.instruct is not None and _is_directed_in_place(options, given)
    whole = _read(options, _directed(options, given) if in_place else given)
    numbers = chapter_selection.numbers(whole, options.chapters)
    script, casting = chapter_selection.select(whole, numbers), None
    if is_cast:
        owners = [number for number, each in enumerate(whole.chapters, 1) for _ in each.paragraphs]
        casting = _casting(options, whole).of_paragraphs([at for at, x in enumerate(owners) if x in numbers])
    if options.instruct is not None and not in_place:
        from tenuto.instructions.scripts import direct_script

        script = direct_script(script, partial(_direct, options))
    return script, numbers, casting


def _is_directed_in_place(options: Namespace, given: _Given) -> bool:
    is_whole = options.chapters is None and not options.notes
    return given.suffix in documents.SUBTITLES or (is_whole and given.suffix not in documents.BOOKS)


def _read(options: Namespace, given: _Given) -> Script:
    text, source, markdown = given.document
    if given.suffix in documents.BOOKS:
        return documents.load(source, encoding=options.encoding, markers=options.markers, notes=options.notes)
    if given.suffix in documents.SUBTITLES:
        return documents.parse_subtitles(text, source, markers=options.markers, notes=options.notes)
    return documents.parse(
        text, markdown=markdown, source=source, markers=options.markers, notes=options.notes
    )


def _directed(options: Namespace, given: _Given) -> _Given:
    if given.suffix not in documents.SUBTITLES:
        return given.with_text(_direct(options, given.document, markers=options.markers))
    from tenuto.instructions.scripts import direct_subtitles

    def read(text: str) -> Script:
        return _read(options, given.with_text(text))

    return given.with_text(direct_subtitles(given.document.text, read, partial(_direct, options)))


def _direct(options: Namespace, document: Document, markers: bool = False) -> str:
    from tenuto.instructions import direct

    return direct(
        document.text,
        options.instruct,
        markdown=document.markdown,
        markers=markers,
        source=document.source,
        llm=options.llm,
        llm_model=options.llm_model,
    )
