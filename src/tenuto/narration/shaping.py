"""The marks that act on the sound itself, and so are exact for any engine: volume and pauses."""

from collections.abc import Sequence

import numpy as np

from tenuto.audio.levels import fade, with_gain
from tenuto.narration.engine import Take
from tenuto.script import Unit

_EASE_SECONDS = 0.03
_FADE_SECONDS = 0.015  # on each side of a pause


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
        edge = round(_FADE_SECONDS * sample_rate) if wanted else sample_rate // 500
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
