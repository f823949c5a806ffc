"""The voices that a request may name, and narrators that are safe to hand a stranger's text."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from tenuto import documents
from tenuto.engines.kokoro import voices as kokoro
from tenuto.errors import InputError
from tenuto.extras import needing
from tenuto.narration.engine import Engine
from tenuto.narrator import Narrator
from tenuto.script import Language, Script
from tenuto.server.limits import check_sentences

_WARMING = {"en": "On 3 May, Dr. Zorblat read 2 pages. Ready.", "zh": "銀行在3月5日开门。准备好了。"}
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


@dataclass(frozen=True)
class Voice:
    name: str
    language: Language | None = None  # its own; it can read the other with an accent
    description: str = ""


def _offered(engine: str, model: str | None, main: str | None) -> dict[str, Voice]:
    if engine == "magpie":
        with needing("magpie"):
            from tenuto.engines.magpie.loading import open_checkpoint

        return {name: Voice(name) for name in open_checkpoint(model).network.config.voices}
    if engine != "kokoro":  # CosyVoice2's voices are all paths
        return {}
    found = list(kokoro.built_in().values())
    found += map(kokoro.read_voice, sorted(Path(model).glob("voices/*.bin")) if model else [])
    if main in kokoro.STOCK:
        found.append(kokoro.find_voice(main, model) if model else kokoro.find_voice(main))
    return {
        each.name: Voice(each.name, each.language, ", ".join(kokoro.describe(each.kind))) for each in found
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
        self.engine, self._voice, self._cache = engine, voice, cache
        settings: dict[str, Any] = {"engine": engine, "model": model, "lexicon": lexicon, "device": device}
        settings["renderer"] = renderer
        self._holder = Narrator(voice, cache=False, progress=True, **settings)  # keeps the model loaded
        self.voices = _offered(engine, model, voice)
        self._made = lru_cache(32)(partial(_Confined, self.voices, **settings))

    def get(self, voice: str | None = None, rate: float = 1.0, *, keep: bool = False) -> Narrator:
        """`voice` is one of `voices`, or None for the server's own. Only with `keep` are takes stored on disk."""
        if voice is not None and voice not in self.voices:
            raise InputError(_unknown(voice, self.voices))
        return self._made(voice or self._voice, rate, cache=keep and self._cache)

    def warm(self) -> None:
        """Loads the model, both languages and each built-in voice, so that no request waits for them."""
        for language, text in _WARMING.items():
            script = self._holder.read(text)
            if language == "en" or self.engine == "kokoro":  # another model may have only English
                self._holder.speak(script)
        if self.engine == "kokoro":
            for voice in kokoro.built_in().values():
                self.get(voice.name).speak("好。" if voice.language == "zh" else "Yes.")


class _Confined(Narrator):
    """A mark's voice could be any file's path, or a download. Every text is read before its voices are opened."""

    def __init__(self, allowed: Collection[str], voice: str | None, rate: float, **settings: Any) -> None:
        super().__init__(voice, rate=rate, **settings)
        self._allowed = allowed
        # An engine remembers its last plans. The studio's edits reuse them, but the API keeps nothing of a text.
        self._engines = lru_cache(4 if settings["cache"] else 0)(super()._engine_for)

    def _engine_for(self, main: Language, others: frozenset[str]) -> Engine[Any, Any]:
        return self._engines(main, others)

    def read(self, text: str | Script) -> Script:
        script = documents.parse(text) if isinstance(text, str) else text
        for span in (span for paragraph in script.paragraphs() for span in paragraph.spans):
            if span.mark.voice is not None and span.mark.voice not in self._allowed:
                raise InputError(f"{script.source}, {span.place}: {_unknown(span.mark.voice, self._allowed)}")
        script = super().read(script)
        check_sentences(script, self._rate)
        return script


def _unknown(voice: str, allowed: Collection[str]) -> str:
    mend = f"use {', '.join(allowed)}" if allowed else "name none"
    if voice in kokoro.STOCK and kokoro.built_in().keys() <= set(allowed):
        mend = f"to offer this stock voice, start it as `tenuto serve --voice {voice}`, or else {mend}"
    return f"this server has no voice {voice!r}; {mend}"
