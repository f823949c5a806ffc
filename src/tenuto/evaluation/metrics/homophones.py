"""Tells a real difference between a sentence and its transcript from one of spelling."""

import re
from collections.abc import Sequence
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from tenuto.evaluation.metrics.wer import WerToken
from tenuto.language import english
from tenuto.script import Sentence

# Sounds that a recogniser's choice of spelling swaps freely.
_ALIKE = str.maketrans("ɪᵻᵊɐʌɜɚɔɒTɾʔz", "əəəəəəəɑɑddts", "ˈˌː ")
_WEAK = {"and": "ən", "them": "əm", "em": "əm"}  # as they sound in running speech
_FIGURES = re.compile(r"[\d一二三四五六七八九十百千万亿]")  # fifteen is close to fifty only in sound


def changes(
    sentence: Sentence, text: Sequence[WerToken], heard: Sequence[WerToken]
) -> tuple[tuple[str, str], ...]:
    """Where the two differ in sound. Homophones, compounds written apart and respelt names do not."""
    sound = _mandarin_sound if sentence.language == "zh" else _english_sound
    space = " " * (sentence.language == "en")
    # The text's own reading tells the senses of one spelling apart, and has the lexicon and marks in it.
    own = "".join(_fold_pinyin(unit.pinyin) or unit.phonemes.translate(_ALIKE) for unit in sentence.units)
    names = {
        word
        for index, unit in enumerate(sentence.units)
        if unit.guessed or (index and unit.text[0].isupper())
        for word in re.findall("[a-z]{3,}", unit.spoken.lower())
    }
    found = []
    steps = Levenshtein.opcodes([each.sound for each in text], [each.sound for each in heard])
    for same, run in groupby(steps, lambda step: step.tag == "equal"):
        if same:
            continue
        block = list(run)
        old, new = (
            text[block[0].src_start : block[-1].src_end],
            heard[block[0].dest_start : block[-1].dest_end],
        )
        wanted, got = sound(old), sound(new)
        is_name = any(each.sound in names for each in old)
        allowed = len(wanted) // (2 if is_name else 6 if sentence.language == "en" else 3)
        distance = Levenshtein.distance(wanted, got)
        other_reading = len(old) == len(new) == 1 and got in own and wanted not in own
        figures = [_FIGURES.findall("".join(each.written for each in side)) for side in (old, new)]
        if (all(figures) and figures[0] != figures[1] and distance) or (
            distance > allowed and not other_reading
        ):
            found.append((space.join(each.written for each in old), space.join(each.written for each in new)))
    return tuple(found)


def _english_sound(words: Sequence[WerToken]) -> str:
    readings = english.read(" ".join(word.sound for word in words)) if words else []
    return "".join(_WEAK.get(reading.spoken, reading.phonemes) for reading in readings).translate(_ALIKE)


def _mandarin_sound(syllables: Sequence[WerToken]) -> str:
    return "".join(
        each.sound if _FIGURES.match(each.written) else _fold_pinyin(each.sound) for each in syllables
    )


def _fold_pinyin(pinyin: str) -> str:
    return re.sub(r"(?<=[zcs])h|(?<=n)g|\be(?=r)|[\d ]", "", pinyin)
