"""Wyoming, the protocol by which Home Assistant asks for speech. It has no authentication."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, closing, suppress
from functools import partial
from importlib.metadata import version

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice
from wyoming.ping import Pong
from wyoming.tts import SynthesizeStopped

from tenuto.engines.info import VoiceInfo
from tenuto.server import audio_formats
from tenuto.server.api_errors import ApiError, refusal_of
from tenuto.server.inbox import Inbox
from tenuto.server.queue import Job
from tenuto.server.schemas import SAMPLE_RATE, Lenient, SpeechRequest
from tenuto.server.service import Service
from tenuto.server.utterance import Utterance

_FORMAT = SAMPLE_RATE, 2, 1  # with the bytes of a sample, and the channels
_CHUNK_BYTES = 4096
_TENUTO = Attribution(name="Tenuto", url="")


class _Voice(Lenient):
    name: str = "alloy"
    language: str = ""


class _Data(Lenient):
    """The library passes on whatever types were sent."""

    text: str = ""
    voice: _Voice = _Voice()


class _Reader(asyncio.StreamReader):
    """The library would read an event of whatever length its header claims."""

    def __init__(self, most: int) -> None:
        super().__init__(most)
        self._most = most

    async def readexactly(self, n: int) -> bytes:
        if n > self._most:
            raise ApiError(413, f"an event is over the limit of {self._most:,} bytes", code="body_too_large")
        return await super().readexactly(n)


@asynccontextmanager
async def serving(listener: socket.socket, service: Service, lists_all_voices: bool) -> AsyncIterator[None]:
    connections: set[asyncio.Task[None]] = set()

    def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(connections) >= service.limits.connections:
            return writer.transport.abort()
        task = asyncio.create_task(_Connection(reader, writer, service, lists_all_voices).run())
        connections.add(task)
        task.add_done_callback(connections.discard)

    server = await asyncio.get_running_loop().create_server(
        lambda: asyncio.StreamReaderProtocol(_Reader(service.limits.body_bytes), connected), sock=listener
    )
    try:
        yield
    finally:
        server.close()
        for task in connections:
            task.cancel()
        await asyncio.gather(*connections, return_exceptions=True)


class _Connection:
    """It goes on reading while it speaks, for more text and to learn if the client leaves."""

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        service: Service,
        lists_all_voices: bool,
    ) -> None:
        self._reader, self._writer, self._service = reader, writer, service
        self._lists_all_voices = lists_all_voices
        self._speaking: asyncio.Task[None] | None = None
        self._inbox: Inbox | None = None  # between synthesize-start and synthesize-stop
        self._patience = asyncio.timeout(None)

    async def run(self) -> None:
        try:
            async with self._patience:
                while event := await self._next():
                    await self._handle(event)
        except (OSError, EOFError):  # it has left, or gone quiet
            pass
        except Exception as error:
            await self._refuse(error)
        finally:
            if self._speaking:
                self._speaking.cancel()
                await asyncio.wait([self._speaking])
            self._writer.transport.abort()

    async def _next(self) -> Event | None:
        """A line that is not JSON, such as the first of a browser's request, ends the connection."""
        self._wait_for(None if self._speaking else self._service.limits.idle_seconds)
        try:
            event = await async_read_event(self._reader)
        except (AttributeError, KeyError, TypeError, RecursionError):
            raise ApiError(400, "that is not a Wyoming event") from None
        return event

    def _wait_for(self, seconds: float | None) -> None:
        with suppress(RuntimeError):  # the connection is ending
            self._patience.reschedule(
                None if seconds is None else asyncio.get_running_loop().time() + seconds
            )

    async def _handle(self, event: Event) -> None:
        """As the protocol asks, other events are dropped."""
        match event.type:
            case "describe":
                await self._send(self._info())
            case "ping":
                await self._send(Pong(_Data.model_validate(event.data).text or None))
            case "synthesize" if not self._inbox:  # inside a stream, it repeats the text for older servers
                await self._start(event, None)
            case "synthesize-start" if not self._inbox:
                self._inbox = Inbox(self._service.limits)
                await self._start(event, self._inbox)
            case "synthesize-chunk" if self._inbox:
                self._inbox.put(_Data.model_validate(event.data).text)
            case "synthesize-stop" if self._inbox:
                self._inbox.end()
                self._inbox = None

    async def _start(self, event: Event, inbox: Inbox | None) -> None:
        data = _Data.model_validate(event.data)
        self._service.limits.check_characters(len(data.text))
        order = SpeechRequest.model_validate(
            {
                "input": data.text,
                "voice": data.voice.name,
                "language": data.voice.language,
                "response_format": "pcm",
            }
        )
        if self._speaking:
            await asyncio.wait([self._speaking])
        self._speaking = asyncio.create_task(self._speak(order, inbox))

    async def _speak(self, order: SpeechRequest, inbox: Inbox | None) -> None:
        try:
            async with aclosing(
                self._service.queue.stream(partial(_make, self._service, order, inbox))
            ) as made:
                async for event in made:
                    await self._send(event)
            self._wait_for(self._service.limits.idle_seconds)
        except OSError:
            self._writer.transport.abort()
        except Exception as error:
            await self._refuse(error)
            self._writer.close()  # with no audio-stop, so that half the audio is not taken for the whole
            self._wait_for(self._service.limits.idle_seconds)
        finally:
            self._speaking = None
            if inbox:
                inbox.end()

    def _info(self) -> Info:
        narrators = self._service.narrators
        listed = narrators.voices if self._lists_all_voices else narrators.public_voices
        voices = [
            TtsVoice(each.name, _TENUTO, True, _title(each), None, _languages(each))
            for each in listed.values()
        ]
        program = TtsProgram("tenuto", _TENUTO, True, "Tenuto", version("tenuto"), voices, True)
        return Info(tts=[program])

    async def _refuse(self, error: Exception) -> None:
        refusal = refusal_of(error)
        with suppress(OSError, UnicodeError):
            await self._send(Error(str(refusal), refusal.code))

    async def _send(self, message: Eventable) -> None:
        async with asyncio.timeout(self._service.limits.stalled_seconds):
            await async_write_event(message.event(), self._writer)


def _make(
    service: Service, order: SpeechRequest, inbox: Inbox | None, job: Job, emit: Callable[[Eventable], None]
) -> None:
    if inbox:
        utterance = Utterance.arriving(service, order, inbox.texts(job))
    else:
        utterance = Utterance.whole(service, order, eager=True)

    def write(audio: bytes) -> None:
        for at in range(0, len(audio), _CHUNK_BYTES):
            emit(AudioChunk(*_FORMAT, audio[at : at + _CHUNK_BYTES]))

    emit(AudioStart(*_FORMAT))
    with closing(utterance.pieces(job)) as pieces:
        audio_formats.stream(pieces, write, order)
    if inbox and inbox.lapse:
        raise inbox.lapse
    emit(AudioStop())
    if inbox:
        emit(SynthesizeStopped())


def _title(voice: VoiceInfo) -> str:
    return f"{voice.name} ({', '.join(voice.description)})" if voice.description else voice.name


def _languages(voice: VoiceInfo) -> list[str]:
    if voice.language is None:
        return ["en", "zh"]
    return ["zh-CN" if voice.language == "zh" else "en-GB" if voice.british else "en-US"]
