"""Chooses the built-in voices that voices.json lacks, and adds them. Needs the `eval` extra.

    npm pack kokoro-js@1.2.1 && tar xf kokoro-js-1.2.1.tgz
    python scripts/make_voices.py package/voices ENGLISH.txt MANDARIN.txt --work scores

Each candidate blends a leading stock voice (hexgrad, Apache-2.0) with a partner that sounds clean. All read a short
text. Then, the best first, one is kept if it sounds like no voice that has been kept, and reads a longer text well.
Check the result, recognition included, with benchmarks/voices.py on other text.
"""

import argparse
import json
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tenuto
from tenuto.engines import blends
from tenuto.engines.kokoro import voices
from tenuto.evaluation.metrics.panel import Panel, at_judges_rate
from tenuto.language import pronounce
from tenuto.runtime.cache import cached_arrays, digest

NAMES = {
    "af": "viola lyre marimba ocarina calliope",
    "am": "reed banjo cornet dobro fife",
    "bf": "celesta spinet clarion",
    "bm": "tabor bassoon bugle",
    "zf": "pipa guzheng yangqin",
    "zm": "sheng erhu suona",
}
# The stock voices with the best predicted MOS, among those that sound unlike each other.
PARTNERS = {
    "af": "af_nova af_kore bf_lily",
    "am": "am_michael am_echo bm_george",
    "bf": "af_nova af_kore bf_lily af_alloy",
    "bm": "am_michael bm_fable am_onyx",
    "zf": "af_heart af_nova bf_lily",
    "zm": "am_michael am_fenrir bm_george",
}
# Blends within a kind soon sound alike. So voices of other languages lend a new timbre to one of its tunes.
GUESTS = {
    "af": ("af_sarah", "ef_dora ff_siwis hf_alpha hf_beta if_sara jf_gongitsune jf_nezumi jf_tebukuro"),
    "am": ("am_michael", "em_alex hm_omega hm_psi im_nicola jm_kumo zm_yunxi zm_yunjian"),
    "zf": ("zf_xiaoxiao", "af_alloy af_kore af_river af_sarah bf_emma bf_isabella bf_lily ff_siwis if_sara"),
}
LENGTHS = (2, 4, 8, 16, 32, 64, 150, 400)
# Their tones are not standard, which no toneless error rate shows. They lend their timbre, but not their tune.
DIALECTS = {"zf_xiaobei", "zf_xiaoni"}
SHORT, LONG = 270, 960  # phonemes: about 16 s and 55 s
MAX_LIKENESS = 0.89  # the cosine between two voices
LONG_READINGS = 3  # for each place that is to be filled


class Candidate(NamedTuple):
    kind: str
    timbre: str  # a blend, for the half of the style that the decoder reads
    tune: str  # and for the half that sets pitch and timing


def candidates(kind: str) -> Iterator[Candidate]:
    leads = [name for name in voices.STOCK if name.startswith(kind)]
    for lead, partner in product(leads, PARTNERS[kind].split()):
        if kind[0] == "z":  # an English partner knows no tones
            yield Candidate(kind, f"{lead}+{partner}", "zf_xiaoxiao" if lead in DIALECTS else lead)
        elif lead != partner:
            yield Candidate(kind, f"{lead}(2)+{partner}", f"{lead}(2)+{partner}")
    tune, guests = GUESTS.get(kind, ("", ""))
    for guest in guests.split():
        yield Candidate(kind, f"{guest}(3)+{tune}", tune)


@cache
def opening(path: Path, phonemes: int) -> str:
    sentences = list(pronounce(tenuto.load(path)).sentences())
    ends = accumulate(sum(len(unit.phonemes) + 1 for unit in each.units) for each in sentences)
    count = 1 + sum(end < phonemes for end in ends)
    return " ".join(each.text for each in sentences[:count])


class Audition:
    """Its scores are kept in the work folder, so a run that is stopped resumes."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.panel = options, Panel()

    def voice(self, candidate: Candidate) -> voices.Voice:
        def rows(blend: str) -> np.ndarray:
            shares = blends.parse(blend, voices.STOCK.__contains__)
            parts = [(voices.read_voice(self.options.stock / f"{name}.bin"), x) for name, x in shares]
            return voices.blend_rows(parts, LENGTHS)

        both = np.hstack([rows(candidate.timbre)[:, :128], rows(candidate.tune)[:, 128:]])
        return voices.Voice(candidate.timbre, candidate.kind, LENGTHS, both.round(4))

    def hear(self, voice: voices.Voice, phonemes: int) -> dict[str, np.ndarray]:
        text = opening(self.options.mandarin if voice.language == "zh" else self.options.english, phonemes)

        def scores() -> dict[str, np.ndarray]:
            voice.at_lengths(range(1, 511)).tofile(path := self.options.work / f"{voice.kind}_candidate.bin")
            narrator = tenuto.Narrator(path, cache=False)
            speech = narrator.speak(text)
            self.narrator = narrator  # keeps the model loaded for the next candidate
            samples = at_judges_rate(speech.samples, speech.sample_rate)
            mos = np.mean(self.panel.mos(samples))
            print(f"{voice.name}: MOS {mos:.3f}", flush=True)
            return {"mos": mos, "speaker": self.panel.speaker.embed(samples)}

        return cached_arrays(self.options.work / digest(voice.cache_key, text), scores)

    def likeness(self, voice: voices.Voice, others: list[voices.Voice]) -> float:
        own = self.hear(voice, SHORT)["speaker"]
        rivals = (each for each in others if (each.language, each.kind[1]) == (voice.language, voice.kind[1]))
        return max((float(own @ self.hear(each, SHORT)["speaker"]) for each in rivals), default=0.0)

    def long_mos(self, voice: voices.Voice) -> float:
        return float(self.hear(voice, LONG)["mos"])

    def choose(self, kind: str, kept: list[voices.Voice]) -> tuple[Candidate, voices.Voice]:
        field = [(each, self.voice(each)) for each in candidates(kind)]
        field = [each for each in field if self.likeness(each[1], kept) <= MAX_LIKENESS]
        if not field:
            raise SystemExit(f"every {kind} candidate sounds like a voice that is kept; add to GUESTS")
        field.sort(key=lambda each: -self.hear(each[1], SHORT)["mos"])
        return max(field[:LONG_READINGS], key=lambda each: self.long_mos(each[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("stock", "english", "mandarin"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the scores")
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    target = Path(voices.__file__).with_suffix(".json")
    data, audition, kept = json.loads(target.read_bytes()), Audition(options), [*voices.built_in().values()]
    # The kinds take turns, so that the first names in the file are varied too.
    places = sorted((turn, kind, name) for kind in NAMES for turn, name in enumerate(NAMES[kind].split()))
    for _, kind, name in (place for place in places if place[2] not in voices.built_in()):
        candidate, voice = audition.choose(kind, kept)
        print(f"{name}: {candidate}, MOS {audition.long_mos(voice):.3f}", flush=True)
        kept.append(voice)
        data["voices"][name] = candidate._asdict() | {"rows": voice.rows.astype(float).round(4).tolist()}
    target.write_text(json.dumps(data, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
