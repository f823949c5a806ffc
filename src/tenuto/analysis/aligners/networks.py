"""Loads the aligners' networks."""

from typing import Any

import torch
from transformers import AutoFeatureExtractor, AutoTokenizer

from tenuto.errors import InputError
from tenuto.runtime.devices import fast_precision
from tenuto.runtime.pretrained import load_pretrained

_ROLE = "the aligner"


def load(kind: Any, name: str) -> tuple[Any, Any, Any]:
    """The model of a transformers class, by hub name or folder, with its feature extractor and tokenizer."""
    precision = fast_precision(torch.device("cpu"))
    model, loading = load_pretrained(kind, name, _ROLE, dtype=precision, output_loading_info=True)
    if "lm_head.weight" in loading["missing_keys"]:  # it would listen with random weights
        raise InputError(f"{name} was not trained to spell; name a model that is fine-tuned for CTC")
    return (
        model,
        load_pretrained(AutoFeatureExtractor, name, _ROLE),
        load_pretrained(AutoTokenizer, name, _ROLE),
    )
