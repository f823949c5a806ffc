"""Says who speaks each quotation of a script."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from tenuto.casting import characters, conversation, labels
from tenuto.casting.characters import Character
from tenuto.casting.clues import Passage, Reader, Stretch
from tenuto.casting.directions import direction
from tenuto.casting.notes import Noted, note
from tenuto.casting.turns import STRANGER, Turn, Turns, Where
from tenuto.casting.values import NARRATOR, Quote, Role, key
from tenuto.language import detect
from tenuto.marks.quotations import quotations
from tenuto.script import NO_MARK, Paragraph, Script

SURE = 0.75  # a speaker who is less likely than this is in doubt
_OPENERS, _CLOSERS = "“\"＂「『«‘'", "”\"＂」』»’'"


@dataclass(frozen=True)
class Attribution:
    quotes: list[Quote]
    characters: dict[str, Character]  # by the `key` of each name
    doubts: list[tuple[list[int], list[str]]]  # the indexes of one turn's quotes, and who might speak them


def attribute(script: Script, roles: Sequence[Role] = ()) -> Attribution:
    paragraphs = list(script.paragraphs())
    labelled = labels.find(paragraphs)
    quotes = [quote for found in _quotes(script, labelled) for quote in found]
    speeches: list[list[Stretch]] = [[] for _ in paragraphs]
    for quote in quotes:
        speeches[quote.paragraph] += [(quote.start, quote.end)] * quote.is_speech
    passages = [
        Passage("" if x.heading else x.text, own) for x, own in zip(paragraphs, speeches, strict=True)
    ]
    marked = list({key(x.speaker): x.speaker for x in reversed(quotes) if x.speaker}.values())
    reader = _reader(script, passages, [*marked, *(name for x in roles for name in (x.name, *x.aliases))])
    notes = [note(passage, reader) for passage in passages]
    # Two labels are two people, however alike their names.
    listed = {key(name) for role in roles for name in (role.name, *role.aliases)}
    own = {key(x.speaker): Role(x.speaker) for x in reversed(quotes) if x.speaker and not x.is_marked}
    people = characters.find(
        notes, reader, [*roles, *(x for name, x in own.items() if name not in listed)], marked
    )
    given = {(x.paragraph, x.start): people[key(x.speaker)] for x in quotes if x.speaker}
    scenes = list(_scenes(script, notes, partial(Turns, people, given, reader.acts_after)))
    indexes = {(quote.paragraph, quote.start): index for index, quote in enumerate(quotes)}
    doubts = []
    turns = (turn for scene in scenes for turn in scene)
    for turn, ranked in zip(turns, conversation.guesses(scenes), strict=True):
        best = ranked[0].character if ranked[0].probability >= SURE else STRANGER
        if best is STRANGER and not turn.tagged:
            names = [each.character.names[0] for each in ranked if each.character is not STRANGER]
            doubts.append(([indexes[where] for where in turn.speeches], names))
        for where in turn.speeches:
            quotes[indexes[where]] = replace(quotes[indexes[where]], speaker=next(iter(best.names), None))
    for where, words in _tags(notes):
        if (quote := quotes[indexes[where]]).direction == NO_MARK:
            quotes[indexes[where]] = replace(quote, direction=direction(words))
    return Attribution(quotes, people, doubts)


def _reader(script: Script, passages: Sequence[Passage], known: Sequence[str]) -> Reader:
    if detect(script) == "zh":
        from tenuto.casting.mandarin import Mandarin

        return Mandarin(passages, known)
    from tenuto.casting.english import English

    return English(passages, known)


def _quotes(script: Script, labelled: Sequence[Sequence[labels.Label]]) -> Iterator[list[Quote]]:
    """For each paragraph. Only those that a label or a mark gives to someone have a speaker yet."""
    quoted = (
        each for chapter in script.chapters for each in quotations([x.text for x in chapter.paragraphs])
    )
    for index, (paragraph, found) in enumerate(zip(script.paragraphs(), quoted, strict=True)):
        if paragraph.speaker:
            lines = [_quote(paragraph, index, 0, len(paragraph.text), paragraph.speaker)]
        elif labelled[index]:
            lines = [
                replace(_quote(paragraph, index, x.speech, x.end, x.name), direction=direction(x.direction))
                for x in labelled[index]
            ]
        else:
            lines = [
                replace(_quote(paragraph, index, start, end, None), is_speech=is_speech)
                for start, end, is_speech in ([] if paragraph.heading else found)
            ]
        yield [
            replace(each, speaker=None, is_speech=False)
            if each.speaker and key(each.speaker) in NARRATOR
            else each
            for each in _with_marks(paragraph, index, lines)
        ]


def _quote(paragraph: Paragraph, index: int, start: int, end: int, speaker: str | None) -> Quote:
    text = paragraph.text[start:end]
    text = text[text[0] in _OPENERS : len(text) - (text[-1] in _CLOSERS)].strip()
    return Quote(text, speaker, index, start, end, paragraph.origin.place(start))


def _with_marks(paragraph: Paragraph, index: int, lines: list[Quote]) -> Iterator[Quote]:
    """Cuts the lines where a `speaker` mark starts or ends among their words, and adds what it covers besides."""
    spans = [
        span
        for span in paragraph.spans
        if any(map(str.isalnum, span.mark.speaker or "")) and span.start < span.end
    ]
    if not spans:
        yield from lines
        return
    stretches = [(each.start, each.end) for each in spans] + [(each.start, each.end) for each in lines]
    edges = sorted({edge for stretch in stretches for edge in stretch})
    names: list[str | None] = [None] * len(edges)
    owners: list[Quote | None] = [None] * len(edges)
    for span in spans:
        first, last = bisect_left(edges, span.start), bisect_left(edges, span.end)
        names[first:last] = [span.mark.speaker] * (last - first)
    for each in lines:
        first, last = bisect_left(edges, each.start), bisect_left(edges, each.end)
        owners[first:last] = [each] * (last - first)
    pieces = [
        (start, end, name, line)
        for (start, end), name, line in zip(pairwise(edges), names, owners, strict=False)
        if (name or line) and any(map(str.isalnum, paragraph.text[start:end]))
    ]
    for at, (start, end, name, line) in enumerate(pieces):
        if line:  # its quotation marks may lie outside the span
            start = start if at and pieces[at - 1][3] is line else line.start
            end = end if at + 1 < len(pieces) and pieces[at + 1][3] is line else line.end
        quote = _quote(paragraph, index, start, end, name or (line.speaker if line else None))
        is_speech = bool(name or (line and line.is_speech))
        yield replace(
            quote, direction=line.direction if line else NO_MARK, is_speech=is_speech, is_marked=bool(name)
        )


def _scenes(script: Script, notes: Sequence[Noted], begin: Callable[[], Turns]) -> Iterator[list[Turn]]:
    numbered = enumerate(notes)
    for chapter in script.chapters:
        turns = begin()
        for _, (index, noted) in zip(chapter.paragraphs, numbered, strict=False):
            turns.add(index, noted)
        yield turns.turns


def _tags(notes: Sequence[Noted]) -> Iterator[tuple[Where, str]]:
    for index, noted in enumerate(notes):
        tag = notes[index - 1].lead if index and noted.speeches and not noted.speeches[0].start else None
        for speech in noted.speeches:
            if tag := speech.tag or tag:
                yield (index, speech.start), tag.words
            # What follows the tag's own full stop is still said in that way: "Hush," he whispered. "Listen."
            gap = noted.text[speech.end : speech.end + len(tag.words) + 3] if tag else ""
            tag = tag if tag and gap.startswith(tag.words) and gap.endswith(tuple(_OPENERS)) else None
