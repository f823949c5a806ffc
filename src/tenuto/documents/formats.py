"""Knows a format by how it opens, since files are often misnamed and a pipe has no name."""

import re

from tenuto.errors import InputError

BOOKS = (".epub", ".pdf", ".docx", ".html", ".htm", ".xhtml")
SUBTITLES = (".srt", ".vtt", ".ass", ".ssa")

_UNREAD_BOOKS = (".mobi", ".azw", ".azw3", ".fb2", ".doc", ".odt", ".rtf", ".pages")
_UNREAD_SUBTITLES = (".sbv", ".lrc", ".sub", ".smi", ".ttml")
_OPENING = 4096  # bytes or characters

_SIGNATURES = {
    ".pdf": rb"%PDF-\d\.\d[ \t]*[\r\n]",
    ".epub": rb"PK\x03\x04.*(?:application/epub\+zip|META-INF/container\.xml)",
    ".odt": rb"PK\x03\x04.*application/vnd\.oasis\.opendocument\.text",
    ".docx": rb"PK\x03\x04.*(?:\[Content_Types\]\.xml|_rels/\.rels|word/|docProps/)",
    ".rtf": rb"(?:\xef\xbb\xbf)?\s*\{\\rtf\d",
    ".doc": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    ".mobi": rb".{60}BOOKMOBI",
}
_PROLOGUE = r"(?:(?:<\?xml[^>]*+>|<!--(?:(?!-->).)*+-->)\s*+)*+"
_CLOCK = r"\d+:\d\d(?::\d\d)?[.,，:]\d+"
_OPENINGS = {
    ".rtf": r"\{\\rtf\d",  # if it was pasted
    ".vtt": r"WEBVTT\b.*-->",
    ".srt": rf"(?:\d+\s+)?{_CLOCK} *-{{1,3}} ?> *{_CLOCK}",
    ".ass": r"\[(?:Script Info\]\s|Events\]\s+Format:)",
    ".sbv": rf"{_CLOCK},{_CLOCK}\s",
    ".lrc": r"(?:\[[a-z]+:[^\]\n]*\]\s*)*+(?:\[\d\d:\d\d\.\d\d\d?\][^\n]*+\s*+){2}",
    ".sub": r"\{\d+\}\{\d+\}",
    ".smi": r"<sami>",
    ".ttml": rf"{_PROLOGUE}<tt\s",
    ".fb2": rf"{_PROLOGUE}<FictionBook\s",
    ".html": rf"{_PROLOGUE}<(?:!doctype html|html)(?:\s[^<>]*+)?>\s*<",
}
_FRAGMENT = re.compile(r"<(?:head|body|article|section|div|h[1-6]|p)[\s>]", re.IGNORECASE)
_CLOSING_TAG = re.compile(r"</\w+>\s*\Z")


def suffix_of_bytes(data: bytes) -> str:
    """Empty unless they are a binary format's."""
    opening = data[:_OPENING]
    return next((suffix for suffix, start in _SIGNATURES.items() if re.match(start, opening, re.DOTALL)), "")


def suffix_of_text(text: str, is_markdown: bool = False) -> str:
    """Empty for plain text, Markdown and SSML."""
    opening = text[:_OPENING].lstrip("\ufeff \t\r\n")
    for suffix, start in _OPENINGS.items() if not opening[:1].isalpha() or "-->" in opening else ():
        if re.match(start, opening, re.DOTALL | re.IGNORECASE):
            return suffix
    is_fragment = not is_markdown and _FRAGMENT.match(opening) and _CLOSING_TAG.search(text[-_OPENING:])
    return ".html" if is_fragment else ""


def refuse_unread(suffix: str, source: str) -> None:
    if suffix in _UNREAD_BOOKS + _UNREAD_SUBTITLES:
        instead = "EPUB, DOCX or plain text" if suffix in _UNREAD_BOOKS else "SRT or WebVTT"
        raise InputError(f"{source}: {suffix[1:].upper()} ({suffix}) cannot be read; save it as {instead}")
