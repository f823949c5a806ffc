"""The only code that adds, changes or removes a span in source text. Every other character stays as it was."""

from tenuto.editing.brackets import insert_spans
from tenuto.editing.edits import Edit, Read, Text
from tenuto.editing.insert import add_cue_marks, add_marks
from tenuto.editing.update import clear_marks, merge_marks, set_mark

__all__ = [
    "Edit",
    "Read",
    "Text",
    "add_cue_marks",
    "add_marks",
    "clear_marks",
    "insert_spans",
    "merge_marks",
    "set_mark",
]
