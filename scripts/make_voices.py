"""Chooses and writes the built-in voices. Needs the `eval` extra.

    npm pack kokoro-js@1.2.1 && tar xf kokoro-js-1.2.1.tgz
    python scripts/make_voices.py package/voices ENGLISH.txt MANDARIN.txt

For each kind of voice it ranks the stock voices (hexgrad, Apache-2.0) by predicted MOS, tries every
even blend of the best three, and keeps the blend with the best MOS after a penalty for misheard words.
"""

import argparse
import json
import tempfile
from itertools import combinations, islice
from pathlib import Path

import numpy as np

import tenuto
from tenuto.engines.kokoro import voices
from tenuto.evaluation.metrics.panel import Panel, at_judges_rate
from tenuto.language import pronounce

NAMES = {"af": "viola", "am": "reed", "bf": "celesta", "bm": "tabor", "zf": "pipa", "zm": "sheng"}
LENGTHS = (2, 4, 8, 16, 32, 64, 150, 400)
# Their tones are not standard, which no toneless error rate shows. They lend their timbre, but not their tune.
DIALECTS = {"zf_xiaobei", "zf_xiaoni"}
MOS_PER_ERROR = 5  # one word in a hundred misheard costs 0.05


def opening(text: str, sentences: int) -> str:
    return "\n\n".join(
        sentence.text for sentence in islice(pronounce(tenuto.parse(text)).sentences(), sentences)
    )


class Audition:
    def __init__(self, stock: Path, scratch: Path) -> None:
        self.stock, self.scratch, self.panel = stock, scratch, Panel()

    def blend(self, names: tuple[str, ...]) -> voices.Voice:
        parts = [voices.read_voice(self.stock / f"{name}.bin") for name in names]
        rows = np.array([[part.style(length) for length in LENGTHS] for part in parts])
        standard = [name not in DIALECTS for name in names]
        tune = rows[standard] if any(standard) else rows
        rows = np.hstack([rows.mean(axis=0)[:, :128], tune.mean(axis=0)[:, 128:]])
        return voices.Voice("+".join(names), parts[0].kind, LENGTHS, rows.round(4))

    def speak(self, voice: voices.Voice, text: str) -> np.ndarray:
        path = self.scratch / f"{voice.kind}_candidate.bin"
        np.array([voice.style(length) for length in range(1, 511)], np.float32).tofile(path)
        narrator = tenuto.Narrator(path, cache=False)
        speech = narrator.speak(text)
        self.narrator = narrator  # keeps the model loaded for the next candidate
        return at_judges_rate(speech.samples, speech.sample_rate)

    def choose(self, kind: str, text: str) -> dict[str, object]:
        def mos(name: str) -> float:
            value = float(np.mean(self.panel.mos(self.speak(self.blend((name,)), opening(text, 2)))))
            print(f"{name}: MOS {value:.3f}", flush=True)
            return value

        best = sorted((name for name in voices.STOCK if name.startswith(kind)), key=mos, reverse=True)[:3]
        results = []
        for names in (*combinations(best, 2), tuple(best)):
            if DIALECTS.issuperset(names):
                continue
            voice = self.blend(names)
            samples = self.speak(voice, text)
            error = self.panel.error(text, self.panel.transcript(samples, voice.language), voice.language)
            result = {
                "blend": names,
                "mos": round(float(np.mean(self.panel.mos(samples))), 3),
                "error": round(error, 4),
            }
            print(result, flush=True)
            results.append({"kind": kind, **result, "rows": voice.rows.astype(float).round(4).tolist()})
        return max(results, key=lambda result: result["mos"] - MOS_PER_ERROR * result["error"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("stock", "english", "mandarin"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", choices=NAMES.values(), help="keep the other voices as they are")
    options = parser.parse_args()
    target = Path(voices.__file__).with_suffix(".json")
    with tempfile.TemporaryDirectory() as scratch:
        audition = Audition(options.stock, Path(scratch))
        chosen = {
            name: audition.choose(
                kind, (options.mandarin if kind[0] == "z" else options.english).read_text("utf-8")
            )
            for kind, name in NAMES.items()
            if options.only in (None, name)
        }
    if options.only:
        chosen = json.loads(target.read_bytes())["voices"] | chosen
    credit = "Blends of the stock voices of Kokoro v1.0 (hexgrad, Apache-2.0), from kokoro-js 1.2.1"
    data = {"version": 1, "credit": credit, "lengths": LENGTHS, "voices": chosen}
    target.write_text(json.dumps(data, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
