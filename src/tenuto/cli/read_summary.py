"""What `tenuto read` says of a whole script: its length, and the words that no dictionary had."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tenuto.marks.attributes import write
from tenuto.script import Chapter, Mark, Place, Script, Sentence, Unit

# Fitted to the built-in Kokoro voices.
_PHONEME_SECONDS = 0.071
_SYLLABLE_SECONDS = 0.16  # of Mandarin
_COMMA_SECONDS = 0.3
_SENTENCE_SECONDS = 0.45
_PARAGRAPH_SECONDS = 0.3

_IPA = str.maketrans(
    {"A": "eɪ", "I": "aɪ", "W": "aʊ", "Y": "ɔɪ", "O": "oʊ", "Q": "əʊ", "ʧ": "tʃ", "ʤ": "dʒ", "T": "ɾ"}
)
_POSSESSIVE = re.compile(r"['’][sS]$|(?<=[sS])['’]$")
_MAX_NAME = 100  # that a lexicon takes


@dataclass(slots=True)
class Guess:
    text: str
    entry: str  # a line of a lexicon
    place: Place  # of the first
    count: int = 0


def seconds(chapter: Chapter) -> float:
    """An estimate, at the normal rate."""
    if ends := [cue.end for paragraph in chapter.paragraphs for cue in paragraph.cues]:
        return max(ends)
    spoken = [paragraph.sentences for paragraph in chapter.paragraphs if paragraph.sentences]
    return sum(_PARAGRAPH_SECONDS + sum(map(_sentence_seconds, sentences)) for sentences in spoken)


def _sentence_seconds(sentence: Sentence) -> float:
    total = _SENTENCE_SECONDS - _COMMA_SECONDS * bool(sentence.units[-1].after.strip())
    for unit in sentence.units:
        sounds = len(unit.phonemes) - unit.phonemes.count("ˈ") - unit.phonemes.count("ˌ")
        own = _SYLLABLE_SECONDS * len(unit.pinyin.split()) or _PHONEME_SECONDS * sounds
        pause = _COMMA_SECONDS * bool(unit.after.strip())
        total += (own * unit.mark.length + pause) / unit.mark.rate + (unit.mark.pause or 0)
    return total


def guesses(script: Script) -> list[Guess]:
    """The most frequent first."""
    found: dict[str, Guess] = {}
    for sentence in script.sentences():
        for unit, name, mark in _guessed(sentence):
            if name not in found:
                found[name] = Guess(name, f"[{name}]{{{write(mark)}}}", unit.place)
            found[name].count += 1
    return sorted(found.values(), key=lambda guess: -guess.count)


def _guessed(sentence: Sentence) -> Iterator[tuple[Unit, str, Mark]]:
    units = sentence.units
    for index, unit in enumerate(units):
        if not unit.guessed or len(unit.text) > _MAX_NAME:
            continue
        if _is_character(unit):
            # An entry for the character alone would give it this reading everywhere.
            near = [
                each
                for each in units[max(index - 1, 0) : index + 2]
                if _is_character(each) and abs(each.offset - unit.offset) <= 1
            ]
            name, pinyin = "".join(each.text for each in near), " ".join(each.pinyin for each in near)
            yield unit, name, Mark(pinyin=pinyin)
        elif unit.pinyin or re.search(r"[\[\]{}]", unit.text):
            yield unit, re.sub(r"[\[\]{}]", "", unit.text), Mark(say=unit.spoken)
        else:
            name = _POSSESSIVE.sub("", unit.text)  # a lexicon finds the name in it
            phonemes = (
                unit.phonemes
                if name == unit.text.rstrip("'’")
                else re.sub("(?:[ᵻɪ]z(?<=[szʃʒʧʤ]..)|[sz])$", "", unit.phonemes)
            )
            yield unit, name, Mark(ipa=phonemes.translate(_IPA))


def _is_character(unit: Unit) -> bool:
    return len(unit.text) == len(unit.pinyin.split()) == 1 and unit.text.isalpha() and not unit.text.isascii()
