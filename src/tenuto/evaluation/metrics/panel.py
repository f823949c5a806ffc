"""The judges together, and how a recording is cut up for each."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tenuto.analysis.values import RATE
from tenuto.audio.levels import envelope_db
from tenuto.audio.resample import resample_for_judges
from tenuto.audio.samples import Floats
from tenuto.evaluation.metrics.wer import WerToken, error_rate, tokens
from tenuto.script import Language

if TYPE_CHECKING:
    import torch

    from tenuto.evaluation.metrics.asr import WhisperAsr
    from tenuto.evaluation.metrics.mos_and_speaker import Quality, Resemblyzer, XVectors

RECOGNISER = "openai/whisper-small"
MOS_SAMPLES = 122_880  # what Distill-MOS hears at once
VOICE_SAMPLES = 10 * RATE  # as in the paper
WINDOW_SECONDS = 29.0  # Whisper hears 30
_SILENCE_DB = -70

Voices = Sequence[Sequence[float] | None]


def at_judges_rate(samples: Floats, sample_rate: int) -> Floats:
    return resample_for_judges([samples], sample_rate, RATE)


def cut_at_pauses(samples: Floats, most: float = WINDOW_SECONDS) -> list[Floats]:
    """Pieces of at most `most` seconds. Each ends in its last pause, or else at its second half's quietest."""
    hop, pieces = RATE // 20, []
    while len(samples) > most * RATE:
        half = int(most * RATE / 2)
        levels = envelope_db(samples[half : 2 * half], hop)
        stretches = np.lib.stride_tricks.sliding_window_view(levels, 6)
        pauses = np.flatnonzero(stretches.max(axis=1) < levels.max() - 35)
        cut = half + ((pauses[-1] if len(pauses) else stretches.mean(axis=1).argmin()) + 3) * hop
        pieces.append(samples[:cut])
        samples = samples[cut:]
    return [*pieces, samples]


def is_silent(samples: Floats) -> bool:
    return not (envelope_db(samples, RATE // 50) > _SILENCE_DB).any()


def _even_pieces(samples: Floats, length: int) -> list[Floats]:
    """A remainder is left out, unless it is all there is."""
    return [samples[at : at + length] for at in range(0, max(1, len(samples) - length + 1), length)]


def likeness(voices: Voices, reference: Voices | None = None) -> list[float]:
    """The cosine of each voice to the mean of `reference`, or else of them all. NaN for a silent piece."""
    heard = [voice for voice in reference or voices if voice is not None]
    if len(heard) < (1 if reference else 2):  # one piece is its own mean
        return [np.nan] * len(voices)
    mean = np.mean(heard, axis=0)
    return [
        np.nan if voice is None else float(np.dot(voice, mean) / np.linalg.norm(mean)) for voice in voices
    ]


class Panel:
    """The judges, each loaded when first asked. They take samples at `RATE`.

    `recogniser` is a Whisper hub id or folder. `speaker` is one of an x-vector model, or None for Resemblyzer.
    """

    def __init__(
        self, recogniser: str | None = None, speaker: str | None = None, device: str = "cpu"
    ) -> None:
        self._speaker, self._device_name = speaker, device
        self.names = {
            "errors": recogniser or RECOGNISER,
            "similarity": speaker or "Resemblyzer",
            "mos": "Distill-MOS",
            "boundaries": "Praat",
        }

    @cached_property
    def _device(self) -> "torch.device":
        from tenuto.runtime.devices import open_device

        return open_device(self._device_name)

    @cached_property
    def recogniser(self) -> "WhisperAsr":
        from tenuto.evaluation.metrics.asr import WhisperAsr

        return WhisperAsr(self.names["errors"], self._device)

    @cached_property
    def quality(self) -> "Quality":
        from tenuto.evaluation.metrics.mos_and_speaker import Quality

        return Quality(self._device)

    @cached_property
    def speaker(self) -> "Resemblyzer | XVectors":
        from tenuto.evaluation.metrics.mos_and_speaker import Resemblyzer, XVectors

        return XVectors(self._speaker, self._device) if self._speaker else Resemblyzer(self._device)

    def check(self, measures: Collection[str]) -> None:
        """Refuses a judge that was named wrongly, before the audio is made."""
        if "errors" in measures:
            _ = self.recogniser
        if "similarity" in measures and self._speaker:
            _ = self.speaker

    def transcribe(self, pieces: Sequence[Floats], language: Language) -> list[str]:
        """Silence is not played to the recogniser, which would find words in it."""
        texts = iter(self.recogniser.transcribe([each for each in pieces if not is_silent(each)], language))
        return ["" if is_silent(piece) else next(texts) for piece in pieces]

    def transcripts(self, recordings: Sequence[Floats], language: Language) -> list[str]:
        """Of any length."""
        cut = [cut_at_pauses(each) for each in recordings]
        texts = iter(self.transcribe([piece for pieces in cut for piece in pieces], language))
        return [" ".join(next(texts) for _ in pieces) for pieces in cut]

    def transcript(self, samples: Floats, language: Language) -> str:
        return self.transcripts([samples], language)[0]

    def tokens(self, text: str, language: Language) -> list[WerToken]:
        return tokens(text, language, self.recogniser.normal_form)

    def error(self, text: str, transcript: str, language: Language) -> float:
        """Word error rate for English, and toneless syllable error rate for Mandarin."""
        return error_rate(
            *([each.sound for each in self.tokens(one, language)] for one in (text, transcript))
        )

    def mos(self, samples: Floats) -> list[float]:
        return [self.quality.score(piece) for piece in _even_pieces(samples, MOS_SAMPLES)]

    def voices(self, samples: Floats) -> list[list[float] | None]:
        """A unit vector for each 10 s; None where there is no sound."""
        pieces = _even_pieces(samples, VOICE_SAMPLES)
        return [None if is_silent(piece) else self.speaker.embed(piece).tolist() for piece in pieces]

    def similarity(self, samples: Floats) -> list[float]:
        return likeness(self.voices(samples))
