"""Turns paragraphs into sentences of marked units, and accounts for every character that is left."""

import gc
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise

from tenuto.errors import InputError
from tenuto.language import delivery, punctuation, respelling, routing, sentences
from tenuto.language.detection import detect, language_of
from tenuto.language.mark_attachment import Marking
from tenuto.language.reading import Reading
from tenuto.marks.lexicon import Lexicon
from tenuto.script import Language, Mark, Paragraph, Script, Sentence, Unit, Unspoken, UnusedEntry


def pronounce(
    script: Script,
    *,
    main: Language | None = None,
    british: Callable[[str | None], bool] = lambda voice: False,
    lexicon: Lexicon | None = None,
) -> Script:
    """Fills in `sentences` and `unspoken` for every paragraph that has no sentences yet.

    `main` overrules the language that most of the script seems to be in.
    `british` gives the accent of a span's voice, or of the main one for None, and may raise InputError.
    """
    marking = Marking(script.source)
    reader = _Reader(
        script.source, main or detect(script), _accents(script, british, marking), lexicon, marking
    )
    with no_collection():
        drafts = [reader.draft(paragraph) for paragraph in script.paragraphs()]
    marking.check_all_used()
    opening_pause = _add_pauses(drafts, script.opening_pause, marking)
    done = (draft.finished() for draft in drafts)
    chapters = tuple(
        replace(chapter, paragraphs=tuple(islice(done, len(chapter.paragraphs))))
        for chapter in script.chapters
    )
    result = replace(
        script,
        chapters=chapters,
        opening_pause=opening_pause,
        within=main or script.within,
        unused_entries=_unused(script, lexicon, reader.used),
    )
    if not script.within and next(result.sentences(), None) is None:
        where = f"{script.source}, {result.unspoken[0].place}" if result.unspoken else script.source
        raise InputError(f"{where}: nothing here can be spoken; give text in English or Mandarin")
    return result


def _unused(script: Script, lexicon: Lexicon | None, used: set[str]) -> tuple[UnusedEntry, ...]:
    """Paragraphs that were pronounced before have already used some entries."""
    if lexicon is None or any(script.sentences()):
        return tuple(each for each in script.unused_entries if each.where not in used)
    return tuple(UnusedEntry(each.name, each.where) for each in lexicon.entries if each.where not in used)


