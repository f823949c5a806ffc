"""Turns an engine's takes into what is heard: one level, marked volumes and pauses, and no clipping."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tenuto.audio.levels import limit
from tenuto.narration.chunks import Step
from tenuto.narration.context import carried_into
from tenuto.narration.engine import Take
from tenuto.narration.levelling import level
from tenuto.narration.shaping import with_pauses, with_volume


def finished(
    takes: Iterable[tuple[Step, Take]], sample_rate: int, levelled: bool
) -> Iterator[tuple[Step, Take]]:
    """The pause after a step's last unit is left to the timeline."""
    left_db: dict[str | None, float] = {}  # by voice
    last_voice = None
    for step, made in takes:
        take = made
        if levelled:
            carried = carried_into(step, left_db, last_voice)
            samples, left_db[step.voice] = level(take.samples, sample_rate, carried, _stretches(step, take))
            take, last_voice = replace(take, samples=samples), step.voice
        take = with_volume(take, step.units, sample_rate)
        take = with_pauses(replace(take, samples=limit(take.samples, sample_rate)), step.units, sample_rate)
        yield step, replace(take, fault=made.fault)


def _stretches(step: Step, take: Take) -> list[tuple[int, int, float]]:
    factors = (unit.mark.length / unit.mark.rate for unit in step.units)
    return [(*span, factor) for span, factor in zip(take.spans, factors, strict=True) if factor != 1]
