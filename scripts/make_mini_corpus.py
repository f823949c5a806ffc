"""Makes the two corpora from which `mini` is trained. docs/development/models.md has the recipe.

frames  Kokoro's plans as codes, with a manifest that has no markers. Each text is stored twice: read plainly,
        and with a varied delivery that the text does not show, so that the model has met every kind of frame.
speech  Recordings with varied deliveries, and their plain texts, for `tenuto annotate`.
"""

import argparse
import json
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import tenuto
from tenuto import engines
from tenuto.engines.kokoro.voices import default_voice
from tenuto.engines.magpie.mini import frame_codes, tokens
from tenuto.marks import markers
from tenuto.narration.chunks import size
from tenuto.narration.engine import Chunk
from tenuto.script import Mark, Unit
from tenuto.training.dataset import chunk_of

AMOUNTS = [
    *(("pitch", *each) for each in ((3, 5), (-5, -3))),
    *(("volume", *each) for each in ((5.5, 8), (-9, -5.5))),
    *(("length", *each) for each in ((1.7, 2.2), (0.5, 0.65))),
]
# The middle of each band, since a clip whose pause is at an edge could be labelled with either.
PAUSES = [("pause", low + (high - low) / 3, high - (high - low) / 3) for low, high in markers.PAUSES.values()]


def texts(paths: list[Path], rng: random.Random, most: int) -> Iterator[tuple[str, str]]:
    """Sentences and pairs of them, with their languages, from each file in turn."""
    pools = []
    for path in paths:
        found = {}
        for paragraph in tenuto.Narrator().read(tenuto.load(path)).paragraphs():
            for index, first in enumerate(paragraph.sentences):
                run = paragraph.sentences[index : index + 1 + (rng.random() < 0.25)]
                if not paragraph.unspoken and sum(size(unit) for each in run for unit in each.units) <= most:
                    found[paragraph.text[first.offset : run[-1].offset + len(run[-1].text)]] = first.language
        pools.append(rng.sample(list(found.items()), len(found)))
    while pools := [pool for pool in pools if pool]:
        yield from (pool.pop() for pool in pools)


def varied(units: tuple[Unit, ...], rng: random.Random, share: float) -> tuple[Unit, ...]:
    rate = rng.choice([1.0, *markers.RATES])
    marked = []
    for unit in units:
        kinds = [rng.choice(AMOUNTS)] * (
            rng.random() < share * (1 if unit.pinyin or "ˈ" in unit.phonemes else 0.3)
        )
        kinds += [rng.choice(PAUSES)] * (unit is not units[-1] and rng.random() < share / 5)
        marked.append(
            replace(unit, mark=Mark(rate=rate, **{name: rng.uniform(*ends) for name, *ends in kinds}))
        )
    return tuple(marked)


def make_frames(options: argparse.Namespace, rng: random.Random) -> None:
    kokoro, hours = engines.load("kokoro", None, "cpu"), 0.0
    with (options.output / "manifest.jsonl").open("w", encoding="utf-8") as manifest:
        for number, (text, language) in enumerate(texts(options.texts, rng, 300)):
            # Now and then the other voice, so that each can read both languages.
            voice = default_voice(
                language if rng.random() > 0.04 else {"en": "zh", "zh": "en"}[language]
            ).name
            engine = kokoro.engine(
                engines.SynthesisConfig(engines.describe("kokoro").find_voice(voice), language=language)
            )
            chunk = chunk_of(text)
            spelt = [*tokens.find_framed(tokens.Phonemes("").tokenise(chunk).ids).values()]
            plan, _ = engine.plan(Chunk(chunk.units), None)
            for kind, units in (("plain", chunk.units), ("varied", varied(chunk.units, rng, 0.12))):
                codes = frame_codes.encode(engine.apply_marks(replace(plan, units=units)), units, spelt)
                name = f"{number:05}-{kind}.npy"
                np.save(options.output / name, codes.astype(np.uint8))
                line = {"version": 1, "text": text, "speaker": voice, "frames": name}
                print(json.dumps(line, ensure_ascii=False), file=manifest, flush=True)
                hours += len(codes) / 40 / 3600
            if hours >= options.hours:
                return


def make_speech(options: argparse.Namespace, rng: random.Random) -> None:
    narrator, hours = tenuto.Narrator(cache=False), 0.0
    for number, (text, language) in enumerate(texts(options.texts, rng, 160)):
        script = narrator.read(text)
        (chapter,) = script.chapters
        (paragraph,) = chapter.paragraphs
        if len(paragraph.sentences) > 1 or len(paragraph.sentences[0].units) < 8:
            continue
        sentence = replace(paragraph.sentences[0], units=varied(paragraph.sentences[0].units, rng, 0.3))
        chapter = replace(chapter, paragraphs=(replace(paragraph, sentences=(sentence,)),))
        speech = narrator.speak(replace(script, chapters=(chapter,)))
        path = options.output / default_voice(language).name / f"{number:05}.flac"
        path.parent.mkdir(exist_ok=True)
        speech.save(path)
        path.with_suffix(".txt").write_text(text, "utf-8")
        hours += speech.timings.duration / 3600
        if hours >= options.hours:
            return


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("kind", choices=["frames", "speech"])
    arguments.add_argument("texts", nargs="+", type=Path)
    arguments.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    arguments.add_argument("--hours", type=float, required=True)
    arguments.add_argument("--seed", type=int, default=0)
    options = arguments.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    {"frames": make_frames, "speech": make_speech}[options.kind](options, random.Random(options.seed))


if __name__ == "__main__":
    main()
