"""The XML of a read-along EPUB 3. A chapter's sentences are numbered from 1, in its page and its overlay alike."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise

from tenuto.audio.tags import NOT_TEXT, SYNTHETIC, Tags, image_kind, one_line
from tenuto.publishing.titles import chapter_title
from tenuto.script import Chapter, Language, Paragraph, Script

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_OPS = 'xmlns:epub="http://www.idpf.org/2007/ops"'
_ACTIVE = "-epub-media-overlay-active"
_MODIFIED = "2000-01-01T00:00:00Z"  # required, and fixed so that the same book gives the same bytes
_STYLE = f"""body {{ line-height: 1.5; }}
hr {{ width: 20%; margin: 1.5em auto; }}
.{_ACTIVE} {{ background-color: #ffe9a8; color: #000; }}
"""
_CONTAINER = f"""{_XML}<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container" version="1.0">
<rootfiles><rootfile full-path="EPUB/package.opf" media-type="application/oebps-package+xml"/></rootfiles>
</container>
"""


def name(chapter: int, suffix: str) -> str:
    return f"chapter{chapter + 1}.{suffix}"


def page(chapter: Chapter, language: Language) -> str:
    numbers, lines = count(1), []
    for index, paragraph in enumerate(chapter.paragraphs):
        if paragraph.opens_scene and index:
            lines.append("<hr/>")
        tag = "p" if not paragraph.heading else "h2" if index else "h1"
        lines.append(f"<{tag}>{''.join(_marked_up(paragraph, language, numbers))}</{tag}>")
    return _document(chapter_title(chapter), language, lines)


def overlay(chapter: int, edges_ms: Sequence[int]) -> str:
    text, audio = name(chapter, "xhtml"), name(chapter, "mp3")
    clips = "".join(
        f'<par><text src="{text}#s{number}"/>'
        f'<audio src="{audio}" clipBegin="{_clock(begin)}" clipEnd="{_clock(end)}"/></par>\n'
        for number, (begin, end) in enumerate(pairwise(edges_ms), 1)
    )
    root = f'<smil xmlns="http://www.w3.org/ns/SMIL" {_OPS} version="3.0">'
    return f"{_XML}{root}<body>\n{clips}</body></smil>\n"


def frame(
    script: Script, language: Language, tags: Tags, identifier: str, durations_ms: Mapping[int, int]
) -> dict[str, str | bytes]:
    """Every file but the chapters' own, by name. Chapters with no duration have no audio."""
    links = [
        f'<li><a href="{name(index, "xhtml")}">{_escaped(chapter_title(chapter))}</a></li>'
        for index, chapter in enumerate(script.chapters)
    ]
    files: dict[str, str | bytes] = {
        "META-INF/container.xml": _CONTAINER,
        "EPUB/package.opf": _package(len(script.chapters), language, tags, identifier, durations_ms),
        "EPUB/nav.xhtml": _document(
            tags.title, language, ['<nav epub:type="toc"><ol>', *links, "</ol></nav>"]
        ),
        "EPUB/style.css": _STYLE,
    }
    return files | ({f"EPUB/cover.{image_kind(tags.cover)}": tags.cover} if tags.cover else {})


def _package(
    chapters: int, language: Language, tags: Tags, identifier: str, durations_ms: Mapping[int, int]
) -> str:
    metadata = [
        f'<dc:identifier id="id">{identifier}</dc:identifier>',
        f"<dc:title>{_escaped(tags.title)}</dc:title>",
        f"<dc:language>{language}</dc:language>",
        f"<dc:description>{SYNTHETIC}</dc:description>",
        f'<meta property="dcterms:modified">{_MODIFIED}</meta>',
        f'<meta property="media:narrator">{SYNTHETIC}</meta>',
        f'<meta property="media:active-class">{_ACTIVE}</meta>',
        f'<meta property="media:duration">{_clock(sum(durations_ms.values()))}</meta>',
    ]
    items = [
        _item("nav", "nav.xhtml", "application/xhtml+xml", ' properties="nav"'),
        _item("style", "style.css", "text/css"),
    ]
    if tags.software:
        metadata.append(f'<meta name="generator" content="{tags.software}"/>')
    if tags.author:
        metadata.append(f"<dc:creator>{_escaped(tags.author)}</dc:creator>")
    if narrator := _escaped(one_line(tags.narrator)):
        metadata.append(f'<dc:contributor id="narrator">{narrator}</dc:contributor>')
        metadata.append('<meta refines="#narrator" property="role" scheme="marc:relators">nrt</meta>')
    if series := _escaped(one_line(tags.series)):
        metadata.append(f'<meta property="belongs-to-collection" id="series">{series}</meta>')
        metadata.append('<meta refines="#series" property="collection-type">series</meta>')
        if part := _escaped(one_line(tags.series_part)):
            metadata.append(f'<meta refines="#series" property="group-position">{part}</meta>')
    if kind := image_kind(tags.cover):
        metadata.append('<meta name="cover" content="cover"/>')  # for EPUB 2 readers
        items.append(_item("cover", f"cover.{kind}", f"image/{kind}", ' properties="cover-image"'))
    for index in range(chapters):
        link = f' media-overlay="overlay{index}"' if index in durations_ms else ""
        items.append(_item(f"page{index}", name(index, "xhtml"), "application/xhtml+xml", link))
    for index, duration in durations_ms.items():
        metadata.append(
            f'<meta property="media:duration" refines="#overlay{index}">{_clock(duration)}</meta>'
        )
        items.append(_item(f"overlay{index}", name(index, "smil"), "application/smil+xml"))
        items.append(_item(f"audio{index}", name(index, "mp3"), "audio/mpeg"))
    lines = [
        f'{_XML}<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="id">',
        *('<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">', *metadata, "</metadata>"),
        *("<manifest>", *items, "</manifest>"),
        *("<spine>", *(f'<itemref idref="page{index}"/>' for index in range(chapters)), "</spine>"),
        "</package>\n",
    ]
    return "\n".join(lines)


def _item(identifier: str, href: str, media_type: str, more: str = "") -> str:
    return f'<item id="{identifier}" href="{href}" media-type="{media_type}"{more}/>'


def _document(title: str, language: Language, lines: Sequence[str]) -> str:
    root = f'<html xmlns="http://www.w3.org/1999/xhtml" {_OPS} {_language(language)}>'
    head = f'<head><title>{_escaped(title)}</title><link rel="stylesheet" href="style.css"/></head>'
    return "\n".join([f"{_XML}<!DOCTYPE html>", root, head, "<body>", *lines, "</body>", "</html>\n"])


def _marked_up(paragraph: Paragraph, language: Language, numbers: Iterator[int]) -> Iterator[str]:
    """All of its text, spoken or not, with what is emphasised in italics."""
    text = paragraph.text
    stressed = bytearray(len(text))
    for span in paragraph.spans:
        if span.mark.emphasis > 0:
            stressed[span.start : span.end] = b"\1" * (span.end - span.start)

    def between(start: int, end: int) -> Iterator[str]:
        for run in re.finditer(rb"\x00+|(\x01+)", stressed[start:end]):
            words = _escaped(text[start + run.start() : start + run.end()])
            yield f"<em>{words}</em>" if run[1] else words

    done = 0
    for sentence in paragraph.sentences:
        yield from between(done, sentence.offset)
        done = sentence.offset + len(sentence.text)
        other = "" if sentence.language == language else f" {_language(sentence.language)}"
        yield f'<span id="s{next(numbers)}"{other}>{"".join(between(sentence.offset, done))}</span>'
    yield from between(done, len(text))


def _language(language: Language) -> str:
    return f'lang="{language}" xml:lang="{language}"'


def _escaped(text: str) -> str:
    return html.escape(NOT_TEXT.sub(" ", text), quote=False)


def _clock(milliseconds: int) -> str:
    seconds, fraction = divmod(milliseconds, 1000)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction:03}"
