"""`tenuto speak --check`, on every chapter or on a sample of them."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, TextIO

from tenuto.narration.loop import Stream
from tenuto.narration.timeline import Piece
from tenuto.publishing import Published
from tenuto.publishing.chapter_audio import spoken_chapters
from tenuto.runtime.extras import needing
from tenuto.script import Script

if TYPE_CHECKING:
    from tenuto.evaluation.check import Difference


class Check:
    def __init__(self, stream: Stream, sample: int | None) -> None:
        self._stream = stream
        self._chapters = _spread(stream.script, sample) if sample else None
        chosen = self._chapters or range(len(stream.script.chapters))
        paragraphs = (each for index in chosen for each in stream.script.chapters[index].paragraphs)
        self._sentences = [sentence for paragraph in paragraphs for sentence in paragraph.sentences]
        self._units = {id(unit) for sentence in self._sentences for unit in sentence.units}
        self._passed = 0.0  # seconds that the checker was not given
        self._gaps: dict[int, float] = {}  # what that was at each sentence's first unit
        with needing("check"):
            from tenuto.evaluation.check import Checker

            self._checker = Checker(self._sentences)

    def add(self, piece: Piece) -> None:
        """The checker hears the chosen chapters as if they followed each other."""
        if piece.words and id(piece.words[0].unit) in self._units:
            gap = self._gaps[id(piece.words[0].unit)] = self._passed
            words = tuple(replace(word, start=word.start - gap, end=word.end - gap) for word in piece.words)
            self._checker.add(replace(piece, words=words))
        else:
            self._passed += len(piece.samples) / piece.sample_rate
        if self._stream.progress == 1:
            self._checker.finish()  # while a failure or a Ctrl-C still changes no file

    def report(self, published: Published, out: TextIO) -> None:
        script, found = self._stream.script, self._checker.finish()
        for each in found:
            print(
                f"{script.source}, {each.sentence.units[0].place}: {self._located(each, published)}", file=out
            )
        numbers = ", ".join(str(script.number(index)[0]) for index in self._chapters or ())
        where = numbers and f", in chapters {numbers}"
        count = f"{len(found)} of {len(self._sentences)}"
        print(f"tenuto: sentences that differ from the text: {count}{where}", file=sys.stderr)

    def _located(self, found: "Difference", published: Published) -> str:
        shift, name = self._gaps[id(found.sentence.units[0])], ""
        if published.files:
            file = published.file_at(found.start + shift)
            shift, name = shift + file.shift - file.start, f"{file.path.name}, "
        return f"{name}{replace(found, start=found.start + shift, end=found.end + shift)}"


def _spread(script: Script, count: int) -> list[int]:
    """The middle one of each of `count` equal runs of chapters, which keeps off the front and back matter."""
    spoken = spoken_chapters(script)
    count = min(count, len(spoken))
    return [spoken[(2 * run + 1) * len(spoken) // (2 * count)] for run in range(count)]
