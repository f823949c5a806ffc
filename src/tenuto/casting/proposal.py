"""Proposes a voice for each character, so that people who talk to each other sound different."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from tenuto.casting.characters import Character
from tenuto.casting.clues import FIRST_PERSON
from tenuto.casting.values import Cast, Quote, Role, key
from tenuto.engines.info import EngineInfo
from tenuto.errors import InputError
from tenuto.language import detect
from tenuto.script import Script

_NEAR = 12  # paragraphs within which two speakers are taken to be in one conversation
_PITCHES = (0.0, 2.0, -2.0)  # semitones, for when the voices have run out
_BRITISH = re.compile(
    r"\b(?:(?:colo|hono|favo|neighbo|humo|parlo|labo|behavio)ur|grey\b|centre|theatre|mum\b)"
)
_AMERICAN = re.compile(
    r"\b(?:(?:colo|hono|favo|neighbo|humo|parlo|labo|behavio)r(?:s|ed)?|gray|center|theater|mom)\b"
)


def propose(
    script: Script,
    quotes: Sequence[Quote],
    characters: Mapping[str, Character],
    info: EngineInfo,
    given: Cast,
) -> Iterator[Role]:
    """For those whom `given` lacks. The most lines choose first, and only a story's teller has the narrator's voice."""
    if not (own := info.own_voices(detect(script))):
        raise InputError(f"{info.title} has no voices of its own to cast; write a cast file that names some")
    narrator, dialogue = given.narrator or script.about.voice or own[0], given.dialogue
    voices = [info.find_voice(name) for name in own if name not in (narrator, dialogue)] or [
        info.find_voice(own[0])
    ]
    british = _is_british(script, narrator in own and info.find_voice(narrator).british)
    lines, meetings = Counter(quote.speaker for quote in quotes if quote.speaker), _meetings(quotes)
    lines_left = lines.copy()
    wearers: dict[tuple[str, float], list[str]] = defaultdict(list)
    for role in given.roles:
        wearers[role.voice or "", role.pitch if role.pitch in _PITCHES else 0.0].append(role.name)
        del lines_left[role.name]
    for name, _ in lines_left.most_common():
        character = characters[key(name)]
        aliases = character.names[1:]
        if set(FIRST_PERSON) & set(character.names):
            yield Role(name, narrator, aliases)
            continue
        costs = {}
        for each, pitch in product(voices, _PITCHES if info.exact_marks else (0.0,)):
            same, alike = (
                wearers[each.name, pitch],
                [x for other in _PITCHES for x in wearers[each.name, other]],
            )
            costs[each.name, pitch] = (
                {each.kind[1:], character.sex} == {"f", "m"},
                sum(meetings[name][other] for other in (*same, *same, *same, *alike)),
                sum(lines[other] for other in (*same, *alike)),
                each.british != british,
            )
        chosen, pitch = min(costs, key=costs.__getitem__)
        wearers[chosen, pitch].append(name)
        yield Role(name, chosen, aliases, pitch)


def _is_british(script: Script, otherwise: bool) -> bool:
    """By its spelling."""
    text = "\n".join(paragraph.text for paragraph in script.paragraphs())
    lead = len(_BRITISH.findall(text)) - len(_AMERICAN.findall(text))
    return lead > 0 if lead else otherwise


def _meetings(quotes: Sequence[Quote]) -> dict[str, Counter[str]]:
    meetings: dict[str, Counter[str]] = defaultdict(Counter)
    recent: dict[str, int] = {}
    for quote in quotes:
        if quote.speaker:
            recent = {name: at for name, at in list(recent.items())[-_NEAR:] if quote.paragraph - at <= _NEAR}
            recent.pop(quote.speaker, None)
            for other in recent:
                meetings[quote.speaker][other] += 1
                meetings[other][quote.speaker] += 1
            recent[quote.speaker] = quote.paragraph
    return meetings
