"""Turns a plan into sound, with the distilled renderer or with Kokoro's published decoder."""

from concurrent.futures import CancelledError
from itertools import pairwise
from typing import Protocol

import numpy as np

from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.frames import FRAME, Frames
from tenuto.engines.kokoro.graph_cache import WEIGHTS, GraphCache
from tenuto.engines.kokoro.synthesis import HOP, LOST_HOPS, excite, synthesize
from tenuto.narration.engine import CANCELLED

# Frames that each stage reads beyond either end of what it gives.
_DECODER_HALO, _NETWORK_HALO, _SYNTHESIS_HALO = 9, 6, 1
_MAX_WINDOW = 400  # frames. It bounds memory, and the wait for an unwanted take to stop
# Frames that Kokoro plans around a sentence, beyond what a take keeps. Its decoder's statistics count on them.
_PLANNED_SILENCE = 10, 18
_HOPS_A_FRAME = FRAME // HOP


class Renderer(Protocol):
    def render(self, frames: Frames, voice: Floats, seed: int) -> Floats:
        """`voice` is a `Voice.embedding`. The result has FRAME samples for each frame."""


class DistilledRenderer:
    """A small network reads the decoder's first stage, and sets filters for pulses and for noise.

    Each sample depends only on the frames within 0.4 s of it, and on the phase of its own voiced stretch.
    """

    def __init__(self, graphs: GraphCache) -> None:
        self._decoder, self._network = graphs.load("decoder"), graphs.runtime.load(WEIGHTS / "renderer.onnx")

    def features(self, frames: Frames, voice: Floats) -> Floats:
        """[2 x frames, 512]: the decoder's first stage alone."""
        return self._features(frames, voice, 0, len(frames))

    def render(self, frames: Frames, voice: Floats, seed: int, count: int | None = None) -> Floats:
        """With `count`, only so many of the first frames."""
        halo, unwanted, count = _SYNTHESIS_HALO, CANCELLED.get(None), count or len(frames)
        pitch = np.pad(frames.pitch, 2 * halo, "edge")
        hops = _HOPS_A_FRAME * (count + 2 * halo)
        noise = np.random.default_rng(seed).standard_normal((hops, 2, HOP), np.float32)
        edges = np.linspace(0, count, 1 - (-count // _MAX_WINDOW)).round().astype(int).tolist()
        parts = []
        for start, end in pairwise(edges):
            if unwanted and unwanted.is_set():
                raise CancelledError
            first, last = start - halo - _NETWORK_HALO, end + halo + _NETWORK_HALO
            window = frames.cut(first, last)
            inputs = (
                self._features(frames, voice, first, last),
                window.pitch,
                window.energy,
                voice,
                *excite(pitch, 2 * start, 2 * (end + 2 * halo)),
                noise[_HOPS_A_FRAME * start : _HOPS_A_FRAME * (end + 2 * halo)],
            )
            samples = synthesize(*(each[0] for each in self._network(*(each[None] for each in inputs))))
            parts.append(samples[halo * FRAME - LOST_HOPS[0] * HOP :][: (end - start) * FRAME])
        return np.concatenate(parts)

    def _features(self, frames: Frames, voice: Floats, start: int, end: int) -> Floats:
        window = frames.cut(start - _DECODER_HALO, end + _DECODER_HALO)
        return self._decoder(window.content, window.pitch, window.energy, voice[None])[0]


class PublishedRenderer:
    """The decoder, cut from the file as it is. It normalises by the whole chunk, and draws no noise."""

    def __init__(self, graphs: GraphCache) -> None:
        from tenuto.engines.kokoro import (
            graph_builder,
            published_model,  # they import onnx, which is slow
        )

        graph = published_model.PublishedModel(graphs.weights).cut(
            published_model.DECODER_INPUTS, ["waveform"]
        )
        self._decoder = graphs.runtime.load(graph_builder.as_model(graph).SerializeToString())
        self._inputs = published_model.decoder_inputs

    def render(self, frames: Frames, voice: Floats, seed: int) -> Floats:
        before, after = _PLANNED_SILENCE
        padded = frames.cut(-before, len(frames) + after)
        return self._decoder(*self._inputs(padded, voice))[0][0][before * FRAME : -after * FRAME]
