"""Finds notes and their references across a book's files, whether or not they are labelled as such."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tenuto.documents.cleanup.footnotes import NOTE, REFERENCE
from tenuto.documents.html.page import Page
from tenuto.documents.html.roles import kinds
from tenuto.documents.html.tree import BLOCKS, HEADINGS, Node

# Follows a link that stands in a page. The node is None if the page has no such anchor.
Follow = Callable[[Page, str], tuple[Page, Node | None] | None]

_SIGNS = "*∗†‡§¶‖#＊※①-⒇❶-➓⁰¹²³⁴-⁹"
_MARKER = re.compile(
    r"[\W_]*(?:(?:(?:foot|end)?note|fn|n|[注註][释釋]?)?\W*(?:[\d\W]+|[a-z]|[ivxl]+)?)\W*", re.I
)
_SIGN = re.compile(f"[{_SIGNS}]")
_SET_APART = re.compile(rf"[{_SIGNS}]+|[\[(（〔【［{{].+[\])）〕】］}}]")
_MAX_MARKER = 20
_MAX_ELEMENTS = 200  # in a note that is not labelled as one


@dataclass(eq=False)
class LinkedNote:
    page: Page
    nodes: list[Node]
    label: str = ""  # as its first reference has it
    referrer: Page | None = None


@dataclass
class Notes:
    by_node: dict[Node, LinkedNote] = field(default_factory=dict)
    links: dict[Node, LinkedNote] = field(default_factory=dict)
    markers: set[Node] = field(default_factory=set)  # references and links back, which are never said

    def add(self, page: Page, node: Node) -> LinkedNote:
        return self.by_node.setdefault(node, LinkedNote(page, [node]))


class _Reference(NamedTuple):
    page: Page
    link: Node
    there: Page
    note: Node


def find(pages: Sequence[Page], follow: Follow) -> Notes:
    notes = Notes()
    links = []
    for page in pages:
        for node in page.root.find():
            found = kinds(node) if node.attributes else frozenset[str]()
            is_sign = node.tag not in BLOCKS and (REFERENCE in found or NOTE in found) and _is_marker(node)
            if is_sign or ("backlink" in found and node.size <= 2 * _MAX_MARKER):
                notes.markers.add(node)
            elif _is_labelled(node, found):
                notes.add(page, node)
            if node.tag == "a" and "#" in node.get("href") and "backlink" not in found:
                links.append((page, node))
    doubted = [each for page, link in links if (each := _follow(notes, page, link, follow))]
    _add_series(notes, doubted)
    for page, link in links:
        in_note = any(node in notes.by_node for node in link.lineage())
        if in_note and link not in notes.links and _is_link_back(page, link, notes, follow):
            notes.markers.add(link)
    _gather_paragraphs(notes)
    return notes


def _is_labelled(node: Node, found: frozenset[str]) -> bool:
    if node.tag in ("html", "body", "a") or not node.size:
        return False
    is_chapter = NOTE in found and node.tag in ("section", "article") and any(node.find(*HEADINGS))
    return "notes" in found or (NOTE in found and not is_chapter)  # an "Author's Note" is often typed as one


def _is_marker(node: Node) -> bool:
    return bool(_MARKER.fullmatch(_SIGN.sub("*", node.short_text())))


def _block(node: Node) -> Node:
    return next((each for each in node.lineage() if each.tag in BLOCKS), node)


def _opens(node: Node, block: Node) -> bool:
    """Whether nothing but a bracket stands before it."""
    return node.before - block.before <= 1


def _follow(notes: Notes, page: Page, link: Node, follow: Follow) -> _Reference | None:
    """Adds a link's note, or gives both back if only a series of such links could prove it one."""
    there, target = follow(page, link.get("href")) or (page, None)
    is_typed = REFERENCE in kinds(link) or link in notes.markers
    is_marker = _is_marker(link)
    if not is_typed and (not is_marker or _opens(link, _block(link))):
        return None
    wrappers = [each for each in link.lineage() if each.tag not in BLOCKS and each.tag and _is_marker(each)]
    is_raised = is_marker and any(page.styles.of(each).raised for each in (*wrappers, *link.find()))
    is_plain_to_see = is_typed or is_raised or (is_marker and bool(_SET_APART.fullmatch(link.text())))
    node = _note_at(target, notes) if target else None
    if node and node in link.lineage():
        node = None
    if node and node not in notes.by_node and not is_typed:
        back = (follow(there, each.get("href")) for each in node.find("a") if "#" in each.get("href"))
        is_mutual = any(each and each[1] and abs(each[1].before - link.before) <= 1 for each in back)
        # A raised "3" may only lead to the third paragraph, which would then be lost.
        if not (is_mutual or (is_plain_to_see and _bears(node, link.text()))):
            node = None
        elif not (is_mutual or is_raised):
            is_ahead = there is not page or node.offset > link.offset
            return _Reference(page, link, there, node) if is_ahead and link.text()[0] not in "(（" else None
    if node:
        note = notes.links[link] = notes.add(there, node)
        if note.referrer is None:
            note.referrer, note.label = page, link.text() if is_marker else ""
    if is_marker and (node or is_raised or is_typed):
        notes.markers.add(next((each for each in wrappers if page.styles.of(each).raised), link))
    return None


