"""A file of names and how to say them, one a line: [Siobhan]{say="shiv awn"}."""

import os
import re
from collections.abc import Iterator

from tenuto.errors import InputError
from tenuto.language import respelling
from tenuto.marks import attributes, spans
from tenuto.marks.lexicon import Lexicon, LexiconEntry
from tenuto.runtime.text_files import read_text
from tenuto.script import Mark, Place

VERSION = 1
MAX_NAME = 100  # characters of a name, or of its context on each side; a bound keeps the search linear
SYNTAX = re.compile(r"[][{}［］｛｝【】#]")  # which a context cannot hold

_VERSION = re.compile(r"version\s+(\d{1,9})\s*(?:#.*)?", re.IGNORECASE)
_IN_ONE_PLACE = re.compile(r"\s*in ?[:：]", re.IGNORECASE)
_EXAMPLE = 'write one entry a line, as [Siobhan]{say="shiv awn"}, or with ipa or pinyin'


def load(path: str | os.PathLike[str]) -> Lexicon:
    return parse(read_text(path), os.fspath(path))


def parse(text: str, source: str) -> Lexicon:
    return Lexicon(_entries(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), source))


def line(name: str, mark: Mark, before: str = "", after: str = "") -> str:
    """An entry as it is written. With text before or after, it holds only there."""
    span = f"[{name}]{{{attributes.write(mark)}}}"
    return f"in: {before}{span}{after}" if before or after else span


def _entries(lines: list[str], source: str) -> Iterator[LexiconEntry]:
    for number, written in enumerate(lines, 1):
        text = written.strip()
        if version := _VERSION.fullmatch(text):
            if int(version[1]) != VERSION:
                raise InputError(
                    f"{source}, line {number}: this lexicon is version {version[1]}, "
                    f"and this Tenuto reads version {VERSION}; upgrade Tenuto"
                )
        elif text and not text.startswith("#"):
            yield _entry(written, source, number)


def _entry(written: str, source: str, number: int) -> LexiconEntry:
    where = f"{source}, line {number}"
    braces = spans.ATTRIBUTES.search(written)
    end = braces.end() if braces else len(written)
    try:
        found = spans.find(written[:end])
    except spans.MarkError as error:
        raise InputError(f"{source}, {Place(number, error.offset + 1)}: {error}") from None
    if not found:
        raise InputError(f"{where}: this is not an entry; {_EXAMPLE}")
    placed = _IN_ONE_PLACE.match(written)
    before = re.sub(r"\s+", " ", written[placed.end() if placed else 0 : found[0].opening]).lstrip()
    after = re.sub(r"\s+", " ", written[end:].partition("#")[0]).rstrip()
    if SYNTAX.search(before + after) or (not placed and (before or after)):
        raise InputError(f"{where}: this is not an entry; {_EXAMPLE}")
    name, mark = " ".join(written[found[0].opening + 1 : found[0].closing].split()), found[0].mark
    if mark == Mark() or mark != Mark(say=mark.say, ipa=mark.ipa, pinyin=mark.pinyin):
        raise InputError(f"{where}: an entry gives a pronunciation and nothing else; {_EXAMPLE}")
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"{where}: the name is empty or too long; use 1 to {MAX_NAME} characters")
    if max(len(before), len(after)) > MAX_NAME:
        raise InputError(f"{where}: the context is too long; use at most {MAX_NAME} characters on each side")
    respelling.check(name, mark, where)
    return LexiconEntry(name, mark, where, before, after)
