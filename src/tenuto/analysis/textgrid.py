"""Reads and writes Praat TextGrids, and finds the one that stands in for an aligner."""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import TypeGuard

import numpy as np
from praatio import textgrid
from praatio.utilities.errors import PraatioException
from rapidfuzz.distance import Levenshtein

from tenuto.analysis.values import Alignment, Rejected
from tenuto.errors import InputError
from tenuto.script import Unit

Interval = tuple[float, float, str]  # start and end in seconds, and the label

_MAX_BYTES = 50_000_000  # about ten hours of words and phones
_TIERS = ("word", "char", "hanzi", "unit")  # a tier's name has one of these; the best first
_SILENCES = {"", "sil", "sp", "[sil]", "<sil>", "<eps>", "<p:>"}
_MAX_DIFFERENT = 0.2  # of the letters, which allows for a word that the labeller left as <unk>
_BESIDE = "textgrid"


def write(path: Path, tiers: Mapping[str, Sequence[Interval]], duration: float) -> None:
    """Writes in place. Gaps become empty intervals; intervals without length, which Praat refuses, are left out."""
    grid = textgrid.Textgrid()
    duration = float(max([duration, *(end for tier in tiers.values() for _, end, _ in tier)]))
    for name, tier in tiers.items():
        entries = [(float(start), float(end), label) for start, end, label in tier if end > start]
        grid.addTier(textgrid.IntervalTier(name, entries, 0, duration))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def read(path: Path) -> list[Interval]:
    """The tier of words or characters, without its silences."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {_MAX_BYTES // 10**6} MB; split it")
        grid = textgrid.openTextgrid(str(path), False, "silence", "rename")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check its path and rights") from None
    except (PraatioException, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: this is not a TextGrid; save it from Praat as a text file") from error
    tiers = [tier for tier in grid.tiers if isinstance(tier, textgrid.IntervalTier)]
    named = [tier for part in _TIERS for tier in tiers if part in tier.name.lower()]
    if not named and len(tiers) != 1:
        raise InputError(f'{path}: it has no tier of words or characters; name that tier "words"')
    entries = (named or tiers)[0].entries
    return [(start, end, label) for start, end, label in entries if label.lower() not in _SILENCES]


def alignment(intervals: Sequence[Interval], units: Sequence[Unit]) -> Alignment:
    """The units' times, whether the labels are written or spoken forms, and however they part the words."""
    letters = "".join(_letters(label) for *_, label in intervals)
    # An interval that holds several units is shared evenly among its letters.
    edges = [np.linspace(start, end, len(_letters(label)) + 1) for start, end, label in intervals]
    spans = [span for each in edges for span in pairwise(each)]
    forms = min(
        ([_letters(unit.spoken) for unit in units], [_letters(unit.text) for unit in units]),
        key=lambda forms: Levenshtein.distance("".join(forms), letters),
    )
    if Levenshtein.normalized_distance("".join(forms), letters) > _MAX_DIFFERENT:
        raise Rejected("the TextGrid's words are not those of the text")
    owners = np.repeat(np.arange(len(units)), [len(form) for form in forms])
    pairs = [
        (owners[source], target, tag == "equal")
        for tag, first, last, start, end in Levenshtein.opcodes("".join(forms), letters).as_list()
        for source, target in zip(range(first, last), range(start, end), strict=False)
    ]
    times, confidence = np.full((len(units), 2), np.nan), np.zeros(len(units))
    for owner, group in groupby(pairs, lambda pair: pair[0]):
        _, targets, same = zip(*group, strict=True)
        times[owner] = spans[targets[0]][0], spans[targets[-1]][1]
        confidence[owner] = np.mean(same)
    if (missing := np.flatnonzero(np.isnan(times[:, 0]))).size:
        raise Rejected(f'the TextGrid has no interval for "{units[missing[0]].text}"')
    return Alignment(times, confidence)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).lower()))


def names_grids(name: str | None) -> TypeGuard[str]:
    """Whether a stand-in is TextGrids, and not a model."""
    return name == _BESIDE or (
        name is not None and Path(name).is_dir() and not Path(name, "config.json").exists()
    )


def grid_folder(name: str, audio: Path) -> Path:
    return audio.parent if name == _BESIDE else Path(name)


def grids_for(name: str, audio: Path) -> list[Path]:
    """The recording's TextGrid; or several, if nothing says which is its own; or else where it should be."""
    folder, file = grid_folder(name, audio), f"{audio.stem}.TextGrid"
    if name == _BESIDE:
        return [folder / file]
    # Montreal Forced Aligner repeats the corpus's tree, in which two speakers may use one name.
    home = Path(os.path.abspath(audio)).parent  # noqa: PTH100  a linked folder keeps its name
    mirrors = [folder.joinpath(*home.parts[depth:], file) for depth in range(1, len(home.parts) + 1)]
    if own := next(filter(os.path.isfile, mirrors), None):
        return [own]
    # Recordings in one folder may have been sorted by speaker for it. A namesake's grid is never taken.
    speakers = [each for each in sorted(folder.glob("*/")) if not (home.parent / each.name).is_dir()]
    return list(filter(os.path.isfile, (each / file for each in speakers))) or [folder / file]
