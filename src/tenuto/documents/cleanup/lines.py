"""The lines of plain text as they look without their marks, so that marks do not change its layout."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tenuto.documents.source import Source
from tenuto.documents.text_runs import GAP, TextRun, is_wide

ROW = re.compile(r"\S(?:.*\S)?")  # a line that is not blank, trimmed
_BLOCK = re.compile(r"^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)*+", re.MULTILINE)
_RULE = re.compile(r"(?:[-*_=~#＊—–─━·•※☆★◆◇]\s*+){3,}+|[#⁂]")
_FINISHED = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St))(?<!\bMrs)[.!?:…。！？：][”’\"')）」』\]*_]*$|[”」』]$"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CUT = "\x00"  # stands for each character of a mark
_LEADING = re.compile(rf"[\s\x00{GAP}]*+")


@dataclass(frozen=True, slots=True)
class Line:
    text: str  # trimmed
    start: int  # from here to `end`, the source holds its marks too
    end: int
    first: int  # where `text` starts
    indent: str
    width: int
    finished: bool
    rule: bool
    in_span: bool  # a span runs on from the line above
    opens_page: bool


def blocks_of(source: Source) -> list[list[Line]]:
    """The runs of lines between blank lines. A line that holds only marks joins a neighbour."""
    blocks: list[list[Line]] = []
    waiting: int | None = None
    for match in _BLOCK.finditer(source.text):
        block: list[Line] = []
        for line in _lines(source, match[0], match.start()):
            if line.text:
                block.append(line if waiting is None else replace(line, start=waiting, in_span=False))
                waiting = None
            elif line.in_span and block and waiting is None:
                block[-1] = replace(block[-1], end=line.end)
            elif waiting is None:
                waiting = line.start
        blocks += [block] if block else []
    if waiting is not None and blocks:
        blocks[-1][-1] = replace(blocks[-1][-1], end=len(source.text))
    return blocks


def _lines(source: Source, block: str, offset: int) -> Iterator[Line]:
    unmarked = source.remove_marks([TextRun(block, offset)])
    parts, done = [], offset
    for piece in unmarked.pieces:
        parts += [_CUT * (piece.offset - done), piece.text]
        done = piece.offset + len(piece.text)
    bare = "".join(parts).ljust(len(block), _CUT)
    inside = bytearray(len(block))
    for span in unmarked.spans:
        inside[span.start - offset : span.end - offset] = b"\1" * (span.end - span.start)
    start, feeds = 0, source.form_feeds
    for raw in block.split("\n"):
        end = start + len(raw)
        text = bare[start:end].replace(_CUT, "").replace(GAP, "").strip()
        indent = raw[: len(raw) - len(raw.lstrip())]
        leading = _LEADING.match(bare, start, end)
        in_span = start > 0 and (bool(inside[start - 1]) or bare[start - 1] == _CUT)
        finished, width = is_finished(text), len(indent) + width_of(text)
        # A span around a row of stars makes it text, which is refused later as having nothing to say.
        rule = is_rule(text) and not any(inside[at] for at in range(start, end) if bare[at] != _CUT)
        first = offset + (leading.end() if leading else start)
        opens_page = bool(indent) and bisect_left(feeds, offset + start) < bisect_left(feeds, first)
        yield Line(
            text, offset + start, offset + end, first, indent, width, finished, rule, in_span, opens_page
        )
        start = end + 1


def is_rule(line: str) -> bool:
    """True of a row of stars or dashes."""
    return bool(_RULE.fullmatch(line))


def is_finished(line: str) -> bool:
    """Whether it could be the last line of a paragraph."""
    return bool(_FINISHED.search(line.rstrip(GAP)[-12:]))


def width_of(text: str) -> int:
    """In columns, where a Chinese character takes two."""
    return len(text) + (0 if text.isascii() else sum(map(is_wide, _NOT_ASCII.findall(text))))