@contextmanager
def no_collection() -> Iterator[None]:
    """A book is a million small objects without cycles, which the collector would walk again and again."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _accents(
    script: Script, british: Callable[[str | None], bool], marking: Marking
) -> dict[str | None, bool]:
    accents: dict[str | None, bool] = {None: british(None)}
    for span in (span for paragraph in script.paragraphs() for span in paragraph.spans):
        if span.mark.voice not in accents:
            try:
                accents[span.mark.voice] = british(span.mark.voice)
            except InputError as error:
                raise marking.error(span.place, error) from None
    return accents


@dataclass(slots=True)
class _Draft:
    """A pronounced paragraph whose units may yet get a pause, even from a later paragraph."""

    paragraph: Paragraph
    is_new: bool
    paused: dict[int, Mark] = field(default_factory=dict)  # by the unit's offset

    def finished(self) -> Paragraph:
        if not self.paused:
            return self.paragraph
        marked = (
            replace(each, units=tuple(map(self._with_pause, each.units))) for each in self.paragraph.sentences
        )
        return replace(self.paragraph, sentences=tuple(marked))

    def _with_pause(self, unit: Unit) -> Unit:
        return replace(unit, mark=self.paused[unit.offset]) if unit.offset in self.paused else unit


def _add_pauses(drafts: list[_Draft], opening: float | None, marking: Marking) -> float | None:
    """Puts the pause of each empty span on the unit before it, and returns the pause before them all."""
    above: tuple[_Draft, Unit] | None = None
    # A paragraph with nothing to say looks new every time. Its pauses are new if its neighbour is.
    is_new = next((draft.is_new for draft in drafts if draft.paragraph.sentences), True)
    for draft in drafts:
        units = [unit for sentence in draft.paragraph.sentences for unit in sentence.units]
        is_new = draft.is_new if units else is_new
        for span in draft.paragraph.spans if is_new else ():
            if span.start < span.end or span.mark.pause is None:
                continue
            count = bisect_left(units, span.start, key=lambda unit: unit.offset)
            if target := (draft, units[count - 1]) if count else above:
                owner, unit = target
                owner.paused[unit.offset] = marking.with_pause(owner.paused.get(unit.offset, unit.mark), span)
            else:
                opening = marking.with_pause(Mark(pause=opening), span).pause
        above = (draft, units[-1]) if units else above
    return opening


@dataclass(frozen=True)
class _Reader:
    source: str
    main: Language
    accents: dict[str | None, bool]
    lexicon: Lexicon | None
    marking: Marking
    used: set[str] = field(default_factory=set)  # where each pronunciation that was given is written

    def draft(self, paragraph: Paragraph) -> _Draft:
        if paragraph.sentences:
            self.marking.accept(paragraph)
            return _Draft(paragraph, is_new=False)
        return _Draft(self._pronounced(paragraph), is_new=True)

    def _pronounced(self, paragraph: Paragraph) -> Paragraph:
        text = paragraph.text
        respellings = respelling.find(paragraph, self.source, self.lexicon)
        self.used.update(each.where for each in respellings)
        respelt = {at for each in respellings for at in range(each.start, each.end)}
        words = respelling.as_words(text, respellings)
        marked = punctuation.plain_marks(words)
        readable = routing.blank(text, punctuation.note_references(words))
        around = language_of(readable, self.main)
        stretches = [
            (at + a, at + b, language_of(readable[at + a : at + b], around))
            for at, end in pairwise((0, *paragraph.sentence_ends, len(marked)))
            for a, b in sentences.split(marked[at:end])
        ]

        def read(start: int, end: int, language: Language, british: bool) -> list[Reading]:
            given = respelling.readings(text, start, end, respellings, language, british)
            # Alone in a heading these are numerals, which the rules know by a full stop.
            stop = "." if paragraph.heading and text in ("I", "V", "X") else ""
            return routing.shift(routing.read(readable[start:end] + stop, language, british, given), start)

        usual = self.accents[None]
        found = [read(*stretch, usual) for stretch in stretches]
        all_marks = iter(self.marking.marks(paragraph.spans, [each for group in found for each in group]))
        spoken: list[Sentence] = []
        unspoken: list[Unspoken] = []
        for (start, end, language), readings in zip(stretches, found, strict=True):
            marks = list(islice(all_marks, len(readings)))
            differs = [self.accents[mark.voice] != usual for mark in marks if paragraph.spans]
            if any(differs):
                readings = _mixed(readings, read(start, end, language, not usual), differs)
            gaps = list(routing.gaps(readings, start, end))
            between = [marked[left:right] for left, right in gaps]
            unspoken += (
                Unspoken(text[first:last], paragraph.origin.place(first))
                for first, last in punctuation.unspoken(marked, gaps)
            )
            if readings:
                units = _units(paragraph, readings, marks, between, respelt)
                spoken.append(Sentence(text[start:end], start, language, tuple(units)))
        return replace(paragraph, sentences=delivery.follow_text(spoken), unspoken=tuple(unspoken))


def _mixed(usual: list[Reading], other: list[Reading], differs: list[bool]) -> list[Reading]:
    """Each word in its own voice's accent. The sentence is read whole in both, for the context."""
    by_extent = {(reading.start, reading.end): reading for reading in other}
    return [
        by_extent.get((reading.start, reading.end), reading) if is_other else reading
        for reading, is_other in zip(usual, differs, strict=True)
    ]


def _units(
    paragraph: Paragraph, readings: list[Reading], marks: list[Mark], gaps: list[str], respelt: set[int]
) -> Iterator[Unit]:
    before = punctuation.leading(gaps[0])
    text, place, last = paragraph.text, paragraph.origin.place, readings[-1]
    for reading, mark, gap in zip(readings, marks, gaps[1:], strict=True):
        start, end, spoken, phonemes, pinyin, joined, guessed, choice = reading
        if reading is last:
            after, next_before = punctuation.trailing(gap), ""
        else:
            after, next_before = punctuation.between(gap, joined=joined)
        given = bool(respelt) and not respelt.isdisjoint(range(start, end))
        yield Unit(
            text[start:end], start, place(start), spoken, phonemes, pinyin, before, after, guessed, mark, choice, given
        )  # fmt: skip
        before = next_before
