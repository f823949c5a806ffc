"""Recognition errors and predicted MOS at each speaking rate, on the start of a passage."""

import argparse
from pathlib import Path

from harness import header, row

from tenuto import Narrator
from tenuto.analysis.values import RATE
from tenuto.engines.kokoro.voices import built_in
from tenuto.evaluation.metrics.panel import Panel, at_judges_rate

RATES = (1, 1.25, 1.5, 2, 2.5, 3, 4)
CHARACTERS = {"en": 900, "zh": 220}  # about 45 s at the usual rate


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("passage", type=Path)
    arguments.add_argument("--voice", default="viola", choices=built_in())
    options, panel = arguments.parse_args(), Panel()
    language = built_in()[options.voice].language
    start = options.passage.read_text("utf-8")[: CHARACTERS[language]]
    text = "".join(start.rpartition("。" if language == "zh" else ". ")[:2])
    header("Rate", "Errors", "MOS of the first 10 s")
    for rate in RATES:
        speech = Narrator(options.voice, rate=rate, cache=False).speak(text)
        samples = at_judges_rate(speech.samples, speech.sample_rate)
        errors = panel.error(text, panel.transcript(samples, language), language)
        row([rate, f"{errors:.3f}", f"{panel.quality.score(samples[: 10 * RATE]):.2f}"])


if __name__ == "__main__":
    main()
