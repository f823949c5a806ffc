"""The network's weights laid out for decoding, and its transformers run over a key-value cache."""

from collections.abc import Collection
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tenuto.engines.magpie.network import Network
from tenuto.engines.magpie.transformer import ONEDNN, Layer, Transformer


class Linear:
    """On the CPU, oneDNN's packed layout multiplies a few rows about three times as fast as the plain one."""

    def __init__(self, module: nn.Module, device: torch.device, dtype: torch.dtype) -> None:
        tensors = {name: each.detach().to(device, dtype) for name, each in module.named_parameters()}
        self._weight, self._bias, self._dtype = tensors["weight"].flatten(1), tensors.get("bias"), dtype
        self._packed = device.type == "cpu" and ONEDNN
        if self._packed:
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, 16)

    def __call__(self, x: Tensor) -> Tensor:
        x = x if x.dtype == self._dtype else x.to(self._dtype)
        # One row alone has another kernel, which rounds otherwise.
        if self._packed and x.numel() == x.shape[-1]:
            return self(torch.cat([x, x]))[:1]
        if self._packed:
            return torch.ops.mkldnn._linear_pointwise.default(x, self._weight, self._bias, "none", [], "")
        return functional.linear(x, self._weight, self._bias)


class Norm:
    def __init__(self, module: nn.Module, device: torch.device) -> None:
        self._gain = _plain(module, device)

    def __call__(self, x: Tensor) -> Tensor:
        return torch.layer_norm(x, self._gain.shape, self._gain)


class Memory(NamedTuple):
    """The texts of the first rows. Any rows after those are unconditional, and their cross-attention is zero."""

    pairs: list[Tensor]  # each layer's keys, already scaled, and values: [2, rows, heads, tokens, head width]
    padding: Tensor  # [rows, 1, 1, tokens]: 0, or minus infinity
    guided: Collection[int] = ()
    watched: Collection[int] = ()


class _Block:
    def __init__(self, layer: Layer, device: torch.device, dtype: torch.dtype) -> None:
        self.norm_self, self.norm_feed = Norm(layer.norm_self, device), Norm(layer.norm_pos_ff, device)
        self.qkv = Linear(layer.self_attention.qkv_net, device, dtype)
        self.out = Linear(layer.self_attention.o_net, device, dtype)
        self.up = Linear(layer.pos_ff.proj.conv, device, dtype)
        self.down = Linear(layer.pos_ff.o_net.conv, device, dtype)
        if hasattr(layer, "cross_attention"):
            self.norm_query = Norm(layer.norm_xattn_query, device)
            self.norm_text = Norm(layer.norm_xattn_memory, device)
            # These are small, and the position in the text is read from them, so they stay in float32.
            self.query = Linear(layer.cross_attention.q_net, device, torch.float32)
            self.text = Linear(layer.cross_attention.kv_net, device, torch.float32)
            self.heard = Linear(layer.cross_attention.o_net, device, dtype)


