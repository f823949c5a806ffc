"""Post-processing, for any engine: one level, marked whispers, volumes and pauses, and no clipping.

Each take is eased from the level at which the last one ended. Volume and pauses act on the sound itself, and so
are exact. A long first take gets its opening's level from the opening alone, so that this can be sent ahead.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tenuto.audio.levels import fade, limit, loudest_so_far, with_gain
from tenuto.audio.samples import Floats
from tenuto.narration.chunks import Part, Step
from tenuto.narration.context import carry_into
from tenuto.narration.engine import OPENING_SECONDS, Opening, Take
from tenuto.narration.whisper import with_whisper
from tenuto.script import Unit

TARGET_DB = -24.0  # of voiced sound; leaves room for a word marked louder
_HOPS_A_SECOND = 100
_OPENING_HOPS = OPENING_SECONDS * _HOPS_A_SECOND - 2  # less what a hop's window sees ahead
_EASING = 0.7  # the share of the jump that is removed
_MAX_DB = 3.5
_FADE_SECONDS = 3.0  # of voiced sound, over which the easing dies away
_OPENING_DB = 1.0  # by which a sentence's first voiced second is usually louder than the whole
_EASE_SECONDS = 0.03  # into and out of a marked volume
_PAUSE_FADE_SECONDS = 0.015  # on each side of a pause


def postprocess(
    takes: Iterable[tuple[Step, Take]], sample_rate: int, levelled: bool
) -> Iterator[tuple[Step, Take]]:
    """The pause after a step's last unit is left to the timeline."""
    left_db: dict[Part, float] = {}
    last_part = None
    for step, made in takes:
        take = made
        if levelled:
            carried = carry_into(step, left_db, last_part)
            samples, left_db[step.part] = level(
                take.samples, sample_rate, carried, _stretches(step, take), step.is_long_start
            )
            take, last_part = replace(take, samples=samples), step.part
        if isinstance(take, Opening):  # it has no marks
            yield step, replace(take, samples=limit(take.samples, sample_rate))
            continue
        take = with_volume(with_whisper(take, step.units, sample_rate), step.units, sample_rate)
        take = with_pauses(replace(take, samples=limit(take.samples, sample_rate)), step.units, sample_rate)
        yield step, replace(take, fault=made.fault)


def _stretches(step: Step, take: Take) -> list[tuple[int, int, float]]:
    factors = (unit.mark.length / unit.mark.rate for unit in step.units)
    return [(*span, factor) for span, factor in zip(take.spans, factors, strict=False) if factor != 1]


def level(
    samples: Floats,
    sample_rate: int,
    left_db: float | None,
    stretches: Sequence[tuple[int, int, float]] = (),
    opens: bool = False,
) -> tuple[Floats, float]:
    """Also gives the level at which this take ends, before easing, so that it depends on no earlier take.

    `stretches` are the start, end and factor of words whose length was marked. They count as they would have
    unmarked, or drawing out one quiet word would make all the others louder.
    """
    hop = sample_rate // _HOPS_A_SECOND
    voiced, levels = _voiced_levels(samples, hop)
    weights = np.ones(len(voiced))
    for start, end, factor in stretches:
        weights[slice(*np.searchsorted(voiced * hop, [start, end]))] = 1 / factor
    counted = np.searchsorted(np.cumsum(weights), np.arange(min(0.5, weights[0]), weights.sum() + 1e-9))
    voiced, levels = voiced.take(counted, mode="clip"), levels.take(counted, mode="clip")
    heard = levels - _loudness(levels)
    easing = np.zeros(len(voiced))
    if left_db is not None:
        jump = np.clip(_EASING * (left_db - _loudness(heard[:_HOPS_A_SECOND])), -_MAX_DB, _MAX_DB)
        reach = min(len(voiced), _FADE_SECONDS * _HOPS_A_SECOND)
        easing = jump * np.cos(np.minimum(np.arange(len(voiced)) / reach, 1) * np.pi / 2) ** 2
    gains_db = TARGET_DB - _loudness(levels + easing) + easing
    if opens and len(first := levels[voiced < _OPENING_HOPS][:_HOPS_A_SECOND]):
        late = np.searchsorted(voiced, _OPENING_HOPS)
        share = np.sin(((np.arange(len(voiced)) - late) / _HOPS_A_SECOND / 2).clip(0, 1) * np.pi / 2) ** 2
        gains_db = (1 - share) * (TARGET_DB + _OPENING_DB - _loudness(first)) + share * gains_db
    levelled = samples * np.interp(np.arange(len(samples)), voiced * hop, 10 ** (gains_db / 20))
    return levelled.astype(np.float32), _loudness(heard[-_HOPS_A_SECOND:])


def _loudness(levels_db: NDArray[np.floating]) -> float:
    """The mean on the ear's scale, where loudness goes as amplitude to the power 0.6."""
    return float(20 / 0.6 * np.log10(np.mean(10 ** (0.6 * levels_db / 20))))


def _voiced_levels(samples: Floats, hop: int) -> tuple[NDArray[np.int64], Floats]:
    """Which hops are voiced, and their levels. Hiss and silence would make the level follow the spelling."""
    window = np.hanning(4 * hop).astype(np.float32)
    frames = sliding_window_view(np.pad(samples, 2 * hop), 4 * hop)[::hop] * window
    power = np.einsum("ij,ij->i", frames, frames) / np.square(window).sum() + 1e-12
    # Voice repeats itself within 2 to 15 ms. A quarter of the sample rate is enough to see that.
    coarse = np.vstack([sum(x[..., at::4] for at in range(4)) for x in (frames, window)])
    echoes = np.fft.irfft(np.abs(np.fft.rfft(coarse, 2 * hop)) ** 2)[:, : hop * 3 // 8]
    echoes /= echoes[:, :1] + 1e-12
    periodic = (echoes[:-1] / echoes[-1])[:, hop // 20 :].max(axis=1) > 0.5
    audible = power > loudest_so_far(power, _OPENING_HOPS) / 1000
    (voiced,) = np.nonzero(audible & periodic if (audible & periodic).any() else audible)
    return voiced, 10 * np.log10(power[voiced])


def with_volume(take: Take, units: Sequence[Unit], sample_rate: int) -> Take:
    levels = [unit.mark.volume for unit in units]
    return Take(
        with_gain(take.samples, np.array(take.spans), levels, _EASE_SECONDS * sample_rate), take.spans
    )


def with_pauses(take: Take, units: Sequence[Unit], sample_rate: int) -> Take:
    """Make the silence after each unit that has a pause just that long. The timeline adds the last unit's."""
    samples, spans = take.samples, np.array(take.spans)
    parts, done, opening = [], 0, 0
    for index, unit in enumerate(units):
        is_last = index + 1 == len(units)
        end, start = take.spans[index][1], len(samples) if is_last else take.spans[index + 1][0]
        if unit.mark.pause is None or (unit.mark.pause == 0 and start == end):
            continue
        wanted = round(unit.mark.pause * sample_rate)
        # The fades lie in the old silence where there is room, and else in the very ends of the words.
        edge = round(_PAUSE_FADE_SECONDS * sample_rate) if wanted else sample_rate // 500
        kept = min(edge, wanted // 2, (start - end) // 2)
        parts.append(fade(samples[done : end + kept], opening, edge))
        if is_last:
            break
        parts.append(np.zeros(wanted - 2 * kept, np.float32))
        spans[index + 1 :] += wanted - (start - end)
        done, opening = start - kept, edge
    else:
        parts.append(fade(samples[done:], opening, 0))
    return Take(np.concatenate(parts), tuple(map(tuple, spans.tolist())))
