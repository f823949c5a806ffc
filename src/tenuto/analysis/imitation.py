"""Marks that make Kokoro say a text as a guide recording does, in its own voice's range."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tenuto import language
from tenuto.analysis.aligners.pair import Aligners
from tenuto.analysis.prosody.deviations import Departures, Prosody, Values, median
from tenuto.analysis.prosody.dtw_aligner import Warping
from tenuto.analysis.prosody.reference import with_units
from tenuto.analysis.segmentation.segmenter import pieces
from tenuto.analysis.values import MAX_CLIP_SECONDS, RATE, Alignment, Clip, Rejected, Segment
from tenuto.audio.bands import STEPS_A_SECOND
from tenuto.audio.decoding import decode
from tenuto.audio.levels import eased_steps
from tenuto.engines.kokoro.prosody import direct
from tenuto.engines.kokoro.voices import default_voice
from tenuto.errors import InputError
from tenuto.marks import attributes
from tenuto.narrator import Narrator
from tenuto.runtime.progress import bar
from tenuto.script import PLAIN, Mark, Script

# The limits of each mark.
_PITCH, _VOLUME, _LENGTH, _RATE, _PAUSE = (-9, 9), (-9, 9), (0.5, 3), (0.5, 2), (0, 30)
_GLIDES = (-9.0, -6.0, -3.0, -0.5, 2.0, 4.0, 7.0)  # semitones
_MIN_GLIDE_STEPS, _EASE_STEPS = 8, 6
_WORTH_SEMITONES = 0.4  # by which a glide must bring a unit's tune nearer


def imitate(
    text: str | Script,
    recording: str | os.PathLike[str],
    voice: str | os.PathLike[str] | None = None,
    *,
    model: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> Script:
    """The text, marked so that `Narrator(voice)` takes the timing, tune, stresses and pauses of a reading of it.

    Its own marks apply on top of these. Speech in the recording that is not in the text is passed over.
    """
    script = _without_delivery(Narrator(voice, model=model).read(text))
    prosody = _prosody(_name(voice, script), os.fspath(model) if model else None)
    aligners, marks, left = Aligners(), list[Mark](), None
    units = [unit for sentence in script.sentences() for unit in sentence.units]
    try:
        with bar("Listening to the guide", len(units), progress) as drawn:
            for clip, piece in _clips(script, recording, aligners):
                if clip is None:
                    left = None
                    continue
                found = prosody.departures(clip, _widest(*aligners.opinions(clip, piece=piece)))
                times = found.match.edges / STEPS_A_SECOND + (piece.start if piece else 0)
                if left is not None:
                    marks[-1] = replace(marks[-1], pause=_within(times[0, 0] - left, _PAUSE))
                marks += _marks(found)
                left = times[-1, 1]
                drawn.update(len(times))
    except Rejected as reason:
        raise InputError(
            f"{recording} cannot guide {script.source} from {units[len(marks)].place}: {reason}; "
            "give a clear recording of these very words"
        ) from None
    return _with_marks(script, marks)


def plan_like(clip: Clip, alignment: Alignment, voice: str | None = None) -> Script:
    """The clip's script with the marks that `imitate` would give it. Nothing is rendered."""
    clip = replace(clip, script=_without_delivery(clip.script))
    return _with_marks(
        clip.script, _marks(_prosody(_name(voice, clip.script), None).departures(clip, alignment))
    )


def _without_delivery(script: Script) -> Script:
    """The guide has the last word on where the voice rises and stops."""
    units = (unit for sentence in script.sentences() for unit in sentence.units)
    return with_units(script, (replace(unit, delivery=PLAIN) for unit in units))


@lru_cache(4)
def _prosody(voice: str, model: str | None) -> Prosody:
    return Prosody(Warping([voice], model))


def _name(voice: str | os.PathLike[str] | None, script: Script) -> str:
    return os.fspath(voice) if voice else default_voice(language.detect(script)).name


