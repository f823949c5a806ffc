"""A voice is a short recording, with its transcript beside it."""

from dataclasses import dataclass
from pathlib import Path

import torch

from tenuto import documents, language
from tenuto.audio.decoding import decode
from tenuto.engines.cosyvoice2.features import INPUT_SAMPLE_RATE, SAMPLE_RATE, flow_mel
from tenuto.engines.cosyvoice2.flow_matching import Timbre
from tenuto.engines.cosyvoice2.speech_tokenizer import MAX_SECONDS, SpeakerModel, SpeechTokenizer
from tenuto.errors import InputError
from tenuto.script import Unit

_MIN_SECONDS = 1
_MIN_PEAK = 1e-3
_MAX_PHONEMES_A_SECOND = 50  # three times the usual pace


@dataclass(frozen=True)
class Voice:
    units: tuple[Unit, ...]  # what the recording says
    timbre: Timbre


def read_voice(name: str | None, tokenizer: SpeechTokenizer, speaker_model: SpeakerModel) -> Voice:
    if name is None or not Path(name).is_file():
        cause = "CosyVoice2 has no voices of its own" if name is None else f"there is no recording {name}"
        raise InputError(
            f"{cause}; give as the voice a recording that has its words in a .txt of the same name"
        )
    recording, transcript = Path(name), Path(name).with_suffix(".txt")
    heard = decode(recording, INPUT_SAMPLE_RATE, end=MAX_SECONDS + 1)
    seconds = len(heard) / INPUT_SAMPLE_RATE
    if not _MIN_SECONDS <= seconds <= MAX_SECONDS:
        raise InputError(
            f"{name}: a voice must last {_MIN_SECONDS} to {MAX_SECONDS} s; use a sentence or two"
        )
    if abs(heard).max() < _MIN_PEAK:
        raise InputError(f"{name} is silent; use a recording of speech")
    if not transcript.is_file():
        raise InputError(f"{name} has no transcript; write its words in {transcript}")
    script = language.pronounce(documents.load(transcript))
    units = tuple(unit for sentence in script.sentences() for unit in sentence.units)
    if sum(len(unit.phonemes) for unit in units) > _MAX_PHONEMES_A_SECOND * seconds:
        raise InputError(f"{transcript} is too long for its recording; keep only the words that are said")
    tokens, mel = tokenizer(heard), flow_mel(decode(recording, SAMPLE_RATE))
    count = min(len(tokens), len(mel) // 2)
    return Voice(
        units, Timbre(*map(torch.from_numpy, (tokens[:count], mel[: 2 * count], speaker_model(heard))))
    )
