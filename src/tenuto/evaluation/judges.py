"""The models that stand in for a listener: a recogniser, a quality predictor and a speaker encoder."""

import contextlib
import importlib
import io
import sys
from collections.abc import Sequence
from typing import Any
from unittest import mock

import numpy as np
import torch

from tenuto.audio.samples import Floats
from tenuto.language import english
from tenuto.script import Language

RATE = 16_000  # every judge listens at this rate


def _import_without(package: str, unneeded: str) -> Any:
    """Import a package whose own import of `unneeded` often fails, and serves nothing that we call."""
    absent = unneeded not in sys.modules
    sys.modules.setdefault(unneeded, mock.MagicMock())
    try:
        return importlib.import_module(package)
    finally:
        if absent:
            del sys.modules[unneeded]


class Recogniser:
    def __init__(self, name: str = "openai/whisper-small") -> None:
        from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self._processor = WhisperProcessor.from_pretrained(name)
        self._model = WhisperForConditionalGeneration.from_pretrained(name, dtype=torch.bfloat16).eval()

    def transcribe(self, pieces: Sequence[Floats], language: Language) -> list[str]:
        """Each piece is at most 30 s long."""
        texts: list[str] = []
        for start in range(0, len(pieces), 8):
            heard = self._processor(
                list(pieces[start : start + 8]),
                sampling_rate=RATE,
                return_tensors="pt",
                return_attention_mask=True,
            )
            features = heard.input_features.to(self._model.dtype)
            tokens = self._model.generate(
                features, attention_mask=heard.attention_mask, language=language, task="transcribe"
            )
            texts += self._processor.batch_decode(tokens, skip_special_tokens=True)
        return texts

    def words(self, text: str) -> list[str]:
        """English words in Whisper's own normal form, which evens out spellings, contractions and numbers."""
        # That form deletes whatever is in brackets, and misreads long figures, so it is given spoken words alone.
        plain = " ".join(reading.spoken for reading in english.read(text)).replace("’", "'")
        return str(self._processor.tokenizer.normalize(plain)).split()


class Quality:
    """MOS as Distill-MOS predicts it, from 1 to 5. It is not a listening test."""

    SAMPLES = 122_880  # what it hears at once

    def __init__(self) -> None:
        import transformers.models.wav2vec2.modeling_wav2vec2  # noqa: F401  (must look for the real torchaudio first)

        with contextlib.redirect_stdout(io.StringIO()):
            self._model = _import_without("distillmos", "torchaudio").ConvTransformerSQAModel().eval()

    @torch.inference_mode()
    def score(self, samples: Floats) -> float:
        return float(self._model(torch.from_numpy(samples)[None]))


class Speaker:
    """Resemblyzer's voice embeddings."""

    def __init__(self) -> None:
        import librosa.feature  # noqa: F401

        self._library = _import_without("resemblyzer", "pkg_resources")
        self._model = self._library.VoiceEncoder("cpu", verbose=False)

    def embed(self, samples: Floats) -> Floats:
        return np.asarray(self._model.embed_utterance(self._library.preprocess_wav(samples)), np.float32)
