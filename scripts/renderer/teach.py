"""Makes the renderer's training clips: Kokoro's published decoder speaks plans, with the student's phase."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from generator import NODES, Generator
from plans import blend, named_voices, read_sentences, take
from scipy import fft

from tenuto.audio.samples import Floats
from tenuto.engines.kokoro import graph_builder, published_model
from tenuto.engines.kokoro.engine import Kokoro
from tenuto.engines.kokoro.frames import SAMPLE_RATE, STEP, Frames
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL, GraphCache, find_weights
from tenuto.engines.kokoro.onnx_runtime import open_runtime
from tenuto.engines.kokoro.synthesis import excite
from tenuto.engines.kokoro.voices import Voice, built_in
from tenuto.runtime.devices import fast_precision, open_device

_HOP_HZ, _NOTCH_HZ = 4800, 35
_BUILT_IN = 3  # times as often as a stock voice
_BY_LANGUAGE = {"a": 1, "b": 1, "z": 1.7}  # Mandarin has few voices
_OTHER_LANGUAGE = 0.25
_BLENDED = 0.35  # of the sentences, each in a blend of its own


class Teacher:
    """Its low harmonics follow the phase of its source, so a student with the same phase can be compared with it.

    It normalises by each sentence, as published. Fixed statistics would tilt a voice by up to 3 dB.
    """

    def __init__(self, model: GraphCache, device: torch.device) -> None:
        whole, source = published_model.PublishedModel(model.weights), f"{NODES}/m_source"
        self._mix, self._bias = whole.weights(f"{source}/l_linear/MatMul", f"{source}/l_linear/Add")
        inputs = [*published_model.DECODER_INPUTS, graph_builder.port(f"{source}/l_tanh/Tanh_output_0")]
        graphs = (
            whole.cut(inputs, [f"{NODES}/LeakyRelu_output_0", f"{NODES}/Concat_3_output_0"]),
            whole.cut([graph_builder.port(f"{NODES}/conv_post/Conv_output_0")], ["waveform"]),
        )
        self._before, self._after = (
            model.runtime.load(graph_builder.as_model(graph).SerializeToString()) for graph in graphs
        )
        self._generator = Generator(whole, device, fast_precision(device))

    def speak(self, frames: Frames, voice: Floats) -> Floats:
        phase = excite(frames.pitch, 0, len(frames.pitch)).phase.reshape(-1, 1)
        harmonics = 0.1 * np.sin(phase * np.arange(1, len(self._mix) + 1, dtype=np.float32))
        source = np.tanh(harmonics @ self._mix * np.repeat(frames.pitch > 10, STEP)[:, None] + self._bias)
        inputs = self._before(*published_model.decoder_inputs(frames, voice), source[None])
        spectra = self._generator(*map(torch.tensor, (*inputs, voice)))
        return self._after(spectra.cpu().numpy())[0][0]


def without_tones(sound: Floats) -> Floats:
    """The generator leaves an offset, and tones at multiples of its hop rate. A student would copy them as noise."""
    size = fft.next_fast_len(len(sound) + _HOP_HZ, real=True)
    hz = fft.rfftfreq(size, 1 / SAMPLE_RATE)
    gains = 1 - np.exp(-(((hz - _HOP_HZ * np.round(hz / _HOP_HZ)) / _NOTCH_HZ) ** 4))
    return fft.irfft(fft.rfft(sound, size) * gains.astype(np.float32), size)[: len(sound)]


def speakers(folder: Path, rng: np.random.Generator) -> Iterator[Voice]:
    named = named_voices(folder)
    weights = np.array([_weight(voice) for voice in named])
    while True:
        drawn = [named[at] for at in rng.choice(len(named), 40, p=weights / weights.sum())]
        yield blend(drawn, rng) if rng.random() < _BLENDED else drawn[0]


def _weight(voice: Voice) -> float:
    if voice.name in built_in():
        return _BUILT_IN * _BY_LANGUAGE[voice.kind[0]]
    return _BY_LANGUAGE.get(voice.name[0], _OTHER_LANGUAGE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="anything that Tenuto reads, in both languages")
    parser.add_argument("--voices", type=Path, required=True, help="a folder of stock .bin voices")
    parser.add_argument("--hours", type=float, default=4, help="of speech")
    parser.add_argument("--seed", type=int, default=0, help="give each run its own")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    options = parser.parse_args()

    model = GraphCache(find_weights(DEFAULT_MODEL), open_runtime(options.device))
    kokoro, teacher = Kokoro(model), Teacher(model, open_device(options.device))
    sentences, rng = read_sentences(options.texts), np.random.default_rng(options.seed)
    options.output.mkdir(parents=True, exist_ok=True)
    left = options.hours * 3600
    for number, voice in enumerate(speakers(options.voices, rng)):
        frames = take(kokoro, voice, sentences, rng)
        sound = without_tones(teacher.speak(frames, voice.embedding))
        # Under another name until it is whole, since train.py may be reading the folder.
        with (unfinished := options.output / f"{options.seed}.part").open("wb") as file:
            np.savez(
                file,
                features=kokoro.distilled().features(frames, voice.embedding).astype(np.float16),
                pitch=frames.pitch,
                energy=frames.energy,
                voice=voice.embedding,
                sound=sound,
            )
        unfinished.replace(options.output / f"{options.seed}-{number:05}.npz")
        if (left := left - len(sound) / SAMPLE_RATE) <= 0:
            break


if __name__ == "__main__":
    main()
