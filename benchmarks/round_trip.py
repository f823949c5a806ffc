"""Speaks text with random markers, and counts how many are found again from the sound and the plain text.

    python benchmarks/round_trip.py passages/en/1[1-4].txt --voices viola reed celesta tabor

Each clip is a sentence or a few, at one of the five rates. Thresholds come from each voice's own clips.
The markers of a clip that is dropped count as missed.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import soxr
from harness import header, row

import tenuto
from tenuto.analysis.aligners.pair import Aligners
from tenuto.analysis.prosody.deviations import Prosody
from tenuto.analysis.prosody.dtw_aligner import Warping
from tenuto.analysis.prosody.labels import Labels, Spread, label
from tenuto.analysis.values import MAX_CLIP_SECONDS, RATE, Clip, Rejected
from tenuto.marks import markers

KINDS = ("↗↘", "↑↓", "→←", "".join(markers.PAUSES))
SHARE = 0.06  # of units that get each kind, whatever else they have
MIN_UNITS, MAX_UNITS = 10, 45


@dataclass(frozen=True)
class Case:
    text: str
    asked: Labels
    clip: Clip
    times: list[tuple[float, float]]


def texts(passages: Sequence[Path]) -> Iterator[str]:
    for path in passages:
        for paragraph in tenuto.Narrator().read(tenuto.load(path)).paragraphs():
            start, count = None, 0
            for sentence in paragraph.sentences:
                start, count = sentence.offset if start is None else start, count + len(sentence.units)
                if MIN_UNITS <= count <= MAX_UNITS:
                    yield paragraph.text[start : sentence.offset + len(sentence.text)]
                if count >= MIN_UNITS:
                    start, count = None, 0


def spoken(text: str, narrator: tenuto.Narrator, chance: random.Random) -> Case:
    """Any unit may get any marker, except that no pause ends the clip."""
    script = tenuto.Narrator().read(text)
    units = [unit for sentence in script.sentences() for unit in sentence.units]
    marked, done, symbols = "", 0, []
    for unit in units:
        kinds = KINDS[:-1] if unit is units[-1] else KINDS
        symbols.append("".join(chance.choice(kind) for kind in kinds if chance.random() < SHARE))
        marked += text[done : unit.offset] + markers.around(unit.text, symbols[-1])
        done = unit.offset + len(unit.text)
    asked = Labels(marked + text[done:], chance.choice(list(markers.RATES.values()))[0], tuple(symbols))
    speech = narrator.speak(tenuto.parse(asked.rate + markers.END_OF_PROMPT + asked.marked, markers=True))
    clip = Clip(soxr.resample(speech.samples, speech.sample_rate, RATE), script)
    return Case(text, asked, clip, [(word.start, word.end) for word in speech.timings.words])


def tally(asked: Labels, found: Labels | None) -> Counter[tuple[str, str]]:
    """How often each marker and rate was asked for, was found, and was both. Nothing is found in a dropped clip."""
    if found is None:
        return Counter(("asked", symbol) for symbol in [*"".join(asked.symbols), asked.rate])
    counts: Counter[tuple[str, str]] = Counter()
    for wanted, got in [*zip(asked.symbols, found.symbols, strict=True), ([asked.rate], [found.rate])]:
        for name, symbols in {"asked": wanted, "found": got, "both": set(wanted) & set(got)}.items():
            counts.update((name, symbol) for symbol in symbols)
    return counts


def scores(counts: Counter[tuple[str, str]], symbols: Sequence[str]) -> tuple[int, float, float]:
    """The number asked for, precision and recall."""
    asked, found, both = (sum(counts[name, each] for each in symbols) for name in ("asked", "found", "both"))
    return asked, both / max(found, 1), both / max(asked, 1)


def annotated(cases: Sequence[Case], aligners: Aligners, prosody: Prosody) -> list[Labels | None]:
    """None for a clip that is dropped."""
    measures, spread = [], Spread()
    for case in cases:
        try:
            measures.append(prosody.measure(case.clip, aligners.align(case.clip)))
            spread.add(measures[-1])
        except Rejected as reason:
            print(f"dropped: {reason}", file=sys.stderr)
            measures.append(None)
    pairs = zip(cases, measures, strict=True)
    return [each and label(case.text, each, spread.thresholds()) for case, each in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", nargs="+", type=Path, help="text files in one language")
    parser.add_argument("--voices", nargs="+", required=True, help="each speaks its own clips")
    parser.add_argument("--clips", type=int, default=12, help="for each voice")
    parser.add_argument("--named", action="store_true", help="tell the annotator which voice spoke")
    parser.add_argument("--seed", type=int, default=0, help="of the markers and rates")
    options = parser.parse_args()
    supply, aligners, counts, kept, made = texts(options.passages), Aligners(), Counter(), 0, 0
    for voice in options.voices:
        narrator, chance = (
            tenuto.Narrator(voice, cache=False),
            random.Random(f"{Path(voice).stem} {options.seed}"),
        )
        cases = [spoken(text, narrator, chance) for text in islice(supply, options.clips)]
        cases = [case for case in cases if len(case.clip.samples) <= MAX_CLIP_SECONDS * RATE]
        found = annotated(cases, aligners, Prosody(Warping([voice]) if options.named else aligners.warping))
        counts = sum((tally(case.asked, labels) for case, labels in zip(cases, found, strict=True)), counts)
        kept, made = kept + sum(map(bool, found)), made + len(cases)
    print(f"{kept} of {made} clips were kept\n")
    header("Marker", "Asked", "Precision", "Recall")
    rates = [names[0] for names in markers.RATES.values()]
    groups = {symbol: symbol for symbol in "↗↘↑↓→←"} | {"Pauses": KINDS[-1], "All": markers.ALPHABET}
    for name, symbols in (groups | {"Rates": rates}).items():
        asked, precision, recall = scores(counts, symbols)
        row([name, asked, f"{precision:.2f}", f"{recall:.2f}"])


if __name__ == "__main__":
    main()
