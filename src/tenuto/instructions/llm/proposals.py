"""Asks a language model for edits, and accepts only those that are in range and leave the words alone."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from tenuto.editing.edits import Edit, Text
from tenuto.errors import InputError
from tenuto.marks.attributes import mark_from
from tenuto.script import ATTRIBUTES, Mark, Unit

MEANINGS = {
    name: each.meaning for name, each in ATTRIBUTES.items() if each.meaning
}  # of all that a model may set


@dataclass(frozen=True, slots=True)
class Question:
    instruction: str  # the part that the rules did not understand
    context: str  # all of it
    units: tuple[Unit, ...]
    piece: int = 1
    pieces: int = 1
    complaint: str = ""  # about the last answer


class ChatModel(Protocol):
    most_units: int  # in one question

    def answer(self, question: Question) -> str:
        """JSON, as in {"edits": [{"first": 1, "last": 2, "pitch": 3}]}. Units are numbered from 1."""

    def choose(self, task: str, prompt: str, options: list[str]) -> str:
        """One of the options, if it does as it is asked."""


def propose_edits(model: ChatModel, text: Text, instruction: str, context: str) -> list[Edit]:
    pieces = list(_pieces(text, model.most_units))
    # One piece may have nothing to change, but not all of them.
    for complaint in ("", "it proposed no edit"):
        edits: list[Edit] = []
        for number, piece in enumerate(pieces, 1):
            units = tuple(text.units[piece.start : piece.stop])
            question = Question(instruction, context, units, number, len(pieces), complaint)
            edits += _asked(model, question, piece.start)
        if edits:
            return edits
    raise _failure(instruction, complaint)


def _asked(model: ChatModel, question: Question, offset: int) -> list[Edit]:
    answer = model.answer(question)
    try:
        return _edits(answer, len(question.units), offset)
    except InputError as error:
        if question.complaint:
            raise _failure(question.instruction, str(error)) from None
        again = replace(question, complaint=str(error))
    edits = _asked(model, again, offset)
    if not edits and question.pieces == 1:
        raise _failure(question.instruction, "it proposed no edit")
    return edits


def _failure(instruction: str, cause: str) -> InputError:
    return InputError(
        f"the instruction, at {instruction!r}: the model gave no usable edit in two tries "
        f"({' '.join(cause.split())[:200]}); say it more plainly, or use a larger model"
    )


def _pieces(text: Text, most: int) -> Iterator[range]:
    """Whole sentences, unless one is too long."""
    start = 0
    for sentence in text.sentences:
        if sentence.stop - start > most and sentence.start > start:
            yield range(start, sentence.start)
            start = sentence.start
        while sentence.stop - start > most:
            yield range(start, start + most)
            start += most
    yield range(start, len(text.units))


def _edits(answer: str, count: int, offset: int) -> list[Edit]:
    # Models put their thoughts, prose and code fences around the JSON.
    answer = answer.rpartition("</think>")[2]
    try:
        items = json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]["edits"]
    except (ValueError, KeyError, RecursionError):
        items = None
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError('the answer is not JSON of the form {"edits": [{…}]}')
    if len(items) > 3 * count + 3:
        raise InputError("there are far more edits than words")
    edits = (_edit(item, count, offset) for item in items)
    return [edit for edit in edits if edit.mark != Mark()]


def _edit(item: dict[str, object], count: int, offset: int) -> Edit:
    first, last = item.get("first"), item.get("last", item.get("first"))
    if not (type(first) is int and type(last) is int and 1 <= first <= last <= count):
        raise InputError(f"first and last must be whole numbers from 1 to {count}, in order")
    attributes = []
    for name, value in item.items():
        if name in ("first", "last") or value is None:
            continue
        if name not in MEANINGS:
            raise InputError(f"{name!r} cannot be set; only {', '.join(MEANINGS)} can")
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise InputError(f"{name} must be a number")
        attributes.append((name, f"{round(value, 3)}{'s' if name == 'pause' else ''}"))
    return Edit(offset + first - 1, offset + last, mark_from(attributes))
