"""Rewrites Word's paragraphs as HTML, one to a line, so that a line's number is its paragraph's."""

import html
import re
from dataclasses import dataclass, field
from itertools import groupby
from xml.etree.ElementTree import Element

from tenuto.documents import symbol_font
from tenuto.documents.docx import equations
from tenuto.documents.docx.styles import Numbering, WordStyles, font_of
from tenuto.documents.docx.xml_parts import is_on, value
from tenuto.documents.html.lists import whole

_Wrap = tuple[str, ...]  # start tags, without their brackets, from the outermost

_HIDDEN, _DELETED = "span hidden", "del"
_REFERENCE = 'span role="doc-noteref"'
_FIELDS = {
    "TOC": 'span role="doc-toc"',
    "PAGE": 'span role="doc-pagebreak"',
    "NOTEREF": _REFERENCE,
}
_CONTAINERS = {"del": _DELETED, "moveFrom": _DELETED, "rt": "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_TABLES = {"tbl": "table", "tr": "tr", "tc": "td"}
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
_MAX_CODE = 1000  # characters of a field's
_LINE_END = re.compile("[\n\r]")


@dataclass
class _Field:
    wrap: _Wrap  # from the fields around it, and from itself once its result begins
    code: str = ""
    has_result: bool = False
    start: int = 0  # of the result, among its paragraph's runs


@dataclass
class _Paragraph:
    style: str | None
    runs: list[tuple[_Wrap, str]] = field(default_factory=list)  # each text is HTML already
    words: str = ""  # its opening
    boxes: list[Element] = field(default_factory=list)


class Writer:
    def __init__(self, styles: WordStyles, numbering: Numbering) -> None:
        self._styles, self._numbering = styles, numbering
        self.parts: list[str] = []
        self.places: list[str] = []  # for each line
        self._fields: list[_Field] = []
        self._unclosed: set[Element] = set()
        self._carried = _Paragraph(None)  # text whose paragraph mark is not shown
        self._name, self._count = "", 0

    def story(self, root: Element, name: str, wrap: str = "div", attributes: str = "") -> None:
        """Writes the body, a note or a header, which `name` stands for in messages."""
        self._name, self._count, self._fields = name, 0, []
        self._unclosed = _unclosed(root)
        self.parts.append(f"<{wrap} {attributes}>")
        self._blocks(root)
        self._flush()
        self.parts.append(f"</{wrap}>")

    def _blocks(self, parent: Element) -> None:
        for child in _shown(parent):
            if child.tag == "p":
                self._paragraph(child)
            elif tag := _TABLES.get(child.tag):
                self.parts.append(f"<{tag}>")
                self._blocks(child)
                self._flush()
                self.parts.append(f"</{tag}>")
            elif (
                child.tag == "sdt" and value(child, "sdtPr/docPartObj/docPartGallery") == "Table of Contents"
            ):
                self.parts.append('<div role="doc-toc">')
                self._blocks(child)
                self.parts.append("</div>")
            elif child.tag == "fldChar":
                self._field_mark(child, (), self._carried)
            elif child.tag in ("r", "oMath"):  # outside any paragraph
                loose = Element("p")
                loose.append(child)
                self._paragraph(loose)
            else:
                self._blocks(child)

    def _flush(self) -> None:
        if self._carried.runs:
            self._paragraph(Element("p"))

    def _paragraph(self, element: Element) -> None:
        settings = element.find("pPr")
        style = value(settings, "pStyle")
        paragraph, self._carried = self._carried, _Paragraph(None)
        paragraph.style = style

        def setting(path: str) -> str | None:
            return value(settings, path) or self._styles.setting(style, f"pPr/{path}")

        start = len(paragraph.runs)
        self._inline(element, (), paragraph)
        frame = None if settings is None else settings.find("framePr")
        is_initial = frame is not None and is_on(frame.get("dropCap"))
        if is_initial or (settings is not None and settings.find("rPr/del") is not None):
            self._carried = paragraph
            return
        if name := setting("numPr/numId"):
            label = self._numbering.label(name, whole(setting("numPr/ilvl") or "", 0))
            if label and len(paragraph.runs) > start and paragraph.words:
                paragraph.runs.insert(0, ((), _escaped(label) + " "))
        self._write(paragraph, self._tag(style, setting("outlineLvl")))
        for box in paragraph.boxes:
            self._blocks(box)

    def _tag(self, style: str | None, outline: str | None) -> str:
        names = self._styles.names(style)
        if re.fullmatch(r"toc\d|tableoffigures|tocheading", names[0]):
            return 'p role="doc-toc"'
        named = next((name[-1] for name in names if re.fullmatch(r"heading\d", name)), "0")
        level = whole(outline or "", int(named) - 1) + 1
        if 0 < level < 10:
            return f"h{min(level, 6)}"
        return "hgroup" if names[0] in ("title", "subtitle") else "p"

    def _write(self, paragraph: _Paragraph, tag: str) -> None:
        if not paragraph.runs:
            return
        self._count += 1
        opening = " ".join(paragraph.words.split()[:6])[:40]
        self.places.append(f"{self._name}paragraph {self._count}" + (f" (“{opening}…”)" if opening else ""))
        self.parts.append(f"<{tag}>")
        for wrap, group in groupby(paragraph.runs, lambda run: run[0]):
            self.parts += (f"<{each}>" for each in wrap)
            self.parts += (text for _, text in group)
            self.parts += (f"</{each.split()[0]}>" for each in reversed(wrap))
        self.parts.append(f"</{tag.split()[0]}>\n")

    def _inline(self, parent: Element, wrap: _Wrap, paragraph: _Paragraph) -> None:
        for child in _shown(parent):
            tag = child.tag
            if tag == "r":
                self._inline(child, _joined(wrap, self._look(child.find("rPr"), paragraph.style)), paragraph)
            elif tag in ("t", "delText"):
                self._add(child.text or "", wrap, paragraph)
            elif tag in _CHARACTERS:
                self._add(_CHARACTERS[tag], wrap, paragraph)
            elif tag == "sym" and re.fullmatch("(?i)[0-9A-CEF]?[0-9A-F]{1,3}", child.get("char", "")):
                self._add_sign(int(child.get("char", ""), 16), child.get("font", ""), wrap, paragraph)
            elif tag == "oMath":
                self._add_markup(equations.as_mathml(child), wrap, paragraph)
            elif tag == "OLEObject":
                self._add_markup(equations.describe_embedded(child.get("ProgID", "")), wrap, paragraph)
            elif tag == "textpath":  # WordArt
                self._add(f" {child.get('string', '')} ", wrap, paragraph)
            elif tag in ("br", "cr"):
                paragraph.runs.append(((), "<br/>" if child.get("type") in (None, "textWrapping") else " "))
            elif tag in ("footnoteReference", "endnoteReference"):
                link = f'<a role="doc-noteref" href="#{tag[0]}{whole(child.get("id", ""), 0)}">'
                label = parent.findtext("t", "") if is_on(child.get("customMarkFollows")) else ""
                paragraph.runs.append(
                    (tuple(each for each in wrap if each != "sup"), f"{link}{_escaped(label)}</a>")
                )
                if label:
                    return
            elif tag == "fldChar":
                self._field_mark(child, wrap, paragraph)
            elif tag == "fldSimple" and not len(child):
                self._draw_field(child.get("instr", ""), wrap, paragraph)
            elif tag == "instrText":
                if self._fields:
                    self._fields[-1].code = (self._fields[-1].code + (child.text or ""))[:_MAX_CODE]
            elif tag == "txbxContent":
                if _DELETED not in wrap:
                    paragraph.boxes.append(child)
            elif tag == "rect" and child.get("hr"):
                paragraph.runs.append(((), "<hr/>"))
            elif tag == "docPr":
                paragraph.runs.append(
                    ((), f'<img alt="{html.escape(" ".join(child.get("descr", "").split()))}"/>')
                )
            elif tag not in ("pPr", "rPr"):
                self._inline(child, _joined(wrap, _meaning(child)), paragraph)

    def _add(self, text: str, wrap: _Wrap, paragraph: _Paragraph) -> None:
        if not text:
            return
        before = "".join(each for _, each in paragraph.runs[-4:]) if text[0].isdigit() else ""
        if re.search(r"\d\t+\Z", before[-20:]):  # a table set with tabs
            paragraph.runs.append(((), '<span style="display:table-cell"></span>'))
        self._add_markup(_escaped(text), wrap, paragraph)
        if len(paragraph.words) < 60 and _DELETED not in wrap:
            paragraph.words += text[:60]

    def _add_markup(self, markup: str, wrap: _Wrap, paragraph: _Paragraph) -> None:
        if self._fields:
            wrap = _joined(self._fields[-1].wrap, wrap)
        if _REFERENCE in wrap and "sup" not in wrap:  # "see note 3"
            wrap = tuple(each for each in wrap if each != _REFERENCE)
        paragraph.runs.append((wrap, markup))

    def _add_sign(self, code: int, font: str, wrap: _Wrap, paragraph: _Paragraph) -> None:
        signs = symbol_font.table_of(font)
        if signs is None and 0xF020 <= code <= 0xF0FF:  # an ordinary font's own character
            code -= 0xF000
        plain = tuple(each for each in wrap if not each.startswith("span face"))
        sign = chr(code).translate(signs or {})
        self._add(sign, (*plain, 'span face="Wingdings"') if sign >= "\uf000" else plain, paragraph)

    def _draw_field(self, code: str, wrap: _Wrap, paragraph: _Paragraph) -> None:
        """Some fields store no result, since Word draws them from their code."""
        name, _, rest = code.strip().partition(" ")
        sign = re.match(r'\s*(0x[0-9a-fA-C][0-9a-fA-F]{0,3}|[1-9]\d{0,3})\b(?:.*?\\f\s*"([^"]*))?', rest)
        if name.upper() == "EQ":
            self._add_markup(equations.of_field(rest), wrap, paragraph)
        elif name.upper() == "SYMBOL" and sign:
            self._add_sign(int(sign[1], 0), sign[2] or "", wrap, paragraph)

    def _look(self, settings: Element | None, paragraph_style: str | None) -> _Wrap:
        own = {} if settings is None else {child.tag: child.get("val", "on") for child in settings}
        style, inherited = own.get("rStyle"), self._styles.setting

        def setting(tag: str) -> str | None:
            return own.get(tag) or inherited(style, f"rPr/{tag}") or inherited(paragraph_style, f"rPr/{tag}")

        wrap = [_HIDDEN] if is_on(setting("vanish")) else []
        if is_on(setting("strike")) or is_on(setting("dstrike")):
            wrap.append(_DELETED)
        if is_on(inherited(paragraph_style, "rPr/i")):
            # An italic style within an italic paragraph is shown upright, and so stands out.
            wrap += (
                ["i"]
                if is_on(own.get("i") or ("0" if is_on(inherited(style, "rPr/i")) else "1"))
                else ["i", "em"]
            )
        elif is_on(setting("i")):
            wrap.append("i")
        if script := _SCRIPTS.get(setting("vertAlign") or ""):
            wrap.append(script)
        font = font_of(settings) or self._styles.font(style) or self._styles.font(paragraph_style)
        if font and symbol_font.table_of(font):
            wrap.append(f'span face="{html.escape(" ".join(font.split()))}"')
        return tuple(wrap)

    def _field_mark(self, mark: Element, wrap: _Wrap, paragraph: _Paragraph) -> None:
        kind, fields = mark.get("fldCharType"), self._fields
        if mark in self._unclosed:
            return
        if kind == "begin":
            # The result of a field within another's code is part of that code.
            around = fields[-1].wrap if fields else ()
            fields.append(
                _Field(_joined(around, (_HIDDEN,)) if fields and not fields[-1].has_result else around)
            )
        elif kind == "separate" and fields:
            fields[-1].wrap, fields[-1].has_result = (
                _joined(fields[-1].wrap, _field_wrap(fields[-1].code)),
                True,
            )
            fields[-1].start = len(paragraph.runs)
        elif kind == "end" and fields:
            closed = fields.pop()
            if not closed.has_result or closed.start == len(paragraph.runs):
                self._draw_field(closed.code, wrap, paragraph)


def _unclosed(root: Element) -> set[Element]:
    """The marks of fields that never end, which would take the rest of the text with them."""
    opened: list[list[Element]] = []
    for mark in root.iter("fldChar"):
        kind = mark.get("fldCharType")
        if kind == "begin":
            opened.append([mark])
        elif opened and kind == "end":
            opened.pop()
        elif opened:
            opened[-1].append(mark)
    return {mark for marks in opened for mark in marks}


def _shown(parent: Element) -> list[Element]:
    """A text box is stored twice, for new programs and for old. Of an emoji, only the second is text."""
    if parent.tag != "AlternateContent":
        return list(parent)
    return ([each for each in parent if each.find(".//t") is not None] or list(parent))[:1]


def _meaning(element: Element) -> _Wrap:
    if element.tag == "fldSimple":
        return _field_wrap(element.get("instr", ""))
    if element.tag == "hyperlink" and element.get("anchor") and not element.get("id"):
        return ('a href="#"',)
    if element.tag == "sdt" and element.find("sdtPr/showingPlcHdr") is not None:
        return (_HIDDEN,)
    return (_CONTAINERS[element.tag],) if element.tag in _CONTAINERS else ()


def _field_wrap(code: str) -> _Wrap:
    name = "".join(code.upper().split()[:1])
    return (_FIELDS[name],) if name in _FIELDS else ()


def _joined(outer: _Wrap, inner: _Wrap) -> _Wrap:
    return tuple(dict.fromkeys(outer + inner)) if outer and inner else outer or inner


def _escaped(text: str) -> str:
    return _LINE_END.sub(" ", text.replace("&", "&amp;").replace("<", "&lt;"))
