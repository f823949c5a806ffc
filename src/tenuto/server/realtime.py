"""OpenAI's Realtime protocol, for speech only: a response reads out the text that it is given."""

import asyncio
import base64
import json
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import aclosing, closing, suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from tenuto.narration.timeline import Piece
from tenuto.server import audio_formats
from tenuto.server.api_errors import ApiError, refusal_of
from tenuto.server.queue import Job
from tenuto.server.realtime_events import ClientEvent, Item, Output, Settings
from tenuto.server.schemas import MAX_INSTRUCTIONS, SpeechRequest
from tenuto.server.service import Service, service_of
from tenuto.server.utterance import Utterance

router = APIRouter()

_DELTA_BYTES = 24_000
_MAX_ITEMS = 256  # that wait to be spoken
_MAX_RESPONSES = 16  # likewise
# With no input, OpenAI's guide puts the text in the instructions: "Say exactly the following: …".
_DICTATION = re.compile(r"\s*+(?:say|read|repeat|speak)\b[^:\n]{0,200}+:(.+)", re.IGNORECASE | re.DOTALL)

Json = dict[str, Any]


@router.websocket("/v1/realtime")
async def realtime(socket: WebSocket) -> None:
    await socket.accept("realtime" if "realtime" in socket.scope["subprotocols"] else None)
    with suppress(WebSocketDisconnect, OSError):
        await _Session(socket, service_of(socket)).run()


