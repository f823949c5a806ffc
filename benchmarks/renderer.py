"""The distilled renderer against Kokoro's published decoder, on the same plans. It needs `pip install speechmos`."""

import argparse
import json
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import parselmouth
from harness import header, row
from numpy.lib.stride_tricks import sliding_window_view

from tenuto import Narrator
from tenuto.analysis.values import RATE
from tenuto.engines.kokoro.voices import built_in, one_of_each_kind, read_voice
from tenuto.evaluation.metrics.panel import Panel, at_judges_rate

PASSAGES = {"en": ("05", "06", "10", "11", "13", "16", "18", "19"), "zh": ("04", "06")}  # none was trained on
CHARACTERS = {"en": 950, "zh": 280}  # of each passage's start: nearly a minute
BLENDS = (
    {"af_heart": 0.6, "bf_emma": 0.4},
    {"af_bella": 0.5, "am_michael": 0.5},
    {"am_fenrir": 0.7, "bm_george": 0.3},
    {"bm_george": 0.4, "af_heart": 0.3, "am_michael": 0.3},
    {"zf_xiaoyi": 0.5, "zf_xiaoxiao": 0.5},
    {"zm_yunxi": 0.6, "zm_yunyang": 0.4},
)
_WINDOW = round(9.01 * RATE)  # what DNSMOS hears at once


class Figures(NamedTuple):
    distill_mos: float
    dnsmos_overall: float
    dnsmos_p808: float
    errors: float
    hnr_db: float


def judge(panel: Panel, narrator: Narrator, text: str, language: str) -> dict[str, list[float]]:
    from speechmos import dnsmos  # which no extra installs

    speech = narrator.speak(text)
    samples = at_judges_rate(speech.samples, speech.sample_rate)
    # Windows overlap, because in some voices Distill-MOS moves by 0.3 when the same sound is shifted by 70 ms.
    windows = sliding_window_view(samples.clip(-1, 1), _WINDOW)[:: _WINDOW // 4]
    scores = [dnsmos.run(window, RATE) for window in windows[::2]]
    harmonicity = parselmouth.Sound(samples, RATE).to_harmonicity_ac(0.02, 65).values
    figures = Figures(
        np.mean([panel.quality.score(window) for window in windows]),
        *(np.mean([each[name] for each in scores]) for name in ("ovrl_mos", "p808_mos")),
        panel.error(text, panel.transcript(samples, language), language),
        harmonicity[harmonicity > 0].mean(),
    )
    return {"figures": list(map(float, figures)), "speaker": panel.speaker.embed(samples).tolist()}


def voices_in(folder: Path, work: Path) -> dict[str, str]:
    stock = {path.stem: str(path) for path in sorted(folder.glob("*.bin"))}
    blends = {}
    for shares in BLENDS:
        path = work / f"{'+'.join(shares)}.bin"  # the first name gives its language
        sum(share * read_voice(Path(stock[name])).rows for name, share in shares.items()).tofile(path)
        blends[path.stem] = str(path)
    return {name: name for name in one_of_each_kind()} | stock | blends | {name: name for name in built_in()}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument(
        "data", type=Path, help="a folder with passages/{en,zh}/NN.txt and voices/NAME.bin"
    )
    arguments.add_argument("--work", required=True, type=Path, help="keeps the published decoder's results")
    arguments.add_argument("--part", default="1/1", help="such as 2/3: every third voice, from the second")
    options, panel, rows = arguments.parse_args(), Panel(), []
    options.work.mkdir(parents=True, exist_ok=True)
    header("Voice", "Published: Distill-MOS", *(f"Δ {name}" for name in Figures._fields), "Speaker cosine")
    turns = {language: cycle(names) for language, names in PASSAGES.items()}
    part, parts = map(int, options.part.split("/"))
    for at, (name, voice) in enumerate(voices_in(options.data / "voices", options.work).items(), 1):
        language = (built_in().get(name) or read_voice(Path(voice))).language
        whole = (options.data / f"passages/{language}/{next(turns[language])}.txt").read_text("utf-8")
        text = "".join(whole[: CHARACTERS[language]].rpartition("。" if language == "zh" else ". ")[:2])
        if at % parts != part % parts:
            continue
        if not (kept := options.work / f"{name}.json").exists():
            published = Narrator(voice, renderer="published", cache=False)
            kept.write_text(json.dumps(judge(panel, published, text, language)))
        theirs, ours = (
            json.loads(kept.read_text()),
            judge(panel, Narrator(voice, renderer="distilled", cache=False), text, language),
        )
        rows.append(
            [*np.subtract(ours["figures"], theirs["figures"]), np.dot(ours["speaker"], theirs["speaker"])]
        )
        row([name, f"{theirs['figures'][0]:.2f}", *(f"{each:+.3f}" for each in rows[-1])])
    for name, summary in (("Mean", np.mean), ("Lowest", np.min), ("Highest", np.max)):
        row([name, "", *(f"{each:+.3f}" for each in summary(rows, axis=0))])


if __name__ == "__main__":
    main()
