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

_Sound = tuple[str, float]  # a voice, and its pitch


def propose(
    script: Script,
    quotes: Sequence[Quote],
    characters: Mapping[str, Character],
    info: EngineInfo,
    given: Cast,
) -> Iterator[Role]:
    """For those whom `given` lacks, the most talkative first. Only a story's teller sounds like the narrator."""
    if not (own := info.own_voices(detect(script))):
        raise InputError(f"{info.title} has no voices of its own to cast; write a cast file that names some")
    narrator, dialogue = given.narrator or script.about.voice or own[0], given.dialogue
    voices = {name: info.find_voice(name) for name in own}
    british = _is_british(script, narrator in own and voices[narrator].british)
    everything = list(product(own, _PITCHES if info.exact_marks else (0.0,)))
    options = [each for each in everything if each not in ((narrator, 0), (dialogue, 0))] or everything
    lines, meetings = Counter(quote.speaker for quote in quotes if quote.speaker), _meetings(quotes)
    chosen: dict[str, _Sound] = {
        role.name: (info.find_voice(role.voice).name if role.voice else "", role.pitch)
        for role in given.roles
    }
    load: Counter[_Sound] = Counter(dict.fromkeys([(narrator, 0.0), (dialogue or "", 0.0)], lines.total()))
    for name, sound in chosen.items():
        load[sound] += lines[name]
    for name, count in lines.most_common():
        if name in chosen:
            continue
        character, heard = characters[key(name)], Counter[_Sound]()
        for other in filter(chosen.__contains__, meetings[name]):
            heard[chosen[other]] += meetings[name][other]
        costs = {
            sound: (
                {voices[sound[0]].kind[1:], character.sex} == {"f", "m"},
                _likeness(sound, heard),
                _likeness(sound, load),
                voices[sound[0]].british != british,
            )
            for sound in options
        }
        is_teller = bool(set(FIRST_PERSON) & set(character.names))
        voice, pitch = chosen[name] = (narrator, 0.0) if is_teller else min(costs, key=costs.__getitem__)
        load[voice, pitch] += count
        yield Role(name, voice, character.names[1:], pitch)


def _likeness(sound: _Sound, others: Counter[_Sound]) -> int:
    """The same voice at another pitch counts for less than the very same sound."""
    return 3 * others[sound] + sum(others[sound[0], pitch] for pitch in _PITCHES)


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
