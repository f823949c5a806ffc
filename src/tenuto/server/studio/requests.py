"""What the page sends."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Base64Bytes, BaseModel, Field, FiniteFloat

from tenuto.runtime.text_files import MAX_BYTES, check_text
from tenuto.server.api_errors import ApiError
from tenuto.server.studio.passage import Whole

_MAX_BLOCKS = 1000  # a page has up to 500
_Line = Annotated[str, Field(max_length=1000, pattern=r"^[^\r\n]*$")]


def _within_limit(text: str) -> str:
    if len(text) > MAX_BYTES:
        message = f"the text is over the limit of {MAX_BYTES // 10**6} MB; split it"
        raise ApiError(413, message, code="input_too_long")
    return text


class DocumentRequest(BaseModel):
    text: Annotated[str, AfterValidator(_within_limit)]


class PartRequest(DocumentRequest):
    context: str = ""


class VoiceRequest(DocumentRequest):
    voice: _Line
    speaker: _Line = ""  # empty for the narrator


class EntryRequest(DocumentRequest):
    word: _Line = ""
    notation: Literal["say", "ipa", "pinyin"] = "say"
    sound: _Line = ""  # empty to remove the entry


class ExportRequest(DocumentRequest):
    name: str = Field(max_length=200)
    format: Literal["wav", "mp3", "m4b", "m4a", "flac", "opus", "epub"]
    layout: Literal["file", "chapters", "acx"] = "file"
    subtitles: Literal["", "srt", "vtt"] = ""
    timings: bool = False
    cover: Base64Bytes = b""


class BookRequest(BaseModel):
    texts: list[str]
    whole: Whole

    def check(self) -> None:
        check_text(_within_limit("".join([*self.texts, self.whole.context])), "the text")


class BlocksRequest(BookRequest):
    texts: list[str] = Field(max_length=_MAX_BLOCKS)


class FindRequest(BookRequest):
    query: _Line = ""


class CastRequest(BookRequest):
    unknown: Annotated[_Line, Field(min_length=1)] = "Unknown"  # in the language of the page


class PutBackRequest(BookRequest):
    items: set[int] = Field(default_factory=set)


class PassageRequest(DocumentRequest):
    before: str
    after: str
    sentence: int = Field(ge=0)
    whole: Whole


class Selection(DocumentRequest):
    start: int
    end: int
    whole: Whole


class AmountMarkRequest(Selection):
    name: Literal["pitch", "length", "volume", "pause", "rate", "emphasis", "contour", "whisper"]
    value: FiniteFloat | None


class TextMarkRequest(Selection):
    name: Literal["voice", "speaker", "say", "ipa", "pinyin"]
    value: Annotated[_Line, Field(min_length=1)] | None


class Instruction(Selection):
    instruction: str
