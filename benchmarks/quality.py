"""Recognition errors, predicted MOS and steadiness, beside kokoro-onnx called once a sentence."""

import json
import tempfile
from dataclasses import astuple
from pathlib import Path

import numpy as np
import soundfile
from harness import header, parser, peer_command, row, run, tenuto_command

from tenuto import Narrator, load
from tenuto.evaluation.longform import Panel, at_judges_rate
from tenuto.evaluation.steadiness import steadiness
from tenuto.language import detect

COLUMNS = (
    "Errors",
    "MOS",
    "Least cosine",
    "Pitch jump, st",
    "Level jump, dB",
    "Level spread, dB",
    "Pitch spread, st",
)


def measure(panel: Panel, audio: Path, passage: Path) -> list[float]:
    samples, rate = soundfile.read(audio, dtype="float32")
    spans = [
        (each["start"], each["end"])
        for each in json.loads(audio.with_suffix(".json").read_bytes())["sentences"]
    ]
    heard, language = at_judges_rate(samples, rate), detect(load(passage))
    error = panel.error(passage.read_text("utf-8"), panel.transcript(heard, language), language)
    return [
        error,
        np.mean(panel.mos(heard)),
        min(panel.similarity(heard)),
        *astuple(steadiness(samples, rate, spans)),
    ]


def main() -> None:
    options, panel = parser(__doc__).parse_args(), Panel()
    results: dict[str, list[list[float]]] = {"Tenuto": []} | ({} if options.alone else {"kokoro-onnx": []})
    header("Passage", "System", *COLUMNS)
    with tempfile.TemporaryDirectory() as scratch:
        out, sentences = Path(scratch, "out.wav"), Path(scratch, "sentences.json")
        for passage in options.passages:
            script = Narrator(options.voice).read(load(passage))
            sentences.write_text(json.dumps([sentence.text for sentence in script.sentences()]))
            commands = {
                "Tenuto": [*tenuto_command(options, passage, out), "--timings", out.with_suffix(".json")],
                "kokoro-onnx": peer_command(options, sentences, out),
            }
            for system, rows in results.items():
                run(commands[system])
                rows.append(measure(panel, out, passage))
                row([passage.stem, system, *(f"{figure:.3f}" for figure in rows[-1])])
    for system, rows in results.items():
        row(["Mean", system, *(f"{figure:.3f}" for figure in np.mean(rows, axis=0))])


if __name__ == "__main__":
    main()
