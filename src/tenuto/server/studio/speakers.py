"""Who says what. The guesses of `tenuto cast` are written into the text once, as marks that the user can change."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from tenuto import casting
from tenuto.casting import labels
from tenuto.casting.performance import directed
from tenuto.documents.markdown import front_matter
from tenuto.documents.markdown.front_settings import role_mark, role_text
from tenuto.editing import Edit, add_marks
from tenuto.errors import InputError
from tenuto.script import NO_MARK, Mark, Script
from tenuto.server.narrators import Narrators
from tenuto.server.queue import Job
from tenuto.server.studio.book import Book
from tenuto.server.studio.passage import PassageReader, Whole
from tenuto.server.studio.settings import settings_of
from tenuto.server.studio.views import Json, character_of, units_between

_MAX_LINE = 200  # characters that are shown


def listing(book: Book, script: Script, whole: Whole) -> list[Json]:
    """The cast in its own order, and then any speaker that only a mark names."""
    roles = {name.casefold(): (name, role_mark(role, name).voice or "") for name, role in whole.cast}
    lines = defaultdict(list)
    for each in book.locate(script):
        for span in each.paragraph.spans:
            if speaker := character_of(span.mark):
                roles.setdefault(speaker.casefold(), (speaker, ""))
                line = each.passage(span.start, min(span.end, span.start + _MAX_LINE))
                lines[speaker.casefold()].append(line)
    return [{"name": name, "voice": voice, "lines": lines[key]} for key, (name, voice) in roles.items()]


def mark_speakers(
    book: Book, script: Script, reader: PassageReader, narrators: Narrators, unknown: str, job: Job
) -> Json:
    """Marks each line that has no speaker yet, and adds the new characters to the cast.

    A doubtful line goes to the speaker called `unknown`, so that it can be found and settled.
    """
    cast = dict(reader.whole.cast)
    given = casting.Cast(
        tuple(casting.Role(name, role_mark(role, name).voice) for name, role in cast.items())
    )
    found = casting.cast(
        script,
        given,
        extend=True,
        voice=reader.whole.voice or narrators.voice,
        engine=narrators.engine,
        model=narrators.model,
    )
    roles = {
        x.name: Mark(voice=x.voice or found.cast.dialogue, pitch=x.pitch, rate=x.rate)
        for x in found.cast.roles
    }
    roles.setdefault(unknown, Mark(voice=found.cast.dialogue))

    located = list(book.locate(script))
    lines: dict[int, list[Edit]] = defaultdict(list)
    for quote in (each for each in found.quotes if each.is_speech and not each.is_marked):
        paragraph, block, start = located[quote.paragraph]
        direction = directed(paragraph, quote) if found.cast.tags else NO_MARK
        speaker = quote.speaker if quote.speaker in roles else unknown
        lines[block].append(Edit(start + quote.start, start + quote.end, replace(direction, speaker=speaker)))
    texts = {}
    for block, edits in lines.items():
        job.check()
        with suppress(InputError):  # a line that cannot be marked where it stands is left to the narrator
            texts[block] = _marked(book.texts[block], edits, reader)

    moves = False
    for (paragraph, block, _), labelled in zip(
        located, labels.find([x.paragraph for x in located]), strict=True
    ):
        for label in labelled if block in texts else ():
            written = re.escape(paragraph.text[label.start : label.speech].strip())
            texts[block], count = re.subn(rf"(?<!\S){written}(?=\s*\[)", r"~~\g<0>~~", texts[block])
            moves |= count > 0

    speaking = {edit.mark.speaker for block in texts for edit in lines[block]}
    for name, mark in roles.items():
        if name in speaking:
            cast.setdefault(name, role_text(mark) if narrators.has_voice(mark.voice or "") else "")
    texts[0] = texts.get(0, book.texts[0])
    if cast != dict(reader.whole.cast):
        texts[0] = front_matter.with_fields(texts[0], {"cast": cast})
    return {"texts": texts, "settings": asdict(settings_of(texts[0])), "moves": moves}


def _marked(source: str, lines: Sequence[Edit], reader: PassageReader) -> str:
    """`lines` count characters, as `views` does."""
    text, edits = reader.marked(source), []
    for start, end, mark in lines:
        with suppress(InputError):  # it holds no word
            units = units_between(text.script, start, end)
            edits.append(Edit(units.start, units.stop, mark))
    return add_marks(source, reader.marked, text, edits, markdown=True)
