"""Text that arrives in pieces over a WebSocket, spoken as one delivery."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing, suppress
from functools import partial
from typing import Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ConfigDict

from tenuto.narration.timeline import Piece
from tenuto.server import audio_formats
from tenuto.server.api_errors import ApiError, refusal_of
from tenuto.server.inbox import Inbox
from tenuto.server.queue import Job
from tenuto.server.schemas import Format, SpeechOptions
from tenuto.server.service import Service, service_of
from tenuto.server.utterance import Utterance

router = APIRouter()

Event = bytes | dict[str, object]

_FRAME_BYTES = 1 << 16  # clients refuse large frames
_CLOSE_CODES = {413: 1009, 500: 1011}  # otherwise 1008, a breach of policy


class _Settings(SpeechOptions):
    response_format: Format = "pcm"
    instructions: None = None  # they name parts of a text, which is not here yet


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid")  # text under another name would be lost

    type: Literal["text", "end"]
    text: str = ""


@router.websocket("/v1/audio/speech/stream")
async def speech(socket: WebSocket) -> None:
    service, settings = service_of(socket), _Settings.model_validate(dict(socket.query_params))
    inbox = Inbox(service.limits)
    async with aclosing(service.queue.stream(partial(_speak, service, settings, inbox))) as events:
        try:
            ready = await anext(events)  # until now, a refusal is an HTTP status
            with suppress(WebSocketDisconnect, OSError):
                await socket.accept()
                await socket.send_json(ready)
                await _converse(socket, events, inbox)
        finally:
            await events.aclose()  # first, so that the job does not take this end for its text's
            inbox.end()


async def _converse(socket: WebSocket, events: AsyncIterator[Event], inbox: Inbox) -> None:
    tasks = [asyncio.create_task(each) for each in (_hear(socket, inbox), _tell(socket, events))]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    errors = [error for task in done if (error := task.exception())]
    if any(isinstance(error, WebSocketDisconnect) for error in errors):
        return
    refusal = refusal_of(errors[0]) if errors else None
    with suppress(RuntimeError):  # the client has closed it meanwhile
        if refusal:
            await socket.send_text(json.dumps({"type": "error", "status": refusal.status, **refusal.body()}))
        await socket.close(_CLOSE_CODES.get(refusal.status, 1008) if refusal else 1000)


async def _hear(socket: WebSocket, inbox: Inbox) -> None:
    """Goes on after the text's end, to learn if the client leaves."""
    while (frame := await socket.receive())["type"] == "websocket.receive":
        message = _Message.model_validate_json(frame.get("text") or frame.get("bytes") or "")
        if inbox.has_ended:
            raise ApiError(400, "a message came after `end`; open another connection for the next text")
        inbox.put(message.text)
        if message.type == "end":
            inbox.end()
    raise WebSocketDisconnect


async def _tell(socket: WebSocket, events: AsyncIterator[Event]) -> None:
    async for event in events:
        if isinstance(event, dict):
            await socket.send_text(json.dumps(event))
        else:
            for at in range(0, len(event), _FRAME_BYTES):
                await socket.send_bytes(event[at : at + _FRAME_BYTES])


def _speak(
    service: Service, settings: _Settings, inbox: Inbox, job: Job, emit: Callable[[Event], None]
) -> None:
    settings.narrator(service.narrators, "en")  # a wrong name is refused now
    emit({"type": "ready", "format": settings.response_format, "sample_rate": settings.output_rate})
    utterance = Utterance.arriving(service, settings, inbox.texts(job))

    def announced(pieces: Iterator[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            if piece.words:
                times = ((word.text, round(word.start, 3), round(word.end, 3)) for word in piece.words)
                words = [{"text": text, "start": start, "end": end} for text, start, end in times]
                emit({"type": "speech.words", "words": words})
            yield piece

    with closing(utterance.pieces(job)) as pieces:
        audio_formats.stream(announced(pieces), emit, settings)
    emit({"type": "speech.audio.done", **utterance.timings.as_json(), **utterance.report()})
    if inbox.lapse:
        raise inbox.lapse
