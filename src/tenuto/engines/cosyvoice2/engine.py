"""CosyVoice2 behind the engine protocol. Planning samples speech tokens; making turns them into sound."""

import hashlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from tenuto.audio.samples import Floats
from tenuto.engines import SynthesisConfig
from tenuto.engines.cosyvoice2 import folder, word_timing
from tenuto.engines.cosyvoice2.features import MEL_HOP, SAMPLE_RATE
from tenuto.engines.cosyvoice2.flow_matching import FlowMatching, Timbre
from tenuto.engines.cosyvoice2.generation import SpokenPhrase, TokenPair, likely_seconds, say
from tenuto.engines.cosyvoice2.info import Info
from tenuto.engines.cosyvoice2.language_model import LanguageModel
from tenuto.engines.cosyvoice2.speech_tokenizer import SpeakerModel, SpeechTokenizer
from tenuto.engines.cosyvoice2.text_tokenizer import TextTokenizer
from tenuto.engines.cosyvoice2.vocoder import HARMONICS, Vocoder
from tenuto.engines.cosyvoice2.voices import Voice, read_voice
from tenuto.engines.retries import seed_of
from tenuto.engines.trimming import trim
from tenuto.errors import InputError
from tenuto.narration.chunk_markers import main_language
from tenuto.narration.chunks import close_off
from tenuto.narration.engine import Chunk, ChunkMarkers, Take
from tenuto.runtime.cache import digest, stamp
from tenuto.runtime.devices import arithmetic, open_device
from tenuto.script import Language, Unit

_MAX_UNIT = 250  # phonemes. The loop cuts longer ones by their phonemes, which this engine does not read
_MIN_PEAK = 1e-3
_DIGITS, _WINDOW = 8, 5


@dataclass(frozen=True)
class Carried:
    said: TokenPair  # the last sentence; empty if it went wrong
    manner: tuple[float, Language]  # its rate and language
    digits: tuple[int, ...]  # a hash of each of the paragraph's last few sentences


@dataclass(frozen=True)
class Planned:
    phrases: tuple[SpokenPhrase, ...]  # parted by marked pauses
    timbre: Timbre
    fault: str | None


def load(model: str | None, device: str, progress: bool = False) -> "CosyVoice2":
    place = open_device(device)
    return CosyVoice2(folder.find(model or folder.DEFAULT_MODEL), place)


class _Networks(NamedTuple):
    language_model: LanguageModel
    text_tokenizer: TextTokenizer
    flow: FlowMatching
    vocoder: Vocoder


class CosyVoice2:
    """The model, which any number of voices and narrations share. Its networks wait until a take must be made."""

    def __init__(self, path: Path, device: torch.device) -> None:
        self.cache_key = digest(Info.title, Info.take_version, stamp(folder.files(path)), arithmetic(device))
        self.taught = folder.Taught.read(path)
        self._path, self._device = path, device
        self._networks: _Networks | None = None
        self._loading = threading.Lock()
        self._ears = (
            SpeechTokenizer(path / folder.SPEECH_TOKENIZER),
            SpeakerModel(path / folder.SPEAKER_MODEL),
        )

    @property
    def language_model(self) -> LanguageModel:
        return self._loaded().language_model

    @property
    def text_tokenizer(self) -> TextTokenizer:
        return self._loaded().text_tokenizer

    def _loaded(self) -> _Networks:
        with self._loading:
            if self._networks is None:
                speaker = folder.load_language_model(self._path).to(self._device)
                self._networks = _Networks(
                    speaker,
                    TextTokenizer(self._path / folder.QWEN, speaker.body.config.vocab_size),
                    folder.load_flow(self._path).to(self._device),
                    folder.load_vocoder(self._path).to(self._device),
                )
            return self._networks

    def engine(self, config: SynthesisConfig) -> "CosyVoice2Engine":
        main = config.voice.name if config.voice else None
        voices = {name: read_voice(name or main, *self._ears) for name in (None, *config.others)}
        carries = config.continuity.history != 0
        return CosyVoice2Engine(self, voices, carries, config.seed, self.taught.alphabet, self.taught.rates)

    def prepare(self) -> None:
        """Its networks are too large to load on the chance that they are needed."""

    def sound(self, speech: Sequence[int], timbre: Timbre, seed: int) -> Floats:
        *_, flow, vocoder = self._loaded()
        mel = flow(torch.tensor(speech), timbre)
        random = torch.Generator().manual_seed(seed_of(seed, speech))
        return vocoder(mel, torch.randn(len(mel) * MEL_HOP, HARMONICS, generator=random)).cpu().numpy()


