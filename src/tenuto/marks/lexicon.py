"""A file of names and how to say them, one a line: [Siobhan]{say="shiv awn"}."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tenuto.errors import InputError
from tenuto.marks import spans
from tenuto.script import Mark, Place

VERSION = 1
_LONGEST = 100  # characters of a name; a bound keeps the search linear

_HAN = "〇々\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_LETTER = rf"(?:[^\W_ʼ{_HAN}]|[\u0300-\u036f])"
_ENDING = rf"['’ʼ](?i:s|d|ll|ve|re)(?!{_LETTER})"
# "O'Neil" and "3.5" are one word each, but a possessive stands apart from its name.
_TOKEN = re.compile(rf"{_ENDING}|{_LETTER}++(?:(?:(?!{_ENDING})['’ʼ]|(?<=\d)[.,](?=\d)){_LETTER}++)*+|.")
_VERSION = re.compile(r"version\s+(\d{1,9})\s*(?:#.*)?", re.IGNORECASE)
_APOSTROPHES = str.maketrans("’ʼ‘", "'''")
_EXAMPLE = 'write one entry a line, as [Siobhan]{say="shiv awn"}, or with ipa or pinyin'


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    mark: Mark
    where: str  # its file and line, for messages


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)  # by name; they differ only in case

    def entry_for(self, written: str) -> Entry | None:
        if written in self.entries:
            return self.entries[written]
        shouted = (entry for name, entry in self.entries.items() if name.upper() == written != name.lower())
        any_case = (entry for name, entry in self.entries.items() if name == name.lower())
        return min(shouted, key=lambda entry: entry.name.islower(), default=None) or next(any_case, None)


class Lexicon:
    """A lower-case entry matches any case; any other matches its own form and ALL CAPS."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._root = _Node()
        for entry in entries:
            node, name = self._root, _plain(entry.name)
            for token in _TOKEN.findall(name):
                node = node.following.setdefault(token.casefold(), _Node())
            if (first := node.entries.setdefault(name, entry)).mark != entry.mark:
                raise InputError(f"{entry.where}: {name!r} is given otherwise at {first.where}; keep one")

    def find(self, text: str, taken: Iterable[tuple[int, int]] = ()) -> Iterator[tuple[int, int, Entry]]:
        """The longest match at each word, from the left, that stays clear of the `taken` stretches."""
        closed = bytearray(len(text))
        for start, end in taken:
            closed[start:end] = b"\1" * (end - start)
        tokens = list(_TOKEN.finditer(text))
        keys = ["" if closed.find(1, *token.span()) >= 0 else _plain(token[0]).casefold() for token in tokens]
        done = 0
        for first, token in enumerate(tokens):
            if token.start() < done:
                continue
            node, best, at = self._root, None, first
            while at < len(keys) and keys[at] in node.following:
                node, end = node.following[keys[at]], tokens[at].end()
                if node.entries and (entry := node.entry_for(_plain(text[token.start() : end]))):
                    best = token.start(), end, entry
                at += 1
            if best:
                yield best
                done = best[1]


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_APOSTROPHES)


def load(path: str | os.PathLike[str]) -> Lexicon:
    from tenuto import documents

    lines = re.split(r"\r\n?|\n", documents.read_text(path).removeprefix("\ufeff"))
    return Lexicon(_entries(lines, os.fspath(path)))


def _entries(lines: list[str], source: str) -> Iterator[Entry]:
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


def _entry(line: str, source: str, number: int) -> Entry:
    from tenuto.language import respelling  # which imports this module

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
    if not 0 < len(name) <= _LONGEST:
        raise InputError(f"{where}: the name is empty or too long; use 1 to {_LONGEST} characters")
    respelling.check(name, mark, where)
    return Entry(name, mark, where)
