"""Walks a tree in reading order, and passes on the text that is to be said."""

import html
import re
from collections.abc import Container, Iterable, Mapping

from tenuto.documents import formulas, symbol_font
from tenuto.documents.cleanup import contents
from tenuto.documents.cleanup.footnotes import REFERENCE
from tenuto.documents.cleanup.running_heads import PAGE_NUMBER, RUNNING_HEAD
from tenuto.documents.html import mathml, roles
from tenuto.documents.html.blocks import Block, Gap, Gatherer, Omission, Setting
from tenuto.documents.html.css import Style
from tenuto.documents.html.linked_notes import Notes
from tenuto.documents.html.lists import Counter
from tenuto.documents.html.page import Page
from tenuto.documents.html.superscripts import Scripts
from tenuto.documents.html.tree import BLOCKS, HEADINGS, Node
from tenuto.documents.text_runs import TextRun, is_wide

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_INITIAL = re.compile(r"[“‘\"'(]?[^\W\d_]['’]?")
_FILE_NAME = re.compile(r"^image|\.(?:jpe?g|png|gif|svg)$", re.IGNORECASE)
_PRIVATE = re.compile("[\uf020-\uf0fe]")
_MAX_ROW = 400  # characters: a longer row only lays paragraphs out
_MAX_SCRIPT = 24  # characters of a superscript or a subscript


