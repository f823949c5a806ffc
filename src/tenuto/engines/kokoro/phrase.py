"""A planned stretch of speech, with its units' places, in the form that marks can edit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.frames import Frames
from tenuto.engines.kokoro.planner import Plan, token_ids
from tenuto.engines.kokoro.word_timing import Spans, planned_spans
from tenuto.script import Unit

_VOWELS = frozenset("AIOQWYaeiouyɑɐɒæɔəɚɛɜɨɪɤʊʌᵻː→↗↓↘")
# Quotation marks make a short line sound less like the narrator, and lower its predicted MOS.
_NO_QUOTES = str.maketrans("", "", "“”")


@dataclass(frozen=True)
class Phrase:
    frames: Frames
    spans: Spans
    vowel: NDArray[np.bool_]  # for each frame: a vowel is being heard
    stressed: NDArray[np.bool_]  # for each frame: a vowel with the main stress of its word is being heard
    held: Floats  # for each frame: the length of its token, in frames
    token: NDArray[np.int64]  # for each frame: its token's place in the plan, and its id

    @classmethod
    def of(cls, plan: Plan, text: str, tokens: NDArray[np.int64]) -> "Phrase":
        """`text` is all that was planned, and `tokens` the start and end of each unit in it."""
        counts = np.diff(plan.edges)
        # Token t + 1 is text[t], so frames of token t voice text[t], and fade out of text[t - 1].
        pairs = list(zip(f" {text} ", f"{text}  ", strict=True))
        vowel = [heard in _VOWELS or (last in _VOWELS and not heard.isalpha()) for last, heard in pairs]
        stressed = [last == "ˈ" for last, _ in pairs]
        return cls(
            plan.frames,
            planned_spans(plan, tokens + 1),
            np.repeat(vowel, counts) & plan.frames.voiced()[::2],
            np.repeat(stressed, counts),
            np.repeat(counts, counts).astype(np.float32),
            np.repeat(list(enumerate(token_ids(text))), counts, axis=0),
        )

    def cut(self, start: int, end: int, units: slice = slice(None)) -> "Phrase":
        spans, kept = (self.spans[units] - start).clip(0, end - start), slice(start, end)
        return Phrase(self.frames.cut(start, end), spans, *(x[kept] for x in self._labels()))

    @classmethod
    def join(cls, parts: Sequence["Phrase"]) -> "Phrase":
        starts = np.cumsum([0, *(len(part.frames) for part in parts[:-1])])
        columns = zip(
            *((p.frames.content, p.frames.pitch, p.frames.energy, *p._labels()) for p in parts),
            strict=True,
        )
        content, pitch, energy, *rest = map(np.concatenate, columns)
        spans = np.concatenate([part.spans + start for part, start in zip(parts, starts, strict=True)])
        return cls(Frames(content, pitch, energy), spans, *rest)

    def retime(self, lengths: NDArray[np.float64]) -> "Phrase":
        """Each frame is made to last its entry in `lengths`. Pitch keeps its shape, and so does a tone."""
        edges, old = np.concatenate([[0], np.cumsum(lengths)]), np.arange(len(lengths) + 1)
        total = round(edges[-1])
        frames = np.interp(np.arange(total) + 0.5, edges, old).astype(int).clip(max=len(lengths) - 1)
        steps = 2 * np.interp((np.arange(2 * total) + 0.5) / 2, edges, old) - 0.5
        pitch, energy = (
            np.interp(steps, np.arange(len(x)), x) for x in (self.frames.pitch, self.frames.energy)
        )
        # Between a voiced step and an unvoiced one, interpolation would be a swoop down to zero.
        edge = np.interp(steps, np.arange(2 * len(lengths)), self.frames.pitch > 60) % 1 > 0
        pitch[edge] = self.frames.pitch[steps[edge].round().astype(int)]
        return Phrase(
            Frames(self.frames.content[frames], pitch.astype(np.float32), energy.astype(np.float32)),
            np.interp(self.spans, old, edges),
            *(x[frames] for x in self._labels()),
        )

    def _labels(self) -> tuple[np.ndarray, ...]:
        return self.vowel, self.stressed, self.held, self.token


def spell(units: Sequence[Unit]) -> tuple[str, NDArray[np.int64]]:
    """The model's input, and where in it each unit's phonemes start and end."""
    text, spans = "", []
    for unit in units:
        text += unit.before.translate(_NO_QUOTES)
        spans.append((len(text), len(text) + len(unit.phonemes)))
        text += unit.phonemes + unit.after.translate(_NO_QUOTES)
    return text.rstrip(), np.array(spans, np.int64)
