"""Times Magpie at its real size on random weights: against NeMo on the CPU, or eager against graphs on CUDA."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
import nemo_archives as archives

TOKENS, FRAME_SECONDS = 141, 1024 / 22050


def timed(work):
    """What it gives, then the seconds on the clock and of the CPU."""
    start = time.perf_counter(), time.process_time()
    result = work()
    return result, time.perf_counter() - start[0], time.process_time() - start[1]


def token_ids(seed=0):
    return np.random.default_rng(seed).integers(60, size=TOKENS).tolist()


@torch.no_grad()
def as_nemo(folder, frames):
    """Runs in NeMo's Python, and leaves its archives for our side."""
    import record_nemo

    codec = record_nemo.build_codec(folder, real=True)
    model = record_nemo.build_model(folder, 2, real=True)
    model.save_to(str(folder / "magpie.nemo"))

    def speak(frames):
        codes = record_nemo.generate(model, torch.tensor([token_ids()]), frames)
        return codec.decode(tokens=codes, tokens_len=torch.tensor([codes.shape[2]]))[0].shape[1]

    speak(2)
    (folder / "nemo.json").write_text(json.dumps(timed(lambda: speak(frames))))


def speak(magpie, frames, chunks, static=None):
    """Encoder, decoder and codec, with guidance and the prior. Gives the number of samples."""
    made = generate(magpie, frames, chunks, static)
    return sum(len(magpie.codec.decode(each.codes)) for each in made)


def generate(magpie, frames, chunks, static=None):
    from tenuto.engines.magpie.decode_step import Prompt, StepRules
    from tenuto.engines.magpie.generation import decode
    from tenuto.narration.engine import Prior

    prompts = [Prompt(magpie.encode(token_ids(seed)), (True,) * TOKENS, 0, 0) for seed in range(chunks)]
    # Random attention races through the text, so the forced end is put off.
    rules = StepRules(replace(magpie.decoding, most_frames=frames, tail_seconds=1000), Prior(), FRAME_SECONDS)
    return decode(magpie.weights, prompts, range(chunks), rules, static)


def report(name, samples, clock, cpu, base=None):
    speed = samples / 22050 / clock
    ratio = f" {speed / base:.1f} |" if base else ""
    print(
        f"| {name} | {samples / 22050:.1f} | {cpu / samples * 22050:.2f} | {speed:.3f} |{ratio}", flush=True
    )


