"""Applies an instruction to the words that are selected in the studio."""

from tenuto.editing import Edit, Read, Text, merge_marks
from tenuto.errors import InputError
from tenuto.instructions.clauses import Clause, understand
from tenuto.script import Chapter, Paragraph, Script


def direct_selection(source: str, read: Read, units: range, instruction: str) -> str:
    """A clause that names no words, such as "louder" or "stress it", means the selected ones."""
    text = read(source)
    touched = [
        (sentence, own)
        for sentence, own in zip(text.script.sentences(), text.sentences, strict=True)
        if own.start < units.stop and units.start < own.stop
    ]
    first = touched[0][1].start
    scope = Text(Script((Chapter("", (Paragraph("", sentences=tuple(each for each, _ in touched)),)),)))
    edits = []
    for clause in _clauses(instruction, scope, range(units.start - first, units.stop - first)):
        if clause.problem:
            raise InputError(f"the instruction, at {clause.text!r}: {clause.problem}")
        edits += [_moved(edit, first) for edit in clause.edits]
    return merge_marks(source, read, text, edits)


def _clauses(instruction: str, scope: Text, units: range) -> list[Clause]:
    # A clause with no target shares its neighbour's, so one that names the selection goes in front.
    phrase = " ".join(scope.units[at].text for at in units).replace('"', " ")
    if instruction.strip() and units in (found := scope.find(phrase)):
        lead = f'stress the {found.index(units) + 1}th "{phrase}"'
        first, *rest = understand(f"{lead} then {instruction}", scope)
        if first.text == lead and not first.problem and rest:
            return rest
    return understand(instruction, scope)


def _moved(edit: Edit, by: int) -> Edit:
    """A pause before the scope's first unit is one after the unit before it."""
    start = edit.start + by if edit.end else max(by - 1, 0)
    return Edit(start, edit.end + by, edit.mark)
