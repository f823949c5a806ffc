"""Takes each sentence to its front ends, and accounts for every character that they leave."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tenuto.errors import InputError
from tenuto.language import punctuation, sentences
from tenuto.language.detection import HAN, LATIN, detect, language_of
from tenuto.language.reading import Reading
from tenuto.script import Language, Paragraph, Script, Sentence, Unit, Unspoken

_CHINESE_RUN = re.compile(rf"(?:(?<![\w.,$£€])\d++)?[{HAN}](?:[\d.，、]*+[{HAN}])*+")  # with its numbers
_FOR_ENGLISH = re.compile(rf"[{LATIN}Ａ-Ｚａ-ｚ\d]")


def pronounce(script: Script, *, british: bool = False) -> Script:
    """Fills in `sentences` and `unspoken` for every paragraph that has no sentences yet."""
    main = detect(script)
    chapters = tuple(
        replace(chapter, paragraphs=tuple(_paragraph(each, main, british) for each in chapter.paragraphs))
        for chapter in script.chapters
    )
    result = replace(script, chapters=chapters)
    if next(result.sentences(), None) is None:
        where = f"{script.source}, {result.unspoken[0].place}" if result.unspoken else script.source
        raise InputError(f"{where}: nothing here can be spoken; give text in English or Mandarin")
    return result


def _paragraph(paragraph: Paragraph, main: Language, british: bool) -> Paragraph:
    if paragraph.sentences:
        return paragraph
    text = paragraph.text
    marked = punctuation.plain_marks(text)
    readable = _blank(text, list(punctuation.note_references(text)))
    around = language_of(readable, main)
    spoken: list[Sentence] = []
    unspoken: list[Unspoken] = []
    for start, end in sentences.split(marked):
        language = language_of(readable[start:end], around)
        readings = _shift(_read(readable[start:end], language, british), start)
        gaps = list(_gaps(readings, start, end))
        for left, right in gaps:
            if span := punctuation.unspoken_span(marked[left:right]):
                first, last = left + span[0], left + span[1]
                unspoken.append(Unspoken(text[first:last], paragraph.origin.place(first)))
        if readings:
            units = _units(paragraph, readings, [marked[left:right] for left, right in gaps])
            spoken.append(Sentence(text[start:end], start, language, tuple(units)))
    return replace(paragraph, sentences=tuple(spoken), unspoken=tuple(unspoken))


def _read(text: str, language: Language, british: bool) -> list[Reading]:
    """The readings of a sentence: its own front end's, and the other's for runs in the other script."""
    if language == "en":
        runs = [match.span() for match in _CHINESE_RUN.finditer(text)]
        readings = _english(_blank(text, runs), british)
        for left, right in runs:
            readings += _shift(_mandarin(text[left:right]), left)
    else:
        readings = _mandarin(text)
        for left, right in list(_gaps(readings, 0, len(text))):
            if _FOR_ENGLISH.search(text, left, right):
                readings += _shift(_english(text[left:right], british), left)
    return sorted(readings, key=lambda reading: reading.start)


def _english(text: str, british: bool) -> list[Reading]:
    from tenuto.language import english

    return english.read(text, british=british)


def _mandarin(text: str) -> list[Reading]:
    from tenuto.language import mandarin

    return mandarin.read(text)


def _units(paragraph: Paragraph, readings: list[Reading], gaps: list[str]) -> Iterator[Unit]:
    before = punctuation.leading(gaps[0])
    for reading, gap in zip(readings, gaps[1:], strict=True):
        if reading is readings[-1]:
            after, next_before = punctuation.trailing(gap), ""
        else:
            after, next_before = punctuation.between(gap, joined=reading.joined)
        yield Unit(
            text=paragraph.text[reading.start : reading.end],
            offset=reading.start,
            place=paragraph.origin.place(reading.start),
            spoken=reading.spoken,
            phonemes=reading.phonemes,
            pinyin=reading.pinyin,
            before=before,
            after=after,
            guessed=reading.guessed,
        )
        before = next_before


def _gaps(readings: list[Reading], start: int, end: int) -> Iterator[tuple[int, int]]:
    """The stretch before each reading, and the one after the last. Any of them may be empty."""
    for reading in readings:
        yield start, reading.start
        start = reading.end
    yield start, end


def _shift(readings: list[Reading], by: int) -> list[Reading]:
    return [replace(reading, start=reading.start + by, end=reading.end + by) for reading in readings]


def _blank(text: str, spans: list[tuple[int, int]]) -> str:
    """Hides the spans behind a sign that no front end reads, or reads across."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = punctuation.BLANK * (end - start)
    return "".join(characters)
