"""The Mandarin front end: written form, then spoken characters, then pinyin, then Kokoro's phonemes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from tenuto.language.mandarin.lexicon import look_up
from tenuto.language.mandarin.polyphones import choose_readings
from tenuto.language.mandarin.sandhi import change_yi_and_bu, third_tones
from tenuto.language.mandarin.syllables import from_pinyin, phonemes
from tenuto.language.mandarin.words import Character, split
from tenuto.language.punctuation import BLANK
from tenuto.language.reading import Reading

__all__ = ["from_pinyin", "read"]


def read(text: str, *, given: Sequence[Reading] = ()) -> list[Reading]:
    """One Reading for each Chinese character and each number expression of a sentence.

    `given` readings stand for their characters, which still count in finding the words and tones around them.
    """
    owners = {at: reading for reading in given for at in range(reading.start, reading.end)}
    characters = split(text)
    if (
        cut := {at for each in characters if each.number for at in range(each.start, each.end)}
        & owners.keys()
    ):
        characters = split("".join(BLANK if at in cut else letter for at, letter in enumerate(text)))
    look_up(characters)
    choose_readings(characters)
    for character in characters:
        if owner := owners.get(character.start):
            # Only its two ends matter to the neighbours.
            syllables = owner.pinyin.split() or [""]
            character.pinyin, character.given = syllables[0 if character.start == owner.start else -1], True
    change_yi_and_bu(characters)
    found = _readings(text, characters, third_tones(characters))
    joined = {reading.end for reading in found if reading.joined}
    found = [reading for reading in found if reading.start not in owners]
    found += (replace(reading, joined=reading.end in joined) for reading in given)
    return sorted(found, key=lambda reading: reading.start)


def _readings(text: str, characters: list[Character], as_spoken: list[str]) -> list[Reading]:
    readings = []
    sayable = (at for at, character in enumerate(characters) if character.pinyin)
    for _, group in groupby(sayable, key=lambda at: characters[at].start):
        places = list(group)
        last = characters[places[-1]]
        sounds = (phonemes(as_spoken[at]) + ("" if characters[at].joined else " ") for at in places)
        readings.append(
            Reading(
                last.start,
                last.end,
                spoken=last.number.spoken.replace(" ", "") if last.number else text[last.start],
                phonemes="".join(sounds).rstrip(),
                pinyin=" ".join(as_spoken[at] for at in places),
                joined=last.joined and bool(as_spoken[places[-1] + 1]),
                guessed=last.guessed,
            )
        )
    return readings
