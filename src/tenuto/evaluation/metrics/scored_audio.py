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
from tenuto.evaluation.result_cache import Work, dated
from tenuto.runtime.cache import checksum
from tenuto.script import Language

MOST_SECONDS = 7200
_WIDE_RATE = 48_000


class Stretch(NamedTuple):
    """A stretch of audio, and the recogniser's words for it."""

    start: float
    end: float
    text: str


class Judged:
    def __init__(self, file: Path, panel: Panel, kept: Work) -> None:
        self._file, self._panel, self._kept = file, panel, kept

    @cached_property
    def samples(self) -> Floats:
        return resample_for_judges(self._blocks(), _WIDE_RATE, RATE)

    def _blocks(self) -> Iterator[Floats]:
        count = 0
        for block in blocks(self._file, _WIDE_RATE):
            if (count := count + len(block)) > MOST_SECONDS * _WIDE_RATE:
                raise InputError(
                    f"{self._file}: longer than the limit of {MOST_SECONDS // 3600} hours; split it"
                )
            yield block

    @cached_property
    def _fingerprint(self) -> str:
        try:
            return checksum(self._file)
        except OSError as error:
            raise InputError(f"{self._file}: cannot be read ({error.strerror}); check its rights") from None

    def key(self, measure: str, *details: object) -> object:
        return self._fingerprint, measure, dated(self._panel.names[measure]), *details

    def transcript(
        self, language: Language, start: float = 0.0, end: float | None = None, most: float = WINDOW_SECONDS
    ) -> list[Stretch]:
        def listen() -> list[Stretch]:
            pieces = cut_at_pauses(self.samples[round(start * RATE) : end and round(end * RATE)], most)
            edges = pairwise(accumulate((len(piece) / RATE for piece in pieces), initial=start))
            texts = self._panel.transcribe(pieces, language)
            return [Stretch(*edge, text) for edge, text in zip(edges, texts, strict=True)]

        return [
            Stretch(*each) for each in self._kept.get(self.key("errors", language, start, end, most), listen)
        ]

    def mos(self) -> list[float]:
        return list(np.array(self._kept.get(self.key("mos"), lambda: self._panel.mos(self.samples)), float))

    def voices(self) -> list[list[float] | None]:
        return self._kept.get(self.key("similarity"), lambda: self._panel.voices(self.samples))
