"""Fine-tunes CosyVoice2's language model on marked text. The flow, the vocoder and the vocabulary stay as they are."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from tenuto.audio.decoding import decode
from tenuto.engines.cosyvoice2 import folder as folders
from tenuto.engines.cosyvoice2.features import INPUT_SAMPLE_RATE
from tenuto.engines.cosyvoice2.language_model import LanguageModel, to_upstream
from tenuto.engines.cosyvoice2.speech_tokenizer import MAX_SECONDS, SpeechTokenizer
from tenuto.engines.cosyvoice2.text_tokenizer import TextTokenizer
from tenuto.errors import InputError
from tenuto.marks.markers import ALPHABET
from tenuto.narration.chunk_markers import main_language
from tenuto.runtime.cache import checksum, digest
from tenuto.training.recipe import Example, Request, Schedule, Utterance

_PREPARATION = 1  # raise it when `prepare` or the wording changes
_FULL, _LORA = Schedule(20, 1e-5, 2000), Schedule(20, 1e-4, 2000)  # the first has the paper's epochs and rate


def recipe(request: Request, utterances: Sequence[Utterance]) -> "CosyVoice2Recipe":
    # We never read Qwen's own weights, but upstream cannot open a folder without them.
    source = folders.find(request.model, f"{folders.QWEN}/model.safetensors")
    return CosyVoice2Recipe(source, request.lora, {utterance.entry.pace for utterance in utterances})


class _Learner(nn.Module):
    def __init__(self, network: LanguageModel) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: tuple[list[Tensor], list[Tensor]]) -> Tensor:
        return self.network(*batch)


class CosyVoice2Recipe:
    def __init__(self, source: Path, lora: int | None, rates: set[float]) -> None:
        self.source, self._lora, self._rates = source, lora, rates
        self.schedule = _LORA if lora else _FULL
        self._taught = folders.Taught.read(source)
        network = folders.load_language_model(source, "sdpa")
        self._text_tokenizer = TextTokenizer(source / folders.QWEN, network.body.config.vocab_size)
        self._speech_tokenizer = SpeechTokenizer(source / folders.SPEECH_TOKENIZER)
        files = (folders.SPEECH_TOKENIZER, *folders.TEXT_TOKENIZER)
        self.cache_key = digest("cosyvoice2", _PREPARATION, [checksum(source / name) for name in files])
        if lora:
            from peft import LoraConfig, get_peft_model

            settings = LoraConfig(r=lora, lora_alpha=2 * lora, target_modules="all-linear")
            network.body = get_peft_model(network.requires_grad_(False).body, settings)
        self.model = _Learner(network)

    def prepare(self, utterance: Utterance) -> Example:
        entry, units, cues = utterance.entry, utterance.chunk.units, utterance.chunk.cues
        assert cues
        if entry.audio is None:
            raise InputError('CosyVoice2 learns from recordings; give this line an "audio"')
        end = entry.offset + min(entry.duration or np.inf, MAX_SECONDS + 1)
        samples = decode(entry.audio, INPUT_SAMPLE_RATE, entry.offset, end)
        if len(samples) > MAX_SECONDS * INPUT_SAMPLE_RATE:
            raise InputError(f"the clip is over {MAX_SECONDS} s long; cut it, as `tenuto annotate` does")
        text = self._text_tokenizer.prompt(cues.rate, main_language(units))
        text += self._text_tokenizer.wording(units, cues.symbols).ids
        return {"text": np.array(text, np.int32), "speech": self._speech_tokenizer(samples).astype(np.int16)}

    def size(self, example: Example) -> int:
        return len(example["text"]) + len(example["speech"]) + 2

    def batch(self, examples: Sequence[Example], rng: np.random.Generator | None) -> object:
        return tuple([torch.tensor(each[name]).long() for each in examples] for name in ("text", "speech"))

    def export(self, folder: Path, alphabet: str) -> None:
        network = self.model.network
        if self._lora:
            network.body = network.body.merge_and_unload()
        # Other folders and other `llm` files, such as an export for vLLM, would hold the old weights.
        for place in (".", folders.QWEN):
            (folder / place).mkdir(exist_ok=True)
            for file in (self.source / place).iterdir():
                if file.is_file() and not file.name.startswith(("llm.", ".")):
                    shutil.copyfile(file, folder / place / file.name)
        with (folder / "llm.pt").open("wb") as stream:  # so that a full disk is an OSError
            torch.save(to_upstream(network.state_dict()), stream)
        known = "".join(symbol for symbol in ALPHABET if symbol in alphabet + self._taught.alphabet)
        folders.Taught(known, tuple(sorted({*self._rates, *self._taught.rates}))).write(folder)
