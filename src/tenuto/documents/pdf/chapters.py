"""Finds which paragraphs of a PDF are headings, and which open chapters."""

from bisect import bisect_left
from collections import Counter

from tenuto.documents.cleanup.lines import is_finished
from tenuto.documents.headings import dividing_level, is_heading, is_label, is_part, label_of, title_key
from tenuto.documents.pdf.page_model import Bookmark, PdfLine


def is_title(lines: list[PdfLine], body_size: float) -> bool:
    text = _text(lines)
    if len(text) > 200:
        return False
    bold = len(lines) == 1 and lines[0].bold and not is_finished(text)
    return lines[0].size > 1.15 * body_size or bold or (len(lines) == 1 and is_heading(text))


def from_bookmarks(paragraphs: list[list[PdfLine]], bookmarks: list[Bookmark]) -> dict[int, str]:
    """Each chapter's title, by the index of its first paragraph."""
    pages = [lines[0].page for lines in paragraphs]
    titles: dict[int, str] = {}
    for bookmark in _chapter_marks(bookmarks):
        first, stop = bisect_left(pages, bookmark.page), bisect_left(pages, bookmark.page + 1)
        own = range(first, stop)
        below = [at for at in own if bookmark.y is None or paragraphs[at][0].y >= bookmark.y - 1]
        named = (at for at in (*below, *own) if title_key(_text(paragraphs[at])) == title_key(bookmark.title))
        at = next(named, below[0] if below else stop)
        # A bookmark may point at the title under the chapter's number.
        if at - 1 in own and at - 1 not in titles and is_label(_text(paragraphs[at - 1])):
            at -= 1
        if at < len(paragraphs):
            titles[at] = bookmark.title
    return titles


def _chapter_marks(bookmarks: list[Bookmark]) -> list[Bookmark]:
    """The highest level that divides the book, and the chapters inside its parts."""
    level = dividing_level((bookmark.level for bookmark in bookmarks), default=0)
    parents: dict[int, str] = {}
    chosen = []
    for bookmark in bookmarks:
        parents[bookmark.level] = bookmark.title
        if (
            bookmark.level <= level
            or is_heading(bookmark.title)
            or is_part(parents.get(bookmark.level - 1, ""))
        ):
            chosen.append(bookmark)
    return chosen


def from_headings(paragraphs: list[list[PdfLine]], body_size: float) -> set[int]:
    """Those that say they are chapters, and those in the largest type that comes more than once."""
    titles = {at: lines for at, lines in enumerate(paragraphs) if is_title(lines, body_size)}
    named = {at for at, lines in titles.items() if is_heading(_text(lines))}
    numbered = Counter(titles[at][0].size for at in named if label_of(_text(titles[at])))
    sizes = numbered or Counter(lines[0].size for lines in titles.values())
    least = max((size for size, count in sizes.items() if count > 1), default=float("inf"))
    if not named and not float("inf") > least > 1.15 * body_size:  # then those at the head of a page
        heads = {at for at in titles if not at or paragraphs[at - 1][-1].page < titles[at][0].page}
        return heads if len(heads) > max(1, len(titles) / 2) else set()
    return named | {at for at, lines in titles.items() if lines[0].size >= least > 1.15 * body_size}


def _text(lines: list[PdfLine]) -> str:
    return " ".join(line.text for line in lines)
