"""From manifests to batches: checks every line, prepares each clip once, and splits off a validation set."""

from collections.abc import Sequence
from pathlib import Path

from tenuto import language, manifest
from tenuto.analysis import transcripts
from tenuto.errors import InputError
from tenuto.marks import markers
from tenuto.marks.markers import ALPHABET
from tenuto.narration.chunk_markers import to_markers
from tenuto.narration.chunks import Break, Step, close_off
from tenuto.narration.engine import Chunk
from tenuto.runtime.cache import cache_folder, cached_arrays, digest, stamp
from tenuto.training.recipe import Example, Recipe, Utterance

_HELD_SHARE = 0.1
_MAX_HELD = 400  # texts; more would only slow validation down
_SAMPLE = 4096  # bytes from the middle of a clip; hashing all of a large corpus would take hours
_MIN_SPEAKERS = 3  # with fewer, holding one back would take a voice, or half the corpus


def read_utterances(paths: Sequence[Path]) -> list[Utterance]:
    utterances = []
    for path in paths:
        for entry in manifest.read(path, check_files=True):
            place = f"{path}, line {entry.line}"
            chunk = chunk_of(entry.marked, entry.pace, f"{place}, in the text")
            utterances.append(Utterance(entry, chunk, place))
    if len({utterance.entry.text for utterance in utterances}) < 2:
        raise InputError(
            f"{paths[0]} has fewer than two texts, and one is held back to validate; add more clips"
        )
    return utterances


def alphabet_of(utterances: Sequence[Utterance]) -> str:
    seen = {symbol for each in utterances if each.chunk.cues for symbol in "".join(each.chunk.cues.symbols)}
    return "".join(symbol for symbol in ALPHABET if symbol in seen)


def contents_of(utterances: Sequence[Utterance]) -> str:
    """A digest of the lines and their clips. It holds only plain values, so that it outlives an upgrade or a move."""
    sums = {file: _sampled(file) for file in {_file_of(utterance) for utterance in utterances}}

    def line(utterance: Utterance) -> str:
        entry = utterance.entry
        clip = (
            sums[_file_of(utterance)],
            entry.offset,
            entry.duration,
            [tuple(unit) for unit in entry.units],
        )
        return digest(clip, entry.text, entry.marked, entry.rate, entry.speaker)

    return digest(*map(line, utterances))


def prepare_example(utterance: Utterance, recipe: Recipe) -> Example:
    try:
        if utterance.entry.frames:  # stored frames are quicker to read again than a copy is to write
            return recipe.prepare(utterance)
        key = _cache_key(utterance, recipe)
        return cached_arrays(
            cache_folder() / "examples" / key[:2] / f"{key}.npz", lambda: recipe.prepare(utterance)
        )
    except InputError as error:
        raise InputError(f"{utterance.place}: {error}") from error


def _cache_key(utterance: Utterance, recipe: Recipe) -> str:
    entry = utterance.entry
    clip = (stamp([_file_of(utterance)]), entry.offset, entry.duration)
    return digest(recipe.cache_key, clip, entry.speaker, entry.units, utterance.chunk)


def _sampled(file: Path) -> str:
    size = file.stat().st_size
    with file.open("rb") as stream:
        stream.seek(max(0, size - _SAMPLE) // 2)
        return digest(size, stream.read(_SAMPLE))


def _file_of(utterance: Utterance) -> Path:
    file = utterance.entry.frames or utterance.entry.audio
    assert file
    return file


def validation_split(utterances: Sequence[Utterance]) -> list[bool]:
    """A tenth of the speakers; or, if there are only one or two, a tenth of the texts."""
    groups = [utterance.entry.speaker or "" for utterance in utterances]
    if len(set(groups)) < _MIN_SPEAKERS:
        groups = [utterance.entry.text for utterance in utterances]
    ordered = sorted(set(groups), key=digest)
    held = set(ordered[: min(_MAX_HELD, max(1, round(_HELD_SHARE * len(ordered))))])
    return [group in held for group in groups]


def batches(sizes: Sequence[int], most: int) -> list[int]:
    """Where to cut examples that are in order of size, so that no padded batch is over `most`."""
    cuts = [0]
    for index, size in enumerate(sizes):
        if index > cuts[-1] and (index + 1 - cuts[-1]) * size > most:
            cuts.append(index)
    return [*cuts, len(sizes)]


def chunk_of(marked: str, rate: float = 1.0, source: str = "the text") -> Chunk:
    """One chunk, however many sentences there are. It always has cues."""
    script = transcripts.parse(marked, source, spans=True, markers=True)
    sentences = list(language.pronounce(script).sentences())
    *units, last = (unit for sentence in sentences for unit in sentence.units)
    whole = Step(0, sentences[0], (*units, close_off(last)), Break.START, None)
    step, cues = to_markers(whole, markers.ALPHABET, rate, source)
    return Chunk(step.units, cues=cues)
