"""Times CosyVoice2's networks at real size on random weights. On CUDA, first checks them against the CPU."""

import argparse
import copy
import time
from collections.abc import Callable
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from transformers import Qwen2Config

from tenuto.engines.cosyvoice2.encoder import FlowEncoder
from tenuto.engines.cosyvoice2.estimator import Estimator
from tenuto.engines.cosyvoice2.features import MEL_HOP, MELS, SPEECH_IDS, TOKEN_RATE
from tenuto.engines.cosyvoice2.flow_matching import FlowMatching, Timbre
from tenuto.engines.cosyvoice2.language_model import LanguageModel
from tenuto.engines.cosyvoice2.vocoder import HARMONICS, Vocoder
from tenuto.runtime.devices import open_device

TOLERANCE = 1e-3  # of the largest value; 24 layers and 10 solver steps add up rounding
Networks = tuple[LanguageModel, FlowMatching, Vocoder]


def networks() -> Networks:
    config = Qwen2Config(
        hidden_size=896,
        intermediate_size=4864,
        num_hidden_layers=24,
        num_attention_heads=14,
        num_key_value_heads=2,
        rope_theta=1e6,
        attn_implementation="eager",
    )
    flow, vocoder = (
        FlowMatching(512, FlowEncoder(512, 8, 2048, 6), Estimator(256, 8, 64, 4, 12)),
        Vocoder(512, 512),
    )
    torch.nn.init.constant_(vocoder.f0_predictor["classifier"].bias, 150)  # Hz, so that it is voiced
    return LanguageModel(config).eval(), flow.eval(), vocoder.eval()


class Sentence:
    """Random inputs for `seconds` of speech, after a voice prompt half as long."""

    def __init__(self, seconds: float) -> None:
        self.count = round(seconds * TOKEN_RATE)
        self.text, self.speech = (
            torch.randint(150_000, (self.count // 5,)),
            torch.randint(SPEECH_IDS, (self.count,)),
        )
        prompt = torch.randint(SPEECH_IDS, (self.count // 2,))
        self.timbre = Timbre(prompt, torch.randn(2 * len(prompt), MELS), torch.randn(192))
        self.mel, self.noise = (
            torch.randn(2 * self.count, MELS),
            torch.randn(2 * self.count * MEL_HOP, HARMONICS),
        )

    def decode(self, model: LanguageModel) -> list[tuple[int, np.ndarray]]:
        steps = model.speak(
            self.text.tolist(), self.timbre.tokens.tolist(), self.count, np.random.default_rng(0)
        )
        return list(islice(steps, self.count))


@torch.no_grad()
def answers(nets: Networks, given: Sentence) -> dict[str, Tensor]:
    model, flow, vocoder = nets
    found = {
        "loss": model([given.text], [given.speech]),
        "logits": model.logits([given.text], [given.speech]),
        "first step's attention": torch.from_numpy(given.decode(model)[0][1]),
        "mel": flow(given.speech, given.timbre),
        "samples": vocoder(given.mel.to(vocoder.conv_pre.weight.device), given.noise),
    }
    return {name: each.cpu() for name, each in found.items()}


def seconds_of(work: Callable[[], object], device: torch.device, runs: int) -> float:
    """The best run. On CUDA, the first one is also the warm-up."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        if device.type == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def time_training(model: LanguageModel, device: torch.device, runs: int) -> None:
    model.train().body.set_attn_implementation("sdpa")
    optimizer, clip = torch.optim.AdamW(model.parameters(), 1e-5, fused=True), Sentence(8)

    def step() -> None:
        with torch.autocast(device.type, torch.bfloat16):
            loss = model([clip.text] * 8, [clip.speech] * 8)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    torch.cuda.reset_peak_memory_stats()
    seconds = seconds_of(step, device, runs)
    print(
        f"full training, 8 clips of 8 s: {seconds:.3f} s a step, {torch.cuda.max_memory_allocated() / 1e9:.1f} GB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--seconds", type=float, default=8, help="of speech")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    device, wrong = open_device(options.device), []
    torch.manual_seed(0)
    nets = networks()
    if device.type == "cuda":
        print(torch.cuda.get_device_name())
        short, on_cpu, nets = Sentence(1), nets, tuple(copy.deepcopy(each).to(device) for each in nets)
        wanted = answers(on_cpu, short)
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            exact = answers(nets, short)
        for name, usual in answers(nets, short).items():
            errors = [(x - wanted[name]).abs().max() / wanted[name].abs().max() for x in (exact[name], usual)]
            print(
                f"{name}: {errors[0]:.0e} from the CPU's in float32, {errors[1]:.0e} with TF32 convolutions"
            )
            wrong += [] if errors[0] <= TOLERANCE else [name]

    (model, flow, vocoder), given = nets, Sentence(options.seconds)
    stages = {
        "language model": lambda: given.decode(model),
        "flow": lambda: flow(given.speech, given.timbre),
        "vocoder": lambda: vocoder(given.mel.to(device), given.noise),
    }
    times = {name: seconds_of(work, device, options.runs) for name, work in stages.items()}
    for name, seconds in {**times, "all": sum(times.values())}.items():
        print(f"{name}: {seconds:.2f} s, {options.seconds / seconds:.2f}x real time")
    if device.type == "cuda":
        time_training(model, device, options.runs)
    if wrong:
        raise SystemExit(f"CUDA differs from the CPU in: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
