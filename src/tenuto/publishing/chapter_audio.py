"""Cuts a narration where its chapters begin, as it streams."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from tenuto.audio.samples import Floats
from tenuto.narration.timeline import Piece
from tenuto.script import Script

_NEARLY = 0.97  # of the longest length: from here on, the next sentence starts a new part


class ChapterAudio(NamedTuple):
    chapter: int  # its index in the script
    start: int  # samples into the narration
    blocks: Iterator[Floats]  # to be used up before the next part is taken


def spoken_chapters(script: Script) -> list[int]:
    """The indexes of those that have audio."""
    chapters = enumerate(script.chapters)
    return [index for index, each in chapters if any(paragraph.sentences for paragraph in each.paragraphs)]


def parts(
    pieces: Iterable[Piece], script: Script, longest_seconds: float = math.inf
) -> Iterator[ChapterAudio]:
    """A chapter longer than `longest_seconds` comes in several parts."""
    for (chapter, start), group in groupby(_labelled(pieces, script, longest_seconds), lambda each: each[0]):
        yield ChapterAudio(chapter, start, (block for _, block in group))


def _labelled(
    pieces: Iterable[Piece], script: Script, longest_seconds: float
) -> Iterator[tuple[tuple[int, int], Floats]]:
    openers = {
        id(sentence.units[0]): index
        for index, chapter in enumerate(script.chapters)
        for paragraph in chapter.paragraphs
        for sentence in paragraph.sentences
    }
    chapter, start, position = min(openers.values()), 0, 0
    last_sound = None
    for piece in pieces:
        cut = 0
        if piece.words:
            opened = openers.get(id(piece.words[0].unit))
            used = (position + len(piece.samples) - start) / piece.sample_rate / longest_seconds
            is_full = used > (1 if opened is None else _NEARLY)
            if last_sound is not None and (is_full or opened not in (None, chapter)):
                middle = round((last_sound + piece.words[0].start) / 2 * piece.sample_rate)
                cut = min(max(0, middle - position), len(piece.samples))
                yield (chapter, start), piece.samples[:cut]
                start = position + cut
            chapter, last_sound = chapter if opened is None else opened, piece.words[-1].end
        position += len(piece.samples)
        yield (chapter, start), piece.samples[cut:]
