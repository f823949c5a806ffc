"""An aligner that warps the recording onto a plain reading of its text, whose times are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import cast

import numpy as np

from tenuto import engines, language
from tenuto.analysis.contours import Contours, contours_of
from tenuto.analysis.prosody.dtw import Match, match
from tenuto.analysis.prosody.reference import Reference, ReferenceReader
from tenuto.analysis.values import RATE, Alignment, Clip, Rejected
from tenuto.audio.bands import STEPS_A_SECOND, colour
from tenuto.engines.kokoro.engine import Kokoro
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL
from tenuto.engines.kokoro.voices import Voice, find_voice, one_of_each_kind

_NEAR_SEMITONES = 4.0  # further in pitch than the nearest voice
_NEAR_DB = 3.6  # between mean spectra
_AKIN = 0.48  # the misfit under which the speaker may be one of the other voices
_SAME, _UNRELATED = 0.25, 0.75  # the misfits at which confidence is 1 and 0


@dataclass(frozen=True)
class Comparison:
    clip: Clip
    heard: Contours
    reader: ReferenceReader
    reading: Reference
    match: Match


class Warping:
    """`voices` are the Kokoro voices that may give the plain reading; by default, a woman and a man of each accent."""

    def __init__(self, voices: Sequence[str] | None = None, model: str | None = None) -> None:
        self._voices = [find_voice(name, model or DEFAULT_MODEL) for name in voices or ()]
        self._model = model
        self._kokoro: Kokoro | None = None
        self._reader = cache(lambda voice: ReferenceReader(self._loaded(), voice))
        self._last: Comparison | None = None

    def align(self, clip: Clip) -> Alignment:
        found = self.compare(clip).match
        confidence = (_UNRELATED - found.misfits) / (_UNRELATED - _SAME)
        return Alignment(found.edges / STEPS_A_SECOND, confidence.clip(0, 1))

    def compare(self, clip: Clip) -> Comparison:
        """The clip beside the plain reading that fits it best. The last is kept, for measuring after aligning."""
        found = self._last if self._last and self._last.clip is clip else self._compared(clip)
        self._last = found
        return found

    def _compared(self, clip: Clip) -> Comparison:
        if len(clip.samples) < RATE // 10 or np.isnan((heard := contours_of(clip.samples)).pitch_hz).all():
            raise Rejected("no voice is heard")
        first, *others = self._candidates(clip, heard)
        tried, own = [self._beside(clip, heard, first)], colour(heard.bands_db, heard.energy_db)

        def apart(voice: Voice) -> float:
            return float((own - self._reader(voice).sketcher.colour).std())

        # Each more costs a reading, so another is tried only if it sounds much the same.
        near = max(_NEAR_DB, apart(first) if tried[0].match.misfit < _AKIN else 0)
        tried += [self._beside(clip, heard, voice) for voice in others if apart(voice) < near]
        return min(tried, key=lambda each: each.match.misfit)

    def _beside(self, clip: Clip, heard: Contours, voice: Voice) -> Comparison:
        reading = self._reader(voice).read(clip.script)
        found = match(heard, reading.contours, reading.spans)
        return Comparison(clip, heard, self._reader(voice), reading, found)

    def _candidates(self, clip: Clip, heard: Contours) -> list[Voice]:
        """Those near in pitch, the likeliest first."""
        spoken, pitch_hz = language.detect(clip.script), np.nanmedian(heard.pitch_hz)
        voices = self._voices or [voice for voice in one_of_each_kind().values() if voice.language == spoken]
        apart = {voice: abs(12 * np.log2(self._loaded().usual_hz(voice) / pitch_hz)) for voice in voices}
        near = [voice for voice in voices if apart[voice] <= min(apart.values()) + _NEAR_SEMITONES]
        return sorted(near, key=lambda voice: (voice.british, apart[voice]))

    def _loaded(self) -> Kokoro:
        self._kokoro = self._kokoro or cast(Kokoro, engines.load("kokoro", self._model, "cpu"))
        return self._kokoro
