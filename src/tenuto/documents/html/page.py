"""One file of markup: its text, its tree, and places that name it."""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from tenuto.documents.html import tree
from tenuto.documents.html.css import Sheets, Stylesheet
from tenuto.documents.mark_extraction import Found, Unmarked, holds_mark
from tenuto.documents.source import Source
from tenuto.documents.text_runs import TextRun
from tenuto.runtime.text_files import decode
from tenuto.script import Origin, Paragraph, Place

_DECLARED = re.compile(
    rb"""<(?:\?xml|meta)\b[^<>]*?(?:encoding|charset)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE
)
# As in browsers, these names stand for the larger encodings that such files really use.
_WIDER = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}


def decode_page(data: bytes, source: str, encoding: str | None = None) -> str:
    """Valid UTF-8 outranks a declaration, which is often left as it was when a file is saved again."""
    if not encoding and b"\0" not in data:
        declared = _DECLARED.search(data[:4096])
        for name in ("utf-8", declared[1].decode() if declared else "utf-8"):
            with suppress(LookupError, UnicodeError):
                name = codecs.lookup(name).name
                if not name.startswith(("utf-16", "utf-32")):
                    return data.decode(_WIDER.get(name, name))
    return decode(data, source, encoding)


class PartPlace(Place):
    """A place in one of a book's files, or in a paragraph of a document that has no lines."""

    part: str
    has_lines: bool

    def __str__(self) -> str:
        return f"{self.part}, {super().__str__()}" if self.has_lines else self.part

    def _asdict(self) -> dict[str, Any]:
        return {"part": self.part, **super()._asdict()}


def within(part: str, place: Place, *, has_lines: bool = True) -> PartPlace:
    result = PartPlace(*place)
    result.part, result.has_lines = part, has_lines
    return result


@dataclass(frozen=True, slots=True)
class _PartOrigin(Origin):
    first: PartPlace | None = None

    def place(self, offset: int) -> Place:
        assert self.first
        return within(self.first.part, Origin.place(self, offset), has_lines=self.first.has_lines)


class Page(Source):
    """`part` is its name inside an archive."""

    def __init__(self, text: str, source: str, part: str = "") -> None:
        super().__init__(text, source, spans=True)
        self.part = part
        self.root = tree.parse(self.text, f"{source}, {part}" if part else source)
        self.styles = Stylesheet([])
        self.is_aside = False  # not in the reading order
        self.is_unstyled = False  # its style sheets are past the limit
        self._marks: list[Found] = []
        self._anchors: dict[str, tree.Node] = {}
        self._loose_anchors: dict[str, tree.Node] = {}
        for node in self.root.find():
            if name := node.get("id") or node.get("xml:id"):
                self._add_anchor(name, node)
            if node.tag == "a" and node.get("name"):
                self._add_anchor(node.get("name"), node)

    def _add_anchor(self, name: str, node: tree.Node) -> None:
        self._anchors.setdefault(name, node)
        self._loose_anchors.setdefault(name.lower(), node)

    def anchor(self, fragment: str) -> tree.Node | None:
        if not fragment:
            return self.root
        plain = unquote(fragment)
        return (
            self._anchors.get(fragment) or self._anchors.get(plain) or self._loose_anchors.get(plain.lower())
        )

    def use_styles(self, sheets: Sheets, linked: Iterable[str] = ()) -> None:
        """All of its sheets or none, since one may show what another hides."""
        own = (node for node in self.root.find("style") if is_for_reading(node))
        texts = (piece.text for node in own for piece in node.children if isinstance(piece, TextRun))
        found = [sheets.rules(css) for css in (*linked, " ".join(texts))]
        self.is_unstyled = None in found
        self.styles = Stylesheet([] if self.is_unstyled else [rules for rules in found if rules])

    def locate(self, place: Place) -> Place:
        return within(self.part, place) if self.part else place

    def build_paragraph(self, pieces: Iterable[TextRun], marks: list[Found]) -> Paragraph:
        self._marks = marks
        paragraph = self.paragraph(pieces)
        origin = paragraph.origin
        if not origin.places or not isinstance(first := self.locate(origin.places[0]), PartPlace):
            return paragraph
        spans = tuple(replace(span, place=self.locate(span.place)) for span in paragraph.spans)
        return Paragraph(paragraph.text, _PartOrigin(origin.offsets, origin.places, first), spans=spans)

    def remove_marks(self, pieces: Iterable[TextRun]) -> Unmarked:
        pieces = list(pieces)
        found = super().remove_marks(pieces) if holds_mark(pieces) else Unmarked(pieces)
        return replace(found, spans=[*found.spans, *self._marks])


def is_for_reading(sheet: tree.Node) -> bool:
    """False of a style sheet that is meant for print, or for one size of screen."""
    media = {each.strip() for each in sheet.get("media").lower().split(",")}
    return bool(media & {"", "all", "screen", "speech"}) and "alternate" not in sheet.get("rel")
