"""One step of decoding for a batch of chunks: guide, attend, sample, and decide whether to end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from tenuto.engines.magpie.config import Decoding
from tenuto.engines.magpie.kv_cache import Memory, Weights
from tenuto.engines.magpie.prior import Cursor, Pace
from tenuto.narration.engine import Prior

_WIDTH_STEP = 256  # tokens: nearly every chunk fits in one


@dataclass(frozen=True)
class Prompt:
    states: Tensor  # the encoder's, [tokens, width], with any history in front
    voiced: tuple[bool, ...]  # for each of those tokens
    first: int  # the first token after the history
    voice: int

    @property
    def width(self) -> int:
        """The tokens that it is padded to. Sums round differently at each width, so its batch must not set this."""
        return -(-len(self.states) // _WIDTH_STEP) * _WIDTH_STEP


@dataclass(frozen=True)
class StepRules:
    decoding: Decoding
    prior: Prior | None
    frame_seconds: float


class Stepper:
    """All state lives in tensors that `step` changes in place, so that a CUDA graph can replay it.

    With guidance, the unconditional rows follow the others in the caches.
    """

    def __init__(
        self, weights: Weights, prompts: Sequence[Prompt], seeds: Sequence[int], rules: StepRules
    ) -> None:
        config, decoding, device, rows = weights.config, rules.decoding, weights.device, len(prompts)
        self._weights, self._decoding, self._guarded = weights, decoding, rules.prior is not None
        self._copies = 1 if decoding.guidance == 1 else 2
        step_seconds = rules.frame_seconds * config.stacking
        self._tail = math.ceil(decoding.tail_seconds / step_seconds)
        room = config.decoder.positions - config.voice_steps
        self.most_steps = min(math.ceil(decoding.most_frames / config.stacking), room)

        width = max(prompt.width for prompt in prompts)
        states = torch.stack([pad(each.states, (0, 0, 0, width - len(each.states))) for each in prompts])
        sounds = [each.voiced + (False,) * (width - len(each.voiced)) for each in prompts]
        voiced = torch.tensor(sounds, device=device)
        first, count, voices = torch.tensor([(p.first, len(p.states), p.voice) for p in prompts]).to(device).T
        pace = Pace(decoding.reach, math.ceil(decoding.stall_seconds / step_seconds), decoding.short_chunk)
        self.cursor = Cursor(rules.prior, pace, voiced, first, count)
        padding = torch.where(torch.arange(states.shape[1], device=device) < count[:, None], 0.0, -math.inf)
        layers = range(config.decoder.layers)
        self._memory = Memory(
            weights.decoder.pairs(states, config.cross_heads),
            padding[:, None, None],
            decoding.prior_layers or layers,
            decoding.alignment_layers or layers,
        )

        self._places = torch.arange(max(config.voice_steps + self.most_steps, config.heads), device=device)
        self._cache = weights.decoder.cache(rows * self._copies, config.voice_steps + self.most_steps)
        opening = self._cache[..., : config.voice_steps, :]
        opening[:, :, rows:] = weights.unconditional
        weights.decoder.run(
            weights.voices[voices],
            self._places[: config.voice_steps],
            opening[:, :, :rows],
            None,
            self._memory,
        )
        # Each row has its own random numbers, which are the same on any device and in any batch.
        draws = [np.random.default_rng(seed).random((self.most_steps, config.heads), "f") for seed in seeds]
        self._draws = torch.from_numpy(np.stack(draws)).to(device)
        for codebook in decoding.greedy_codebooks:
            self._draws[..., codebook :: config.codebooks] = 0  # which picks the likeliest
        classes = torch.arange(config.classes, device=device)
        self._codes_only = torch.where(classes < config.codebook_size, 0.0, -math.inf)
        self._or_end = torch.where(classes == config.eos, 0.0, self._codes_only)
        self._number = torch.zeros(1, dtype=torch.long, device=device)

        self.last = torch.full((rows, config.heads), config.bos, device=device)  # the next step's input
        self.codes = self.last.new_zeros(rows, self.most_steps, config.heads)
        self.attention = states.new_zeros(rows, self.most_steps, states.shape[1])
        self.frames = self.last.new_zeros(rows, 1)  # kept so far
        self.done = torch.zeros_like(self.frames, dtype=torch.bool)
        self.forced = torch.zeros_like(self.done)

    def step(self, number: int | None) -> Tensor:
        """Given no step number, every shape is the same at every step. Gives the decoder's guided output."""
        weights, config, rows = self._weights, self._weights.config, len(self.last)
        at = self._number + config.voice_steps
        cache, seen = self._cache, None
        if number is None:
            seen = (self._places[: cache.shape[-2]] <= at)[None, None, None]
        else:
            cache = cache[..., : config.voice_steps + number + 1, :]
        x = weights.tables[self._places[: config.heads], self.last].mean(1, keepdim=True)
        log_prior = self.cursor.log_prior() if self._guarded else None
        states, watched = weights.decoder.run(self._copied(x), at, cache, seen, self._memory, log_prior)
        attention = torch.cat(watched, 1).mean((1, 2))
        self.cursor.advance(attention)

        # Without the prior nothing would lead a model on to the end, so an early one is let through, and caught.
        may_end = self.cursor.finished if self._guarded else (self._number > 0).expand(rows, 1)
        allowed = torch.where(may_end, self._or_end, self._codes_only)[:, None]
        draws = self._draws.index_select(1, self._number).mT
        guided = self._guided(states)
        codes = self._local(states, allowed, draws) if weights.local else None
        # Beside a local transformer, the parallel heads only have a say in when to end.
        if codes is None or number is None or may_end.any():
            parallel = weights.parallel(guided).view(rows, config.heads, -1) + allowed
            codes = self._sample(parallel, draws) if codes is None else codes
            closing = (codes == config.eos) | (parallel.argmax(2) == config.eos)
        else:
            closing = codes == config.eos
        kept = (closing.view(rows, config.stacking, -1).any(2).cumsum(1) == 0).sum(1, keepdim=True)
        live, ended = ~self.done, kept < config.stacking
        overdue = self.cursor.overrun > self._tail
        self.frames += kept * live
        self.forced |= live & overdue & ~ended
        self.done |= ended | overdue
        self.last.copy_(codes)
        self.codes.index_copy_(1, self._number, codes[:, None])
        self.attention.index_copy_(1, self._number, attention[:, None])
        self._number += 1
        return guided

    def keep(self, rows: Tensor) -> None:
        """Keeps these rows, which are in order. Most of the cache is unwritten, so only the rest is moved."""
        sources = torch.cat([rows, rows + len(self.last)][: self._copies]).tolist()
        written = self._cache[..., : self._weights.config.voice_steps + int(self._number), :]
        for row, source in enumerate(sources):
            if row != source:
                written[:, :, row] = written[:, :, source]
        self._cache = self._cache[:, :, : len(sources)]
        pairs = [pair[:, rows] for pair in self._memory.pairs]
        self._memory = self._memory._replace(pairs=pairs, padding=self._memory.padding[rows])
        self.cursor.keep(rows)
        for name in ("_draws", "last", "codes", "attention", "frames", "done", "forced"):
            setattr(self, name, getattr(self, name)[rows])

    def _local(self, states: Tensor, allowed: Tensor, draws: Tensor) -> Tensor:
        weights = self._weights
        assert weights.local
        cache = weights.local.cache(len(states), weights.config.heads)
        x = weights.narrow(states) if weights.narrow else states
        codes: list[Tensor] = []
        for head, project in enumerate(weights.heads):
            if codes:
                x = self._copied(torch.embedding(weights.local_tables[head - 1], codes[-1]))
            x, _ = weights.local.run(x, self._places[head : head + 1], cache[..., : head + 1, :])
            codes.append(self._sample(project(self._guided(x)) + allowed, draws[:, head : head + 1]))
        return torch.cat(codes, 1)

    def _sample(self, logits: Tensor, draws: Tensor) -> Tensor:
        """[rows, heads, classes] and uniform [rows, heads, 1] to [rows, heads]"""
        if self._decoding.temperature == 0:
            return logits.argmax(2)
        best, codes = logits.topk(min(self._decoding.top_k, self._weights.config.codebook_size))
        shares = (best / self._decoding.temperature).softmax(2).cumsum(2)
        return codes.gather(2, (shares[..., :-1] < draws).sum(2, keepdim=True))[..., 0]

    def _copied(self, x: Tensor) -> Tensor:
        return x if self._copies == 1 else torch.cat([x, x])

    def _guided(self, states: Tensor) -> Tensor:
        """The heads are linear, so guiding their input is guiding their logits, at half the work."""
        if self._copies == 1:
            return states
        conditional, unconditional = states.chunk(2)
        return torch.lerp(unconditional, conditional, self._decoding.guidance)
