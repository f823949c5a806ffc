"""How exactly marks are obeyed, what they cost, and how well the timings agree with a forced aligner."""

import argparse
import random
import time
from pathlib import Path

import numpy as np
from harness import header, row

from tenuto import Narrator, load
from tenuto.evaluation import control_report, control_takes
from tenuto.evaluation.control import ControlEvaluator
from tenuto.evaluation.metrics.panel import Panel, at_judges_rate
from tenuto.marks.markers import RATES
from tenuto.script import Paragraph

VOICES = {"viola": "en", "reed": "en", "pipa": "zh", "sheng": "zh"}
MODERATE = [
    "pitch=+3st",
    "pitch=-2st",
    "volume=+4dB",
    "volume=-4dB",
    "length=1.4",
    "length=0.8",
    "pause=400ms",
    "emphasis",
]


def with_marks(paragraph: Paragraph, marks: dict) -> str:
    text = paragraph.text
    for unit in sorted(marks, key=lambda unit: -unit.offset):
        text = f"{text[: unit.offset]}[{unit.text}]{{{marks[unit]}}}{text[unit.offset + len(unit.text) :]}"
    return text


def accuracy(texts: dict[str, Path], sentences: int) -> None:
    """`tenuto eval control` in each voice, with the errors of all four taken together."""
    examiners = {voice: ControlEvaluator(voice=voice) for voice in VOICES}
    header("Words or characters a minute", *(names[0] for names in RATES.values()))
    for voice, evaluator in examiners.items():
        for sentence in control_takes.choose(
            evaluator.narrator, [load(texts[voice])], VOICES[voice], sentences
        ):
            evaluator.ask_marks(sentence)
        rates = [each for each in control_report.rows(evaluator.findings, False) if each.mark == "rate"]
        row([voice, *(round(each.details["per_minute"]) for each in rates)])
    findings = [evaluator.findings for evaluator in examiners.values()]
    print(f"\n{control_report.accuracy(*findings).markdown()}\n")
    print(f"Peak sample: {max(each.peak for each in findings):.2f}")


def cost(texts: dict[str, Path]) -> None:
    rng, panel = random.Random(0), Panel()
    header("Voice", "Text", "Marks", "Seconds", "Audio, s", "WER", "MOS")
    for voice, narrator in {voice: Narrator(voice, cache=False) for voice in VOICES}.items():
        plain, lines, count = texts[voice].read_text("utf-8"), [], 0
        for paragraph in narrator.read(plain).paragraphs():
            units = [unit for sentence in paragraph.sentences for unit in sentence.units]
            marks = {unit: rng.choice(MODERATE) for unit in units if rng.random() < 0.1}
            lines.append(with_marks(paragraph, marks))
            count += len(marks)
        narrator.speak(lines[0])
        for name, text, marks in (("plain", plain, 0), ("marked", "\n\n".join(lines), count)):
            start = time.perf_counter()
            speech = narrator.speak(text)
            seconds = time.perf_counter() - start
            samples = at_judges_rate(speech.samples, speech.sample_rate)
            error = panel.error(plain, panel.transcript(samples, VOICES[voice]), VOICES[voice])
            mos = np.mean(panel.mos(samples))
            row(
                [
                    voice,
                    name,
                    marks,
                    f"{seconds:.1f}",
                    f"{speech.timings.duration:.0f}",
                    f"{error:.3f}",
                    f"{mos:.2f}",
                ]
            )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("table", choices=["accuracy", "cost"])
    arguments.add_argument("passages", nargs=4, type=Path, help="two in English, then two in Mandarin")
    arguments.add_argument("--sentences", type=int, default=6, help="for each voice")
    options = arguments.parse_args()
    texts = dict(zip(VOICES, options.passages, strict=True))
    if options.table == "accuracy":
        accuracy(texts, options.sentences)
    else:
        cost(texts)


if __name__ == "__main__":
    main()
