"""Turns an upload into a document."""

import re
from base64 import b64encode
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tenuto import documents
from tenuto.documents.formats import refuse_unread, suffix_of_text
from tenuto.errors import InputError
from tenuto.language.foreign import refuse_foreign
from tenuto.script import About, Script
from tenuto.server.studio.narrator_voice import for_studio
from tenuto.server.studio.passage import Whole
from tenuto.server.studio.source_blocks import SourceBlock, split, tolerant

_SUFFIX = re.compile(r"\.[a-z0-9]{1,12}")
_LOOKS_LIKE_MARKDOWN = re.compile(r"\A---\s+[\w-]+:|^#{1,6} \S", re.MULTILINE)
_OPENING_WORDS = re.compile(r"\w[\w'’ -]{0,38}(?![A-Za-z])|\w{1,38}")


_MAX_LISTED = 1000
_MAX_LISTED_CHARACTERS = 2000  # of each


@dataclass(frozen=True)
class Omissions:
    summary: str
    items: list[tuple[str, str]]  # each one's place and reason, and its text


@dataclass(frozen=True)
class Opened:
    name: str
    blocks: list[SourceBlock]
    whole: Whole
    cover: str  # in base64, since the text has no place for it
    left_out: Omissions | None


def read_upload(data: bytes, name: str, *, notes: bool = False, foreign: bool = False) -> Opened:
    """`name` only tells the format, and labels a work that has no title. Pasted text has none.

    With `foreign`, a text in another language is opened too.
    """
    file = PurePosixPath(" ".join(name.split()))
    found = _from_file(data, file, notes) if name else _pasted(data.decode(errors="replace"), notes)
    text, about = (found, About()) if isinstance(found, str) else (documents.as_markdown(found), found.about)
    if not text.strip():
        raise InputError(f"{file.name}: there is no text to read; give it some words")
    script = tolerant(text) if isinstance(found, str) else found
    if not foreign:
        refuse_foreign(replace(script, source=file.name or "the text"))
    cut = split(text)
    label = (" ".join(about.title.split()) or file.stem)[:120] or _first_words(cut.blocks[0].text)
    return Opened(label, cut.blocks, cut.whole, b64encode(about.cover).decode(), _omissions(script))


def _omissions(script: Script) -> Omissions | None:
    if not (summary := script.left_out_summary("this list", "opening it with “Read notes”")):
        return None
    items = script.left_out[:_MAX_LISTED]
    return Omissions(summary, [(f"{x.place}: {x.reason}", x.text[:_MAX_LISTED_CHARACTERS]) for x in items])


def _pasted(text: str, notes: bool) -> str | Script:
    if _LOOKS_LIKE_MARKDOWN.search(text):
        return _markdown(text, notes)
    suffix = suffix_of_text(text)
    refuse_unread(suffix, "the text")
    if suffix:
        return _from_file(text.encode(), PurePosixPath(f"text{suffix}"), notes)
    return documents.parse(text, notes=notes and not documents.is_ssml(text))


def _markdown(text: str, notes: bool) -> str | Script:
    """Kept as it was written, unless its notes are to be moved into it."""
    return documents.parse(for_studio(text), markdown=True, notes=True) if notes else for_studio(text)


def _from_file(data: bytes, file: PurePosixPath, notes: bool) -> str | Script:
    suffix = file.suffix.lower()
    if suffix in documents.MARKDOWN:
        real, text = documents.identify_bytes(data, file.name)
        if real == suffix:
            return _markdown(text.replace("\r\n", "\n"), notes)
    with TemporaryDirectory(prefix="tenuto-") as folder:
        path = Path(folder, "upload" + suffix * bool(_SUFFIX.fullmatch(suffix)))
        path.write_bytes(data)
        try:
            return documents.load(path, notes=notes)
        except InputError as error:
            raise InputError(str(error).replace(str(path), file.name)) from None


def _first_words(block: str) -> str:
    try:
        block = next(documents.parse(block, markdown=True).paragraphs()).text
    except InputError:
        return "Text"
    return words[0].strip() if (words := _OPENING_WORDS.search(block)) else "Text"
