"""PDFs that have a text layer."""

from pathlib import Path

from tenuto.script import Script


def read(path: Path, *, notes: bool = False) -> Script:
    # The process that runs PDFium imports this package too, and needs none of the rest.
    from tenuto.documents.pdf import book

    return book.read(path, notes=notes)
