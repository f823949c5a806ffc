"""Changes and removes the marks on some words of Markdown: the old spans go, and new ones are added.

However often a word is changed, it ends with one span and not a nest of them.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from tenuto.editing.brackets import insert_spans, replace_spans
from tenuto.editing.edits import Edit, Read, Text
from tenuto.editing.insert import add_marks
from tenuto.editing.positions import Layout, Lines
from tenuto.editing.verification import check
from tenuto.errors import InputError
from tenuto.marks import attributes, spans
from tenuto.script import AT_END, ATTRIBUTES, NO_MARK, RESPELLINGS, Mark, Paragraph

_BRACKETS = set("[]{}［］｛｝【】")


def set_mark(source: str, read: Read, units: range, name: str, value: float | str | None) -> str:
    """An amount is the first unit's, and the others move with it. None takes the mark away."""
    text = read(source)
    if name in RESPELLINGS:
        return _respell(source, read, text, units, _set(NO_MARK, name, value))
    wanted = [unit.mark for unit in text.units]
    first, kind = getattr(wanted[units.start], name), ATTRIBUTES[name].kind
    for at in _held(units, name):
        own = value
        if value is None:
            own = getattr(NO_MARK, name)
        elif kind == "sum":
            own = value + getattr(wanted[at], name) - first
        elif kind == "product":
            own = value * getattr(wanted[at], name) / first
        wanted[at] = _set(wanted[at], name, own)
    return _rewrite(source, read, text, wanted)


def clear_marks(source: str, read: Read, units: range) -> str:
    text = read(source)
    wanted = [NO_MARK if at in units else unit.mark for at, unit in enumerate(text.units)]
    source = _rewrite(source, read, text, wanted)
    return _respell(source, read, read(source), units, NO_MARK)


def merge_marks(source: str, read: Read, text: Text, edits: Sequence[Edit]) -> str:
    """As `add_marks`, but the edits join the spans that are there."""
    source = _rewrite(source, read, text, text.marks_with(edits))
    opening = [edit for edit in edits if not edit.end]
    return add_marks(source, read, read(source), opening, markdown=True) if opening else source


def _spans(source: str, text: Text) -> dict[spans.Written, range]:
    """The source's spans as they open, with the units that each marks. An empty one marks the unit before it."""
    lines, masked, first = Lines(source), list(source), 0
    marked: dict[int, range] = {}  # by the offset of the opening brace
    starts = [0, *(at + 1 for at, sign in enumerate(source) if sign == "\n")]
    for paragraph in text.script.paragraphs():
        # A bracket that reached the paragraph's text is no part of a span.
        for at in (at for at, sign in enumerate(paragraph.text) if sign in _BRACKETS):
            masked[lines.offset(paragraph, at)] = spans.LITERAL
        units = [unit for sentence in paragraph.sentences for unit in sentence.units]
        for span in paragraph.spans:
            start = first + bisect_right(units, span.start, key=lambda unit: unit.offset + len(unit.text))
            stop = first + bisect_left(units, span.end, key=lambda unit: unit.offset)
            brace = starts[span.place.line - 1] + span.place.column - 1
            marked[brace] = range(start if span.start < span.end else stop - 1, stop)
        first += len(units)
    found = spans.find("".join(masked)) if marked else []
    return {each: marked[each.closing + 1] for each in found if each.closing + 1 in marked}


def _rewrite(source: str, read: Read, text: Text, wanted: Sequence[Mark]) -> str:
    for unit, mark in zip(text.units, wanted, strict=True):
        try:
            attributes.validate(mark)
        except InputError as error:
            raise InputError(f'"{unit.text}": {error}') from None
    changed = {
        name: {at for at in text.whole if getattr(text.units[at].mark, name) != getattr(wanted[at], name)}
        for name in ATTRIBUTES
    }
    kept = {
        span: span.mark.without(*(name for name in changed if changed[name].intersection(_held(units, name))))
        for span, units in _spans(source, text).items()
    }
    bare = replace_spans(source, kept)
    left = text if bare == source else read(bare)
    edits = [edit for name in changed if changed[name] for edit in _missing(left, wanted, name)]
    return _join_spans(add_marks(bare, read, left, edits, markdown=True), read) if edits else bare


