"""An unfinished run, kept beside its output so that a kill loses at most a minute or two."""

import logging
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from tenuto.errors import InputError
from tenuto.runtime.files import replacing

_VERSION = 2
_UNCHECKED_VERSION = 1  # its `run` also stood for the code that wrote it, so no other code can match it
_AVERAGED = 3

Weights = dict[str, Tensor]


@dataclass
class Progress:
    step: int = 0
    losses: dict[int, float] = field(default_factory=dict)  # in validation, by step

    def best(self) -> list[int]:
        """The steps to average. Step 0 is the starting model."""
        return sorted((step for step in self.losses if step), key=self.losses.__getitem__)[:_AVERAGED]


class Checkpoints:
    def __init__(self, output: Path, run: str) -> None:
        """`run` stands for the data and the settings."""
        self.folder, self._run = output.with_name(f"{output.name}.partial"), run
        self._latest = self.folder / "latest.pt"

    def restore(self, weights: Weights, optimizer: torch.optim.Optimizer) -> Progress:
        if not self._latest.exists():
            return Progress()
        saved = self._read(self._latest)
        version = saved.get("version")
        if version not in (_VERSION, _UNCHECKED_VERSION):
            raise InputError(f"{self.folder} is from a newer Tenuto; upgrade, or choose another output")
        is_other = version == _VERSION and saved["run"] != self._run
        if is_other or _shapes(saved["weights"]) != _shapes(weights):
            raise InputError(
                f"{self.folder} holds an unfinished run with other data or settings; "
                "repeat its command, delete that folder, or choose another output"
            )
        if version == _UNCHECKED_VERSION:
            logging.getLogger("tenuto").warning(
                "tenuto: %s is from an earlier Tenuto, so its data and settings could not be checked",
                self.folder,
            )
        assign(weights, saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
        return Progress(saved["step"], saved["losses"])

    def save(self, progress: Progress, weights: Weights, optimizer: torch.optim.Optimizer) -> None:
        best = {self._kept(step) for step in progress.best()}
        if self._kept(progress.step) in best:
            self._write(self._kept(progress.step), weights)
        state = {"weights": weights, "optimizer": optimizer.state_dict(), **vars(progress)}
        self._write(self._latest, {"version": _VERSION, "run": self._run, **state})
        for path in set(self.folder.glob("step-*.pt")) - best:
            path.unlink()

    def average(self, progress: Progress) -> Weights:
        best = progress.best()
        total: Weights = {}
        for step in best:
            for name, tensor in self._read(self._kept(step)).items():
                total[name] = total.get(name, 0) + tensor / len(best)
        return total

    def draft(self) -> Path:
        """An empty folder on the output's disk."""
        shutil.rmtree(self.folder / "model", ignore_errors=True)
        (self.folder / "model").mkdir()
        return self.folder / "model"

    def _kept(self, step: int) -> Path:
        return self.folder / f"step-{step}.pt"

    def _write(self, path: Path, value: object) -> None:
        with replacing(path) as (draft,), draft.open("wb") as stream:
            torch.save(value, stream)

    def _read(self, path: Path) -> dict[str, Any]:
        try:
            return dict(torch.load(path, map_location="cpu", weights_only=True))
        except Exception as error:  # damage surfaces as almost any type
            raise InputError(f"{path} is missing or damaged; delete {self.folder} to start again") from error


def _shapes(weights: Weights) -> list[tuple[str, torch.Size]]:
    """In order, since that is how the optimiser's state is matched to them."""
    return [(name, tensor.shape) for name, tensor in weights.items()]


@torch.no_grad()
def assign(weights: Weights, values: Weights) -> None:
    for name, tensor in weights.items():
        tensor.copy_(values[name])
