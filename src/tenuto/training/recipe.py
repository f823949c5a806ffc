"""What the trainer asks of an engine. `training/ENGINE.py` has `recipe(request, utterances)`, giving a `Recipe`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from torch import nn

from tenuto.manifest import Entry
from tenuto.narration.engine import Chunk

Example = dict[str, np.ndarray]  # one clip, ready to learn from


@dataclass(frozen=True)
class Request:
    """What the user asked for. None leaves a setting to the recipe."""

    manifests: tuple[Path, ...]
    engine: str
    model: str
    output: Path
    epochs: int | None = None
    learning_rate: float | None = None
    batch: int | None = None
    lora: int | None = None  # the rank; None trains every weight
    seed: int = 0
    device: str | None = None


@dataclass(frozen=True)
class Utterance:
    entry: Entry
    chunk: Chunk  # its marked text as narration would hand it to the engine; it always has cues
    place: str  # the manifest and line, for messages


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float  # at its peak
    batch: int  # the most steps of sequence in one process's batch, padding included


class Recipe(Protocol):
    @property
    def model(self) -> nn.Module:
        """Called with a batch, it gives the mean loss. Only parameters that require a gradient are trained or saved."""

    @property
    def source(self) -> Path | None:
        """Where the starting weights are. Nothing is ever written there."""

    @property
    def schedule(self) -> Schedule:
        """The defaults."""

    @property
    def cache_key(self) -> str:
        """Changes whenever `prepare` would give another result for the same utterance. Its results are cached."""

    def prepare(self, utterance: Utterance) -> Example:
        """Raises InputError for a clip that cannot be used. The trainer adds the place."""

    def size(self, example: Example) -> int:
        """In the unit of `Schedule.batch`."""

    def batch(self, examples: Sequence[Example], rng: np.random.Generator | None) -> object:
        """Tensors in tuples, lists or dicts, which the trainer moves to the device. `rng` is None in validation."""

    def export(self, folder: Path, alphabet: str) -> None:
        """Write `model`, which is on the CPU, into an empty folder. `alphabet` has the markers that the dataset had."""
