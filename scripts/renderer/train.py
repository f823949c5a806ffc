"""Trains the distilled renderer on the clips that teach.py made. The graph is written every two minutes."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from losses import WEIGHTS, Distance, Scores
from network import HALO, Network
from spectra import synthesize
from torch import Tensor

from tenuto.engines.kokoro.frames import STEP
from tenuto.engines.kokoro.synthesis import HOP, LOST_HOPS, excite
from tenuto.runtime.devices import fast_precision, open_device

Clip = dict[str, np.ndarray]
_CROP = 88  # steps, or 1.1 s
_EDGE = 3  # steps at each end of a clip, where the teacher's padding shows
_WARM_STEPS = 50
_SAVE_SECONDS = 120


def crops(clips: Sequence[Clip], count: int, rng: np.random.Generator) -> list[Tensor]:
    """The teacher's sound, then the network's inputs but for the noise."""
    rows = []
    for clip in (clips[at] for at in rng.integers(len(clips), size=count)):
        start = rng.integers(_EDGE, len(clip["pitch"]) - _CROP - _EDGE)
        steps = np.arange(start - HALO, start + _CROP + HALO)
        sound = clip["sound"][STEP * start + HOP * LOST_HOPS[0] : STEP * (start + _CROP) - HOP * LOST_HOPS[1]]
        planned = (clip[name].take(steps, axis=0, mode="clip") for name in ("features", "pitch", "energy"))
        rows.append((sound, *planned, clip["voice"], *excite(clip["pitch"], start, start + _CROP)))
    return [torch.from_numpy(np.stack(column)).float() for column in zip(*rows, strict=True)]


def train(network: Network, clips: Sequence[Clip], options: argparse.Namespace) -> None:
    device, distance = next(network.parameters()).device, Distance()
    distance.to(device)
    if options.compile:
        network.compile(dynamic=False)
        distance.compile(dynamic=False)
    named = dict(network.named_parameters())
    matrices = [
        named.pop(name) for name in list(named) if name.endswith(("up.weight", "down.weight", "enter.weight"))
    ]
    muon = torch.optim.Muon(matrices, options.rate, weight_decay=0.02, adjust_lr_fn="match_rms_adamw")
    adam = torch.optim.AdamW(named.values(), options.rate / 3, (0.9, 0.98), 1e-10, 0.0, fused=True)
    rng, weights = np.random.default_rng(options.seed), torch.tensor(WEIGHTS, device=device)
    shape = 2, options.batch, 2 * _CROP, 2, HOP
    noises, recent, saved = torch.randn(16 * np.prod(shape), device=device), [], time.monotonic()
    for step in range(options.steps):
        share = min((step + 1) / _WARM_STEPS, 1 - step / options.steps)
        muon.param_groups[0]["lr"], adam.param_groups[0]["lr"] = (
            share * options.rate,
            share * options.rate / 3,
        )
        sound, *inputs = (each.to(device) for each in crops(clips, options.batch, rng))
        noise = noises[rng.integers(15 * np.prod(shape)) :][: np.prod(shape)].view(
            shape
        )  # quicker than drawing it
        scores = distance.between(sound, synthesize(*network(*inputs, noise)))
        network.zero_grad()
        (scores @ weights).backward()
        if torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0).isfinite():
            muon.step()
            adam.step()
        recent.append(scores.detach())
        if time.monotonic() - saved > _SAVE_SECONDS or step + 1 == options.steps:
            network.export(options.output)
            print(step + 1, Scores(*(round(x, 4) for x in torch.stack(recent).mean(0).tolist())), flush=True)
            recent, saved = [], time.monotonic()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="+", type=Path, help="folders; one that is named twice counts twice")
    parser.add_argument("--start", type=Path, help="a graph to go on from, such as the one that Tenuto ships")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument(
        "--rate", type=float, default=3e-3, help="the learning rate, which falls from this to 0"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--compile", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("-o", "--output", type=Path, required=True, help="renderer.onnx")
    options = parser.parse_args()

    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)
    loaded = {
        folder: [dict(np.load(path)) for path in sorted(folder.glob("*.npz"))]
        for folder in set(options.clips)
    }
    clips, device = [clip for folder in options.clips for clip in loaded[folder]], open_device(options.device)
    network = Network(bfloat16=fast_precision(device) == torch.bfloat16)
    if options.start:
        network.load(options.start)
    else:
        features = torch.from_numpy(np.concatenate([clip["features"] for clip in clips[:60]])).float()
        network.mean.copy_(features.mean(0))
        network.scale.copy_((features.var(0) + 0.2 * features.var(0).mean()).rsqrt())
    train(network.to(device), clips, options)


if __name__ == "__main__":
    main()
