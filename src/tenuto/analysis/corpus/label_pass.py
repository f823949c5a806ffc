"""The second pass over a corpus: labels what the journal holds, and writes it out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path

from tenuto.analysis.corpus.jobs import ClipOutcome
from tenuto.analysis.corpus.measure_pass import RunItem
from tenuto.analysis.prosody.labels import Thresholds, label
from tenuto.analysis.prosody.measurements import MeasuredUnit
from tenuto.analysis.values import Rejected
from tenuto.manifest import VERSION, Entry, TimedUnit, json_line, relative


@dataclass(frozen=True)
class Kept:
    entry: Entry
    symbols: tuple[str, ...]  # each unit's markers
    start: float  # of the clip in its file, in seconds
    end: float


@dataclass(frozen=True)
class Dropped:
    audio: Path
    text: str
    reason: str
    start: float | None = None  # if it is a piece of a long recording
    end: float | None = None

    def __str__(self) -> str:
        place = "" if self.start is None else f", {self.start:.1f} to {self.end:.1f} s"
        return f"{self.audio}{place}: {self.reason}"

    def encode(self, folder: Path) -> bytes:
        fields: dict[str, object] = {"version": VERSION, "audio": relative(self.audio, folder)}
        if self.start is not None and self.end is not None:
            fields |= {"offset": round(self.start, 3), "duration": round(self.end - self.start, 3)}
        return json_line(fields | {"text": self.text, "reason": self.reason})


def label_item(
    item: RunItem, outcomes: Iterable[ClipOutcome], thresholds: Thresholds
) -> Iterator[Kept | Dropped]:
    for outcome, following in pairwise(chain(outcomes, [None])):
        assert outcome
        try:
            yield _kept(item, outcome, following, thresholds)
        except Rejected as error:
            yield Dropped(item.audio, outcome.text.strip(), str(error), outcome.start, outcome.end)


def _kept(item: RunItem, outcome: ClipOutcome, following: ClipOutcome | None, thresholds: Thresholds) -> Kept:
    if not outcome.measured:
        raise Rejected(outcome.reason)
    labels = label(outcome.text, outcome.measured, thresholds)
    start, end = outcome.start or 0.0, outcome.end or 0.0
    units = [_timed(unit, start) for unit in outcome.measured.units]
    if following and following.measured:  # the silence at a cut lies in two clips, so it has no marker
        resumes = _timed(following.measured.units[0], following.start or 0.0).start
        units[-1] = units[-1]._replace(pause_s=round(max(0.0, resumes - units[-1].end), 3))
    entry = Entry(
        audio=item.audio,
        text=outcome.text,
        marked=labels.marked,
        rate=labels.rate,
        units=tuple(units),
        speaker=item.speaker,
        language=outcome.language,
    )
    if outcome.start is not None:
        entry = replace(entry, offset=round(start, 3), duration=round(end - start, 3))
    return Kept(entry, labels.symbols, start, end)


def _timed(unit: MeasuredUnit, offset: float) -> TimedUnit:
    return TimedUnit(
        unit.text,
        round(offset + unit.start, 3),
        round(offset + unit.end, 3),
        unit.pitch_hz and round(unit.pitch_hz, 1),
        round(unit.energy_db, 1),
        round(unit.pause_s, 3),
    )
