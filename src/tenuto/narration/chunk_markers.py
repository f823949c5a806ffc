"""Marks for an engine that has learned prosody markers, or none: each becomes the nearest marker, or is refused."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tenuto.errors import InputError
from tenuto.marks import markers
from tenuto.narration.chunks import Step
from tenuto.narration.engine import Chunk, ChunkMarkers, Engine
from tenuto.script import Language, Mark, Unit

_RATE_MEND = "leave the rate at 1, or fine-tune it on such speech with `tenuto train`"


def main_language(units: Sequence[Unit]) -> Language:
    """The one in which a learned engine is given the whole chunk."""
    return "zh" if 2 * sum(bool(unit.pinyin) for unit in units) >= len(units) else "en"


def check_markers(step: Step, engine: Engine[Any, Any], rate: float, source: str) -> Step:
    """The step as `to_markers` gives it, with its cues, if the engine can say it."""
    whole = markers.nearest_rate(rate)
    if rate != 1 and not engine.rates:
        raise InputError(f"this model was not taught rates; {_RATE_MEND}")
    if whole != 1 and whole not in engine.rates:
        raise _untaught(whole, "--rate")
    step, cues = to_markers(step, engine.trained_markers or "", rate, source, bool(engine.rates))
    if cues.rate != 1 and cues.rate not in engine.rates:
        raise _untaught(cues.rate, f"{source}, {step.units[0].place}")
    try:
        engine.check(Chunk(step.units, cues=cues))
    except InputError as error:
        raise InputError(f"{source}, {error}") from error
    return replace(step, cues=cues)


def to_markers(
    step: Step, alphabet: str, rate: float, source: str, prompted: bool = True
) -> tuple[Step, ChunkMarkers]:
    """The step keeps only the marks that no marker stands for, such as pauses that the loop can make."""
    rates = {markers.nearest_rate(rate * unit.mark.rate) for unit in step.units}
    # A rate prompt covers a whole chunk. On part of one, the nearest thing to a rate is a length.
    partial = len(rates) > 1 or not prompted
    whole = markers.nearest_rate(rate) if partial else rates.pop()
    units, symbols = [], []
    for index, unit in enumerate(step.units):
        wanted = markers.nearest(
            replace(unit.mark, length=unit.mark.length / (unit.mark.rate if partial else 1))
        )
        pause = wanted[-1:] if wanted[-1:] in markers.PAUSES else ""
        learned = pause and pause in alphabet and index + 1 < len(step.units)
        symbols.append(wanted if learned else wanted.removesuffix(pause))
        if not set(symbols[-1]) <= set(alphabet):
            raise _refusal(unit, source)
        kept = Mark(voice=unit.mark.voice, speaker=unit.mark.speaker, whisper=unit.mark.whisper)
        units.append(replace(unit, mark=replace(kept, pause=None if learned else unit.mark.pause)))
    return replace(step, units=tuple(units)), ChunkMarkers(whole, tuple(symbols))


def _untaught(rate: float, place: str) -> InputError:
    return InputError(f"{place}: this model was not taught the rate {markers.RATES[rate][0]!r}; {_RATE_MEND}")


def _refusal(unit: Unit, source: str) -> InputError:
    return InputError(
        f"{source}, {unit.place}: this model was not taught the marker that the mark on {unit.text!r} needs; "
        "keep only pauses, use the kokoro engine, or fine-tune it with `tenuto train`"
    )
