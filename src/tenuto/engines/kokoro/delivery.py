"""The default delivery, as edits to a finished plan. Left alone, Kokoro lets every question fall, and runs through
brackets, dashes and some of Mandarin's commas."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tenuto.engines.kokoro.breaks import open_breaks
from tenuto.engines.kokoro.frames import Frames
from tenuto.engines.kokoro.phrase import Phrase
from tenuto.engines.kokoro.prosody import direct
from tenuto.script import NO_MARK, PLAIN, Mark, Unit

_PAUSE_FRAMES = 7  # the least, at the normal rate
_SILENT_ENERGY = -9.0
_DECAY_STEPS, _ONSET_STEPS = 5, 2  # of the energy, into a pause and out of it
_ASIDE = Mark(pitch=-1.5)
# Semitones over the usual pitch, which a question has reached when it starts to fade. Mandarin's tones range wider.
_ENGLISH_TOP, _MANDARIN_TOP = 5.0, 6.5
_PARTICLE_FRAMES = 8
_MAX_LIFT = 10.0
_FADED = 1.5  # energy under a word's peak, beyond which its pitch is hardly heard
_MIN_RISE_STEPS, _EASE_STEPS = 14, 6


def deliver(
    phrase: Phrase, units: Sequence[Unit], plan_alone: Callable[[Sequence[Unit]], Phrase], rate: float
) -> Phrase:
    if all(unit.delivery == PLAIN for unit in units):
        return phrase
    stops = [at for at, unit in enumerate(units[:-1]) if unit.delivery.stops and unit.mark.pause is None]
    # At a comma the plan already closes the phrase, and lacks only the silence. That needs no second plan.
    breaks = {at: Mark(pause=1.0) for at in stops if not set(units[at].after) & set(",;:")}
    phrase = open_breaks(phrase, _marked(units, breaks), plan_alone)
    phrase = _with_silences(phrase, stops, round(_PAUSE_FRAMES / rate))
    if asides := {at: _ASIDE for at, unit in enumerate(units) if unit.delivery.aside}:
        phrase = direct(phrase, _marked(units, asides))
    for at, unit in enumerate(units):
        if unit.delivery.rises and not unit.mark.contour:
            is_particle = unit.pinyin.endswith("5")
            phrase = _risen(_with_full_particle(phrase, units, at) if is_particle else phrase, unit, at)
    return phrase


def _marked(units: Sequence[Unit], marks: dict[int, Mark]) -> list[Unit]:
    return [replace(unit, mark=marks.get(at, NO_MARK)) for at, unit in enumerate(units)]


def _with_silences(phrase: Phrase, stops: Sequence[int], least: int) -> Phrase:
    """Holds the quietest frame after each of these units, and silences it."""
    short = [at for at in stops if phrase.spans[at + 1, 0] - phrase.spans[at, 1] < least]
    if not short:
        return phrase
    levels, lengths = phrase.frames.energy.reshape(-1, 2).mean(axis=1), np.ones(len(phrase.frames))
    spans, held = phrase.spans.copy(), []
    for at in short:
        end, start = spans[at, 1], spans[at + 1, 0]
        first = max(int(spans[at, 0]) + 1, round(end) - 1)
        if not len(near := levels[first : min(round(start) + 1, int(spans[at + 1, 1]) - 1)]):
            continue
        frame = first + int(near.argmin())
        spans[at, 1], spans[at + 1, 0] = min(end, frame), max(start, frame + 1)
        lengths[frame] += max(0, least - round(spans[at + 1, 0] - spans[at, 1]))
        held.append(frame)
    phrase = replace(phrase, spans=spans).retime(lengths)
    edges, steps = 2 * np.append(0, np.cumsum(lengths)), np.arange(len(phrase.frames.energy))
    dips = np.zeros(len(steps))
    for start, end in (edges[frame : frame + 2] for frame in held):
        dips += np.interp(
            steps, [start - _DECAY_STEPS, start + 1, end - 2, end + _ONSET_STEPS - 1], [0, 1, 1, 0]
        )
    hush, frames = dips.clip(max=1).astype(np.float32), phrase.frames
    energy = frames.energy + hush**2 * (np.minimum(frames.energy, _SILENT_ENERGY) - frames.energy)
    return replace(
        phrase, frames=Frames(frames.content, frames.pitch * (hush < 1), energy.astype(np.float32))
    )


def _with_full_particle(phrase: Phrase, units: Sequence[Unit], at: int) -> Phrase:
    """Kokoro lets a closing 吗 fade into breath, on which no rise could be heard."""
    length = float(np.clip(_PARTICLE_FRAMES / np.ptp(phrase.spans[at]), 1, 2))
    phrase = direct(phrase, _marked(units, {at: Mark(length=length)}))
    frames, (start, end) = phrase.frames, (2 * phrase.spans[at]).round().astype(int)
    voiced = frames.voiced()
    if not voiced[start:end].any():
        return phrase
    sung = np.arange(start + voiced[start:end].argmax(), end)
    pitch, energy = frames.pitch.copy(), frames.energy.copy()
    pitch[sung] = np.where(voiced[sung], pitch[sung], pitch[sung[0]])
    energy[sung] = np.maximum(energy[sung], np.median(energy[voiced]) - np.linspace(0, 1, len(sung)) ** 4 * 3)
    return replace(phrase, frames=Frames(frames.content, pitch, energy))


def _risen(phrase: Phrase, unit: Unit, at: int) -> Phrase:
    """A contour mark would not do: it glides by a fixed amount, and is highest where the voice has died away."""
    frames, (start, end) = phrase.frames, (2 * phrase.spans[at]).round().astype(int)
    voiced, steps = np.flatnonzero(frames.voiced()), np.arange(len(frames.pitch))
    if not len(own := voiced[(voiced >= start) & (voiced < end)]):
        return phrase
    # The last word's fall is about to go, so it does not count towards the usual pitch.
    usual = np.median(frames.pitch[voiced[voiced <= own[0]]])
    tune = 12 * np.log2(frames.pitch.clip(60) / usual)
    top = own[frames.energy[own] > frames.energy[own].max() - _FADED][-1]
    if unit.pinyin:
        first, top = own[0], min(top, own[len(own) // 2])  # the sound dies before the plan does
    else:  # from the last stressed vowel; a short word shares its rise with the one before
        onsets = start + np.flatnonzero(np.diff(np.repeat(phrase.stressed, 2)[start:end], prepend=False))[::2]
        first = min(onsets[-1] if len(onsets) else start, voiced[voiced <= top][-_MIN_RISE_STEPS:][0])
    sung = voiced[(voiced >= first) & (voiced < end)]
    progress = np.interp(sung, [sung[0], top + 0.1, top + _MIN_RISE_STEPS], [0, 1, 1.2])
    if unit.pinyin.endswith(tuple("1234")):  # a tone keeps its shape, and is lifted and tilted
        shift = np.clip(_MANDARIN_TOP - tune[own[own >= top]].mean(), 0, _MAX_LIFT) * (0.5 + progress / 2)
    else:
        foot = np.clip(np.median(tune[sung[:4]]), -2, 0)
        shift = foot + ((_MANDARIN_TOP if unit.pinyin else _ENGLISH_TOP) - foot) * progress**1.3 - tune[sung]
    last = max(end if at + 1 < len(phrase.spans) else len(steps), sung[-1] + 1)
    places = [sung[0] - _EASE_STEPS, *sung, last, last + _EASE_STEPS]
    return replace(phrase, frames=frames.shift_pitch(np.interp(steps, places, [0, *shift, shift[-1], 0])))
