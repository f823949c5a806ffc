"""Engines that sample can go wrong: each bad take is made again with another seed, and the best is kept."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Plan = TypeVar("Plan")
Made = TypeVar("Made")

TRIES = 3


@dataclass(frozen=True)
class Try(Generic[Made]):
    made: Made
    fault: str | None = None  # for `Take.fault`
    badness: float = 0.0  # orders the faulty tries


def seed_of(*parts: int | str | Sequence[int]) -> int:
    """A seed from the run's seed and a chunk's own content, so that its place in the book changes nothing."""
    text = repr([part if isinstance(part, int | str) else [int(each) for each in part] for part in parts])
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def best_tries(
    plans: Sequence[Plan],
    seeds: Sequence[int],
    attempt: Callable[[list[Plan], list[int]], Sequence[Try[Made]]],
    tries: int = TRIES,
    last_resort: Callable[[Plan, Try[Made]], Plan] = lambda plan, _: plan,
) -> list[Try[Made]]:
    """Each plan's first good try, or else its least bad. `attempt` is given all that are still bad at once.

    `last_resort` may change a plan for its last retry, given its best try so far.
    """
    best: dict[int, Try[Made]] = {}
    waiting = list(range(len(plans)))
    for number in range(tries):
        if not waiting:
            break
        tried = [last_resort(plans[at], best[at]) if 0 < number == tries - 1 else plans[at] for at in waiting]
        made = attempt(tried, [seed_of(seeds[at], number) for at in waiting])
        for at, each in zip(waiting, made, strict=True):
            if at not in best or each.fault is None or each.badness < best[at].badness:
                best[at] = each
        waiting = [at for at in waiting if best[at].fault is not None]
    return [best[at] for at in range(len(plans))]
