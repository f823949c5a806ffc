"""OpenAI's speech route, the same with timings, and the lists of models and voices."""

import base64
import json
import tempfile
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from tenuto.server import audio_formats
from tenuto.server.api_errors import ApiError
from tenuto.server.narrators import OPENAI
from tenuto.server.queue import Job
from tenuto.server.schemas import MODELS, SpeechJob, SpeechRequest, check_model, prepare
from tenuto.server.service import Streamed, Write, service_of

router = APIRouter()

_BLOCK_BYTES = 24_000  # a multiple of 3, so that blocks join in base64; some clients refuse lines over 64 kB
_HEADER_BYTES = 3000  # clients and proxies refuse a long head
_TOKEN_SECONDS = 0.025

Deliver = Callable[[SpeechRequest, SpeechJob, Job, Write], None]


@router.post("/v1/audio/speech")
async def speech(request: Request) -> Response:
    order = await _order(request)
    if order.stream_format == "sse":
        return _response(request, order, _as_events, "text/event-stream")
    deliver = _whole if _is_wanted_whole(order, request) else _as_made
    return _response(request, order, deliver, audio_formats.MEDIA_TYPES[order.response_format])


@router.post("/v1/audio/speech/timings")
async def speech_with_timings(request: Request) -> Response:
    return _response(request, await _order(request), _with_timings, "application/json")


async def _order(request: Request) -> SpeechRequest:
    # Some editors, and PowerShell, put a byte order mark in front of a file of JSON.
    order = SpeechRequest.model_validate_json((await request.body()).removeprefix(BOM_UTF8))
    service_of(request).limits.check_characters(len(order.input))
    return order


def _is_wanted_whole(order: SpeechRequest, request: Request) -> bool:
    """Only a whole file can state its length. Without it, libsndfile and others cannot read FLAC at all."""
    headers = request.headers
    # OpenAI's Python client says whether its caller will see any of the response before its end.
    waits = (
        headers.get("x-stainless-lang") == "python" and headers.get("x-stainless-raw-response") != "stream"
    )
    return waits or (order.response_format == "flac" and order.stream_format is None)


def _response(request: Request, order: SpeechRequest, deliver: Deliver, media_type: str) -> Response:
    service = service_of(request)

    def work(job: Job, write: Write) -> None:
        narration = prepare(order, service.narrators, service.limits, eager=deliver in (_as_made, _as_events))
        unspoken = (str(each["text"]) for each in narration.unspoken)
        for name, texts in (("Not-Applied", narration.not_applied), ("Unspoken", unspoken)):
            if listed := _listed(texts):
                response.headers[f"X-Tenuto-{name}"] = listed
        deliver(order, narration, job, write)

    response = Streamed(service.queue, work, media_type, _error_event if deliver is _as_events else None)
    return response


def _listed(texts: Iterable[str]) -> str:
    """Percent-encoded UTF-8, parted by commas, with an ellipsis where it is cut short."""
    listed = ""
    for text in dict.fromkeys(texts):
        listed += ", " if listed else ""
        for character in text:
            if len(listed) > _HEADER_BYTES:
                return listed + quote("…")
            listed += quote(character, safe=" '")
    return listed.strip()


def _as_made(order: SpeechRequest, narration: SpeechJob, job: Job, write: Write) -> None:
    with closing(job.pieces(narration.stream)) as pieces:
        audio_formats.stream(pieces, write, order.response_format)


def _whole(order: SpeechRequest, narration: SpeechJob, job: Job, write: Write) -> None:
    with tempfile.TemporaryFile() as file, closing(job.pieces(narration.stream)) as pieces:
        audio_formats.save(pieces, file, order.response_format)
        file.seek(0)
        for block in iter(partial(file.read, 10 * _BLOCK_BYTES), b""):
            write(block)


def _with_timings(order: SpeechRequest, narration: SpeechJob, job: Job, write: Write) -> None:
    opening = [b'{"audio": "']

    def encoded(block: bytes) -> None:
        write((opening.pop() if opening else b"") + base64.b64encode(block))

    _whole(order, narration, job, encoded)
    rest = {"format": order.response_format, **narration.stream.timings.as_json(), **narration.report()}
    write(b'", ' + json.dumps(rest)[1:].encode())


def _as_events(order: SpeechRequest, narration: SpeechJob, job: Job, write: Write) -> None:
    def deltas(audio: bytes) -> None:
        for at in range(0, len(audio), _BLOCK_BYTES):
            write(
                _event("speech.audio.delta", audio=base64.b64encode(audio[at : at + _BLOCK_BYTES]).decode())
            )

    _as_made(order, narration, job, deltas)
    timings = narration.stream.timings
    read, made = len(timings.words), round(timings.duration / _TOKEN_SECONDS)
    usage = {"input_tokens": read, "output_tokens": made, "total_tokens": read + made}
    write(_event("speech.audio.done", usage=usage, **narration.report()))


def _event(kind: str, **fields: object) -> bytes:
    return f"data: {json.dumps({'type': kind, **fields})}\n\n".encode()


def _error_event(refusal: ApiError) -> bytes:
    return _event("error", **refusal.body())


@router.api_route("/health", methods=["GET", "HEAD"])
async def health() -> dict[str, object]:
    """Needs no key, so it tells nothing else. The server answers only once it is warm."""
    return {"status": "ok"}


@router.get("/v1/models")
async def models(request: Request) -> dict[str, object]:
    names = (*MODELS, service_of(request).narrators.engine)
    return {"object": "list", "data": [_model(name) for name in names]}


@router.get("/v1/models/{name}")
async def model(name: str, request: Request) -> dict[str, object]:
    check_model(name, service_of(request).narrators)
    return _model(name)


@router.get("/v1/voices")
@router.get("/v1/audio/voices")
async def voices(request: Request) -> dict[str, object]:
    own = service_of(request).narrators.voices
    data = [_voice(each.name, each.language, ", ".join(each.description)) for each in own.values()]
    for name, meanings in OPENAI.items():
        meant = [each for each in meanings.values() if each in own]
        if name not in own:
            data.append(_voice(name, None, " or ".join(meant) or "the server's own voice"))
    # `voices` is where Open WebUI and the clients of other local servers look.
    return {"object": "list", "data": data, "voices": data}


def _model(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "tenuto"}


def _voice(name: str, language: str | None, description: str) -> dict[str, object]:
    return {
        "id": name,
        "object": "audio.voice",
        "name": name,
        "language": language,
        "description": description,
    }
