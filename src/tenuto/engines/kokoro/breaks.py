"""Opens a real break wherever a pause is marked inside a chunk.

A comma would change the tune of the whole sentence, and often brings no silence. Holding one longer brings
a stray vowel. So the words on each side are planned again, as the end of one text and the start of another,
and only the two that touch the pause are taken from those plans.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tenuto.engines.kokoro.phrase import Phrase
from tenuto.engines.kokoro.word_timing import MIN_PAUSE
from tenuto.script import Unit

_CONTEXT = 3  # units planned on each side
_SEAM_STEPS = 6


def open_breaks(
    phrase: Phrase, units: Sequence[Unit], plan_alone: Callable[[Sequence[Unit]], Phrase]
) -> Phrase:
    gaps = phrase.spans[1:, 0] - phrase.spans[:-1, 1]
    paused = [i for i, gap in enumerate(gaps) if units[i].mark.pause and gap < MIN_PAUSE]
    if not paused:
        return phrase
    first, last = max(0, paused[0] - _CONTEXT), min(len(units), paused[-1] + 2 + _CONTEXT)
    cuts = pairwise([first, *(index + 1 for index in paused), last])
    broken = Phrase.join([plan_alone(units[start:end]) for start, end in cuts])
    parts = [_unit_of(phrase, index) for index in range(len(units))]
    taken = {*paused, *(index + 1 for index in paused)}
    for index in taken:
        other = _unit_of(broken, index - first)
        if index and _is_swallowed(parts[index], other) and index in paused:
            ending = units[max(0, index - _CONTEXT) : index + 1]
            other = _unit_of(plan_alone(ending), len(ending) - 1)
        if not _is_swallowed(parts[index], other):
            parts[index] = _in_place_of(parts[index], other)
    whole = Phrase.join(parts)
    starts = 2 * np.cumsum([0, *(len(part.frames) for part in parts)])
    shift = sum(_mend(whole, starts[index]) for index in taken | {index + 1 for index in taken})
    return replace(whole, frames=whole.frames.shift_pitch(shift))


def _unit_of(phrase: Phrase, index: int) -> Phrase:
    """With half of any gap on each side."""
    edges = phrase.spans.ravel()
    start = round(edges[2 * index - 1 : 2 * index + 1].mean()) if index else 0
    end = (
        round(edges[2 * index + 1 : 2 * index + 3].mean())
        if index + 1 < len(phrase.spans)
        else len(phrase.frames)
    )
    return phrase.cut(start, end, slice(index, index + 1))


def _is_swallowed(own: Phrase, other: Phrase) -> bool:
    """Kokoro may whisper or leave out a weak syllable that is a whole text, such as 子 between two pauses."""
    return bool(other.frames.voiced().sum() < own.frames.voiced().sum() / 2)


def _in_place_of(own: Phrase, other: Phrase) -> Phrase:
    """The second plan is of a shorter text, which Kokoro speaks higher and louder."""
    old, new = own.frames, other.frames
    if not old.voiced().any() or not new.voiced().any():
        return other
    # The upper quartile is the body of the word, and not the ending that the break is meant to change.
    (old_pitch, old_energy), (pitch, energy) = (
        np.percentile([each.pitch[each.voiced()], each.energy[each.voiced()]], 75, axis=1)
        for each in (old, new)
    )
    lift = (old_energy - energy) * (new.energy / energy).clip(0, 1)  # silence stays silent
    new = replace(new, energy=(new.energy + lift).astype(np.float32))
    return replace(other, frames=new.shift_pitch(12 * np.log2(old_pitch / pitch)))


def _mend(phrase: Phrase, seam: int) -> np.ndarray:
    """The shift that spreads a step in pitch over both sides of `seam`."""
    pitch = phrase.frames.pitch
    if not 0 < seam < len(pitch) or not phrase.frames.voiced()[seam - 1 : seam + 1].all():
        return np.zeros(len(pitch))
    half = 6 * np.log2(pitch[seam] / pitch[seam - 1])
    return np.interp(
        np.arange(len(pitch)), [seam - _SEAM_STEPS, seam - 1, seam, seam + _SEAM_STEPS], [0, half, -half, 0]
    )
