"""OpenAI's speech route, and the same with timings."""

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
from tenuto.server.queue import Job
from tenuto.server.schemas import SpeechRequest
from tenuto.server.service import Streamed, Write, service_of
from tenuto.server.utterance import Utterance

router = APIRouter()

_BLOCK_BYTES = 24_000  # a multiple of 3, so that blocks join in base64; some clients refuse lines over 64 kB
_HEADER_BYTES = 3000  # clients and proxies refuse a long head
# The routes read the body themselves, since curl and others do not always say that it is JSON.
_JSON = {"schema": SpeechRequest.model_json_schema(), "example": {"input": "Good morning.", "voice": "reed"}}
_BODY = {"requestBody": {"required": True, "content": {"application/json": _JSON}}}
_AUDIO: dict[str, object] = {
    "content": {kind: {} for kind in (*audio_formats.MEDIA_TYPES.values(), "text/event-stream")}
}

Deliver = Callable[[SpeechRequest, Utterance, Job, Write], None]


@router.post("/v1/audio/speech", openapi_extra=_BODY, response_class=Response, responses={200: _AUDIO})
async def speech(request: Request) -> Response:
    """Speaks a text. The headers X-Tenuto-Unspoken and X-Tenuto-Not-Applied list what was not done."""
    order = await _order(request)
    if order.stream_format == "sse":
        return _response(request, order, _as_events, "text/event-stream")
    deliver = _whole if _is_wanted_whole(order, request) else _as_made
    return _response(request, order, deliver, audio_formats.MEDIA_TYPES[order.response_format])


@router.post("/v1/audio/speech/timings", openapi_extra=_BODY)
async def speech_with_timings(request: Request) -> Response:
    """The same speech in base64, with the time of each sentence and word."""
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
    return waits or not order.stream or (order.response_format == "flac" and order.stream_format is None)


def _response(request: Request, order: SpeechRequest, deliver: Deliver, media_type: str) -> Response:
    service = service_of(request)

    def work(job: Job, write: Write) -> None:
        utterance = Utterance.whole(service, order, eager=deliver in (_as_made, _as_events))
        unspoken = (str(each["text"]) for each in utterance.unspoken)
        for name, texts in (("Not-Applied", utterance.not_applied), ("Unspoken", unspoken)):
            if listed := _listed(texts):
                response.headers[f"X-Tenuto-{name}"] = listed
        deliver(order, utterance, job, write)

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


def _as_made(order: SpeechRequest, utterance: Utterance, job: Job, write: Write) -> None:
    with closing(utterance.pieces(job)) as pieces:
        audio_formats.stream(pieces, write, order)


def _whole(order: SpeechRequest, utterance: Utterance, job: Job, write: Write) -> None:
    with tempfile.TemporaryFile() as file, closing(utterance.pieces(job)) as pieces:
        audio_formats.save(pieces, file, order)
        file.seek(0)
        for block in iter(partial(file.read, 10 * _BLOCK_BYTES), b""):
            write(block)


def _with_timings(order: SpeechRequest, utterance: Utterance, job: Job, write: Write) -> None:
    opening = [b'{"audio": "']

    def encoded(block: bytes) -> None:
        write((opening.pop() if opening else b"") + base64.b64encode(block))

    _whole(order, utterance, job, encoded)
    rest = {"format": order.response_format, **utterance.timings.as_json(), **utterance.report()}
    write(b'", ' + json.dumps(rest)[1:].encode())


def _as_events(order: SpeechRequest, utterance: Utterance, job: Job, write: Write) -> None:
    def deltas(audio: bytes) -> None:
        for at in range(0, len(audio), _BLOCK_BYTES):
            write(
                _event("speech.audio.delta", audio=base64.b64encode(audio[at : at + _BLOCK_BYTES]).decode())
            )

    _as_made(order, utterance, job, deltas)
    write(_event("speech.audio.done", usage=utterance.usage(), **utterance.report()))


def _event(kind: str, **fields: object) -> bytes:
    return f"data: {json.dumps({'type': kind, **fields})}\n\n".encode()


def _error_event(refusal: ApiError) -> bytes:
    return _event("error", **refusal.body())
