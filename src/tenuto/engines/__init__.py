"""Speech models. Each folder has an `info.py`, which describes it, and an `engine.py`, whose `load` gives a Model."""

import importlib
import threading
from dataclasses import dataclass, field
from typing import Any, Protocol
from weakref import WeakValueDictionary

from tenuto.engines.info import EngineInfo, VoiceInfo
from tenuto.errors import InputError
from tenuto.narration.engine import Continuity, Engine
from tenuto.runtime.extras import needing
from tenuto.script import Language

NAMES = ("kokoro", "magpie", "cosyvoice2")


@dataclass(frozen=True)
class SynthesisConfig:
    """How one narration is to be spoken. Its voices come from the engine's `find_voice`."""

    voice: VoiceInfo | None = None  # the main one; None for the model's default in `language`
    others: dict[str, VoiceInfo] = field(default_factory=dict)  # by the names that marks give them
    language: Language = "en"  # of most of the text
    continuity: Continuity = field(default_factory=Continuity)
    rate: float = 1.0
    seed: int = 0
    renderer: str | None = None  # one of the engine's `renderers`; None for the first


class Model(Protocol):
    """A model in memory, which any number of voices and narrations share."""

    def engine(self, config: SynthesisConfig) -> Engine[Any, Any]:
        """Refuses a voice that it does not have."""

    def prepare(self) -> None:
        """Starts whatever loading it has put off, in the background."""


_LOADED: WeakValueDictionary[tuple[str, str | None, str], Model] = WeakValueDictionary()
_LOADING = threading.RLock()  # `mini` loads Kokoro as its codec


def describe(name: str, model: str | None = None) -> EngineInfo:
    if name not in NAMES:
        raise InputError(f"unknown engine {name!r}; use {', '.join(NAMES)}")
    return importlib.import_module(f"tenuto.engines.{name}.info").Info(model)


def load(name: str, model: str | None, device: str, progress: bool = False) -> Model:
    """Callers that hold a model at the same time share one copy. `model` is None for the engine's default."""
    with _LOADING:
        loaded = _LOADED.get((name, model, device))
        if loaded is None:
            with needing(name):
                module = importlib.import_module(f"tenuto.engines.{name}.engine")
                loaded = _LOADED[name, model, device] = module.load(model, device, progress)
        return loaded
