"""What a language tells of who speaks: names, pronouns and speech tags."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

Sex = Literal["f", "m", ""]
Stretch = tuple[int, int]

FIRST_PERSON = ("I", "我")
SOMEONE = "?"  # in place of a name: a person who is not a character, such as "a porter"


class Passage(NamedTuple):
    """A paragraph's text, and the speeches in it."""

    text: str
    speeches: Sequence[Stretch]

    def narration(self) -> Iterator[Stretch]:
        """The stretch before each speech, and the one after the last. Any may be empty."""
        edges = [0, *(edge for speech in self.speeches for edge in speech), len(self.text)]
        return zip(edges[::2], edges[1::2], strict=True)


class Mention(NamedTuple):
    start: int
    end: int
    name: str  # empty for a pronoun, or for a description that stands for a name, such as "the girl"
    sex: Sex = ""
    is_subject: bool = False
    refers_back: bool = True  # as "he" does to the last man named, and "his father" does not


class Tag(NamedTuple):
    """The words that report a speech, such as "said Ann softly"."""

    who: Mention | None
    words: str
    to: Mention | None = None  # the listener, as in "said Ann to Ben"
    is_guess: bool = False  # `who` is only the subject of the sentence, and no verb says that they speak
    goes_on: bool = False  # as "she added" does


class Reader(Protocol):
    """It is made from a whole text, in which it finds the names. Each method takes a stretch of a paragraph."""

    acts_after: float  # the weight of the clue in `"Go." Ann rose`, as `turns` counts weights

    def mentions(self, text: str, start: int, end: int) -> list[Mention]: ...

    def tag_after(self, text: str, start: int, end: int) -> Tag | None:
        """Of the speech that ends where this narration starts."""

    def tag_before(self, text: str, start: int, end: int) -> Tag | None:
        """Of the speech that starts where this narration ends."""

    def is_address(self, text: str, mention: Mention) -> bool:
        """Whether a name in a speech is that of the person spoken to."""

    def listeners_sex(self, speech: str) -> Sex:
        """As a word such as "sir" shows it."""

    def sex(self, name: str) -> tuple[Sex, bool]:
        """What the name itself suggests, and whether that is certain, as it is from a title."""

    def links(self, counts: Mapping[str, int], sexes: Mapping[str, Sex]) -> Iterator[tuple[str, list[str]]]:
        """Each name with the others that may be the same person's, the likeliest first."""
