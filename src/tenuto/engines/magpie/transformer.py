"""Magpie's pre-norm transformer over whole sequences, under the checkpoint's own parameter names."""

import math
from collections.abc import Collection
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tenuto.engines.magpie.config import Stack

ONEDNN: bool = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


class TextMemory(NamedTuple):
    """What a decoder attends to."""

    states: Tensor  # [batch, tokens, width]
    mask: Tensor  # [batch, tokens], true where there is a token
    watched: Collection[int] = ()  # the layers whose attention is wanted
    log_prior: Tensor | None = None  # [batch, rows, tokens]
    guided: Collection[int] = ()  # the layers that get it


class Convolution(nn.Module):
    """Over [batch, time, channels], as one matrix product."""

    def __init__(self, inputs: int, outputs: int, stack: Stack) -> None:
        super().__init__()
        self.conv = nn.Conv1d(inputs, outputs, stack.kernel, bias=False)
        self._kernel = stack.kernel
        self._left = stack.kernel - 1 if stack.causal else stack.kernel // 2

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        if self._kernel > 1:
            x = x if mask is None else x * mask[..., None]
            x = functional.pad(x, (0, 0, self._left, self._kernel - 1 - self._left))
            x = x.unfold(1, self._kernel, 1).flatten(2)
        weight = self.conv.weight.flatten(1)
        # On AMD, twice as fast as the default.
        if x.is_cpu and torch.is_inference_mode_enabled() and not torch.is_autocast_enabled("cpu") and ONEDNN:
            return torch.ops.mkldnn._linear_pointwise.default(x, weight, None, "none", [], "")
        return functional.linear(x, weight)


class FeedForward(nn.Module):
    def __init__(self, stack: Stack) -> None:
        super().__init__()
        self.proj = Convolution(stack.width, stack.hidden, stack)
        self.o_net = Convolution(stack.hidden, stack.width, stack)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        return self.o_net.forward(functional.gelu(self.proj(x, mask), approximate="tanh"), mask)


class SelfAttention(nn.Module):
    def __init__(self, stack: Stack) -> None:
        super().__init__()
        self.qkv_net = nn.Linear(stack.width, 3 * stack.width, bias=False)
        self.o_net = nn.Linear(stack.width, stack.width, bias=False)
        self._heads, self._causal = stack.heads, stack.causal

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = self.qkv_net(x).unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        # Padding is on the right, where a causal row never looks.
        seen = None if self._causal or mask is None else mask[:, None, None]
        heard = functional.scaled_dot_product_attention(query, key, value, seen, is_causal=self._causal)
        return self.o_net.forward(heard.transpose(1, 2).flatten(2))


class CrossAttention(nn.Module):
    def __init__(self, width: int, heads: int, head_width: int) -> None:
        super().__init__()
        self.q_net = nn.Linear(width, heads * head_width, bias=False)
        self.kv_net = nn.Linear(width, 2 * heads * head_width, bias=False)
        self.o_net = nn.Linear(heads * head_width, width, bias=False)
        self._heads = heads

    def keys_and_values(self, states: Tensor) -> Tensor:
        """[2, batch, heads, tokens, head width]"""
        return self.kv_net(states).unflatten(2, (2, self._heads, -1)).permute(2, 0, 3, 1, 4)

    def forward(self, x: Tensor, states: Tensor, bias: Tensor, watched: bool) -> tuple[Tensor, Tensor | None]:
        query = self.q_net(x).unflatten(2, (self._heads, -1)).transpose(1, 2)
        key, value = self.keys_and_values(states)
        log_weights = None
        if watched:
            log_weights = ((query @ key.mT).float() * query.shape[-1] ** -0.5 + bias).log_softmax(-1)
            heard = log_weights.exp().to(value.dtype) @ value
        else:
            heard = functional.scaled_dot_product_attention(query, key, value, bias.to(query.dtype))
        return self.o_net(heard.transpose(1, 2).flatten(2)), log_weights


class Layer(nn.Module):
    def __init__(self, stack: Stack, cross: tuple[int, int] | None) -> None:
        super().__init__()
        self.norm_self = nn.LayerNorm(stack.width, bias=False)
        self.self_attention = SelfAttention(stack)
        if cross:
            self.norm_xattn_query = nn.LayerNorm(stack.width, bias=False)
            self.norm_xattn_memory = nn.LayerNorm(stack.width, bias=False)
            self.cross_attention = CrossAttention(stack.width, *cross)
        self.norm_pos_ff = nn.LayerNorm(stack.width, bias=False)
        self.pos_ff = FeedForward(stack)


class Transformer(nn.Module):
    """`cross` is the number and width of the heads that attend to a text."""

    def __init__(self, stack: Stack, dropout: float, cross: tuple[int, int] | None = None) -> None:
        super().__init__()
        self.stack = stack
        self.position_embeddings = nn.Embedding(stack.positions, stack.width)
        self.blocks = [Layer(stack, cross) for _ in range(stack.layers)]  # `layers`, with their type
        self.layers = nn.ModuleList(self.blocks)
        self.norm_out = nn.LayerNorm(stack.width, bias=False) if stack.normed else nn.Identity()
        self.dropout = nn.Dropout(dropout)
        for name, weight in self.named_parameters():
            if weight.ndim > 1:
                nn.init.normal_(weight, std=0.02 / (math.sqrt(2 * stack.layers) if "o_net" in name else 1))

    def forward(
        self, x: Tensor, mask: Tensor | None = None, text: TextMemory | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """Also gives each watched layer's log attention, as [batch, heads, rows, tokens]."""
        x = self.dropout(x + self.position_embeddings.weight[: x.shape[1]])
        attention = []
        for number, layer in enumerate(self.blocks):
            x = x + self.dropout(layer.self_attention(layer.norm_self(x), mask))
            if text is not None:
                bias = torch.where(text.mask, 0.0, -math.inf)[:, None, None]
                if text.log_prior is not None and number in text.guided:
                    bias = bias + text.log_prior[:, None]
                heard, log_weights = layer.cross_attention(
                    layer.norm_xattn_query(x),
                    layer.norm_xattn_memory(text.states),
                    bias,
                    number in text.watched,
                )
                x = x + self.dropout(heard)
                if log_weights is not None:
                    attention.append(log_weights)
            x = x + self.dropout(layer.pos_ff(layer.norm_pos_ff(x), mask))
        return self.norm_out(x), attention
