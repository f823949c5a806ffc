"""Dubs subtitle files, and measures in the sound how near each cue starts to its time."""

import argparse
import time
from pathlib import Path

import numpy as np
from harness import header, row

import tenuto
from tenuto.audio.levels import envelope_db, true_runs
from tenuto.narration.dubbing.dub import Dub

HOPS = 1000  # a second
AUDIBLE_DB = -50  # 26 dB under the level of speech
SILENCE = 0.04  # seconds that must come before an onset
CLEAR = 0.07  # seconds after the last word; a cue that starts sooner has no onset of its own


def onsets(dub: Dub) -> np.ndarray:
    """The times at which sound follows silence."""
    hop, rest, levels = dub.sample_rate // HOPS, np.zeros(0, np.float32), []
    for piece in dub:
        samples = np.concatenate([rest, piece.samples])
        levels.append(envelope_db(samples, hop))
        rest = samples[len(levels[-1]) * hop :]
    lead = round(SILENCE * HOPS)
    runs = true_runs(np.concatenate([np.ones(lead, bool), np.concatenate(levels) < AUDIBLE_DB]))
    return (runs[runs[:, 1] - runs[:, 0] >= lead, 1] - lead) / HOPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--voice")
    options = parser.parse_args()
    narrator = tenuto.Narrator(options.voice, cache=False)
    header(
        *("File", "Cues", "After silence", "Worst start in the sound, ms", "Worst start in the timings, ms"),
        *("Hurried", "Did not fit", "Seconds"),
    )
    for path in options.files:
        began = time.perf_counter()
        dub = narrator.stream(tenuto.load(path))
        heard, seconds = onsets(dub), time.perf_counter() - began
        words = dub.timings.words
        numbers = {id(word.unit): number for number, word in enumerate(words)}
        in_sound, in_timings, busy, done = [], [], -1.0, 0
        for slot in dub.paces:
            number, start = numbers[id(slot.sentence.units[0])], slot.cue.start
            busy, done = max([busy, *(word.end for word in words[done:number])]), number
            in_timings.append(abs(words[number].start - start))
            if start - busy > CLEAR:
                in_sound.append(np.abs(heard - start).min())
        worst = [round(1000 * max(errors)) for errors in (in_sound, in_timings)]
        hurried = sum(pace > 1 for pace in dub.paces.values())
        row([path.name, len(in_timings), len(in_sound), *worst, hurried, len(dub.faults), f"{seconds:.1f}"])


if __name__ == "__main__":
    main()
