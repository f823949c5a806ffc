"""From a file or a string to a Script whose paragraphs know where they came from."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from tenuto.documents.source import Source
from tenuto.errors import InputError
from tenuto.script import Script

__all__ = ["MAX_BYTES", "Document", "decode", "is_ssml", "load", "open_document", "parse", "read_text"]

MAX_BYTES = 20_000_000  # about six times War and Peace

_MARKDOWN = {".md", ".markdown"}
_SSML = {".ssml", ".xml"}
_SSML_START = re.compile(
    r"\ufeff?\s*+(?:<!--(?:(?!-->).)*+-->\s*+)*+<(?:speak(?![\w-])|\?xml|!DOCTYPE speak)", re.DOTALL
)
_OTHER_FORMATS = {
    *(".epub", ".mobi", ".azw3", ".fb2", ".pdf", ".doc", ".docx", ".odt", ".rtf"),
    *(".html", ".htm", ".xhtml", ".srt", ".vtt", ".ass", ".ssa"),
}
# Left to choose among all encodings, the library takes short GBK for Korean.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb2312", "gb18030", "big5", "cp1252"]
# Text is hardly ever valid in these by accident, so they outrank a guess from letter counts.
_STRICT = ("utf_8", "gb2312")
_MOST_CHAOS = 0.2  # the library's own limit on how garbled a guess may look
# Guesses that the library likes: the quotes of damaged UTF-8, and Windows' "it’s" as lone Chinese characters.
_MISREAD = re.compile(r"â€|鈥|\A(?:[\x00-\x7f]*+[一-鿿](?![^\x00-\x7f]))++[\x00-\x7f]*+\Z")
# Control codes that no text holds. Escape and DOS's end-of-file mark do turn up in text.
_BINARY = re.compile(r"[\x00-\x06\x0e-\x19\ud800-\udfff]")


class Document(NamedTuple):
    text: str
    source: str  # names it in messages
    markdown: bool


def load(path: str | os.PathLike[str], *, encoding: str | None = None, markers: bool = False) -> Script:
    """Reads a file as Markdown if its suffix says so, and otherwise as `parse` does."""
    text, source, markdown = open_document(path, encoding)
    return parse(text, markdown=markdown, source=source, markers=markers)


def open_document(path: str | os.PathLike[str], encoding: str | None = None) -> Document:
    text, name, suffix = read_text(path, encoding), os.fspath(path), Path(path).suffix.lower()
    if suffix in _SSML and not is_ssml(text):
        raise InputError(f"{name}: SSML must open with <speak>; add that, or rename the file to .txt")
    return Document(text, name, suffix in _MARKDOWN)


def is_ssml(text: str) -> bool:
    return bool(_SSML_START.match(text))


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    file, name = Path(path), os.fspath(path)
    suffix = file.suffix.lower()
    try:
        if file.is_dir():
            raise InputError(f"{name}: this is a folder; name a text file in it")
        with file.open("rb") as stream:
            if suffix in _OTHER_FORMATS:
                raise InputError(f"{name}: {suffix} files cannot be read; save it as plain text or Markdown")
            data = stream.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file; check the name and the folder") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror}); check its path and rights") from None
    return decode(data, name, encoding)


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    """Turns bytes into text. Of a stream, pass the first MAX_BYTES + 1, so that an endless one is refused."""
    _check_size(len(data), source)
    if encoding:
        try:
            return data.decode(encoding)
        except LookupError:
            raise InputError(f"{source}: no encoding is called {encoding!r}; try utf-8 or gb18030") from None
        except UnicodeError:
            raise InputError(f"{source}: this is not {encoding}; name another encoding, or none") from None

    from charset_normalizer import from_bytes

    # With no threshold, odd-looking UTF-8 stays among the matches.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    usable = [m for name in _STRICT for m in matches if name in m.could_be_from_charset]
    usable += [m for m in matches if m.chaos < _MOST_CHAOS and not _MISREAD.search(str(m))]
    if not usable or _BINARY.search(text := str(usable[0])):
        raise _not_text(source)
    return text


def parse(text: str, *, markdown: bool = False, source: str = "the text", markers: bool = False) -> Script:
    """Finds the chapters, paragraphs and marks of a text. `source` names it in messages.

    With `markers`, the prosody-marker paper's symbols are marks too. Text that opens as SSML is read as SSML.
    """
    _check_size(len(text), source)
    if _BINARY.search(text):
        raise _not_text(source)
    if is_ssml(text):
        return _ssml(text, source)
    if markdown:
        from tenuto.documents.markdown import read
    else:
        from tenuto.documents.plain import read
    chapters = read(Source(text, source, spans=True, markers=markers))
    if not chapters:
        raise InputError(f"{source}: there is no text to read; give it some words")
    return Script(chapters, source)


def _ssml(text: str, source: str) -> Script:
    from tenuto.documents.ssml import read

    return read(text, source)


def _check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{source}: larger than the limit of {MAX_BYTES // 10**6} MB; split it into parts")


def _not_text(source: str) -> InputError:
    return InputError(f"{source}: binary data, or text in an unusual encoding; give text saved as UTF-8")
