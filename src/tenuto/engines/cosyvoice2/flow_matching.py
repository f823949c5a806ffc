"""Speech tokens to a mel spectrogram in a prompt's voice, by flow matching."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from tenuto.engines.cosyvoice2.encoder import FlowEncoder
from tenuto.engines.cosyvoice2.estimator import Estimator
from tenuto.engines.cosyvoice2.features import MELS, SPEECH_IDS

_STEPS = 10
_GUIDANCE = 0.7
_SPEAKER_SIZE = 192


@dataclass(frozen=True)
class Timbre:
    """What the flow takes from a prompt recording."""

    tokens: Tensor
    mel: Tensor  # [2 * tokens, 80]
    speaker: Tensor  # [192]


class FlowMatching(nn.Module):
    def __init__(self, width: int, encoder: FlowEncoder, estimator: Estimator) -> None:
        super().__init__()
        self.input_embedding = nn.Embedding(SPEECH_IDS, width)
        self.spk_embed_affine_layer = nn.Linear(_SPEAKER_SIZE, MELS)
        self.encoder, self.encoder_proj = encoder, nn.Linear(width, MELS)
        self.decoder = nn.ModuleDict({"estimator": estimator})

    @torch.inference_mode()
    def forward(self, tokens: Tensor, timbre: Timbre) -> Tensor:
        """[tokens] to [2 * tokens, 80]."""
        device = self.input_embedding.weight.device
        tokens = torch.cat([timbre.tokens, tokens]).to(device)
        encoded = self.encoder_proj(self.encoder(self.input_embedding(tokens)))
        speaker = self.spk_embed_affine_layer(functional.normalize(timbre.speaker.to(device), dim=0))
        known = functional.pad(timbre.mel.to(device), (0, 0, 0, len(encoded) - len(timbre.mel)))
        given = torch.cat([encoded, speaker.expand_as(encoded), known], dim=1)
        given = torch.stack([given, torch.zeros_like(given)])  # the second row is for guidance

        mel = _noise()[: len(encoded)].to(device)
        times = 1 - torch.cos(torch.linspace(0, 1, _STEPS + 1) * 0.5 * torch.pi)
        for now, then in pairwise(times.to(device)):
            guided, free = self.decoder["estimator"](torch.cat([mel.expand(2, -1, -1), given], dim=2), now)
            mel = mel + (then - now) * ((1 + _GUIDANCE) * guided - _GUIDANCE * free)
        return mel[len(timbre.mel) :]


@cache
def _noise() -> Tensor:
    """Upstream starts every utterance from these five minutes of noise."""
    return torch.randn(MELS, 15_000, generator=torch.Generator().manual_seed(0)).T
