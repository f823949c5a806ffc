"""The text that a command was given, and the report of what in it cannot be spoken."""

import sys
from argparse import Namespace

from tenuto import documents
from tenuto.documents import Document
from tenuto.errors import InputError
from tenuto.script import Script


def document_from(options: Namespace) -> Document:
    """With any instruction already written into it as marks."""
    if options.text is not None:
        document = Document(options.text, "--text", options.markdown)
    elif options.input == "-":
        data = sys.stdin.buffer.read(documents.MAX_BYTES + 1) if sys.stdin else b""
        document = Document(documents.decode(data, "stdin", options.encoding), "stdin", options.markdown)
    else:
        document = documents.open_document(options.input, options.encoding)
    if options.instruct is None:
        if options.llm or options.llm_model:
            raise InputError("--llm only interprets an instruction; add --instruct")
        return document
    from tenuto.instructions import direct

    text = direct(
        document.text,
        options.instruct,
        markdown=document.markdown,
        markers=options.markers,
        source=document.source,
        llm=options.llm,
        llm_model=options.llm_model,
    )
    return document._replace(text=text)


def script_from(options: Namespace) -> Script:
    text, source, markdown = document_from(options)
    return documents.parse(text, markdown=markdown, source=source, markers=options.markers)


def report_unspoken(script: Script) -> None:
    for item in script.unspoken:
        print(f"tenuto: {script.source}, {item.place}: cannot speak {item.text!r}; left out", file=sys.stderr)
