"""Names and how to say them, and the search for them in a text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tenuto.errors import InputError
from tenuto.script import Mark

_HAN = "〇々\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_LETTER = rf"(?:[^\W_ʼ{_HAN}]|[\u0300-\u036f])"
_ENDING = rf"['’ʼ](?i:s|d|ll|ve|re)(?!{_LETTER})"
# "O'Neil" and "3.5" are one word each, but a possessive stands apart from its name.
_TOKEN = re.compile(rf"{_ENDING}|{_LETTER}++(?:(?:(?!{_ENDING})['’ʼ]|(?<=\d)[.,](?=\d)){_LETTER}++)*+|.")
_APOSTROPHES = str.maketrans("’ʼ‘", "'''")


@dataclass(frozen=True, slots=True)
class LexiconEntry:
    name: str
    mark: Mark
    where: str  # its file and line, for messages


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    entries: dict[str, LexiconEntry] = field(default_factory=dict)  # by name; they differ only in case

    def entry_for(self, written: str) -> LexiconEntry | None:
        if written in self.entries:
            return self.entries[written]
        shouted = (entry for name, entry in self.entries.items() if name.upper() == written != name.lower())
        any_case = (entry for name, entry in self.entries.items() if name == name.lower())
        return min(shouted, key=lambda entry: entry.name.islower(), default=None) or next(any_case, None)


class Lexicon:
    """A lower-case entry matches any case; any other matches its own form and ALL CAPS."""

    def __init__(self, entries: Iterable[LexiconEntry]) -> None:
        self._root = _Node()
        for entry in entries:
            node, name = self._root, _plain(entry.name)
            for token in _TOKEN.findall(name):
                node = node.following.setdefault(token.casefold(), _Node())
            if (first := node.entries.setdefault(name, entry)).mark != entry.mark:
                raise InputError(f"{entry.where}: {name!r} is given otherwise at {first.where}; keep one")

    def find(
        self, text: str, taken: Iterable[tuple[int, int]] = ()
    ) -> Iterator[tuple[int, int, LexiconEntry]]:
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
