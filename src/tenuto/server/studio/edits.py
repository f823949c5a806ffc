"""What the controls do to a selection, where that is more than one call to the editing package."""

import re
from collections.abc import Iterator

from tenuto.casting.values import NARRATOR
from tenuto.editing import Read, Text, clear_marks, set_mark
from tenuto.errors import InputError
from tenuto.marks.quotations import speeches
from tenuto.script import ATTRIBUTES, NO_MARK, RESPELLINGS
from tenuto.server.studio.views import locate_paragraphs, own_respellings, units_between

_POSSESSIVE = re.compile(r"(?<=\w)['’]s$")


def change_mark(source: str, read: Read, units: range, name: str, value: float | str | None) -> str:
    text = read(source)
    if name == "speaker":
        # A line with no mark would be guessed at again.
        units, value = _line_around(text, units), value or NARRATOR[0]
    elif name in RESPELLINGS:
        source = _with_syllables_apart(source, read, units)
        # A respelling takes the place of the whole word, and people respell only the name.
        if name == "say" and value and _POSSESSIVE.search(text.units[units[-1]].text):
            value = f"{value}'s" if not re.search("['’]s$|z$", str(value)) else value
    return set_mark(source, read, units, name, value)


def clear(source: str, read: Read, units: range) -> str:
    """Who speaks is no direction, so that stays."""
    source = _with_syllables_apart(source, read, units)
    marks = [read(source).units[at].mark for at in units]
    if not any(mark.speaker for mark in marks):
        return clear_marks(source, read, units)
    for name in ATTRIBUTES:
        if name != "speaker" and any(getattr(mark, name) != getattr(NO_MARK, name) for mark in marks):
            source = set_mark(source, read, units, name, None)
    return set_mark(source, read, units, "say", None)


def _with_syllables_apart(source: str, read: Read, units: range) -> str:
    """Pinyin that runs out of the selection gets a span for each character, so that the others keep theirs."""
    text, first = read(source), 0
    for paragraph in text.script.paragraphs():
        own = [unit for sentence in paragraph.sentences for unit in sentence.units]
        given = own_respellings(paragraph)
        for span in (each for each in paragraph.spans if each.mark.pinyin):
            inside = [first + at for at, unit in enumerate(own) if span.start <= unit.offset < span.end]
            if len({at in units for at in inside}) > 1:
                for at in inside:
                    source = set_mark(source, read, range(at, at + 1), "pinyin", given(text.units[at]).pinyin)
        first += len(own)
    return source


def _line_around(text: Text, units: range) -> range:
    """One word stands for its whole line. Several are just themselves, so that a line can be shared."""
    if len(units) > 1:
        return units
    at, speaker = units.start, text.units[units.start].mark.speaker
    quoted = next((each for each in _quotations(text) if at in each), None)
    if not speaker:
        return quoted or units
    around = quoted or next(each for each in text.paragraphs if at in each)
    others = [each for each in around if text.units[each].mark.speaker != speaker]
    start = max((each + 1 for each in others if each < at), default=around.start)
    return range(start, min((each for each in others if each > at), default=around.stop))


def _quotations(text: Text) -> Iterator[range]:
    located = list(locate_paragraphs(text.script))
    for (first, _), found in zip(located, speeches([each.text for _, each in located]), strict=True):
        for start, end in found:
            try:
                yield units_between(text.script, first + start, first + end)
            except InputError:  # it holds no word
                continue
