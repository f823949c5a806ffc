"""Brings the pauses that a model made for its markers into their bands."""

from dataclasses import replace

from tenuto.marks.markers import PAUSES
from tenuto.narration.engine import Chunk, Take
from tenuto.narration.postprocess import with_pauses
from tenuto.script import Mark

# Seconds inside each end of a band. The words' own fading makes a pause sound longer than the gap between them.
_LOW_MARGIN, _HIGH_MARGIN = 0.03, 0.05


def fit_pauses(take: Take, chunk: Chunk, sample_rate: int) -> Take:
    """A pause that is well inside its band is left as the model made it."""
    units = [replace(unit, mark=Mark()) for unit in chunk.units]
    for index, symbols in enumerate(chunk.cues.symbols[:-1] if chunk.cues else ()):
        if band := PAUSES.get(symbols[-1:]):
            made = (take.spans[index + 1][0] - take.spans[index][1]) / sample_rate
            wanted = min(max(made, band[0] + _LOW_MARGIN), band[1] - _HIGH_MARGIN)
            if wanted != made:
                units[index] = replace(units[index], mark=Mark(pause=wanted))
    return with_pauses(take, units, sample_rate)
