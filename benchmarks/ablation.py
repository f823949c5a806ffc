"""What each part of MagpieTTS-LF does for `mini`, over several seeds, with one try so that retries hide nothing.

Its frames name their phonemes, so errors are counted exactly. The paper's own measures are then taken from the audio.
Every result is kept in --work, so a stopped run resumes. Empty that folder after changing the code or the model.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import header, row

from tenuto import Continuity, engines, language
from tenuto.evaluation import longform, passages
from tenuto.evaluation.intervals import mean_interval
from tenuto.evaluation.result_cache import ResultCache
from tenuto.evaluation.systems import Narrated
from tenuto.narration.chunk_markers import to_markers
from tenuto.narration.chunks import steps
from tenuto.narration.engine import HARD_MASK, Chunk

DEFAULT = "All three (the default)"
PARTS = {
    "Nothing": Continuity(history=0, prior=None),
    "Soft prior": Continuity(history=0),
    "Soft prior and state": Continuity(joint=False),
    DEFAULT: Continuity(),
    "All three, with a hard mask": Continuity(prior=HARD_MASK),
    "State and history, no prior": Continuity(prior=None),
}
HEARD = {"wer": ("WER, %", 1, 100), "similarity": ("Similarity", 3, 1)}
HEARD |= {"pitch_hz": ("ΔF0, Hz", 1, 1), "energy_db": ("ΔEnergy, dB", 2, 1)}


def opening(passage, count):
    """Its first sentences, in their paragraphs."""
    paragraphs = []
    for paragraph in language.pronounce(passage.script()).paragraphs():
        if kept := paragraph.sentences[:count]:
            paragraphs.append(paragraph.text[: kept[-1].offset + len(kept[-1].text)])
            count -= len(kept)
    return replace(passage, document=passage.document._replace(text="\n\n".join(paragraphs)))


def planned(magpie, texts, continuity, seed):
    """An engine, and the plan of every chunk."""
    plans = []
    for script in (language.pronounce(text.script()) for text in texts):
        config = engines.SynthesisConfig(language=language.detect(script), continuity=continuity, seed=seed)
        engine, state = magpie.engine(config), None
        for step in steps(script, engine.chunk_limit):
            step, cues = to_markers(step, engine.trained_markers, 1.0, script.source)
            plan, state = engine.plan(Chunk(step.units, cues=cues), state)
            plans.append(plan)
    return engine, plans


def counted(magpie, texts, continuity, seed):
    """For each chunk: whether its take is bad, its wrong phonemes, and all its phonemes."""
    engine, plans = planned(magpie, texts, continuity, seed)
    return [
        (bool(take.fault), magpie.codec.count_errors(take.made.codes, plan.tokens), len(plan.tokens.ids) - 1)
        for plan, take in zip(plans, engine.decode(plans), strict=True)
    ]


def frames_table(counts):
    """`counts` are [seeds, chunks, 3] for each row."""
    names = (
        "Takes",
        "Bad takes, %",
        "Against the default, points",
        "With 10 or more wrong",
        "Phoneme errors, %",
    )
    header("Parts", *names)
    for name, each in counts.items():
        bad, wrong, phonemes = each.transpose(2, 0, 1)
        more = mean_interval((bad - counts[DEFAULT][..., 0]).mean(1)).text(1, 100) if name != DEFAULT else ""
        errors = mean_interval(wrong.sum(1) / phonemes.sum(1)).text(2, 100)
        row([name, bad.size, mean_interval(bad.mean(1)).text(1, 100), more, (wrong >= 10).sum(), errors])


def audio_table(texts, options):
    """Tenuto's own levelling is off, since it would hide what the model does at a boundary."""
    panel, only = longform.Panel(device=options.device), ["errors", "similarity", "boundaries"]
    header("Parts", *(title for title, _, _ in HEARD.values()))
    for name, continuity in PARTS.items():
        settings = {"engine": "magpie", "model": options.model, "device": options.device}
        settings["continuity"] = replace(continuity, level=False)
        systems = [Narrated(str(seed), **settings, seed=seed) for seed in range(options.seeds)]
        results = list(longform.measure(systems, texts, options.work, panel, only))
        figures = np.array([[each.figures[key] for key in HEARD] for each in results])
        by_seed = np.nanmean(figures.reshape(len(texts), options.seeds, -1), 0).T
        cells = zip(by_seed, HEARD.values(), strict=True)
        row([name, *(mean_interval(values).text(places, scale) for values, (_, places, scale) in cells)])


def plot(magpie, texts, counts, path):
    """The chunk and seed that went worst with nothing, under each setting."""
    import matplotlib.pyplot as plt

    wrong = counts["Nothing"][..., 1]
    seed, worst = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
    figure, axes = plt.subplots(2, 3, figsize=(11, 6), layout="constrained", sharey=True)
    for axis, (name, continuity) in zip(axes.flat, PARTS.items(), strict=True):
        engine, plans = planned(magpie, texts, continuity, seed)
        (take,) = engine.decode([plans[worst]])
        attention, first = take.made.attention.T, plans[worst].prompt.first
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
    arguments.add_argument("--work", required=True, type=Path, help="a folder")
    arguments.add_argument("--sentences", type=int, default=1000, help="from the start of each passage")
    arguments.add_argument("--heard", type=int, help="take the audio's measures on only this many passages")
    arguments.add_argument("--seeds", type=int, default=5)
    arguments.add_argument("--model", default="mini")
    arguments.add_argument("--device", default="cpu")
    arguments.add_argument("--plot", type=Path, help="a .png of the attention")
    options = arguments.parse_args()
    magpie = engines.load("magpie", options.model, options.device)  # the narrators below share it
    magpie.decoding = replace(magpie.decoding, tries=1)
    texts = [opening(each, options.sentences) for each in passages.read(options.passages)]
    kept, words = ResultCache(options.work), [each.document.text for each in texts]

    def count(continuity, seed):
        key = words, options.model, magpie.decoding, continuity, seed
        return kept.get(key, lambda: counted(magpie, texts, continuity, seed))

    seeds = range(options.seeds)
    counts = {name: np.array([count(each, seed) for seed in seeds]) for name, each in PARTS.items()}
    print("Each figure is a mean over the seeds, with its 95% interval.\n")
    frames_table(counts)
    if options.plot:
        plot(magpie, texts, counts, options.plot)
    if heard := texts[: options.heard]:
        print()
        audio_table(heard, options)


if __name__ == "__main__":
    main()
