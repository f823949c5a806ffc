"""The text that a command was given, and the report of what in it cannot be spoken."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tenuto import documents
from tenuto.documents import Document, chapter_selection
from tenuto.errors import InputError
from tenuto.script import BAD_END, Script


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
    """The input's own text with the instruction written into it, or else Markdown."""
    given = _given(options)
    if _is_directed_in_place(options, given):
        return _directed(options, given).document.text
    return documents.as_markdown(_numbered(options, given)[0])


def report_unspoken(script: Script) -> None:
    for item in script.unspoken:
        print(f"tenuto: {script.source}, {item.place}: cannot speak {item.text!r}; left out", file=sys.stderr)
    for place in (item.place for item in script.left_out if item.reason == BAD_END):
        print(
            f"tenuto: {script.source}, {place}: this cue ends before it starts, so its end is ignored",
            file=sys.stderr,
        )
    if summary := script.unused_entries_summary():
        print(f"tenuto: {script.source}: {summary}", file=sys.stderr)


def _refuse_idle(options: Namespace) -> None:
    if options.instruct is None and (options.llm or options.llm_model):
        raise InputError("--llm only interprets an instruction; add --instruct")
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
    in_place = options.instruct is not None and _is_directed_in_place(options, given)
    script = _read(options, _directed(options, given) if in_place else given)
    numbers = chapter_selection.numbers(script, options.chapters)
    script = chapter_selection.select(script, numbers)
    if options.instruct is not None and not in_place:
        from tenuto.instructions.scripts import direct_script

        script = direct_script(script, partial(_direct, options))
    return script, numbers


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
