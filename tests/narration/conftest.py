import zlib
from types import SimpleNamespace

import numpy as np
import pytest

import tenuto
from tenuto.narration.engine import Take


class Echoing:
    """An engine whose every sample follows from all that it was given, and from its last `context_chunks` chunks."""

    sample_rate, chunk_limit, trained_markers, workers = 8000, 120, None, 1

    def __init__(self, context_chunks=1, batch=1):
        self.context_chunks, self.batch, self.planned, self.made = context_chunks, batch, 0, []

    def cache_key(self, voice):
        return f"{self.context_chunks} {voice}"

    def plan(self, chunk, state):
        self.planned += 1
        seen = repr(
            [(u.before, u.phonemes, u.after, u.mark.pitch, u.mark.pause) for u in chunk.units + chunk.ahead]
        )
        heard = (*(state or ()), seen)
        return (chunk, heard), heard[
            len(heard) - min(self.context_chunks, len(heard)) if self.context_chunks is not None else 0 :
        ]

    def synthesize(self, plans):
        takes = []
        for chunk, heard in plans:
            self.made.append(" ".join(unit.text for unit in chunk.units))
            noise = np.random.default_rng(zlib.crc32(repr((heard, chunk.voice)).encode()))
            spans = tuple((40 + 80 * i, 120 + 80 * i) for i in range(len(chunk.units)))
            takes.append(Take(np.pad(noise.normal(0, 0.1, 80 * len(spans)), 40).astype(np.float32), spans))
        return takes


@pytest.fixture(scope="session")
def echoing():
    """Makes a real narrator around the engine above, and gives both."""

    def make(context_chunks=1, batch=1, **settings):
        engine, narrator = Echoing(context_chunks, batch), tenuto.Narrator(**settings)
        narrator._loaded = SimpleNamespace(engine=lambda delivery: engine)
        return narrator, engine

    return make
