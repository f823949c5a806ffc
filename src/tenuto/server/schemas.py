"""A speech request as OpenAI defines it, with a few fields of our own."""

import re
from typing import Literal

from pydantic import BaseModel, Field, ValidationInfo, field_validator, model_validator

from tenuto.errors import InputError
from tenuto.narrator import Narrator
from tenuto.script import Language
from tenuto.server.api_errors import ApiError
from tenuto.server.narrators import OPENAI, Narrators

Format = Literal["mp3", "opus", "aac", "flac", "wav", "pcm", "mulaw", "alaw"]

SAMPLE_RATE = 24_000  # "pcm" has no header, so clients take OpenAI's rate for granted
MAX_INSTRUCTIONS = 4096  # characters
_TELEPHONE_RATE = 8000
_OPUS_RATES = (8000, 12_000, 16_000, 24_000, 48_000)
_RATES = tuple(sorted((*_OPUS_RATES, 11_025, 22_050, 32_000, 44_100)))
_OTHER_SPELLINGS = {"ulaw": "mulaw", "pcmu": "mulaw", "pcma": "alaw"}


class Lenient(BaseModel):
    """Nulls and unknown fields are ignored, since clients add those of other servers."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, body: object) -> object:
        return {k: v for k, v in body.items() if v is not None} if isinstance(body, dict) else body


class SpeechOptions(Lenient):
    model: str = Field(default="tenuto", description="Any name. Each means the server's one model.")
    voice: str = Field(
        default="alloy", description="A listed voice, or a blend such as `viola(2)+celesta(1)`."
    )
    speed: float = Field(default=1.0, ge=0.25, le=4.0)
    response_format: Format = "mp3"
    sample_rate: int | None = Field(
        default=None, description="24000 by default, or 8000 for `mulaw` and `alaw`."
    )
    strict: bool = Field(default=False, description="Reads plain text with marks, and refuses a wrong mark.")

    @field_validator("voice", mode="before")
    @classmethod
    def _by_id(cls, voice: object) -> object:
        return voice.get("id") if isinstance(voice, dict) else voice

    @field_validator("response_format", mode="before")
    @classmethod
    def _as_we_spell_it(cls, format: object) -> object:
        return _OTHER_SPELLINGS.get(format, format) if isinstance(format, str) else format

    @field_validator("sample_rate")
    @classmethod
    def _usual(cls, sample_rate: int, given: ValidationInfo) -> int:
        allowed = _OPUS_RATES if given.data.get("response_format") == "opus" else _RATES
        if sample_rate not in allowed:
            raise ValueError(f"use one of {', '.join(map(str, allowed))}")
        return sample_rate

    @property
    def output_rate(self) -> int:
        is_telephone = self.response_format in ("mulaw", "alaw")
        return self.sample_rate or (_TELEPHONE_RATE if is_telephone else SAMPLE_RATE)

    def narrator(self, narrators: Narrators, spoken: Language) -> Narrator:
        name: str | None = self.voice
        if self.voice.lower() in OPENAI and not narrators.has_voice(self.voice):
            meant = OPENAI[self.voice.lower()].get(spoken)
            name = meant if meant and narrators.has_voice(meant) else None
        try:
            return narrators.get(name, self.speed)
        except InputError as error:
            known = name is None or narrators.has_voice(name)
            raise ApiError(400, str(error), param="speed" if known else "voice") from None


class SpeechRequest(SpeechOptions):
    input: str = Field(description="A language model's reply, plain text with marks, or SSML.")
    instructions: str = Field(default="", max_length=MAX_INSTRUCTIONS, description="Such as `speak slower`.")
    stream_format: Literal["audio", "sse"] | None = None
    stream: bool = Field(default=True, description="If false, a whole file, whose header states its length.")
    language: Language | None = Field(default=None, description="Insists that the input is in this language.")

    @field_validator("language", mode="before")
    @classmethod
    def _if_ours(cls, name: object) -> object:
        """Clients send other servers such values as "en-US" and "auto"."""
        code = re.split("[-_]", str(name).lower())[0]
        return code if code in ("en", "zh") else None
