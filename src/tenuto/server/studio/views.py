"""A block as the page shows it.

Positions count the characters of its paragraphs without their marks, so they outlast any change of marks.
"""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace

from tenuto.casting.values import NARRATOR
from tenuto.errors import InputError
from tenuto.language import respelling
from tenuto.language.mark_attachment import Marking
from tenuto.language.reading import Reading
from tenuto.marks.attributes import write
from tenuto.marks.implied import Implied
from tenuto.script import NO_MARK, Mark, Paragraph, Script, Sentence, Unit
from tenuto.server.api_errors import ApiError
from tenuto.server.studio.comments import unwrapped
from tenuto.server.studio.passage import PassageReader

Json = dict[str, object]

# Kokoro's alphabet is IPA, but for these.
_IPA = str.maketrans({"A": "eɪ", "I": "aɪ", "O": "oʊ", "Q": "əʊ", "W": "aʊ", "Y": "ɔɪ", "T": "ɾ"})


def view(text: str, reader: PassageReader) -> Json:
    try:
        script = reader.pronounce(reader.script(text))
    except (InputError, ApiError) as error:
        return {"paragraphs": [], "error": str(error).removeprefix("the text, ")}
    # Any others are in the context that was read with it, or are the settings that the studio wrote.
    lines = text.count("\n") + 1
    own = (x for x in script.left_out if x.place.line <= lines and x.reason != "front matter")
    return {
        "paragraphs": [_paragraph(each, start) for start, each in locate_paragraphs(script)],
        "left_out": [unwrapped(each)[1] for each in own],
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


def character_of(mark: Mark) -> str | None:
    return mark.speaker if mark.speaker and mark.speaker.casefold() not in NARRATOR else None


def own_respellings(paragraph: Paragraph) -> Callable[[Unit], Mark]:
    """The pronunciation that a span gives a unit. Of a word's pinyin, each character has its own syllable."""
    found = [each for each in respelling.find(paragraph, "", None) if each.where]

    def given(unit: Unit) -> Mark:
        end = unit.offset + len(unit.text)
        return next((each.mark for each in found if each.start < end and unit.offset < each.end), NO_MARK)

    return given


def _own_marks(paragraph: Paragraph) -> Iterator[Mark]:
    """For each unit, what the text says of it. The narrator's voice and the cast's are no marks of the user's."""
    units = [unit for sentence in paragraph.sentences for unit in sentence.units]
    extents = [Reading(unit.offset, unit.offset + len(unit.text), "", "") for unit in units]
    written = Marking("").marks([each for each in paragraph.spans if not isinstance(each, Implied)], extents)
    given = own_respellings(paragraph)
    for unit, mark in zip(units, written, strict=True):
        sound = given(unit)
        is_plain = mark == sound == NO_MARK and unit.mark.pause is None
        # An empty span's pause reaches a unit only once it is pronounced.
        yield (
            mark
            if is_plain
            else replace(mark, pause=unit.mark.pause, say=sound.say, ipa=sound.ipa, pinyin=sound.pinyin)
        )


def _paragraph(paragraph: Paragraph, start: int) -> Json:
    marks, done = _own_marks(paragraph), 0

    def word(unit: Unit) -> Json:
        nonlocal done
        gap, done = paragraph.text[done : unit.offset], unit.offset + len(unit.text)
        mark = next(marks)
        return {
            "at": start + unit.offset,
            "end": start + done,
            "gap": gap,
            **{name: getattr(unit, name) for name in ("text", "spoken", "pinyin", "guessed", "given")},
            "ipa": "" if unit.pinyin else unit.phonemes.translate(_IPA),
            "speaker": character_of(mark),
            **_described(mark.without("speaker") if mark.speaker else mark),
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


def _described(mark: Mark) -> Json:
    if mark == NO_MARK:
        return {"marks": {}, "written": ""}
    marks = {x.name: value for x in fields(mark) if (value := getattr(mark, x.name)) != x.default}
    return {"marks": marks, "written": write(mark)}
