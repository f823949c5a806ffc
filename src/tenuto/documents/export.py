"""Writes any Script as Markdown, with its marks as spans."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from tenuto.documents.markdown import front_matter
from tenuto.script import Mark, Paragraph, Place, Script, Span

_MARKUP = re.compile(r"[\\`*_\[\]{<|~]|&(?=#?\w+;)|#$|｛")
_OPENS_BLOCK = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=[-+#>=])")


def as_markdown(script: Script, asides: Mapping[int, Sequence[str]] | None = None) -> str:
    """It reads back with the same title, author, settings, chapters, paragraphs, scenes and marks.

    A cover, cue times and what was left out have no place in it. `asides` is more Markdown, by the number of
    paragraphs that come before it.
    """
    return "\n\n".join(_blocks(script, asides or {})) + "\n"


def as_paragraph(text: str) -> str:
    """Markdown in which one line of text is only text."""
    return _line(Paragraph(text))


def _blocks(script: Script, asides: Mapping[int, Sequence[str]]) -> Iterator[str]:
    fields = {name: getattr(script.about, name) for name in ("title", "author", "voice", "lexicon")}
    if any(fields.values()) or script.about.cast:
        yield front_matter.write({**fields, "cast": dict(script.about.cast)})
    yield from asides.get(0, ())
    written = 0
    if script.opening_pause is not None and not any(script.sentences()):  # or else it came from a span
        yield _line(Paragraph("", spans=(Span(0, 0, Mark(pause=script.opening_pause), Place(1, 1)),)))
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
            written += 1
            yield from asides.get(written, ())


def _line(paragraph: Paragraph) -> str:
    from tenuto.editing import Edit, insert_spans  # which reading a document does not need

    line = insert_spans(paragraph.text, (Edit(s.start, s.end, s.mark) for s in paragraph.spans), _escaped)
    opening = None if paragraph.heading else _OPENS_BLOCK.match(line)
    return f"{opening[0]}\\{line[opening.end() :]}" if opening else line


def _escaped(text: str) -> str:
    # A backslash escapes only ASCII.
    return _MARKUP.sub(lambda sign: f"\\{sign[0]}" if sign[0].isascii() else f"&#{ord(sign[0])};", text)