def _clips(
    script: Script, recording: str | os.PathLike[str], aligners: Aligners
) -> Iterator[tuple[Clip | None, Segment | None]]:
    """There is no clip for speech that is not in the text."""
    opening = decode(recording, RATE, end=MAX_CLIP_SECONDS + 1)
    if len(opening) <= MAX_CLIP_SECONDS * RATE:
        yield Clip(opening, script), None
        return
    for piece in pieces(recording, script, aligners):
        if piece.script and piece.reason:
            raise Rejected(f"{piece.reason} (at {piece.start:.0f} s)")
        clip = Clip(decode(recording, RATE, piece.start, piece.end), piece.script) if piece.script else None
        yield clip, piece


def _widest(first: Alignment, second: Alignment) -> Alignment:
    """Where the aligners disagree the warp decides, since a guide cannot be dropped as a corpus's clip can."""
    both = np.stack([first.times, second.times])
    return replace(first, times=np.column_stack([both[..., 0].min(axis=0), both[..., 1].max(axis=0)]))


def _marks(found: Departures) -> list[Mark]:
    """Their pitch still holds the distance between the two voices."""
    glides = _glides(found)
    steps = found.pitch_steps - _glide_shift(found, glides)
    pitch = np.array([median(steps[start:end], 2) for start, end in found.match.spans])
    known = np.flatnonzero(~np.isnan(pitch))
    pitch = np.interp(np.arange(len(pitch)), known, pitch[known]) if len(known) else pitch
    rates = [_within(rate, _RATE) for rate in found.rates]
    lengths = found.length(gathered=True, doubt=0) * rates / found.rates
    volume = found.local(found.volume)
    gaps = (found.match.edges[1:, 0] - found.match.edges[:-1, 1]) / STEPS_A_SECOND
    # A pause of nothing takes out one that the plain reading would make.
    pauses = [
        _within(gap, _PAUSE) if gap or own else None
        for gap, own in zip(gaps, found.reading.pauses[:-1], strict=True)
    ]
    return [
        Mark(
            pitch=float(pitch[index]),
            volume=_within(volume[index], _VOLUME),
            length=_within(lengths[index], _LENGTH),
            rate=rates[index],
            pause=pause,
            contour=float(glides[index]),
        )
        for index, pause in enumerate([*pauses, None])
    ]


def _glides(found: Departures) -> Values:
    """For each unit, the contour mark that brings its tune nearest to the guide's, if any is worth having."""
    spans, apart = found.match.spans, median(found.pitch)
    # The ease from one pitch mark to the next is not a glide.
    unexplained = found.pitch_steps - eased_steps(
        spans, np.nan_to_num(found.pitch - apart), len(found.pitch_steps), _EASE_STEPS
    )

    def errors(shift: NDArray[np.float64] | float) -> Values:
        steps = unexplained - shift
        tunes = (steps[start:end] for start, end in spans)
        return np.array([np.nanstd(t) if np.isfinite(t).sum() >= _MIN_GLIDE_STEPS else 0.0 for t in tunes])

    glides, least = np.zeros(len(spans)), errors(0.0) - _WORTH_SEMITONES
    for parity in (0, 1):  # a glide reaches into the units beside it, so they are tried in turn
        tried = np.arange(len(spans)) % 2 == parity
        for glide in _GLIDES:
            error = errors(_glide_shift(found, glide * tried))
            better = tried & (error < least)
            glides[better], least[better] = glide, error[better]
    return glides


def _glide_shift(found: Departures, glides: Values) -> NDArray[np.float64]:
    """Semitones by which these contour marks would move the reading, at each step of the recording."""
    marks = [Mark(contour=glide) for glide in glides]
    ratios = [
        direct(part.phrase, part.mark_units(marks)).frames.pitch.clip(1) / part.phrase.frames.pitch.clip(1)
        for part in found.reading.parts
    ]
    return 12 * np.log2(np.concatenate(ratios, dtype=np.float64))[found.match.steps]


def _with_marks(script: Script, marks: Sequence[Mark]) -> Script:
    pitch = np.array([mark.pitch for mark in marks])
    pitch = np.nan_to_num(pitch - median(pitch))
    units = (unit for sentence in script.sentences() for unit in sentence.units)
    return with_units(
        script,
        (
            replace(unit, mark=attributes.combine(replace(mark, pitch=_within(own, _PITCH)), unit.mark))
            for unit, mark, own in zip(units, marks, pitch, strict=True)
        ),
    )


def _within(amount: float, limits: tuple[float, float]) -> float:
    return round(float(np.clip(amount, *limits)), 3)