def _held(units: range, name: str) -> range:
    """Those of a span's units that have one of its attributes."""
    return units[-1:] if name in AT_END else units


def _missing(text: Text, wanted: Sequence[Mark], name: str) -> Iterator[Edit]:
    """Edits that bring one attribute from what the text has to what is wanted."""

    def lack(at: int) -> Mark:
        has, wants = getattr(text.units[at].mark, name), getattr(wanted[at], name)
        if (kind := ATTRIBUTES[name].kind) in ("sum", "product"):
            return _set(NO_MARK, name, round(wants - has if kind == "sum" else wants / has, 5) + 0.0)
        return NO_MARK if has == wants else _set(NO_MARK, name, wants)

    for (mark, _), group in groupby(text.whole, lambda at: (lack(at), name in AT_END and at)):
        if mark != NO_MARK:
            run = list(group)
            yield Edit(run[0], run[-1] + 1, mark)


def _respell(source: str, read: Read, text: Text, units: range, mark: Mark) -> str:
    """`add_marks` refuses a change of sound, which here is the point."""
    paragraph, index = _paragraph_of(text, units)
    last = text.units[units[-1]]
    start, end = text.units[units.start].offset, last.offset + len(last.text)
    touched = (span for span, own in _spans(source, text).items() if set(own) & set(units))
    source = replace_spans(source, {span: span.mark.without(*RESPELLINGS) for span in touched})
    if mark == NO_MARK:
        check(source, read, text)
        return source
    paragraph = list(read(source).script.paragraphs())[index]
    own = [unit for sentence in paragraph.sentences for unit in sentence.units]
    covered = [
        at for at, unit in enumerate(own) if start < unit.offset + len(unit.text) and unit.offset < end
    ]
    refusal = (
        f'"{paragraph.text[start:end]}" cannot take a pronunciation where it stands; mark it in the text view'
    )
    lines = Lines(source)
    layout = Layout(lines, paragraph, range(len(source)), markdown=True)
    if not covered or len(found := list(layout.stretches(range(covered[0], covered[-1] + 1)))) > 1:
        raise InputError(refusal)
    _, opening, closing = found[0]
    # A whole sentence is widened to its punctuation, which a pronunciation would swallow.
    before, after = lines.offset(paragraph, start), lines.offset(paragraph, end - 1) + 1
    opening = before if paragraph.text.endswith(source[opening:before], 0, start) else opening
    closing = after if paragraph.text.startswith(source[after:closing], end) else closing
    source = insert_spans(source, [Edit(opening, closing, mark)])
    check(source, read, text, cause=refusal)
    return _join_spans(source, read)


def _paragraph_of(text: Text, units: range) -> tuple[Paragraph, int]:
    first = 0
    for index, paragraph in enumerate(text.script.paragraphs()):
        stop = first + sum(len(sentence.units) for sentence in paragraph.sentences)
        if first <= units.start and units.stop <= stop:
            return paragraph, index
        first = stop
    raise InputError("a pronunciation cannot run over two paragraphs; select fewer words")


def _join_spans(source: str, read: Read) -> str:
    """Makes one span of those that hold nothing but each other."""
    if "[[" not in source:
        return source
    found = _spans(source, read(source))
    marks = {span: span.mark for span in found}
    for outer, inner in pairwise(found):
        if (outer.opening + 1, outer.closing) == (inner.opening, inner.end):
            sounds = {name: getattr(marks[outer], name) or getattr(inner.mark, name) for name in RESPELLINGS}
            marks[inner], marks[outer] = (
                replace(attributes.combine(marks[outer], inner.mark), **sounds),
                NO_MARK,
            )
    return replace_spans(source, marks)


def _set(mark: Mark, name: str, value: float | str | None) -> Mark:
    return replace(mark, **{name: value})  # type: ignore[arg-type]
