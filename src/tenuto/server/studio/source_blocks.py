"""Cuts a document into blocks that can be read apart, so that an edit costs the same in a book as in a note."""

import re
from bisect import bisect_right
from dataclasses import asdict, dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from tenuto import documents, language
from tenuto.documents.markdown import reader as markdown
from tenuto.documents.source import Source
from tenuto.errors import InputError
from tenuto.runtime.text_files import check_text
from tenuto.script import Script
from tenuto.server.studio.passage import Whole, keep_paragraphs, line_of, with_context
from tenuto.server.studio.settings import settings_of

_NOTE = re.compile(r"^ {0,3}(\[\^[^\s\]]{1,99}\]:)", re.MULTILINE)
_CHAPTER = re.compile(r" *<!-- *chapter:")
_TITLE = 200  # characters


@dataclass(frozen=True)
class SourceBlock:
    """A paragraph, heading, list, quotation or table, with whatever silent markup follows it."""

    text: str
    title: str | None  # of the chapter that it opens
    size: int  # in bytes, which count English and Chinese about equally


@dataclass(frozen=True)
class Split:
    blocks: list[SourceBlock]  # at least one; joined, they are the text
    whole: Whole


def split(text: str, context: str = "") -> Split:
    """`context` is the whole document's, if this is only a part."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    script = keep_paragraphs(
        tolerant(with_context(text, context)), lambda paragraph: line_of(paragraph) < len(lines)
    )
    said = [line_of(paragraph) for paragraph in script.paragraphs()]
    env: dict[str, dict[str, dict[str, list[int]]]] = {}
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text, env)
    tops = [(token.map[0], token) for token in tokens if token.map and not token.level]
    starts = [line for line, _ in tops]

    def top_of(line: int) -> int:
        return max(bisect_right(starts, line) - 1, 0)

    speaking = sorted({top_of(line) for line in said})
    cuts = {speaking[0]: 0} if speaking else {}
    for above, top in pairwise(speaking):
        # A comment that opens a chapter goes with what follows it.
        comments = (at for at in range(top - 1, above, -1) if _CHAPTER.match(tops[at][1].content))
        cuts[top] = starts[next(comments, top)]
    titles = {
        cuts[top_of(line_of(each.paragraphs[0]))]: each.title[:_TITLE] for each in script.chapters[::-1]
    }
    edges = [*(cuts.values() or [0]), len(lines)]
    texts = ["\n".join(lines[start:stop]) + "\n" * (stop < len(lines)) for start, stop in pairwise(edges)]
    blocks = [
        SourceBlock(each, titles.get(at), len(each.encode())) for at, each in zip(edges, texts, strict=False)
    ]

    # Which headings open chapters depends on the highest level that there is.
    levels = [int(tops[top][1].tag[1]) for top in speaking if tops and tops[top][1].type == "heading_open"]
    levels += [2] * any(_CHAPTER.match(token.content) for _, token in tops)
    far = ["\n".join(lines[slice(*each["map"])]).strip() for each in env.get("references", {}).values()]
    far += [f"{label} Note" for label in _NOTE.findall(text)]
    far += [f"{'#' * min(levels)} Chapter"] if levels else []
    context = "\n\n".join(dict.fromkeys(filter(None, [*context.split("\n\n"), *far])))
    return Split(
        blocks, Whole(**asdict(settings_of(text)), language=language.detect(script), context=context)
    )


def tolerant(text: str) -> Script:
    """A wrong mark is reported by its own block, and must not keep the others from opening."""
    check_text(text, "the text")
    try:
        return documents.parse(text, markdown=True)
    except InputError:
        return markdown.read(Source(text), with_notes=False)
