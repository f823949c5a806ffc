"""Decides which earlier chunks each chunk hears. That is all that ties a take to its place in a text."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from tenuto.narration.chunks import Break, Part, Step
from tenuto.narration.engine import Chunk
from tenuto.runtime.cache import digest
from tenuto.script import ATTRIBUTES, RESPELLINGS, Unit

_Held = TypeVar("_Held")
_FRESH_STARTS = (Break.START, Break.SCENE, Break.CHAPTER)
# Volume and whisper are applied to the finished take, emphasis has become other amounts, the engine's own key covers
# a speaker's voice, and a respelling has become phonemes. Every other attribute of a mark is in the key of a take.
_NOT_IN_KEY = ("volume", "whisper", "emphasis", "voice", "speaker", *RESPELLINGS)
_IN_KEY = [name for name in ATTRIBUTES if name not in _NOT_IN_KEY]


@dataclass(frozen=True)
class ContextChunk:
    chunk: Chunk
    content: str  # a hash of what an engine sees of it, which its place and its voice's name are no part of


def carry_into(step: Step, by_part: dict[Part, _Held], last_part: Part | None) -> _Held | None:
    """What `step` takes over from its part. Only one that goes straight on carries it into a paragraph."""
    held = by_part.get(step.part)
    if not step.opens_paragraph:
        return held
    by_part.clear()
    return held if step.part == last_part and step.follows not in _FRESH_STARTS else None


def link_context(
    steps: Iterable[Step | None], context_chunks: int | None, looks_ahead: bool
) -> Iterator[tuple[Step, tuple[ContextChunk, ...]] | None]:
    """Each step with the chunks that it hears, in order and ending in its own. Any None is passed on."""
    threads: dict[Part, deque[ContextChunk]] = {}  # each part's last chunks in this paragraph
    last_part = None
    alone = (None if step is None else (step, ()) for step in steps)
    for item in _with_next(steps) if looks_ahead else alone:
        if item is None:
            yield None
            continue
        step, ahead = item
        chunk = Chunk(step.units, ahead, step.cues, step.opens_paragraph)
        link = ContextChunk(chunk, digest(_seen(step.units), _seen(ahead), chunk.cues, chunk.opens_paragraph))
        heard = carry_into(step, threads, last_part)
        links = (
            (link,) if heard is None or (context_chunks is None and step.opens_paragraph) else (*heard, link)
        )
        threads.setdefault(step.part, deque(maxlen=context_chunks)).append(link)
        last_part = step.part
        yield step, links


def _with_next(steps: Iterable[Step | None]) -> Iterator[tuple[Step, tuple[Unit, ...]] | None]:
    held = None
    for step in steps:
        if step is None:
            yield None
            continue
        if held:
            yield held, step.units if step.follows not in _FRESH_STARTS and step.part == held.part else ()
        held = step
    if held:
        yield held, ()


def _seen(units: Iterable[Unit]) -> list[object]:
    return [
        (
            (unit.text, unit.spoken, unit.phonemes, unit.pinyin, unit.before, unit.after, unit.guessed),
            tuple(getattr(unit.mark, name) for name in _IN_KEY),
            tuple(unit.delivery),
        )
        for unit in units
    ]
