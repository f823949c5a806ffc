"""A block as the page shows it.

Positions count the characters of its paragraphs without their marks, so they outlast any change of marks.
"""

from collections.abc import Iterator
from dataclasses import fields, replace

from tenuto.errors import InputError
from tenuto.marks.attributes import respells, write
from tenuto.script import RESPELLINGS, Mark, Paragraph, Script, Sentence, Unit
from tenuto.server.api_errors import ApiError
from tenuto.server.studio.passage import PassageReader

Json = dict[str, object]

# Kokoro's alphabet is IPA, but for these.
_IPA = str.maketrans({"A": "eɪ", "I": "aɪ", "O": "oʊ", "Q": "əʊ", "W": "aʊ", "Y": "ɔɪ", "T": "ɾ"})


def view(text: str, reader: PassageReader) -> Json:
    try:
        script = reader.pronounce(reader.script(text))
    except (InputError, ApiError) as error:
        return {"paragraphs": [], "error": str(error).removeprefix("the text, ")}
    # Any others are in the context that was read with it, or are the title and voice that the studio wrote.
    lines = text.count("\n") + 1
    own = (x for x in script.left_out if x.place.line <= lines and x.reason != "front matter")
    return {
        "paragraphs": [
            _paragraph(each, start, reader.whole.voice) for start, each in locate_paragraphs(script)
        ],
        "left_out": [each.text for each in own],
    }


def locate_paragraphs(script: Script) -> Iterator[tuple[int, Paragraph]]:
    start = 0
    for paragraph in script.paragraphs():
        yield start, paragraph
        start += len(paragraph.text) + 1


def units_between(script: Script, start: int, end: int) -> range:
    extents = (
        (first + unit.offset, first + unit.offset + len(unit.text))
        for first, paragraph in locate_paragraphs(script)
        for sentence in paragraph.sentences
        for unit in sentence.units
    )
    if not (found := [at for at, (left, right) in enumerate(extents) if left < end and start < right]):
        raise InputError("no word is selected; select one")
    return range(found[0], found[-1] + 1)


def _paragraph(paragraph: Paragraph, start: int, narrator: str) -> Json:
    respelt = [each for each in paragraph.spans if respells(each.mark)]
    done = 0

    def word(unit: Unit) -> Json:
        nonlocal done
        gap, done = paragraph.text[done : unit.offset], unit.offset + len(unit.text)
        given = next((each.mark for each in respelt if each.start < done and unit.offset < each.end), Mark())
        voice = None if unit.mark.voice == narrator else unit.mark.voice
        mark = replace(unit.mark, voice=voice, **{name: getattr(given, name) for name in RESPELLINGS})
        return {
            "at": start + unit.offset,
            "end": start + done,
            "gap": gap,
            **{name: getattr(unit, name) for name in ("text", "spoken", "pinyin", "guessed")},
            "ipa": "" if unit.pinyin else unit.phonemes.translate(_IPA),
            "marks": {x.name: value for x in fields(mark) if (value := getattr(mark, x.name)) != x.default},
            "written": write(mark),
        }

    def words(sentence: Sentence) -> list[Json]:
        return list(map(word, sentence.units))

    return {
        "heading": paragraph.heading,
        "scene": paragraph.opens_scene,
        "sentences": list(map(words, paragraph.sentences)),
        "rest": paragraph.text[done:],
        "unspoken": [each.text for each in paragraph.unspoken],
    }
