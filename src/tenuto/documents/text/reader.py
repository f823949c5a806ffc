"""Plain text as books come in it: with a licence, page numbers, notes and a list of contents."""

from collections.abc import Iterator

from tenuto.documents.cleanup import contents, footnotes, gutenberg
from tenuto.documents.cleanup.lines import ROW
from tenuto.documents.source import Cut, Source
from tenuto.documents.text import page_breaks, paragraphs
from tenuto.script import About, Script


def read(source: Source, with_notes: bool) -> Script:
    about = _pass_over_boilerplate(source)
    source.pass_over(pages := page_breaks.cuts(source))
    with_asides = source.text
    asides = footnotes.in_plain_text(source.text, with_notes)
    source.pass_over(asides.cuts)
    source.pass_over(list(_contents(source.text)))
    breaks = [
        *source.form_feeds,
        *(cut.start for cut in pages + asides.cuts if source.text[cut.start] == " "),
    ]
    source.close_up(page_breaks.bridges(source.text, breaks))
    chapters = paragraphs.read(
        source, [(note, with_asides[note.start : note.end]) for note in asides.queue()]
    )
    return Script(chapters, source.name, about=about, left_out=source.left_out())


def _pass_over_boilerplate(source: Source) -> About:
    boilerplate, about = gutenberg.find(source.text.split("\n"), lines=True)
    edges = [*source.line_starts, len(source.text)]
    source.pass_over([Cut(edges[each.start], edges[each.stop], gutenberg.REASON) for each in boilerplate])
    return about


def _contents(text: str) -> Iterator[Cut]:
    rows = list(ROW.finditer(text))
    for found in contents.find([row[0] for row in rows]):
        yield Cut(rows[found.start].start(), rows[found[-1]].end(), contents.REASON)
