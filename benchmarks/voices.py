"""Each built-in voice's predicted MOS and errors, and how well a speaker model tells it from every other.

Give it other texts than scripts/make_voices.py chose on. A killed run resumes.
"""

import argparse
import hashlib
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from harness import header, row

import tenuto
from tenuto.analysis.values import RATE
from tenuto.engines.kokoro.voices import built_in
from tenuto.evaluation.metrics.panel import Panel, at_judges_rate
from tenuto.runtime.cache import cached_arrays

PIECE = 5 * RATE


def scores(panel: Panel, text: str, samples: np.ndarray, language: str) -> dict[str, np.ndarray]:
    pieces = samples[: len(samples) // PIECE * PIECE].reshape(-1, PIECE)
    return {
        "mos": np.mean(panel.mos(samples)),
        "error": panel.error(text, panel.transcript(samples, language), language),
        "pieces": np.array([panel.speaker.embed(piece) for piece in pieces]),
    }


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def nearer_home(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Whether each piece is nearer to the mean of its voice's other pieces than to the other voice's mean."""
    return (own * unit(own.sum(axis=0) - own)).sum(axis=1) > own @ unit(other.sum(axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Path)
    parser.add_argument("mandarin", type=Path)
    parser.add_argument("--seconds", type=float, default=50, help="about how much of each text is read")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the scores")
    options, panel, texts, found = parser.parse_args(), Panel(), {}, {}
    narrators = {name: tenuto.Narrator(name) for name in built_in()}  # they share one model
    for name, narrator in narrators.items():
        voice = built_in()[name]
        if voice.language not in texts:
            stream = narrator.stream(
                tenuto.load(options.mandarin if voice.language == "zh" else options.english)
            )
            next(piece for piece in stream if piece.words and piece.words[-1].end > options.seconds)
            texts[voice.language] = " ".join(each.text for each in stream.timings.sentences)
            stream.close()
        speech = narrator.speak(text := texts[voice.language])
        samples = at_judges_rate(speech.samples, speech.sample_rate)
        path = options.work / hashlib.sha256(samples.tobytes()).hexdigest()
        found[name] = cached_arrays(path, partial(scores, panel, text, samples, voice.language))
    pieces = {name: each["pieces"] for name, each in found.items()}
    told = {
        pair: np.concatenate([nearer_home(pieces[a], pieces[b]) for a, b in (pair, pair[::-1])]).mean()
        for pair in combinations(found, 2)
    }
    means = {name: unit(each.sum(axis=0)) for name, each in pieces.items()}
    header("Voice", "MOS", "Errors", "Pieces", "Told apart, worst pair", "Nearest voice", "Cosine")
    for name, each in found.items():
        cosine, nearest = max((means[name] @ mean, other) for other, mean in means.items() if other != name)
        worst = min(share for pair, share in told.items() if name in pair)
        figures = f"{each['mos']:.2f}", f"{each['error']:.3f}", len(pieces[name]), f"{worst:.0%}"
        row([name, *figures, nearest, f"{cosine:.2f}"])


if __name__ == "__main__":
    main()
