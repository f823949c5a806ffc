"""Finds a text's characters, says who speaks each quotation, and gives each character a voice."""

import os
from collections.abc import Mapping
from dataclasses import replace

from tenuto import documents, engines
from tenuto.casting import cast_file, sayings
from tenuto.casting.attribution import attribute
from tenuto.casting.checks import check_names
from tenuto.casting.performance import perform
from tenuto.casting.proposal import propose
from tenuto.casting.values import AUTO, Cast, Casting, Quote, Role, Saying
from tenuto.script import Script

__all__ = ["Cast", "Casting", "Quote", "Role", "Saying", "cast", "cast_file", "open_cast", "perform"]

Given = Cast | Mapping[str, str] | str | os.PathLike[str]  # or a voice for each name, "auto", or a cast file


def open_cast(given: Given, find_voice: cast_file.FindVoice) -> Cast | dict[str, str] | str:
    """Reads it if it is a file, and refuses a voice that there is not."""
    if isinstance(given, str | os.PathLike):
        return AUTO if given == AUTO else cast_file.load(given, find_voice)
    opened = given if isinstance(given, Cast) else {name: os.fspath(voice) for name, voice in given.items()}
    whole = _as_cast(opened)
    for voice in filter(None, (whole.narrator, whole.dialogue, *(role.voice for role in whole.roles))):
        find_voice(voice)
    return opened


def _as_cast(opened: Cast | dict[str, str] | str) -> Cast:
    if isinstance(opened, dict):
        return Cast(tuple(Role(name, voice) for name, voice in opened.items()))
    return opened if isinstance(opened, Cast) else Cast()


def cast(
    text: str | Script,
    given: Given | None = None,
    *,
    extend: bool = False,
    voice: str | None = None,
    dialogue: str | None = None,
    engine: str = "kokoro",
    model: str | None = None,
    llm: str | None = None,
    llm_model: str | None = None,
) -> Casting:
    """Who says what in a whole text. The characters and voices are those `given`, or else are proposed.

    With `extend`, voices are also proposed for the characters that `given` lacks.
    `voice` is the narrator's, and `dialogue` the one for doubtful lines; neither is proposed for a character.
    `llm` and `llm_model` name a language model, as for `direct`, which is asked about the doubtful lines.
    """
    script = documents.parse(text) if isinstance(text, str) else text
    info = engines.describe(engine, model)
    opened = open_cast(AUTO if given is None else given, info.find_voice)
    chosen, extend = _as_cast(opened), extend or opened == AUTO
    chosen = replace(chosen, dialogue=dialogue or chosen.dialogue, narrator=voice or chosen.narrator)
    found = attribute(script, chosen.roles)
    check_names(script, chosen.roles, marks=not extend)
    quotes, says = list(found.quotes), {role.name: list(role.says) for role in chosen.roles}
    index = sayings.Index(quotes)
    settled = {at: name for name, own in says.items() for each in own if (at := index.find(each)) is not None}
    if llm or llm_model:
        from tenuto.casting.llm import settle

        for at, name in settle(script, found, settled.keys(), llm, llm_model):
            if saying := index.saying(at):
                settled[at] = name
                says.setdefault(name, []).append(saying)
    for at, name in settled.items():
        if not quotes[at].is_marked:
            quotes[at] = replace(quotes[at], speaker=name, is_speech=True)
    added = propose(script, quotes, found.characters, info, chosen) if extend else ()
    roles = (replace(role, says=tuple(says.get(role.name, ()))) for role in (*chosen.roles, *added))
    return Casting(replace(chosen, roles=tuple(roles), tags=chosen.tags and info.exact_marks), tuple(quotes))
