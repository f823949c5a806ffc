"""What is to be said, and how: Script > Chapter > Paragraph > Sentence > Unit, and Mark."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, NamedTuple, get_type_hints

Language = Literal["en", "zh"]

BAD_END = "end time before its start"  # the reason for leaving out a cue's time, which loses no words
KEPT_AS_NOTES = ("note", "sound description", "speaker label")  # the reasons that `notes` overrules

_WORD = r"[\u3400-\u9fff]|[^\s\u3000-\u9fff\uff00-\uffef]+"  # or a Chinese character
_MAX_REASONS = 5  # named in one line


class Place(NamedTuple):
    """A position in the source as an editor shows it: both counts start at 1."""

    line: int
    column: int

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


@dataclass(frozen=True, slots=True)
class Origin:
    """Maps a paragraph's cleaned text back to its source.

    From each of `offsets` to the next, the text is a run of one source line, starting at the matching place.
    """

    offsets: tuple[int, ...] = (0,)
    places: tuple[Place, ...] = (Place(1, 1),)

    def place(self, offset: int) -> Place:
        run = bisect_right(self.offsets, offset) - 1
        line, column = self.places[run]
        return Place(line, column + offset - self.offsets[run])


@dataclass(frozen=True, slots=True)
class Attribute:
    """How one field of a Mark is written, and what it does inside another mark.

    A "sum" or a "product" combines with the outer mark's, and an "inner" replaces it. So does an "end", which only
    the last unit of a span has. A "respelling" is used up in pronouncing, so no unit has it.
    """

    kind: Literal["sum", "product", "inner", "end", "respelling"]
    limits: tuple[float, float] | None = None  # None if it is text and not a number
    unit: Literal["", "st", "dB", "x", "s"] = ""
    allowed: str = ""  # for messages
    meaning: str = ""  # as a language model is told it; without one, no model may set the attribute
    words: dict[str, float] = field(default_factory=dict)  # that stand for amounts


@dataclass(frozen=True, slots=True)
class Mark:
    """A direction. Spans, SSML, markers and instructions all become this; the defaults change nothing.

    This is the one list of marks. Spans, the editor, a model's prompt and the key of a take are all built from it.
    """

    pitch: Annotated[
        float,
        Attribute("sum", (-12, 12), "st", "-12st to +12st", "semitones, -12 to 12; 3 is plainly higher"),
    ] = 0.0
    volume: Annotated[
        float,
        Attribute("sum", (-24, 12), "dB", "-24dB to +12dB", "dB, -24 to 12; 5 is plainly louder"),
    ] = 0.0
    length: Annotated[  # mostly in the vowels
        float,
        Attribute("product", (0.5, 3), "x", "0.5 to 3", "times as long, 0.5 to 3; for drawing out a word"),
    ] = 1.0
    rate: Annotated[  # evenly, pauses included
        float,
        Attribute(
            "product", (0.5, 2), "x", "0.5 to 2", "times as fast, 0.5 to 2; 0.8 is slow and 1.2 is fast"
        ),
    ] = 1.0
    emphasis: Annotated[
        float,
        Attribute(
            "inner",
            (-2, 3),
            allowed="no value, or reduced, moderate or strong",
            meaning="1 stresses, 1.5 stresses strongly, -1 plays down",
            words={"": 1, "reduced": -1, "none": 0, "moderate": 1, "strong": 1.5},
        ),
    ] = 0.0
    voice: Annotated[str | None, Attribute("inner")] = None
    pause: Annotated[  # the whole silence, and not an addition to the usual one
        float | None,
        Attribute(
            "end", (0, 30), "s", "0ms to 30s, with ms or s", "seconds of silence after the last word, 0 to 30"
        ),
    ] = None
    contour: Annotated[
        float,
        Attribute(
            "end",
            (-12, 12),
            "st",
            allowed="rise, fall, or -12st to +12st",
            meaning="semitones by which the last word rises (6, for a question) or falls (-6)",
            words={"rise": 6, "fall": -6},
        ),
    ] = 0.0
    say: Annotated[str | None, Attribute("respelling")] = None
    ipa: Annotated[str | None, Attribute("respelling")] = None
    pinyin: Annotated[str | None, Attribute("respelling")] = None
    whisper: Annotated[
        float,
        Attribute(
            "inner",
            (0, 1),
            allowed="no value, or 0 to 1",
            meaning="1 whispers, 0.5 is half voice and half breath",
            words={"": 1},
        ),
    ] = 0.0
    speaker: Annotated[str | None, Attribute("inner")] = None  # a character, whose voice a cast gives

    def without(self, *names: str) -> "Mark":
        return replace(self, **{name: getattr(NO_MARK, name) for name in names})

    def before_end(self) -> "Mark":
        """What holds for all but the last word of a span: a pause and a contour belong to that word alone."""
        return self.without(*AT_END)


NO_MARK = Mark()
ATTRIBUTES: dict[str, Attribute] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(Mark, include_extras=True).items()
}
AT_END = tuple(name for name, each in ATTRIBUTES.items() if each.kind == "end")
RESPELLINGS = tuple(name for name, each in ATTRIBUTES.items() if each.kind == "respelling")


@dataclass(frozen=True, slots=True)
class Span:
    """A mark on a stretch of a paragraph's text. An empty stretch can only hold a pause."""

    start: int
    end: int
    mark: Mark
    place: Place  # where the mark is written


