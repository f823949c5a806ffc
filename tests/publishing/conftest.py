"""A real stream around an engine that hums, and readers that share no code with the writers."""

import io

import av
import numpy as np
import pytest
from PIL import Image

import tenuto
from tenuto.language import pronounce
from tenuto.narration.engine import Continuity, Take
from tenuto.narration.loop import Stream
from tenuto.narration.scheduler import Scheduler

RATE = 24_000
WORD = RATE // 4
HUM = (0.1 * np.sin(np.arange(WORD) * 2 * np.pi * 300 / RATE) * np.hanning(WORD) ** 0.2).astype(np.float32)


class Humming:
    workers = 1
    sample_rate, batch, trained_markers, context_chunks, chunk_limit = RATE, 1, None, 1, 400

    def __init__(self):
        self.planned = 0

    def predict_timings(self, chunk):
        return [(WORD * i / RATE, WORD * (i + 1) / RATE) for i in range(len(chunk.units))]

    def plan(self, chunk, state):
        self.planned += 1
        count = len(chunk.units)
        spans = tuple((240 + WORD * i, 240 + WORD * (i + 1)) for i in range(count))
        return Take(np.pad(np.tile(HUM, count), 240), spans), None

    def synthesize(self, plans):
        return plans


@pytest.fixture
def engine():
    return Humming()


@pytest.fixture
def hummed(engine):
    def stream(text, levelled=True):
        script = tenuto.parse(text, markdown=True) if isinstance(text, str) else text
        return Stream(pronounce(script), Scheduler(engine, Continuity(level=levelled), 1.0))

    return stream


@pytest.fixture
def humming_command(command, engine, monkeypatch, tmp_path):
    monkeypatch.setattr("tenuto.narrator.Narrator._engine_for", lambda *_, **__: engine)
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: command("speak", "--no-cache", *arguments)


@pytest.fixture
def book():
    return "# One\n\nFirst *here* we go. Second here.\n\nThird.\n\n# 第二章\n\n你好。\n\n# Three\n\nThe end is here."


@pytest.fixture
def sound_of():
    def read(source):
        with av.open(io.BytesIO(source) if isinstance(source, bytes) else str(source)) as file:
            resampler = av.AudioResampler("flt", "mono", RATE)
            frames = [*file.decode(audio=0), None]
            return np.concatenate(
                [made.to_ndarray()[0] for each in frames for made in resampler.resample(each)]
            )

    return read


@pytest.fixture
def onsets():
    """When sound begins after each pause."""

    def find(samples):
        loud = np.flatnonzero(np.abs(samples) > 0.01)
        return (loud[np.diff(loud, prepend=-RATE) > RATE // 5] / RATE).tolist()

    return find


@pytest.fixture
def image():
    def make(kind, colour="teal"):
        Image.new("RGB", (60, 90), colour).save(file := io.BytesIO(), kind)
        return file.getvalue()

    return make
