"""A timeline on which each take has its own time, and any that overlap are mixed."""

from collections.abc import Iterator

import numpy as np

from tenuto.audio.levels import limit
from tenuto.narration.chunks import Step
from tenuto.narration.engine import Take
from tenuto.narration.timeline import Piece, Timeline
from tenuto.timings import WordTiming

_MAX_PIECE = 10  # seconds, of one that has no words


class Track(Timeline):
    def __init__(self, sample_rate: int) -> None:
        super().__init__(sample_rate)
        self._held = np.zeros(0, np.float32)  # from the end of what has been given out

    def lay(self, step: Step, take: Take, start: int, settled: int) -> Iterator[Piece]:
        """Puts the take's first sample at `start`, and gives the track as far as nothing more can fall on it."""
        yield from self.until(min(start, settled))
        words, offset = self._timed(step, take, start), start - self._length
        # Only the hush before a first sound can fall on what has been given out, or before the track begins.
        samples, offset = take.samples[max(0, -offset) :], max(0, offset)
        held = np.pad(self._held, (0, max(0, offset + len(samples) - len(self._held))))
        held[offset : offset + len(samples)] += samples
        self._held = limit(held, self._rate)
        yield self._piece(min(start + take.spans[-1][1], settled), words)

    def until(self, end: int) -> Iterator[Piece]:
        while self._length < end:
            yield self._piece(min(end, self._length + _MAX_PIECE * self._rate), ())

    def finish(self, end: int) -> Iterator[Piece]:
        return self.until(max(end, self._length + len(self._held)))

    def _timed(self, step: Step, take: Take, start: int) -> tuple[WordTiming, ...]:
        """Notes the words' times as if everything before the take ended where it starts."""
        self._chapter_starts.setdefault(step.chapter, self._length if self._chapter_starts else 0)
        given, self._length, self._last_sound = self._length, start, start
        words = self.add(step, take, 0.0).words
        self._length = given
        return words

    def _piece(self, end: int, words: tuple[WordTiming, ...]) -> Piece:
        count = max(0, end - self._length)
        samples, self._held = self._held[:count], self._held[count:]
        self._length += count
        return Piece(np.pad(samples, (0, count - len(samples))), self._rate, words)
