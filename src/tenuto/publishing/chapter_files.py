"""Writes a narration as a file for each chapter, and gives the timings of those files played end to end."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import cast

from tenuto.audio import encoding
from tenuto.audio.samples import Floats
from tenuto.audio.tags import Tags
from tenuto.narration.timeline import Piece
from tenuto.publishing.chapter_audio import parts
from tenuto.publishing.output import Output
from tenuto.publishing.results import AudioFile, Narration, Published
from tenuto.publishing.titles import chapter_title
from tenuto.timings import ChapterTiming, SentenceTiming, Timings, WordTiming

# From a chapter's index and the number of its earlier parts, to a file's name and the draft to write.
Placing = Callable[[int, int], tuple[Path, Path]]


def write(
    narration: Narration, pieces: Iterable[Piece], output: Output, book: Tags, place: Placing
) -> Published:
    script, sample_rate = narration.script, narration.sample_rate
    longest = math.inf
    if output.acx:
        from tenuto.publishing import acx

        longest = acx.MAX_SECONDS
    files, position = [], 0
    for chapter, group in groupby(parts(pieces, script, longest), lambda part: part.chapter):
        for index, part in enumerate(group):
            path, draft = place(chapter, index)
            title = chapter_title(script.chapters[chapter]) + (f" ({index + 1})" if index else "")
            tags = replace(book, title=title, track=script.number(chapter)[0])
            if output.acx:
                length, shift = acx.write(
                    part.blocks, sample_rate, draft, tags if output.is_folder else book, path
                )
            else:
                length, shift = (
                    _encode(part.blocks, sample_rate, draft, cast(encoding.Format, output.format), tags),
                    0,
                )
            times = position, position + length, part.start, position - part.start + shift
            files.append(AudioFile(path, chapter, *(samples / sample_rate for samples in times)))
            position += length
    published = Published(narration.timings, tuple(files))
    return replace(published, timings=_retimed(published, narration))


def _encode(
    blocks: Iterable[Floats], sample_rate: int, draft: Path, format: encoding.Format, tags: Tags
) -> int:
    """Gives the number of samples."""
    length = 0

    def counted() -> Iterator[Floats]:
        nonlocal length
        for block in blocks:
            length += len(block)
            yield block

    encoding.encode(counted(), sample_rate, draft, format, tags)
    return length


def _retimed(published: Published, narration: Narration) -> Timings:
    def moved(word: WordTiming) -> WordTiming:
        shift = published.file_at(word.start).shift
        return WordTiming(word.unit, word.start + shift, word.end + shift) if shift else word

    chapters = []
    for index, group in groupby(published.files, lambda file: file.chapter):
        files = list(group)
        chapters.append(ChapterTiming(narration.script.chapters[index].title, files[0].start, files[-1].end))
    sentences = (
        SentenceTiming(each.sentence, tuple(map(moved, each.words))) for each in published.timings.sentences
    )
    return Timings(published.files[-1].end, tuple(chapters), tuple(sentences))
