"""Applies an instruction to the words that are selected in the studio."""

from tenuto.editing import Edit, Read, Text, merge_marks
from tenuto.errors import InputError
from tenuto.instructions.clauses import understand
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
    for clause in understand(instruction, scope, range(units.start - first, units.stop - first)):
        if clause.problem:
            raise InputError(f"the instruction, at {clause.text!r}: {clause.problem}")
        edits += [_moved(edit, first) for edit in clause.edits]
    return merge_marks(source, read, text, edits)


def _moved(edit: Edit, by: int) -> Edit:
    """A pause before the scope's first unit is one after the unit before it."""
    start = edit.start + by if edit.end else max(by - 1, 0)
    return Edit(start, edit.end + by, edit.mark)
