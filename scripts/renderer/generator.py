"""Kokoro's generator in PyTorch, which can run it in bfloat16. It is nearly all of the teacher's work."""

import torch
from torch import Tensor
from torch.nn import functional

from tenuto.engines.kokoro.published_model import PublishedModel

NODES = "/decoder/decoder/generator"
Statistics = dict[str, Tensor]  # the mean and the variance at each normalisation


class Generator:
    """Signals are [1, channels, 1, steps], stored with the channels last."""

    def __init__(self, model: PublishedModel, device: torch.device, precision: torch.dtype) -> None:
        self._model, self._device, self._precision = model, device, precision
        self._held: dict[str, list[Tensor]] = {}

    @torch.inference_mode()
    def __call__(self, features: Tensor, source: Tensor, style: Tensor, statistics: Statistics) -> Tensor:
        """Gives the last convolution's output. What `statistics` lacks is measured here, and added to it."""
        x, source = (each[:, :, None].to(self._device) for each in (features, source))
        style = style[:128].to(self._device)
        for level, (factor, stride) in enumerate(((10, 6), (6, 1))):
            weights = self._weights(f"ups.{level}/ConvTranspose")
            x = functional.conv_transpose2d(_last(x), *weights, (1, factor), (0, factor // 2))
            x = functional.pad(x, (level, 0, 0, 0), "reflect")
            weights = self._weights(f"noise_convs.{level}/Conv")
            heard = functional.conv2d(_last(source), *weights, (1, stride), (0, stride // 2))
            x = _last(x) + self._block(heard, f"noise_res.{level}", style, statistics)
            x = sum(self._block(x, f"resblocks.{3 * level + at}", style, statistics) for at in range(3)) / 3
            x = functional.leaky_relu(x, 0.01 if level else 0.1)
        return functional.conv2d(x, *self._weights("conv_post/Conv"), padding=(0, 3))[:, :, 0].contiguous()

    def _block(self, x: Tensor, name: str, style: Tensor, statistics: Statistics) -> Tensor:
        for layer, dilation in enumerate((1, 3, 5)):
            y = x
            for half, spacing in ((1, dilation), (2, 1)):
                norm, rows = f"{name}/adain{half}.{layer}", y[0, :, 0].T
                if norm not in statistics:
                    statistics[norm] = _moments(rows)
                gamma, beta = functional.linear(style, *self._weights(f"{norm}/fc/Gemm")).chunk(2)
                scale = (1 + gamma) * (statistics[norm][1] + 1e-5).rsqrt()
                at = 6 * layer + 3 * (half - 1)
                (alpha,) = self._weights(f"{name}/Mul_{at}" if at else f"{name}/Mul")
                rows = _snake(
                    rows, scale, beta - statistics[norm][0] * scale, alpha.flatten(), self._precision
                )
                kernel, bias = self._weights(f"{name}/convs{half}.{layer}/Conv", self._precision)
                padding = 0, spacing * (kernel.shape[-1] // 2)
                y = functional.conv2d(
                    rows[None, None].permute(0, 3, 1, 2), kernel, bias, 1, padding, (1, spacing)
                )
            x = x + y
        return x

    def _weights(self, node: str, precision: torch.dtype = torch.float32) -> list[Tensor]:
        if node not in self._held:
            found = (
                torch.tensor(each).to(self._device, precision)
                for each in self._model.weights(f"{NODES}/{node}")
            )
            self._held[node] = [_last(each[:, :, None]) if each.dim() == 3 else each for each in found]
        return self._held[node]


def _last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)


@torch.compile(dynamic=True)
def _moments(rows: Tensor) -> Tensor:
    rows = rows.float()
    mean = rows.mean(0)
    return torch.stack([mean, (rows - mean).square().mean(0)])


@torch.compile(dynamic=True)
def _snake(rows: Tensor, scale: Tensor, shift: Tensor, alpha: Tensor, precision: torch.dtype) -> Tensor:
    y = rows * scale + shift
    return (y + (y * alpha).sin().square() / alpha).to(precision)
