"""Italics as a light emphasis."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from tenuto.documents.text_runs import TextRun
from tenuto.script import Span

_LETTER = "A-Za-zÀ-ÖØ-öø-ſ"
_SPOKEN = re.compile(f"[{_LETTER}一-鿿]")
_WORD = re.compile(rf"[{_LETTER}\d]+(?:['’.-][{_LETTER}]+)*|[一-鿿]{{1,2}}")
_MAX_STRESSED = 4  # words: longer italics are a title, a thought or a letter
_REACH = 100  # characters in which to look for a word before them


def stretches(pieces: Iterable[TextRun]) -> Iterator[tuple[int, int]]:
    """Where each run of italic pieces starts and ends in the source."""
    for italic, group in groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.italic):
        if italic:
            run = list(group)
            yield run[0].offset, run[-1].offset + len(run[-1].text)


def among(spans: Sequence[Span], slanted: Iterable[Span], text: str) -> tuple[Span, ...]:
    """A paragraph's own spans with its italics added. An emphasis that is written out has the last word."""
    if not (slanted := [span for span in slanted if _is_stress(span, text)]):
        return tuple(spans)
    stressed = bytearray(len(text))
    for span in spans:
        if span.mark.emphasis:
            stressed[span.start : span.end] = b"\1" * (span.end - span.start)
    light = [span for span in slanted if stressed.find(0, span.start, span.end) >= 0]
    return tuple(sorted([*light, *spans], key=lambda span: (span.start, span.start < span.end, -span.end)))


def has_words(text: str) -> bool:
    return bool(_WORD.search(text))


def is_short(words: str) -> bool:
    return len(_WORD.findall(words)) <= _MAX_STRESSED


def _is_stress(span: Span, text: str) -> bool:
    """A whole paragraph in italics stands out from nothing."""
    words = text[span.start : span.end]
    is_part = _WORD.search(text, span.end) or _WORD.search(text, max(0, span.start - _REACH), span.start)
    return bool(is_part and _SPOKEN.search(words)) and is_short(words)
