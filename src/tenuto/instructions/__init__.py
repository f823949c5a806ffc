"""Turns an instruction such as "stress never, then pause" into span marks in the text's own source."""

import re

from tenuto import documents, language
from tenuto.errors import InputError
from tenuto.instructions.clauses import Clause, understand
from tenuto.instructions.edits import Edit, Text
from tenuto.instructions.proposals import Model, proposed
from tenuto.instructions.writing import write

__all__ = ["Clause", "Edit", "Text", "direct", "understand"]

_URL = re.compile("https?://", re.IGNORECASE)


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
    if llm_model and not _URL.match(llm or ""):
        raise InputError("--llm-model names the model of an endpoint; give that endpoint's URL as --llm")

    def read(written: str) -> Text:
        script = documents.parse(written, markdown=markdown, source=source, markers=markers)
        return Text(language.pronounce(script))

    parsed = read(text)
    found = understand(instruction, parsed)
    for clause in found:
        if clause.problem and (clause.understood or not llm):
            raise InputError(f"the instruction, at {clause.text!r}: {clause.problem}")
    edits = [edit for clause in found for edit in clause.edits]
    if llm and (rest := [clause.text for clause in found if clause.problem]):
        whole = " ".join(instruction.split())
        edits += proposed(_model(llm, llm_model), parsed, ", ".join(rest) if edits else whole, whole)
    return write(text, parsed, edits, read, markdown=markdown)


def _model(llm: str, name: str | None) -> Model:
    if _URL.match(llm):
        from tenuto.instructions.endpoint import Endpoint

        return Endpoint(llm, name)
    from tenuto.instructions.local import Local

    return Local(llm)
