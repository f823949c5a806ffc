"""What Kokoro can do, and its voices."""

from pathlib import Path

from tenuto.engines.info import EngineInfo, Listing, VoiceInfo
from tenuto.engines.kokoro import saved_voices, voices
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL
from tenuto.errors import InputError
from tenuto.runtime.files import blaming
from tenuto.script import Language


class Info(EngineInfo):
    title = "Kokoro"
    take_version = 2
    rate_range = (0.25, 4.0)
    renderers = ("distilled", "published")
    exact_marks = True
    is_light = True

    def voices(self) -> list[Listing]:
        listed = {
            name: Listing(voice, "built in" + ", default" * (voice is voices.default_voice(voice.language)))
            for name, voice in voices.built_in().items()
        }
        for name, path in saved_voices.paths().items():
            listed.setdefault(name, _saved(name, path))
        for name, path in voices.beside_model(self._model).items():
            voice, is_stock = voices.read_voice(path), name in voices.STOCK
            listed.setdefault(name, Listing(voice, "in the model's folder", personal=not is_stock))
        for name in voices.STOCK:
            on_disk = voices.stock_on_disk(name, self._model) is not None
            note = "downloaded" if on_disk else "from the hub"
            listed.setdefault(name, Listing(VoiceInfo(name, name[:2]), note, on_disk))
        return list(listed.values())

    def own_voices(self, language: Language) -> list[str]:
        return voices.own_voices(language)

    def find_voice(self, name: str) -> VoiceInfo:
        return voices.find_voice(name, self._model)

    def find_listed(self, name: str) -> VoiceInfo:
        return voices.find_voice(name, self._model, listed_only=True)

    def save_voice(self, name: str, blend: str) -> Path:
        name = name.lower()
        if name in saved_voices.paths():
            raise InputError(
                f"{name} is already saved; choose another name, or run `tenuto voices --remove {name}`"
            )
        if name in (each.voice.name.lower() for each in self.voices()):
            raise InputError(f"there is already a voice called {name}; choose another name")
        voice = voices.find_voice(blend, self._model)
        return saved_voices.write(name, saved_voices.Saved(blend, voice.kind, voice.lengths, voice.rows))

    def remove_voice(self, name: str) -> None:
        if not (path := saved_voices.paths().get(name.lower())):
            raise InputError(f"no voice is saved as {name!r}; `tenuto voices` lists them")
        with blaming(path):
            path.unlink()

    @property
    def _model(self) -> str:
        return self.model or DEFAULT_MODEL


def _saved(name: str, path: Path) -> Listing:
    try:
        saved = saved_voices.read(path)
    except (InputError, OSError):  # using it gives the cause
        return Listing(VoiceInfo(name, ""), "saved, but cannot be read", on_disk=False, personal=True)
    return Listing(VoiceInfo(name, saved.kind), f"saved from {saved.blend}", personal=True)
