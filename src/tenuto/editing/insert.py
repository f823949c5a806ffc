"""Adds spans to a source, and leaves those that it has alone."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from tenuto.editing.brackets import insert_spans, nest, outermost_first
from tenuto.editing.edits import Edit, Read, Text
from tenuto.editing.positions import Layout, Lines
from tenuto.editing.verification import check
from tenuto.marks.attributes import combine, write
from tenuto.script import ATTRIBUTES, NO_MARK, Mark, Paragraph


def add_marks(source: str, read: Read, text: Text, edits: Iterable[Edit], *, markdown: bool) -> str:
    """`text` is what `read` makes of `source`, and the edits count its units."""
    lines, stops = Lines(source), [paragraph.stop for paragraph in text.paragraphs]
    paragraphs = [paragraph for paragraph in text.script.paragraphs() if paragraph.sentences]
    pairs: list[tuple[Edit, Edit]] = []
    for index, own in groupby(_tidy(edits, text, stops), lambda edit: bisect_right(stops, edit.start)):
        layout = Layout(lines, paragraphs[index], lines.bounds(paragraphs, index), markdown=markdown)
        pairs += _place(own, layout, text, text.paragraphs[index].start)
    pairs.sort(key=lambda pair: outermost_first(pair[0]))
    result = insert_spans(source, (in_source for in_source, _ in pairs))
    check(result, read, text, [in_units for _, in_units in pairs])
    return result


def add_cue_marks(source: str, read: Read, text: Text, changes: Iterable[tuple[Paragraph, Paragraph]]) -> str:
    """For subtitles. Each change is a paragraph of `source`, and the same with more spans."""
    lines, edits = Lines(source), []
    for old, new in changes:
        wanted, there = (Counter(Edit(s.start, s.end, s.mark) for s in each.spans) for each in (new, old))
        for start, end, mark in nest((wanted - there).elements(), [cue.offset for cue in old.cues]):
            last = len(old.text[:end].rstrip()) - 1
            closing = lines.offset(old, last) + 1 if last >= 0 else lines.offset(old, 0)
            if mark != NO_MARK:
                edits.append(Edit(lines.offset(old, start) if start < end else closing, closing, mark))
    result = insert_spans(source, sorted(edits, key=outermost_first))
    check(result, read, text, cause="the marks would change its words or its cues; add them by hand")
    return result


def _tidy(edits: Iterable[Edit], text: Text, stops: list[int]) -> list[Edit]:
    """Edits in order that nest, lie within a paragraph, and differ in their range."""
    parts: list[Edit] = []
    for start, end, mark in dict.fromkeys(edits):
        if mark.pause is not None:  # on its own word, so that no inner span overrules it
            parts.append(Edit(max(end - 1, 0), end, Mark(pause=mark.pause)))
        if (rest := mark.without("pause")) != NO_MARK:
            parts.append(Edit(start, end, rest))
    marks: dict[tuple[int, int], Mark] = {}
    for start, end, mark in nest(sorted(parts, key=lambda edit: (-edit.end, edit.mark.pause is None)), stops):
        if _clash(first := marks.get((start, end), NO_MARK), mark):
            raise text.error(start, f"is given both {write(first)} and {write(mark)}; ask for one of them")
        marks[start, end] = combine(first, mark)
    return [Edit(start, end, mark) for (start, end), mark in marks.items() if mark != NO_MARK]


def _clash(first: Mark, second: Mark) -> bool:
    for name, attribute in ATTRIBUTES.items():
        one, other, neutral = getattr(first, name), getattr(second, name), getattr(NO_MARK, name)
        if attribute.kind in ("sum", "product"):
            if (one - neutral) * (other - neutral) < 0:
                return True
        elif len({one, other} - {neutral}) > 1:
            return True
    return False


def _place(edits: Iterable[Edit], layout: Layout, text: Text, first: int) -> Iterator[tuple[Edit, Edit]]:
    """Each span that a paragraph's edits need, counted in the source's characters and in the text's units."""
    # Inner spans come first, since an outer one must reach at least as far as they do.
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    found = []
    for edit in sorted(edits, key=lambda edit: edit.end - edit.start):
        units = range(max(edit.start - first, layout.numbered), edit.end - first)
        if edit.start == edit.end and not layout.numbered:
            start = starts[0] = next(layout.stretches(range(1)))[1]
            found.append((Edit(start, start, edit.mark), edit))
            continue
        if not units:
            raise text.error(edit.start, "numbers a list, so it cannot be marked; name the word after it")
        for run, start, end in layout.stretches(units):
            start = starts[run.start] = min(start, starts.get(run.start, start))
            end = ends[run.stop] = max(end, ends.get(run.stop, end))
            if (mark := edit.mark if run.stop == units.stop else edit.mark.before_end()) != NO_MARK:
                found.append((Edit(start, end, mark), Edit(first + run.start, first + run.stop, mark)))
    return reversed(found)
