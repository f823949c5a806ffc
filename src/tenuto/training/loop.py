"""The one training loop, on Accelerate. Each step depends only on the seed and its number, so a run can resume."""

import math
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, pairwise

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import gather_object, send_to_device
from torch import Tensor, nn
from tqdm import tqdm

from tenuto.errors import InputError, TenutoError
from tenuto.runtime.devices import fast_precision
from tenuto.runtime.progress import bar
from tenuto.training import dataset
from tenuto.training.checkpoints import Checkpoints, Progress
from tenuto.training.recipe import Example, Recipe, Schedule

_VALIDATIONS = 20
_SAVE_SECONDS = 120
_WARM_SHARE = 0.04


class DivergedError(TenutoError):
    pass


@contextmanager
def together() -> Iterator[None]:
    """All processes leave the block at once. If one fails in it they all do, and none is left waiting."""
    failure = None
    try:
        yield
    except TenutoError as error:
        failure = error
    for each in (failure, *gather_object([failure])):
        if each:
            raise each


class Loop:
    def __init__(
        self, recipe: Recipe, schedule: Schedule, accelerator: Accelerator, seed: int, shown: bool
    ) -> None:
        self._recipe, self._schedule, self._accelerator = recipe, schedule, accelerator
        self._seed, self._shown, self._saved = seed, shown, time.monotonic()
        self._model = accelerator.prepare(recipe.model)
        trained = {name: each for name, each in recipe.model.named_parameters() if each.requires_grad}
        self.weights: dict[str, Tensor] = {name: each.data for name, each in trained.items()}
        self._optimizer = torch.optim.AdamW(trained.values(), betas=(0.9, 0.98), fused=True)

    def run(
        self, learned: Sequence[Example], checked: Sequence[Example], checkpoints: Checkpoints
    ) -> Progress:
        accelerator = self._accelerator
        with together():
            progress = checkpoints.restore(self.weights, self._optimizer)
            if progress.step:
                self._say(f"resuming at step {progress.step}")
            elif accelerator.is_main_process:
                progress.losses[0] = self.validate(checked)
        processes, rank = accelerator.num_processes, accelerator.process_index
        total = -(-self._schedule.epochs * len(self._batches(learned)) // processes)
        if len(set(gather_object([(progress.step, total)]))) > 1:
            raise InputError(
                f"the machines see different clips or a different {checkpoints.folder}; put both on a shared disk"
            )
        mine = islice(self._shuffled(learned), progress.step * processes + rank, total * processes, processes)
        with bar("Training", total, self._shown) as drawn:
            drawn.update(progress.step)
            for examples in mine:
                loss = self._step(examples, progress.step, total)
                progress.step += 1
                drawn.update()
                with together():
                    if accelerator.is_main_process:
                        self._record(progress, total, loss, checked, checkpoints)
        return progress

    def _record(
        self,
        progress: Progress,
        total: int,
        loss: Tensor,
        checked: Sequence[Example],
        checkpoints: Checkpoints,
    ) -> None:
        due = progress.step * _VALIDATIONS % total < _VALIDATIONS
        if due:
            progress.losses[progress.step] = held = self.validate(checked)
            self._say(f"step {progress.step} of {total}: loss {loss.item():.4f}, held back {held:.4f}")
        if due or time.monotonic() - self._saved > _SAVE_SECONDS:
            checkpoints.save(progress, self.weights, self._optimizer)
            self._saved = time.monotonic()

    @torch.no_grad()
    def validate(self, checked: Sequence[Example]) -> float:
        model, batches = self._recipe.model.eval(), self._batches(checked)
        losses = [self._loss(model, self._recipe.batch(each, None)).item() for each in batches]
        loss = float(np.average(losses, weights=[sum(map(self._recipe.size, each)) for each in batches]))
        if not math.isfinite(loss):
            raise DivergedError("training diverged; run again with a lower --learning-rate")
        return loss

    def _step(self, examples: Sequence[Example], step: int, total: int) -> Tensor:
        rng = np.random.default_rng([self._seed, step, self._accelerator.process_index])
        torch.manual_seed(int(rng.integers(1 << 62)))
        # The paper's schedule: a linear warm-up, then a cosine.
        share = min((step + 1) / (_WARM_SHARE * total + 1), (1 + math.cos(math.pi * step / total)) / 2)
        for group in self._optimizer.param_groups:
            group["lr"] = share * self._schedule.learning_rate
        loss = self._loss(self._model.train(), self._recipe.batch(examples, rng))
        self._accelerator.backward(loss)
        self._accelerator.clip_grad_norm_(self._model.parameters(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss.detach()

    def _loss(self, model: nn.Module, batch: object) -> Tensor:
        device = self._accelerator.device
        with torch.autocast(device.type, torch.bfloat16, fast_precision(device) == torch.bfloat16):
            return model(send_to_device(batch, device))

    def _batches(
        self, examples: Sequence[Example], rng: np.random.Generator | None = None
    ) -> list[list[Example]]:
        """Of examples of about one size. There are as many with `rng` as without, but the companions differ."""
        sizes = np.array([self._recipe.size(each) for each in examples])
        order = np.argsort(sizes * (rng.uniform(0.95, 1.05, len(sizes)) if rng else 1), kind="stable")
        cuts = dataset.batches(sorted(sizes), self._schedule.batch)
        return [[examples[index] for index in order[start:end]] for start, end in pairwise(cuts)]

    def _shuffled(self, examples: Sequence[Example]) -> Iterator[list[Example]]:
        rng = np.random.default_rng(self._seed)
        while True:
            batches = self._batches(examples, rng)
            yield from (batches[index] for index in rng.permutation(len(batches)))

    def _say(self, message: str) -> None:
        if self._shown:
            tqdm.write(f"tenuto: {message}", sys.stderr)
