"""The page, and what it calls. The server keeps nothing of a document: each request brings its own text."""

import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from functools import cache, lru_cache, partial
from importlib.resources import files
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import Field
from starlette.responses import Response

from tenuto import documents
from tenuto.documents.export import as_paragraph
from tenuto.editing import Read
from tenuto.engines.info import SAMPLE_TEXT
from tenuto.instructions.selection import direct_selection
from tenuto.marks.attributes import mark_from
from tenuto.runtime.text_files import check_text
from tenuto.script import Script
from tenuto.server.api_errors import ApiError, refusal_of
from tenuto.server.queue import Job
from tenuto.server.service import Service, Streamed, Write, service_of
from tenuto.server.studio import (
    download,
    edits,
    left_out,
    preview,
    proofing,
    requests,
    settings,
    source_blocks,
    speakers,
)
from tenuto.server.studio.book import Book, find
from tenuto.server.studio.passage import PassageReader, Whole
from tenuto.server.studio.upload import read_upload
from tenuto.server.studio.views import units_between, view

router = APIRouter()
Served = Annotated[Service, Depends(service_of)]
_BLOCK_BYTES = 1 << 20
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
# With Trusted Types and no policy, the browser refuses to turn any string into HTML.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'"
)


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
        {
            "name": each.name,
            "description": ", ".join(each.description),
            "sample": SAMPLE_TEXT[each.language or "en"],
        }
        for each in service.narrators.voices.values()
    ]


@router.post("/studio/open")
async def open_upload(
    request: Request, service: Served, name: str = "", notes: bool = False, foreign: bool = False
) -> Response:
    data = await request.body()
    return await _answer(service, lambda _: asdict(read_upload(data, name, notes=notes, foreign=foreign)))


@router.post("/studio/split")
async def split(body: requests.PartRequest, service: Served) -> Response:
    return await _answer(service, lambda _: asdict(source_blocks.split(body.text, body.context)))


@router.post("/studio/read")
async def read(body: requests.BlocksRequest, service: Served) -> Response:
    def work(job: Job) -> object:
        body.check()
        reader, views = _reader(service, body.whole), []
        for text in body.texts:
            job.check()
            views.append(view(text, reader))
        return views

    return await _answer(service, work)


@router.post("/studio/mark")
async def mark(
    body: Annotated[requests.AmountMarkRequest | requests.TextMarkRequest, Field(discriminator="name")],
    service: Served,
) -> Response:
    return await _edit(service, body, partial(edits.change_mark, name=body.name, value=body.value))


@router.post("/studio/clear")
async def clear(body: requests.Selection, service: Served) -> Response:
    return await _edit(service, body, edits.clear)


@router.post("/studio/instruct")
async def instruct(body: requests.Instruction, service: Served) -> Response:
    return await _edit(service, body, partial(direct_selection, instruction=body.instruction))


@router.post("/studio/voice")
async def voice(body: requests.VoiceRequest, service: Served) -> Response:
    def change(text: str) -> str:
        if body.voice:
            service.narrators.check_voice(body.voice)
        if body.speaker.strip():
            return settings.with_role(text, body.speaker, body.voice)
        return settings.with_voice(text, body.voice)

    return await _set(service, body, change)


@router.post("/studio/lexicon")
async def lexicon(body: requests.EntryRequest, service: Served) -> Response:
    def change(text: str) -> str:
        entry = mark_from([(body.notation, body.sound)]) if body.sound else None
        changed = settings.with_entry(text, body.word, entry)
        if entry:  # only saying it finds every fault
            reader = _reader(service, Whole(lexicon=settings.settings_of(changed).lexicon))
            reader.marked(as_paragraph(body.word))
        return changed

    return await _set(service, body, change)


@router.post("/studio/find")
async def find_words(body: requests.FindRequest, service: Served) -> Response:
    return await _survey(service, body, lambda book, script, _: find(book, script, body.query))


@router.post("/studio/doubts")
async def doubts(body: requests.BookRequest, service: Served) -> Response:
    def work(book: Book, script: Script, _: Job) -> object:
        return proofing.doubts(book, _reader(service, body.whole).pronounce(script))

    return await _survey(service, body, work)


