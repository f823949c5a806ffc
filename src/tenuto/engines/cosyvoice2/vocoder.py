"""HiFT: a mel spectrogram to samples, through a harmonic source. Attribute names are the checkpoint's."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tenuto.engines.cosyvoice2.features import MEL_HOP, MELS, SAMPLE_RATE
from tenuto.engines.layers import snake

HARMONICS = 9
_STAGES = ((8, 16, 15, 7), (5, 11, 3, 7), (3, 7, 1, 11))  # factor, kernel; the source's stride and kernel
_KERNELS, _DILATIONS = (3, 7, 11), (1, 3, 5)
_FFT, _HOP = 16, 4
_VOICED_HZ = 10


class Vocoder(nn.Module):
    def __init__(self, width: int, pitch_width: int) -> None:
        super().__init__()
        listening: list[nn.Module] = []
        for inputs in (MELS, *[pitch_width] * 4):
            listening += nn.Conv1d(inputs, pitch_width, 3, padding=1), nn.ELU()
        self.f0_predictor = nn.ModuleDict(
            {"condnet": nn.Sequential(*listening), "classifier": nn.Linear(pitch_width, 1)}
        )
        self.m_source = nn.ModuleDict({"l_linear": nn.Linear(HARMONICS, 1)})
        self.conv_pre = nn.Conv1d(MELS, width, 7, padding=3)
        self.ups, self.resblocks = nn.ModuleList(), nn.ModuleList()
        self.source_downs, self.source_resblocks = nn.ModuleList(), nn.ModuleList()
        for factor, kernel, stride, source_kernel in _STAGES:
            self.ups.append(nn.ConvTranspose1d(width, width // 2, kernel, factor, (kernel - factor) // 2))
            width //= 2
            self.source_downs.append(
                nn.Conv1d(_FFT + 2, width, 2 * stride if stride > 1 else 1, stride, stride // 2)
            )
            self.source_resblocks.append(_Residual(width, source_kernel))
            self.resblocks.extend(_Residual(width, each) for each in _KERNELS)
        self.conv_post = nn.Conv1d(width, _FFT + 2, 7, padding=3)

    @torch.inference_mode()
    def forward(self, mel: Tensor, noise: Tensor) -> Tensor:
        """[frames, 80] and normal noise [480 * frames, 9] to samples."""
        return self.filter_source(mel, self.source(self.pitch(mel), noise.to(mel.device)))

    def pitch(self, mel: Tensor) -> Tensor:
        return self.f0_predictor["classifier"](self.f0_predictor["condnet"](mel.T).T)[:, 0].abs()

    def source(self, pitch: Tensor, noise: Tensor) -> Tensor:
        turns = pitch * torch.arange(1, HARMONICS + 1, device=pitch.device)[:, None] / SAMPLE_RATE % 1
        # In upstream's order: the phase grows large, so its rounding is part of what the filter learned from.
        phase = turns.cumsum(dim=1) * 2 * torch.pi * MEL_HOP
        waves = functional.interpolate(phase[None], scale_factor=MEL_HOP, mode="linear")[0].sin().T
        voiced = (pitch > _VOICED_HZ).repeat_interleave(MEL_HOP)[:, None]
        mixed = torch.where(voiced, 0.1 * waves + 0.003 * noise, 0.1 / 3 * noise)
        return self.m_source["l_linear"](mixed)[:, 0].tanh()

    def filter_source(self, mel: Tensor, source: Tensor) -> Tensor:
        window = torch.hann_window(_FFT, device=mel.device)
        spectrum = torch.stft(source, _FFT, _HOP, window=window, return_complex=True)
        parts = torch.cat([spectrum.real, spectrum.imag])[None]
        x = self.conv_pre(mel.T[None])
        for index, up in enumerate(self.ups):
            x = up(functional.leaky_relu(x, 0.1))
            if up is self.ups[-1]:
                x = functional.pad(x, (1, 0), "reflect")
            x = x + self.source_resblocks[index](self.source_downs[index](parts))
            count = len(_KERNELS)
            x = sum(self.resblocks[index * count + each](x) for each in range(count)) / count
        size, angle = self.conv_post(functional.leaky_relu(x))[0].chunk(2)
        spectrum = torch.polar(size.exp().clamp(max=100), angle.sin())
        return torch.istft(spectrum, _FFT, _HOP, window=window).clamp(-0.99, 0.99)


class _Residual(nn.Module):
    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.convs1 = nn.ModuleList(nn.Conv1d(width, width, kernel, 1, "same", each) for each in _DILATIONS)
        self.convs2 = nn.ModuleList(nn.Conv1d(width, width, kernel, 1, "same") for _ in _DILATIONS)
        self.activations1 = nn.ModuleList(_Snake(width) for _ in _DILATIONS)
        self.activations2 = nn.ModuleList(_Snake(width) for _ in _DILATIONS)

    def forward(self, x: Tensor) -> Tensor:
        for first, spread, second, closing in zip(
            self.activations1, self.convs1, self.activations2, self.convs2, strict=True
        ):
            x = x + closing(second(spread(first(x))))
        return x


class _Snake(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.alpha = nn.Parameter(torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        return snake(x, self.alpha[:, None])
