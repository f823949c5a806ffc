"""Steps a batch of chunks to their ends: on the CPU dropping each as it ends, on CUDA by replaying a graph."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from tenuto.audio.samples import Floats
from tenuto.engines.magpie.decode_step import Prompt, Stepper, StepRules
from tenuto.engines.magpie.kv_cache import Weights
from tenuto.engines.magpie.protocols import Codes

STATIC_ROWS = (
    32  # in every batch of fixed shape: cuBLAS picks its kernels, and so its rounding, by their number
)
# Threads of small operations only fight over the interpreter, and only one graph may be captured at a time.
_ONE_AT_A_TIME = threading.Lock()
# Not cuDNN's, which compiles a plan for every new shape.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Ending(Enum):
    OWN = auto()
    FORCED = auto()  # it went on after its text
    CAPPED = auto()  # it reached the most frames


@dataclass(frozen=True)
class Decoded:
    codes: Codes
    attention: Floats  # [steps, tokens], with any history, and the step that ended it
    ending: Ending
    stalls: int  # times that the position had to be pushed off a voiced token


@torch.inference_mode()
def decode(
    weights: Weights,
    prompts: Sequence[Prompt],
    seeds: Sequence[int],
    rules: StepRules,
    static: bool | None = None,
) -> list[Decoded]:
    """Each result is the same whichever prompts come with it, as a stored take must be.

    `static` keeps every shape fixed, which on CUDA, where it is the default, makes a step one graph.
    """
    static = weights.device.type == "cuda" if static is None else static
    current = torch.cuda.device(weights.device) if weights.device.type == "cuda" else nullcontext()
    made: dict[int, Decoded] = {}
    with _ONE_AT_A_TIME, current, sdpa_kernel(_KERNELS):
        for width in {prompt.width for prompt in prompts}:
            own = [at for at, prompt in enumerate(prompts) if prompt.width == width]
            rows = own + own[:1] * (STATIC_ROWS - len(own)) if static else own
            stepper = Stepper(weights, [prompts[at] for at in rows], [seeds[at] for at in rows], rules)
            made.update(zip(own, _run(weights, stepper, [prompts[at] for at in own], static), strict=True))
    return [made[at] for at in range(len(prompts))]


def _run(weights: Weights, stepper: Stepper, prompts: Sequence[Prompt], static: bool) -> list[Decoded]:
    """`prompts` are those of the stepper's first rows. Any further rows only fill its shape."""
    results: dict[int, Decoded] = {}
    owners = list(range(len(prompts)))  # of the stepper's rows
    replay: Callable[[], None] | None = None
    for number in range(stepper.most_steps):
        if replay:
            replay()
        elif static and weights.device.type == "cuda":
            replay = _step_and_capture(stepper)
        else:
            stepper.step(None if static else number)
        done = stepper.done[:, 0].tolist()
        for row, owner in enumerate(owners):
            if owner not in results and (done[row] or number + 1 == stepper.most_steps):
                codes = stepper.codes[row].view(-1, weights.config.codebooks)[: int(stepper.frames[row])]
                attention = stepper.attention[row, : number + 1, : len(prompts[owner].states)]
                ending = Ending.FORCED if stepper.forced[row] else Ending.OWN if done[row] else Ending.CAPPED
                results[owner] = Decoded(
                    codes.cpu().numpy().copy(),
                    attention.cpu().numpy().copy(),
                    ending,
                    int(stepper.cursor.stalls[row]),
                )
        if len(results) == len(prompts):
            break
        if any(done) and not static:
            rows = [row for row, ended in enumerate(done) if not ended]
            stepper.keep(torch.tensor(rows, device=weights.device))
            owners = [owners[row] for row in rows]
    return [results[owner] for owner in range(len(prompts))]


def _step_and_capture(stepper: Stepper) -> Callable[[], None]:
    """Takes one real step, which also warms the libraries up, and records the next without running it."""
    graph, stream = torch.cuda.CUDAGraph(), _capturing_stream(torch.cuda.current_device())
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        stepper.step(None)
    torch.cuda.current_stream().wait_stream(stream)
    # Other threads go on encoding text and running the codec meanwhile.
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        stepper.step(None)
    return graph.replay


@cache
def _capturing_stream(device: int) -> torch.cuda.Stream:
    """One for each device, since cuBLAS keeps a workspace for each stream that it meets."""
    return torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
