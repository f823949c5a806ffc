"""From a clip and its text to times that two aligners agree on."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from tenuto.analysis import textgrid
from tenuto.analysis.aligners.fusion import fuse
from tenuto.analysis.aligners.sphinx import Sphinx
from tenuto.analysis.aligners.transcript_check import Recogniser, check, hear
from tenuto.analysis.prosody.dtw_aligner import Warping
from tenuto.analysis.silences import has_speech, silences, snap_to_silences
from tenuto.analysis.values import MAX_CLIP_SECONDS, RATE, Alignment, Clip, Rejected, Segment
from tenuto.errors import InputError
from tenuto.language import detect
from tenuto.script import Language

_MIN_SECONDS = 0.1  # seconds
_FASTEST = 15  # units a second
_ENGLISH_CTC = "facebook/wav2vec2-base-960h"
_WHISPER = "whisper"
_SURE_FIT = 0.55  # of the time warp, in its worst unit


@dataclass(frozen=True)
class Settings:
    """Stand-ins for the HMM (`first`) and for wav2vec2 or Whisper (`second`).

    Each is "textgrid" for the file beside the recording, a folder of TextGrids, or a CTC model's hub name or folder.
    """

    first: str | None = None
    second: str | None = None


class Aligners:
    """Each model is loaded when it is first needed, and kept. One thread at a time may use it."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._models: dict[str, Recogniser] = {}
        self.warping = Warping()
        self._intervals = lru_cache(2)(textgrid.read)  # a chapter's grid serves all its pieces

    def align(self, clip: Clip, audio: Path | None = None, piece: Segment | None = None) -> Alignment:
        """Raises `Rejected`. TextGrids are found from `audio`; `piece` is given if the clip is cut from it."""
        return self.reconcile(clip, *self.opinions(clip, audio, piece))

    def reconcile(self, clip: Clip, first: Alignment, second: Alignment) -> Alignment:
        """If the built-in pair disagree, a time warp may take the place of either, under the same rule."""
        try:
            return fuse(first, second, clip.units)
        except Rejected:
            if self._settings != Settings():  # stand-ins were chosen to have their say
                raise
            for other in (second, first):
                with suppress(Rejected):
                    warped = self.warping.align(clip)
                    quiet = silences(clip.samples, [other.times, warped.times])
                    return fuse(
                        replace(warped, times=snap_to_silences(warped.times, quiet)), other, clip.units
                    )
            raise

    def opinions(
        self, clip: Clip, audio: Path | None = None, piece: Segment | None = None
    ) -> tuple[Alignment, Alignment]:
        """Each aligner's own times, once the text has been found to be what is said."""
        _check_clip(clip)
        language, first, second = detect(clip.script), self._settings.first, self._settings.second
        given = [
            self._from_grid(name, clip, audio, piece) if textgrid.names_grids(name) else None
            for name in (first, second)
        ]
        other = given[1]
        if other is None:
            listener = self.listener(language)
            hearing = piece.hearing if piece and piece.hearing else hear(listener, clip.samples)
            check(clip.units, hearing.units, language, lambda: self._is_plainly_said(clip))
            other = listener.align(clip.samples, clip.units, hearing.frames)
        one = given[0] or (self._model(first).align if first else self._sphinx.alignment)(
            clip.samples, clip.units
        )
        if one is None:
            raise Rejected("the HMM aligner cannot fit the text to the recording")
        quiet = silences(clip.samples, [one.times, other.times])
        return (
            given[0] or replace(one, times=snap_to_silences(one.times, quiet)),
            given[1] or replace(other, times=snap_to_silences(other.times, quiet)),
        )

    def listener(self, language: Language) -> Recogniser:
        """The model that checks transcripts and cuts chapters."""
        name = self._settings.second
        return self._model(
            name
            if name and not textgrid.names_grids(name)
            else _WHISPER
            if language == "zh"
            else _ENGLISH_CTC
        )

    def _is_plainly_said(self, clip: Clip) -> bool:
        """Only a voice much like a built-in one ever fits this well, and then only if it says these words."""
        return bool(self.warping.align(clip).confidence.min() >= _SURE_FIT)

    @cached_property
    def _sphinx(self) -> Sphinx:
        return Sphinx()

    def _model(self, name: str) -> Recogniser:
        if name not in self._models:
            self._models[name] = _loaded(name)
        return self._models[name]

    def _from_grid(self, name: str, clip: Clip, audio: Path | None, piece: Segment | None) -> Alignment:
        if audio is None:
            raise Rejected("a TextGrid is found by the recording's name, and this one has none")
        grid, *others = textgrid.grids_for(name, audio)
        if others:
            raise Rejected(f"both {grid} and {others[0]} have its name; put it in its speaker's subfolder")
        try:
            intervals = self._intervals(grid)
        except InputError as error:
            raise Rejected(str(error)) from error
        offset, duration = piece.start if piece else 0.0, len(clip.samples) / RATE
        within = [each for each in intervals if 0 <= (each[0] + each[1]) / 2 - offset < duration]
        found = textgrid.alignment(within, clip.units)
        return replace(found, times=(found.times - offset).clip(0, duration))


def _loaded(name: str) -> Recogniser:
    if name == _WHISPER:
        from tenuto.analysis.aligners.whisper import Whisper

        return Whisper()
    from tenuto.analysis.aligners.ctc import Ctc

    return Ctc(name)


def _check_clip(clip: Clip) -> None:
    seconds = len(clip.samples) / RATE
    if not _MIN_SECONDS <= seconds <= MAX_CLIP_SECONDS:
        raise Rejected(
            f"the recording lasts {seconds:.2f} s; a clip must last {_MIN_SECONDS} to {MAX_CLIP_SECONDS:.0f} s"
        )
    if not has_speech(clip.samples):
        raise Rejected("the recording is silent, or only steady noise")
    if not clip.units:
        raise Rejected("there is nothing to say in the text")
    if len(clip.units) > _FASTEST * seconds:
        raise Rejected("the text is too long for the recording")