@dataclass(frozen=True)
class CosyVoice2Engine:
    model: CosyVoice2
    voices: Mapping[str | None, Voice]  # by the name in a mark; None is the main voice
    carries: bool
    seed: int
    trained_markers: str
    rates: tuple[float, ...]
    sample_rate: int = SAMPLE_RATE
    chunk_limit: int = 300  # about 20 seconds, which is as much as upstream says at once
    batch: int = 1
    workers: int = 1

    @property
    def context_chunks(self) -> int | None:
        return None if self.carries else 0

    def cache_key(self, voice: str | None) -> str:
        return digest(self.model.cache_key, self._voice_keys[voice], self.carries, self.seed)

    @cached_property
    def _voice_keys(self) -> dict[str | None, str]:
        return {name: _identity(voice) for name, voice in self.voices.items()}

    def predict_timings(self, chunk: Chunk) -> None:
        return None

    def check(self, chunk: Chunk) -> None:
        for unit in chunk.units:
            if len(unit.phonemes) > _MAX_UNIT:
                raise InputError(
                    f"{unit.place}: this word is too long for CosyVoice2; break it up with spaces"
                )

    def plan(self, chunk: Chunk, state: Carried | None) -> tuple[Planned, Carried]:
        voice, cues = self.voices[chunk.voice], chunk.cues or ChunkMarkers(1.0, ("",) * len(chunk.units))
        manner = cues.rate, main_language(chunk.units)
        state = None if chunk.opens_paragraph or not self.carries else state
        digit = seed_of(*(unit.spoken for unit in chunk.units)) % _DIGITS
        digits = (*(state.digits if state else ()), digit)[-_WINDOW:]
        last = state.said if state and state.manner == manner and not _starts_afresh(digits) else TokenPair()

        prompt = TokenPair(self.model.text_tokenizer.prompt(*manner) if self.rates else ())
        opening, whole, tries = prompt + self._recording(voice, *manner), TokenPair(), []
        for units, symbols in _between_pauses(chunk.units, cues.symbols):
            wording = self.model.text_tokenizer.wording(units, symbols)
            seconds = likely_seconds(units, symbols, cues.rate)
            contexts = opening + last + whole, opening, prompt
            tries.append(say(self.model.language_model, contexts, wording, seconds, self.seed))
            if not tries[-1].fault:  # speech that does not match its text would mislead what follows
                whole += tries[-1].made.said
        fault = next((each.fault for each in tries if each.fault), None)
        return Planned(tuple(each.made for each in tries), voice.timbre, fault), Carried(
            whole, manner, digits
        )

    def synthesize(self, plans: Sequence[Planned]) -> list[Take]:
        return [self._take(plan) for plan in plans]

    def _recording(self, voice: Voice, rate: float, language: Language) -> TokenPair:
        # The model would copy the recording's pace or accent. As upstream does, leave the voice to the flow then.
        if rate != 1 or language != main_language(voice.units):
            return TokenPair()
        words = self.model.text_tokenizer.wording(voice.units)
        return TokenPair(words.ids, tuple(voice.timbre.tokens.tolist()))

    def _take(self, plan: Planned) -> Take:
        parts: list[Floats] = []
        spans: list[tuple[int, int]] = []
        fault = plan.fault
        for phrase in plan.phrases:
            samples = self.model.sound(phrase.said.speech, plan.timbre, self.seed)
            if abs(samples).max() < _MIN_PEAK:
                fault = "the speech is silent"
            part = trim(samples, word_timing.spans(samples, phrase.path, phrase.seconds), SAMPLE_RATE)
            before = sum(map(len, parts))
            spans += [(before + start, before + end) for start, end in part.spans]
            parts.append(part.samples)
        return Take(np.concatenate(parts), tuple(spans), fault)


def _identity(voice: Voice) -> str:
    heard = (voice.timbre.tokens, voice.timbre.mel, voice.timbre.speaker)
    return digest(voice.units, [hashlib.sha256(each.numpy().tobytes()).digest() for each in heard])


def _starts_afresh(digits: Sequence[int]) -> bool:
    """Each sentence's speech depends on the last one's, so the chain is cut after a peak in their hashes.

    That is about one sentence in four. Unlike a count, it does not move when a sentence is added further up.
    """
    return len(digits) == _WINDOW and digits[_WINDOW // 2] == max(digits)


def _between_pauses(
    units: Sequence[Unit], symbols: Sequence[str]
) -> Iterator[tuple[Sequence[Unit], Sequence[str]]]:
    """Word times are estimates, so the sides of a pause are said apart: it cannot then fall inside a word."""
    start = 0
    for end, unit in enumerate(units, 1):
        if unit.mark.pause or end == len(units):
            yield (*units[start : end - 1], close_off(unit)), symbols[start:end]
            start = end