class Cached:
    """A causal transformer of kernel 1. Products are in `dtype`; the residual stream and norms, in float32."""

    def __init__(self, transformer: Transformer, device: torch.device, dtype: torch.dtype) -> None:
        self._stack = transformer.stack
        # The CPU's attention is several times slower in bfloat16 than in float32.
        self._dtype = dtype if device.type == "cuda" else torch.float32
        self.positions = _plain(transformer.position_embeddings, device)
        self._blocks = [_Block(layer, device, dtype) for layer in transformer.blocks]
        self._norm = Norm(transformer.norm_out, device) if self._stack.normed else None

    def cache(self, rows: int, length: int) -> Tensor:
        """[layers, 2, rows, heads, length, head width]"""
        layers, heads, width = self._stack.layers, self._stack.heads, self._stack.width
        return self.positions.new_zeros((layers, 2, rows, heads, length, width // heads), dtype=self._dtype)

    def pairs(self, states: Tensor, heads: int) -> list[Tensor]:
        """For `Memory`."""
        made = []
        for block in self._blocks:
            keys, values = (
                block.text(block.norm_text(states))
                .view(*states.shape[:2], 2, heads, -1)
                .permute(2, 0, 3, 1, 4)
            )
            made.append(torch.stack([keys * keys.shape[-1] ** -0.5, values]))
        return made

    def run(
        self,
        x: Tensor,
        at: Tensor,
        cache: Tensor,
        seen: Tensor | None = None,
        memory: Memory | None = None,
        log_prior: Tensor | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """Adds `x` [rows, time, width] to the cache at the positions `at`: one step, or else the whole cache.

        `seen` hides the cache's unwritten end. Also gives the watched layers' attention to the text.
        """
        rows, time, _ = x.shape
        x = x + self.positions.index_select(0, at)
        biased = memory.padding + log_prior[:, None, None] if memory and log_prior is not None else None
        attention = []
        for number, (block, held) in enumerate(zip(self._blocks, cache.unbind(), strict=True)):
            qkv = (
                block.qkv(block.norm_self(x))
                .to(self._dtype)
                .view(rows, time, 3, self._stack.heads, -1)
                .permute(2, 0, 3, 1, 4)
            )
            held.index_copy_(3, at, qkv[1:])
            mixed = _attended(qkv[0], held[0], held[1], seen)
            x += block.out(mixed.transpose(1, 2).reshape(rows, time, -1))
            if memory:
                keys, values = memory.pairs[number].unbind()
                told = x[: len(keys)]
                query = (
                    block.query(block.norm_query(told))
                    .view(len(keys), time, keys.shape[1], -1)
                    .transpose(1, 2)
                )
                bias = biased if biased is not None and number in memory.guided else memory.padding
                weights = (query @ keys.mT + bias).softmax(-1)
                told += block.heard((weights @ values).transpose(1, 2).flatten(2))
                if number in memory.watched:
                    attention.append(weights)
            x += block.down(functional.gelu(block.up(block.norm_feed(x)), approximate="tanh"))
        return self._norm(x) if self._norm else x, attention


class Weights:
    """All that decoding needs of a network, which can then be dropped."""

    @torch.inference_mode()
    def __init__(self, network: Network, device: torch.device, dtype: torch.dtype) -> None:
        config = self.config = network.config
        self.device = device
        self.decoder = Cached(network.decoder, device, dtype)
        self.parallel = Linear(network.final_proj, device, dtype)
        self.tables = torch.stack([_plain(table, device) for table in network.audio_embeddings])
        self.voices = _plain(network.baked_context_embedding, device).view(
            len(config.voices), config.voice_steps, -1
        )
        self.local = Cached(network.local_transformer, device, dtype) if config.local else None
        if self.local:
            narrowing = network.local_transformer_in_projection
            self.narrow = (
                Linear(narrowing, device, torch.float32) if isinstance(narrowing, nn.Linear) else None
            )
            self.local_tables = self.narrow(self.tables) if self.narrow else self.tables
            self.heads = [Linear(head, device, dtype) for head in network.local_transformer_out_projections]
        # With neither voice nor text, the start of an unconditional row is the same for every chunk.
        self.unconditional = self.decoder.cache(1, config.voice_steps)
        opening = torch.arange(config.voice_steps, device=device)
        self.decoder.run(torch.zeros_like(self.voices[:1]), opening, self.unconditional)


def _attended(query: Tensor, keys: Tensor, values: Tensor, seen: Tensor | None) -> Tensor:
    """Several queries are the whole cache, each of which sees only those before it."""
    time = query.shape[2]
    if query.is_cuda:
        return functional.scaled_dot_product_attention(query, keys, values, seen, is_causal=time > 1)
    # The CPU's fused attention rounds differently on each thread, so a row would depend on its place in the batch.
    scores = (query @ keys.mT).mul_(query.shape[3] ** -0.5)
    seen = torch.ones(time, time, dtype=torch.bool).tril() if time > 1 else seen
    return (scores if seen is None else scores.masked_fill_(~seen, -torch.inf)).softmax(-1) @ values


def _plain(module: nn.Module, device: torch.device) -> Tensor:
    return module.get_parameter("weight").detach().to(device, torch.float32)
