"""A speech request as OpenAI defines it, and how it becomes a narration."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, Field, field_validator, model_validator

from tenuto import documents, language
from tenuto.errors import InputError
from tenuto.instructions import direct_partly
from tenuto.narration.loop import Stream
from tenuto.narrator import Narrator
from tenuto.script import Language, Place, Script
from tenuto.server.api_errors import ApiError, refusal_of_text
from tenuto.server.limits import Limits, likely_seconds
from tenuto.server.narrators import OPENAI, Narrators

Format = Literal["mp3", "opus", "aac", "flac", "wav", "pcm"]

MODELS = ("tenuto", "tts-1", "tts-1-hd", "gpt-4o-mini-tts")
_DATE = re.compile(r"-(?:\d{4}-\d\d-\d\d|\d{4})$")  # of a snapshot


class SpeechOptions(BaseModel):
    """Other fields are ignored, since clients add those of other servers."""

    model: str = MODELS[0]
    voice: str = "alloy"
    speed: float = Field(1.0, ge=0.25, le=4.0)
    response_format: Format = "mp3"

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, body: object) -> object:
        return {k: v for k, v in body.items() if v is not None} if isinstance(body, dict) else body

    @field_validator("voice", mode="before")
    @classmethod
    def _by_id(cls, voice: object) -> object:
        return voice.get("id") if isinstance(voice, dict) else voice

    def narrator(self, narrators: Narrators, spoken: Language) -> Narrator:
        check_model(self.model, narrators)
        name: str | None = self.voice
        if self.voice not in narrators.voices and self.voice.lower() in OPENAI:
            meant = OPENAI[self.voice.lower()].get(spoken)
            name = meant if meant in narrators.voices else None
        try:
            return narrators.get(name, self.speed)
        except InputError as error:
            known = name is None or name in narrators.voices
            raise ApiError(400, str(error), param="speed" if known else "voice") from None


class SpeechRequest(SpeechOptions):
    input: str
    instructions: str = Field("", max_length=4096)
    stream_format: Literal["audio", "sse"] | None = None
    language: Language | None = None  # insists on it

    @field_validator("language", mode="before")
    @classmethod
    def _if_ours(cls, name: object) -> object:
        """Clients send other servers such values as "en-US" and "auto"."""
        code = re.split("[-_]", str(name).lower())[0]
        return code if code in ("en", "zh") else None

    def script(self, text: str) -> Script:
        return replace(documents.parse(text, source="input"), within=self.language)


@dataclass(frozen=True)
class SpeechJob:
    stream: Stream
    unspoken: list[dict[str, object]]
    not_applied: list[str]

    def report(self) -> dict[str, object]:
        """Once the stream has ended: every way in which the audio falls short of the request."""
        return {"unspoken": self.unspoken, "not_applied": self.not_applied, "faults": faults_in(self.stream)}


def check_model(name: str, narrators: Narrators) -> None:
    """A name never chooses or loads anything: each stands for the model that the server was started with."""
    if _DATE.sub("", name) not in (*MODELS, narrators.engine):
        message = f"this server has no model {name!r}; use {', '.join(MODELS)} or {narrators.engine}"
        raise ApiError(404, message, param="model", code="model_not_found")


def prepare(order: SpeechRequest, narrators: Narrators, limits: Limits, eager: bool) -> SpeechJob:
    """Finds all that can be wrong with an order, and makes no sound yet."""
    try:
        parsed = order.script(order.input)
        narrator = order.narrator(narrators, language.detect(parsed))
        script = narrator.read(parsed)
        unspoken = unspoken_in(script)  # before an instruction's marks move the places
        not_applied: list[str] = []
        if order.instructions.strip():
            text, not_applied = direct_partly(order.input, order.instructions, "input")
            if text != order.input:
                script = narrator.read(order.script(text))
        limits.check_seconds(likely_seconds(script, order.speed))
        return SpeechJob(narrator.stream(script, eager=eager), unspoken, not_applied)
    except InputError as error:
        raise refusal_of_text(error, "input") from None


def unspoken_in(script: Script) -> list[dict[str, object]]:
    def entry(text: str, reason: str, place: Place) -> dict[str, object]:
        return {"text": text, "reason": reason, **place._asdict()}

    return [
        *(entry(each.text, "no pronunciation", each.place) for each in script.unspoken),
        *(entry(each.text, each.reason, each.place) for each in script.left_out),
    ]


def faults_in(stream: Stream) -> list[dict[str, object]]:
    return [{"text": each.sentence.text, "start": each.start, "cause": each.cause} for each in stream.faults]
