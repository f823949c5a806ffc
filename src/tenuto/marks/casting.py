"""Gives voices to quoted dialogue and to the speakers that subtitles name."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle

from tenuto.errors import InputError
from tenuto.marks.attributes import combine
from tenuto.marks.implied import Implied
from tenuto.marks.quotations import speeches
from tenuto.script import Chapter, Mark, Paragraph, Script, Unit

# A span with nothing to say is an error, and "[1]" is a note reference.
_SAYABLE = re.compile(r"[A-Za-z\u4e00-\u9fff]|(?<![\[\d])[0-9]")
_LABELS_SHOWN = 12


def cast(
    script: Script,
    *,
    dialogue: str | None,
    speakers: Mapping[str, str],
    spare: Sequence[str],
    names: Collection[str] = (),
) -> Script:
    """Adds voice spans, outside the author's own so that those win. Casting twice changes nothing more.

    `speakers` maps labels, in any case, to voices. A label that it lacks takes the voice of that name, if
    `spare` or `names` has one, and otherwise the next voice in `spare` that nobody has.
    """
    voices = _voices(script, dialogue, speakers, spare, names)
    if not voices and not dialogue:
        return script
    chapters = (replace(each, paragraphs=tuple(_cast(each, dialogue, voices))) for each in script.chapters)
    return replace(script, chapters=tuple(chapters))


def _voices(
    script: Script,
    dialogue: str | None,
    speakers: Mapping[str, str],
    spare: Sequence[str],
    names: Collection[str],
) -> dict[str, str]:
    """By `_key` of the label. A speaker who is not here has the main voice."""
    labels = {_key(paragraph.speaker): paragraph.speaker for paragraph in script.paragraphs()}
    has_narrator = labels.pop("", None) is not None
    for label in speakers:
        if _key(label) not in labels:
            shown = ", ".join(map(repr, list(labels.values())[:_LABELS_SHOWN]))
            mend = f"its speakers include {shown}" if labels else "it names no speakers, so cast none"
            raise InputError(f"{script.source}: no speaker is labelled {label!r}; {mend}")
    voices = {_key(name): name for name in (*spare, *names) if _key(name) in labels}
    voices |= {_key(label): voice for label, voice in speakers.items()}
    waiting = [label for label in labels if label not in voices]
    free = [name for name in spare if name != dialogue and name not in voices.values()]
    # Where every line has a label, the main voice would otherwise never be heard.
    return voices | dict(zip(waiting[0 if has_narrator else 1 :], cycle(free or spare)))


def _key(label: str) -> str:
    return " ".join(label.casefold().split())


def _cast(chapter: Chapter, dialogue: str | None, voices: Mapping[str, str]) -> Iterator[Paragraph]:
    texts = [paragraph.text if dialogue else "" for paragraph in chapter.paragraphs]
    for paragraph, quoted in zip(chapter.paragraphs, speeches(texts), strict=True):
        if paragraph.speaker:
            yield _voiced(paragraph, [(0, len(paragraph.text))], voices.get(_key(paragraph.speaker)))
        else:
            yield paragraph if paragraph.heading else _voiced(paragraph, quoted, dialogue)


def _voiced(paragraph: Paragraph, stretches: Sequence[tuple[int, int]], voice: str | None) -> Paragraph:
    return with_marks(paragraph, [(*each, Mark(voice=voice)) for each in stretches]) if voice else paragraph


def with_marks(paragraph: Paragraph, marks: Sequence[tuple[int, int, Mark]]) -> Paragraph:
    """Adds a span for each start, end and mark that it lacks, outside the author's own."""
    wanted = (
        Implied(start, end, mark, paragraph.origin.place(start))
        for start, end, mark in marks
        if _SAYABLE.search(paragraph.text, start, end)
    )
    present = set(paragraph.spans)
    if not (spans := [span for span in wanted if span not in present]):
        return paragraph

    def marked(unit: Unit) -> Unit:
        for span in reversed(spans):
            if span.start <= unit.offset < span.end:
                unit = replace(unit, mark=combine(span.mark, unit.mark))
        return unit

    # A paragraph that has been pronounced already will not be again.
    sentences = (replace(each, units=tuple(map(marked, each.units))) for each in paragraph.sentences)
    return replace(paragraph, spans=(*spans, *paragraph.spans), sentences=tuple(sentences))


def narrated(script: Script, voice: str) -> Script:
    """Gives `voice` to all that has none."""
    return script.with_paragraphs(lambda paragraph: _voiced(paragraph, [(0, len(paragraph.text))], voice))