@router.post("/studio/speakers")
async def list_speakers(body: requests.BookRequest, service: Served) -> Response:
    return await _survey(service, body, lambda book, script, _: speakers.listing(book, script, body.whole))


@router.post("/studio/cast")
async def cast(body: requests.CastRequest, service: Served) -> Response:
    def work(book: Book, script: Script, job: Job) -> object:
        reader = _reader(service, body.whole)
        return speakers.mark_speakers(book, script, reader, service.narrators, body.unknown, job)

    return await _survey(service, body, work)


@router.post("/studio/left-out")
async def list_left_out(body: requests.BookRequest, service: Served) -> Response:
    return await _survey(
        service, body, lambda book, script, _: left_out.listing(book, script), source_blocks.tolerant
    )


@router.post("/studio/put-back")
async def put_back(body: requests.PutBackRequest, service: Served) -> Response:
    def work(book: Book, script: Script, _: Job) -> object:
        return {"texts": left_out.put_back(book, script, body.items), "moves": True}

    return await _survey(service, body, work, source_blocks.tolerant)


@router.post("/studio/hear")
async def hear(body: requests.PassageRequest, service: Served) -> Response:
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


@router.post("/studio/export")
async def export(body: requests.ExportRequest, service: Served) -> Response:
    def work(job: Job, write: Write) -> None:
        def progress(share: float) -> None:
            write(_frame(progress=share))

        narrator = service.narrators.get(keep=True)
        with download.export_audio(body, narrator, job, progress) as path, path.open("rb") as file:
            write(_frame(size=path.stat().st_size, suffix=path.suffix, last=True))
            while block := file.read(_BLOCK_BYTES):
                write(block)

    return _framed(service, work)


def _framed(service: Service, work: Callable[[Job, Write], None]) -> Response:
    """A failure midway is the last frame of a whole answer, since a browser may drop the end of a broken one."""

    def framed(job: Job, write: Write) -> None:
        has_begun = False

        def noted(data: bytes) -> None:
            nonlocal has_begun
            has_begun = True
            write(data)

        try:
            work(job, noted)
        except Exception as error:
            if not has_begun:
                raise
            write(_frame(**refusal_of(error).body()))

    return Streamed(service.queue, framed, "application/octet-stream")


def _frame(**fields: object) -> bytes:
    """An answer in parts is lines of JSON, where one that has `size` is followed by so many bytes."""
    return json.dumps(fields).encode() + b"\n"


def _reader(service: Service, whole: Whole) -> PassageReader:
    return PassageReader(service.narrators.get(keep=True), whole)


async def _edit(
    service: Service, body: requests.Selection, change: Callable[[str, Read, range], str]
) -> Response:
    def work(_: Job) -> object:
        reader = _reader(service, body.whole)
        read = lru_cache(reader.marked)  # the steps of an edit read the same text several times
        text = change(body.text, read, units_between(read(body.text).script, body.start, body.end))
        return {"text": text, "reading": view(text, reader)}

    service.queue.hush()
    return await _answer(service, work)


async def _set(service: Service, body: requests.DocumentRequest, change: Callable[[str], str]) -> Response:
    """`body` holds the first block, which has the front matter."""

    def work(_: Job) -> object:
        check_text(body.text, "the text")
        text = change(body.text)
        return {"text": text, "settings": asdict(settings.settings_of(text))}

    service.queue.hush()
    return await _answer(service, work)


async def _survey(
    service: Service,
    body: requests.BookRequest,
    look: Callable[[Book, Script, Job], object],
    parse: Callable[[str], Script] = partial(documents.parse, markdown=True),  # noqa: B008
) -> Response:
    def work(job: Job) -> object:
        body.check()
        book = Book(body.texts)
        return look(book, parse(book.text), job)

    return await _answer(service, work)


async def _answer(service: Service, work: Callable[[Job], object]) -> Response:
    """JSON, written on the job's thread, since a book's would hold up every other request."""
    return Response(await service.queue.run(lambda job: json.dumps(work(job))), media_type="application/json")
