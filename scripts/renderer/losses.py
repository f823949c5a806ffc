"""How far the student's sound is from the teacher's.

Above about the tenth harmonic the teacher's phase is as good as random. A plain spectral distance would reward a
steady buzz there, so each distance is an energy score over two draws of the student's noise. Those scores alone
answer every doubt with noise, which sounds breathy. So two more compare contrast, wherever its peaks may fall.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from spectra import power, stft
from torch import Tensor, nn

from tenuto.engines.kokoro.frames import SAMPLE_RATE

_SIZES = 64, 256, 1024, 2048
_PHASE_BINS = 64  # of 1024: up to 1.5 kHz


class Scores(NamedTuple):
    magnitude: float
    mel: float
    peaks: (
        float  # mel bands as amplitudes. Logarithms neglect the loudest, which make much of a voice's timbre
    )
    phase: float
    harmonics: float  # the contrast along frequency
    pulses: float  # the contrast along time


WEIGHTS = Scores(magnitude=8, mel=1, peaks=1.5, phase=0.2, harmonics=1, pulses=0.7)
_SPREAD = 0.8  # 1 makes the scores proper, and less prefers a cleaner sound


class Distance(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        for size in _SIZES:
            weights = (torch.linspace(0, SAMPLE_RATE / 2, size // 2 + 1) + 1000) ** -0.5
            self.register_buffer(f"weights{size}", weights / weights.mean())
        for size, bands in ((256, 24), (1024, 80)):
            self.register_buffer(
                f"mel{size}", _bank(size, np.geomspace(700, 700 + SAMPLE_RATE / 2, bands) - 700)
            )
        wide = [*range(0, 2000, 400), *range(2000, 4001, 500), 4600, 5400, 6400, 8000, 12000]
        self.register_buffer("wide", _bank(1024, wide))
        self.register_buffer("short", _bank(64, [0, 750, 1500, 2500, 3700, 5200, 7500, 12000]))

    def between(self, teacher: Tensor, draws: Tensor) -> Tensor:
        """The Scores of `draws`, [2, batch, samples]."""
        spectra = [[_spectra(x, size) for size in _SIZES] for x in (teacher, draws)]
        lows = (each[_SIZES.index(1024)][..., :_PHASE_BINS, :] for each in spectra)
        return self(*([power(x) for x in each] for each in spectra), *lows)

    def forward(
        self, teacher: list[Tensor], draws: list[Tensor], teacher_lows: Tensor, lows: Tensor
    ) -> Tensor:
        """From powers, since `torch.compile` cannot fuse complex numbers."""
        y, x = ({size: p + 1e-10 for size, p in zip(_SIZES, each, strict=True)} for each in (teacher, draws))
        y_roots, x_roots = ({size: p.sqrt().sqrt().sqrt() for size, p in each.items()} for each in (y, x))
        magnitude = sum(
            _score(*(self.get_buffer(f"weights{n}") * r[n] for r in (y_roots, x_roots))) for n in _SIZES
        )
        bands = {n: [p[n] @ self.get_buffer(f"mel{n}") + 1e-9 for p in (y, x)] for n in (256, 1024)}
        mel = sum(_score(*(each.log() for each in pair)) for pair in bands.values())
        usual = bands[1024][0].sqrt().mean((-2, -1), keepdim=True) + 1e-3
        peaks = _score(*(each.sqrt() / usual for each in bands[1024]))

        # A cosine, which noise cannot improve where the phase is in doubt.
        y_low, x_low = (p[1024][..., :_PHASE_BINS] for p in (y, x))
        cosine = (teacher_lows * lows).sum(-1) * (y_low * (x_low + 0.1 * y_low)).rsqrt()
        phase = ((1 - cosine) * y_low.sqrt()).mean() / y_low.sqrt().mean()

        pairs = (y[1024], y_roots[1024]), (x[1024], x_roots[1024])
        harmonics = _score(*((p @ self.wide).log() - 8 * (root @ self.wide).log() for p, root in pairs))
        levels = (
            (p[64] @ self.short)[..., : p[64].shape[-2] // 16 * 16, :].unflatten(-2, (-1, 16)) for p in (y, x)
        )
        pulses = _score(*(each.mean(-2).log() - each.log().mean(-2) for each in levels))
        return torch.stack([magnitude / 4, mel / 4, peaks, phase, harmonics, pulses])


def _score(teacher: Tensor, draws: Tensor) -> Tensor:
    one, other = draws[0], draws[1]
    return ((teacher - one).abs() + (teacher - other).abs() - _SPREAD * (one - other).abs()).mean()


def _spectra(x: Tensor, size: int) -> Tensor:
    """Scaled so that white noise has its own deviation as its magnitude."""
    window = torch.hann_window(size, device=x.device) / (0.375 * size) ** 0.5
    return stft(x, window, min(size // 2, 512))


def _bank(size: int, centres: Sequence[float] | np.ndarray) -> Tensor:
    hz = np.linspace(0, SAMPLE_RATE / 2, size // 2 + 1)
    bank = np.stack([np.interp(hz, centres, peak) for peak in np.eye(len(centres))], axis=1)
    return torch.tensor(bank / bank.sum(axis=0), dtype=torch.float32)
