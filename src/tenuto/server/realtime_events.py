"""As much of a Realtime client's events as speech needs."""

from typing import Annotated, Literal

from pydantic import Field

from tenuto.server.api_errors import ApiError
from tenuto.server.schemas import Lenient, SpeechRequest

_Name = Annotated[str, Field(max_length=512)]


class _Format(Lenient):
    type: Literal["audio/pcm", "audio/pcmu", "audio/pcma"] = "audio/pcm"
    rate: int | None = None


class _Voice(Lenient):
    id: _Name


class Output(Lenient):
    format: _Format = _Format(rate=24_000)
    voice: _Name | _Voice = "alloy"
    speed: float = 1.0

    def updated(self, given: "Output") -> "Output":
        changes = {name: getattr(given, name) for name in given.model_fields_set}
        if isinstance(given.voice, _Voice):
            changes["voice"] = given.voice.id
        return self.model_copy(update=changes)

    def order(self, text: str, instructions: str = "") -> SpeechRequest:
        format = {"response_format": self.format.type.removeprefix("audio/"), "sample_rate": self.format.rate}
        return SpeechRequest.model_validate(
            {"input": text, "instructions": instructions, "voice": self.voice, "speed": self.speed, **format}
        )


class _Audio(Lenient):
    output: Output = Output()


class _Part(Lenient):
    type: str
    text: str | None = None


class Item(Lenient):
    type: Literal["message", "item_reference"] = "message"
    id: _Name | None = None
    role: Literal["user", "assistant", "system"] = "user"
    content: list[_Part] = Field(default_factory=list)

    def text(self) -> str:
        """What is to be spoken of it."""
        if any(part.text is None for part in self.content):
            raise ApiError(400, "this server only speaks text; send no audio or image", param="content")
        return "" if self.role == "system" else "\n\n".join(part.text or "" for part in self.content)


class Settings(Lenient):
    """Of a session, or of one response."""

    audio: _Audio = _Audio()
    instructions: str | None = Field(default=None, max_length=1 << 16)
    conversation: str = "auto"
    input: list[Item] | None = None
    metadata: dict[_Name, _Name] | None = Field(default=None, max_length=16)


class ClientEvent(Lenient):
    type: str
    event_id: _Name | None = None
    session: Settings = Settings()
    response: Settings = Settings()
    response_id: _Name | None = None
    item: Item | None = None
    item_id: _Name = ""
    content_index: int = 0
    audio_end_ms: int = 0
