"""Cuts a script into the chunks that an engine speaks, and sets the pause before each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import accumulate, groupby

from tenuto.errors import InputError
from tenuto.language.english.strong_forms import stress
from tenuto.marks.attributes import mark_from
from tenuto.narration.engine import ChunkMarkers
from tenuto.script import Paragraph, Script, Sentence, Unit


class Break(Enum):
    """What parts a chunk from the one before it. After START, they run from the weakest to the strongest."""

    START = "start"
    PHRASE = "phrase"
    CLAUSE = "clause"
    SENTENCE = "sentence"
    PARAGRAPH = "paragraph"
    HEADING = "heading"
    SCENE = "scene"
    CHAPTER = "chapter"

    @property
    def pause(self) -> float:
        """In seconds, at the normal rate."""
        return _PAUSES[self]


_PAUSES = {
    Break.START: 0.1,
    Break.PHRASE: 0.15,
    Break.CLAUSE: 0.25,
    Break.SENTENCE: 0.45,
    Break.PARAGRAPH: 0.8,
    Break.HEADING: 1.3,
    Break.SCENE: 1.7,
    Break.CHAPTER: 2.2,
}


_LONG_START = 64  # phonemes, or about 4 s

# A voice and who speaks in it. Two characters do not hear each other, so recasting one leaves the other's takes.
Part = tuple[str | None, str | None]


@dataclass(frozen=True)
class Step:
    chapter: int
    sentence: Sentence
    units: tuple[Unit, ...]  # as the engine is to say them; `offset` ties each to the sentence's own
    follows: Break
    voice: str | None
    cues: ChunkMarkers | None = None  # for an engine that takes markers
    is_context: bool = False  # its neighbours hear it, but no take is made of it

    @property
    def part(self) -> Part:
        return _part(self.units[0])

    @property
    def opens_paragraph(self) -> bool:
        return self.follows not in (Break.PHRASE, Break.CLAUSE, Break.SENTENCE)

    @property
    def is_long_start(self) -> bool:
        """It starts the narration, and a listener should not have to wait for all of it."""
        return self.follows is Break.START and sum(len(unit.phonemes) for unit in self.units) >= _LONG_START


def pause_after(what: str, length: float | str) -> tuple[Break, float]:
    """A pause that the user has set for a whole text: in seconds, or written as in a mark."""
    if what not in ("sentence", "paragraph", "heading"):
        raise InputError(f"no pause can be set after {what!r}; use sentence, paragraph or heading")
    written = str(length).strip()
    try:
        mark = mark_from([("pause", written + "s" * written[-1:].isdigit())])
    except InputError as error:
        raise InputError(f"after a {what}, {error}") from None
    return Break(what), mark.pause or 0.0


def _part(unit: Unit) -> Part:
    return unit.mark.voice, unit.mark.speaker


def size(unit: Unit) -> int:
    return len(unit.before) + len(unit.phonemes) + len(unit.after)


def close_off(unit: Unit) -> Unit:
    """Without a comma before a silence, the engine would stop dead in the middle of a movement of the voice."""
    return unit if _strength(unit) >= _COMMA else replace(unit, after=unit.after.rstrip() + ", ")


def steps(script: Script, limit: int) -> Iterator[Step]:
    """No step has more than `limit` phonemes and punctuation marks or more than one voice, and no unit is left out."""
    follows = Break.START
    for index, chapter in enumerate(script.chapters):
        for paragraph in chapter.paragraphs:
            follows = _stronger(follows, _opening(paragraph))
            for sentence in paragraph.sentences:
                for (voice, _), voiced in groupby(_without_emphasis(sentence.units), _part):
                    for units in _split(list(voiced), limit - _ROOM):
                        yield Step(index, sentence, (*units[:-1], close_off(units[-1])), follows, voice)
                        follows = _break_after(units[-1])
                follows = Break.HEADING if paragraph.heading else Break.SENTENCE
        follows = _stronger(follows, Break.CHAPTER)


def _break_after(unit: Unit) -> Break:
    return Break.CLAUSE if _strength(unit) >= _COMMA else Break.PHRASE


def _without_emphasis(units: Sequence[Unit]) -> Iterator[Unit]:
    """Emphasis is a little of everything: higher, louder and longer."""
    for amount, run in groupby(units, lambda unit: unit.mark.emphasis):
        group = list(run)
        for unit in group:
            if amount > 0 and len(group) == 1 and not unit.pinyin:
                unit = replace(unit, phonemes=stress(unit.spoken, unit.phonemes))
            if amount:
                mark = replace(unit.mark, emphasis=0.0, length=unit.mark.length * 1.2**amount)
                unit = replace(
                    unit, mark=replace(mark, pitch=mark.pitch + 2 * amount, volume=mark.volume + 3 * amount)
                )
            yield unit


def _opening(paragraph: Paragraph) -> Break:
    return Break.SCENE if paragraph.opens_scene or paragraph.heading else Break.PARAGRAPH


def _stronger(pending: Break, other: Break) -> Break:
    return pending if pending is Break.START else max(pending, other, key=list(Break).index)


_COMMA = 3
_ROOM = 2  # for `close_off`
_STRENGTHS = {**dict.fromkeys(".!?", 6), **dict.fromkeys(";:", 5), **dict.fromkeys("—…", 4), ",": _COMMA}
# Words that usually open a phrase, so that a breath before them is not noticed.
_OPENER = re.compile(
    "and|but|n?or|so|yet|that|which|whom?|whose|when|where|while|because|(al)?though|if|unless|until|since|as"
    "|with(out)?|[但而却并或因所如虽和就又]",
    re.IGNORECASE,
)


def _strength(unit: Unit, following: Unit | None = None) -> int:
    """How good a place the end of `unit` is for a break."""
    punctuation = max((_STRENGTHS.get(symbol, 0) for symbol in unit.after), default=0)
    if punctuation or not unit.after:
        return punctuation
    opens = following is not None and (following.before or _OPENER.fullmatch(following.text))
    return 2 if opens or unit.after.strip() else 1


def _split(units: Sequence[Unit], limit: int) -> Iterator[tuple[Unit, ...]]:
    parts = [part for unit in units for part in _parts(unit, limit)]
    ends = [0, *accumulate(map(size, parts))]
    start = 0
    while start < len(parts):
        left = ends[-1] - ends[start]
        stop = len(parts)
        if left > limit:
            even = left / -(-left // limit)
            scores = {}
            for cut in range(start + 1, len(parts)):
                length = ends[cut] - ends[start]
                if length > limit:
                    break
                scrap = min(length, left - length) < limit / 10
                scores[cut] = (
                    _strength(parts[cut - 1], parts[cut]) - 2 * abs(length - even) / even - 3 * scrap
                )
            stop = max(scores, key=scores.__getitem__)
        yield tuple(parts[start:stop])
        start = stop


def _parts(unit: Unit, limit: int) -> Iterator[Unit]:
    """Cut a unit too long for any chunk, such as a 200-digit number. The parts keep its offset."""
    start, before = 0, unit.before
    while len(before) + len(unit.phonemes) - start + len(unit.after) > limit:
        stop = min(start + limit - len(before) - 1, len(unit.phonemes) - 1)
        space = unit.phonemes.rfind(" ", start + 1, stop)
        stop = space if space > 0 else stop
        yield replace(
            unit,
            before=before,
            phonemes=unit.phonemes[start:stop],
            after=" ",
            mark=unit.mark.before_end(),
        )
        start, before = stop + (space > 0), ""
    yield replace(unit, before=before, phonemes=unit.phonemes[start:]) if start else unit
