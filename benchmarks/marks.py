"""How exactly marks are obeyed, what they cost, and how well the timings agree with a forced aligner."""

import argparse
import random
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
from harness import header, row

from tenuto import Narrator, load, parse
from tenuto.analysis.sphinx import Sphinx
from tenuto.evaluation.control import Heard, measured, side_effects
from tenuto.evaluation.longform import Panel, at_judges_rate
from tenuto.script import Paragraph, Sentence

VOICES = {"viola": "en", "reed": "en", "pipa": "zh", "sheng": "zh"}
ASKED = {
    "pitch": ("{:+}st", [-6, -4, -2, 2, 4, 6]),
    "volume": ("{:+}dB", [-9, -6, -3, 3, 6, 9]),
    "length": ("{}", [0.6, 0.8, 1.25, 1.5, 2.0]),
    "pause": ("{}s", [0.15, 0.3, 0.7, 1.5, 3.0]),
}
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
LEADS = {"en": "He went on. ", "zh": "他又说。"}  # so that the marked sentence has state carried into it
RATES = ["very slow", "slow", "normal", "fast", "very fast"]


def with_marks(source: Sentence | Paragraph, marks: dict) -> str:
    text, start = source.text, getattr(source, "offset", 0)
    for unit in sorted(marks, key=lambda unit: -unit.offset):
        at = unit.offset - start
        text = f"{text[:at]}[{unit.text}]{{{marks[unit]}}}{text[at + len(unit.text) :]}"
    return text


def accuracy(narrators: dict[str, Narrator], texts: dict[str, Path], sentences: int) -> None:
    rng, aligner = random.Random(0), Sphinx()
    errors, unmeasured = defaultdict(list), 0
    for voice, narrator in narrators.items():
        usable = [
            each for each in narrator.read(load(texts[voice])).sentences() if 6 <= len(each.units) <= 30
        ]
        for sentence in rng.sample(usable, min(sentences, len(usable))):
            lead = LEADS[VOICES[voice]]
            plain = Heard(narrator.speak(lead + sentence.text), aligner)
            if plain.aligned:
                errors[f"Timings, {VOICES[voice]}, ms"] += list(
                    1000 * np.abs(np.subtract(plain.aligned, plain.timed)).ravel()
                )
            # Any character, or any word with a stress: the ones an author would direct.
            choices = [i for i, unit in enumerate(sentence.units[:-1]) if unit.pinyin or "ˈ" in unit.phonemes]
            for kind, (form, amounts) in ASKED.items():
                index, asked = rng.choice(choices), rng.choice(amounts)
                text = with_marks(sentence, {sentence.units[index]: f"{kind}={form.format(asked)}"})
                marked = Heard(narrator.speak(lead + text), aligner)
                index += len(plain.timed) - len(sentence.units)
                error = abs(measured(kind, index, plain, marked) - asked)
                if np.isnan(error):
                    unmeasured += 1
                    continue
                if kind == "length":
                    errors["Length, ms"].append(1000 * error * np.diff(plain.aligned[index])[0])
                    errors["Length, %"].append(100 * error / asked)
                else:
                    name = {"pitch": "Pitch, st", "volume": "Volume, dB", "pause": "Pause, ms"}[kind]
                    errors[name].append(error * (1000 if kind == "pause" else 1))
                for pitch, level in side_effects(index, plain, marked):
                    errors["Words two or more away, st"] += [] if np.isnan(pitch) else [pitch]
                    errors["Words two or more away, dB"].append(level)
                errors["Peak sample"].append(np.abs(marked.speech.samples).max())
    header("Error", "Count", "Mean", "Median", "95th percentile", "Most")
    for name, values in sorted(errors.items()):
        row(
            [
                name,
                len(values),
                *(f"{x:.2f}" for x in (np.mean(values), *np.percentile(values, [50, 95, 100]))),
            ]
        )
    print(f"\n{unmeasured} marks could not be measured\n")


def cost(narrators: dict[str, Narrator], texts: dict[str, Path]) -> None:
    rng, panel = random.Random(0), Panel()
    header("Voice", "Text", "Marks", "Seconds", "Audio, s", "Errors", "MOS")
    for voice, narrator in narrators.items():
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


def rates(narrators: dict[str, Narrator], texts: dict[str, Path]) -> None:
    header("Words or characters a minute", *RATES)
    for voice, narrator in narrators.items():
        text = " ".join(each.text for each in islice(narrator.read(load(texts[voice])).sentences(), 2))
        timings = [
            narrator.speak(parse(f"{rate}<|endofprompt|>{text}", markers=True)).timings for rate in RATES
        ]
        row(
            [
                voice,
                *(
                    round(60 * len(each.words) / (each.words[-1].end - each.words[0].start))
                    for each in timings
                ),
            ]
        )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("table", choices=["accuracy", "cost", "rates"])
    arguments.add_argument("passages", nargs=4, type=Path, help="two in English, then two in Mandarin")
    arguments.add_argument("--sentences", type=int, default=15, help="for each voice; each gets four marks")
    options = arguments.parse_args()
    narrators, texts = (
        {voice: Narrator(voice) for voice in VOICES},
        dict(zip(VOICES, options.passages, strict=True)),
    )
    if options.table == "accuracy":
        accuracy(narrators, texts, options.sentences)
    else:
        {"cost": cost, "rates": rates}[options.table](narrators, texts)


if __name__ == "__main__":
    main()
