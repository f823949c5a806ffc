"""Refuses a name that is a slip, before it costs a character their voice."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from tenuto.casting.attribution import attribute
from tenuto.casting.values import NARRATOR, Role, key
from tenuto.errors import InputError
from tenuto.script import Script


def check_names(script: Script, roles: Sequence[Role], *, marks: bool) -> None:
    """A role must be named in the text, and with `marks` a `speaker` mark in the text or the cast.

    A role need not speak, so a cast still fits when lines are cut.
    """
    if not (roles or marks):
        return
    paragraphs = list(script.paragraphs())
    text = key(" ".join(f"{each.speaker} {each.text}" for each in paragraphs))
    marked = {key(x.mark.speaker): x for each in reversed(paragraphs) for x in each.spans if x.mark.speaker}

    def is_written(name: str) -> bool:
        return bool(re.search(rf"{re.escape(name)}(?<![a-z]{re.escape(name)})(?![a-z])", text))

    is_whole = not any(chapter.picked for chapter in script.chapters)
    for role in roles if is_whole else ():
        if key(role.name) not in marked and not is_written(key(role.name)):
            everyone = (name for each in attribute(script).characters.values() for name in each.names)
            raise InputError(
                f"{role.where}: {script.source} has no character {role.name!r}; "
                f"{_nearest(role.name, everyone)}`tenuto cast` lists them"
            )
    listed = [name for role in roles for name in (role.name, *role.aliases)]
    known = {*map(key, listed), *NARRATOR}
    for name, span in marked.items() if marks else ():
        if name not in known and not is_written(name):
            raise InputError(
                f"{script.source}, {span.place}: the cast has no character {span.mark.speaker!r}; "
                f"{_nearest(name, listed)}add them to it, or mend the mark"
            )


def _nearest(name: str, names: Iterable[str]) -> str:
    among = {key(each): each for each in names}
    return "".join(f"did you mean {among[match]!r}? " for match in get_close_matches(key(name), among, 1, 0))
