"""A cast, and who says what in one text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from tenuto.script import NO_MARK, Mark, Place

AUTO = "auto"  # in place of a cast file
NARRATOR = ("narrator", "旁白")  # as a speaker, either gives a line to the main voice


class Saying(NamedTuple):
    """Finds a line by its words, which outlast edits to the rest of the text."""

    opening: str
    after: str = ""  # the opening of the quotation before it, where its own words are not enough


@dataclass(frozen=True)
class Role:
    name: str
    voice: str | None = None  # None is the dialogue voice
    aliases: tuple[str, ...] = ()
    pitch: float = 0.0  # semitones
    rate: float = 1.0
    says: tuple[Saying, ...] = ()  # lines that are this character's, whatever the guess
    where: str = field(default="the cast", compare=False)  # for messages: its file and line


@dataclass(frozen=True)
class Cast:
    roles: tuple[Role, ...] = ()
    dialogue: str | None = None  # for lines whose speaker is not known; None is the narrator's voice
    narrator: str | None = None  # the main voice, unless the user names another
    tags: bool = True  # speech tags such as "whispered" direct their lines


@dataclass(frozen=True, slots=True)
class Quote:
    """A run of quoted text, a line of a script, or words that a `speaker` mark gives to someone."""

    text: str  # without its quotation marks
    speaker: str | None
    paragraph: int  # its index in `Script.paragraphs()`
    start: int  # in that paragraph's text, with its quotation marks
    end: int
    place: Place
    direction: Mark = NO_MARK  # what its speech tag asks for
    is_speech: bool = True  # or else a title or a scare quote, which the narrator reads
    is_marked: bool = False  # a `speaker` mark says whose it is


@dataclass(frozen=True)
class Casting:
    cast: Cast
    quotes: tuple[Quote, ...]

    def lines(self, name: str | None) -> int:
        """How many a character speaks, or with None how many are in doubt."""
        return self._lines[name]

    @cached_property
    def _lines(self) -> Counter[str | None]:
        return Counter(quote.speaker for quote in self.quotes if quote.is_speech)

    def of_paragraphs(self, indexes: Sequence[int]) -> "Casting":
        """For a script that has only those."""
        moved = {old: new for new, old in enumerate(indexes)}
        kept = (
            replace(each, paragraph=moved[each.paragraph]) for each in self.quotes if each.paragraph in moved
        )
        return Casting(self.cast, tuple(kept))

    def as_json(self) -> dict[str, object]:
        speakers = [
            {
                "name": each.name,
                "aliases": list(each.aliases),
                "voice": each.voice,
                "lines": self.lines(each.name),
            }
            for each in self.cast.roles
        ]
        return {"speakers": speakers, "quotes": [{"text": x.text, "speaker": x.speaker} for x in self.quotes]}


def key(name: str) -> str:
    """Names are the same whatever their case, stops and spacing."""
    return " ".join(name.casefold().replace(".", " ").replace("’", "'").split())