class Flow:
    """`titles` names the elements at which chapters open. Notes are passed over, unless they are a root."""

    def __init__(
        self, first: Page, notes: Notes, titles: Mapping[Node, str], omitted: list[Omission]
    ) -> None:
        self._notes, self._titles, self._omitted = notes, titles, omitted
        self._page, self._text = first, Gatherer(first)
        self._scripts = Scripts(self._text, omitted)

    @property
    def blocks(self) -> list[Block]:
        return self._text.done

    def read(self, page: Page, roots: Iterable[Node]) -> None:
        self._page = page
        self._text.open_page(page)
        for node in roots:
            self._text.title = self._titles.get(node, self._text.title)
            self._enter(node, Setting(), Style(), None)
        self._text.close_page()

    def _visit(self, node: Node, setting: Setting, counter: Counter | None) -> None:
        text = self._text
        text.title = self._titles.get(node, text.title)
        style = self._page.styles.of(node)
        if node.tag in roles.NOT_TEXT:
            if node.tag == "title" and any(each.tag == "svg" for each in node.lineage()):
                self._list(node, html.unescape(node.text()), roles.PICTURE)
        elif node in self._notes.by_node:
            self._pass_note(node)
        elif node in self._notes.markers:
            self._omit(node, REFERENCE)
        elif reason := roles.why_unsaid(node, style):
            self._omit(node, reason)
        elif node.tag == "img":
            self._picture(node, setting)
        elif node.tag == "br":
            if text.gap == Gap.LINE and not setting.in_row:
                text.end_block()
            text.widen(Gap.LINE)
        elif node.tag == "math":
            self._math(node, setting)
        elif self._is_initial(node, style):
            text.add_initial(TextRun(node.short_text(), node.offset), setting, is_drawn=False)
            if node.tag in BLOCKS:
                text.add(TextRun(" ", node.offset), setting)
        elif not ((style.raised or style.lowered) and self._script(node, setting, style)):
            self._enter(node, setting, style, counter)

    def _enter(self, node: Node, outer: Setting, style: Style, counter: Counter | None) -> None:
        text, setting = self._text, _setting(node, outer, style)
        self._edge(node, outer, style)
        if node.tag == "hr":
            text.block.opens_scene |= PAGE_NUMBER not in roles.kinds(node)
        elif node.tag == "li" and counter and not style.unnumbered and node.size:
            text.add(TextRun(counter.label(node), node.offset), setting)
            text.is_held = True
        elif node.tag == "q" and node.size:
            text.add(TextRun("“", node.offset), setting)
        counter = Counter(node) if node.tag == "ol" and not style.unnumbered else None
        for child in node.children:
            if isinstance(child, Node):
                self._visit(child, setting, counter)
                continue
            if setting.signs or not child.text.isascii() or self._scripts.has_numerator:
                child = self._as_shown(child, node, setting)
            if setting.preformatted:
                self._preformatted(child, setting)
            else:
                text.add(child, setting)
        if node.tag == "q" and node.size and text.block.runs:
            text.add(TextRun("”", text.end), setting)
        if node in self._notes.links:
            text.block.notes.append(self._notes.links[node])
        text.is_held &= node.tag != "li"
        self._edge(node, outer, style)

    def _edge(self, node: Node, outer: Setting, style: Style) -> None:
        """Parts an element from its neighbours, as far as its layout does."""
        if node.tag not in BLOCKS:
            if style.block or style.cell:
                self._text.widen(Gap.CELL if style.cell else Gap.LINE)
        elif outer.in_row:
            self._text.widen(Gap.CELL)
        elif outer.verse and re.search(r"\b(?:line|verse)\b", node.get("class")) and node.size < 100:
            self._text.widen(Gap.LINE)
        else:
            self._text.end_block()

    def _preformatted(self, piece: TextRun, setting: Setting) -> None:
        done = 0
        for blank in _BLANK_LINE.finditer(piece.text):
            self._text.add(TextRun(piece.text[done : blank.start()], piece.offset + done), setting)
            self._text.end_block()
            done = blank.end()
        self._text.add(TextRun(piece.text[done:], piece.offset + done), setting)

    def _picture(self, node: Node, setting: Setting) -> None:
        """A picture may stand for a letter, or for a whole heading."""
        words = TextRun(" ".join(node.get("alt").split()), node.offset)
        is_letter = bool(_INITIAL.fullmatch(words.text))
        is_heading = any(each.tag in HEADINGS and not each.size for each in node.lineage())
        if is_letter and words.text.isupper():
            self._text.add_initial(words, setting, is_drawn=True)
        elif (is_letter and is_wide(words.text[-1]) and words.text not in "图圖注註") or (
            is_heading and not _FILE_NAME.search(words.text)
        ):
            self._text.add(words, setting)
        else:
            self._text.block.follows_break |= not self._text.block.runs
            self._list(node, words.text, roles.PICTURE)

    def _is_initial(self, node: Node, style: Style) -> bool:
        is_drawn_so = style.prominent and not self._text.block.runs and node.tag not in HEADINGS
        if not (is_drawn_so or "initial" in roles.kinds(node)) or not _INITIAL.fullmatch(node.short_text()):
            return False
        return node.tag not in BLOCKS or "initial" in roles.kinds(node) or node.tag == "div"

    def _as_shown(self, piece: TextRun, parent: Node, setting: Setting) -> TextRun:
        text = piece.text
        if self._scripts.has_numerator:
            text, self._scripts.has_numerator = re.sub("^/", "⁄", text), False
        if setting.signs:
            text = text.translate(setting.signs)
        elif parent.size > 1 and _PRIVATE.search(text):  # pasted from Word; an icon has an element to itself
            text = text.translate(symbol_font.PRIVATE_SIGNS)
        return piece._replace(text=text)

    def _math(self, node: Node, setting: Setting) -> None:
        (formula, stop), text = mathml.read(node), self._text
        if node.get("display") == "block" or (text.tail()[-1:].isascii() and text.tail()[-1:].isalnum()):
            text.widen(Gap.SPACE)
        if formula.is_readable:
            text.add(TextRun(formula.written, node.offset), setting._replace(formula=formula, code=True))
        else:
            self._list(node, formula.written or node.get("alttext"), formulas.REASON)
        if stop and text.block.runs:
            text.add(TextRun(stop, max(text.end, node.offset)), setting)
        if node.get("display") == "block" or not formula.is_readable:
            text.widen(Gap.SPACE)

    def _script(self, node: Node, setting: Setting, style: Style) -> bool:
        if max(node.size, node.count) > _MAX_SCRIPT or self._holds_unsaid(node):
            return False
        return self._scripts.add(node, setting, is_lowered=style.lowered)

    def _holds_unsaid(self, node: Node) -> bool:
        notes, styles = self._notes, self._page.styles
        return any(
            each in notes.markers
            or each in notes.by_node
            or each in self._titles
            or each.tag in (*BLOCKS, "img", "math", "br")
            or roles.why_unsaid(each, styles.of(each))
            for each in node.find()
        )

    def _list(self, node: Node, words: str, reason: str) -> None:
        if words.strip():
            self._omitted.append(Omission(self._page, node.offset, " ".join(words.split()), reason))

    def _pass_note(self, node: Node) -> None:
        host, by_node = self._text.latest, self._notes.by_node
        host.has_list_below = True
        inner = (by_node[each] for each in node.find() if each in by_node)
        host.notes += (note for note in inner if note.referrer is None)  # nothing else would bring them in
        if "notes" in roles.kinds(node) and self._text.title:
            self._text.title = ""

    def _omit(self, node: Node, reason: str) -> None:
        text = self._text
        words = unsaid_text(node, self._notes.by_node)
        self._list(node, words, reason)
        if reason in (contents.REASON, "navigation", roles.BOILERPLATE):
            text.title = None if text.title is None else ""
            text.latest.has_list_below |= reason != roles.BOILERPLATE
        else:
            for inner in node.find():
                text.title = self._titles.get(inner, text.title)
        if reason == REFERENCE:
            text.block.notes += (
                self._notes.links[each] for each in node.find("a") if each in self._notes.links
            )
            text.drop_brackets()
        elif reason in (PAGE_NUMBER, RUNNING_HEAD):
            text.block.follows_break |= not text.block.runs
        if node.tag in BLOCKS or (words != words.strip() and reason in (PAGE_NUMBER, REFERENCE)):
            text.widen(Gap.SPACE)


