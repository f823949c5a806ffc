"""A training run from start to end: checks and prepares the clips, runs the loop, and writes the model."""

import importlib
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import InitProcessGroupKwargs
from filelock import FileLock, Timeout

from tenuto.errors import InputError, TenutoError
from tenuto.runtime.cache import digest
from tenuto.runtime.devices import open_device
from tenuto.runtime.files import write_error
from tenuto.runtime.progress import bar
from tenuto.training import dataset
from tenuto.training.checkpoints import Checkpoints, assign
from tenuto.training.loop import DivergedError, Loop, together
from tenuto.training.recipe import Example, Recipe, Request, Utterance

_PATIENCE = timedelta(days=1)  # the other processes wait while the first prepares every clip


@dataclass(frozen=True)
class TrainingResult:
    """Losses are on the clips that were held back."""

    clips: int
    held_back: int
    steps: int
    loss_before: float
    loss_after: float
    averaged: list[int]  # steps
    alphabet: str  # the markers in the manifests


def train(request: Request, shown: bool = False) -> TrainingResult | None:
    """Writes the model to `request.output`. Of several processes, only the first gets a result."""
    accelerator = Accelerator(
        cpu=request.device == "cpu", kwargs_handlers=[InitProcessGroupKwargs(timeout=_PATIENCE)]
    )
    # cuDNN's attention compiles afresh for each length, which takes ten steps' time.
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        outcome = _train(request, accelerator, shown and accelerator.is_main_process)
    except TenutoError:
        accelerator.end_training()
        if accelerator.is_local_main_process:  # each machine says why once
            raise
        return None
    accelerator.end_training()
    return outcome


def _train(request: Request, accelerator: Accelerator, shown: bool) -> TrainingResult | None:
    for first in (True, False):  # the others then find the caches full
        with together():
            if accelerator.is_local_main_process == first:
                taught, recipe, examples = _prepare(request, shown)
    held = dataset.validation_split(taught)
    learned, checked = (
        [x for x, h in zip(examples, held, strict=True) if h == side] for side in (False, True)
    )
    asked = {name: getattr(request, name) for name in vars(recipe.schedule)}
    schedule = replace(recipe.schedule, **{name: value for name, value in asked.items() if value is not None})
    settings = (request.engine, request.model, request.lora, request.seed, accelerator.num_processes)
    run = digest(
        dataset.contents_of(taught), schedule.epochs, schedule.learning_rate, schedule.batch, *settings
    )

    output = request.output.resolve()
    checkpoints = Checkpoints(output, run)
    with ExitStack() as stack:
        with together():
            if accelerator.is_main_process:
                _claim(checkpoints.folder, stack)
        loop = Loop(recipe, schedule, accelerator, request.seed, shown)
        try:
            progress = loop.run(learned, checked, checkpoints)
        except DivergedError:
            stack.close()
            if accelerator.is_main_process:  # resumed, it would only diverge again
                shutil.rmtree(checkpoints.folder)
            raise
        alphabet = dataset.alphabet_of(taught)
        with together():
            if accelerator.is_main_process:
                assign(loop.weights, checkpoints.average(progress))
                loss = loop.validate(checked)
                _export(recipe, alphabet, checkpoints.draft(), output)
    if not accelerator.is_main_process:
        return None
    shutil.rmtree(checkpoints.folder)
    return TrainingResult(
        len(learned), len(checked), progress.step, progress.losses[0], loss, progress.best(), alphabet
    )


def _prepare(request: Request, shown: bool) -> tuple[list[Utterance], Recipe, list[Example]]:
    """Refuses what it can before any training. Each utterance has an example."""
    if request.output.exists() and (not request.output.is_dir() or any(request.output.iterdir())):
        raise InputError(f"{request.output} already exists; choose a new or empty folder for the model")
    if request.device:
        open_device(request.device)
    taught = dataset.read_utterances(request.manifests)
    torch.manual_seed(request.seed)
    recipe: Recipe = importlib.import_module(f"tenuto.training.{request.engine}").recipe(request, taught)
    if recipe.source and request.output.resolve().is_relative_to(recipe.source.resolve()):
        raise InputError(
            f"{request.output} is inside the source model, which is never changed; choose another"
        )
    examples = []
    with bar("Preparing clips", len(taught), shown) as drawn:
        for utterance in taught:
            examples.append(dataset.prepare_example(utterance, recipe))
            drawn.update()
    return taught, recipe, examples


def _export(recipe: Recipe, alphabet: str, draft: Path, output: Path) -> None:
    recipe.model.to("cpu")
    try:
        recipe.export(draft, alphabet)
        draft.replace(output)
    except OSError as error:
        raise write_error(error, output) from error


def _claim(folder: Path, stack: ExitStack) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()) and not (folder / "run").exists():
            raise InputError(
                f"{folder} is in the way, and is not an unfinished run; move it, or choose another output"
            )
        (folder / "run").touch()  # marks the folder as ours to delete
        stack.enter_context(FileLock(folder / "lock", timeout=0))
    except Timeout:
        raise InputError(f"another run is using {folder}; wait for it, or choose another output") from None
    except OSError as error:
        raise write_error(error, folder) from error
