"""Further losses that make a small Magpie notice markers. They leave no trace in its architecture.

A marker decides only the few frames that those before would not, so by the plain loss 40 minutes of speech
teach it nothing.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tenuto.engines.magpie.mini import frame_codes
from tenuto.engines.magpie.network import Batch, Network
from tenuto.engines.magpie.protocols import Tokens
from tenuto.marks import markers
from tenuto.narration.engine import ChunkMarkers

_KINDS = (*markers.ALPHABET, *markers.RATES)
_RARITY = 5.0  # a marker's presence counts this much more than its absence
_ANY = (1 << len(markers.ALPHABET)) - 1
_PAUSE = sum(1 << _KINDS.index(symbol) for symbol in markers.PAUSES)
_DEAF = 0.6  # the share of clips in which the model does not hear the gain that it has set so far


def cover(tokens: Tokens, cues: ChunkMarkers) -> NDArray[np.int64]:
    """For each token, a bit for each marker over it, and one for the rate."""
    bits = np.full(len(tokens.ids), 1 << _KINDS.index(cues.rate))
    following = [*(start for start, _ in tokens.spans[1:]), len(bits)]
    for (start, end), after, symbols in zip(tokens.spans, following, cues.symbols, strict=True):
        for symbol in symbols:
            over = slice(end - 1, after + 1) if symbol in markers.PAUSES else slice(start, end)
            bits[over] |= 1 << _KINDS.index(symbol)
    return bits


class MarkerLoss(nn.Module):
    """With `probed`, for markers that are new, each token's state and each frame's must show which are over it."""

    def __init__(self, width: int, probed: bool) -> None:
        super().__init__()
        self.probes = nn.ModuleList(nn.Linear(width, len(_KINDS)) for _ in range(2 * probed))

    def forward(self, network: Network, batch: Batch, bits: Tensor, alignment_weight: float) -> Tensor:
        """The whole loss. `bits` is [batch, tokens], and 0 on history and padding."""
        heard, real = batch.targets.clone(), batch.attended >= 0
        gain = heard[..., frame_codes.GAIN]
        deaf = torch.rand(len(gain), 1, device=gain.device) < _DEAF
        gain.masked_fill_(deaf & (gain > 0) & (gain < frame_codes.CODES), frame_codes.UNCHANGED)
        loss = network.loss(batch, alignment_weight, heard)

        over, targets = bits.gather(1, batch.attended.clamp(min=0))[real], batch.targets[real]
        opening = (batch.attended != batch.attended.roll(1, 1))[real]
        # A token's first frame sets its length, and so is where a marker acts. Those frames count again.
        deciding = opening & (over & _ANY > 0)
        logits = network.local_logits(loss.states[deciding], targets[deciding]).float()
        errors = functional.cross_entropy(logits.mT, targets[deciding], reduction="none")
        pauses = errors[over[deciding] & _PAUSE > 0, frame_codes.LEFT]
        total = (
            loss.total + 0.5 * errors.sum() / (errors.numel() + 50) + 0.2 * pauses.sum() / (len(pauses) + 5)
        )
        shown = [(loss.text[bits > 0], bits[bits > 0]), (loss.states, over)]
        return total + sum(
            _error(probe(x), wanted) for probe, (x, wanted) in zip(self.probes, shown, strict=False)
        )


def _error(logits: Tensor, bits: Tensor) -> Tensor:
    wanted = (bits[:, None] >> torch.arange(len(_KINDS), device=bits.device)) & 1
    return functional.binary_cross_entropy_with_logits(
        logits.float(), wanted.float(), pos_weight=logits.new_tensor(_RARITY, dtype=torch.float32)
    )
