"""Directs books and subtitles, by way of Markdown, and keeps everything in them that Markdown cannot hold."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from tenuto import documents
from tenuto.documents import Document, subtitles
from tenuto.editing import Text, add_cue_marks
from tenuto.errors import InputError
from tenuto.script import Mark, Paragraph, Script, Span

Director = Callable[[Document], str]  # `direct`, with its instruction


def direct_script(script: Script, director: Director) -> Script:
    markdown = Document(documents.as_markdown(script), f"{script.source} as Markdown", markdown=True)
    marked = list(documents.parse(director(markdown), markdown=True).paragraphs())
    old = [paragraph for paragraph in script.paragraphs() if paragraph.text]
    if [each.text for each in marked] != [each.text for each in old]:
        raise InputError(
            f"{script.source}: it cannot be directed as it is; run `tenuto direct` and edit that"
        )
    twins = iter(marked)
    paragraphs = (_with_spans(each, next(twins)) if each.text else each for each in script.paragraphs())
    chapters = (replace(c, paragraphs=tuple(islice(paragraphs, len(c.paragraphs)))) for c in script.chapters)
    return replace(script, chapters=tuple(chapters), opening_pause=None)


def _with_spans(paragraph: Paragraph, twin: Paragraph) -> Paragraph:
    old = {_key(span): span for span in paragraph.spans}
    spans = (old.get(_key(s)) or replace(s, place=paragraph.origin.place(s.start)) for s in twin.spans)
    return replace(paragraph, spans=tuple(spans))


def _key(span: Span) -> tuple[int, int, Mark]:
    return span.start, span.end, span.mark


def direct_subtitles(text: str, read: Callable[[str], Script], director: Director) -> str:
    """The file with spans added, and otherwise unchanged. Of two languages, one may lack the words named."""
    script = read(text)
    versions = {
        id(each): each for each in (script, *(subtitles.in_language(script, x) for x in ("en", "zh")))
    }
    changes: list[tuple[Paragraph, Paragraph]] = []
    errors = []
    for version in versions.values():
        try:
            changes += zip(version.paragraphs(), direct_script(version, director).paragraphs(), strict=True)
        except InputError as error:
            errors.append(error)
    if len(errors) == len(versions):
        raise errors[0]
    return add_cue_marks(text, lambda source: Text(read(source)), Text(script), changes)
