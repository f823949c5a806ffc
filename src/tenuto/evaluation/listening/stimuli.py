"""What listeners hear: each system's clips, made alike in all but their speech."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tenuto import language
from tenuto.audio.decoding import SUFFIXES, decode
from tenuto.audio.levels import fade, silent_hops
from tenuto.audio.loudness import lufs
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.evaluation import passages

SAMPLE_RATE = 48_000  # one for all, and high enough to take nothing from any
MAX_SYSTEMS, MAX_CLIP_SECONDS, MAX_SECONDS = 8, 30, 1200
_LUFS, _CEILING = -23.0, 10 ** (-1 / 20)
_MARGIN = SAMPLE_RATE // 5  # around the speech


@dataclass(frozen=True)
class Stimulus:
    system: str
    text: str  # the name that its file has in every system's folder
    samples: Floats


@dataclass(frozen=True)
class Wording:
    """A text in which a word is stressed. In Mandarin, each character is a word."""

    words: tuple[str, ...]
    gaps: tuple[str, ...]  # before each word, and after the last
    stressed: tuple[int, ...]


def read_stimuli(systems: Sequence[tuple[str, Path]]) -> list[Stimulus]:
    """All at one loudness, which is lowered for all if any would clip."""
    names = [name for name, _ in systems]
    if not 2 <= len(names) <= MAX_SYSTEMS:
        raise InputError(
            f"a listening test compares 2 to {MAX_SYSTEMS} systems; name a folder of audio for each"
        )
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two systems are called {twice[0]!r}; name each, as in old=FOLDER")
    files = {name: _audio_files(folder) for name, folder in systems}
    texts = sorted({text for each in files.values() for text in each})
    for name, folder in systems:
        if missing := [text for text in texts if text not in files[name]]:
            raise InputError(
                f"{folder}: no audio for {missing[0]}, which another system has; add {missing[0]}.wav"
            )
    stimuli, length = [], 0
    for text in texts:
        for name in names:
            stimuli.append(Stimulus(name, text, _levelled(files[name][text])))
            if (length := length + len(stimuli[-1].samples)) > MAX_SECONDS * SAMPLE_RATE:
                raise InputError(
                    f"the clips last over {MAX_SECONDS // 60} minutes in all; make several tests"
                )
    gain = min(1.0, _CEILING / max(float(np.abs(each.samples).max()) for each in stimuli))
    return [replace(each, samples=each.samples * gain) for each in stimuli]


def read_wordings(names: Sequence[str], folders: Sequence[Path]) -> dict[str, Wording]:
    """Of the texts that mark a stress. Each is NAME.txt or NAME.md, in the first folder that has it."""
    files: dict[str, Path] = {}
    for folder in reversed(folders):
        files |= {_name(file, folder): file for file in passages.visible(folder, {".txt", ".md"})}
    found = {name: _wording(files[name]) for name in names if name in files}
    return {name: each for name, each in found.items() if 0 < len(each.stressed) < len(each.words)}


def _name(file: Path, folder: Path) -> str:
    return file.relative_to(folder).with_suffix("").as_posix()


def _audio_files(folder: Path) -> Mapping[str, Path]:
    files: dict[str, Path] = {}
    for file in passages.visible(folder, SUFFIXES):
        if (other := files.setdefault(_name(file, folder), file)) != file:
            raise InputError(f"{other} and {file.name} are audio for the same text; keep one")
    if not files:
        raise InputError(f"{folder}: this is not a folder of audio; name one that holds a system's clips")
    return files


def _levelled(file: Path) -> Floats:
    """The silence at its ends is made the same as every other's, since it could give a system away."""
    samples = decode(file, SAMPLE_RATE, end=MAX_CLIP_SECONDS + 1)
    if len(samples) > MAX_CLIP_SECONDS * SAMPLE_RATE:
        raise InputError(f"{file}: longer than the limit of {MAX_CLIP_SECONDS} s; use a sentence or two")
    if not np.isfinite(lufs(samples, SAMPLE_RATE)):
        raise InputError(f"{file}: there is no sound in it; make it again")
    padded = np.pad(samples, 2 * _MARGIN)
    first, last = np.flatnonzero(~silent_hops(padded, SAMPLE_RATE))[[0, -1]] * (SAMPLE_RATE // 200)
    samples = fade(padded[first - _MARGIN : last + _MARGIN], _MARGIN // 4, _MARGIN // 4)
    return samples * 10 ** ((_LUFS - lufs(samples, SAMPLE_RATE)) / 20)


def _wording(file: Path) -> Wording:
    (passage,) = passages.read([file])
    words: list[str] = []
    gaps, stressed = [""], []
    for sentence in language.pronounce(passage.script()).sentences():
        done = 0
        for unit in sentence.units:
            start, mark = unit.offset - sentence.offset, unit.mark
            gaps[-1] += sentence.text[done:start]
            if max(mark.emphasis, mark.pitch, mark.volume, mark.length - 1) > 0:
                stressed.append(len(words))
            words.append(unit.text)
            gaps.append("")
            done = start + len(unit.text)
        gaps[-1] += sentence.text[done:] + " " * (sentence.language == "en")
    return Wording(tuple(words), tuple(gaps), tuple(stressed))
