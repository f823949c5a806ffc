"""One sentence of a script, sounding as it does in the whole, for the least work."""

from collections.abc import Iterator
from dataclasses import replace

from tenuto.errors import InputError
from tenuto.narration.chunks import Step
from tenuto.narration.context import link_context
from tenuto.narration.loop import Stream, work
from tenuto.narration.scheduler import Scheduler
from tenuto.script import Script, Sentence


class Excerpt(Stream):
    """Its first pieces are those that lead into `sentence`: they set its level, and the pause before it."""

    def __init__(self, script: Script, scheduler: Scheduler, sentence: Sentence) -> None:
        super().__init__(script, scheduler)
        steps = list(scheduler.steps(script))
        own = [at for at, step in enumerate(steps) if step.sentence is sentence]
        if not own:
            raise InputError(
                f"{script.source}: that sentence is not one of this script's; take it from `read`"
            )
        # A take is levelled against the last in its voice, which may lie further back than the one before it.
        chains = [item[1] for item in link_context(steps[: own[-1] + 1], 1, False) if item][own[0] :]
        sounded = {id(link.chunk.units) for chain in chains for link in chain}
        self._chosen: list[Step | None] = [
            replace(step, is_context=at != own[0] - 1 and id(step.units) not in sounded)
            for at, step in enumerate(steps[: own[-1] + 2])
        ]
        self._work = sum(work(step) for step in self._chosen if step and not step.is_context)
        # Someone is waiting for the sentence's first part, so its other parts do not share the cores with that.
        self._chosen.insert(own[0] + 1, None)

    def _steps(self) -> Iterator[Step | None]:
        return iter(self._chosen)
