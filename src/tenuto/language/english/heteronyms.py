"""Words spelt alike and said differently: their readings, and the choice between them."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from tenuto.language.english.dictionary import Dictionary, Usage, for_kokoro
from tenuto.language.english.heteronym_model import model
from tenuto.language.english.ipa import from_entry
from tenuto.language.english.word_g2p import Sound, with_ending
from tenuto.script import Choice

_CLITICS = ("", "s", "d", "ll", "ve")
_TAGS = {"verb": "VB", "adj": "JJ"}


class Heteronym(NamedTuple):
    """One written form of a line in heteronyms.txt."""

    stem: str
    ending: str
    readings: dict[str, str]  # the IPA by name, or "" where the dictionary has the sound


@cache
def table() -> dict[str, Heteronym]:
    lines = (files(__package__) / "heteronyms.txt").read_text(encoding="utf-8").splitlines()
    forms = {}
    for stem, *fields in (line.split() for line in lines if not line.startswith("#")):
        readings = dict(field.partition("=")[::2] for field in fields if field[0] != "+")
        for ending in ("", *(field[1:] for field in fields if field[0] == "+")):
            written = "es" if ending == "s" and stem.endswith("s") else ending
            forms[stem + written] = Heteronym(stem, ending, readings)
    return forms


@lru_cache(maxsize=65536)
def is_heteronym(word: str) -> bool:
    """Perhaps with an ending such as 's."""
    form, apostrophe, ending = word.lower().partition("'")
    return form in table() and (not apostrophe or ending in _CLITICS)


def choose(word: str, text: str, start: int, lexicon: Dictionary) -> tuple[Sound, Choice | None]:
    """The likeliest sound of the heteronym at `start`. Readings that sound alike count as one."""
    form, _, ending = word.lower().partition("'")
    by_reading = {
        f"{table()[form].stem}/{name}": with_ending(Sound(sound), ending, lexicon).phonemes
        if ending
        else sound
        for name, sound in sounds(form, lexicon).items()
        if name != "name" or text[start].isupper()
    }
    totals = dict.fromkeys(by_reading.values(), 0.0)
    if len(totals) == 1:
        return Sound(next(iter(totals))), None
    for sound, share in zip(
        by_reading.values(), model().probabilities(text, start, list(by_reading)), strict=True
    ):
        totals[sound] += share
    best, *others = sorted(totals, key=lambda sound: -totals[sound])
    return Sound(best), Choice(min(totals[best], 1.0), tuple(map(for_kokoro, others)))


@lru_cache(maxsize=1024)
def sounds(form: str, lexicon: Dictionary) -> dict[str, str]:
    """The phonemes of each reading, by its name."""
    stem, ending, readings = table()[form]
    found = {}
    for name, accents in readings.items():
        if accents:
            sound = from_entry(accents.split("/"), british=lexicon.british)
        else:
            sound = str(lexicon.look_up(stem, Usage(_TAGS.get(name, "NN"))))
        found[name] = lexicon.inflect(sound, ending)
    return found
