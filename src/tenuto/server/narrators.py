"""The voices that a request may name, and narrators that are safe to hand a stranger's text."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from tenuto import documents, engines
from tenuto.engines.info import VoiceInfo
from tenuto.errors import InputError
from tenuto.narration.engine import Engine
from tenuto.narrator import Narrator
from tenuto.script import Language, Script
from tenuto.server.limits import check_sentences

_WARMING: dict[Language, str] = {
    "en": "On 3 May, Dr. Zorblat read 2 pages. Ready.",
    "zh": "銀行在3月5日开门。准备好了。",
}
_WOMAN: dict[Language, str] = {"en": "viola", "zh": "pipa"}
_MAN: dict[Language, str] = {"en": "reed", "zh": "sheng"}
# `alloy` is what clients send when nobody has chosen, so it gets the server's own voice.
OPENAI: dict[str, dict[Language, str]] = {
    "alloy": {},
    **dict.fromkeys(("coral", "marin", "nova", "shimmer"), _WOMAN),
    "sage": {**_WOMAN, "en": "celesta"},
    **dict.fromkeys(("ash", "cedar", "echo", "onyx", "verse"), _MAN),
    "ballad": {**_MAN, "en": "tabor"},
    "fable": {**_MAN, "en": "tabor"},
}


class Narrators:
    """The one model that the server was started with. Routes get every narrator from here."""

    def __init__(
        self,
        voice: str | None = None,
        *,
        engine: str = "kokoro",
        model: str | None = None,
        renderer: str | None = None,
        lexicon: str | None = None,
        device: str = "cpu",
        cache: bool = True,
    ) -> None:
        self.engine, self.model, self.voice, self._cache = engine, model, voice, cache
        settings: dict[str, Any] = {"engine": engine, "model": model, "lexicon": lexicon, "device": device}
        settings["renderer"] = renderer
        self._holder = Narrator(voice, cache=False, progress=True, **settings)  # keeps the model loaded
        self._info = engines.describe(engine, model)
        self._made = lru_cache(32)(
            lambda voice, sound, rate, cache: _Confined(
                self.check_voice, voice, rate, cache=cache, **settings
            )
        )

    @property
    def voices(self) -> dict[str, VoiceInfo]:
        """Those on disk now. A request never starts a download."""
        return {each.voice.name: each.voice for each in self._info.voices() if each.on_disk}

    @property
    def public_voices(self) -> dict[str, VoiceInfo]:
        """Without those that the user named, which may be people's."""
        listed = self._info.voices()
        return {each.voice.name: each.voice for each in listed if each.on_disk and not each.personal}

    def check_voice(self, name: str) -> VoiceInfo:
        """One of `voices`, or a blend of them."""
        try:
            return self._info.find_listed(name)
        except InputError as error:
            raise InputError(f"this server has no voice {name[:100]!r}: {error}") from None

    def has_voice(self, name: str) -> bool:
        try:
            return bool(self.check_voice(name))
        except InputError:
            return False

    def get(self, voice: str | None = None, rate: float = 1.0, *, keep: bool = False) -> Narrator:
        """`voice` is None for the server's own. Only with `keep` are takes stored on disk."""
        # A saved voice can be replaced under its name.
        sound = None if voice is None else getattr(self.check_voice(voice), "cache_key", None)
        return self._made(voice or self.voice, sound, rate, keep and self._cache)

    def warm(self) -> None:
        """Loads the model, both languages and the likeliest voices, so that no request waits for them."""
        for language, text in _WARMING.items():
            script = self._holder.read(text)
            if language == "en" or self._info.is_light:  # another model may have only English
                self._holder.speak(script)
            meant = {each[language] for each in OPENAI.values() if each}
            for name in sorted(meant) if self._info.is_light else ():
                self.get(name).speak("好。" if language == "zh" else "Yes.")


class _Confined(Narrator):
    """A mark's voice could be any file's path, or a download. Every text is read before its voices are opened."""

    def __init__(
        self, check_voice: Callable[[str], VoiceInfo], voice: str | None, rate: float, **settings: Any
    ) -> None:
        super().__init__(voice, rate=rate, **settings)
        self._find_voice = lru_cache(0)(
            check_voice
        )  # by which every voice of a mark or of front matter is opened
        # An engine remembers its last plans. The studio's edits reuse them, but the API keeps nothing of a text.
        self._engines = lru_cache(4 if settings["cache"] else 0)(super()._engine_for)

    def _engine_for(self, main: Language, others: frozenset[str]) -> Engine[Any, Any]:
        return self._engines(main, others)

    def read(self, text: str | Script) -> Script:
        script = documents.parse(text) if isinstance(text, str) else text
        for span in (span for paragraph in script.paragraphs() for span in paragraph.spans):
            try:
                if span.mark.voice is not None:
                    self._find_voice(span.mark.voice)
            except InputError as error:
                raise InputError(f"{script.source}, {span.place}: {error}") from None
        script = super().read(script)
        check_sentences(script, self._config.rate)
        return script
