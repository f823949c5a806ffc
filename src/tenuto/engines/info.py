"""What an engine says of itself before any model is loaded: its voices, its range of rates and its abilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tenuto.errors import InputError
from tenuto.script import Language

_ACCENTS = {"a": "US English", "b": "British English", "z": "Mandarin"}
_SEXES = {"f": "woman", "m": "man"}
# What a voice says to be heard: narration, and a line of dialogue.
SAMPLE_TEXT: dict[Language, str] = {
    "en": "The ferry left before dawn, and the town grew small behind us. Are you coming back?",
    "zh": "天还没有亮，渡船就离开了岸边。你还会回来吗？",
}


@dataclass(frozen=True, eq=False)
class VoiceInfo:
    """A voice that has been found by its name. An engine may add what it needs to speak in it."""

    name: str
    kind: str  # a (US), b (British) or z (Mandarin), then f or m; empty if the model does not say

    @property
    def language(self) -> Language | None:
        """Its own. It can read the other with an accent."""
        return ("zh" if self.kind[0] == "z" else "en") if self.kind else None

    @property
    def british(self) -> bool:
        return self.kind.startswith("b")

    @property
    def description(self) -> tuple[str, ...]:
        """Its accent and sex, if they are known."""
        return (_ACCENTS[self.kind[0]], _SEXES[self.kind[1]]) if self.kind else ()


class Listing(NamedTuple):
    voice: VoiceInfo
    note: str  # where it comes from, or what it is the default for
    on_disk: bool = True
    personal: bool = False  # the user named it


class EngineInfo:
    """Each engine's `info.py` has a subclass, `Info`. Importing it must not import PyTorch."""

    title: str
    # Part of every take's key. Raise it when the same chunk would sound different; test_take_versions.py checks.
    take_version: int
    rate_range = (0.5, 2.0)
    renderers: tuple[str, ...] = ()  # the default first
    accepts_phonemes = True  # or else it reads letters
    exact_marks = False  # it takes marks as amounts, and not as markers that it was taught
    is_light = False  # so quick to load and to speak that it is worth doing ahead of need
    no_voices = ""  # if it has none of its own, what to give it instead

    def __init__(self, model: str | None) -> None:
        self.model = model

    def voices(self) -> Sequence[Listing]:
        return ()

    def own_voices(self, language: Language) -> Sequence[str]:
        """The voices that come with it for `language`, the default first."""
        return ()

    def find_voice(self, name: str) -> VoiceInfo:
        """An engine that must load its model to tell may leave an unknown name until then."""
        return VoiceInfo(name, "")

    def find_listed(self, name: str) -> VoiceInfo:
        """For a name from a stranger: only what `voices` has on disk. It is never a path, and starts no download."""
        listed = {each.voice.name: each.voice for each in self.voices() if each.on_disk}
        if name not in listed:
            fix = f"use {', '.join(listed)}" if listed else "name none"
            raise InputError(f"unknown voice {name!r}; {fix}")
        return listed[name]

    def save_voice(self, name: str, blend: str) -> Path:
        """Keeps whatever `find_voice` makes of `blend` under a new name."""
        raise InputError(f"{self.title} cannot save voices; leave out --engine")

    def remove_voice(self, name: str) -> None:
        raise InputError(f"{self.title} has no saved voices; leave out --engine")
