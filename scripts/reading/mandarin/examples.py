"""Labelled characters in their sentences, and which of them are held back."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SENTENCES = Path(__file__).with_name("sentences.txt")


class Example(NamedTuple):
    text: str
    at: int
    pinyin: str  # before sandhi

    @property
    def letter(self) -> str:
        return self.text[self.at]

    @property
    def part(self) -> str:
        """`held` is only for the published figures, and `dev` for choices and calibration."""
        return {0: "held", 1: "held", 2: "dev"}.get(zlib.crc32(self.text.encode()) % 10, "train")


def encyclopaedia(path: Path) -> Iterator[Example]:
    """The CPP set. A line is a reading, a tab, and a sentence with the character between two ▁."""
    for line in path.read_text(encoding="utf-8").splitlines():
        pinyin, marked = line.split("\t")
        yield Example(marked.replace("▁", ""), marked.index("▁"), pinyin.replace("u:", "v"))


def everyday() -> Iterator[Example]:
    for line in SENTENCES.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            letter, pinyin, *texts = line.split()
            for text in texts:
                yield from (Example(text, match.start(), pinyin) for match in re.finditer(letter, text))


def unlabelled(folder: Path) -> list[str]:
    """The sentences of a folder of plain texts."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.txt")))
    found = (match[0] for text in texts for match in re.finditer("[^。！？\n]+[。！？]?", text))
    return [sentence for sentence in dict.fromkeys(found) if len(sentence) <= 100]
