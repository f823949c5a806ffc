"""Lays a transcript against a text's sentences: whose errors are whose, and what was skipped or repeated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Levenshtein

from tenuto.evaluation.metrics.wer import WerToken

_SKIPPED_SHARE = 0.6  # not all, because a neighbour's common words are matched to a missing sentence too
_REPEATED_SHARE = 0.75
_MIN_REPEAT = 3  # tokens, unless they are a whole sentence


@dataclass
class Compared:
    """One sentence."""

    meant: Sequence[WerToken]
    heard: list[int] = field(default_factory=list)  # places in the transcript
    errors: int = 0
    missing: int = 0
    repeated: bool = False

    @property
    def skipped(self) -> bool:
        return self.missing >= max(2, _SKIPPED_SHARE * len(self.meant))


def compare(sentences: Sequence[Sequence[WerToken]], heard: Sequence[WerToken]) -> list[Compared]:
    """The errors add up to the edit distance between the whole text and the whole transcript."""
    compared = [Compared(each) for each in sentences]
    owners = [index for index, each in enumerate(sentences) for _ in each] or [0]
    meant, sounds = [token.sound for each in sentences for token in each], [token.sound for token in heard]
    inserted = []
    for step in Levenshtein.opcodes(meant, sounds):
        kind, start, end, first, last = step.tag, step.src_start, step.src_end, step.dest_start, step.dest_end
        if kind == "insert":
            owner = owners[max(0, start - 1)]
            compared[owner].heard += range(first, last)
            compared[owner].errors += last - first
            inserted += [(at, owner) for at in range(first, last)]
        for at in range(start, end):
            sentence = compared[owners[at]]
            sentence.errors += kind != "equal"
            if kind == "delete":
                sentence.missing += 1
            else:
                sentence.heard.append(first + at - start)
    for run in _runs(inserted):
        _blame_repeat([sounds[at] for at, _ in run], run[0][1], compared)
    return compared


def _runs(inserted: Sequence[tuple[int, int]]) -> Iterator[list[tuple[int, int]]]:
    """An alignment may match a few words out of either copy, which breaks the extra one up."""
    run: list[tuple[int, int]] = []
    for item in inserted:
        if run and item[0] - run[-1][0] > 4:
            yield run
            run = []
        run.append(item)
    if run:
        yield run


def _blame_repeat(extra: Sequence[str], owner: int, compared: Sequence[Compared]) -> None:
    def share(sentence: Compared) -> float:
        own = {token.sound for token in sentence.meant}
        enough = len(extra) >= _MIN_REPEAT or len(extra) == len(sentence.meant) > 1
        return enough * sum(sound in own for sound in extra) / len(extra)

    nearby = [compared[at] for at in (owner, owner + 1, owner - 1, owner - 2) if 0 <= at < len(compared)]
    if share(best := max(nearby, key=share)) >= _REPEATED_SHARE:
        best.repeated = True
        return
    # Several sentences said again together.
    for sentence in compared[max(0, owner - 4) : owner + 5]:
        own = "\0".join(["", *(token.sound for token in sentence.meant), ""])
        sentence.repeated |= len(sentence.meant) >= _MIN_REPEAT and own in "\0".join(["", *extra, ""])
