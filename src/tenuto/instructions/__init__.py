"""Turns an instruction such as "stress never, then pause" into span marks in the text's own source."""

import re
from functools import partial

from tenuto import documents, language
from tenuto.editing import Text, add_marks
from tenuto.errors import InputError
from tenuto.instructions.clauses import Clause, understand
from tenuto.instructions.llm.proposals import ChatModel, propose_edits

__all__ = ["Clause", "chat_model", "direct", "direct_partly", "understand"]

_URL = re.compile("https?://", re.IGNORECASE)
_MAX_TRIALS = 12  # each reads the whole text again


def direct(
    text: str,
    instruction: str,
    *,
    markdown: bool = False,
    markers: bool = False,
    source: str = "the text",
    llm: str | None = None,
    llm_model: str | None = None,
) -> str:
    """The text with spans added, and otherwise unchanged.

    `llm` takes the clauses that the rules do not understand. It is the URL of an OpenAI-compatible endpoint,
    whose model `llm_model` names, or the hub id or folder of a transformers model.
    """
    if documents.is_ssml(text):
        raise InputError(f"{source}: SSML cannot take an instruction; use its own tags, or give plain text")
    _check_model(llm, llm_model)

    read = partial(_read, markdown=markdown, source=source, markers=markers)
    parsed = read(text)
    found = understand(instruction, parsed)
    for clause in found:
        if clause.problem and (clause.understood or not llm):
            raise InputError(f"the instruction, at {clause.text!r}: {clause.problem}")
    edits = [edit for clause in found for edit in clause.edits]
    if llm and (rest := [clause.text for clause in found if clause.problem]):
        whole = " ".join(instruction.split())
        edits += propose_edits(chat_model(llm, llm_model), parsed, ", ".join(rest) if edits else whole, whole)
    return add_marks(text, read, parsed, edits, markdown=markdown)


def direct_partly(text: str, instruction: str, source: str = "the text") -> tuple[str, list[str]]:
    """Plain text with the spans for whatever the rules can apply, and the clauses that they could not."""
    if documents.is_ssml(text):
        return text, [" ".join(instruction.split())]
    read = partial(_read, source=source)
    parsed = read(text)
    try:
        found = understand(instruction, parsed)
    except InputError:
        return text, [" ".join(instruction.split())]

    def written(clauses: list[Clause]) -> str | None:
        try:
            return add_marks(text, read, parsed, [x for each in clauses for x in each.edits], markdown=False)
        except InputError:
            return None

    applied = usable = [clause for clause in found if not clause.problem]
    result = written(usable) if usable else text
    if result is None:  # one clashes with another, or with the text's own marks: the earlier wins
        result, applied = text, []
        for clause in usable[:_MAX_TRIALS]:
            if (attempt := written([*applied, clause])) is not None:
                result, applied = attempt, [*applied, clause]
    return result, [clause.text for clause in found if clause not in applied]


def _read(text: str, *, source: str, markdown: bool = False, markers: bool = False) -> Text:
    return Text(language.pronounce(documents.parse(text, markdown=markdown, source=source, markers=markers)))


def _check_model(llm: str | None, name: str | None) -> None:
    if name and not _URL.match(llm or ""):
        raise InputError("--llm-model names the model of an endpoint; give that endpoint's URL as --llm")


def chat_model(llm: str | None, name: str | None) -> ChatModel:
    _check_model(llm, name)
    assert llm
    if _URL.match(llm):
        from tenuto.instructions.llm.endpoint import Endpoint

        return Endpoint(llm, name)
    from tenuto.instructions.llm.local import Local

    return Local(llm)