def _add_series(notes: Notes, references: list[_Reference]) -> None:
    """A list is one of notes if each of its items is referred to. "See [2]" may only point to a step."""
    targets = {each.note for each in references} | notes.by_node.keys()
    lists = {each.note.parent for each in references if each.note.tag == "li"}
    partial = {each for each in lists if each and not targets.issuperset(each.elements())}
    for page, link, there, node in references:
        if node.parent not in partial:
            note = notes.links[link] = notes.add(there, node)
            notes.markers.add(link)
            if note.referrer is None:
                note.referrer, note.label = page, link.text()


def _bears(note: Node, label: str) -> bool:
    """Whether a note opens with this label, or has a number of its own."""
    bare = label.strip("[]()（）〔〕【】［］{} ")
    first = next((item.text for item in note.walk() if not isinstance(item, Node) and item.text.strip()), "")
    opening = first.lstrip().lstrip("[(（〔【［{")
    is_labelled = bool(bare and re.match(rf"{re.escape(bare)}(?!\d)", opening))
    return note.tag in ("li", "aside") or not opening or is_labelled


def _note_at(target: Node, notes: Notes) -> Node | None:
    """The element that holds the note which a link leads to."""
    labelled = [each for each in target.lineage() if each in notes.by_node and "notes" not in kinds(each)]
    if labelled:
        return labelled[0]
    block = _block(target)
    if not _opens(target, block) or block.tag in ("html", "body", ""):
        return None
    for outer in block.lineage():
        if outer.before != block.before or outer.tag in ("ol", "ul", "table", "tbody"):
            break
        if outer.tag in ("li", "tr", "aside"):
            block = outer
            break
    return None if not block.size or block.count > _MAX_ELEMENTS or any(block.find(*HEADINGS)) else block


def _is_link_back(page: Page, link: Node, notes: Notes, follow: Follow) -> bool:
    _, target = follow(page, link.get("href")) or (page, None)
    if not target or link.size > _MAX_MARKER:
        return False
    to_reference = target in notes.links or any(each in notes.markers for each in target.lineage())
    is_worded = link.text().lower().strip("[]() ") in ("back", "return", "back to text", "返回")
    return to_reference or is_worded or (_is_marker(link) and _opens(link, _block(link)))


def _gather_paragraphs(notes: Notes) -> None:
    """Gives each note the paragraphs that follow it in a list of notes."""
    for parent in dict.fromkeys(node.parent for node in notes.by_node if node.parent):
        children = parent.elements()
        first = next((each for each in children if each.size and each.tag not in HEADINGS), parent)
        opening = notes.by_node.get(first)
        is_list = "notes" in kinds(parent) or bool(opening and opening.referrer not in (None, opening.page))
        last: LinkedNote | None = None
        for child in children:
            note = notes.by_node.get(child)
            if note and (note.referrer or not last or child.tag != "p"):
                last = note if note.referrer and child.tag in ("p", "dt") else None
            elif last and (child.tag == "dd" or note or (is_list and child.tag not in HEADINGS)):
                last.nodes.append(child)
                notes.by_node[child] = last
            else:
                last = None
