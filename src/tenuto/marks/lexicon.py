"""Names and how to say them, and the search for them in a text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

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
    before: str = ""  # if either is given, the entry holds only between these two
    after: str = ""


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    entries: dict[str, LexiconEntry] = field(default_factory=dict)  # by name; they differ only in case
    # Those that hold in one place, by the number of tokens before and after, and then by all the tokens.
    placed: dict[tuple[int, int], dict[tuple[str, ...], LexiconEntry]] = field(default_factory=dict)

    def entry_in(self, keys: list[str], first: int, last: int) -> LexiconEntry | None:
        for before, after in sorted(self.placed, key=sum, reverse=True):
            around = tuple(keys[max(0, first - before) : last + 1 + after])
            if len(around) == before + last + 1 - first + after and around in self.placed[before, after]:
                return self.placed[before, after][around]
        return None

    def entry_for(self, written: str) -> LexiconEntry | None:
        if written in self.entries:
            return self.entries[written]
        shouted = (entry for name, entry in self.entries.items() if name.upper() == written != name.lower())
        any_case = (entry for name, entry in self.entries.items() if name == name.lower())
        return min(shouted, key=lambda entry: entry.name.islower(), default=None) or next(any_case, None)


class Lexicon:
    """A lower-case entry matches any case; any other matches its own form and ALL CAPS.

    An entry with a context matches in any case, and outranks one without.
    """

    def __init__(self, entries: Iterable[LexiconEntry]) -> None:
        self._root = _Node()
        self.entries: list[LexiconEntry] = []  # without repeats
        for entry in entries:
            node, name = self._root, _plain(entry.name)
            before, own, after = map(_keys, (entry.before, name, entry.after))
            for key in own:
                node = node.following.setdefault(key, _Node())
            if before or after:
                alike = node.placed.setdefault((len(before), len(after)), {})
                first = alike.setdefault((*before, *own, *after), entry)
            else:
                first = node.entries.setdefault(name, entry)
            if first.mark != entry.mark:
                raise InputError(f"{entry.where}: {name!r} is given otherwise at {first.where}; keep one")
            if first is entry:
                self.entries.append(entry)

    def find(
        self, text: str, taken: Iterable[tuple[int, int]] = ()
    ) -> Iterator[tuple[int, int, LexiconEntry]]:
        """The longest match at each word, from the left, that stays clear of the `taken` stretches."""
        closed = bytearray(len(text))
        for start, end in taken:
            closed[start:end] = b"\1" * (end - start)
        tokens = list(_TOKEN.finditer(text))
        keys = [_key(token[0]) for token in tokens]
        done = 0
        for first, token in enumerate(tokens):
            if token.start() < done:
                continue
            node, best, at = self._root, None, first
            while at < len(keys) and keys[at] in node.following and closed.find(1, *tokens[at].span()) < 0:
                node, end = node.following[keys[at]], tokens[at].end()
                placed = node.entry_in(keys, first, at) if node.placed else None
                if entry := placed or node.entry_for(_plain(text[token.start() : end])):
                    best = token.start(), end, entry
                at += 1
            if best:
                yield best
                done = best[1]


def _keys(text: str) -> list[str]:
    return list(map(_key, _TOKEN.findall(text)))


@lru_cache(maxsize=65536)
def _key(token: str) -> str:
    return " " if token.isspace() else _plain(token).casefold()


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_APOSTROPHES)
