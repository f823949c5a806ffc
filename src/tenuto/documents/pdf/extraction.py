"""Runs PDFium in a process of its own, which is the only way to bound its memory and time.

A small file can unpack to gigabytes, PDFium aborts when memory runs out, and two threads may not call it.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tenuto.documents.pdf.page_model import Bookmark, Extracted, PdfPage
from tenuto.errors import InputError
from tenuto.runtime.text_files import MAX_BYTES

if TYPE_CHECKING:
    import pypdfium2 as pdfium

MAX_PAGES = 10_000
_MAX_MEMORY = 10**9  # bytes
_MAX_PAGE_SECONDS = 30
_MAX_BOOKMARKS = 50_000
_PAGES_AT_ONCE = 100  # PDFium keeps what it has loaded, pictures too, until the document is closed
_REFUSED = 2


def extract(path: Path) -> Extracted:
    # -P keeps the working folder, which may be a stranger's, off the import path.
    code = f"import {__name__} as extraction; extraction.main()"
    child = subprocess.run(
        [sys.executable, "-P", "-c", code, path.absolute()],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    if child.returncode == _REFUSED:
        raise InputError(f"{path}: {child.stdout.decode()}")
    if child.returncode:
        raise InputError(
            f"{path}: this PDF is damaged, or needs more than the limit of {_MAX_MEMORY // 10**9} GB of memory "
            f"or {_MAX_PAGE_SECONDS} s a page; save it again from a PDF viewer, or as text"
        )
    extracted: Extracted = pickle.loads(child.stdout)
    return extracted


def main() -> None:
    if sys.platform == "linux":  # macOS and Windows have no such limit
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY if hard < 0 else min(hard, _MAX_MEMORY), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        pickle.dump(_extracted(sys.argv[1]), sys.stdout.buffer)
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(_REFUSED)


def _extracted(path: str) -> Extracted:
    import pypdfium2 as pdfium

    faulthandler.dump_traceback_later(_MAX_PAGE_SECONDS, exit=True)
    try:
        with pdfium.PdfDocument(path) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"more than the limit of {MAX_PAGES:,} pages; split it into parts")
            title, author = (document.get_metadata_value(name) for name in ("Title", "Author"))
            bookmarks = list(_bookmarks(document))
            return Extracted(list(_pages(path, len(document))), bookmarks, title, author)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError("this PDF is encrypted with a password or DRM; give a copy without") from None
        raise InputError("this is not a PDF, or it is damaged; download or export it again") from None


def _pages(path: str, count: int) -> Iterator[PdfPage]:
    import pypdfium2 as pdfium

    from tenuto.documents.pdf import rows

    characters = 0
    for first in range(0, count, _PAGES_AT_ONCE):
        with pdfium.PdfDocument(path) as document:
            for index in range(first, min(count, first + _PAGES_AT_ONCE)):
                faulthandler.dump_traceback_later(_MAX_PAGE_SECONDS, exit=True)
                opened = document[index]
                page = rows.read(opened, index + 1)
                opened.close()
                characters += sum(len(line.text) for line in page.lines)
                if characters > MAX_BYTES:
                    raise InputError(f"more than the limit of {MAX_BYTES:,} characters; split it into parts")
                yield page


def _bookmarks(document: "pdfium.PdfDocument") -> Iterator[Bookmark]:
    from pypdfium2 import raw

    for _, item in zip(range(_MAX_BOOKMARKS), document.get_toc(max_depth=4), strict=False):
        if (target := item.get_dest()) and (index := target.get_index()) is not None:
            mode, view = target.get_view()
            y = -view[1] if mode == raw.PDFDEST_VIEW_XYZ and len(view) > 1 and view[1] else None
            yield Bookmark(" ".join(item.get_title().split()), item.level, index + 1, y)
