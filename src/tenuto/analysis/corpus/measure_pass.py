"""The first pass over a corpus: hands out the jobs that the journal lacks, and reads their outcomes back."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tenuto.analysis.corpus import jobs
from tenuto.analysis.corpus.jobs import ClipOutcome, JobSettings, PieceRun
from tenuto.analysis.corpus.journal import Journal
from tenuto.analysis.corpus.workers import Crashed, Workers

# Under its key, a recording has a part "", which is an outcome or a link. A link stands for a stretch of a
# long recording: it counts the pieces, which are parts "3.0", "3.1"..., and leads to the next link, part "4".
_LONG = {"pieces": 0, "following": [], "share": 0.0}
# Pieces for each cutting job. Every job hears half a minute again, but small first ones get other workers started.
_PIECES = (8, 16, 32, 64)
_SAMPLE = 2000  # characters, which tell a text's language
_CRASH = "its worker crashed every time; if memory is short, use fewer workers"


class RunItem(NamedTuple):
    """A recording of this run."""

    key: str  # changes with its sound, its text and the settings
    audio: Path
    name: Path
    text: str
    speaker: str | None
    fault: str | None


def outcomes(journal: Journal, item: RunItem) -> Iterator[ClipOutcome]:
    """In the order in which they are heard, once the first pass is over."""
    if item.fault:
        yield ClipOutcome(item.text, reason=item.fault)
        return
    step, found = 0, journal.get(item.key)
    while "pieces" in found:
        yield from (
            ClipOutcome.from_json(journal.get(item.key, f"{step}.{n}")) for n in range(found["pieces"])
        )
        if found["following"] is None:
            return
        step += 1
        found = journal.get(item.key, str(step))
    yield ClipOutcome.from_json(found)


class FirstPass:
    def __init__(
        self, settings: JobSettings, journal: Journal, workers: Workers, advance: Callable[[float], Any]
    ):
        """`advance` is told of progress, in recordings."""
        self._settings, self._journal, self._workers, self._advance = settings, journal, workers, advance
        self._pending: dict[Future[Any], tuple[Callable[[Any], None], ClipOutcome]] = {}

    def run(self, items: Iterator[RunItem]) -> None:
        for item in items:
            self._open(item)
            while self._pending and len(self._pending) >= 2 * self._workers.count:
                self._collect()
        while self._pending:
            self._collect()

    def _open(self, item: RunItem) -> None:
        def opened(outcome: ClipOutcome | None) -> None:
            if outcome:
                self._keep(item, "", 1, outcome)
            else:
                self._journal.put(item.key, "", _LONG)
                self._follow(item, 1, [])
                if len(self._pending) < self._workers.count:  # an idle one gets ready for the first pieces
                    job = partial(jobs.warm_up, self._settings, item.text[:_SAMPLE])
                    self._submit(job, lambda _: None, ClipOutcome(""))

        if item.fault or not self._journal.claim(item.key):  # a table may list a recording twice
            self._advance(1)
        elif not (found := self._journal.get(item.key)):
            job = partial(jobs.measure_clip, self._settings, item.audio, item.text)
            self._submit(job, opened, ClipOutcome(item.text, reason=_CRASH, lasting=False))
        elif "pieces" in found:
            self._follow(item, 1, [])
        else:
            self._advance(1)

    def _follow(self, item: RunItem, step: int, cursor: list[float] | None) -> None:
        """Cuts the first stretch from here on that is not wholly measured."""
        while cursor is not None:
            link = self._journal.get(item.key, str(step))
            if link and "pieces" not in link:
                return
            if not link or not all(self._journal.get(item.key, f"{step}.{n}") for n in range(link["pieces"])):
                count = _PIECES[min(step, len(_PIECES)) - 1]
                job = partial(jobs.cut, self._settings, item.audio, item.text, cursor or None, count)
                self._submit(
                    job, partial(self._cut, item, step), ClipOutcome("", reason=_CRASH, lasting=False)
                )
                return
            self._advance(link["share"])
            step, cursor = step + 1, link["following"]

    def _cut(self, item: RunItem, step: int, stretch: PieceRun | ClipOutcome) -> None:
        if isinstance(stretch, ClipOutcome):
            self._keep(item, str(step), 0, stretch)
            return
        link = {"pieces": len(stretch.pieces), "following": stretch.following, "share": stretch.share}
        self._journal.put(item.key, str(step), link)
        # Cutting is serial, so it goes first. Jobs start in order, which keeps it from running far ahead.
        self._follow(item, step + 1, stretch.following)
        for n, piece in enumerate(stretch.pieces):
            part, share = f"{step}.{n}", stretch.share / len(stretch.pieces)
            if self._journal.get(item.key, part):
                self._advance(share)
                continue
            crash = ClipOutcome(piece.text, piece.start, piece.end, reason=_CRASH, lasting=False)
            job = partial(jobs.measure_piece, self._settings, item.audio, piece)
            self._submit(job, partial(self._keep, item, part, share), crash)

    def _keep(self, item: RunItem, part: str, share: float, outcome: ClipOutcome) -> None:
        self._journal.put(item.key, part, asdict(outcome), lasting=outcome.lasting)
        self._advance(share)

    def _submit(self, job: Callable[[], Any], then: Callable[[Any], None], crash: ClipOutcome) -> None:
        self._pending[self._workers.submit(job)] = then, crash

    def _collect(self) -> None:
        done = wait(self._pending, return_when=FIRST_COMPLETED).done
        # The oldest first, so that pieces are put away before more are cut.
        for future in [each for each in self._pending if each in done]:
            then, crash = self._pending.pop(future)
            try:
                result = self._workers.result(future)
            except Crashed:
                result = crash
            then(result)
