"""Takes spans and markers out of the pieces of a paragraph. Every offset that comes out is the source's."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from tenuto.documents.text_runs import TextRun, is_wide
from tenuto.marks import markers, spans
from tenuto.script import Mark


class Found(NamedTuple):
    start: int
    end: int
    mark: Mark
    at: int  # where the mark is written


@dataclass
class Unmarked:
    pieces: list[TextRun]
    spans: list[Found] = field(default_factory=list)
    prompts: list[Found] = field(default_factory=list)  # rates, each lasting until the next


def holds_mark(pieces: Iterable[TextRun]) -> bool:
    """Whether a paragraph of a book is to be searched for spans."""
    return bool(spans.CERTAIN.search("".join(" " if piece.literal else piece.text for piece in pieces)))


def without_marks(title: str) -> str:
    pieces = [TextRun(title, 0)]
    with suppress(spans.MarkError):  # the heading's own paragraph reports it, with its place
        if holds_mark(pieces):
            return "".join(piece.text for piece in take_marks(pieces, with_markers=False).pieces).strip()
    return title


def take_marks(pieces: Iterable[TextRun], *, with_markers: bool) -> Unmarked:
    """Raises MarkError with an offset in the source."""
    result = Unmarked([piece for piece in pieces if piece.text])
    steps = [_take_spans] if spans.may_hold("".join(piece.text for piece in result.pieces)) else []
    for take in [*steps, _take_markers] if with_markers else steps:
        joined = _Joined(result.pieces)
        try:
            result.pieces = list(joined.without(take(joined, result)))
        except spans.MarkError as error:
            raise spans.MarkError(joined.source(error.offset), str(error)) from None
    return result


class _Cut(NamedTuple):
    start: int
    end: int
    leaves: str = ""


class _Joined:
    """Pieces as one string, in which code and escaped characters cannot be taken for marks."""

    def __init__(self, pieces: list[TextRun]) -> None:
        self._pieces = pieces
        self._starts = [0, *accumulate(len(piece.text) for piece in pieces)]
        self.text = "".join(map(_masked, pieces))

    def source(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        return self._pieces[index].offset + offset - self._starts[index]

    def without(self, cuts: list[_Cut]) -> Iterator[TextRun]:
        done = 0
        for cut in sorted(cuts):
            yield from self._between(done, cut.start)
            if cut.leaves:
                yield TextRun(cut.leaves, self.source(cut.start))
            done = cut.end
        yield from self._between(done, len(self.text))

    def _between(self, start: int, end: int) -> Iterator[TextRun]:
        while start < end:
            index = bisect_right(self._starts, start) - 1
            piece, skipped = self._pieces[index], start - self._starts[index]
            text = piece.text[skipped : skipped + end - start]
            yield TextRun(text, piece.offset + skipped, piece.literal)
            start += len(text)


def _masked(piece: TextRun) -> str:
    if piece.literal:
        return "".join(
            sign if sign.isalnum() or sign.isspace() else spans.LITERAL_BRACKETS.get(sign, spans.LITERAL)
            for sign in piece.text
        )
    # Markup stood before this brace, as in "*[sic]*{a, b}", so it does not follow its bracket.
    return spans.LITERAL + piece.text[1:] if piece.text[0] in "{｛" else piece.text


def _take_spans(joined: _Joined, result: Unmarked) -> list[_Cut]:
    cuts = []
    for opening, closing, end, mark in spans.find(joined.text):
        cuts += [_Cut(opening, opening + 1), _Cut(closing, end)]
        result.spans.append(
            Found(joined.source(opening), joined.source(end - 1), mark, joined.source(closing + 1))
        )
    return cuts


def _take_markers(joined: _Joined, result: Unmarked) -> list[_Cut]:
    cuts = []
    text = joined.text
    for start, end, mark, target in markers.find(text):
        at = joined.source(start)
        if target is None:
            result.prompts.append(Found(at, at, mark, at))
            cuts.append(_Cut(start, end))
            continue
        # One character is enough: a span takes the whole of any word that it touches.
        letter = joined.source(target)
        result.spans.append(Found(letter if mark.pause is None else letter + 1, letter + 1, mark, at))
        # "yes‚no" is still two words.
        following = text[end : end + 8].lstrip("".join(markers.BEFORE))[:1]
        parts = target < start and following.isalnum() and not (is_wide(following) or is_wide(text[target]))
        cuts.append(_Cut(start, end, " " if parts else ""))
    return cuts
