"""An EPUB's package document: what the book holds, in what order, and what it says of itself."""

import base64
import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from tenuto.documents.html import tree
from tenuto.documents.html.page import decode_page
from tenuto.documents.html.tree import Node
from tenuto.documents.source import Source
from tenuto.documents.zip_archive import ZipArchive, damage_error
from tenuto.errors import InputError
from tenuto.script import About

NO_TEXT, MISSING = "page with no text", "missing from the book"
COVER = re.compile(r"(?<![a-z])(?:front|back|book)?cover(?:page|image)?(?![a-z])", re.IGNORECASE)

_FOREIGN = "file that is not a page"
_MAX_CHAIN = 16  # of fallbacks
_OBFUSCATIONS = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")  # of fonts; not DRM
_LICENCES = ("rights.xml", "sinf.xml", "license.lcpl")
_PAGE = re.compile(r".*\.x?html?", re.IGNORECASE)
_PICTURE = re.compile(r"\xff\xd8|\x89PNG|GIF8|RIFF".encode("latin-1"))
_MAX_COVER = 20_000_000  # bytes


class ManifestItem(NamedTuple):
    link: str
    name: str | None  # in the archive, if it is there
    kind: str  # the media type
    properties: list[str]
    fallback: str

    @property
    def is_page(self) -> bool:
        return "html" in self.kind or bool(_PAGE.fullmatch(self.link))

    @property
    def has_text(self) -> bool:
        return self.is_page or "svg" in self.kind or "dtbook" in self.kind


class Package:
    def __init__(self, archive: ZipArchive) -> None:
        self.archive = archive
        self._encrypted: set[str | None] = set()
        self.name = self._find_package()
        self._root = self.xml(self.name)
        self.items = {
            node.get("id"): ManifestItem(
                node.get("href"),
                archive.find(node.get("href"), self.name),
                node.get("media-type").lower(),
                node.get("properties").split(),
                node.get("fallback"),
            )
            for node in self._root.find("item")
        }

    def _find_package(self) -> str:
        names = [name for name in self.archive.names() if not name.startswith("__MACOSX/")]
        # Zipping the book's folder, instead of what it holds, puts everything one level down.
        container = min(
            (n for n in names if n.lower().endswith("meta-inf/container.xml")), key=len, default=""
        )
        top = container[: -len("meta-inf/container.xml")] + "mimetype"
        if listing := self.archive.find("META-INF/encryption.xml", top):
            for data in self.xml(listing).find("encrypteddata"):
                if not any(each.get("algorithm") in _OBFUSCATIONS for each in data.find("encryptionmethod")):
                    self._encrypted |= {
                        self.archive.find(n.get("uri"), top) for n in data.find("cipherreference")
                    }
        roots = self.xml(container).find("rootfile") if container else ()
        stated = (self.archive.find(node.get("full-path"), top) for node in roots)
        found = next((name for name in (*stated, *names) if name and name.lower().endswith(".opf")), None)
        if found is None:
            raise damage_error(self.archive.source, "it has no package document, so it is not an EPUB")
        return found

    def is_encrypted(self, name: str) -> bool:
        return name in self._encrypted

    def text(self, name: str) -> str:
        source = self.archive.source
        locked = InputError(f"{source}: this book is locked by DRM; use a copy that is sold without it")
        if self.is_encrypted(name):
            raise locked
        data = self.archive.markup(name)
        try:
            return decode_page(data, f"{source}, {name}")
        except InputError:
            # Some shops do not list what they encrypt. A licence alone may be left over in a readable book.
            if any(each.lower().endswith(_LICENCES) for each in self.archive.names()):
                raise locked from None
            raise

    def xml(self, name: str) -> Node:
        return tree.parse(Source(self.text(name)).text, f"{self.archive.source}, {name}", xml=True)

    def spine(self) -> tuple[dict[str, bool], list[tuple[str, str]]]:
        """The pages in order with whether each is in the main text, and the other entries with their reasons."""
        pages: dict[str, bool] = {}
        unread = []
        for node in self._root.find("itemref"):
            name, is_main = node.get("idref"), node.get("linear").strip().lower() != "no"
            item = self._readable(name)
            link = item.link if item else name
            if item and item.name and item.has_text:
                pages[item.name] = is_main or pages.get(item.name, False)
            elif item and item.name:
                unread.append((link, NO_TEXT if item.kind.startswith("image/") else _FOREIGN))
            elif is_main and not COVER.search(link):
                raise damage_error(self.archive.source, f"{link!r} is missing from it")
            else:
                unread.append((link, MISSING))
        every = (item.name for item in self.items.values() if item.is_page and item.name)
        return pages or dict.fromkeys(every, True), unread

    def _readable(self, name: str) -> ManifestItem | None:
        """An item, or the page that the book offers in its place."""
        item = first = self.items.get(name)
        for _ in range(_MAX_CHAIN):
            if not item or (item.name and item.has_text):
                return item or first
            item = self.items.get(item.fallback) if item.fallback else None
        return first

    def about(self) -> About:
        metas = list(self._root.find("meta"))
        refined = {(node.get("refines").lstrip("#"), node.get("property")): node.text() for node in metas}
        titles = sorted(
            self._root.find("title"), key=lambda n: refined.get((n.get("id"), "title-type")) != "main"
        )
        creators = list(self._root.find("creator"))
        authors = [
            node
            for node in creators
            if (node.get("opf:role") or node.get("role") or refined.get((node.get("id"), "role"), "aut"))
            == "aut"
        ]
        names = dict.fromkeys(filter(None, (node.text() for node in authors or creators)))
        cover = next(filter(None, map(self._picture, list(self._covers(metas))[:8])), b"")
        return About(titles[0].text() if titles else "", ", ".join(names), cover)

    def _covers(self, metas: list[Node]) -> Iterator[str]:
        items = list(self.items.values())
        found = [item.name for item in items if "cover-image" in item.properties]
        for stated in (node.get("content") for node in metas if node.get("name").lower() == "cover"):
            found.append(
                self.items[stated].name if stated in self.items else self.archive.find(stated, self.name)
            )
        guides = (node for node in self._root.find("reference") if node.get("type").lower() == "cover")
        found += (self.archive.find(node.get("href").partition("#")[0], self.name) for node in guides)
        found += (item.name for key, item in self.items.items() if "cover" in (key + item.link).lower())
        return (name for name in dict.fromkeys(found) if name)

    def _picture(self, name: str, *, may_be_page: bool = True) -> bytes:
        """A picture, or the first one that a page or an SVG shows. Players cannot show SVG itself."""
        if self.is_encrypted(name) or self.archive.size(name) > _MAX_COVER:
            return b""
        data = self.archive.read(name)
        if _PICTURE.match(data):
            return data
        shown = re.search(rb"""<(?:svg:)?(?:img|image)\b[^<>]*?(?:src|href)=["']([^"']*)""", data)
        link = shown[1].decode(errors="replace") if shown and may_be_page else ""
        if link.startswith("data:"):
            try:
                return base64.b64decode(link.partition(",")[2].encode())
            except binascii.Error:
                return b""
        inner = self.archive.find(link, name) if link else None
        return self._picture(inner, may_be_page=False) if inner else b""
