"""`tenuto eval tokenizers`."""

import heapq
import sys
from argparse import Namespace

import numpy as np

from tenuto.analysis.corpus import sources
from tenuto.audio.decoding import decode
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.evaluation import tokenizers_report
from tenuto.evaluation.report import AudioExample, paths, writing
from tenuto.evaluation.tokenizers import CHANGES, SAMPLE_RATE, apply_change, distances
from tenuto.evaluation.tokenizers_models import load
from tenuto.runtime.cache import digest
from tenuto.runtime.progress import bar

_SECONDS = (0.5, 30)  # CosyVoice2 takes no more
_SILENT = 1e-4  # of full scale


def run(options: Namespace) -> None:
    if (
        options.clips < 1
        or not 0 <= options.seed < 2**31
        or not _SECONDS[0] <= options.seconds <= _SECONDS[1]
    ):
        raise InputError(
            "give --clips of 1 or more, a --seed from 0 to 2147483647, and --seconds from 0.5 to 30"
        )
    with writing(options.output, "tokenizers") as reports:
        found = sources.find(options.path)
        drawn = heapq.nsmallest(options.clips, found, key=lambda each: digest(options.seed, each.name.parts))
        if not drawn:
            raise InputError(f"{options.path}: there are no recordings in it; name a folder of audio files")
        tokenizers = [load(name, options.device) for name in dict.fromkeys(options.tokenizer)]
        rows, skipped, examples = {}, {}, list[AudioExample]()
        with bar("Tokenizing", len(drawn), shown=True) as progress:
            for number, recording in enumerate(drawn):
                progress.update()
                try:
                    samples = _speech(recording, options.seconds)
                except InputError as error:
                    skipped[str(recording.name)] = str(error)
                    continue
                versions = [apply_change(samples, change, options.seed + number) for change in CHANGES]
                rows[str(recording.name)] = [distances(each, samples, versions) for each in tokenizers]
                examples = examples or tokenizers_report.examples(samples, versions)
        if not rows:
            raise InputError(next(iter(skipped.values())))
        scores = {each.name: np.array([row[n] for row in rows.values()]) for n, each in enumerate(tokenizers)}
        settings = {"Seed": options.seed, "Seconds of each, at most": options.seconds}
        reports.append(tokenizers_report.report(scores, list(rows), skipped, examples, settings))
    for reason in skipped.values():
        print(f"tenuto: left out {reason}", file=sys.stderr)
    print(reports[0].sections[0].tables[0].markdown())
    print("tenuto: wrote {} and {}".format(*paths(options.output, "tokenizers")), file=sys.stderr)


def _speech(recording: sources.Recording, seconds: float) -> Floats:
    samples = decode(recording.audio, SAMPLE_RATE, end=seconds)
    if len(samples) < _SECONDS[0] * SAMPLE_RATE or np.abs(samples).max() < _SILENT:
        raise InputError(
            f"{recording.audio}: it is silent, or under {_SECONDS[0]} s long; name a recording of speech"
        )
    return samples
