"""Reads EPUB 2 and 3: text in the order of the spine, and chapters from the contents list."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from tenuto.documents import zip_archive
from tenuto.documents.epub.package import COVER, MISSING, NO_TEXT, Package
from tenuto.documents.headings import title_key
from tenuto.documents.html import pronunciations
from tenuto.documents.html.book import Book
from tenuto.documents.html.css import Sheets
from tenuto.documents.html.flow import unsaid_text
from tenuto.documents.html.page import Page, is_for_reading, within
from tenuto.documents.html.tree import HEADINGS, Node
from tenuto.script import LeftOut, Place, Script

_MAX_SHEETS = 32  # for one page


def read(path: Path, *, notes: bool = False) -> Script:
    with zip_archive.open_archive(path) as files:
        return _Reader(Package(files)).script(notes)


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package, self._files = package, package.archive
        self._css, self._sheets = cache(self._read_css), Sheets()
        self._headings = cache(_headings)
        spine, self._unread = package.spine()
        others = (item.name for item in package.items.values() if item.is_page and item.name)
        self._pages = {name: self._page(name) for name in dict.fromkeys([*spine, *others])}
        self._titles = self._chapters(self._nav_entries(), spine) or self._chapters(
            self._ncx_entries(), spine
        )
        listed = {list(node.lineage())[-1] for node in self._titles}
        for name, page in self._pages.items():
            page.is_aside = not (
                spine.get(name) or page.root in listed or (name in spine and not any(spine.values()))
            )

    def script(self, with_notes: bool) -> Script:
        package = self._package
        names = dict.fromkeys(
            item.name for item in package.items.values() if item.name and "pls" in item.kind
        )
        lexicon, unusable = pronunciations.lexicon_of(map(package.xml, names)) if names else (None, [])
        pages = list(self._pages.values())
        book = Book(self._files.source, pages, package.about(), self._titles, self._follow, lexicon)
        script = book.script(with_notes)
        unread = [
            *(_listed(link, reason, package.name) for link, reason in dict.fromkeys(self._unread)),
            *self._pictures(),
            *(_listed(word, pronunciations.UNUSABLE, " or ".join(names)) for word in unusable),
        ]
        return replace(script, left_out=(*script.left_out, *unread))

    def _pictures(self) -> Iterator[LeftOut]:
        """The pages that only show pictures, which may be of words."""
        titles = {list(node.lineage())[-1]: title for node, title in self._titles.items()}
        for name, page in self._pages.items():
            shown = [] if page.root.size else list(page.root.find("img", "image", "svg", "object", "embed"))
            links = (value for node in shown for value in node.attributes.values())
            if shown and not any(map(COVER.search, (name, *links))):
                yield _listed(titles.get(page.root, ""), NO_TEXT, name)

    def _page(self, name: str) -> Page:
        page = Page(self._package.text(name), self._files.source, name)
        links = (node for node in page.root.find("link") if "stylesheet" in node.get("rel").lower())
        sheets = dict.fromkeys(
            self._files.find(node.get("href"), name) for node in links if is_for_reading(node)
        )
        page.use_styles(self._sheets, [self._css(sheet) for sheet in sheets if sheet][:_MAX_SHEETS])
        return page

    def _read_css(self, name: str) -> str:
        return self._files.markup(name).decode("utf-8-sig", errors="replace")

    def _follow(self, page: Page, link: str) -> tuple[Page, Node | None] | None:
        return self._target(link, page.part)

    def _target(self, link: str, base: str) -> tuple[Page, Node | None] | None:
        path, _, fragment = link.strip().partition("#")
        page = self._pages.get((self._files.find(path, base) if path else base) or "")
        return (page, page.anchor(fragment)) if page else None

    def _nav_entries(self) -> Iterator[tuple[str, str, str]]:
        """Each entry's title and link, and the file that it stands in."""
        for item in self._package.items.values():
            if "nav" in item.properties and (page := self._pages.get(item.name or "")):
                lists = list(page.root.find("nav"))
                typed = (
                    each
                    for each in lists
                    if {"toc", "doc-toc"} & {*each.get("epub:type").split(), each.get("role")}
                )
                plain = (each for each in lists if not each.get("epub:type"))
                contents = next(typed, None) or next(plain, None)
                for link in contents.find("a") if contents else ():
                    title = " ".join(unsaid_text(link, set(link.find("rt", "rp"))).split()) or link.get(
                        "title"
                    )
                    if link.get("href"):
                        yield title, link.get("href"), page.part
                return

    def _ncx_entries(self) -> Iterator[tuple[str, str, str]]:
        for item in self._package.items.values():
            if item.name and ("ncx" in item.kind or item.name.lower().endswith(".ncx")):
                for point in self._package.xml(item.name).find("navpoint"):
                    parts = {child.tag: child for child in reversed(point.elements())}
                    if "content" in parts:
                        title = parts["navlabel"].text() if "navlabel" in parts else ""
                        yield title, parts["content"].get("src"), item.name
                return

    def _chapters(self, entries: Iterator[tuple[str, str, str]], spine: dict[str, bool]) -> dict[Node, str]:
        titles: dict[Node, str] = {}
        for title, link, base in entries:
            page, node = self._target(link, base) or self._target(link, self._package.name) or (None, None)
            path = link.partition("#")[0]
            if page is None and ":" not in path and not (self._files.find(path, base) or COVER.search(path)):
                self._unread += [(title or link, MISSING)]
            if page is None or page.part not in spine:
                continue
            title = "" if title_key(title) in ("cover", "coverpage", "封面") else title
            if node := node or self._headings(page).get(title_key(title)):  # its anchor may be gone
                titles[node] = title
            else:
                titles.setdefault(page.root, title)
        return titles


def _listed(text: str, reason: str, part: str) -> LeftOut:
    return LeftOut(text, reason, within(part, Place(1, 1), has_lines=False))


def _headings(page: Page) -> dict[str, Node]:
    return {title_key(node.text()): node for node in page.root.find(*HEADINGS) if node.size < 200}
