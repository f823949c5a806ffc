"""MagpieTTS with baked voices, under the checkpoint's own parameter names, and its training loss."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from tenuto.engines.magpie.config import Config
from tenuto.engines.magpie.transformer import TextMemory, Transformer

_IGNORED = -1


class Example(NamedTuple):
    tokens: Tensor  # [tokens], closing in the text's EOS; any history is in front
    codes: Tensor  # [frames, codebooks]
    voice: int
    attended: Tensor | None = None  # [frames]: the token that each frame says, or -1 where that is unknown


class Batch(NamedTuple):
    """Padded on the right."""

    tokens: Tensor  # [batch, tokens]
    mask: Tensor  # [batch, tokens], true where there is a token
    targets: Tensor  # [batch, steps, heads]: the codes, a frame of EOS, then -1
    voices: Tensor  # [batch]
    attended: Tensor  # [batch, steps], or -1

    @classmethod
    def of(cls, examples: Sequence[Example], config: Config) -> "Batch":
        targets, attended = [], []
        for each in examples:
            codes = functional.pad(each.codes.long(), (0, 0, 0, 1), value=config.eos)
            codes = functional.pad(codes, (0, 0, 0, -len(codes) % config.stacking), value=_IGNORED)
            targets.append(codes.reshape(-1, config.heads))
            if each.attended is None:
                attended.append(torch.full((len(targets[-1]),), _IGNORED))
            else:  # a step is where its first frame is, and the closing frame is at the text's EOS
                closed = functional.pad(each.attended.long(), (0, 1), value=len(each.tokens) - 1)
                attended.append(closed[:: config.stacking])
        tokens = pad_sequence([each.tokens.long() for each in examples], True, _IGNORED)
        return cls(
            tokens.clamp(min=0),
            tokens != _IGNORED,
            pad_sequence(targets, True, _IGNORED),
            torch.tensor([each.voice for each in examples]),
            pad_sequence(attended, True, _IGNORED),
        )


class Loss(NamedTuple):
    """Mean negative log likelihoods, and the states that gave them."""

    total: Tensor
    parallel: Tensor  # of the codes, by `final_proj`
    local: Tensor  # of the codes, by the local transformer
    alignment: Tensor  # of the attended token, by the alignment layers
    text: Tensor  # [batch, tokens, width]
    states: Tensor  # [steps of all rows, width]


class Network(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        width, heads = config.decoder.width, range(config.heads)
        self.text_embedding = nn.Embedding(config.tokens, width)
        self.audio_embeddings = nn.ModuleList(nn.Embedding(config.classes, width) for _ in heads)
        self.baked_context_embedding = nn.Embedding(len(config.voices), config.voice_steps * width)
        self.encoder = Transformer(config.encoder, config.dropout)
        self.decoder = Transformer(config.decoder, config.dropout, (config.cross_heads, config.cross_width))
        self.final_proj = nn.Linear(width, config.heads * config.classes)
        if config.local:
            narrow = config.local.width
            self.local_transformer_in_projection = (
                nn.Identity() if narrow == width else nn.Linear(width, narrow)
            )
            self.local_transformer = Transformer(config.local, 0.0)
            self.local_transformer_out_projections = nn.ModuleList(
                nn.Linear(narrow, config.classes) for _ in heads
            )
        # NeMo leaves these at 1, which drowns the positions (0.02) when training from scratch.
        for table in (self.text_embedding, self.baked_context_embedding, *self.audio_embeddings):
            nn.init.normal_(table.get_parameter("weight"), std=0.05)

    def encode(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        """[batch, tokens] to [batch, tokens, width]"""
        return self.encoder.forward(self.text_embedding(tokens), mask)[0]

    def voice(self, voices: Tensor) -> Tensor:
        """[batch] to [batch, voice steps, width]"""
        return self.baked_context_embedding.forward(voices).view(len(voices), self.config.voice_steps, -1)

    def decode(self, voice: Tensor, codes: Tensor, text: TextMemory) -> tuple[Tensor, list[Tensor]]:
        """The states that predict `codes` [batch, steps, heads], and the watched layers' log attention."""
        before = functional.pad(codes[:, :-1], (0, 0, 1, 0), value=self.config.bos)
        heard = torch.stack(
            [table(before[..., head]) for head, table in enumerate(self.audio_embeddings)]
        ).mean(0)
        states, attention = self.decoder(torch.cat([voice, heard], 1), None, text)
        first = self.config.voice_steps
        return states[:, first:], [each[:, :, first:] for each in attention]

    def parallel_logits(self, states: Tensor) -> Tensor:
        """[..., width] to [..., heads, classes]"""
        return self.final_proj.forward(states).view(*states.shape[:-1], self.config.heads, -1)

    def local_logits(self, states: Tensor, codes: Tensor) -> Tensor:
        """[rows, width] and [rows, heads] to [rows, heads, classes]. Each head sees the codes before its own."""
        earlier = [self.audio_embeddings[head](codes[:, head]) for head in range(self.config.heads - 1)]
        x, _ = self.local_transformer(
            self.local_transformer_in_projection(torch.stack([states, *earlier], 1))
        )
        outputs = zip(self.local_transformer_out_projections, x.unbind(1), strict=True)
        return torch.stack([project(each) for project, each in outputs], 1)

    def loss(self, batch: Batch, alignment_weight: float = 1.0, heard: Tensor | None = None) -> Loss:
        """Teacher-forced on the targets, or on `heard`. In training mode, some rows lose their text and voice."""
        config = self.config
        share = config.unconditional_share if self.training else 0.0
        kept = torch.rand(len(batch.voices), 1, 1, device=batch.voices.device) >= share
        attended = torch.where(kept[:, 0], batch.attended, _IGNORED)
        supervised = alignment_weight > 0 and bool((attended != _IGNORED).any())
        # Text states of zero give values of zero, so the cross-attention adds nothing.
        text = TextMemory(
            self.encode(batch.tokens, batch.mask) * kept,
            batch.mask,
            config.alignment_layers if supervised else (),
        )
        heard = batch.targets if heard is None else heard
        states, attention = self.decode(self.voice(batch.voices) * kept, heard.clamp(min=0), text)

        real = batch.targets[..., 0] != _IGNORED
        states, targets = states[real], batch.targets[real]
        parallel = _code_loss(self.parallel_logits(states), targets)
        local = alignment = parallel.new_zeros(())
        if config.local:
            local = _code_loss(self.local_logits(states, targets.clamp(min=0)), targets)
        if supervised:
            log_weights = torch.cat(attention, 1)
            wanted = attended.clamp(min=0)[:, None, :, None].expand(-1, log_weights.shape[1], -1, -1)
            alignment = -log_weights.gather(3, wanted).mean((1, 3))[attended != _IGNORED].mean()
        return Loss(
            parallel + local + alignment_weight * alignment, parallel, local, alignment, text.states, states
        )

    def forward(self, batch: Batch, alignment_weight: float = 1.0) -> Loss:
        """The loss, for wrappers that add autocasting or gradient sharing to `forward` only."""
        return self.loss(batch, alignment_weight)


def _code_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Each head's mean, averaged over the heads."""
    losses = functional.cross_entropy(
        logits.flatten(0, 1).float(), targets.flatten(), ignore_index=_IGNORED, reduction="none"
    )
    return (losses.view_as(targets).sum(0) / (targets != _IGNORED).sum(0).clamp(min=1)).mean()
