"""Whisper, as the judge of what was said."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
import transformers
from transformers.masking_utils import eager_mask

from tenuto.analysis.values import RATE
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.evaluation.metrics.mos_and_speaker import judge
from tenuto.runtime.devices import fast_precision
from tenuto.script import Language

_BATCH = 10
_PLAIN = "tenuto_plain"


def _attend(
    _: torch.nn.Module,
    query: torch.Tensor,  # [rows, heads, positions, width]
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    scaling: float,
    **__: object,
) -> tuple[torch.Tensor, None]:
    """Two products. On a CPU, PyTorch's fused kernel repacks its keys at every step, which costs far more."""
    if mask is None and query.shape[2] > 64:  # a head at a time, so that the scores stay in the CPU's cache
        heads = zip((query * scaling).flatten(0, 1), key.flatten(0, 1), value.flatten(0, 1), strict=True)
        mixed = torch.stack([(q @ k.mT).softmax(-1) @ v for q, k, v in heads]).view_as(query)
    else:
        scores = (query * scaling) @ key.mT
        mixed = (scores if mask is None else scores + mask).softmax(-1) @ value
    return mixed.transpose(1, 2), None


transformers.AttentionInterface.register(_PLAIN, _attend)
transformers.AttentionMaskInterface.register(_PLAIN, eager_mask)


class WhisperAsr:
    """The weights are loaded when it first listens."""

    def __init__(self, name: str, device: torch.device) -> None:
        self._name, self._device = name, device
        if judge(transformers.AutoConfig, name).model_type != "whisper":
            raise InputError(f"{name} is not a Whisper model; name one such as openai/whisper-large-v3")
        self._processor = judge(transformers.WhisperProcessor, name)

    @cached_property
    def _model(self) -> Any:
        return judge(
            transformers.WhisperForConditionalGeneration,
            self._name,
            dtype=fast_precision(self._device),
            attn_implementation=_PLAIN if self._device.type == "cpu" else "sdpa",
        ).to(self._device)

    @torch.inference_mode()
    def transcribe(self, pieces: Sequence[Floats], language: Language) -> list[str]:
        """Each piece is at most 30 s long, and costs as much as if it were."""
        model, texts = self._model, []
        task = {"language": language, "task": "transcribe"}
        if not getattr(model.generation_config, "is_multilingual", True):
            if language != "en":
                raise InputError(f"{self._name} knows only English; name a multilingual Whisper model")
            task = {}
        for start in range(0, len(pieces), _BATCH):
            batch = list(pieces[start : start + _BATCH])
            features = self._processor(batch, sampling_rate=RATE, return_tensors="pt").input_features
            encoded = [model.get_encoder()(each[None].to(model.device, model.dtype))[0] for each in features]
            heard = transformers.modeling_outputs.BaseModelOutput(torch.cat(encoded))
            tokens = model.generate(encoder_outputs=heard, **task)
            texts += self._processor.batch_decode(tokens, skip_special_tokens=True)
        return [text.strip() for text in texts]

    def normal_form(self, text: str) -> str:
        """Whisper's own, for English. It evens out spellings, contractions and numbers."""
        return str(self._processor.tokenizer.normalize(text))
