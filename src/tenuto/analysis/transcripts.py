"""What is said in a recording, as a Script."""

from tenuto.documents.source import Source
from tenuto.documents.text import paragraphs
from tenuto.documents.text_runs import TextRun
from tenuto.script import Chapter, Script


def parse(text: str, name: str = "the transcript", *, spans: bool = False, markers: bool = False) -> Script:
    """Every word was said, so none is passed over as a book's notes and page numbers are, and nothing is SSML."""
    source = Source(text.strip(), name, spans=spans, markers=markers)
    if "\n" in source.text:
        return Script(paragraphs.read(source), name)
    return Script((Chapter("", (source.paragraph([TextRun(source.text, 0)]),)),), name)
