"""Text that arrives in pieces over a WebSocket, spoken as one delivery."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing, nullcontext, suppress
from functools import partial
from itertools import chain
from queue import Empty, SimpleQueue
from typing import Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ConfigDict

from tenuto.language.detection import language_of
from tenuto.narration.timeline import Piece
from tenuto.server import audio_formats, schemas
from tenuto.server.api_errors import ApiError, refusal_of
from tenuto.server.queue import Job
from tenuto.server.schemas import Format, SpeechOptions
from tenuto.server.service import Service, service_of

router = APIRouter()

Event = bytes | dict[str, object]

_FRAME_BYTES = 1 << 16  # clients refuse large frames
_ATTRIBUTES = re.compile(r"\]\{[^}]*\}?")
_STOP = re.compile(r"[^\W\d][^.!?。！？\n]*[.!?。！？\n]")
_ENOUGH = 200  # characters by which to judge a language
_CLOSE_CODES = {413: 1009, 500: 1011}  # otherwise 1008, a breach of policy


class _Settings(SpeechOptions):
    response_format: Format = "pcm"
    instructions: None = None  # they name parts of a text, which is not here yet


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid")  # text under another name would be lost

    type: Literal["text", "end"]
    text: str = ""


class _Inbox:
    """Carries text from the event loop to the job's thread."""

    def __init__(self, idle_seconds: float) -> None:
        self._texts: SimpleQueue[str | None] = SimpleQueue()
        self._idle_seconds = idle_seconds
        self.put = self._texts.put  # None is the end
        self.lapse: ApiError | None = None

    def texts(self, job: Job) -> Iterator[str]:
        """Text that is already here costs the job no turn."""
        while True:
            with job.resting() if self._texts.empty() else nullcontext():
                text = self._next()
            job.check()
            if text is None:
                return
            yield text

    def _next(self) -> str | None:
        try:
            return self._texts.get(timeout=self._idle_seconds)
        except Empty:
            self.lapse = ApiError(
                408, f"no text came for {self._idle_seconds:g} s; send `end` after the last"
            )
            return None


@router.websocket("/v1/audio/speech/stream")
async def speech(socket: WebSocket) -> None:
    service, settings = service_of(socket), _Settings.model_validate(dict(socket.query_params))
    inbox = _Inbox(service.limits.idle_seconds)
    async with aclosing(service.queue.stream(partial(_speak, service, settings, inbox))) as events:
        try:
            ready = await anext(events)  # until now, a refusal is an HTTP status
            with suppress(WebSocketDisconnect, OSError):
                await socket.accept()
                await socket.send_json(ready)
                await _converse(socket, events, inbox, service)
        finally:
            await events.aclose()  # first, so that the job does not take this end for its text's
            inbox.put(None)


async def _converse(socket: WebSocket, events: AsyncIterator[Event], inbox: _Inbox, service: Service) -> None:
    tasks = [asyncio.create_task(each) for each in (_hear(socket, inbox, service), _tell(socket, events))]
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


async def _hear(socket: WebSocket, inbox: _Inbox, service: Service) -> None:
    """Goes on after the text's end, to learn if the client leaves."""
    count, ended = 0, False
    while (frame := await socket.receive())["type"] == "websocket.receive":
        message = _Message.model_validate_json(frame.get("text") or frame.get("bytes") or "")
        if ended:
            raise ApiError(400, "a message came after `end`; open another connection for the next text")
        count += len(message.text)
        service.limits.check_characters(count)
        if message.text:
            inbox.put(message.text)
        if ended := message.type == "end":
            inbox.put(None)
    raise WebSocketDisconnect


async def _tell(socket: WebSocket, events: AsyncIterator[Event]) -> None:
    async for event in events:
        if isinstance(event, dict):
            await socket.send_text(json.dumps(event))
        else:
            for at in range(0, len(event), _FRAME_BYTES):
                await socket.send_bytes(event[at : at + _FRAME_BYTES])


def _speak(
    service: Service, settings: _Settings, inbox: _Inbox, job: Job, emit: Callable[[Event], None]
) -> None:
    settings.narrator(service.narrators, "en")  # a wrong name is refused now
    emit({"type": "ready", "format": settings.response_format, "sample_rate": audio_formats.SAMPLE_RATE})
    texts = inbox.texts(job)
    opening = _opening(texts)
    if inbox.lapse and not opening.strip():
        raise inbox.lapse
    narrator = settings.narrator(service.narrators, language_of(_ATTRIBUTES.sub("", opening), "en"))
    stream = narrator.stream(chain([opening], texts), eager=True)

    def announced(pieces: Iterator[Piece]) -> Iterator[Piece]:
        seconds = 0.0
        for piece in pieces:
            seconds += len(piece.samples) / piece.sample_rate
            service.limits.check_seconds(seconds)
            if piece.words:
                times = ((word.text, round(word.start, 3), round(word.end, 3)) for word in piece.words)
                emit(
                    {
                        "type": "speech.words",
                        "words": [{"text": t, "start": s, "end": e} for t, s, e in times],
                    }
                )
            yield piece

    with closing(job.pieces(stream)) as pieces:
        audio_formats.stream(announced(pieces), emit, settings.response_format)
    report = {"unspoken": schemas.unspoken_in(stream.script), "faults": schemas.faults_in(stream)}
    emit({"type": "speech.audio.done", **stream.timings.as_json(), **report})
    if inbox.lapse:
        raise inbox.lapse


def _opening(texts: Iterator[str]) -> str:
    """Enough to tell the language, and no more than the narrator would wait for anyway."""
    opening = ""
    for text in texts:
        opening += text
        if len(opening) > _ENOUGH or _STOP.search(_ATTRIBUTES.sub("", opening)):
            break
    return opening
