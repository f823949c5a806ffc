"""NanoCodec's two networks, under the checkpoint's own names with weight norm folded. Signals are [time, channels]."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from tenuto.engines.layers import snake

# The input that each causal layer saw last, which is all that a stream carries.
Past = dict[nn.Module, Tensor]
_SLOPE = 0.01


@dataclass(frozen=True)
class Shape:
    latent: int
    channels: int  # after the first convolution
    rates: Sequence[int]
    outer_kernels: tuple[int, int]
    kernels: Sequence[int]
    dilations: Sequence[int]
    snaky: bool  # half snake, and not leaky ReLU alone
    padding: str | None  # None is causal


class _Activation(nn.Module):
    def __init__(self, channels: int, shape: Shape) -> None:
        super().__init__()
        self._half = channels // 2 if shape.snaky else 0
        if shape.snaky:
            alpha = nn.ParameterDict({"alpha": torch.ones(1, self._half, 1)})
            self.activation = nn.ModuleDict({"snake_act": alpha})

    def forward(self, x: Tensor) -> Tensor:
        out = functional.leaky_relu(x, _SLOPE)
        if self._half:
            alpha = self.get_parameter("activation.snake_act.alpha").view(-1)
            out[:, : self._half] = snake(x[:, : self._half].float(), alpha)
        return out


class _Convolution(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, kernel: int, shape: Shape, dilation: int = 1, stride: int = 1
    ) -> None:
        super().__init__()
        self.conv = nn.Conv1d(inputs, outputs, kernel, stride, dilation=dilation)
        self._padding, self._overlap = shape.padding, (kernel - 1) * dilation + 1 - stride

    def forward(self, x: Tensor, past: Past) -> Tensor:
        x = x.to(self.conv.weight.dtype)
        if self._padding is None:
            x = _after_past(self, x, past, self._overlap)
        else:
            x = functional.pad(x.T, ((self._overlap + 1) // 2,) * 2, self._padding).T.contiguous()
        # As an image with its channels last, which oneDNN and cuDNN convolve without rearranging it.
        image, conv = x[None, None].permute(0, 3, 1, 2), self.conv
        out = functional.conv2d(
            image, conv.weight[:, :, None], conv.bias, (1, *conv.stride), 0, (1, *conv.dilation)
        )
        return out[0, :, 0].T


class _Upsampling(nn.Module):
    """Transposed, with two inputs to each output channel and a kernel of two strides."""

    def __init__(self, inputs: int, stride: int) -> None:
        super().__init__()
        self.conv = nn.ConvTranspose1d(inputs, inputs // 2, 2 * stride, stride, groups=inputs // 2)

    def forward(self, x: Tensor, past: Past) -> Tensor:
        x = _after_past(self, x, past, 1).view(len(x) + 1, -1, 2)
        weight = self.conv.weight.reshape(x.shape[1], 2, 2, -1)
        out = torch.einsum("tcik,cikr->trc", torch.stack([x[1:], x[:-1]], 3), weight)
        return out.flatten(0, 1).contiguous() + self.conv.get_parameter("bias")


def _after_past(layer: nn.Module, x: Tensor, past: Past, length: int) -> Tensor:
    x = torch.cat([past[layer] if layer in past else x.new_zeros(length, x.shape[1]), x])
    past[layer] = x[len(x) - length :].clone()
    return x


class _Residual(nn.Module):
    def __init__(self, channels: int, kernel: int, dilation: int, shape: Shape) -> None:
        super().__init__()
        self.input_activation, self.skip_activation = (_Activation(channels, shape) for _ in range(2))
        self.input_conv = _Convolution(channels, channels, kernel, shape, dilation)
        self.skip_conv = _Convolution(channels, channels, kernel, shape)

    def forward(self, x: Tensor, past: Past) -> Tensor:
        inner = self.input_conv(self.input_activation(x), past)
        return self.skip_conv(self.skip_activation(inner), past).float().add_(x)


class _Chain(nn.Module):
    def __init__(self, channels: int, kernel: int, shape: Shape) -> None:
        super().__init__()
        self.res_blocks = nn.ModuleList(_Residual(channels, kernel, each, shape) for each in shape.dilations)

    def forward(self, x: Tensor, past: Past) -> Tensor:
        for block in self.res_blocks:
            x = block(x, past)
        return x


class _Chains(nn.Module):
    def __init__(self, channels: int, shape: Shape) -> None:
        super().__init__()
        self.res_blocks = nn.ModuleList(_Chain(channels, kernel, shape) for kernel in shape.kernels)

    def forward(self, x: Tensor, past: Past) -> Tensor:
        return torch.stack([chain(x, past) for chain in self.res_blocks]).mean(0)


class Decoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        *widths, last = (shape.channels >> stage for stage in range(len(shape.rates) + 1))
        self.pre_conv = _Convolution(shape.latent, shape.channels, shape.outer_kernels[0], shape)
        self.activations = nn.ModuleList(_Activation(width, shape) for width in widths)
        self.up_sample_conv_layers = nn.ModuleList(map(_Upsampling, widths, shape.rates))
        self.res_layers = nn.ModuleList(_Chains(width // 2, shape) for width in widths)
        self.post_activation = _Activation(last, shape)
        self.post_conv = _Convolution(last, 1, shape.outer_kernels[1], shape)

    def quicken(self, dtype: torch.dtype) -> None:
        """The residual convolutions, which are nearly all the work, take `dtype`. Sums and sines stay in float32."""
        for module in self.res_layers.modules():
            if isinstance(module, nn.Conv1d):
                module.to(dtype)
                module.weight.data = module.weight.data.mT.contiguous().mT  # channels last, like the signals

    def forward(self, latents: Tensor, past: Past) -> Tensor:
        """Samples before their final clamp. Pieces that share a `past` join into exactly the whole."""
        x = self.pre_conv(latents, past)
        for activate, up, chains in zip(
            self.activations, self.up_sample_conv_layers, self.res_layers, strict=True
        ):
            x = chains(up(activate(x), past), past)
        return self.post_conv(self.post_activation(x), past)[:, 0]


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        *widths, last = (shape.channels << stage for stage in range(len(shape.rates) + 1))
        self.pre_conv = _Convolution(1, shape.channels, shape.outer_kernels[0], shape)
        self.res_layers = nn.ModuleList(_Chains(width, shape) for width in widths)
        self.activations = nn.ModuleList(_Activation(width, shape) for width in widths)
        self.down_sample_conv_layers = nn.ModuleList(
            _Convolution(width, 2 * width, 2 * stride, shape, stride=stride)
            for width, stride in zip(widths, shape.rates, strict=True)
        )
        self.post_activation = _Activation(last, shape)
        self.post_conv = _Convolution(last, shape.latent, shape.outer_kernels[1], shape)

    def forward(self, samples: Tensor) -> Tensor:
        x = self.pre_conv(samples[:, None], {})
        for chains, activate, down in zip(
            self.res_layers, self.activations, self.down_sample_conv_layers, strict=True
        ):
            x = down(activate(chains(x, {})), {})
        return self.post_conv(self.post_activation(x), {})
