"""Makes the renderer's training clips: Kokoro's published decoder speaks plans, with the student's phase."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from fit_norms import MOMENTS
from generator import NODES, Generator, Statistics
from plans import blend, clips, named_voices, read_sentences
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

_SOURCE = f"{NODES}/m_source"
_HOP_HZ, _NOTCH_HZ = 4800, 35
_SECONDS = {"built in": 210, "stock": 70, "blend": 45}  # of speech in each voice
_MANDARIN = 1.7  # times as much, since it has few voices
# Ordinary sentences, over which a voice's statistics are averaged. With one short one, the voice is less like itself.
_TYPICAL = {
    "en": (
        "wˌɛn ði ˈivnɪŋ tɹˈAn hæd lˈɛft ðə stˈAʃən, wi wˈɔkt slˈOli bˈæk θɹu ðə vˈɪlɪʤ ænd tˈɔkt ʌv ˈʌðəɹ θˈɪŋz.",
        "nˈObˌɑdi kʊd hæv nˈOn hˌW mˈʌʧ ɪt wʊd mˈæTəɹ tə hˌɜɹ, ɔɹ wˌI ʃi hæd kˈɛpt ðə lˈɛTəɹ fɔɹ sˌO lˈɔŋ.",
        "hˌi ˈOpᵊnd ðə dˈɔɹ, lˈʊkt ɹˈWnd ðə ɹˈum, ænd ˈæskt fɔɹ ɐ kˈʌp ʌv tˈi.",
    ),
    "zh": (
        "ʨʰy↘njɛ↗n ꭧʰwə→ntʰjɛ→n, wo↓ xɤ↗ lja↓ŋkɤ↘ pʰə↗ŋjou ʦwo↘ꭧʰwa↗ntau↘ na↗nfa→ŋ ʨʰy↘, "
        "ʦai↘ a↘npjɛ→n tɤ ɕjau↓ʦʰwə→nʦɨ li↓ ꭧu↘ lɤ ʨi↓tʰjɛ→n.",
        "ʂei↗ je↓ mei↗jou↗ ɕja↓ŋtau↘, na↘li↓ tɤ ɻə↗nxwei↘ twei↘ wo↓mən ꭧɤ↘ja↘ŋ ɻɤ↘ʨʰi↗ŋ.",
        "tʰa→ ʦʰʊ↗ŋ kʰou↓tai li↓ na↗ꭧʰu→ i↘ꭧa→ŋ ʨjou↘ ꭧau↘pʰjɛ↘n, ʦɨ↓ɕi↘ kʰa↘nlɤjou↘kʰa↘n, ʨʰɥe↘ pu↘kʰə↓n ʂwo→xwa↘.",
    ),
}


class Norms(NamedTuple):
    first_stage: list[Floats]
    generator: Statistics


class Teacher:
    """Its low harmonics follow the phase of its source, so a student with the same phase can be compared with it.

    The decoder normalises by its whole input, which a student cannot see. So each voice's statistics are fixed.
    """

    def __init__(self, model: GraphCache, device: torch.device) -> None:
        whole = published_model.PublishedModel(model.weights)
        self._mix, self._bias = whole.weights(f"{_SOURCE}/l_linear/MatMul", f"{_SOURCE}/l_linear/Add")
        source = graph_builder.port(f"{_SOURCE}/l_tanh/Tanh_output_0", [1, "samples", 1])
        inputs = [*published_model.DECODER_INPUTS, source]
        fixed = [graph_builder.port(name, [1, None, 1]) for name in MOMENTS]
        heard = [f"{NODES}/LeakyRelu_output_0", f"{NODES}/Concat_3_output_0"]  # by the generator
        graphs = (
            whole.cut(inputs, [*heard, *MOMENTS]),
            whole.cut([*inputs, *fixed], heard),
            whole.cut([graph_builder.port(f"{NODES}/conv_post/Conv_output_0")], ["waveform"]),
        )
        self._measure, self._first_stage, self._to_sound = (
            model.runtime.load(graph_builder.as_model(graph).SerializeToString()) for graph in graphs
        )
        self._generator = Generator(whole, device, fast_precision(device))

    def statistics(self, plans: Sequence[Frames], voice: Floats) -> Norms:
        measured = []
        for frames in plans:
            features, source, *first_stage = self._measure(*self._inputs(frames, voice))
            measured.append(Norms(first_stage, {}))
            self._generator(*map(torch.tensor, (features, source, voice)), measured[-1].generator)
        first_stages, generators = zip(*measured, strict=True)
        return Norms(
            [np.mean(each, axis=0) for each in zip(*first_stages, strict=True)],
            {name: sum(each[name] for each in generators) / len(plans) for name in generators[0]},
        )

    def speak(self, frames: Frames, voice: Floats, norms: Norms) -> Floats:
        heard = self._first_stage(*self._inputs(frames, voice), *norms.first_stage)
        spectra = self._generator(*map(torch.tensor, (*heard, voice)), norms.generator)
        return self._to_sound(spectra.cpu().numpy())[0][0]

    def _inputs(self, frames: Frames, voice: Floats) -> tuple[Floats, ...]:
        phase = excite(frames.pitch, 0, len(frames.pitch)).phase.reshape(-1, 1)
        harmonics = 0.1 * np.sin(phase * np.arange(1, len(self._mix) + 1, dtype=np.float32))
        source = np.tanh(harmonics @ self._mix * np.repeat(frames.pitch > 10, STEP)[:, None] + self._bias)
        return *published_model.decoder_inputs(frames, voice), source[None]


def without_tones(sound: Floats) -> Floats:
    """The generator leaves an offset, and tones at multiples of its hop rate. A student would copy them as noise."""
    size = fft.next_fast_len(len(sound) + SAMPLE_RATE // 5, real=True)  # so that the ends do not wrap
    hz = fft.rfftfreq(size, 1 / SAMPLE_RATE)
    gains = 1 - np.exp(-(((hz - _HOP_HZ * np.round(hz / _HOP_HZ)) / _NOTCH_HZ) ** 4))
    return fft.irfft(fft.rfft(sound, size) * gains.astype(np.float32), size)[: len(sound)]


def lessons(folder: Path, blends: int, rng: np.random.Generator) -> list[tuple[Voice, float]]:
    """Each voice, and the seconds for which it speaks."""
    named = named_voices(folder)
    voices = [(each, "built in" if each.name in built_in() else "stock") for each in named]
    voices += [(blend(named, rng), "blend") for _ in range(blends)]
    return [(each, _SECONDS[kind] * (_MANDARIN if each.language == "zh" else 1)) for each, kind in voices]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="anything that Tenuto reads, in both languages")
    parser.add_argument("--voices", type=Path, required=True, help="a folder of stock .bin voices")
    parser.add_argument("--blends", type=int, default=50)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these voices; `blend` is all the blends")
    parser.add_argument("--share", type=float, default=1, help="of the usual three and a half hours")
    parser.add_argument("--seed", type=int, default=0, help="give each run its own")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    options = parser.parse_args()

    model = GraphCache(find_weights(DEFAULT_MODEL), open_runtime(options.device))
    kokoro, teacher = Kokoro(model), Teacher(model, open_device(options.device))
    sentences = read_sentences(options.texts)
    options.output.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(options.seed)
    for at, (voice, seconds) in enumerate(lessons(options.voices, options.blends, rng)):
        if options.only and voice.name not in options.only:
            continue
        left = options.share * seconds
        samples = (kokoro.planner().plan(text, voice.style(len(text))) for text in _TYPICAL[voice.language])
        statistics = teacher.statistics([plan.frames for plan in samples], voice.embedding)
        for number, frames in enumerate(clips(kokoro, voice, sentences, rng)):
            sound = without_tones(teacher.speak(frames, voice.embedding, statistics))
            np.savez(
                options.output / f"{options.seed}-{at:03}-{number:03}.npz",
                features=kokoro.distilled().features(frames, voice.embedding).astype(np.float16),
                pitch=frames.pitch,
                energy=frames.energy,
                voice=voice.embedding,
                sound=sound,
            )
            if (left := left - len(sound) / SAMPLE_RATE) <= 0:
                break


if __name__ == "__main__":
    main()
