"""What Kokoro can do, and its voices."""

from pathlib import Path

from tenuto.engines.info import EngineInfo, Listing, VoiceInfo
from tenuto.engines.kokoro import voices
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL
from tenuto.script import Language


class Info(EngineInfo):
    title = "Kokoro"
    take_version = 1
    rate_range = (0.25, 4.0)
    renderers = ("distilled", "published")
    exact_marks = True
    is_light = True

    def voices(self) -> list[Listing]:
        ours = {
            name: Listing(voice, "built in" + ", default" * (voice is voices.default_voice(voice.language)))
            for name, voice in voices.built_in().items()
        }
        others = {name: Listing(VoiceInfo(name, name[:2]), "from the hub", False) for name in voices.STOCK}
        for path in sorted(Path(self.model).glob("voices/*.bin")) if self.model else ():
            others[path.stem] = Listing(voices.read_voice(path), "in the model's folder")
        return [*ours.values(), *(each for name, each in others.items() if name not in ours)]

    def own_voices(self, language: Language) -> list[str]:
        return voices.own_voices(language)

    def find_voice(self, name: str) -> VoiceInfo:
        return voices.find_voice(name, self.model or DEFAULT_MODEL)