def _setting(node: Node, setting: Setting, style: Style) -> Setting:
    tag = node.tag
    is_italic = style.italic is not False if tag in ("i", "em") else bool(style.italic and not setting.slant)
    if is_italic or (style.italic is False and setting.slant and tag not in BLOCKS):
        setting = setting._replace(slant=setting.slant + 1)
    if tag in HEADINGS or tag == "hgroup":
        setting = setting._replace(heading=6 if tag == "hgroup" else int(tag[1]))
    elif tag == "tr":
        setting = setting._replace(in_row=node.size <= _MAX_ROW and not any(node.find(*HEADINGS)))
    elif tag == "pre":
        setting = setting._replace(preformatted=True)
    elif tag in ("code", "kbd", "samp"):
        setting = setting._replace(code=True)
    if style.font and (signs := symbol_font.table_of(style.font)) is not setting.signs:
        setting = setting._replace(signs=signs)
    if not node.attributes:
        return setting
    if node.get("role") == "heading":
        level = node.get("aria-level")
        setting = setting._replace(heading=int(level) if level in tuple("123456") else 2)
    if tag == "a" and node.get("href") and ":" not in node.get("href"):
        setting = setting._replace(linked=True)
    if kinds := roles.kinds(node):
        is_entry = "entry" in kinds and tag == "p" and node.size < 200
        setting = setting._replace(verse=setting.verse or "verse" in kinds, listed=is_entry)
    if node.get("ssml:ph").strip() and not setting.sounded:
        setting = setting._replace(sounded=node)
    return setting


def unsaid_text(node: Node, apart: Container[Node]) -> str:
    """An element's text, less that of the elements which are accounted for elsewhere."""
    if node in apart or node.tag in roles.NOT_TEXT:
        return ""
    if node.tag == "math":
        return mathml.read(node)[0].written
    text = "".join(
        [unsaid_text(each, apart) if isinstance(each, Node) else each.text for each in node.children]
    )
    return f" {text} " if node.tag in BLOCKS or node.tag == "br" else text
