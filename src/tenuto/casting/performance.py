"""Writes a casting into a script, as marks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tenuto.casting import labels
from tenuto.casting.values import Casting, Quote
from tenuto.marks.casting import with_marks
from tenuto.script import ATTRIBUTES, NO_MARK, LeftOut, Mark, Paragraph, Script

_LOUDNESS = ("volume", "whisper")


def perform(script: Script, casting: Casting) -> Script:
    """Each line gets its speaker's voice, pitch and rate, and its tag's direction. The author's own marks win."""
    if script.is_cast:
        return script
    cast, quotes = casting.cast, defaultdict(list)
    for quote in casting.quotes:
        quotes[quote.paragraph].append(quote)
    roles = {x.name: Mark(voice=x.voice or cast.dialogue, pitch=x.pitch, rate=x.rate) for x in cast.roles}
    paragraphs = list(script.paragraphs())
    numbered = enumerate(zip(paragraphs, labels.find(paragraphs), strict=True))
    chapters, left_out = [], list(script.left_out)
    for chapter in script.chapters:
        done: list[Paragraph] = []
        for _, (index, (paragraph, labelled)) in zip(chapter.paragraphs, numbered, strict=False):
            marks = []
            for quote in (each for each in quotes[index] if each.is_speech):
                part = replace(
                    roles.get(quote.speaker or "", Mark(voice=cast.dialogue)), speaker=quote.speaker
                )
                marks += [(quote.start, quote.end, part)]
                marks += [(quote.start, quote.end, directed(paragraph, quote))] * cast.tags
            marked = with_marks(paragraph, [each for each in marks if each[2] != NO_MARK])
            done += _without_labels(marked, labelled) if labelled else [marked]
            left_out += [
                LeftOut(
                    paragraph.text[x.start : x.speech].strip(),
                    "script label",
                    paragraph.origin.place(x.start),
                )
                for x in labelled
            ]
        chapters.append(replace(chapter, paragraphs=tuple(done)))
    about = replace(script.about, voice=cast.narrator or script.about.voice)
    return replace(script, chapters=tuple(chapters), about=about, left_out=tuple(left_out), is_cast=True)


def directed(paragraph: Paragraph, quote: Quote) -> Mark:
    """What a tag asks for, less whatever the author has set."""
    if quote.direction == NO_MARK:
        return NO_MARK
    own = [span.mark for span in paragraph.spans if span.start < quote.end and span.end > quote.start]
    taken = {name for name in ATTRIBUTES for mark in own if getattr(mark, name) != getattr(NO_MARK, name)}
    if taken.intersection(_LOUDNESS):
        taken |= {*_LOUDNESS, "pitch"}
    return quote.direction.without(*taken)


def _without_labels(paragraph: Paragraph, labelled: Sequence[labels.Label]) -> Iterator[Paragraph]:
    """A paragraph for each line."""
    starts = [0, *(label.end for label in labelled)]
    stretches = [
        stretch
        for start, label in zip(starts, labelled, strict=False)
        for stretch in ((start, label.start), (label.speech, label.end))
    ]
    opens_scene = paragraph.opens_scene
    for start, end in (*stretches, (starts[-1], len(paragraph.text))):
        if paragraph.text[start:end].strip():
            yield replace(labels.part(paragraph, start, end), opens_scene=opens_scene)
            opens_scene = False
