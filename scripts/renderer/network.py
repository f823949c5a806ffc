"""The distilled renderer's network, in PyTorch."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from tenuto.engines.kokoro.frames import SAMPLE_RATE
from tenuto.engines.kokoro.synthesis import BINS, HOP, SIZE

WIDTH, TAPS = 256, (5, 5, 5, 5, 3, 3, 3, 3)
HALO = sum(taps // 2 for taps in TAPS)  # steps lost at each end
_HARMONICS = 14  # that have controls of their own; the last stands for all above it
_LOW_BINS = 16
# What the network sets for each hop, and how many values that takes.
_CONTROLS = {
    "gain": 80,  # of the pulses, in bands. Its minimum phase comes with it
    "phase": 32,  # beyond that
    "harmonic_gain": _HARMONICS,  # the teacher's source treats each low harmonic in its own way
    "harmonic_phase": _HARMONICS,
    "noise": 64,
    "comb": 8,  # how far the noise gathers around the harmonics
    "breath": 32,  # a second noise, which swells once in each period
    "lows": 2 * _LOW_BINS,  # a spectrum of the network's own, for thumps that have no pitch
    "envelopes": 12,  # four gains a hop for each signal, which keep bursts and single pulses sharp
    "swell": 2,  # where in the period the breath peaks, and how sharply
}


class Block(nn.Module):
    """ConvNeXt's, with the voice setting its normalisation."""

    def __init__(self, taps: int) -> None:
        super().__init__()
        self.mix = nn.Parameter(0.2 * torch.randn(taps, WIDTH))
        self.voice = nn.Linear(64, 2 * WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(3 * WIDTH, WIDTH)
        with torch.no_grad():
            self.mix[taps // 2] += 0.6
            self.voice.weight.zero_()
            self.voice.bias.zero_()
            self.down.weight.mul_(0.2)

    def forward(self, x: Tensor, voice: Tensor) -> Tensor:
        taps = self.mix.unbind()
        shifted = [x[:, at : at + 1 - len(taps) or None] for at in range(len(taps))]
        y = sum(each * tap for each, tap in zip(shifted, taps, strict=True))
        scale, shift = self.voice(voice).float()[:, None].chunk(2, -1)
        y = self.up(functional.layer_norm(y, (WIDTH,)) * (1 + scale) + shift)
        return shifted[len(taps) // 2] + self.down(functional.gelu(y, approximate="tanh"))


class Network(nn.Module):
    def __init__(self, bfloat16: bool = False) -> None:
        super().__init__()
        self._bfloat16 = bfloat16
        self.register_buffer("mean", torch.zeros(512))  # of the features
        self.register_buffer("scale", torch.ones(512))
        self.voice = nn.Sequential(nn.Linear(129, 256), nn.GELU(), nn.Linear(256, 64))
        self.enter, self.curves = nn.Linear(512, WIDTH), nn.Linear(16, WIDTH)
        self.blocks = nn.ModuleList(map(Block, TAPS))
        self.head = nn.Linear(WIDTH, 2 * sum(_CONTROLS.values()))
        with torch.no_grad():
            self.head.weight.mul_(0.05)
            self.head.bias.zero_()
        for name, value in _tables().items():
            self.register_buffer(name, torch.tensor(value, dtype=torch.float32), persistent=False)

    def load(self, path: Path) -> None:
        """From an exported graph, which keeps the weights under their names."""
        stored = {each.name.removesuffix(":half"): each for each in onnx.load(path).graph.initializer}
        self.load_state_dict(
            {name: torch.tensor(numpy_helper.to_array(stored[name])) for name in self.state_dict()}
        )

    @torch.no_grad()
    def scale_low_noise(self, gain: float) -> None:
        """Both noises are scaled wholly below 1.5 kHz, and not at all above 3 kHz."""
        biases = dict(
            zip(_CONTROLS, self.head.bias.view(2, -1).split(list(_CONTROLS.values()), -1), strict=True)
        )
        for name in ("noise", "breath"):
            hz = self.bin_hz[self.get_buffer(f"{name}_bands").argmax(-1)]
            biases[name] += np.log(gain) / 3 * (2 - hz / 1500).clamp(0, 1)

    def export(self, path: Path) -> None:
        """Writes the graph that Tenuto runs. Its matrices are stored in float16, and widened as it loads."""
        steps, hops = 2 * HALO + 8, 16
        shapes = {"features": (steps, 512), "pitch": (steps,), "energy": (steps,), "voice": (257,)}
        shapes |= {"pulses": (hops, HOP), "phase": (hops, HOP), "hz": (hops,), "noise": (hops, 2, HOP)}
        axes = {
            name: {1: "steps" if shape[0] == steps else "hops"}
            for name, shape in shapes.items()
            if name != "voice"
        }
        plain, stream = Network(), io.BytesIO()
        plain.load_state_dict(self.state_dict())
        inputs = tuple(torch.ones(1, *shape) for shape in shapes.values())
        settings = {"opset_version": 20, "do_constant_folding": False, "dynamo": False}
        torch.onnx.export(plain, inputs, stream, input_names=list(shapes), dynamic_axes=axes, **settings)
        model = onnx.load_from_string(stream.getvalue())
        for tensor in model.graph.initializer:
            if len(tensor.dims) == 2:
                half = numpy_helper.from_array(
                    numpy_helper.to_array(tensor).astype(np.float16), f"{tensor.name}:half"
                )
                model.graph.node.insert(
                    0, helper.make_node("Cast", [half.name], [tensor.name], to=tensor.data_type)
                )
                tensor.CopyFrom(half)
        path.write_bytes(model.SerializeToString())

    def forward(
        self,
        features: Tensor,
        pitch: Tensor,
        energy: Tensor,
        voice: Tensor,
        pulses: Tensor,
        phase: Tensor,
        hz: Tensor,
        noise: Tensor,
    ) -> tuple[Tensor, ...]:
        """Gives the arguments of `synthesize`. The first three are by step, with a halo, and the last four by hop.

        `noise` is [batch, hops, 2, HOP], and may have a dimension of draws in front.
        """
        voice = self.voice(torch.cat([5 * voice[:, :128], voice[:, 256:]], -1))
        curves = self.curves(_curves(pitch, energy))
        with torch.autocast(features.device.type, torch.bfloat16, self._bfloat16):
            x = self.enter((features - self.mean) * self.scale) + curves
            for block in self.blocks:
                x = block(x, voice)
        x = self.head(functional.layer_norm(x, (WIDTH,))).reshape(x.shape[0], -1, sum(_CONTROLS.values()))
        controls = dict(zip(_CONTROLS, x.split(list(_CONTROLS.values()), -1), strict=True))
        return (*self._signals(controls, pulses, phase, noise), *self._filters(controls, hz))

    def _signals(
        self, controls: dict[str, Tensor], pulses: Tensor, phase: Tensor, noise: Tensor
    ) -> list[Tensor]:
        """Each lacks the last hop, whose envelope would need the next."""
        gains = [
            torch.cat([each[:, :-1], each[:, 1:, :1]], -1) @ self.ramps
            for each in controls["envelopes"].split(4, -1)
        ]
        (along, across), phase = controls["swell"][:, :-1].split(1, -1), phase[:, :-1]
        gains[2] = gains[2] + (1 + along) * phase.cos() + across * phase.sin()
        sources = pulses[:, :-1], noise[..., :-1, 0, :], noise[..., :-1, 1, :]
        return [source * gain.exp() for source, gain in zip(sources, gains, strict=True)]

    def _filters(self, controls: dict[str, Tensor], hz: Tensor) -> list[Tensor]:
        c = {name: each[:, 2:-2] for name, each in controls.items()}
        order = self.bin_hz / hz[:, 1:-3, None]
        harmonic = (order + 0.5).clamp(max=_HARMONICS - 1).long()
        gain = (c["gain"] @ self.gain_bands + c["harmonic_gain"].gather(-1, harmonic) - 5).clamp(max=4).exp()
        angle = (
            c["gain"] @ self.lags
            + c["phase"] @ self.phase_bands
            + 2 * c["harmonic_phase"].gather(-1, harmonic)
        )
        comb = (c["comb"] @ self.comb_bands) * (2 * torch.pi * order).cos()
        noise = (c["noise"] @ self.noise_bands + comb - 6.5).clamp(max=3).exp()
        breath = (c["breath"] @ self.breath_bands - 7.5).clamp(max=3).exp()
        lows = 30 * c["lows"] * (noise[..., :_LOW_BINS] @ self.pairs)
        return [gain * angle.cos(), gain * angle.sin(), noise, breath, lows]


def _curves(pitch: Tensor, energy: Tensor) -> Tensor:
    voiced, octave = (pitch / 60).clamp(0, 1), torch.log2(pitch.clamp(min=40) / 160)
    plain = [
        (pitch > 10).float(),
        voiced,
        2 * octave * voiced,
        pitch / 150,
        energy / 4,
        energy.clamp(min=3) - 6,
    ]
    tunes = [wave(octave * k) * voiced for k in (2.0, 5.0, 12.0) for wave in (torch.sin, torch.cos)]
    levels = [wave(energy * k) for k in (0.5, 1.2) for wave in (torch.sin, torch.cos)]
    return torch.stack([*plain, *tunes, *levels], -1)


def _tables() -> dict[str, np.ndarray]:
    """Filters are set in bands, since a ripple from bin to bin would be an echo that smears each pulse."""
    bin_hz = np.linspace(0, SAMPLE_RATE / 2, BINS)
    warped = np.log1p(bin_hz / 1500) / np.log1p(bin_hz[-1] / 1500)

    def bands(name: str) -> np.ndarray:
        return _triangles(warped, _CONTROLS[name])

    cepstra = np.fft.irfft(3 * bands("gain")) * np.repeat([1, 2, 1, 0], [1, SIZE // 2 - 1, 1, SIZE // 2 - 1])
    return {
        "bin_hz": bin_hz,
        "gain_bands": 3 * bands("gain"),
        "lags": np.fft.rfft(cepstra).imag,
        "phase_bands": 2 * bands("phase"),
        "noise_bands": 3 * bands("noise"),
        "comb_bands": bands("comb"),
        "breath_bands": 3 * bands("breath"),
        "ramps": _triangles((np.arange(HOP) + 0.5) / HOP, 5),
        "pairs": np.eye(_LOW_BINS).repeat(2, axis=1),
    }


def _triangles(positions: np.ndarray, count: int) -> np.ndarray:
    """Interpolates `count` evenly spaced values at positions from 0 to 1."""
    return (1 - np.abs(positions * (count - 1) - np.arange(count)[:, None])).clip(0)
