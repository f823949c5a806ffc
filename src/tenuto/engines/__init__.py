"""Speech models, each behind the `Engine` protocol. `engines/NAME/engine.py` has a `load` that gives a `Loaded`."""

import importlib
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Protocol
from weakref import WeakValueDictionary

from tenuto.extras import needing
from tenuto.narration.engine import Continuity, Engine
from tenuto.script import Language

NAMES = ("kokoro", "magpie", "cosyvoice2")
RENDERERS = ("distilled", "published")
READ_LETTERS = ("cosyvoice2",)  # and so cannot be given phonemes


@dataclass(frozen=True)
class Delivery:
    """How one narration is to be spoken."""

    voice: str | None  # the main one; None for the model's default in `language`
    others: Collection[str]  # the voices that marks name
    language: Language  # of most of the text
    continuity: Continuity
    rate: float
    seed: int
    renderer: str | None = None  # one of RENDERERS, for Kokoro; None for the first


class Loaded(Protocol):
    """A model in memory, which any number of voices and narrations share."""

    def engine(self, delivery: Delivery) -> Engine[Any, Any]:
        """Refuses a voice that it does not have."""

    def own_voices(self, language: Language) -> Sequence[str]:
        """The voices that come with it for `language`, the default first."""


_LOADED: WeakValueDictionary[tuple[str, str | None, str], Loaded] = WeakValueDictionary()
_LOADING = threading.RLock()  # `mini` loads Kokoro as its codec


def load(name: str, model: str | None, device: str, progress: bool = False) -> Loaded:
    """Callers that hold a model at the same time share one copy. `model` is None for the engine's default."""
    with _LOADING:
        loaded = _LOADED.get((name, model, device))
        if loaded is None:
            with needing(name):
                module = importlib.import_module(f"tenuto.engines.{name}.engine")
                loaded = _LOADED[name, model, device] = module.load(model, device, progress)
        return loaded
