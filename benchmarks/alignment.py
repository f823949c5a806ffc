"""Boundary errors, keep rates and cost of the aligners, and the share of wrong transcripts that they catch.

A folder holds clips with same-named .txt files, and .TextGrid files where the times are known.
A text file is narrated, cut at its pauses and aligned, and compared with the narration's own times.
"""

import argparse
import json
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import header, row

import tenuto
from tenuto.analysis import textgrid
from tenuto.analysis.aligners.pair import Aligners
from tenuto.analysis.aligners.transcript_check import check, hear
from tenuto.analysis.segmentation.segmenter import Segment, pieces
from tenuto.analysis.values import RATE, Clip, Rejected, Times
from tenuto.audio.decoding import decode
from tenuto.language import detect

Case = tuple[Clip | None, Segment, Times | None]  # no clip where a chapter could not be matched


def clips(folder: Path, aligners: Aligners) -> Iterator[Case]:
    for path in sorted([*folder.glob("*.flac"), *folder.glob("*.wav")]):
        clip = Clip(decode(path, RATE), tenuto.Narrator().read(tenuto.load(path.with_suffix(".txt"))))
        grid = path.with_suffix(".TextGrid")
        known = textgrid.alignment(textgrid.read(grid), clip.units).times if grid.exists() else None
        hearing = hear(aligners.listener(detect(clip.script)), clip.samples)
        yield clip, Segment(0, len(clip.samples) / RATE, "", clip.script, None, hearing=hearing), known


def narrate(text: Path, voice: Path | None, folder: Path) -> Path:
    audio = folder / f"{text.stem}.wav"
    if not audio.exists():
        speech = tenuto.Narrator(voice, cache=False).speak(tenuto.load(text))
        speech.save(audio)
        audio.with_suffix(".json").write_text(json.dumps(speech.timings.as_json()))
    return audio


def chapter(text: Path, audio: Path, aligners: Aligners) -> Iterator[Case]:
    words = json.loads(audio.with_suffix(".json").read_text("utf-8"))["words"]
    known = np.array([(word["start"], word["end"]) for word in words])
    for piece in pieces(audio, tenuto.Narrator().read(tenuto.load(text)), aligners):
        if piece.reason:
            yield None, piece, None
        else:
            clip = Clip(decode(audio, RATE, piece.start, piece.end), piece.script)
            yield clip, piece, known[piece.cursor.unit - len(clip.units) : piece.cursor.unit] - piece.start


def caught(cases: list[Case]) -> dict[str, list[bool]]:
    """Whether the transcript check alone notices each planted fault. A Mandarin word is two characters."""
    rng, results = random.Random(1), defaultdict(list)
    whole = [(clip, piece.hearing.units) for clip, piece, _ in cases if clip]
    for index, (clip, heard) in enumerate(whole):
        units, other, language = clip.units, whole[index - 1][0].units, detect(clip.script)
        word, phrase = (1, 3) if language == "en" else (2, 4)
        at, source = (rng.randrange(max(1, len(each) - phrase)) for each in (units, other))
        for fault, text in {
            "None": units,
            "Another text": other,
            "Phrase missing": units[:at] + units[at + phrase :] or other,
            "Phrase added": units[:at] + other[source : source + phrase] + units[at:],
            "Word swapped": units[:at] + other[source : source + word] + units[at + word :],
        }.items():
            try:
                check(text, heard, language)
                results[fault].append(False)
            except Rejected:
                results[fault].append(True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path, help="folders of clips, or text files")
    parser.add_argument("--voice", type=Path, help="for the text files")
    parser.add_argument("--narrations", type=Path, help="a folder in which their audio and timings are kept")
    options, aligners = parser.parse_args(), Aligners()
    cases, errors, kept, cost = [], defaultdict(list), 0, 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for path in options.inputs:
            audio = (
                None if path.is_dir() else narrate(path, options.voice, options.narrations or Path(scratch))
            )
            aligners.listener(
                detect(tenuto.load(path if audio else min(path.glob("*.txt"))))
            )  # loaded untimed
            start = time.process_time()
            for clip, piece, known in chapter(path, audio, aligners) if audio else clips(path, aligners):
                cases.append((clip, piece, known))
                try:
                    if clip is None:
                        raise Rejected(piece.reason)
                    opinions = aligners.opinions(clip, piece=piece)
                    found = (*opinions, aligners.reconcile(clip, *opinions))
                except Rejected as reason:
                    print(f"{path}, clip {len(cases)}: {reason}")
                    continue
                kept += 1
                for name, each in zip(("HMM", "Second", "Fused"), found, strict=True):
                    errors[name] += [] if known is None else np.abs(each.times - known).ravel().tolist()
            cost += time.process_time() - start
    seconds = sum(piece.end - piece.start for _, piece, _ in cases)
    header("Kept", "Audio, s", "Boundaries", *(f"{name}, ms" for name in errors), "Core s per audio s")
    means = (f"{np.mean(each) * 1000:.1f}" if each else "" for each in errors.values())
    row([f"{kept} of {len(cases)}", f"{seconds:.0f}", len(errors["Fused"]), *means, f"{cost / seconds:.3f}"])
    header("Fault", "Rejected")
    for fault, results in caught(cases).items():
        row([fault, f"{sum(results)} of {len(results)}"])


if __name__ == "__main__":
    main()
