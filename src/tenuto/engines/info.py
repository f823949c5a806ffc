"""What an engine says of itself before any model is loaded: its voices, its range of rates and its abilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tenuto.script import Language

_ACCENTS = {"a": "US English", "b": "British English", "z": "Mandarin"}
_SEXES = {"f": "woman", "m": "man"}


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
