"""Pronunciations that the author gives: `say`, `ipa` and `pinyin`, in the text or in a lexicon."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tenuto.errors import InputError
from tenuto.language import punctuation, routing
from tenuto.language.detection import HAN, language_of
from tenuto.language.reading import Reading
from tenuto.marks.attributes import respells
from tenuto.marks.implied import is_implied
from tenuto.marks.lexicon import Lexicon
from tenuto.script import Language, Mark, Paragraph

_HAN = re.compile(f"[{HAN}々]")


class Respelling(NamedTuple):
    start: int
    end: int
    mark: Mark
    where: str  # the file and place of the mark, for messages
    may_end_sentence: bool = False


def find(paragraph: Paragraph, source: str, lexicon: Lexicon | None) -> list[Respelling]:
    """In order, and never overlapping. A written span outranks the lexicon, and that a book's own."""
    text = paragraph.text
    found: list[Respelling] = []
    implied: list[Respelling] = []
    for span in sorted(paragraph.spans, key=lambda span: span.start):
        written = text[span.start : span.end]
        if not (respells(span.mark) and written.strip()):
            continue
        start, where = span.end - len(written.lstrip()), f"{source}, {span.place}"
        own = implied if is_implied(span) else found
        if own and start < own[-1].end:
            raise InputError(f"{where}: the span around this one sets its pronunciation too; keep one")
        own.append(Respelling(start, start + len(written.strip()), span.mark, where))
    if lexicon is not None:
        taken = [(each.start, each.end) for each in found]
        # An entry such as "Inc." cannot know whether its stop is also the sentence's.
        found += (
            Respelling(start, end, entry.mark, entry.where, text[end - 1] == ".")
            for start, end, entry in lexicon.find(text, taken)
        )
    circled = [
        Respelling(at, at + 1, Mark(say=f"{unicodedata.numeric(text[at]):.0f}"), source)
        for at in punctuation.circled_labels(text)
    ]
    for weaker in filter(None, (implied, circled)):
        covered = {at for each in found for at in range(each.start, each.end)}
        found += (each for each in weaker if covered.isdisjoint(range(each.start, each.end)))
    return [part for each in sorted(found, key=lambda each: each.start) for part in _parts(text, each)]


def _parts(text: str, whole: Respelling) -> Iterator[Respelling]:
    """Pinyin goes to the characters, a syllable each."""
    written, syllables = text[whole.start : whole.end], (whole.mark.pinyin or "").split()
    characters = [whole.start + match.start() for match in _HAN.finditer(written)]
    only_chinese = not any(sign.isalnum() for sign in _HAN.sub("", written))
    if only_chinese and characters and len(characters) == len(syllables):
        for at, syllable in zip(characters, syllables, strict=True):
            yield Respelling(at, at + 1, Mark(pinyin=syllable), whole.where)
    elif only_chinese and len(characters) > 1 and syllables:
        raise InputError(
            f"{whole.where}: the pinyin does not fit these {len(characters)} characters; "
            'give a syllable for each, parted by spaces, or use say="…"'
        )
    else:
        yield whole


def as_words(text: str, respellings: list[Respelling]) -> str:
    """The text at its own length, with no punctuation left in what is respelt."""
    if not respellings:
        return text
    characters = list(text)
    for each in respellings:
        for at in range(each.start, each.end - each.may_end_sentence):
            if not text[at].isalnum():
                characters[at] = "X"
    return "".join(characters)


def readings(
    text: str, start: int, end: int, respellings: list[Respelling], language: Language, british: bool
) -> list[Reading]:
    """The given readings of one sentence, with offsets from its start."""
    first, last = (bisect_left(respellings, edge, key=lambda each: each.start) for edge in (start, end))
    given = []
    for each in respellings[first:last]:
        try:
            sound = _sound(each.mark, language, british)
        except InputError as error:
            raise InputError(f"{each.where}: {error}") from None
        spoken = sound.spoken or text[each.start : each.end]
        given.append(sound._replace(start=each.start - start, end=each.end - start, spoken=spoken))
    return given


def check(written: str, mark: Mark, where: str) -> None:
    """Finds what faults it can without loading a dictionary."""
    if not mark.say:
        parts = list(_parts(written, Respelling(0, len(written), mark, where)))
        readings(written, 0, len(written), parts, "en", british=False)


@lru_cache(maxsize=4096)
def _sound(mark: Mark, language: Language, british: bool) -> Reading:
    if mark.say:
        sound = _respoken(mark.say, language, british)
    elif mark.ipa:
        from tenuto.language.english import from_ipa

        sound = Reading(0, 0, "", from_ipa(mark.ipa, british=british))
    else:
        from tenuto.language.mandarin.syllables import from_pinyin, number_tone

        pinyin = mark.pinyin or ""
        sound = Reading(0, 0, "", from_pinyin(pinyin), " ".join(map(number_tone, pinyin.split())))
    return sound


def _respoken(text: str, around: Language, british: bool) -> Reading:
    found = routing.read(text, language_of(text, around), british)
    marked = punctuation.plain_marks(text)
    gaps = [marked[left:right] for left, right in routing.gaps(found, 0, len(text))]
    if not found or any(map(punctuation.unspoken_span, gaps)):
        raise InputError(f"say={text!r} cannot all be spoken; use English words or Chinese characters")
    spoken, phonemes = found[0].spoken, found[0].phonemes
    for last, gap, reading in zip(found, gaps[1:], found[1:], strict=False):
        spoken += ("" if last.pinyin and reading.pinyin else " ") + reading.spoken
        phonemes += "".join(punctuation.between(gap, joined=last.joined)) + reading.phonemes
    return Reading(0, 0, spoken, phonemes, " ".join(each.pinyin for each in found if each.pinyin))
