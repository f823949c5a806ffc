"""The sentences on which control is measured, and the marked takes that are made of them."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import resources
from itertools import islice
from typing import Any

import numpy as np

from tenuto import documents
from tenuto.narrator import Narrator, Speech
from tenuto.script import Chapter, Language, Mark, Paragraph, Place, Script, Sentence, Span
from tenuto.timings import SentenceTiming, Timings

UNITS = (6, 30)  # in a sentence that is used
_SPACING = 3  # units from one marker to the next in a take
_MARGIN = 0.2  # seconds kept around a sentence


def own_sentences() -> Script:
    text = resources.files("tenuto.evaluation").joinpath("sentences.txt").read_text("utf-8")
    return documents.parse(text.replace("\n", "\n\n"))


def choose(narrator: Narrator, scripts: Sequence[Script], language: Language, count: int) -> list[Sentence]:
    """Up to `count` sentences of middling length, without their marks; the same ones every time."""
    found = (each for script in scripts for each in narrator.read(script).sentences())
    texts = list(
        dict.fromkeys(
            each.text
            for each in found
            if each.language == language and UNITS[0] <= len(each.units) <= UNITS[1]
        )
    )
    random.Random(0).shuffle(texts)
    # Out of its paragraph, a sentence may be divided differently.
    alone = (list(narrator.read(Script((Chapter("", (Paragraph(text),)),))).sentences()) for text in texts)
    whole = (one for one, *more in alone if not more and one.language == language)
    return list(islice((each for each in whole if targets(each, "pause")), count))


def targets(sentence: Sentence, kind: str) -> list[int]:
    """The units that an author would direct: those with a stress or a tone. A pause also needs a word's end."""
    return [
        index
        for index, unit in enumerate(sentence.units[:-1])
        if (unit.pinyin[-1] != "5" if unit.pinyin else "ˈ" in unit.phonemes)
        and (unit.after or kind != "pause")
    ]


def spread(sentence: Sentence, kinds: Mapping[str, str], rng: random.Random) -> list[dict[int, str]]:
    """Places each marker in one of a few takes. Most units stay unmarked, so that they can stand for the sentence."""
    groups: list[dict[int, str]] = []
    for symbol in rng.sample(list(kinds), len(kinds)):
        places = targets(sentence, kinds[symbol])
        for group in groups:
            free = [at for at in places if all(abs(at - other) >= _SPACING for other in group)]
            if free and len(group) < len(sentence.units) // _SPACING:
                group[rng.choice(free)] = symbol
                break
        else:
            groups.append({rng.choice(places): symbol})
    return groups


def _bounds(sentence: Sentence, at: int | None) -> tuple[int, int]:
    if at is None:
        return 0, len(sentence.text)
    start = sentence.units[at].offset - sentence.offset
    return start, start + len(sentence.units[at].text)


def with_marks(sentence: Sentence, marks: Mapping[Any, Mark]) -> Paragraph:
    spans = (Span(*_bounds(sentence, at), mark, Place(1, 1)) for at, mark in marks.items())
    return Paragraph(sentence.text, spans=tuple(sorted(spans, key=lambda span: span.start)))


def with_words(sentence: Sentence, words: Mapping[int, str]) -> str:
    text = sentence.text
    for at in sorted(words, reverse=True):
        start, end = _bounds(sentence, at)
        text = text[:start] + words[at] + text[end:]
    return text


def apart(speech: Speech, every: int) -> Iterator[Speech]:
    """The last sentence of each take, as if it had been spoken by itself."""
    rate = speech.sample_rate
    for timed in speech.timings.sentences[every - 1 :: every]:
        first = round((timed.start - _MARGIN) * rate)
        samples = np.pad(
            speech.samples[max(0, first) : round((timed.end + _MARGIN) * rate)], (max(0, -first), 0)
        )
        words = tuple(replace(w, start=w.start - first / rate, end=w.end - first / rate) for w in timed.words)
        yield Speech(
            samples, rate, Timings(len(samples) / rate, (), (SentenceTiming(timed.sentence, words),)), ()
        )