class _Session:
    """Only a response that is being spoken has a place in the queue. An item is forgotten once it is asked for."""

    def __init__(self, socket: WebSocket, service: Service) -> None:
        self._socket, self._service = socket, service
        self._id, self._model = _new_id("sess"), socket.query_params.get("model", "tenuto")
        self._output, self._instructions = Output(), ""
        self._items: dict[str, str] = {}
        self._responses: dict[str, asyncio.Task[None]] = {}
        self._one_at_a_time = asyncio.Lock()

    async def run(self) -> None:
        try:
            await self._send("session.created", session=self._described())
            while (frame := await self._receive())["type"] == "websocket.receive":
                await self._answer(frame.get("text") or frame.get("bytes") or "")
        except TimeoutError:
            seconds = self._service.limits.stalled_seconds
            await self._refuse(ApiError(408, f"no event came for {seconds:g} s", code="session_expired"))
            await self._socket.close(1008)
        finally:
            for task in (tasks := list(self._responses.values())):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _receive(self) -> Json:
        while True:
            was_speaking = bool(self._responses)
            try:
                return dict(
                    await asyncio.wait_for(self._socket.receive(), self._service.limits.stalled_seconds)
                )
            except TimeoutError:
                if not was_speaking:
                    raise

    async def _answer(self, message: str | bytes) -> None:
        """A bad event is refused, and the session goes on."""
        event = None
        try:
            await self._handle(event := ClientEvent.model_validate_json(message))
        except (ApiError, ValidationError) as error:
            await self._refuse(refusal_of(error), event.event_id if event else None)

    async def _handle(self, event: ClientEvent) -> None:
        match event.type:
            case "session.update":
                output = self._output.updated(event.session.audio.output)
                output.order("").narrator(self._service.narrators, "en")  # a wrong name is refused now
                self._output = output
                if event.session.instructions is not None:
                    self._instructions = event.session.instructions
                await self._send("session.updated", session=self._described())
            case "conversation.item.create" if event.item:
                await self._add(event.item)
            case "conversation.item.delete":
                self._items.pop(event.item_id, None)
                await self._send("conversation.item.deleted", item_id=event.item_id)
            case "conversation.item.truncate":  # no audio is kept, so there is none to cut
                cut = event.model_dump(include={"item_id", "content_index", "audio_end_ms"})
                await self._send("conversation.item.truncated", **cut)
            case "response.create":
                await self._start(event.response)
            case "response.cancel":
                if not (task := self._responses.get(event.response_id or next(iter(self._responses), ""))):
                    raise ApiError(400, "no such response is in progress", code="response_cancel_not_active")
                task.cancel()
                await asyncio.wait([task])
            case _:
                cause = "this server only speaks text; send conversation.item.create with an item, then response.create"
                raise ApiError(400, f"{event.type[:60]}: {cause}", param="type", code="unsupported_event")

    async def _add(self, item: Item) -> None:
        text, name = item.text(), item.id or _new_id("item")
        self._service.limits.check_characters(len(text) + sum(map(len, self._items.values())))
        if name in self._items or len(self._items) >= _MAX_ITEMS:
            raise ApiError(
                400, f"items need ids of their own, and at most {_MAX_ITEMS} may wait", param="item"
            )
        self._items[name] = text
        described = {
            **item.model_dump(exclude_none=True),
            "id": name,
            "object": "realtime.item",
            "status": "completed",
        }
        for kind in ("conversation.item.added", "conversation.item.done"):
            await self._send(kind, item=described, previous_item_id=None)

    async def _start(self, asked: Settings) -> None:
        if len(self._responses) >= _MAX_RESPONSES:
            raise ApiError(429, f"{_MAX_RESPONSES} responses wait; try again shortly", code="queue_full")
        text, taken = self._text_of(asked.input)
        instructions = self._instructions if asked.instructions is None else asked.instructions
        if text is None:
            if not (dictation := _DICTATION.match(asked.instructions or "")):
                raise ApiError(400, "there is no text to speak; give a message item", param="input")
            text, instructions = dictation[1], ""
            self._service.limits.check_characters(len(text))
        output, name = self._output.updated(asked.audio.output), _new_id("resp")
        order = output.order(text, instructions[:MAX_INSTRUCTIONS])
        for each in taken:  # only now, so that a refusal loses none
            del self._items[each]
        response = {
            "id": name,
            "object": "realtime.response",
            "status": "in_progress",
            "status_details": None,
            "output": [],
            "output_modalities": ["audio"],
            "audio": {"output": output.model_dump(exclude_none=True, exclude={"speed"})},
            "metadata": asked.metadata,
        }
        await self._send("response.created", response=response)
        self._responses[name] = asyncio.create_task(
            self._respond(response, order, asked.conversation != "none")
        )
        await asyncio.sleep(0)  # a task that is cancelled before it starts could not say so

    def _text_of(self, given: list[Item] | None) -> tuple[str | None, set[str]]:
        """Of the items given, or else of those that wait; and the ids of the waiting ones that it holds."""
        if given is None:
            texts, named = list(self._items.values()), set(self._items)
        else:
            named = {item.id or "" for item in given if item.type == "item_reference"}
            if not named <= self._items.keys():
                raise ApiError(400, "no such item waits to be spoken; send its text again", param="input")
            texts = [self._items[item.id or ""] if item.id in named else item.text() for item in given]
        self._service.limits.check_characters(sum(map(len, texts)))  # one item may be named many times
        return "\n\n".join(filter(None, texts)) if texts else None, named

    async def _respond(self, response: Json, order: SpeechRequest, in_conversation: bool) -> None:
        item: Json = {
            "id": _new_id("item"),
            "object": "realtime.item",
            "type": "message",
            "role": "assistant",
        }
        output = {"response_id": response["id"], "output_index": 0}
        part = {**output, "item_id": item["id"], "content_index": 0}
        transcript, status = "", "completed"
        details: Json | None = None

        async def announce(stage: str, **state: object) -> None:
            item.update(state)
            await self._send(f"response.output_item.{stage}", **output, item=item)
            if in_conversation:
                await self._send(f"conversation.item.{stage}", item=item, previous_item_id=None)

        try:
            await announce("added", status="in_progress", content=[])
            await self._send("response.content_part.added", **part, part={"type": "audio", "transcript": ""})
            work = partial(_speak, self._service, order)
            async with self._one_at_a_time, aclosing(self._service.queue.stream(work)) as made:
                async for each in made:
                    if isinstance(each, dict):
                        response |= each
                    elif isinstance(each, str):
                        transcript += each
                        await self._send("response.output_audio_transcript.delta", **part, delta=each)
                    else:
                        for at in range(0, len(each), _DELTA_BYTES):
                            delta = base64.b64encode(each[at : at + _DELTA_BYTES]).decode()
                            await self._send("response.output_audio.delta", **part, delta=delta)
        except asyncio.CancelledError:
            status, details = "cancelled", {"type": "cancelled", "reason": "client_cancelled"}
        except Exception as error:
            refusal = refusal_of(error)
            status, details = "failed", {"type": "failed", **refusal.body()}
            await self._refuse(refusal)  # some clients look only for this
        finally:
            del self._responses[response["id"]]
        await self._send("response.output_audio.done", **part)
        await self._send("response.output_audio_transcript.done", **part, transcript=transcript)
        await self._send(
            "response.content_part.done", **part, part={"type": "audio", "transcript": transcript}
        )
        content = [{"type": "output_audio", "transcript": transcript}]
        await announce("done", status="incomplete" if details else "completed", content=content)
        ending = {"status": status, "status_details": details, "output": [item]}
        await self._send("response.done", response=response | ending)

    def _described(self) -> Json:
        return {
            "type": "realtime",
            "object": "realtime.session",
            "id": self._id,
            "model": self._model,
            "output_modalities": ["audio"],
            "instructions": self._instructions,
            "audio": {"output": self._output.model_dump(exclude_none=True)},
        }

    async def _refuse(self, refusal: ApiError, event_id: str | None = None) -> None:
        await self._send("error", error={**refusal.body()["error"], "event_id": event_id})

    async def _send(self, kind: str, **fields: object) -> None:
        with suppress(WebSocketDisconnect, OSError, RuntimeError):  # the client has left, as `run` will learn
            await self._socket.send_text(json.dumps({"type": kind, "event_id": _new_id("event"), **fields}))


def _speak(
    service: Service, order: SpeechRequest, job: Job, emit: Callable[[bytes | str | Json], None]
) -> None:
    """Emits each sentence's text and then its audio, and at the end the response's last fields."""
    utterance = Utterance.whole(service, order, eager=True)

    def announced(pieces: Iterator[Piece]) -> Iterator[Piece]:
        told = 0
        for piece in pieces:
            for each in utterance.timings.sentences[told:]:
                emit(" " * bool(told and each.sentence.language == "en") + each.text)
                told += 1
            yield piece

    with closing(utterance.pieces(job)) as pieces:
        audio_formats.stream(announced(pieces), emit, order)
    emit({"usage": utterance.usage(), **utterance.report()})


def _new_id(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex[:24]}"
