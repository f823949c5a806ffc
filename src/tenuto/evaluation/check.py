"""Recognises a narration as it is made, and lists the sentences that do not sound like their text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from tenuto.analysis.values import RATE
from tenuto.audio.samples import Floats
from tenuto.evaluation.metrics.homophones import changes
from tenuto.evaluation.metrics.panel import WINDOW_SECONDS, Panel, at_judges_rate
from tenuto.evaluation.metrics.transcript_diff import compare
from tenuto.evaluation.metrics.wer import meant
from tenuto.narration.loop import Stream
from tenuto.narration.timeline import Piece
from tenuto.narrator import Speech
from tenuto.script import Language, Sentence

_HELD_SECONDS = 4 * WINDOW_SECONDS  # of audio, before it is recognised and let go
_MARGIN_SECONDS = 0.25


@dataclass(frozen=True)
class Difference:
    sentence: Sentence
    start: float  # seconds
    end: float
    # Words of the text, and what was heard in their place; either may be empty.
    changes: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        changes = (_described(*change) for change in self.changes)
        return f"{self.start:.1f}-{self.end:.1f} s: {'; '.join(changes)}, in: {self.sentence.text}"


def _described(text: str, heard: str) -> str:
    if text and heard:
        return f'heard "{heard}" for "{text}"'
    return f'missing "{text}"' if text else f'extra "{heard}"'


@dataclass(frozen=True)
class _Part:
    """A sentence, or as much of a long one as the engine spoke at once."""

    sentence: Sentence
    spoken: Sentence  # with only this part's units
    samples: Floats
    start: float
    end: float


class Checker:
    """`add` each piece of a stream in turn, then `finish`. It holds about two minutes of audio at most."""

    def __init__(self, sentences: Sequence[Sentence], panel: Panel | None = None) -> None:
        self._panel = panel or Panel()
        self._panel.check(["errors"])
        self._sentences = {id(unit): sentence for sentence in sentences for unit in sentence.units}
        self._held: list[_Part] = []
        self._position = 0.0
        self._found: list[Difference] = []

    def add(self, piece: Piece) -> None:
        if not piece.words:  # the silence between two cues
            self._position += len(piece.samples) / piece.sample_rate
            return
        start, end, units = (
            piece.words[0].start,
            piece.words[-1].end,
            tuple(word.unit for word in piece.words),
        )
        first = max(0, round((start - _MARGIN_SECONDS - self._position) * piece.sample_rate))
        samples = np.pad(at_judges_rate(piece.samples[first:], piece.sample_rate), (0, RATE // 5))
        self._position += len(piece.samples) / piece.sample_rate
        if self._held and self._held[-1].spoken.units[-1] is units[0]:  # one unit, spoken in parts
            last = self._held.pop()
            units, start = last.spoken.units[:-1] + units, last.start
            samples = np.concatenate([last.samples, samples])
        elif sum(len(part.samples) for part in self._held) + len(samples) > _HELD_SECONDS * RATE:
            self._listen()
        sentence = self._sentences[id(units[0])]
        self._held.append(_Part(sentence, replace(sentence, units=units), samples, start, end))

    def finish(self) -> list[Difference]:
        self._listen()
        merged = []
        for _, group in groupby(
            sorted(self._found, key=lambda each: each.start), lambda each: id(each.sentence)
        ):
            parts = list(group)
            changes = tuple(change for part in parts for change in part.changes)
            merged.append(replace(parts[0], end=parts[-1].end, changes=changes))
        return merged

    def _listen(self) -> None:
        """Whisper spends the same on a word as on 30 s, so sentences share a window. One that differs is heard
        again alone, because most of a recogniser's slips do not survive a change of context."""
        for language in {part.sentence.language for part in self._held}:
            windows = list(_windows([part for part in self._held if part.sentence.language == language]))
            doubts = self._differences(windows, language)
            alone = {id(window[0]) for window in windows if len(window) == 1}
            again = self._differences([[part] for part, _ in doubts if id(part) not in alone], language)
            self._found += [found for part, found in doubts if id(part) in alone] + [
                found for _, found in again
            ]
        self._held.clear()

    def _differences(self, windows: list[list[_Part]], language: Language) -> list[tuple[_Part, Difference]]:
        sounds = [np.concatenate([part.samples for part in window]) for window in windows]
        found = []
        for window, text in zip(windows, self._panel.transcripts(sounds, language), strict=True):
            heard = self._panel.tokens(text, language)
            texts = [meant(part.spoken, language, self._panel.recogniser.normal_form) for part in window]
            for part, compared in zip(window, compare(texts, heard), strict=True):
                if changed := changes(part.spoken, compared.meant, [heard[at] for at in compared.heard]):
                    found.append((part, Difference(part.sentence, part.start, part.end, changed)))
        return found


def check(narration: Speech | Stream, panel: Panel | None = None) -> list[Difference]:
    """The sentences that differ from their text. A stream is used up."""
    if isinstance(narration, Stream):
        sentences = list(narration.script.sentences())
    else:
        sentences = [each.sentence for each in narration.timings.sentences]
    checker = Checker(sentences, panel)
    for piece in narration:
        checker.add(piece)
    return checker.finish()


def _windows(parts: Sequence[_Part]) -> Iterator[list[_Part]]:
    window: list[_Part] = []
    for part in parts:
        if window and sum(len(each.samples) for each in [*window, part]) > WINDOW_SECONDS * RATE:
            yield window
            window = []
        window.append(part)
    yield window
