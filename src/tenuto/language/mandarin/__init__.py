"""The Mandarin front end: written form, then spoken characters, then pinyin, then Kokoro's phonemes."""

from itertools import groupby

from tenuto.language.mandarin.lexicon import look_up
from tenuto.language.mandarin.polyphones import choose_readings
from tenuto.language.mandarin.sandhi import change_yi_and_bu, third_tones
from tenuto.language.mandarin.syllables import from_pinyin, phonemes
from tenuto.language.mandarin.words import split
from tenuto.language.reading import Reading

__all__ = ["from_pinyin", "read"]


def read(text: str) -> list[Reading]:
    """One Reading for each Chinese character and each number expression of a sentence."""
    characters = split(text)
    look_up(characters)
    choose_readings(characters)
    change_yi_and_bu(characters)
    as_spoken = third_tones(characters)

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
