"""What each part of MagpieTTS-LF does for `mini`, with one try a chunk so that retries hide nothing.

Its frames name their phonemes, so errors are counted exactly, with no recogniser.
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from harness import header, row

from tenuto import Continuity, engines, language, load
from tenuto.engines.magpie.mini import frame_codes
from tenuto.narration.chunk_markers import to_markers
from tenuto.narration.chunks import steps
from tenuto.narration.engine import HARD_MASK, Chunk

PARTS = {
    "Nothing": Continuity(history=0, prior=None),
    "Soft prior": Continuity(history=0),
    "Soft prior and state": Continuity(joint=False),
    "All three (the default)": Continuity(),
    "All three, with a hard mask": Continuity(prior=HARD_MASK),
    "State and history, no prior": Continuity(prior=None),
}


def decoded(magpie, script, continuity, seed):
    """Each chunk's plan and first take."""
    engine = magpie.engine(
        engines.SynthesisConfig(language=language.detect(script), continuity=continuity, seed=seed)
    )
    plans, state = [], None
    for step in steps(script, engine.chunk_limit):
        step, cues = to_markers(step, engine.trained_markers, 1.0, script.source)
        plan, state = engine.plan(Chunk(step.units, cues=cues), state)
        plans.append(plan)
    return list(zip(plans, engine.decode(plans), strict=True))


def pitch_jump(before, after):
    """In semitones, between the last voiced second of one take and the first of the next."""
    last, first = (x[x > 0] for x in (frame_codes.curves(before).pitch, frame_codes.curves(after).pitch))
    if not len(last) or not len(first):
        return np.nan
    return abs(12 * np.log2(np.median(first[:80]) / np.median(last[-80:])))


def plot(takes, path):
    """The chunk that went worst without the prior, under each setting."""
    import matplotlib.pyplot as plt

    worst = int(np.argmax([take.badness for _, take in takes["Nothing"]]))
    figure, axes = plt.subplots(2, 3, figsize=(11, 6), layout="constrained", sharey=True)
    for axis, (name, each) in zip(axes.flat, takes.items(), strict=True):
        plan, take = each[worst]
        attention, first = take.made.attention.T, plan.prompt.first
        extent = (0, attention.shape[1] / 40, -first, len(attention) - first)
        axis.imshow(attention, origin="lower", aspect="auto", cmap="Greys", vmax=0.3, extent=extent)
        axis.axhline(0, linewidth=0.5)
        axis.set_title(f"{name}\n{take.fault or 'said rightly'}", fontsize=10)
    figure.supxlabel("Seconds")
    figure.supylabel("Token attended (history is below 0)")
    figure.savefig(path, dpi=90)


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("passages", nargs="+", type=Path)
    arguments.add_argument("--model", default="mini")
    arguments.add_argument("--device", default="cpu")
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--plot", type=Path, help="a .png of the attention")
    options = arguments.parse_args()
    magpie = engines.load("magpie", options.model, options.device)
    magpie.decoding = replace(magpie.decoding, tries=1)
    scripts, takes = [language.pronounce(load(path)) for path in options.passages], {}
    header(
        "Parts",
        "Chunks",
        "Bad takes",
        "Phoneme errors, %",
        "Chunks with 10 or more",
        "Pitch jump, st",
        "Faults",
    )
    for name, continuity in PARTS.items():
        passages = [decoded(magpie, script, continuity, options.seed) for script in scripts]
        takes[name] = flat = [pair for passage in passages for pair in passage]
        wrong = np.array([magpie.codec.count_errors(take.made.codes, plan.tokens) for plan, take in flat])
        share = 100 * wrong.sum() / sum(len(plan.tokens.ids) - 1 for plan, _ in flat)
        codes = [[take.made.codes for _, take in passage] for passage in passages]
        jump = np.nanmean([pitch_jump(*pair) for passage in codes for pair in pairwise(passage)])
        faults = Counter(take.fault for _, take in flat if take.fault)
        causes = "; ".join(f"{cause}: {count}" for cause, count in faults.most_common())
        row([name, len(flat), faults.total(), f"{share:.2f}", (wrong >= 10).sum(), f"{jump:.2f}", causes])
    if options.plot:
        plot(takes, options.plot)


if __name__ == "__main__":
    main()
