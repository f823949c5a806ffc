"""From a file or a string to a Script whose paragraphs know where they came from."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from tenuto.documents.chapter_selection import Choice, select
from tenuto.documents.export import as_markdown
from tenuto.documents.formats import BOOKS, SUBTITLES, refuse_unread, suffix_of_bytes, suffix_of_text
from tenuto.documents.source import Source
from tenuto.errors import InputError
from tenuto.runtime.text_files import MAX_BYTES, check_text, decode, open_input, read_text
from tenuto.script import Script

__all__ = [
    "BOOKS",
    "MARKDOWN",
    "MAX_BYTES",
    "SUBTITLES",
    "Document",
    "as_markdown",
    "decode",
    "identify",
    "identify_bytes",
    "is_ssml",
    "load",
    "open_document",
    "parse",
    "parse_subtitles",
    "read_text",
]

MARKDOWN = (".md", ".markdown")
_SSML = (".ssml", ".xml")
_SSML_START = re.compile(
    r"\ufeff?\s*+(?:<!--(?:(?!-->).)*+-->\s*+)*+<(?:speak(?![\w-])|\?xml|!DOCTYPE speak)", re.DOTALL
)


class Document(NamedTuple):
    text: str
    source: str  # names it in messages
    markdown: bool


def load(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    markers: bool = False,
    notes: bool = False,
    chapters: Choice = None,
) -> Script:
    """Reads a file in the format that its suffix names or its opening shows, and otherwise as `parse` does.

    With `notes`, each note is read after its paragraph. `chapters` is numbers from 1, or text such as "1,3-5".
    """
    name = os.fspath(path)
    suffix, text = identify(path, encoding)
    if markers and suffix in BOOKS:
        raise _no_effect(name, "--markers", "a book; use spans, or save it as text")
    if encoding and suffix in (".epub", ".docx", ".pdf"):
        raise _no_effect(name, "--encoding", f"a {suffix} file, which names its own; leave it out")
    if suffix in BOOKS:
        with open_input(path):  # so that every format says the same of a missing file
            script = _with_text(_book(Path(path), suffix, encoding, notes))
    elif suffix in SUBTITLES:
        script = parse_subtitles(text, name, markers=markers, notes=notes)
    else:
        script = parse(text, markdown=suffix in MARKDOWN, source=name, markers=markers, notes=notes)
    return select(script, chapters)


def identify_bytes(
    data: bytes, source: str, encoding: str | None = None, *, markdown: bool = False
) -> tuple[str, str]:
    """As `identify`, for what a file or a pipe holds."""
    named = Path(source).suffix.lower()
    if suffix := suffix_of_bytes(data):
        refuse_unread(suffix, source)
        return suffix, ""
    text = decode(data, source, encoding)
    suffix = named if named in SUBTITLES else suffix_of_text(text, markdown or named in MARKDOWN) or named
    refuse_unread(suffix, source)
    if suffix in _SSML and not is_ssml(text):
        raise InputError(f"{source}: SSML must open with <speak>; add that, or rename the file to .txt")
    return suffix, text


def identify(path: str | os.PathLike[str], encoding: str | None = None) -> tuple[str, str]:
    """The suffix that a file ought to have, and its text unless it is a book."""
    if (suffix := Path(path).suffix.lower()) in BOOKS:
        return suffix, ""
    refuse_unread(suffix, os.fspath(path))
    with open_input(path) as stream:
        return identify_bytes(stream.read(MAX_BYTES + 1), os.fspath(path), encoding)


def _book(path: Path, suffix: str, encoding: str | None, notes: bool) -> Script:
    match suffix:
        case ".epub":
            from tenuto.documents import epub

            return epub.read(path, notes=notes)
        case ".docx":
            from tenuto.documents import docx

            return docx.read(path, notes=notes)
        case ".pdf":
            from tenuto.documents import pdf

            return pdf.read(path, notes=notes)
        case _:
            from tenuto.documents import html

            return html.read(path, notes=notes, encoding=encoding)


def open_document(path: str | os.PathLike[str], encoding: str | None = None) -> Document:
    """A file as text that can be edited and given to `parse`. A book or subtitles become Markdown."""
    name = os.fspath(path)
    suffix, text = identify(path, encoding)
    if suffix in BOOKS + SUBTITLES:
        return Document(as_markdown(load(path, encoding=encoding)), name, markdown=True)
    return Document(text, name, suffix in MARKDOWN)


def is_ssml(text: str) -> bool:
    return bool(_SSML_START.match(text))


def parse(
    text: str, *, markdown: bool = False, source: str = "the text", markers: bool = False, notes: bool = False
) -> Script:
    """Finds the chapters, paragraphs and marks of a text. `source` names it in messages.

    With `markers`, the prosody-marker paper's symbols are marks too. Text that opens as SSML is read as SSML.
    """
    check_text(text, source)
    if is_ssml(text):
        if markers or notes:
            raise _no_effect(source, "--markers" if markers else "--notes", "SSML; leave it out")
        from tenuto.documents import ssml

        return ssml.read(text, source)
    if markdown:
        from tenuto.documents.markdown.reader import read
    else:
        from tenuto.documents.text.reader import read
    return _with_text(read(Source(text, source, spans=True, markers=markers), notes))


def parse_subtitles(text: str, name: str, *, markers: bool = False, notes: bool = False) -> Script:
    """The suffix of `name` gives the format, or else the text's opening does."""
    from tenuto.documents import subtitles

    named = Path(name).suffix.lower()
    suffix = named if named in SUBTITLES else suffix_of_text(text)
    return subtitles.read(text, name, suffix[1:], markers, notes=notes)


def _no_effect(source: str, option: str, rest: str) -> InputError:
    return InputError(f"{source}: {option} has no effect on {rest}")


def _with_text(script: Script) -> Script:
    if not script.chapters:
        raise InputError(f"{script.source}: there is no text to read; give it some words")
    return script