class Choice(NamedTuple):
    """How sure the reading of a heteronym or a polyphone is."""

    confidence: float  # from 0 to 1
    others: tuple[str, ...]  # the other readings, likeliest first: Kokoro's phonemes, or tone-numbered pinyin


class Delivery(NamedTuple):
    """What the punctuation asks of a unit. It is no mark: it is never written out, and a mark overrules it."""

    rises: bool = False  # it ends a yes/no question
    stops: bool = False  # a pause must follow it
    aside: bool = False  # it is between brackets or dashes


PLAIN = Delivery()


@dataclass(frozen=True, slots=True)
class Unit:
    """One written word or one Chinese character, without the punctuation around it."""

    text: str
    offset: int  # of `text` in its paragraph's text
    place: Place
    spoken: str  # "five dollars" for "$5"
    phonemes: str  # in Kokoro's alphabet; never empty
    pinyin: str = ""  # tone-numbered syllables as spoken, parted by spaces; empty for English
    before: str = ""  # opening punctuation, in Kokoro's alphabet
    after: str = ""  # closing punctuation, then a space unless the next unit belongs to the same word
    guessed: bool = False  # no dictionary had it
    mark: Mark = NO_MARK  # all the spans around it, combined
    choice: Choice | None = None  # if its context chose between several readings
    given: bool = False  # a mark or a lexicon gave its pronunciation
    delivery: Delivery = PLAIN


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    offset: int  # of `text` in its paragraph's text
    language: Language
    units: tuple[Unit, ...]  # at least one


