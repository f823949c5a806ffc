"""Mandarin G2P: written form, then spoken characters, then pinyin, then Kokoro's phonemes."""

from collections.abc import Sequence

from tenuto.language.mandarin.dictionary import look_up
from tenuto.language.mandarin.erhua import mark_suffixes
from tenuto.language.mandarin.polyphones import choose_readings
from tenuto.language.mandarin.sandhi import change_yi_and_bu, third_tones
from tenuto.language.mandarin.segmentation import Character, split
from tenuto.language.mandarin.stutters import copy_stuttered
from tenuto.language.mandarin.syllables import phonemes
from tenuto.language.punctuation import BLANK
from tenuto.language.reading import Reading

_SURE = 0.7  # a polyphone with less confidence is reported as a guess


def read(text: str, *, given: Sequence[Reading] = ()) -> list[Reading]:
    """One Reading for each Chinese character and each number expression of a sentence.

    `given` readings stand for their characters, which still count in finding the words and tones around them.
    """
    owners = {at: reading for reading in given for at in range(reading.start, reading.end)}
    characters = split(text)
    numbers = (each for each in characters if each.number and given)
    if cut := {at for each in numbers for at in range(each.start, each.end)} & owners.keys():
        characters = split("".join(BLANK if at in cut else letter for at, letter in enumerate(text)))
    look_up(characters)
    choose_readings(characters)
    copy_stuttered(characters)
    mark_suffixes(characters)
    for character in characters if given else ():
        if owner := owners.get(character.start):
            # Only its two ends matter to the neighbours.
            syllables = owner.pinyin.split() or [""]
            character.pinyin, character.given = syllables[0 if character.start == owner.start else -1], True
    change_yi_and_bu(characters)
    found = _readings(text, characters, third_tones(characters))
    if not given:
        return found
    joined = {reading.end for reading in found if reading.joined}
    found = [reading for reading in found if reading.start not in owners]
    found += (reading._replace(joined=reading.end in joined) for reading in given)
    return sorted(found, key=lambda reading: reading.start)


def _readings(text: str, characters: list[Character], as_spoken: list[str]) -> list[Reading]:
    readings: list[Reading] = []
    for character, pinyin, following in zip(characters, as_spoken, [*as_spoken[1:], ""], strict=False):
        if not pinyin:
            continue
        start, number, sounds = character.start, character.number, phonemes(pinyin)
        if number and readings and readings[-1].start == start:  # a number's syllables make one reading
            head = readings.pop()
            sounds, pinyin = head.phonemes + ("" if head.joined else " ") + sounds, f"{head.pinyin} {pinyin}"
        spoken = number.spoken.replace(" ", "") if number else text[start]
        joined = character.joined and bool(following)
        choice = character.choice
        guessed = choice is not None and choice.confidence < _SURE
        readings.append(Reading(start, character.end, spoken, sounds, pinyin, joined, guessed, choice))
    return readings
