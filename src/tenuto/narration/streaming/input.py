"""Reads a text that arrives in pieces, a few sentences at a time.

What is read, and when, follows from the characters alone, so it cannot matter where the pieces were cut.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tenuto import documents
from tenuto.documents.text_runs import is_wide
from tenuto.errors import InputError
from tenuto.narration.streaming.sentence_ends import Watch
from tenuto.script import Paragraph, Place, Script, Sentence

MAX_HELD = 50_000  # characters
_STRIDE, _STRIDES_KEPT = 50, 5  # the text that is read again, for its context, is at least their product
_PATIENT = 2000  # characters. Beyond these, a reading that finds nothing is repeated less and less often
_END = Place(1 << 62, 0)


class Increment(NamedTuple):
    """Sentences that are complete, after some that were given before, which tell what parts them."""

    script: Script
    since: Place  # where the new ones start


def parts(
    pieces: Iterable[str], read: Callable[[Script], Script], dialogue: bool
) -> Iterator[Increment | None]:
    """Gives None before it waits for the next piece."""
    window = _Window(read, Watch(dialogue))
    last = ""
    for piece in pieces:
        if not isinstance(piece, str):
            raise InputError(f"the text: a piece is {type(piece).__name__}; give strings")
        for character in piece:
            is_void = (last, character) in (("\r", "\n"), ("", "\ufeff"))
            last = character
            if not is_void and (part := window.add("\n" if character == "\r" else character)):
                yield part
        yield None
    yield window.rest()


class _Window:
    """The text that has not been given yet, and a little before it."""

    def __init__(self, read: Callable[[Script], Script], watch: Watch) -> None:
        self._read, self._watch = read, watch
        self._characters: list[str] = []
        self._count, self._place = 0, Place(1, 1)  # of the next character
        self._starts = [(self._place, 0)]  # from which it could be read; it holds all from the first
        self._since = Place(0, 0)
        self._not_before = 0

    def add(self, character: str) -> Increment | None:
        line, column = place = self._place
        if self._count >= self._starts[-1][1] + _STRIDE and self._may_start_with(character):
            self._starts.append((place, self._count))
        self._characters.append(character)
        self._count += 1
        self._place = Place(line + 1, 1) if character == "\n" else Place(line, column + 1)
        if len(self._characters) > MAX_HELD:
            raise InputError(
                f"the text, {place}: over {MAX_HELD:,} characters have come with no sentence complete; "
                "end the sentences, or give the text whole"
            )
        if not self._watch.see(character, place) or self._count < self._not_before:
            return None
        text = "".join(self._characters)
        part = None if documents.is_ssml(text) else self._complete(self._script(text))
        if not part and len(text) > _PATIENT:
            self._not_before = self._count + len(text) // 8
        return part

    def rest(self) -> Increment:
        return Increment(_between(self._script("".join(self._characters)), self._since, _END), self._since)

    def _may_start_with(self, character: str) -> bool:
        last = self._characters[-1]
        return character.isalpha() and (last.isspace() or is_wide(last)) and self._watch.is_clear

    def _script(self, text: str) -> Script:
        start = self._starts[0][0]
        try:
            script = documents.parse(text)
        except InputError:  # again, for a message that has the place in the whole text
            documents.parse("\n" * (start.line - 1) + " " * (start.column - 1) + text)
            raise
        return self._read(_moved(script, start))

    def _complete(self, script: Script) -> Increment | None:
        """A sentence is complete once the next has surely begun, as until then a pause may be marked after it."""
        *_, last = script.paragraphs()
        starts = [
            paragraph.origin.place(sentence.offset)
            for paragraph in script.paragraphs()
            # What looks like a heading may yet run on into prose.
            for sentence in paragraph.sentences[: 1 if paragraph is last and last.heading else None]
        ]
        until = max((start for start in starts if start <= self._watch.settled), default=self._since)
        script = _between(script, self._since, until)
        spoken = [sentence.units[-1].place for sentence in script.sentences()]
        if not spoken or spoken[-1] < self._since:
            return None
        dropped = max(0, bisect_right(self._starts, spoken[-1], key=lambda each: each[0]) - 1 - _STRIDES_KEPT)
        del self._characters[: self._starts[dropped][1] - self._starts[0][1]], self._starts[:dropped]
        part, self._since = Increment(script, self._since), until
        return part


def _moved(script: Script, start: Place) -> Script:
    """With its places counted in the whole text, of which its own began at `start`."""

    def moved(place: Place) -> Place:
        return Place(place.line + start.line - 1, place.column + (start.column - 1) * (place.line == 1))

    def placed(paragraph: Paragraph) -> Paragraph:
        return replace(
            paragraph,
            origin=replace(paragraph.origin, places=tuple(map(moved, paragraph.origin.places))),
            spans=tuple(replace(span, place=moved(span.place)) for span in paragraph.spans),
        )

    left_out = tuple(replace(each, place=moved(each.place)) for each in script.left_out)
    return replace(script.with_paragraphs(placed), left_out=left_out)


def _between(script: Script, since: Place, until: Place) -> Script:
    """Without the sentences from `until` on, and with only the unspoken and left-out text that is new."""

    def cut(paragraph: Paragraph) -> Paragraph:
        kept = (each for each in paragraph.sentences if each.units[0].place < until)
        return replace(
            paragraph,
            sentences=tuple(half for each in kept for half in _parted(each, since)),
            unspoken=tuple(each for each in paragraph.unspoken if since <= each.place < until),
        )

    left_out = tuple(each for each in script.left_out if since <= each.place < until)
    return replace(script.with_paragraphs(cut), left_out=left_out)


def _parted(sentence: Sentence, since: Place) -> list[Sentence]:
    """Later text can join a sentence to one that has been spoken, as by showing that a line end was only a wrap."""
    old = bisect_left(sentence.units, since, key=lambda unit: unit.place)
    if old in (0, len(sentence.units)):
        return [sentence]
    offset = sentence.units[old].offset
    text = sentence.text[offset - sentence.offset :]
    return [
        replace(sentence, units=sentence.units[:old]),
        replace(sentence, text=text, offset=offset, units=sentence.units[old:]),
    ]
