"""Short-time transforms with hand-written gradients. PyTorch's own take half of a training step on a CPU."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from tenuto.engines.kokoro.synthesis import HOP, SIZE, WINDOW


def stft(x: Tensor, window: Tensor, hop: int) -> Tensor:
    """[..., frames, bins, 2]. The gradient gives the two real bins half their due, which does no harm."""
    return _Stft.apply(x, window, hop)


def power(spectra: Tensor) -> Tensor:
    return _Power.apply(spectra)


def synthesize(pulses: Tensor, noise: Tensor, breath: Tensor, *filters: Tensor) -> Tensor:
    """Tenuto's `synthesize`, for a batch. The two noises have a dimension of draws in front."""
    window = torch.from_numpy(WINDOW).to(pulses.device)
    return _Filtering.apply(
        *(stft(x.flatten(-2), window, HOP) for x in (pulses, noise, breath)), *filters, window / 1.5
    )


def _overlap_add(frames: Tensor, hop: int, length: int) -> Tensor:
    pieces, signal = frames.unflatten(-1, (-1, hop)), frames.new_zeros(*frames.shape[:-2], length)
    count = frames.shape[-2]
    for at, piece in enumerate(pieces.unbind(-2)):
        signal[..., at * hop : (at + count) * hop].unflatten(-1, (count, hop)).add_(piece)
    return signal


class _Stft(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, window: Tensor, hop: int) -> Tensor:
        ctx.held = window, hop, x.shape[-1]
        return torch.view_as_real(torch.fft.rfft(x.unfold(-1, len(window), hop) * window))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        window, hop, length = ctx.held
        frames = torch.fft.irfft(torch.view_as_complex(gradient.contiguous())).mul_(window * len(window) / 2)
        return _overlap_add(frames, hop, length), None, None


class _Power(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.held = x
        return torch.addcmul(x[..., 0].square(), x[..., 1], x[..., 1])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return torch.view_as_real(torch.view_as_complex(ctx.held) * (2 * gradient))


class _Filtering(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *inputs: Tensor) -> Tensor:
        pulses, noise, breath = map(torch.view_as_complex, inputs[:3])
        real, imaginary, noise_gain, breath_gain, lows, window = inputs[3:]
        gains = torch.complex(real, imaginary), noise_gain.to(noise.dtype), breath_gain.to(noise.dtype)
        ctx.held = pulses, noise, breath, gains, lows.shape[-1] // 2, window
        voice = gains[0] * pulses
        voice[..., : lows.shape[-1] // 2] += torch.complex(lows[..., ::2], lows[..., 1::2])
        frames = torch.fft.irfft(torch.addcmul(voice, noise, gains[1]).addcmul_(breath, gains[2])).mul_(
            window
        )
        return _overlap_add(frames, HOP, (frames.shape[-2] + 3) * HOP)[..., 3 * HOP : -3 * HOP]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        pulses, noise, breath, gains, lows, window = ctx.held
        frames = functional.pad(gradient, (3 * HOP, 3 * HOP)).unfold(-1, SIZE, HOP)
        each = torch.fft.rfft(frames * (window * 2 / SIZE))
        total, conjugate = each.sum(0), each.conj().resolve_conj()
        signals = map(torch.view_as_real, (total * gains[0].conj(), each * gains[1], each * gains[2]))
        harmonics, noises = total * pulses.conj(), ((conjugate * x).sum(0).real for x in (noise, breath))
        return (
            *signals,
            harmonics.real,
            harmonics.imag,
            *noises,
            torch.view_as_real(total[..., :lows]).flatten(-2),
            None,
        )
