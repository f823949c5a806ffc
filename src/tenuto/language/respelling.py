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
_POLYSYLLABIC = (
    "瓩兛兞兝兙兡兣粁糎粍竏浬哩呎吋唡啢噚嗧廿卅卌圕圕"  # once for each further syllable: 瓩 is qiān wǎ
)
_ENDING = re.compile(r"(?i)(?<=[^\W\d])['’ʼ](s|d|ll|ve|re)\Z")
_ENDING_SOUNDS = {"s": "[sz]", "d": "[dt]", "ll": "l", "ve": "v", "re": "[ɹəː]"}
_HISS = re.compile("(?i)(?:[sxz]|[cs]h|[csg]e)..\\Z")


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
    elif syllables and (len(syllables) < len(characters) or (only_chinese and _too_many(written, syllables))):
        raise InputError(
            f"{whole.where}: the pinyin does not fit {written!r}, which has {len(characters)} Chinese "
            f"character{'s' * (len(characters) > 1)}; "
            'give a syllable for each, parted by spaces, or use say="…"'
        )
    else:
        yield whole


def _too_many(written: str, syllables: list[str]) -> bool:
    characters = _HAN.findall(written)
    return 0 < len(characters) + sum(_POLYSYLLABIC.count(each) for each in characters) < len(syllables)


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
        written = text[each.start : each.end]
        try:
            sound = _sound(each.mark, language, british, _is_own_spelling(written, each.mark))
        except InputError as error:
            raise InputError(f"{each.where}: {error}") from None
        written = _without_unsaid_ending(written, sound.phonemes)
        at = each.start - start
        given.append(sound._replace(start=at, end=at + len(written), spoken=sound.spoken or written))
    return given


def _is_own_spelling(written: str, mark: Mark) -> bool:
    """Then it is no respelling, unless it moves the capitals of a word in lower case, as "CON-tent" would."""
    stem, say = _ENDING.sub("", written), mark.say or ""
    return say in (written, stem) or (say.casefold() == stem.casefold() and not stem.islower())


def _without_unsaid_ending(written: str, phonemes: str) -> str:
    """English adds an ending that stands outside a given reading, so one that the respelling lacks is left out."""
    if not (ending := _ENDING.search(written, max(0, len(written) - 3))):
        return written
    sound = _ENDING_SOUNDS[ending[1].lower()]
    if ending[1].lower() == "s" and _HISS.search(written[-4:]):  # "James's" has a syllable more than "James"
        sound = "[szʃʒʧʤ] ?[ˈˌ]?[ɪᵻəɛi]ː?[sz]|[iːA]z"
    return written if re.search(f"(?:{sound})$", phonemes) else written[: ending.start()]


def check(written: str, mark: Mark, where: str) -> None:
    """Finds what faults it can without loading a dictionary."""
    if not mark.say:
        parts = list(_parts(written, Respelling(0, len(written), mark, where)))
        readings(written, 0, len(written), parts, "en", british=False)


@lru_cache(maxsize=4096)
def _sound(mark: Mark, language: Language, british: bool, as_written: bool) -> Reading:
    if mark.say:
        sound = _respoken(mark.say, language, british, as_written)
    elif mark.ipa:
        from tenuto.language.english import from_ipa

        sound = Reading(0, 0, "", from_ipa(mark.ipa, british=british))
    else:
        from tenuto.language.mandarin.syllables import from_pinyin, number_tone

        pinyin = mark.pinyin or ""
        sound = Reading(0, 0, "", from_pinyin(pinyin), " ".join(map(number_tone, pinyin.split())))
    return sound


def _respoken(text: str, around: Language, british: bool, as_written: bool) -> Reading:
    by_sound = []
    if not as_written and re.search("[A-Za-z]", text):
        from tenuto.language.english import phonetic_spelling

        by_sound = list(phonetic_spelling.readings(text, british))
    found = routing.read(text, language_of(text, around), british, by_sound)
    marked = punctuation.plain_marks(text)
    gaps = [marked[left:right] for left, right in routing.gaps(found, 0, len(text))]
    if not found or any(map(punctuation.unspoken_span, gaps)):
        raise InputError(f"say={text!r} cannot all be spoken; use English words or Chinese characters")
    spoken, phonemes = found[0].spoken, found[0].phonemes
    for last, gap, reading in zip(found, gaps[1:], found[1:], strict=False):
        spoken += ("" if last.pinyin and reading.pinyin else " ") + reading.spoken
        phonemes += "".join(punctuation.between(gap, joined=last.joined)) + reading.phonemes
    return Reading(0, 0, spoken, phonemes, " ".join(each.pinyin for each in found if each.pinyin))
