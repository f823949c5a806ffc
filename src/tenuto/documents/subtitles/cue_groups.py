"""Makes one paragraph of the cues that a sentence runs across."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from tenuto.script import Origin, Paragraph

_MAX_GAP = 2.0  # seconds; after more, the rest of a sentence is a fresh start for the voice
_OVERLAP = 0.25  # seconds by which careless times may overlap
_MAX_CUES = 30  # so that text with no full stops is still dubbed a little at a time
_CLOSERS = "\"'”’)）」』 "
_TRAILS_OFF = ("...", "…", "-", "—", "–")
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof)\.$")
_OPENS_SENTENCE = re.compile(
    r"(?:The|A|An|This|That|These|There|Here|It|He|She|We|You|They|My|Your|Our|And|But|So|Then|Now|Well|Yes|No|Oh"
    r"|If|What|Why|How|Who|When|Where|Is|Are|Do|Don|Can|Let|(?:Every|Some|No)(?:thing|one|body))\b"
)


class CueText(NamedTuple):
    paragraph: Paragraph  # of one cue
    is_new: bool  # by a new speaker


def join_cues(said: Sequence[CueText]) -> Iterator[Paragraph]:
    """`said` is in order of time."""
    # Many files, and most Chinese ones, leave out full stops, so that a lack of one says nothing.
    has_stops = 5 * sum(each.paragraph.text.rstrip(_CLOSERS).endswith((".", "。")) for each in said) >= len(
        said
    )
    group: list[Paragraph] = []
    for paragraph, is_new in said:
        if group and (is_new or len(group) == _MAX_CUES or not _runs_on(group, paragraph, has_stops)):
            yield _whole(group)
            group = []
        group.append(paragraph)
    if group:
        yield _whole(group)


def _runs_on(group: Sequence[Paragraph], below: Paragraph, has_stops: bool) -> bool:
    above = group[-1]
    (last,), (cue,) = above.cues, below.cues
    if below.speaker.casefold() not in ("", group[0].speaker.casefold()):
        return False
    if cue.start <= last.start or not -_OVERLAP <= cue.start - last.end <= _MAX_GAP:
        return False
    ending, opening = above.text.rstrip(_CLOSERS), below.text.lstrip("\"'“‘(")
    if ending.endswith(_TRAILS_OFF):
        return opening.startswith(_TRAILS_OFF) or opening[:1].islower()
    if ending.endswith(tuple(".!?。！？")):
        return bool(_TITLE.search(ending))
    if ending.endswith(tuple(",;:，、；：")) or opening[:1].islower():
        return True
    return has_stops and not _OPENS_SENTENCE.match(opening)


def _whole(group: Sequence[Paragraph]) -> Paragraph:
    shifts = accumulate((len(each.text) + 1 for each in group), initial=0)
    parts = list(zip(group, shifts, strict=False))
    return Paragraph(
        " ".join(each.text for each in group),
        Origin(
            tuple(shift + offset for each, shift in parts for offset in each.origin.offsets),
            tuple(place for each in group for place in each.origin.places),
        ),
        spans=tuple(
            replace(span, start=shift + span.start, end=shift + span.end)
            for each, shift in parts
            for span in each.spans
        ),
        cues=tuple(replace(each.cues[0], offset=shift) for each, shift in parts),
        speaker=group[0].speaker,
    )
