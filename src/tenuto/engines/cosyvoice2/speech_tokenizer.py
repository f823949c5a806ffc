"""The two ONNX models that listen: one turns speech into tokens, the other into a speaker vector."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from tenuto.audio.samples import Floats
from tenuto.engines.cosyvoice2.features import INPUT_SAMPLE_RATE, kaldi_bank, whisper_mel
from tenuto.errors import InputError

MIN_SECONDS, MAX_SECONDS = 0.1, 30


class SpeechTokenizer:
    """`speech_tokenizer_v2.onnx`: 16 kHz samples to ids from 0 to 6560."""

    def __init__(self, path: Path | str) -> None:
        self._session = _open(Path(path), 2, "speech_tokenizer_v2.onnx")

    def __call__(self, samples: Floats) -> NDArray[np.int64]:
        seconds = len(samples) / INPUT_SAMPLE_RATE
        if not MIN_SECONDS <= seconds <= MAX_SECONDS:
            raise InputError(
                f"the sound lasts {seconds:.2f} s; CosyVoice2 takes {MIN_SECONDS} to {MAX_SECONDS} s at a time"
            )
        mel = whisper_mel(samples)
        return _run(self._session, mel[None], np.array([mel.shape[1]], np.int32)).astype(np.int64)


class SpeakerModel:
    """`campplus.onnx`: 16 kHz samples to a speaker vector."""

    def __init__(self, path: Path) -> None:
        self._session = _open(path, 1, "campplus.onnx")

    def __call__(self, samples: Floats) -> Floats:
        return _run(self._session, kaldi_bank(samples)[None])


def _open(path: Path, inputs: int, name: str) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    refusal = InputError(f"{path} is missing, damaged or another model; give CosyVoice2's {name}")
    try:
        session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
    except Exception as error:  # its exceptions share no narrower base
        raise refusal from error
    if len(session.get_inputs()) != inputs:
        raise refusal
    return session


def _run(session: onnxruntime.InferenceSession, *values: NDArray[np.generic]) -> Floats:
    feed = {each.name: value for each, value in zip(session.get_inputs(), values, strict=True)}
    return session.run(None, feed)[0].ravel()
