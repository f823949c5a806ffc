"""Writes any Script as Markdown, with its marks as spans."""

import heapq
import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape

from tenuto.documents import front_matter
from tenuto.marks.values import written
from tenuto.script import Mark, Paragraph, Script, Span

_MARKUP = re.compile(r"[\\`*_\[\]{<|~]|&(?=#?\w+;)|#$|｛")
_OPENS_BLOCK = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=[-+#>=])")


def as_markdown(script: Script) -> str:
    """It reads back with the same title, author, chapters, paragraphs, scenes and marks.

    A cover, cue times and what was left out have no place in it.
    """
    return "\n\n".join(_blocks(script)) + "\n"


def _blocks(script: Script) -> Iterator[str]:
    about = {"title": script.about.title, "author": script.about.author}
    if fields := {name: text for name, text in about.items() if text}:
        yield front_matter.written(fields)
    if script.opening_pause is not None and not any(script.sentences()):  # or else it came from a span
        yield "[" + _closing(Mark(pause=script.opening_pause))
    for number, chapter in enumerate(script.chapters):
        first = chapter.paragraphs[:1]
        titled = any(each.heading and each.text == chapter.title for each in first)
        if not titled and (number or chapter.title or any(each.heading for each in chapter.paragraphs)):
            yield f"<!-- chapter: {escape(' '.join(chapter.title.split()), quote=False)} -->"
        for index, paragraph in enumerate(chapter.paragraphs):
            if paragraph.opens_scene:
                yield "* * *"
            hashes = "## " if titled and not index else "### " * paragraph.heading
            yield hashes + _line(paragraph)


def _line(paragraph: Paragraph) -> str:
    parts, done = [], 0
    for at, bracket in _brackets(paragraph.spans):
        parts += [_escaped(paragraph.text[done:at]), bracket]
        done = at
    line = "".join(parts) + _escaped(paragraph.text[done:])
    opening = None if paragraph.heading else _OPENS_BLOCK.match(line)
    return f"{opening[0]}\\{line[opening.end() :]}" if opening else line


def _brackets(spans: tuple[Span, ...]) -> Iterator[tuple[int, str]]:
    """In order, with their offsets. A span that crosses the end of another is cut in two there."""
    waiting = sorted((span.start, order, span.end, span.mark) for order, span in enumerate(spans))
    around: list[tuple[int, str]] = []
    while waiting:
        start, order, end, mark = heapq.heappop(waiting)
        while around and around[-1][0] <= start:
            yield around.pop()
        if around and end > around[-1][0]:
            heapq.heappush(waiting, (around[-1][0], order, end, mark))
            end, mark = around[-1][0], replace(mark, pause=None, contour=0.0, say=None, ipa=None, pinyin=None)
        yield start, "["
        around.append((end, _closing(mark)))
    yield from reversed(around)


def _closing(mark: Mark) -> str:
    return f"]{{{written(mark)}}}"


def _escaped(text: str) -> str:
    # A backslash escapes only ASCII.
    return _MARKUP.sub(lambda sign: f"\\{sign[0]}" if sign[0].isascii() else f"&#{ord(sign[0])};", text)
