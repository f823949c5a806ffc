"""The Python interface: text in, speech and timings out."""

import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

import numpy as np

from tenuto import documents, language
from tenuto.audio import encoding
from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.engine import Kokoro, KokoroEngine
from tenuto.engines.kokoro.model import DEFAULT_MODEL, Model, find_weights
from tenuto.engines.kokoro.runtimes import open_device
from tenuto.engines.kokoro.voices import Voice, default_voice, find_voice
from tenuto.errors import InputError
from tenuto.files import replacing
from tenuto.marks.lexicon import load as load_lexicon
from tenuto.narration.engine import Continuity
from tenuto.narration.loop import Stream
from tenuto.script import Script, Unspoken
from tenuto.timings import Timings

_RATES = (0.5, 2.0)
# Narrators that are alive at the same time share one copy of a model.
_LOADED: WeakValueDictionary[tuple[str, str], Kokoro] = WeakValueDictionary()
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Speech:
    samples: Floats  # mono, from -1 to 1
    sample_rate: int
    timings: Timings
    unspoken: tuple[Unspoken, ...]  # text that had no pronunciation

    def save(self, path: str | os.PathLike[str]) -> None:
        """The suffix picks the format. An existing file is replaced only once the new one is whole."""
        kind = encoding.format_of(Path(path))
        with replacing(Path(path)) as (draft,):
            encoding.encode([self.samples], self.sample_rate, draft, kind)


class Narrator:
    """Reads text aloud in one voice. The model is loaded on first use, and kept.

    `voice` is a name or the path of a Kokoro `.bin` file; by default, a built-in voice for each text's language.
    `lexicon` is a file of pronunciations. `model` is a hub id or a folder.
    `continuity=False` speaks each sentence alone.
    `progress` shows a bar on a terminal while the model is first prepared.
    """

    def __init__(
        self,
        voice: str | os.PathLike[str] | None = None,
        *,
        lexicon: str | os.PathLike[str] | None = None,
        engine: str = "kokoro",
        model: str | os.PathLike[str] | None = None,
        rate: float = 1.0,
        seed: int = 0,
        device: str = "cpu",
        continuity: bool | Literal["on", "off"] | Continuity = True,
        progress: bool = False,
    ) -> None:
        if engine != "kokoro":
            raise InputError(f"unknown engine {engine!r}; use kokoro")
        if not _RATES[0] <= rate <= _RATES[1]:
            raise InputError(
                f"the rate {rate} is out of range; use {_RATES[0]} to {_RATES[1]}, where 1 is normal"
            )
        if seed < 0:
            raise InputError(f"the seed {seed} is negative; use 0 or more")
        if not isinstance(continuity, Continuity):
            if continuity not in (True, False, "on", "off"):
                raise InputError(
                    f"continuity={continuity!r} is not understood; use True, False or a Continuity"
                )
            continuity = Continuity() if continuity in (True, "on") else Continuity(pitch=False, level=False)
        self._model = os.fspath(model or DEFAULT_MODEL)
        self._voice = None if voice is None else find_voice(os.fspath(voice), self._model)
        self._lexicon = None if lexicon is None else load_lexicon(lexicon)
        self._marked_voices: dict[str, Voice] = {}
        self._rate, self._seed, self._device = rate, seed, device
        self._continuity, self._progress = continuity, progress
        self._kokoro: Kokoro | None = None

    def read(self, text: str | Script) -> Script:
        """What would be said, and how. It loads no speech model."""
        script = documents.parse(text) if isinstance(text, str) else text
        return language.pronounce(
            script, british=lambda name: self._find(name, script).british, lexicon=self._lexicon
        )

    def stream(self, text: str | Script) -> Stream:
        """Speech piece by piece as it is made, in memory that does not grow with the length of the audio."""
        script = self.read(text)
        names = {unit.mark.voice for sentence in script.sentences() for unit in sentence.units}
        voices = {name: self._find(name, script) for name in names}
        engine = KokoroEngine(self._load(), voices, self._continuity, self._rate, self._seed)
        return Stream(script, engine, self._continuity, self._rate)

    def speak(self, text: str | Script) -> Speech:
        stream = self.stream(text)
        samples = np.concatenate([piece.samples for piece in stream])
        return Speech(samples, stream.sample_rate, stream.timings, stream.script.unspoken)

    def _find(self, name: str | None, script: Script) -> Voice:
        """The voice that a mark names, or the main one."""
        if name is None:
            return self._voice or default_voice(language.detect(script))
        if name not in self._marked_voices:
            self._marked_voices[name] = find_voice(name, self._model)
        return self._marked_voices[name]

    def _load(self) -> Kokoro:
        with _LOADING:
            key = (self._model, self._device)
            self._kokoro = self._kokoro or _LOADED.get(key)
            if self._kokoro is None:
                device = open_device(self._device)
                self._kokoro = _LOADED[key] = Kokoro(Model(find_weights(self._model), device, self._progress))
            return self._kokoro
