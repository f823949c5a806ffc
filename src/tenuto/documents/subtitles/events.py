"""The layouts of SRT, WebVTT and ASS files: each cue's time, and where its text lies.

The libraries for these formats give no places, and pass over a malformed cue in silence.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tenuto.documents.source import Source
from tenuto.documents.text_runs import TextRun
from tenuto.errors import InputError
from tenuto.script import BAD_END, LeftOut

_MAX_CUE = 10_000  # characters

_ROW = re.compile(r"[^\s\ufeff\x1a].*")  # files that were joined have byte-order marks inside
_CLOCK = re.compile(r"(?:(\d{1,6}):)?(\d{1,4}):([0-5]?\d)(?:[.,，] ?(\d{1,9})|:(\d{3}))?")
_TIMING = re.compile(r"([\d:.,， ]++)\s*+(?:[-–—]{1,3} ?>|→)\s*+((?:[.,，] (?=\d)|[\d:.,，])++)(?:\s.*)?")
_LIKE_TIMING = re.compile(r"\d:\d+[:.,]\w+\s*-+>|^\S*\d\s*-->|-->\s*-?\d+:\d|^\d+:\d+:\d+[.,]\d")
_ASIDE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_ASS_LINE = re.compile(r"(?i)(Format|Dialogue|Comment|Picture|Sound|Movie|Command)\s*:")
_ASS_FIELDS = ("layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text")


@dataclass(frozen=True, slots=True)
class Event:
    """A cue as it is written."""

    start: float  # seconds
    end: float
    at: int  # where its time is written
    written_end: str
    rows: list[TextRun] = field(default_factory=list)  # with their tags
    speaker: str = ""


def events(source: Source, name: str, format: str, left_out: list[LeftOut]) -> tuple[list[Event], bool]:
    """In the file's order, and whether they are ASS. Files are often misnamed, so their contents count too."""
    rows = [TextRun(row[0].rstrip("\x1a").rstrip(), row.start()) for row in _ROW.finditer(source.text)]
    is_ass = not any(_TIMING.fullmatch(row.text) for row in rows) and (
        format in ("ass", "ssa") or any(row.text.lower() == "[events]" for row in rows)
    )
    layout = _Layout(source, name, left_out)
    found = list(layout.ass(rows)) if is_ass else layout.blocks(rows, format == "vtt")
    for index, event in enumerate(found):
        if event.end < event.start:
            # Some programs give the last cue no real end. Elsewhere, it may be the start that is wrong.
            if index < len(found) - 1 and event.end > (found[index - 1].start if index else 0):
                raise layout.error(event.at, "this cue ends before it starts; mend its times")
            left_out.append(LeftOut(event.written_end, BAD_END, source.place(event.at)))
            found[index] = replace(event, end=event.start)
        if sum(len(row.text) for row in event.rows) > _MAX_CUE:
            raise layout.error(event.at, f"this cue has over {_MAX_CUE:,} characters; split it")
    return found, is_ass


@dataclass(frozen=True)
class _Layout:
    source: Source
    name: str
    left_out: list[LeftOut]

    def error(self, offset: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.source.place(offset)}: {cause}")

    def blocks(self, rows: list[TextRun], is_vtt: bool) -> list[Event]:
        """SRT and WebVTT, which differ too little to be read apart."""
        is_vtt = is_vtt or (bool(rows) and rows[0].text.startswith("WEBVTT"))
        timings = [*(_TIMING.fullmatch(row.text) for row in rows), None]
        lines = [-1, *(self.source.place(row.offset).line for row in rows), 0]
        first = next((index for index, timing in enumerate(timings) if timing), 0)
        numbered = first > 0 and rows[first - 1].text.isdigit()
        found: list[Event] = []
        aside = "header"  # what is being passed over, if anything
        for index, row in enumerate(rows):
            above, line, below = lines[index : index + 3]
            opens_block, runs_on = line > above + 1, below == line + 1
            is_number = row.text.isdigit()
            if timing := timings[index]:
                found.append(self._event(timing[1], timing[2], row.offset, "00:01:02,500 --> 00:01:04,000"))
                aside = ""
            elif is_vtt and opens_block and _ASIDE.match(row.text):
                aside = "comment" if row.text.startswith("NOTE") else "header"
                self._leave(row, aside)
            elif timings[index + 1] and is_number and (numbered or (opens_block and runs_on)):
                if not (aside or opens_block or runs_on):  # a cue's last line may be a number too
                    found[-1].rows.append(row)
            elif _LIKE_TIMING.search(row.text) and aside != "comment":
                raise self._bad_time(row.offset, "00:01:02,500 --> 00:01:04,000")
            elif timings[index + 1] and opens_block and runs_on:
                self._leave(row, "cue id")
            elif opens_block and is_number and runs_on:
                raise self._bad_time(rows[index + 1].offset, "00:01:02,500 --> 00:01:04,000")
            elif aside and is_vtt and opens_block and index:
                raise self._bad_time(row.offset, "00:01:02.500 --> 00:01:04.000")
            elif aside:
                self._leave(row, aside)
            else:
                found[-1].rows.append(row)
        return found

    def ass(self, rows: list[TextRun]) -> Iterator[Event]:
        fields: tuple[str, ...] = _ASS_FIELDS
        section = "[events]"
        for row in rows:
            kind = _ASS_LINE.match(row.text)
            word = kind[1].lower() if kind else ""
            if row.text[0] == "[" and row.text[-1] == "]":
                section = row.text.lower()
            elif kind and word == "dialogue":
                yield self._dialogue(row, kind.end(), fields)
            elif section != "[events]":
                continue
            elif kind and word == "format":
                named = tuple(row.text[kind.end() :].lower().replace(" ", "").split(","))
                if named[-1] != "text" or not {"start", "end"} <= set(named):
                    raise self.error(row.offset, "this Format must list Start and End, and end with Text")
                fields = named
            elif kind or row.text.startswith((";", "!:")):
                self._leave(row, "comment")
            else:
                raise self.error(row.offset, "this is not an event; open it with Dialogue: or Comment:")

    def _dialogue(self, row: TextRun, skipped: int, fields: tuple[str, ...]) -> Event:
        values = row.text[skipped:].split(",", len(fields) - 1)
        if len(values) < len(fields):
            raise self.error(
                row.offset, f"this event lacks some fields; give all {len(fields)} of its Format"
            )
        named = dict(zip(fields, values, strict=True))
        timed = self._event(named["start"], named["end"], row.offset, "0:01:02.50")
        text = TextRun(values[-1], row.offset + len(row.text) - len(values[-1]))
        return replace(timed, rows=[text], speaker=named.get("name", named.get("actor", "")).strip())

    def _event(self, start: str, end: str, at: int, example: str) -> Event:
        first, last = _seconds(start), _seconds(end)
        if first is None or last is None:
            raise self._bad_time(at, example)
        return Event(first, last, at, end.strip())

    def _bad_time(self, at: int, example: str) -> InputError:
        return self.error(at, f"this cue's time is missing or malformed; write it as {example}")

    def _leave(self, row: TextRun, reason: str) -> None:
        if row.text != "WEBVTT":
            self.left_out.append(LeftOut(row.text, reason, self.source.place(row.offset)))


def _seconds(written: str) -> float | None:
    clock = _CLOCK.fullmatch(written.strip())
    if not clock or (clock[1] and int(clock[2]) > 59):
        return None
    whole = int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + int(clock[3])
    return float(f"{whole}.{clock[4] or clock[5] or 0}")
