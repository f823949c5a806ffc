"""Mandarin recognition by Whisper, and forced alignment by where its decoder attends."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import gelu
from transformers import DynamicCache, EncoderDecoderCache, WhisperForConditionalGeneration

from tenuto.analysis.aligners import networks
from tenuto.analysis.aligners.transcript_check import STEP
from tenuto.analysis.aligners.viterbi import best_spans
from tenuto.analysis.silences import HOP, soft_hops
from tenuto.analysis.values import RATE, Alignment, Rejected
from tenuto.audio.samples import Floats
from tenuto.script import Unit

_MODEL = "openai/whisper-base"
# Layer, head, and whether the head looks at the token just read (1) or at the one to be written (0).
# Chosen on synthetic speech with known times, where they do better than the model card's.
_HEADS = ((2, 2, 1), (4, 2, 1), (3, 0, 1), (3, 1, 0))
_PROMPT = ("<|startoftranscript|>", "<|zh|>", "<|transcribe|>", "<|notimestamps|>")
_SILENT_FRAMES = 200  # these follow the speech in place of padding to 30 s. With fewer, it repeats itself
_MIN_FRAMES = 448  # for the same reason
_TOKENS_PER_FRAME = 0.3  # more than anyone speaks
_FLOOR = 1e-3  # of attention: less than this says nothing
_GAP = 1e-2  # a soft frame with less attention than this belongs to no unit
_SOFT = -20  # dB


class Whisper:
    """Its frames are the encoder's states."""

    local = False

    def __init__(self) -> None:
        self._model, self._features, self._tokenizer = networks.load(WhisperForConditionalGeneration, _MODEL)
        self._prompt = self._tokenizer.convert_tokens_to_ids(_PROMPT)

    @torch.inference_mode()
    def listen(self, samples: Floats) -> Floats:
        # The encoder's own `forward` insists on 30 s, which is most of the cost of a short clip.
        encoder = self._model.model.encoder
        count = min(
            _rounded(max(len(samples) // STEP + _SILENT_FRAMES, _MIN_FRAMES)), encoder.max_source_positions
        )
        mel = self._features(samples, sampling_rate=RATE, max_length=count * STEP, return_tensors="pt")
        states = gelu(encoder.conv2(gelu(encoder.conv1(mel.input_features.to(self._model.dtype))))).mT
        states = states + encoder.embed_positions.weight[:count]
        for layer in encoder.layers:
            states = layer(states, None)
        return encoder.layer_norm(states)[0].float().numpy()

    @torch.inference_mode()
    def transcribe(self, frames: Floats) -> str:
        self._model.set_attn_implementation("sdpa")
        states, end = self._states(frames), self._tokenizer.eos_token_id
        cache, unread = EncoderDecoderCache(DynamicCache(), DynamicCache()), self._prompt
        tokens: list[int] = []
        while len(tokens) < min(len(frames) * _TOKENS_PER_FRAME, self._room):
            last = self._model.model.decoder(torch.tensor([unread]), None, states, cache, use_cache=True)[0][
                0, -1
            ]
            unread = [int(self._model.proj_out(last)[: end + 1].argmax())]
            if unread == [end]:
                return self._tokenizer.decode(tokens)
            tokens += unread
        # It never came to an end, so it has been going round: the phrase was said once.
        return re.sub(r"(.{2,}?)\1{2,}.*", r"\1", self._tokenizer.decode(tokens), flags=re.DOTALL)

    def align(self, samples: Floats, units: Sequence[Unit], frames: Floats | None = None) -> Alignment:
        # A figure is several words or characters, and the speaker may pause between them.
        parts = [re.findall(r"[A-Za-z'’]+|\w", unit.spoken) or [unit.text] for unit in units]
        count = len(samples) // STEP
        words = [word for each in parts for word in each]
        attention = self._attention(self.listen(samples) if frames is None else frames, words)[:, :count]
        hops = round(STEP / RATE / HOP)
        soft, silent = (
            soft_hops(samples, level)[: count * hops].reshape(count, hops).all(axis=1)
            for level in (_SOFT, -np.inf)
        )
        scores = np.tile(np.log(np.where(soft, _GAP, _FLOOR**2)), (2 * len(words) + 1, 1))
        scores[1::2] = np.log(np.where(silent, 0, attention) + _FLOOR)
        spans = best_spans(scores, [True, False] * len(words) + [True])[1::2]
        shares = np.array([row[start:end].sum() for row, (start, end) in zip(attention, spans, strict=True)])
        sizes = np.array([len(each) for each in parts])
        firsts = np.cumsum(sizes) - sizes
        times = np.column_stack([spans[firsts, 0], spans[firsts + sizes - 1, 1]]) * STEP / RATE
        return Alignment(times, np.add.reduceat(shares.astype(np.float64), firsts).clip(0, sizes) / sizes)

    @torch.inference_mode()
    def _attention(self, frames: Floats, words: Sequence[str]) -> Floats:
        """[words, frames]. Each word is tokenised alone, so that no token spans two."""
        tokens = self._tokenizer(
            [f" {w}" if w.isascii() else w for w in words], add_special_tokens=False
        ).input_ids
        text = [token for each in tokens for token in each]
        if len(text) > self._room:
            raise Rejected("the text is too long for the recording")
        self._model.set_attn_implementation("eager")  # the one that keeps its weights
        layers = self._model.model.decoder(
            torch.tensor([self._prompt + text + [0] * (min(_rounded(len(text)), self._room) - len(text))]),
            None,
            self._states(frames),
            output_attentions=True,
            use_cache=False,
        ).cross_attentions
        first = len(self._prompt) - 1
        heads = [layers[layer][0, head, first + late :][: len(text)] for layer, head, late in _HEADS]
        rows = torch.split(torch.stack(heads).float().mean(dim=0), [len(each) for each in tokens])
        return torch.stack([each.mean(dim=0) for each in rows]).numpy()

    @property
    def _room(self) -> int:
        return self._model.config.max_target_positions - len(self._prompt)

    def _states(self, frames: Floats) -> torch.Tensor:
        return torch.tensor(frames, dtype=self._model.dtype)[None]


def _rounded(length: int) -> int:
    """PyTorch compiles and keeps kernels for each length that it meets, so it meets only a few."""
    return length + -length % 32
