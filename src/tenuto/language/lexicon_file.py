"""A file of names and how to say them, one a line: [Siobhan]{say="shiv awn"}."""

import os
import re
from collections.abc import Iterator

from tenuto.errors import InputError
from tenuto.language import respelling
from tenuto.marks import spans
from tenuto.marks.lexicon import Lexicon, LexiconEntry
from tenuto.runtime.text_files import read_text
from tenuto.script import Mark, Place

VERSION = 1
_MAX_NAME = 100  # characters of a name; a bound keeps the search linear

_VERSION = re.compile(r"version\s+(\d{1,9})\s*(?:#.*)?", re.IGNORECASE)
_EXAMPLE = 'write one entry a line, as [Siobhan]{say="shiv awn"}, or with ipa or pinyin'


def load(path: str | os.PathLike[str]) -> Lexicon:
    lines = re.split(r"\r\n?|\n", read_text(path).removeprefix("\ufeff"))
    return Lexicon(_entries(lines, os.fspath(path)))


def _entries(lines: list[str], source: str) -> Iterator[LexiconEntry]:
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if version := _VERSION.fullmatch(text):
            if int(version[1]) != VERSION:
                raise InputError(
                    f"{source}, line {number}: this lexicon is version {version[1]}, "
                    f"and this Tenuto reads version {VERSION}; upgrade Tenuto"
                )
        elif text and not text.startswith("#"):
            yield _entry(line, source, number)


def _entry(line: str, source: str, number: int) -> LexiconEntry:
    where = f"{source}, line {number}"
    braces = spans.ATTRIBUTES.search(line)
    end = braces.end() if braces else len(line)
    try:
        found = spans.find(line[:end])
    except spans.MarkError as error:
        raise InputError(f"{source}, {Place(number, error.offset + 1)}: {error}") from None
    if not found or line[: found[0].opening].strip() or line[end:].strip()[:1] not in ("", "#"):
        raise InputError(f"{where}: this is not an entry; {_EXAMPLE}")
    name, mark = " ".join(line[found[0].opening + 1 : found[0].closing].split()), found[0].mark
    if mark == Mark() or mark != Mark(say=mark.say, ipa=mark.ipa, pinyin=mark.pinyin):
        raise InputError(f"{where}: an entry gives a pronunciation and nothing else; {_EXAMPLE}")
    if not 0 < len(name) <= _MAX_NAME:
        raise InputError(f"{where}: the name is empty or too long; use 1 to {_MAX_NAME} characters")
    respelling.check(name, mark, where)
    return LexiconEntry(name, mark, where)
