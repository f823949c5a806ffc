"""A manifest line's recording, as samples or as the marks with which Kokoro would imitate it."""

from functools import cache

import numpy as np

from tenuto import language
from tenuto.analysis import transcripts
from tenuto.analysis.aligners.pair import Aligners
from tenuto.analysis.imitation import plan_like
from tenuto.analysis.values import RATE, Alignment, Clip, Rejected
from tenuto.audio.decoding import decode
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.manifest import Entry
from tenuto.script import Script

_aligners = cache(Aligners)


def samples(entry: Entry, sample_rate: int) -> Floats:
    assert entry.audio
    return decode(entry.audio, sample_rate, entry.offset, entry.duration and entry.offset + entry.duration)


def imitate_entry(entry: Entry, voice: str) -> Script:
    """The manifest's own times are used if it has them for these words."""
    clip = Clip(samples(entry, RATE), language.pronounce(transcripts.parse(entry.text, spans=True)))
    try:
        if [unit.text for unit in entry.units] == [unit.text for unit in clip.units]:
            times = np.array([(unit.start, unit.end) for unit in entry.units]) - entry.offset
            alignment = Alignment(times, np.ones(len(times)))
        else:
            alignment = _aligners().align(clip)
        return plan_like(clip, alignment, voice)
    except Rejected as error:
        raise InputError(f"{error}; mend or remove the line") from error
