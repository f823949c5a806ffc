"""One audio file before the judges. Their raw answers are kept, so scoring it again costs nothing."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tenuto.analysis.values import RATE
from tenuto.audio.decoding import blocks
from tenuto.audio.resample import resample_for_judges
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.evaluation.metrics.panel import WINDOW_SECONDS, Panel, cut_at_pauses
from tenuto.evaluation.result_cache import ResultCache, stamp_setting
from tenuto.runtime.cache import checksum
from tenuto.script import Language

MAX_SECONDS = 7200
_WIDE_SAMPLE_RATE = 48_000


class Transcribed(NamedTuple):
    """A stretch of audio, and the recogniser's words for it."""

    start: float
    end: float
    text: str


class ScoredAudio:
    def __init__(self, file: Path, panel: Panel, kept: ResultCache) -> None:
        self._file, self._panel, self._kept = file, panel, kept

    @cached_property
    def samples(self) -> Floats:
        return resample_for_judges(self._blocks(), _WIDE_SAMPLE_RATE, RATE)

    def _blocks(self) -> Iterator[Floats]:
        count = 0
        for block in blocks(self._file, _WIDE_SAMPLE_RATE):
            if (count := count + len(block)) > MAX_SECONDS * _WIDE_SAMPLE_RATE:
                raise InputError(
                    f"{self._file}: longer than the limit of {MAX_SECONDS // 3600} hours; split it"
                )
            yield block

    @cached_property
    def _fingerprint(self) -> str:
        try:
            return checksum(self._file)
        except OSError as error:
            raise InputError(f"{self._file}: cannot be read ({error.strerror}); check its rights") from None

    def key(self, measure: str, *details: object) -> object:
        return self._fingerprint, measure, stamp_setting(self._panel.names[measure]), *details

    def transcript(
        self, language: Language, start: float = 0.0, end: float | None = None, most: float = WINDOW_SECONDS
    ) -> list[Transcribed]:
        def listen() -> list[Transcribed]:
            pieces = cut_at_pauses(self.samples[round(start * RATE) : end and round(end * RATE)], most)
            edges = pairwise(accumulate((len(piece) / RATE for piece in pieces), initial=start))
            texts = self._panel.transcribe(pieces, language)
            return [Transcribed(*edge, text) for edge, text in zip(edges, texts, strict=True)]

        return [
            Transcribed(*each)
            for each in self._kept.get(self.key("errors", language, start, end, most), listen)
        ]

    def mos(self) -> list[float]:
        return list(np.array(self._kept.get(self.key("mos"), lambda: self._panel.mos(self.samples)), float))

    def voices(self) -> list[list[float] | None]:
        return self._kept.get(self.key("similarity"), lambda: self._panel.voices(self.samples))
