"""Superscripts and subscripts: powers, indexes, the tops of fractions, and numbers that may refer to notes."""

import re
from typing import NamedTuple

from tenuto.documents import formulas, symbol_font
from tenuto.documents.cleanup import citations
from tenuto.documents.formulas import NOTHING, Formula
from tenuto.documents.html.blocks import Gap, Gatherer, Omission, Setting
from tenuto.documents.html.css import Stylesheet
from tenuto.documents.html.tree import Node
from tenuto.documents.text_runs import TextRun, is_wide

_SLASH = re.compile(r"(?:</\w+>)+(?:<\w+[^<>]*>)*(?:[/⁄]|&frasl;|&#8260;|&#x2044;)(?:</?\w+[^<>]*>)*\d")
_REACH = 600  # characters of markup in which a fraction's slash is sought
_MAX_CHARACTERS = 60  # characters of a script that came in parts


class _Script(NamedTuple):
    written: str
    content: Formula
    is_lowered: bool
    tail: str  # the text before it
    piece: TextRun


class Scripts:
    def __init__(self, text: Gatherer, omitted: list[Omission]) -> None:
        self._text, self._omitted = text, omitted
        self._last: _Script | None = None
        self.has_numerator = False  # the last text is the top of a fraction

    def add(self, node: Node, setting: Setting, *, is_lowered: bool) -> bool:
        """False if it only runs on, as the end of "4th" does. "10" and "2" must not."""
        text, page = self._text, self._text.block.page
        shown, content = _content(node, page.styles, setting.signs or symbol_font.PRIVATE_SIGNS)
        if not is_lowered and text.gap <= Gap.SPACE and formulas.is_spaced_base(text.tail(), shown.strip()):
            text.close_up()
        script = self._continued(
            _Script(shown.strip(), content, is_lowered, text.tail(), TextRun("", node.offset))
        )
        written, tail, at = script.written, script.tail, script.piece.offset
        end = page.text.find("</", node.offset, node.offset + _REACH)
        formula = None
        if is_lowered and re.search(r"[\w)]\Z", tail) and re.search(r"\w", written) and not is_wide(tail[-1]):
            formula = formulas.index(NOTHING, script.content)
        elif is_lowered:
            return False
        elif written.isdecimal() and end > 0 and _SLASH.match(page.text, end, end + _REACH):
            text.add(TextRun(f" {written}", at), setting)
            self.has_numerator = True
        elif written and formulas.exponent_after(tail, written):
            formula = formulas.power(NOTHING, script.content)
        elif citations.LABEL.fullmatch(written):
            text.add(TextRun(written, at), setting._replace(is_label=True))
            text.block.has_labels = True
        elif at != node.offset:
            text.add(TextRun(written, at), setting)
        else:
            return False
        if formula and not formula.is_readable:
            self._omitted.append(Omission(page, at, formula.written, formulas.REASON))
        elif formula:
            self._last = script._replace(piece=TextRun(formula.written, at))
            text.add(self._last.piece, setting._replace(formula=formula, code=True))
        if shown[-1:].isspace():
            text.widen(Gap.SPACE)
        return True

    def _continued(self, script: _Script) -> _Script:
        """Word ends an element wherever the style changes, as after the italic n of n + 1."""
        last, runs = self._last, self._text.block.runs
        if not last or not runs or runs[-1][0] is not last.piece or self._text.gap:
            return script
        if last.is_lowered != script.is_lowered or not script.written or len(last.written) > _MAX_CHARACTERS:
            return script
        runs.pop()
        written = last.written + script.written
        is_flat = (last.content.written + script.content.written).replace(" ", "") == written.replace(" ", "")
        content = formulas.of_text(written) if is_flat else formulas.row([last.content, script.content])
        return last._replace(written=written, content=content)


def _content(node: Node, styles: Stylesheet, signs: dict[int, str]) -> tuple[str, Formula]:
    """Its text, and that as a formula, since it may have scripts of its own."""
    signs = symbol_font.table_of(styles.of(node).font) or signs
    text, parts, is_flat = "", list[Formula](), True
    for child in node.children:
        if isinstance(child, TextRun):
            text += (own := child.text.translate(signs))
            parts += formulas.symbols(own)
            continue
        style, (own, inner) = styles.of(child), _content(child, styles, signs)
        if parts and (style.raised or style.lowered):
            inner, is_flat = (formulas.power if style.raised else formulas.index)(parts.pop(), inner), False
        is_flat = is_flat and inner == formulas.of_text(own)
        text += own
        parts.append(inner)
    return text, formulas.of_text(text) if is_flat else formulas.row(parts)
