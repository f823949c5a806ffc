"""Nests spans, and puts their brackets into a string or takes them out."""

import heapq
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from tenuto.editing.edits import Edit
from tenuto.marks.attributes import write
from tenuto.marks.spans import Written
from tenuto.script import NO_MARK, RESPELLINGS, Mark

_Cut = tuple[int, int, str]  # a stretch of text, and what takes its place


def nest(edits: Iterable[Edit], walls: Sequence[int] = ()) -> Iterator[Edit]:
    """In the order in which they open; of two that start together, the earlier goes outside.

    One that crosses a wall, or the end of another, is cut in two there.
    """
    waiting = sorted((start, order, end, mark) for order, (start, end, mark) in enumerate(edits))
    around: list[int] = []
    while waiting:
        start, order, end, mark = heapq.heappop(waiting)
        while around and around[-1] <= start:
            around.pop()
        wall = bisect_right(walls, start)
        if (limit := min([end, *around[-1:], *walls[wall : wall + 1]])) < end:
            heapq.heappush(waiting, (limit, order, end, mark))
            mark = mark.before_end().without(*RESPELLINGS)
        around.append(limit)
        yield Edit(start, limit, mark)


def outermost_first(edit: Edit) -> tuple[int, bool, int]:
    """A key for sorting. An empty span stands before those that start at its place."""
    return edit.start, edit.start < edit.end, -edit.end


def insert_spans(text: str, edits: Iterable[Edit], escape: Callable[[str], str] = str) -> str:
    """The edits count characters. `escape` is given the text between the brackets."""
    cuts: list[_Cut] = []
    closings: list[_Cut] = []
    for start, end, mark in nest(edits):
        while closings and closings[-1][0] <= start:
            cuts.append(closings.pop())
        cuts.append((start, start, "["))
        closings.append((end, end, f"]{{{write(mark)}}}"))
    return _splice(text, [*cuts, *reversed(closings)], escape)


def replace_spans(text: str, marks: Mapping[Written, Mark]) -> str:
    """Gives spans new marks. One that is left with none loses its brackets."""
    cuts = []
    for span, mark in marks.items():
        if mark == span.mark:
            continue
        if mark == NO_MARK:
            cuts += [(span.opening, span.opening + 1, ""), (span.closing, span.end, "")]
        else:
            cuts.append((span.closing + 1, span.end, f"{{{write(mark)}}}"))
    return _splice(text, sorted(cuts))


def _splice(text: str, cuts: Iterable[_Cut], escape: Callable[[str], str] = str) -> str:
    pieces, done = [], 0
    for start, end, added in cuts:
        pieces += [escape(text[done:start]), added]
        done = end
    return "".join(pieces) + escape(text[done:])
