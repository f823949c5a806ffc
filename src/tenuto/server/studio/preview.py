"""A sentence's sound, and the pitch that is measured in it."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

import numpy as np

from tenuto.analysis.contours import contours_of
from tenuto.analysis.values import RATE
from tenuto.audio.resample import resample
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.narration.chunks import Break, steps
from tenuto.script import Chapter, Script, Sentence
from tenuto.server.api_errors import ApiError
from tenuto.server.limits import likely_seconds
from tenuto.server.queue import Job
from tenuto.server.studio.passage import PassageReader, keep_paragraphs, line_of
from tenuto.server.studio.views import locate_paragraphs
from tenuto.timings import WordTiming

_MAX_SECONDS = 600  # a sentence is held in memory whole
_CHUNK_PHONEMES = 400


@dataclass(frozen=True)
class PreviewWord:
    at: int  # as `views` counts
    start: float  # seconds
    end: float
    pitch: float  # as marked
    voice: str | None
    natural: float | None  # the silence that follows it without a pause mark, unless one hides that


@dataclass(frozen=True)
class Preview:
    samples: Floats
    sample_rate: int
    words: list[PreviewWord]
    before: float  # when the sound before it ended: 0 or earlier


def hear(
    before: str, text: str, after: str, number: int, reader: PassageReader, job: Job
) -> Generator[Preview, None, None]:
    """The sentence of `text` with that number, between the blocks around it. A long one comes in parts."""
    try:
        script = reader.pronounce(reader.script(before + text + after))
    except (InputError, ApiError):  # a neighbour's fault is shown in its own place
        before, script = "", reader.pronounce(reader.script(text))
    lines = range(before.count("\n"), (before + text).removesuffix("\n").count("\n") + 1)
    own = locate_paragraphs(keep_paragraphs(script, lambda paragraph: line_of(paragraph) in lines))
    sentences = [(start, paragraph, each) for start, paragraph in own for each in paragraph.sentences]
    if number >= len(sentences):
        raise InputError(f"this text has no sentence {number + 1}; reload the page")
    start, paragraph, sentence = sentences[number]
    alone = Script((Chapter("", (replace(paragraph, sentences=(sentence,)),)),))
    if likely_seconds(alone, 1) > _MAX_SECONDS:
        raise ApiError(
            413, f"this sentence would last over {_MAX_SECONDS} s; split it", code="audio_too_long"
        )

    own_units = {id(unit) for unit in sentence.units}
    breaks = _breaks(script, sentence)
    made, last_sound = 0, None
    with closing(job.pieces(reader.narrator.excerpt(script, sentence))) as pieces:
        for piece in (each for each in pieces if each.words):
            made += len(piece.samples)
            if id(piece.words[0].unit) in own_units:
                samples = np.trim_zeros(piece.samples, "f")
                zero = (made - len(samples)) / piece.sample_rate
                words = [
                    _word(*pair, start, zero, breaks) for pair in zip_longest(piece.words, piece.words[1:])
                ]
                yield Preview(samples, piece.sample_rate, words, last_sound - zero if last_sound else 0.0)
            last_sound = piece.words[-1].end


def _breaks(script: Script, sentence: Sentence) -> dict[int, float]:
    """By its offset, the usual pause after each unit of the sentence that ends a chunk."""
    found = {sentence.units[-1].offset: Break.SENTENCE.pause}
    for step, following in pairwise(steps(script, _CHUNK_PHONEMES)):
        if step.sentence is sentence:
            found[step.units[-1].offset] = following.follows.pause / step.units[-1].mark.rate
    return found


def _word(
    timed: WordTiming, following: WordTiming | None, first: int, zero: float, breaks: dict[int, float]
) -> PreviewWord:
    unit, mark = timed.unit, timed.unit.mark
    heard = following.start - timed.end if following else 0.0
    natural = breaks.get(unit.offset, heard if mark.pause is None else None)
    return PreviewWord(
        first + unit.offset, timed.start - zero, timed.end - zero, mark.pitch, mark.voice, natural
    )


def curves(heard: Preview) -> list[dict[str, list[float]]]:
    """For each word, its pitch at even steps: `hz` is 0 where there is no voice, and `bridged` runs across that."""
    found = contours_of(np.concatenate([*resample([heard.samples], heard.sample_rate, RATE)]))
    hz, times = np.nan_to_num(found.pitch_hz), found.times
    bridged = np.interp(times, times[hz > 0], hz[hz > 0], 0, 0) if hz.any() else hz
    frames = (slice(*np.searchsorted(times, [word.start, word.end])) for word in heard.words)
    return [{"hz": hz[each].round(1).tolist(), "bridged": bridged[each].round(1).tolist()} for each in frames]
