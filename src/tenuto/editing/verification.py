"""Proves a change to the spans by reading the text again."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from itertools import zip_longest
from math import isclose

from tenuto.editing.edits import Edit, Read, Text
from tenuto.errors import InputError
from tenuto.marks.attributes import validate, write
from tenuto.script import NO_MARK, Mark, Paragraph, Unit

_MOVED = "marks would change where this paragraph ends; put a blank line after it"


def check(source: str, read: Read, before: Text, added: Sequence[Edit] = (), cause: str = _MOVED) -> None:
    """`source` must have the paragraphs of `before`, or `cause` is raised.

    If edits were `added`, its units must also sound the same, and have just those marks more.
    """
    after = _check_units(source, read, before, added) if added else read(source)
    for old, new in zip_longest(before.script.paragraphs(), after.script.paragraphs()):
        if not old or not new or _outline(old) != _outline(new):
            raise InputError(f"{before.script.source}, {(old or new).origin.place(0)}: {cause}")


def _check_units(source: str, read: Read, before: Text, added: Sequence[Edit]) -> Text:
    intended = before.marks_with(added)
    for mark in dict.fromkeys(intended):
        try:
            validate(mark)
        except InputError as error:
            raise before.error(intended.index(mark), f"has several marks, and together {error}") from None
    try:
        after = read(source)
    except InputError as error:
        raise InputError(f"{before.script.source}: with the new marks it cannot be read ({error})") from None
    in_place = "cannot be marked where it stands, as in code or part of a say span; mark it by hand"
    single = {edit.start for edit in added if edit.mark.emphasis and edit.end - edit.start == 1}
    for at, (old, new) in enumerate(zip_longest(before.units, after.units)):
        if not old or not new or not _sounds_alike(old, new):
            raise before.error(min(at, len(before.units) - 1), in_place)
        wanted = intended[at]
        if old.mark.emphasis and at not in single and new.mark.emphasis == old.mark.emphasis:
            wanted = replace(wanted, emphasis=old.mark.emphasis)  # an inner span keeps its own
        if not _alike(wanted, new.mark):
            cause = f"already has {write(old.mark)}; change that mark by hand"
            raise before.error(at, in_place if old.mark == NO_MARK else cause)
    opening = next((edit.mark.pause for edit in added if not edit.end), before.script.opening_pause)
    if after.script.opening_pause != opening:
        raise before.error(0, "already has a pause before it; change that mark by hand")
    return after


def _outline(paragraph: Paragraph) -> object:
    return paragraph.text, paragraph.heading, paragraph.speaker, [(c.start, c.end) for c in paragraph.cues]


def _sounds_alike(old: Unit, new: Unit) -> bool:
    """Another voice may have another accent, and so its own phonemes and its own way with a date."""
    if old.mark.voice != new.mark.voice:
        return old.text == new.text
    return all(getattr(old, name) == getattr(new, name) for name in ("text", "spoken", "phonemes", "pinyin"))


def _alike(wanted: Mark, found: Mark) -> bool:
    return wanted == found or all(
        one == other or (isinstance(one, float) and other is not None and isclose(one, other, abs_tol=1e-4))
        for one, other in zip(astuple(wanted), astuple(found), strict=True)
    )