def against_nemo(options):
    from tenuto.engines.magpie import nanocodec
    from tenuto.engines.magpie.engine import Magpie
    from tenuto.engines.magpie.loader import open_checkpoint

    cpu = torch.device("cpu")
    with tempfile.TemporaryDirectory() as name:
        command = [options.nemo_python, __file__, "--as-nemo", name, "--frames", str(options.frames)]
        if (run := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise SystemExit(run.stderr[-2000:])
        samples, clock, spent = json.loads(Path(name, "nemo.json").read_text())
        checkpoint = open_checkpoint(f"{name}/magpie.nemo")
        codecs = {
            dtype: nanocodec.load(Path(name, "codec.nemo"), cpu, dtype) for dtype in (torch.float32, None)
        }
    print(f"{torch.get_num_threads()} threads\n")
    print(
        "| Decoding plus codec | Audio s | CPU s per audio s | x real time | x NeMo |\n|---|---|---|---|---|"
    )
    base = samples / 22050 / clock
    report("NeMo 3.0.0", samples, clock, spent, base)
    for dtype, label in ((torch.float32, "float32"), (None, "default precision")):
        magpie = Magpie(checkpoint.network, None, codecs[dtype], cpu, dtype)
        speak(magpie, 2, 1)
        for chunks in (1, magpie.batch):
            measured = timed(lambda: speak(magpie, options.frames, chunks))  # noqa: B023
            report(f"Tenuto, {label}, {chunks} at once", *measured, base)


def random_model():
    """The network, and a function that puts the codec on a device."""
    from tenuto.engines.magpie import nanocodec
    from tenuto.engines.magpie.config import Config, Decoding, Stack
    from tenuto.engines.magpie.folder import network_of
    from tenuto.engines.magpie.hifigan import Decoder, Shape
    from tenuto.engines.magpie.network import Network

    stacks = Stack(6, 768, 3072, 12, 3), Stack(12, 768, 3072, 12), Stack(2, 768, 3072, 12, 1, True, 18, False)
    decoding = Decoding(prior_layers=tuple(range(2, 11)), alignment_layers=(4, 5, 8, 9), reach=6)
    config = Config(3359, *stacks, 1, 128, 8, 2016, 2, ("one",), 217, decoding)
    with torch.device("meta"):
        shapes = Network(config).state_dict()
    tensors = archives.never_ending(
        {name: archives.weight(name, each.shape) for name, each in shapes.items()}
    )

    def codec(device):
        torch.manual_seed(0)
        decoder = Decoder(Shape(32, 864, (8, 8, 4, 2, 2), (7, 3), (3, 7, 11), (1, 3, 5), True, None)).to(
            device
        )
        decoder.quicken(torch.float32)
        return nanocodec.NanoCodec(None, decoder, torch.tensor([8, 7, 6, 6], device=device), 8, 22050, 1024)

    return lambda: network_of(config, tensors, "the random model"), codec


def on_device(options):
    from tenuto.engines.magpie.engine import Magpie

    network, codec = random_model()
    device, cpu = torch.device(options.device), torch.device("cpu")
    reference = Magpie(network(), None, codec(cpu), cpu, torch.float32)
    exact = Magpie(network(), None, codec(device), device, torch.float32)
    fast = Magpie(network(), None, exact.codec, device)
    wanted = generate(reference, 16, 2)

    def agreement(made, other=wanted):
        same = np.mean([one.codes == two.codes for one, two in zip(made, other, strict=True)])
        return same, np.abs(made[0].attention[0] - other[0].attention[0]).max()

    graphed = generate(fast, 16, 2, True)
    with ThreadPoolExecutor(1) as pool:  # as in a narration, the codec runs while a graph is captured
        busy = pool.submit(lambda: [fast.codec.decode(wanted[0].codes) for _ in range(20)])
        again = generate(fast, 16, 2, True)
    # One code that rounds the other way changes all after it, so reduced precision is judged by its first step.
    checks = {
        "float32 eager against the CPU": (*agreement(generate(exact, 16, 2, False)), 0.5, 1e-4),
        "float32 graph against the CPU": (*agreement(generate(exact, 16, 2, True)), 0.5, 1e-4),
        "default precision, graph against the CPU": (*agreement(graphed), 0.0, 0.05),
        "graph beside another thread, against itself": (*agreement(again, graphed), 1.0, 1e-6),
        "a chunk alone, against itself in a batch": (
            *agreement(generate(fast, 16, 1, True), graphed[:1]),
            1.0,
            0.0,
        ),
        "codec against the CPU": (
            1,
            np.abs(busy.result()[-1] - reference.codec.decode(wanted[0].codes)).max(),
            1,
            1e-2,
        ),
    }
    print(
        "| Check | Same codes | Largest difference (first attention, or samples) | Passed |\n|---|---|---|---|"
    )
    passed = []
    for name, (same, difference, least, most) in checks.items():
        passed.append(bool(same >= least and difference <= most))
        print(f"| {name} | {same:.3f} | {difference:.1e} | {passed[-1]} |", flush=True)

    print("\n| Decoding plus codec | Audio s | CPU s per audio s | x real time |\n|---|---|---|---|")
    for chunks in (1, fast.batch):
        for static, label in ((False, "eager"), (True, "graph")):
            speak(fast, options.frames, chunks, static)
            report(f"{label}, {chunks} at once", *timed(lambda: speak(fast, options.frames, chunks, static)))  # noqa: B023
    raise SystemExit(not all(passed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--nemo-python", help="a Python with nemo-toolkit 3.0.0; without it, NeMo is left out"
    )
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="where NeMo is left out")
    parser.add_argument("--frames", type=int, default=80, help="of each chunk; 21.5 are a second")
    parser.add_argument("--as-nemo", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.as_nemo:
        as_nemo(options.as_nemo, options.frames)
    elif options.nemo_python:
        against_nemo(options)
    else:
        on_device(options)


if __name__ == "__main__":
    main()
