"""Writes speakers and their tags' directions into a text's own source, for the author to edit."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tenuto import documents, language
from tenuto.casting.performance import directed
from tenuto.casting.values import Casting
from tenuto.documents import Document
from tenuto.editing import Edit, Text, add_marks
from tenuto.script import NO_MARK


def with_speakers(document: Document, casting: Casting, *, markers: bool = False) -> str:
    """`casting` is of this document. Voices stay in the cast, so that one change there recasts every line."""
    read = partial(_read, document, markers)
    text = read(document.text)
    return add_marks(document.text, read, text, _edits(text, casting), markdown=document.markdown)


def _read(document: Document, markers: bool, text: str) -> Text:
    script = documents.parse(text, markdown=document.markdown, source=document.source, markers=markers)
    return Text(language.pronounce(script))


def _edits(text: Text, casting: Casting) -> Iterator[Edit]:
    paragraphs, ranges = list(text.script.paragraphs()), iter(text.paragraphs)
    units = [next(ranges) if each.sentences else range(0) for each in paragraphs]
    for quote in casting.quotes:
        own = units[quote.paragraph]
        start, end = (
            bisect_left(text.units, at, own.start, own.stop, key=lambda unit: unit.offset)
            for at in (quote.start, quote.end)
        )
        mark = directed(paragraphs[quote.paragraph], quote) if casting.cast.tags else NO_MARK
        if start < end and quote.is_speech:
            yield Edit(start, end, mark if quote.is_marked else replace(mark, speaker=quote.speaker))
