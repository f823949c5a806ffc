"""Marks as edits to a finished plan, so that the words around them stay as they were."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.levels import eased_steps, with_gain
from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.frames import STEP
from tenuto.engines.kokoro.phrase import Phrase
from tenuto.script import Unit

_EASE_STEPS = 6  # 75 ms: about the fastest that a voice changes pitch
_CONSONANT_SHARE = 0.2  # of a vowel's stretch
_MIN_GLIDE = 12  # steps


def direct(phrase: Phrase, units: Sequence[Unit]) -> Phrase:
    if any(unit.mark.length != 1 or unit.mark.rate != 1 for unit in units):
        phrase = phrase.retime(_frame_lengths(phrase, units))
    semitones = eased_steps(
        2 * phrase.spans, [unit.mark.pitch for unit in units], len(phrase.frames.pitch), _EASE_STEPS
    )
    for index, unit in enumerate(units):
        if unit.mark.contour:
            semitones += _contour(phrase, index, unit)
    return replace(phrase, frames=phrase.frames.shift_pitch(semitones))


def at_unmarked_level(samples: Floats, spans: NDArray[np.int64], units: Sequence[Unit]) -> Floats:
    """The renderer makes a lowered word softer and a raised one louder, which is the volume mark's job."""
    return with_gain(samples, spans, pitch_trims_db(units), _EASE_STEPS * STEP)


def pitch_trims_db(units: Sequence[Unit]) -> NDArray[np.float64]:
    pitch = np.array([unit.mark.pitch for unit in units])
    return -pitch * np.where(pitch < 0, 0.35, 0.15)


def _frame_lengths(phrase: Phrase, units: Sequence[Unit]) -> NDArray[np.float64]:
    lengths = np.ones(len(phrase.frames))
    spans = np.floor(phrase.spans + 0.5).astype(int)
    # A token of one frame is a whole consonant, so shortening takes from the longer ones first.
    spare = 1.15 - 1 / phrase.held
    owed = 0.0
    for index, (unit, (start, end)) in enumerate(zip(units, spans, strict=True)):
        mark, word = unit.mark, slice(start, end)
        if end > start and (mark.length != 1 or mark.rate != 1):
            wanted = (end - start) * mark.length / mark.rate + owed
            # Whole frames, so that the words after it are moved but not resampled.
            total = max(1, round(wanted))
            owed = wanted - total
            give = (
                np.where(phrase.vowel[word], 1, _CONSONANT_SHARE) if mark.length > 1 else np.ones(end - start)
            )
            lengths[word] = _stretched(spare[word] if total < end - start else give, total)
        else:
            owed = 0.0
        if index + 1 < len(units) and mark.rate != 1 and (gap := spans[index + 1, 0] - end) > 0:
            lengths[end : end + gap] = max(1, round(gap / mark.rate)) / gap
    return lengths


def _stretched(give: NDArray[np.floating], total: int) -> NDArray[np.float64]:
    """Frame lengths that add up to `total`, each changed by a factor that grows with its `give`."""
    low, high = -50.0, 50.0
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if np.exp(middle * give, dtype=np.float64).sum() < total else (low, middle)
    lengths = np.exp(high * give, dtype=np.float64)
    return lengths * total / lengths.sum()


def _contour(phrase: Phrase, index: int, unit: Unit) -> NDArray[np.float64]:
    """The shift that makes a unit glide from its last stressed vowel to its end."""
    pitch, voiced = phrase.frames.pitch, phrase.frames.voiced()
    start, end = (2 * phrase.spans[index]).round().astype(int)
    sung = start + np.flatnonzero(voiced[start:end])
    shift = np.zeros(len(pitch))
    if len(sung) < 2:
        return shift
    onsets = start + np.flatnonzero(
        np.diff(np.repeat(phrase.stressed, 2)[start:end].astype(int), prepend=0) > 0
    )
    sung = sung[sung >= min(onsets[-1] if len(onsets) else start, sung[-1] - _MIN_GLIDE)]
    glide = unit.mark.contour * np.linspace(0, 1, len(sung))
    if not unit.pinyin:  # the glide replaces the word's own tune, which in Mandarin would be its tone
        usual, opening = np.median(pitch[voiced]), np.median(pitch[sung[:4]])
        base = min(usual, opening) if unit.mark.contour > 0 else max(usual, opening)
        glide += 12 * np.log2(base / pitch[sung])
    last = end if index + 1 < len(phrase.spans) else len(pitch)
    steps = [sung[0] - _EASE_STEPS, *sung, max(last, sung[-1] + 1), max(last, sung[-1] + 1) + _EASE_STEPS]
    return np.interp(np.arange(len(pitch)), steps, [0, *glide, glide[-1], 0])
