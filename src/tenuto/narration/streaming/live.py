"""Speaks a text while it is still arriving."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from tenuto.narration.chunks import Step
from tenuto.narration.engine import Engine
from tenuto.narration.loop import Stream, work
from tenuto.narration.scheduler import Scheduler
from tenuto.narration.streaming.input import Increment
from tenuto.script import Chapter, LeftOut, Paragraph, Script


class Live(Stream):
    """`script` and `progress` cover the sentences that are complete so far. The last piece is only silence.

    `engine_for` gives an engine that has the voices of a part, and of those before it.
    """

    def __init__(
        self,
        parts: Iterator[Increment | None],
        scheduler: Scheduler,
        engine_for: Callable[[Script], Engine[Any, Any]],
        eager: bool = False,
    ) -> None:
        self._parts, self._engine_for = parts, engine_for
        self._chapters: list[list[Paragraph]] = []
        self._titles: dict[int, str] = {}
        self._left_out: list[LeftOut] = []
        super().__init__(Script(()), scheduler, eager)

    @property
    def script(self) -> Script:
        """A paragraph is in it once for each time that some of its sentences were complete."""
        chapters = (Chapter(self._titles.get(at, ""), tuple(each)) for at, each in enumerate(self._chapters))
        return replace(self._script, chapters=tuple(chapters), left_out=tuple(self._left_out))

    def _steps(self) -> Iterator[Step | None]:
        for part in self._parts:
            if part is None:
                yield None
                continue
            self._scheduler.engine = self._engine_for(part.script)
            first = self._keep(part)
            for step in self._scheduler.steps(part.script):
                if step.units[0].place >= part.since:
                    self._work += work(step)
                    yield replace(step, chapter=first + step.chapter)

    def _keep(self, part: Increment) -> int:
        """Adds what is new to the script. Gives the number there of the part's first chapter."""
        script, since = part
        if not self._chapters:
            self._script = replace(self._script, opening_pause=script.opening_pause)
        self._left_out += script.left_out
        said = [
            index
            for index, chapter in enumerate(script.chapters)
            for paragraph in chapter.paragraphs
            if paragraph.sentences and paragraph.sentences[0].units[0].place < since
        ]
        first = len(self._chapters) - 1 - said[-1] if said else len(self._chapters)
        for index, chapter in enumerate(script.chapters, first):
            for paragraph in chapter.paragraphs:
                sentences = tuple(each for each in paragraph.sentences if each.units[0].place >= since)
                if sentences or paragraph.unspoken:
                    self._chapters += ([] for _ in range(len(self._chapters), index + 1))
                    self._chapters[max(0, index)].append(replace(paragraph, sentences=sentences))
                    if chapter.title:  # each time, as the line under a heading may turn out to be part of it
                        self._titles[index] = chapter.title
        return first

    def _is_over(self) -> bool:
        return False
