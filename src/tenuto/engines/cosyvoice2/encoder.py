"""The flow's encoder: speech tokens to two states each. Attribute names are the checkpoint's."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

_LOOKAHEAD = 3  # tokens
_UPSAMPLED_BLOCKS = 4


class FlowEncoder(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, blocks: int) -> None:
        super().__init__()
        self.embed, self.up_embed = _Entry(width), _Entry(width)
        self.pre_lookahead_layer = nn.ModuleDict(
            {"conv1": nn.Conv1d(width, width, _LOOKAHEAD + 1), "conv2": nn.Conv1d(width, width, 3)}
        )
        self.encoders = nn.Sequential(*(_Block(width, heads, inner) for _ in range(blocks)))
        self.up_layer = nn.ModuleDict({"conv": nn.Conv1d(width, width, 5)})
        self.up_encoders = nn.Sequential(*(_Block(width, heads, inner) for _ in range(_UPSAMPLED_BLOCKS)))
        self.after_norm = nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        """[tokens, width] to [2 * tokens, width]."""
        x = self.embed(x)
        ahead = self.pre_lookahead_layer["conv1"](functional.pad(x.T, (0, _LOOKAHEAD)))
        x = x + self.pre_lookahead_layer["conv2"](functional.pad(functional.leaky_relu(ahead), (2, 0))).T
        doubled = self.encoders(x).repeat_interleave(2, dim=0)
        x = self.up_layer["conv"](functional.pad(doubled.T, (4, 0))).T
        return self.after_norm(self.up_encoders(self.up_embed(x)))


class _Entry(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.out = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))

    def forward(self, x: Tensor) -> Tensor:
        return self.out(x) * math.sqrt(x.shape[-1])


class _Block(nn.Module):
    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.norm_mha, self.norm_ff = nn.LayerNorm(width, 1e-12), nn.LayerNorm(width, 1e-12)
        self.self_attn = _RelativeAttention(width, heads)
        self.feed_forward = nn.ModuleDict({"w_1": nn.Linear(width, inner), "w_2": nn.Linear(inner, width)})

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.self_attn(self.norm_mha(x))
        return x + self.feed_forward["w_2"](functional.silu(self.feed_forward["w_1"](self.norm_ff(x))))


class _RelativeAttention(nn.Module):
    """Transformer-XL's: each score has a term for content and a term for distance."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.linear_q, self.linear_k = nn.Linear(width, width), nn.Linear(width, width)
        self.linear_v, self.linear_out = nn.Linear(width, width), nn.Linear(width, width)
        self.linear_pos = nn.Linear(width, width, bias=False)
        self.pos_bias_u = nn.Parameter(torch.zeros(heads, width // heads))
        self.pos_bias_v = nn.Parameter(torch.zeros(heads, width // heads))

    def forward(self, x: Tensor) -> Tensor:
        (length, width), (heads, size) = x.shape, self.pos_bias_u.shape
        distances = torch.arange(1 - length, length, device=x.device)
        speeds = torch.exp(torch.arange(0, width, 2, device=x.device) * (-math.log(10_000) / width))
        angles = distances[:, None] * speeds
        waves = torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
        query, key, value, position = (
            each.unflatten(1, (heads, size)).transpose(0, 1)  # [heads, length, size]
            for each in (self.linear_q(x), self.linear_k(x), self.linear_v(x), self.linear_pos(waves))
        )
        by_distance = (query + self.pos_bias_v[:, None]) @ position.mT / math.sqrt(size)
        steps = torch.arange(length, device=x.device)
        bias = by_distance.gather(2, (steps[:, None] - steps + length - 1).expand(heads, -1, -1))
        mixed = functional.scaled_dot_product_attention(query + self.pos_bias_u[:, None], key, value, bias)
        return self.linear_out(mixed.transpose(0, 1).flatten(1))
