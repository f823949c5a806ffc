"""Finds the header and the licence that Project Gutenberg puts around a book, in any format."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count, islice, pairwise
from typing import NamedTuple

from tenuto.script import About, LeftOut, Script

REASON = "Project Gutenberg boilerplate"

_START = re.compile(
    r"\*{3} ?START OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG|\*END\*? ?THE SMALL PRINT", re.I
)
_END = re.compile(r"\*{3} ?END OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG", re.I)
_FAREWELL = re.compile(r"End of (?:th(?:e|is) )?Project Gutenberg(?:['’]s| E-?(?:book|text))", re.I)
_HEADER = re.compile(r"\W*(?:The )?Project Gutenberg(?:['’]s| E-?(?:book|text))", re.I)
_CREDIT = re.compile(
    r"(?:This (?:e-?text|e-?book|file) was )?(?:Produced|Prepared|Transcribed|E-?text prepared) (?:by|from) ",
    re.I,
)
_FIELD = re.compile(r"\b(Title|Author) ?: *(.+?)(?= [A-Z][a-z]+(?: [A-Za-z]+)?: |$)")
_LICENCE_WORD = re.compile(
    r"gutenberg|\be-?(?:book|text)s?\b|\blicen[cs]e|\belectronic works?\b|\bcopyright|\bdonations?\b"
    r"|^(?:Title|Author|Release date|Language) ?:",
    re.I,
)
_LAST_WORDS = re.compile(r"\bnew eBooks\.$|^\*{3} ?END: FULL LICENSE", re.I)
_MAX_HEADER = 600  # lines; the oldest books open with the whole licence
_REACH = 2000  # characters; no licence goes on for longer without one of its words


class Frame(NamedTuple):
    boilerplate: list[range]  # indexes of the texts, in order and apart
    about: About  # of the first book


def find(texts: Sequence[str], *, lines: bool = False) -> Frame:
    """`texts` are paragraphs in order, or with `lines` lines, the blank ones included.

    They may hold several books, and other text before, between or after them.
    """
    texts = [text.strip() for text in texts]

    def after(at: int, stop: int) -> int:
        """The end of the paragraph that holds `at`."""
        while lines and at + 1 < stop and texts[at + 1] and not texts[at].endswith("*"):
            at += 1
        return at + 1

    found: list[range] = []
    fields: dict[str, str] = {}
    markers = [at for at, text in enumerate(texts) if "*" in text and _START.search(text)]
    done = 0
    for marker, following in pairwise([-1, *markers, len(texts)]):
        above = range(max(done, marker - _MAX_HEADER), marker + 1)
        header = next((at for at in above if _HEADER.match(texts[at])), None)
        if opens := marker >= done and (header is not None or bool(_START.match(texts[marker]))):
            start = _last_of_licence(texts, above[::-1]) if header is None else header
            done = after(marker, following)
            fields = fields or dict(each for text in texts[start:done][::-1] for each in _FIELD.findall(text))
            first = next((at for at in range(done, following) if texts[at]), None)
            if first is not None and _CREDIT.match(texts[first]):
                done = after(first, following)
            found.append(range(start, done))
        body = range(done, following)
        ends = (at for at in body if _END.match(texts[at]) or (opens and _FAREWELL.match(texts[at])))
        if (end := next(ends, None)) is not None:
            last = _last_of_licence(texts, range(end, following))
            done = last + 1 if _LAST_WORDS.search(texts[last]) else after(last, following)
            found.append(range(end, done))
    return Frame(found, About(fields.get("Title", ""), fields.get("Author", "")))


def _last_of_licence(texts: Sequence[str], indexes: range) -> int:
    """How far the small print goes on from a marker, at the first of `indexes`."""
    last, since = indexes[0], 0
    for at in indexes:
        if _LAST_WORDS.search(texts[at]) and indexes.step > 0:
            return at
        last, since = (at, 0) if _LICENCE_WORD.search(texts[at]) else (last, since + len(texts[at]))
        if since > _REACH:
            break
    return last


def strip_boilerplate(script: Script) -> Script:
    """The script with the boilerplate moved to `left_out`, and with any title or author that it lacked."""
    paragraphs = list(script.paragraphs())
    boilerplate, about = find([paragraph.text for paragraph in paragraphs])
    passed = {
        at: LeftOut(paragraphs[at].text, REASON, paragraphs[at].origin.place(0)) for at in chain(*boilerplate)
    }
    numbered = enumerate(paragraphs)
    chapters = []
    for chapter in script.chapters:
        own = list(islice(numbered, len(chapter.paragraphs)))
        if kept := tuple(paragraph for at, paragraph in own if at not in passed):
            title = "" if _HEADER.match(chapter.title) and own[0][0] in passed else chapter.title
            chapters.append(replace(chapter, title=title, paragraphs=kept))
    header = next(at for at in count() if at not in passed)
    items, known = list(passed.values()), script.about
    return replace(
        script,
        chapters=tuple(chapters),
        about=replace(known, title=known.title or about.title, author=known.author or about.author),
        left_out=(*items[:header], *script.left_out, *items[header:]),
    )
