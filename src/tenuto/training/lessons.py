"""From manifests to batches: checks every line, prepares each clip once, and holds some back."""

import os
from collections.abc import Sequence
from pathlib import Path

from tenuto import manifest
from tenuto.cache import cache_folder, cached_arrays, digest
from tenuto.errors import InputError
from tenuto.marks.markers import ALPHABET
from tenuto.training.recipe import Example, Lesson, Recipe
from tenuto.training.texts import chunk_of

_HELD_SHARE = 0.1
_MOST_HELD = 400  # texts; more would only slow validation down
_FEWEST_SPEAKERS = 3  # with fewer, holding one back would take a voice, or half the corpus


def read_lessons(paths: Sequence[Path]) -> list[Lesson]:
    lessons = []
    for path in paths:
        for entry in manifest.read(path, check_files=True):
            place = f"{path}, line {entry.line}"
            chunk = chunk_of(entry.marked, entry.pace, f"{place}, in the text")
            lessons.append(Lesson(entry, chunk, place))
    if len({lesson.entry.text for lesson in lessons}) < 2:
        raise InputError(
            f"{paths[0]} has fewer than two texts, and one is held back to validate; add more clips"
        )
    return lessons


def alphabet_of(lessons: Sequence[Lesson]) -> str:
    seen = {symbol for each in lessons if each.chunk.cues for symbol in "".join(each.chunk.cues.symbols)}
    return "".join(symbol for symbol in ALPHABET if symbol in seen)


def key_of(lesson: Lesson, recipe: Recipe) -> str:
    entry = lesson.entry
    file = entry.frames or entry.audio
    assert file
    status = file.stat()
    clip = (os.fspath(file.resolve()), status.st_size, status.st_mtime_ns, entry.offset, entry.duration)
    return digest(recipe.identity, clip, entry.speaker, entry.units, lesson.chunk)


def prepared(lesson: Lesson, recipe: Recipe, key: str) -> Example:
    try:
        if lesson.entry.frames:  # stored frames are quicker to read again than a copy is to write
            return recipe.prepare(lesson)
        return cached_arrays(
            cache_folder() / "examples" / key[:2] / f"{key}.npz", lambda: recipe.prepare(lesson)
        )
    except InputError as error:
        raise InputError(f"{lesson.place}: {error}") from error


def held_back(lessons: Sequence[Lesson]) -> list[bool]:
    """A tenth of the speakers; or, if there are only one or two, a tenth of the texts."""
    groups = [lesson.entry.speaker or "" for lesson in lessons]
    if len(set(groups)) < _FEWEST_SPEAKERS:
        groups = [lesson.entry.text for lesson in lessons]
    ordered = sorted(set(groups), key=digest)
    held = set(ordered[: min(_MOST_HELD, max(1, round(_HELD_SHARE * len(ordered))))])
    return [group in held for group in groups]


def batches(sizes: Sequence[int], most: int) -> list[int]:
    """Where to cut examples that are in order of size, so that no padded batch is over `most`."""
    cuts = [0]
    for index, size in enumerate(sizes):
        if index > cuts[-1] and (index + 1 - cuts[-1]) * size > most:
            cuts.append(index)
    return [*cuts, len(sizes)]
