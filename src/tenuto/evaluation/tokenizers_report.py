"""The tables, plots and clips of `tenuto eval tokenizers`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.samples import Floats
from tenuto.evaluation.report import AudioExample, Plot, Report, Section, Series, Table
from tenuto.evaluation.tokenizers import CHANGES, SAMPLE_RATE

_EXAMPLE_SECONDS = 5
_AXES = {"gain": "Gain, dB", "pitch": "Shift, semitones", "noise": "White noise, dBFS"}
_METHOD = (
    "The edit distance between the tokens of a clip and those of its changed copy, over the longer sequence's "
    "length: 0 is no change, and 1 leaves no token in place. Each figure is the mean over the clips, and over "
    "the codebooks named. A shift of 0 semitones shows what resynthesis alone does. Error bars are standard errors."
)


@dataclass(frozen=True)
class _Column:
    tokenizer: str
    codebooks: str  # "1" or "2-32"
    name: str
    scores: NDArray[np.float64]  # [clips, changes]

    @property
    def errors(self) -> NDArray[np.float64]:
        count = len(self.scores)
        return (
            self.scores.std(axis=0, ddof=1) / np.sqrt(count) if count > 1 else np.full(len(CHANGES), np.nan)
        )


def examples(samples: Floats, versions: list[Floats]) -> list[AudioExample]:
    """All are scaled alike, so that the loudest can be played without clipping."""
    sounds = [each[: _EXAMPLE_SECONDS * SAMPLE_RATE] for each in (samples, *versions)]
    peak = max(1.0, *(float(np.abs(each).max()) for each in sounds))
    return [
        AudioExample(str(name), each / peak, SAMPLE_RATE)
        for name, each in zip(("original", *CHANGES), sounds, strict=True)
    ]


def report(
    scores: Mapping[str, NDArray[np.float64]],
    clips: list[str],
    skipped: Mapping[str, str],
    sounds: list[AudioExample],
    settings: Mapping[str, object],
) -> Report:
    """`scores` holds each tokenizer's distances as [clips, changes, codebooks]."""
    columns = [column for name, each in scores.items() for column in _columns(name, each)]
    means = np.array([column.scores.mean(axis=0) for column in columns]).T.tolist()
    table = Table(
        ["Change", *(column.name for column in columns)],
        [[str(change), *row] for change, row in zip(CHANGES, means, strict=True)],
    )
    rows = [
        {
            "tokenizer": column.tokenizer,
            "codebooks": column.codebooks,
            "change": change.kind,
            "amount": change.amount,
            "ned": column.scores[:, n].mean(),
            "standard_error": column.errors[n],
            "by_clip": column.scores[:, n].round(4),
        }
        for column in columns
        for n, change in enumerate(CHANGES)
    ]
    sections = [
        Section(
            "Normalised edit distance", _METHOD, tables=[table], plots=[_plot(k, columns) for k in _AXES]
        ),
        Section("The changes", f"The start of {clips[0]}.", clips=sounds),
    ]
    if skipped:
        sections.append(Section("Left out", "", tables=[Table(["Clip", "Reason"], list(skipped.items()))]))
    return Report(
        "tokenizers",
        "Speech tokens under changes of gain, pitch and noise",
        settings={"Tokenizers": ", ".join(scores), "Clips": len(clips), **settings},
        results={"rows": rows, "clips": clips, "skipped": dict(skipped)},
        sections=sections,
    )


def _columns(name: str, scores: NDArray[np.float64]) -> list[_Column]:
    """The first codebook stands apart, since many codecs train it to hold the words."""
    if (count := scores.shape[2]) == 1:
        return [_Column(name, "1", name, scores[:, :, 0])]
    rest = f"2-{count}" if count > 2 else "2"
    return [
        _Column(name, "1", f"{name} [1]", scores[:, :, 0]),
        _Column(name, rest, f"{name} [{rest}]", scores[:, :, 1:].mean(axis=2)),
    ]


def _plot(kind: str, columns: list[_Column]) -> Plot:
    chosen = [n for n, change in enumerate(CHANGES) if change.kind == kind]
    amounts = [f"{CHANGES[n].amount:g}" for n in chosen]
    series = [
        Series(
            each.name, amounts, each.scores.mean(axis=0)[chosen].tolist(), errors=each.errors[chosen].tolist()
        )
        for each in columns
    ]
    return Plot(kind.capitalize(), _AXES[kind], "Normalised edit distance", series, style="bars")
