"""Chooses chapters by their numbers, which count from 1."""

import re
from collections.abc import Iterable
from dataclasses import replace

from tenuto.errors import InputError
from tenuto.script import Script

Choice = str | int | Iterable[int] | None  # "1,3-5,9-", 2, range(2, 5); None is every chapter

_RANGE = re.compile(r"(\d{1,9})(?:([-–~])(\d{0,9}))?")
_MEND = "give numbers that `tenuto read` shows, as in 1,3-5,9-"


def numbers(script: Script, choice: Choice) -> list[int]:
    """Each chosen chapter once, in the book's order."""
    count = len(script.chapters)
    if choice is None:
        return list(range(1, count + 1))
    written = str(choice) if isinstance(choice, str | int) else ",".join(map(str, choice))
    chosen: set[int] = set()
    for part in re.split(r"[\s,，、]+", re.sub(r"\s*([-–~])\s*", r"\1", written).strip(" ,")):
        if not (match := _RANGE.fullmatch(part)):
            raise InputError(f"the chapters {written!r} are not understood; {_MEND}")
        first = int(match[1])
        last = int(match[3] or count) if match[2] else first
        for number in (first, last):
            if not 1 <= number <= count:
                raise InputError(f"{script.source}: there is no chapter {number}, only 1 to {count}; {_MEND}")
        if last < first:
            raise InputError(f"the chapters {part} run backwards; write {last}-{first}")
        chosen.update(range(first, last + 1))
    return sorted(chosen)


def select(script: Script, choice: Choice) -> Script:
    chosen = numbers(script, choice)
    if len(chosen) == (count := len(script.chapters)):
        return script
    chapters = {number: script.chapters[number - 1] for number in chosen}
    return replace(
        script,
        chapters=tuple(replace(each, picked=each.picked or (at, count)) for at, each in chapters.items()),
        opening_pause=script.opening_pause if 1 in chosen else None,
    )