@dataclass(frozen=True, slots=True)
class Unspoken:
    """Text that has no pronunciation, and so is reported instead of being dropped in silence."""

    text: str
    place: Place


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Text that a reader passed over on purpose."""

    text: str
    reason: str  # such as "note" or "page number"
    place: Place


@dataclass(frozen=True, slots=True)
class UnusedEntry:
    """An entry of the lexicon that matches nothing in the text, perhaps for a slip in its spelling or case."""

    name: str
    where: str  # its file and line


@dataclass(frozen=True, slots=True)
class Cue:
    """A subtitle's time. Its text runs from `offset` in its paragraph's text to the next cue's."""

    offset: int
    start: float  # seconds
    end: float
    place: Place


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A reader gives `text`, one line free of markup; `language.pronounce` adds the sentences."""

    text: str
    origin: Origin = Origin()
    heading: bool = False
    opens_scene: bool = False  # follows a rule or a row of asterisks
    spans: tuple[Span, ...] = ()  # in the order in which they open, so outer before inner
    sentence_ends: tuple[int, ...] = ()  # offsets at which a sentence ends, whatever the punctuation
    cues: tuple[Cue, ...] = ()  # of subtitles: several if a sentence runs across them
    speaker: str = ""  # a subtitle's label for who says it
    sentences: tuple[Sentence, ...] = ()
    unspoken: tuple[Unspoken, ...] = ()


@dataclass(frozen=True, slots=True)
class Chapter:
    title: str  # empty if it has none; a title that is to be said is also the first paragraph
    paragraphs: tuple[Paragraph, ...]
    picked: tuple[int, int] | None = None  # out of a longer book: its number there, and that book's count


@dataclass(frozen=True, slots=True)
class About:
    """What a book says of itself. Whatever it does not say is empty."""

    title: str = ""
    author: str = ""
    cover: bytes = field(default=b"", repr=False)  # an image file's contents
    voice: str = ""  # that is to narrate it, unless the user names another
    lexicon: str = ""  # its own, as the lines of a lexicon file
    cast: tuple[
        tuple[str, str], ...
    ] = ()  # the voice, or the attributes, of each speaker that its marks name


@dataclass(frozen=True, slots=True)
class Script:
    chapters: tuple[Chapter, ...]
    source: str = "the text"  # names it in messages
    opening_pause: float | None = None  # a marked pause that comes before every unit
    about: About = About()
    left_out: tuple[LeftOut, ...] = ()
    within: Language | None = None  # its main language, if the user or a longer text has settled that
    unused_entries: tuple[UnusedEntry, ...] = ()
    is_cast: bool = False  # its characters have been given their voices

    def number(self, index: int) -> tuple[int, int]:
        """A chapter's number in the whole book, from 1, and how many that has."""
        return self.chapters[index].picked or (index + 1, len(self.chapters))

    def paragraphs(self) -> Iterator[Paragraph]:
        for chapter in self.chapters:
            yield from chapter.paragraphs

    def with_paragraphs(self, change: Callable[[Paragraph], Paragraph]) -> "Script":
        chapters = (replace(each, paragraphs=tuple(map(change, each.paragraphs))) for each in self.chapters)
        return replace(self, chapters=tuple(chapters))

    def sentences(self) -> Iterator[Sentence]:
        for paragraph in self.paragraphs():
            yield from paragraph.sentences

    @property
    def unspoken(self) -> tuple[Unspoken, ...]:
        return tuple(item for paragraph in self.paragraphs() for item in paragraph.unspoken)

    def unused_entries_summary(self) -> str:
        """One line on the lexicon's entries that match nothing, or none."""
        if not (count := len(self.unused_entries)):
            return ""
        named = [f"{each.name!r} ({each.where})" for each in self.unused_entries[:_MAX_REASONS]]
        more = f", and {count - len(named):,} more" * (count > len(named))
        entries = "1 lexicon entry matches" if count == 1 else f"{count:,} lexicon entries match"
        within = " in these chapters" * any(chapter.picked for chapter in self.chapters)
        return f"{entries} nothing{within}: {', '.join(named)}{more}"

    def left_out_summary(self, listing: str = "`left_out`", keeping: str = "notes=True") -> str:
        """One line on what the reader passed over, or none. The arguments name the ways to see it and keep it."""
        if not (items := [each for each in self.left_out if each.reason != BAD_END]):
            return ""
        words = sum(len(re.findall(_WORD, each.text)) for each in items)
        reasons = Counter(each.reason for each in items)
        kinds = [f"{reason}: {count:,}" for reason, count in reasons.most_common(_MAX_REASONS)]
        if others := sum(count for _, count in reasons.most_common()[_MAX_REASONS:]):
            kinds.append(f"other: {others:,}")
        whole = " of the whole book" * any(chapter.picked for chapter in self.chapters)
        line = (
            f"left out {words:,} word{'s' * (words != 1)}{whole} ({', '.join(kinds)}); {listing} shows what"
        )
        kept = " and ".join(f"{reason}s" for reason in KEPT_AS_NOTES if reason in reasons)
        return f"{line}, and {keeping} keeps the {kept}" if kept else line
