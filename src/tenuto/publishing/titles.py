"""What a book and its chapters are called, when they do not say."""

import logging
import textwrap
from bisect import bisect_right
from dataclasses import replace
from pathlib import Path

from tenuto.audio.tags import Tags, one_line
from tenuto.publishing import covers
from tenuto.publishing.output import Output
from tenuto.script import Chapter, Script
from tenuto.timings import ChapterTiming, Timings


def book_tags(script: Script, output: Output) -> Tags:
    """A library lists books by title, so a book always gets one. Other audio has only what it was given."""
    about = script.about
    title = one_line(about.title if output.title is None else output.title)
    if output.is_book and script.chapters and not title:
        source = Path(script.source)
        title = one_line(source.stem if source.suffix else "") or chapter_title(script.chapters[0])
    author = one_line(about.author if output.author is None else output.author)
    tags = Tags(title, author, album=title, cover=output.cover or _own_cover(script, output))
    return replace(tags, narrator=output.narrator, series=output.series, series_part=output.series_part)


def _own_cover(script: Script, output: Output) -> bytes:
    if not script.about.cover or output.format not in ("m4b", "m4a", "mp3", "epub"):
        return b""
    if not (cover := covers.usable(script.about.cover)):
        message = "tenuto: %s: its cover cannot be read, and is left out; give another with --cover"
        logging.getLogger("tenuto").warning(message, script.source)
    return cover


def chapter_title(chapter: Chapter) -> str:
    """Its opening words, if it has none."""
    texts = (one_line(paragraph.text) for paragraph in chapter.paragraphs)
    return one_line(chapter.title) or _opening(next(filter(None, texts), ""))


def titled_chapters(timings: Timings) -> list[ChapterTiming]:
    def opening(chapter: ChapterTiming) -> str:
        first = bisect_right(timings.sentences, chapter.start, key=lambda sentence: sentence.end)
        return _opening(one_line(timings.sentences[first].text))

    return [replace(each, title=one_line(each.title) or opening(each)) for each in timings.chapters]


def _opening(text: str) -> str:
    lines = textwrap.wrap(text, 40)
    return lines[0] if len(lines) == 1 else "".join([*lines[:1], "…"])
