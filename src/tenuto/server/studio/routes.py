"""The page, and what it calls. The server keeps nothing of a document: each request brings its own text."""

import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from functools import cache, lru_cache, partial
from importlib.resources import files
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request
from pydantic import AfterValidator, Base64Bytes, BaseModel, Field, FiniteFloat
from starlette.responses import Response

from tenuto.editing import Read, clear_marks, set_mark
from tenuto.instructions.selection import direct_selection
from tenuto.runtime.text_files import MAX_BYTES, check_text
from tenuto.server.api_errors import ApiError
from tenuto.server.queue import Job
from tenuto.server.service import Service, Streamed, Write, service_of
from tenuto.server.studio import download, narrator_voice, preview, source_blocks
from tenuto.server.studio.passage import PassageReader, Whole
from tenuto.server.studio.upload import read_upload
from tenuto.server.studio.views import units_between, view

router = APIRouter()
Served = Annotated[Service, Depends(service_of)]
_MAX_BLOCKS = 1000  # a page has up to 500
_BLOCK_BYTES = 1 << 20
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
# With Trusted Types and no policy, the browser refuses to turn any string into HTML.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'"
)


def _within_limit(text: str) -> str:
    if len(text) > MAX_BYTES:
        message = f"the text is over the limit of {MAX_BYTES // 10**6} MB; split it"
        raise ApiError(413, message, code="input_too_long")
    return text


class DocumentRequest(BaseModel):
    text: Annotated[str, AfterValidator(_within_limit)]


class PartRequest(DocumentRequest):
    context: str = ""


class NarratedRequest(DocumentRequest):
    voice: str


class Export(DocumentRequest):
    name: str = Field(max_length=200)
    format: Literal["wav", "mp3", "m4b"]
    cover: Base64Bytes = b""


class Blocks(BaseModel):
    texts: list[str] = Field(max_length=_MAX_BLOCKS)
    whole: Whole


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
    name: Literal["pitch", "length", "volume", "pause"]
    value: FiniteFloat | None


class TextMarkRequest(Selection):
    name: Literal["voice", "say", "ipa", "pinyin"]
    value: str | None = Field(min_length=1, max_length=1000, pattern=r"^[^\r\n]*$")


class Instruction(Selection):
    instruction: str


@router.get("/")
async def page() -> Response:
    return await static("index.html")


@router.get("/studio/static/{name}")
async def static(name: str) -> Response:
    if name not in _contents():
        raise ApiError(404, "the studio has no such file")
    headers = {"Content-Security-Policy": _POLICY}
    return Response(_contents()[name], headers=headers, media_type=_TYPES[name.rpartition(".")[2]])


@cache
def _contents() -> dict[str, bytes]:
    found = files(__package__).joinpath("static").iterdir()
    return {each.name: each.read_bytes() for each in found if each.name.rpartition(".")[2] in _TYPES}


@router.get("/studio/voices")
async def voices(service: Served) -> list[dict[str, str]]:
    return [
        {"name": each.name, "description": ", ".join(each.description)}
        for each in service.narrators.voices.values()
    ]


@router.post("/studio/open")
async def open_upload(
    request: Request, service: Served, name: str = "", notes: bool = False, foreign: bool = False
) -> Response:
    data = await request.body()
    return await _answer(service, lambda _: asdict(read_upload(data, name, notes=notes, foreign=foreign)))


@router.post("/studio/split")
async def split(body: PartRequest, service: Served) -> Response:
    return await _answer(service, lambda _: asdict(source_blocks.split(body.text, body.context)))


@router.post("/studio/read")
async def read(body: Blocks, service: Served) -> Response:
    def work(job: Job) -> object:
        check_text(_within_limit("".join([*body.texts, body.whole.context])), "the text")
        reader, views = _reader(service, body.whole), []
        for text in body.texts:
            job.check()
            views.append(view(text, reader))
        return views

    return await _answer(service, work)


@router.post("/studio/mark")
async def mark(
    body: Annotated[AmountMarkRequest | TextMarkRequest, Field(discriminator="name")], service: Served
) -> Response:
    return await _edit(service, body, partial(set_mark, name=body.name, value=body.value))


@router.post("/studio/clear")
async def clear(body: Selection, service: Served) -> Response:
    return await _edit(service, body, clear_marks)


@router.post("/studio/instruct")
async def instruct(body: Instruction, service: Served) -> Response:
    return await _edit(service, body, partial(direct_selection, instruction=body.instruction))


@router.post("/studio/narrator")
async def narrator(body: NarratedRequest, service: Served) -> Response:
    service.narrators.get(body.voice or None)  # refuses one that is not offered
    return await _answer(service, lambda _: {"text": narrator_voice.with_voice(body.text, body.voice)})


@router.post("/studio/hear")
async def hear(body: PassageRequest, service: Served) -> Response:
    def work(job: Job, write: Write) -> None:
        reader, parts = _reader(service, body.whole), []
        with closing(preview.hear(body.before, body.text, body.after, body.sentence, reader, job)) as made:
            for part in made:
                data, words = part.samples.astype("<f4").tobytes(), list(map(asdict, part.words))
                write(_frame(rate=part.sample_rate, words=words, before=part.before, size=len(data)) + data)
                parts.append(part)
        # While the sound is playing.
        write(_frame(curves=[curve for part in parts for curve in preview.curves(part)], last=True))

    return _framed(service, work)


@router.post("/studio/markdown")
async def markdown(body: DocumentRequest, service: Served) -> Response:
    check_text(body.text, "the text")
    text = await service.queue.run(lambda _: narrator_voice.for_speak(body.text))
    return Response(text, media_type="text/markdown")


@router.post("/studio/export")
async def export(body: Export, service: Served) -> Response:
    def work(job: Job, write: Write) -> None:
        def progress(share: float) -> None:
            write(_frame(progress=share))

        narrator = service.narrators.get(keep=True)
        made = download.export_audio(body.text, body.name, body.cover, body.format, narrator, job, progress)
        with made as path, path.open("rb") as file:
            write(_frame(size=path.stat().st_size, last=True))
            while block := file.read(_BLOCK_BYTES):
                write(block)

    return _framed(service, work)


def _framed(service: Service, work: Callable[[Job, Write], None]) -> Response:
    return Streamed(service.queue, work, "application/octet-stream", lambda refusal: _frame(**refusal.body()))


def _frame(**fields: object) -> bytes:
    """An answer in parts is lines of JSON, where one that has `size` is followed by so many bytes."""
    return json.dumps(fields).encode() + b"\n"


def _reader(service: Service, whole: Whole) -> PassageReader:
    return PassageReader(service.narrators.get(keep=True), whole)


async def _edit(service: Service, body: Selection, change: Callable[[str, Read, range], str]) -> Response:
    def work(_: Job) -> object:
        reader = _reader(service, body.whole)
        read = lru_cache(reader.marked)  # the steps of an edit read the same text several times
        text = change(body.text, read, units_between(read(body.text).script, body.start, body.end))
        return {"text": text, "reading": view(text, reader)}

    service.queue.hush()
    return await _answer(service, work)


async def _answer(service: Service, work: Callable[[Job], object]) -> Response:
    """JSON, written on the job's thread, since a book's would hold up every other request."""
    return Response(await service.queue.run(lambda job: json.dumps(work(job))), media_type="application/json")
