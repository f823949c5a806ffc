"""Measures one long narration: its words, its quality and how steady the voice is."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import soxr

from tenuto.audio.levels import envelope_db
from tenuto.audio.samples import Floats
from tenuto.evaluation.errors import error_rate, syllables
from tenuto.evaluation.judges import RATE, Quality, Recogniser, Speaker
from tenuto.script import Language


def at_judges_rate(samples: Floats, sample_rate: int) -> Floats:
    return np.asarray(soxr.resample(samples, sample_rate, RATE), np.float32)


def cut_at_pauses(samples: Floats, most: float = 28.0) -> list[Floats]:
    """Pieces of at most `most` seconds, each cut at the quietest 0.3 s of its second half."""
    hop, pieces = RATE // 10, []
    while len(samples) > most * RATE:
        half = int(most * RATE / 2)
        quiet = np.convolve(envelope_db(samples[half : 2 * half], hop), np.ones(3), "valid").argmin()
        cut = half + int((quiet + 1.5) * hop)
        pieces.append(samples[:cut])
        samples = samples[cut:]
    return [*pieces, samples]


def _even_pieces(samples: Floats, length: int) -> Sequence[Floats]:
    """A remainder is left out, unless it is all there is."""
    return [samples[start : start + length] for start in range(0, len(samples) - length + 1, length)] or [
        samples
    ]


class Panel:
    """The judges, each loaded when first asked. They take samples at `RATE`."""

    @cached_property
    def recogniser(self) -> Recogniser:
        return Recogniser()

    @cached_property
    def quality(self) -> Quality:
        return Quality()

    @cached_property
    def speaker(self) -> Speaker:
        return Speaker()

    def transcript(self, samples: Floats, language: Language) -> str:
        return " ".join(self.recogniser.transcribe(cut_at_pauses(samples), language))

    def error(self, text: str, transcript: str, language: Language) -> float:
        """Word error rate for English, and toneless syllable error rate for Mandarin."""
        split = syllables if language == "zh" else self.recogniser.words
        return error_rate(split(text), split(transcript))

    def mos(self, samples: Floats) -> list[float]:
        return [self.quality.score(piece) for piece in _even_pieces(samples, Quality.SAMPLES)]

    def similarity(self, samples: Floats) -> list[float]:
        """The cosine of each 10 s piece's voice to the mean of them all."""
        voices = np.array([self.speaker.embed(piece) for piece in _even_pieces(samples, 10 * RATE)])
        mean = voices.mean(axis=0)
        return [float(cosine) for cosine in voices @ mean / np.linalg.norm(mean)]
