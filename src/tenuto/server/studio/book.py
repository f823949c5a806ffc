"""A whole document as the page holds it, for the jobs that look through all of it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from tenuto.script import Paragraph, Script
from tenuto.server.studio.passage import line_of
from tenuto.server.studio.views import Json

_MAX_FOUND = 1000
_REACH = 40  # characters that are shown on each side
_EDGE = "(?:(?<![A-Za-z])|(?![A-Za-z]))"  # anywhere but inside an English word
_ALIKE = {**dict.fromkeys("'’‘ʼ", "['’‘ʼ]"), **dict.fromkeys('"“”', '["“”]')}


class Located(NamedTuple):
    paragraph: Paragraph
    block: int
    start: int  # in its block, as `views` counts

    def passage(self, start: int, end: int) -> Json:
        """Some of the paragraph's text, with its place and the words around it."""
        text = self.paragraph.text
        before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
        return {
            "block": self.block,
            "at": self.start + start,
            "end": self.start + end,
            "before": "…" + re.sub(r"^[!-~’“”]*\s", "", before) if start > _REACH else before,
            "text": text[start:end],
            "after": re.sub(r"\s[!-~’“”]*$", "", after) + "…" if end + _REACH < len(text) else after,
        }


class Book:
    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.text = texts, "".join(texts)
        self.first_lines = [0, *accumulate(text.count("\n") for text in texts[:-1])]

    def block_at(self, line: int) -> int:
        """Both are counted from 0."""
        return bisect_right(self.first_lines, line) - 1

    def locate(self, script: Script) -> Iterator[Located]:
        """Each paragraph of the script that was read from `text`."""
        for block, paragraphs in groupby(script.paragraphs(), lambda each: self.block_at(line_of(each))):
            start = 0
            for paragraph in paragraphs:
                yield Located(paragraph, block, start)
                start += len(paragraph.text) + 1


def find(book: Book, script: Script, query: str) -> Json:
    """Whole words, or if there are none, parts of words. Marks, case and the shape of quotes do not matter."""
    wanted = "".join(_ALIKE.get(sign, re.escape(sign)) for sign in " ".join(query.split())) or "(?!)"
    for pattern in (f"{_EDGE}{wanted}{_EDGE}", wanted):
        search = re.compile(pattern, re.IGNORECASE).finditer
        matches = ((each, match) for each in book.locate(script) for match in search(each.paragraph.text))
        if found := [each.passage(*match.span()) for each, match in islice(matches, _MAX_FOUND)]:
            break
    return {"places": found, "count": len(found) + sum(1 for _ in matches)}
