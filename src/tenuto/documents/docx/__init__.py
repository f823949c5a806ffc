"""Reads a Word document as it looks with every tracked change accepted."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from tenuto.documents import zip_archive
from tenuto.documents.docx import xml_parts
from tenuto.documents.docx.html_conversion import Writer
from tenuto.documents.docx.styles import Numbering, WordStyles
from tenuto.documents.html.book import Book
from tenuto.documents.html.lists import whole
from tenuto.documents.html.page import Page, within
from tenuto.errors import InputError
from tenuto.script import About, LeftOut, Place, Script

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how Word stores both an encrypted document and a .doc
_DRAWINGS = {"chart": ("chart", "chartEx"), "SmartArt": ("diagramData",)}
_MARGINS = {"header": 'role="doc-pageheader"', "footer": 'role="doc-pagefooter"', "comments": "hidden"}


class _Document(Page):
    """Word shows no lines, so a place is a paragraph's number and its opening words."""

    def __init__(self, writer: Writer, source: str) -> None:
        super().__init__("".join(writer.parts), source)
        self._places = writer.places

    def locate(self, place: Place) -> Place:
        return within(self._places[min(place.line, len(self._places)) - 1], place, has_lines=False)


def read(path: Path, *, notes: bool = False) -> Script:
    with path.open("rb") as stream:
        if stream.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
            raise InputError(
                f"{path}: it is protected by a password, or is an old .doc; save it as .docx without a password"
            )
    with zip_archive.open_archive(path) as files:
        top = xml_parts.find_related(files, "")
        main = next(iter(top.get("officeDocument", [])), None) or files.find("word/document.xml")
        if main is None:
            raise zip_archive.damage_error(files.source, "it holds no Word document")
        related = xml_parts.find_related(files, main)
        writer, drawn = _written(files, main, related), tuple(_drawings(files, related))
        core = _first(files, top, "core-properties", "docProps/core.xml")
    title, author = (" ".join(core.findtext(tag, "").split()) for tag in ("title", "creator"))
    script = Book(str(path), [_Document(writer, str(path))], About(title, author)).script(notes)
    return replace(script, left_out=(*script.left_out, *drawn))


def _drawings(files: zip_archive.ZipArchive, related: dict[str, list[str]]) -> Iterator[LeftOut]:
    """The words of charts and SmartArt, which mean little without their layout."""
    for reason, kinds in _DRAWINGS.items():
        for number, name in enumerate(dict.fromkeys(n for kind in kinds for n in related.get(kind, [])), 1):
            labels = (each for each in xml_parts.parse(files, name).iter() if each.tag in ("p", "v", "pt"))
            texts = (
                (each.text or "") + "".join(t.text or "" for t in each.iterfind("*/t")) for each in labels
            )
            if text := " ".join(" ".join(texts).split()):
                yield LeftOut(text, reason, within(f"{reason} {number}", Place(1, 1), has_lines=False))


def _first(files: zip_archive.ZipArchive, related: dict[str, list[str]], kind: str, usual: str) -> Element:
    name = next(iter(related.get(kind, [])), None) or files.find(usual)
    return xml_parts.parse(files, name) if name else Element(kind)


def _written(files: zip_archive.ZipArchive, main: str, related: dict[str, list[str]]) -> Writer:
    def part(kind: str) -> Element:
        return _first(files, related, kind, f"word/{kind}.xml")

    writer = Writer(WordStyles(part("styles")), Numbering(part("numbering")))
    body = xml_parts.parse(files, main)
    if any(True for _ in body.iter("altChunk")):
        raise InputError(f"{files.source}: its text is in embedded files; open it in Word and save it again")
    writer.story(body, "")
    for kind in ("footnote", "endnote"):
        real = (note for note in part(f"{kind}s").iter(kind) if note.get("type", "normal") == "normal")
        for number, note in enumerate(real, 1):
            name = f"{kind[0]}{whole(note.get('id', ''), 0)}"
            writer.story(note, f"{kind} {number}, ", "aside", f'role="doc-{kind}" id="{name}"')
    for kind, attributes in _MARGINS.items():
        for name in dict.fromkeys(related.get(kind, [])):
            writer.story(xml_parts.parse(files, name), f"{kind}, ", "div", attributes)
    return writer
