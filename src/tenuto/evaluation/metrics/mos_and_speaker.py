"""The models that predict quality (MOS), and that embed a voice for speaker similarity."""

import contextlib
import importlib
import io
import sys
from importlib.metadata import distribution
from types import ModuleType
from typing import Any

import numpy as np
import torch
import transformers

from tenuto.analysis.values import RATE
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.runtime.devices import fast_precision
from tenuto.runtime.pretrained import load_pretrained


def judge(kind: Any, name: str, **options: Any) -> Any:
    return load_pretrained(kind, name, "the judge", **options)


def _import_without(package: str, unneeded: str, **names: object) -> Any:
    """Import a package whose own import of `unneeded` often fails, and serves nothing that we call.

    It is given an empty module instead, with the `names` that it uses while it is being imported.
    """
    absent, empty = unneeded not in sys.modules, ModuleType(unneeded)
    vars(empty).update(names)
    sys.modules.setdefault(unneeded, empty)
    try:
        return importlib.import_module(package)
    finally:
        if absent:
            del sys.modules[unneeded]


class Quality:
    """MOS as Distill-MOS predicts it, from 1 to 5. It is not a listening test."""

    def __init__(self, device: torch.device) -> None:
        # It must look for the real torchaudio first.
        importlib.import_module("transformers.models.wav2vec2.modeling_wav2vec2")
        with contextlib.redirect_stdout(io.StringIO()):
            self._model = _import_without("distillmos", "torchaudio").ConvTransformerSQAModel().eval()
        self._device = device
        self._model.to(device)
        # The convolutions are most of its cost. The rest stays in float32, or scores would move in steps of 0.03.
        precision, layers = fast_precision(device), self._model.cnn.cnn
        layers.to(dtype=precision, memory_format=torch.channels_last)
        layers.register_forward_pre_hook(lambda _, inputs: inputs[0].to(precision))
        layers.register_forward_hook(lambda _, __, output: output.float())

    @torch.inference_mode()
    def score(self, samples: Floats) -> float:
        return float(self._model(torch.tensor(samples, device=self._device)[None]))


class Resemblyzer:
    def __init__(self, device: torch.device) -> None:
        importlib.import_module("librosa.feature")
        self._library = _import_without("resemblyzer", "pkg_resources", get_distribution=distribution)
        self._model = self._library.VoiceEncoder(device, verbose=False)

    def embed(self, samples: Floats) -> Floats:
        return np.asarray(self._model.embed_utterance(self._library.preprocess_wav(samples)), np.float32)


class XVectors:
    """A speaker-verification model such as microsoft/wavlm-base-plus-sv."""

    def __init__(self, name: str, device: torch.device) -> None:
        model, loading = judge(transformers.AutoModelForAudioXVector, name, output_loading_info=True)
        if any(key.startswith("tdnn") for key in loading["missing_keys"]):  # its weights would be random
            raise InputError(
                f"{name} has no x-vector head; name a model such as microsoft/wavlm-base-plus-sv"
            )
        self._model, self._features = model.to(device), judge(transformers.AutoFeatureExtractor, name)

    @torch.inference_mode()
    def embed(self, samples: Floats) -> Floats:
        padded = np.pad(samples, (0, max(0, RATE - len(samples))))
        heard = self._features(padded, sampling_rate=RATE, return_tensors="pt").input_values
        vector = self._model(heard.to(self._model.device, self._model.dtype)).embeddings[0].float()
        return np.asarray(torch.nn.functional.normalize(vector, dim=0).cpu())
