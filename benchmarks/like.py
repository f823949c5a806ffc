"""How closely `speak --like` follows its guide, beside plain narration.

    python benchmarks/like.py speech/en/LJ001-001?.flac --voices viola reed

Each recording has its text and a TextGrid beside it. Words in the narration are found by pocketsphinx, and pitch by
Praat. Times count from the first word.
"""

import argparse
from pathlib import Path

import numpy as np
import soxr
from harness import header, row

import tenuto
from tenuto.analysis import textgrid
from tenuto.analysis.aligners.sphinx import Sphinx
from tenuto.analysis.imitation import imitate
from tenuto.analysis.values import RATE, Times
from tenuto.audio.decoding import decode
from tenuto.audio.samples import Floats
from tenuto.evaluation.metrics.boundaries import voiced_frames

POINTS = np.linspace(0.05, 0.95, 10)  # through each word


def tune(samples: Floats, words: Times) -> np.ndarray:
    """Semitones at the same points of each word, so that timing does not count twice. NaN where unvoiced."""
    times, hertz, _ = voiced_frames(samples, RATE)
    wanted = (words[:, :1] + np.diff(words) * POINTS).ravel()
    voiced = np.abs(wanted[:, None] - times).min(axis=1) < 0.0051
    return np.where(voiced, np.interp(wanted, times, 12 * np.log2(hertz)), np.nan)


def compared(recording: Path, speech: tenuto.Speech) -> tuple[float, float, float]:
    """The mean errors of word boundaries and of word lengths, in ms, and the correlation of pitch."""
    units = [word.unit for word in speech.timings.words]
    samples = soxr.resample(speech.samples, speech.sample_rate, RATE)
    wanted = textgrid.alignment(textgrid.read(recording.with_suffix(".TextGrid")), units).times
    got = np.array(Sphinx().align(samples, units))
    tunes = np.stack([tune(decode(recording, RATE), wanted), tune(samples, got)])
    return (
        1000 * np.abs(got - got[0, 0] - wanted + wanted[0, 0]).mean(),
        1000 * np.abs(np.diff(got) - np.diff(wanted)).mean(),
        np.corrcoef(tunes[:, np.isfinite(tunes).all(axis=0)])[0, 1],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--voices", nargs="+", default=["viola"])
    options = parser.parse_args()
    header("Voice", "Reading", "Word times, ms", "Word lengths, ms", "Pitch correlation")
    for voice in options.voices:
        narrator, plain, guided = tenuto.Narrator(voice, cache=False), [], []
        for path in options.recordings:
            script = tenuto.load(path.with_suffix(".txt"))
            plain.append(compared(path, narrator.speak(script)))
            guided.append(compared(path, narrator.speak(imitate(script, path, voice))))
        for name, results in {"plain": plain, "`--like`": guided}.items():
            times, lengths, correlation = np.mean(results, axis=0)
            row([voice, name, f"{times:.0f}", f"{lengths:.0f}", f"{correlation:.2f}"])


if __name__ == "__main__":
    main()
