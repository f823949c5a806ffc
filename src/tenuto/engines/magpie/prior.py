"""The soft attention prior, and the position in the text that it follows. Nothing here knows of Magpie.

At each step of any encoder-decoder, add `Cursor.log_prior()` to the cross-attention scores, and hand the
attention that results to `Cursor.advance`. Both keep their shapes and never wait for the device.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from tenuto.narration.engine import Prior

_CLEAR = 0.1  # of the strongest attention anywhere: less than this nearby does not move the position


class Pace(NamedTuple):
    reach: int  # the most tokens that the position advances in a step
    stall: int  # steps on a voiced token before the position is pushed on; thrice that on others
    short: int = 0  # a text of up to this many tokens has no window: its prior is flat


class Cursor:
    """`voiced` is [rows, tokens]. Each row's own text runs from `first`, after any history, up to `count`."""

    def __init__(self, prior: Prior | None, pace: Pace, voiced: Tensor, first: Tensor, count: Tensor) -> None:
        self._pace = pace
        self._places = torch.arange(voiced.shape[1], device=voiced.device)
        weights = (prior.epsilon, *prior.weights, prior.epsilon) if prior else (1.0,)
        self._logs = torch.tensor(weights, device=voiced.device).log() * (prior.strength if prior else 1)
        self._voiced, self._first, self._last = voiced, first[:, None], count[:, None] - 1
        self._is_short = (count - first)[:, None] <= pace.short
        self._last_voiced = torch.where(voiced, self._places, 0).amax(1, keepdim=True).maximum(first[:, None])
        # The last chunk was spoken to its end, so T is its last token. It can never be stale.
        self.position = first[:, None] - 1
        self._furthest = self.position.clone()
        self._floor = first[:, None].clone()  # the position never returns to a token before this
        self._dwelt = torch.zeros_like(self.position)
        self._held = torch.zeros_like(self.position)  # steps for which the text out of reach stays hidden
        self.stalls = torch.zeros_like(self.position)  # on voiced tokens
        self.overrun = torch.zeros_like(self.position)  # steps past the last voiced token

    @property
    def finished(self) -> Tensor:
        """[rows, 1]: the last voiced token has had a step, or has been passed."""
        return self._furthest + (self._dwelt > 1) > self._last_voiced

    def log_prior(self) -> Tensor:
        """[rows, tokens]. A sharp attention outweighs any epsilon, so what must not be said is hidden outright."""
        logs = self._logs[(self._places - self.position + 2).clamp(0, len(self._logs) - 1)]
        ahead = (self._held > 0) & (self._places > self.position + self._pace.reach)
        hidden = (self._places < self._first) | ahead
        return logs.masked_fill_(self._is_short, 0).masked_fill_(hidden, -math.inf)

    def advance(self, attention: Tensor) -> None:
        """`attention` is [rows, tokens], and 0 on padding."""
        # Attention that falls back comes by the position again. Once out of reach ahead, it never would.
        leapt = attention.argmax(1, keepdim=True) > self.position + self._pace.reach
        self._held.copy_(torch.where(leapt, self._pace.stall, self._held - 1))
        lowest = self._floor.maximum(self.position - 1)
        near = (self._places >= lowest) & (self._places <= self.position + self._pace.reach)
        weight, best = torch.where(near, attention, -math.inf).max(1, keepdim=True)
        position = torch.where(weight >= _CLEAR * attention.amax(1, keepdim=True), best, self.position)
        position = position.maximum(self._floor)

        dwelt = torch.where(position > self._furthest, 0, self._dwelt) + 1
        furthest = self._furthest.maximum(position)
        voiced = self._voiced.gather(1, furthest)
        stalled = dwelt > torch.where(voiced, self._pace.stall, 3 * self._pace.stall)
        pushed = (furthest + 1).minimum(self._last)
        self._floor.copy_(torch.where(stalled, pushed, self._floor))
        self.position.copy_(position.maximum(self._floor))
        self._furthest.copy_(furthest.maximum(self._floor))
        self._dwelt.copy_(dwelt * ~stalled)
        self.stalls += stalled & voiced
        self.overrun += self._furthest > self._last_voiced

    def keep(self, rows: Tensor) -> None:
        """Drops the other rows."""
        for name, value in vars(self).items():
            if isinstance(value, Tensor) and value.ndim == 2:
                setattr(self, name, value[rows])
