"""What a language's front end says about one stretch of a sentence."""

from typing import NamedTuple

from tenuto.script import Choice


class Reading(NamedTuple):
    """Becomes one Unit. A front end gives these in order, never overlapping, and skips what it cannot say."""

    start: int
    end: int
    spoken: str
    phonemes: str  # in Kokoro's alphabet, with a space between words; never empty
    pinyin: str = ""
    joined: bool = False  # the next reading continues the same word, so no space is put between them
    guessed: bool = False
    choice: Choice | None = None
