"""Cuts a long recording and its text into clips, at pauses.

A recogniser hears the recording once, and what it heard is matched against the text a little at a time.
Every clip is placed by its own words, so no error is carried on to the next.
"""

import os
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from tenuto.analysis.aligners.transcript_check import Recogniser, sounds
from tenuto.analysis.segmentation.asr_buffer import AsrBuffer
from tenuto.analysis.segmentation.reference_text import CLAUSE, SENTENCE, ReferenceText
from tenuto.analysis.segmentation.text_match import Run, Side, runs
from tenuto.analysis.values import Segment, SegmentCursor
from tenuto.language import detect
from tenuto.script import Language, Script

_ENOUGH, _LONGEST = 5.0, 25.0  # seconds in a clip
_AHEAD = 36.0  # seconds that are heard before a cut is chosen
_HORIZON = 600  # units of the text that are searched first
_LIKELY, _SURE = 20, 60  # points of a run: chance seldom gives the first nearby, or the second anywhere
_PAUSE = 0.2  # seconds
_TOLL = 4  # points at each side of a jump, less at a pause or at punctuation


class Listeners(Protocol):
    def listener(self, language: Language) -> Recogniser: ...


def pieces(
    path: str | os.PathLike[str],
    script: Script,
    aligners: Listeners,
    resume_from: SegmentCursor | None = None,
) -> Iterator[Segment]:
    """Every unit of the text is in one piece, in order. `script` is pronounced."""
    seconds, unit, window = resume_from or SegmentCursor()
    text, asr = ReferenceText(script), AsrBuffer(path, aligners.listener(detect(script)), window, seconds)
    stray: float | None = None  # where speech that matches nothing began

    def unmatched(until: int) -> Iterator[Segment]:
        if stray is None and until == unit:
            return
        cursor = SegmentCursor(asr.position, until, asr.window)
        if until == unit:
            yield Segment(stray or 0.0, asr.position, "", None, cursor, "this speech is not in the text")
        else:
            reason = (
                "this text is not heard in the recording"
                if stray is None
                else "the speech here is not this text"
            )
            start = asr.position if stray is None else stray
            yield Segment(start, asr.position, *text.excerpt(unit, until), cursor, reason)

    while asr.hear_ahead(_AHEAD):
        run = _next_run(text, unit, asr)
        if run is None or run.heard[0]:
            stray = asr.span(1)[0] if stray is None else stray
            # The end of what has been heard so far may be the start of a run, so it stays.
            asr.skip(run.heard[0] if run else asr.count_within(_LONGEST))
            continue
        yield from unmatched(int(run.text[0]))
        cut = _cut(run, text, asr)
        stray, unit, count = None, int(run.text[cut]), run.heard[cut]
        (start, end), hearing = asr.span(count), asr.hearing(count)
        asr.skip(count)
        cursor = SegmentCursor(asr.position, unit, asr.window)
        yield Segment(start, end, *text.excerpt(run.text[0], unit), cursor, hearing=hearing)
    yield from unmatched(len(text.sounds))


def _next_run(text: ReferenceText, unit: int, asr: AsrBuffer) -> Run | None:
    """The first stretch of the text from `unit` on that is on the tape."""
    heard = Side([sounds(each) for each in asr.units], _TOLL - 2 * (asr.pauses >= _PAUSE))

    def search(first: int) -> tuple[Run | None, float]:
        """The first run, and the points of the best: a few words are believed if a sure run follows them."""
        last = first + _HORIZON
        found = runs(Side(text.sounds[first:last], _TOLL - text.breaks[first : last + 1]), heard)
        if not found:
            return None, 0
        return found[0]._replace(text=found[0].text + first), max(run.points for run in found)

    near, points = search(unit)
    if near and (points >= _SURE or (near.text[0] == unit and near.points > 0)):
        return near
    if (place := text.find("".join(heard.sounds), unit)) is not None:
        far, far_points = search(max(unit, place - _HORIZON // 2))
        if far_points >= _SURE:
            return far
    return near if points >= _LIKELY else None


def _cut(run: Run, text: ReferenceText, asr: AsrBuffer) -> int:
    """Which of the run's edges ends the next clip."""
    lengths = np.append(0, asr.times[:, 1] - asr.times[0, 0])[run.heard]
    pauses, breaks = asr.pauses[run.heard], text.breaks[run.text]
    rests = pauses > 0
    # What is cut off must have some sound, and so must what is left.
    possible = (run.heard > 0) & (run.heard < run.heard[-1]) & (lengths <= _LONGEST)
    possible[-1] = lengths[-1] <= _LONGEST
    whole = possible & rests & (breaks == SENTENCE)
    if (enough := whole & (lengths >= _ENOUGH)).any():
        return int(enough.argmax())
    if possible[-1] or not possible.any():
        return len(possible) - 1
    if whole.any():
        return int(np.flatnonzero(whole)[-1])
    merit = (
        np.minimum(pauses, 1) + 2 * (rests & (breaks >= CLAUSE)) + rests * (lengths >= _ENOUGH) + lengths / 50
    )
    return int(np.where(possible, merit, -1).argmax())
