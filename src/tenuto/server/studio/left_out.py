"""What is not spoken, and how it is put back.

When a file is turned into Markdown, each thing that its reader left out becomes a comment at its place.
So it survives any edit, is in the download, and can be put back long after the file itself is gone.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from tenuto import documents
from tenuto.documents.cleanup.footnotes import NOTE, REFERENCE
from tenuto.documents.export import as_paragraph
from tenuto.errors import InputError
from tenuto.language.detection import HAN
from tenuto.script import BAD_END, LeftOut, Place, Script
from tenuto.server.studio.book import Book
from tenuto.server.studio.comments import comment_for, unwrapped
from tenuto.server.studio.passage import line_of
from tenuto.server.studio.views import Json

_NOTE = re.compile(r"(?P<label>\[\^[^\s\]]+\]): ?(?P<body>.*)|\^\[(?P<inline>.*)\]")
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}][^\s{HAN}]*")
_MAX_SHOWN = 600  # characters of an item


def comments_for(script: Script, with_notes: Callable[[], Script]) -> dict[int, list[str]]:
    """By the number of paragraphs before them. `with_notes` reads the same file again, notes included."""
    items = [each for each in script.left_out if each.reason != BAD_END]
    notes = _notes(script, with_notes()) if any(each.reason == NOTE for each in items) else []
    comments = defaultdict(list)
    for item, count in zip(items, _counts_before(script, items), strict=True):
        if not (notes and item.reason == NOTE):
            comments[count].append(comment_for(item.reason, item.text))
    for count, text in notes:
        comments[count].append(comment_for(NOTE, text))
    return comments


def _notes(script: Script, noted: Script) -> list[tuple[int, str]]:
    """Each note after the paragraph that refers to it, or none if notes change more than that."""
    texts, count, notes = [each.text for each in script.paragraphs()], 0, []
    for paragraph in noted.paragraphs():
        if texts[count : count + 1] == [paragraph.text]:
            count += 1
        else:
            notes.append((count, paragraph.text))
    is_all = all(each.reason != NOTE for each in noted.left_out)
    return notes if is_all and count == len(texts) else []


def _counts_before(script: Script, items: list[LeftOut]) -> Iterator[int]:
    parts: dict[str, list[tuple[Place, int]]] = defaultdict(list)
    for count, paragraph in enumerate(script.paragraphs()):
        parts[_part(place := paragraph.origin.place(0))].append((place, count))
    total = sum(map(len, parts.values()))
    last = max((at for at, item in enumerate(items) if _part(item.place) in parts), default=len(items))
    between = 0  # for a file of which nothing is spoken: after the file that came before it
    for at, item in enumerate(items):
        if own := parts.get(_part(item.place)):
            before = bisect_right(own, item.place, key=lambda each: each[0])
            between = own[-1][1] + 1
            yield own[before - 1][1] + 1 if before else own[0][1]
        else:
            yield total if at > last or item.reason == NOTE else between


def _part(place: Place) -> str:
    """The file of a book that it is in."""
    return getattr(place, "part", "") if getattr(place, "has_lines", True) else ""


class _Item(NamedTuple):
    left_out: LeftOut
    block: int
    anchor: int  # the line that refers to it, or else its own; counted from 0
    reason: str
    text: str
    markdown: str  # what would speak it; empty if it is only markup


def listing(book: Book, script: Script) -> list[Json]:
    return [
        {
            "block": x.block,
            "reason": x.reason,
            "text": x.text[:_MAX_SHOWN],
            "words": len(_WORD.findall(x.text)),
            "sayable": bool(x.markdown),
        }
        for x in _items(book, script)
    ]


def put_back(book: Book, script: Script, chosen: Collection[int]) -> dict[int, str]:
    """The new text of each block that changes. `chosen` counts the items of `listing`."""
    texts = dict(enumerate(book.texts))
    added: dict[int, list[str]] = defaultdict(list)
    items = [each for at, each in enumerate(_items(book, script)) if at in chosen and each.markdown]
    for item in reversed(items):  # so that the places of the others still hold
        place, text = item.left_out.place, texts[item.block]
        lines = text.split("\n")[: place.line - 1 - book.first_lines[item.block]]
        start = sum(len(line) + 1 for line in lines) + place.column - 1
        if item.left_out.reason == "comment":
            end = text.index("-->" if text.startswith("<!--", start) else ">", start)
            texts[item.block] = text[:start] + item.markdown + text[text.index(">", end) + 1 :]
        elif text.endswith("~~", 0, start):
            texts[item.block] = text[: start - 2] + text[start:].replace("~~", "", 1)
        else:
            added[book.block_at(item.anchor)].insert(0, item.markdown)
    for block, paragraphs in added.items():
        texts[block] = "\n\n".join([texts[block].rstrip("\n"), *paragraphs, ""])
    return {block: text for block, text in texts.items() if text != book.texts[block]}


def _items(book: Book, script: Script) -> list[_Item]:
    references = {x.text: x.place.line - 1 for x in reversed(script.left_out) if x.reason == REFERENCE}
    items = []
    for each in (x for x in script.left_out if x.reason != "front matter"):
        reason, text = unwrapped(each)
        line = anchor = each.place.line - 1
        markdown = as_paragraph(text) if each.reason in ("comment", "deleted text") else ""
        if each.reason == NOTE and (note := _NOTE.fullmatch(text)):
            markdown, anchor = note["body"] or note["inline"] or "", references.get(note["label"], line)
        items.append(_Item(each, book.block_at(line), anchor, reason, text, markdown))
    back = set(_already_back(items, script))
    return [each for at, each in enumerate(items) if at not in back]


def _already_back(items: Sequence[_Item], script: Script) -> Iterator[int]:
    """A note that is put back keeps its definition, so it is known by the paragraph that speaks it.

    Many notes say "Ibid.", so a paragraph stands for only one: the last that was referred to before it.
    """
    waiting = defaultdict(list)
    for at, item in sorted(enumerate(items), key=lambda each: (each[1].anchor, -each[0])):
        if item.markdown and item.left_out.reason != "comment":
            waiting[_first_paragraph(item.markdown)].append(at)
    for paragraph in script.paragraphs():
        alike = waiting.get(paragraph.text, [])
        if before := bisect_left(alike, line_of(paragraph), key=lambda at: items[at].anchor):
            yield alike.pop(before - 1)


def _first_paragraph(markdown: str) -> str:
    try:
        return next(documents.parse(markdown, markdown=True).paragraphs()).text
    except InputError:
        return ""
