"""Opens a speech tokenizer by name: CosyVoice2's ONNX file, or a transformers codec or CTC recogniser."""

import inspect
from pathlib import Path
from typing import Any

from tenuto.audio.samples import Floats
from tenuto.engines.cosyvoice2.features import INPUT_SAMPLE_RATE
from tenuto.engines.cosyvoice2.speech_tokenizer import SpeechTokenizer
from tenuto.errors import InputError
from tenuto.evaluation.tokenizers import MeasuredTokenizer, Tokens
from tenuto.runtime import hub

_COSYVOICE = "speech_tokenizer_v2.onnx"
_ROLE = "the tokenizer"
_KINDS = "name CosyVoice2, a transformers codec such as kyutai/mimi, or a CTC recogniser"


def load(name: str, device: str = "cpu") -> MeasuredTokenizer:
    path = Path(name)
    if path.suffix == ".onnx":
        return _cosyvoice(name, path)
    if (path / _COSYVOICE).is_file():
        return _cosyvoice(name, path / _COSYVOICE)
    if not path.exists() and "cosyvoice" in name.lower():
        return _cosyvoice(name, hub.fetch(name, _COSYVOICE))
    return _transformers(name, device)


def _cosyvoice(name: str, file: Path) -> MeasuredTokenizer:
    model = SpeechTokenizer(file)
    return MeasuredTokenizer(name, INPUT_SAMPLE_RATE, lambda samples: model(samples)[None])


def _transformers(name: str, device: str) -> MeasuredTokenizer:
    import torch
    import transformers

    from tenuto.runtime.devices import open_device
    from tenuto.runtime.pretrained import load_pretrained

    place, config = open_device(device), load_pretrained(transformers.AutoConfig, name, _ROLE)
    recognises = any(each.endswith("ForCTC") for each in config.architectures or ())
    extractor = load_pretrained(transformers.AutoFeatureExtractor, name, _ROLE)
    kind = transformers.AutoModelForCTC if recognises else transformers.AutoModel
    model = load_pretrained(kind, name, _ROLE, dtype=torch.float32).eval().to(place)
    if not recognises and not hasattr(model, "encode"):
        raise InputError(f"{name}: this model gives no speech tokens; {_KINDS}")
    step = model.forward if recognises else model.encode
    accepted = inspect.signature(step).parameters

    def encode(samples: Floats) -> Tokens:
        stereo = getattr(extractor, "feature_size", 1) == 2
        sound = samples[None].repeat(2, axis=0) if stereo else samples
        inputs = extractor(sound, sampling_rate=extractor.sampling_rate, return_tensors="pt").to(place)
        with torch.inference_mode():
            output = step(**{key: value for key, value in inputs.items() if key in accepted})
        return (output.logits.argmax(-1) if recognises else _codes(name, output)).cpu().numpy()

    return MeasuredTokenizer(name, extractor.sampling_rate, encode)


def _codes(name: str, output: Any) -> Any:
    codes = getattr(output, "audio_codes", None)
    if codes is None:
        raise InputError(f"{name}: this model gives no discrete tokens; {_KINDS}")
    # EnCodec gives [chunks, batch, codebooks, frames]; the others have no chunks.
    return codes.reshape(-1, *codes.shape[-2:]).transpose(0, 1).flatten(1)
