"""Makes the renderer's training clips: Kokoro's published decoder speaks plans, with the student's phase."""

import argparse
from pathlib import Path

import numpy as np
from plans import clips, named_voices, read_sentences

from tenuto.audio.samples import Floats
from tenuto.engines.kokoro import graph_builder, published_model
from tenuto.engines.kokoro.engine import Kokoro
from tenuto.engines.kokoro.frames import SAMPLE_RATE, STEP, Frames
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL, GraphCache, find_weights
from tenuto.engines.kokoro.onnx_runtime import open_runtime
from tenuto.engines.kokoro.synthesis import excite

_SOURCE = "/decoder/decoder/generator/m_source"


class Teacher:
    """Its low harmonics follow the phase of its source, so a student with the same phase can be compared with it."""

    def __init__(self, model: GraphCache) -> None:
        whole = published_model.PublishedModel(model.weights)
        self._mix, self._bias = whole.weights(f"{_SOURCE}/l_linear/MatMul", f"{_SOURCE}/l_linear/Add")
        source = graph_builder.port(f"{_SOURCE}/l_tanh/Tanh_output_0", [1, "samples", 1])
        graph = whole.cut([*published_model.DECODER_INPUTS, source], ["waveform"])
        self._decoder = model.runtime.load(graph_builder.as_model(graph).SerializeToString())

    def speak(self, frames: Frames, voice: Floats) -> Floats:
        phase = excite(frames.pitch, 0, len(frames.pitch)).phase.reshape(-1, 1)
        harmonics = 0.1 * np.sin(phase * np.arange(1, len(self._mix) + 1, dtype=np.float32))
        source = np.tanh(harmonics @ self._mix * np.repeat(frames.pitch > 10, STEP)[:, None] + self._bias)
        return self._decoder(*published_model.decoder_inputs(frames, voice), source[None])[0][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="anything that Tenuto reads")
    parser.add_argument("--voices", type=Path, required=True, help="a folder of stock .bin voices")
    parser.add_argument("--minutes", type=float, required=True, help="of speech")
    parser.add_argument("--seed", type=int, default=0, help="give each run its own")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    options = parser.parse_args()

    model = GraphCache(find_weights(DEFAULT_MODEL), open_runtime(options.device))
    kokoro, teacher, seconds = Kokoro(model), Teacher(model), 0.0
    options.output.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(options.seed)
    supply = clips(kokoro, named_voices(options.voices), read_sentences(options.texts), rng)
    for number, (voice, frames) in enumerate(supply):
        sound = teacher.speak(frames, voice.embedding)
        np.savez(
            options.output / f"{options.seed}-{number:05}.npz",
            features=kokoro.distilled().features(frames, voice.embedding).astype(np.float16),
            pitch=frames.pitch,
            energy=frames.energy,
            voice=voice.embedding,
            sound=sound,
        )
        seconds += len(sound) / SAMPLE_RATE
        if seconds >= 60 * options.minutes:
            break


if __name__ == "__main__":
    main()
