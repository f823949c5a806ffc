"""Turns an upload into a document."""

import re
from base64 import b64encode
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tenuto import documents
from tenuto.documents.cleanup.footnotes import NOTE
from tenuto.documents.formats import refuse_unread, suffix_of_text
from tenuto.documents.markdown import front_matter
from tenuto.errors import InputError
from tenuto.language.foreign import refuse_foreign
from tenuto.script import About, Mark, Paragraph, Script
from tenuto.server.studio import left_out
from tenuto.server.studio.book import Book
from tenuto.server.studio.passage import Whole
from tenuto.server.studio.source_blocks import SourceBlock, split, tolerant

_SUFFIX = re.compile(r"\.[a-z0-9]{1,12}")
_LOOKS_LIKE_MARKDOWN = re.compile(r"\A---\s+[\w-]+:|^#{1,6} \S", re.MULTILINE)
_OPENING_WORDS = re.compile(r"\w[\w'’ -]{0,38}(?![A-Za-z])|\w{1,38}")


@dataclass(frozen=True)
class Opened:
    name: str
    blocks: list[SourceBlock]
    whole: Whole
    cover: str  # in base64, since the text has no place for it


def read_upload(data: bytes, name: str, *, notes: bool = False, foreign: bool = False) -> Opened:
    """`name` only tells the format, and labels a work that has no title. Pasted text has none.

    With `foreign`, a text in another language is opened too.
    """
    file = PurePosixPath(" ".join(name.split()))

    def read(notes: bool) -> str | Script:
        return _from_file(data, file, notes) if name else _pasted(data.decode(errors="replace"), notes)

    def script_of(found: str | Script) -> Script:
        return tolerant(found) if isinstance(found, str) else found

    if isinstance(found := read(notes), str) and not found.strip():
        raise InputError(f"{file.name}: there is no text to read; give it some words")
    script = script_of(found)
    if not foreign:
        refuse_foreign(replace(script, source=file.name or "the text"))
    if isinstance(found, str):
        text = _with_notes(found) if notes else found
    else:
        text = documents.as_markdown(found, left_out.comments_for(found, lambda: script_of(read(True))))
    cut, about = split(text), script.about
    label = (" ".join(about.title.split()) or file.stem)[:120] or _first_words(cut.blocks[0].text)
    return Opened(label, cut.blocks, cut.whole, b64encode(about.cover).decode())


def _pasted(text: str, notes: bool) -> str | Script:
    if _LOOKS_LIKE_MARKDOWN.search(text):
        return _markdown(text)
    suffix = suffix_of_text(text)
    refuse_unread(suffix, "the text")
    if suffix:
        return _from_file(text.encode(), PurePosixPath(f"text{suffix}"), notes)
    return documents.parse(text, notes=notes and not documents.is_ssml(text))


def _from_file(data: bytes, file: PurePosixPath, notes: bool) -> str | Script:
    suffix = file.suffix.lower()
    if suffix in documents.MARKDOWN:
        real, text = documents.identify_bytes(data, file.name)
        if real == suffix:
            return _markdown(text)
    with TemporaryDirectory(prefix="tenuto-") as folder:
        path = Path(folder, "upload" + suffix * bool(_SUFFIX.fullmatch(suffix)))
        path.write_bytes(data)
        try:
            return documents.load(path, notes=notes)
        except InputError as error:
            raise InputError(str(error).replace(str(path), file.name)) from None


def _markdown(text: str) -> str:
    """As it was written. But the first release's downloads have their narrator in a span around each paragraph too."""
    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
    front = front_matter.find(text)
    if not front or not (voice := front.fields.get("voice")) or f"]{{voice={voice}}}" not in text:
        return text

    def bare(paragraph: Paragraph) -> Paragraph:
        narration = (0, len(paragraph.text), Mark(voice=voice))
        return replace(
            paragraph, spans=tuple(x for x in paragraph.spans if (x.start, x.end, x.mark) != narration)
        )

    script = replace(tolerant(text), about=About())
    is_plain = documents.as_markdown(script).strip() == text[front.end :].strip()
    if not is_plain or any(bare(x) == x for x in script.paragraphs() if re.search(r"\w", x.text)):
        return text
    return f"{text[: front.end]}\n\n{documents.as_markdown(script.with_paragraphs(bare))}"


def _with_notes(text: str) -> str:
    book, script = Book([block.text for block in split(text).blocks]), tolerant(text)
    notes = {at for at, item in enumerate(left_out.listing(book, script)) if item["reason"] == NOTE}
    changed = left_out.put_back(book, script, notes)
    return "".join(changed.get(at, each) for at, each in enumerate(book.texts))


def _first_words(block: str) -> str:
    try:
        block = next(documents.parse(block, markdown=True).paragraphs()).text
    except InputError:
        return "Text"
    return words[0].strip() if (words := _OPENING_WORDS.search(block)) else "Text"
