"""What Magpie can do, and the voices of one of its models."""

from functools import cached_property
from typing import TYPE_CHECKING

from tenuto.engines.info import EngineInfo, Listing, VoiceInfo
from tenuto.runtime.extras import needing
from tenuto.script import Language

if TYPE_CHECKING:
    from tenuto.engines.magpie.config import Config

_LANGUAGES: dict[Language, str] = {"en": "English", "zh": "Mandarin"}


class Info(EngineInfo):
    title = "Magpie"
    take_version = 2

    def voices(self) -> list[Listing]:
        listings = []
        for voice in self._config.voices:
            languages = [
                name for code, name in _LANGUAGES.items() if self._config.default_voice(code) == voice
            ]
            note = f"default for {' and '.join(languages)}" if languages else ""
            listings.append(Listing(VoiceInfo(voice, ""), note))
        return listings

    def own_voices(self, language: Language) -> list[str]:
        return list(dict.fromkeys([self._config.default_voice(language), *self._config.voices]))

    @cached_property
    def _config(self) -> "Config":
        with needing("magpie"):
            from tenuto.engines.magpie.loader import open_checkpoint

        return open_checkpoint(self.model).network.config
