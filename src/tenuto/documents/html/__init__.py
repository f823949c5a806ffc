"""Reads HTML. The modules of this package also serve EPUB and DOCX."""

import html
from pathlib import Path

from tenuto.documents.html.book import Book
from tenuto.documents.html.css import Sheets
from tenuto.documents.html.page import Page, decode_page
from tenuto.documents.zip_archive import MAX_UNPACKED, Allowance
from tenuto.script import About, Script


def read(path: Path, *, notes: bool = False, encoding: str | None = None) -> Script:
    """Reads this file alone: nothing that it links to is opened."""
    source = str(path)
    with path.open("rb") as stream:
        data = stream.read(MAX_UNPACKED + 1)
    allowance = Allowance(source)
    allowance.take_bytes(len(data))
    allowance.take_tags(data)
    page = Page(decode_page(data, source, encoding), source)
    page.use_styles(Sheets())
    return Book(source, [page], _about(page)).script(notes)


def _about(page: Page) -> About:
    said = {
        node.get("name").lower(): " ".join(node.get("content").split()) for node in page.root.find("meta")
    }
    titles = (node for node in page.root.find("title") if all(each.tag != "svg" for each in node.lineage()))
    title = said.get("dc.title") or next((html.unescape(node.text()) for node in titles), "")
    return About(title, said.get("author") or said.get("dc.creator", ""))
