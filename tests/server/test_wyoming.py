"""Wyoming as Home Assistant's client library uses it."""

import asyncio
import socket

import numpy as np
import pytest
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeVoice

from tenuto import engines
from tenuto.runtime import hub
from tenuto.server import hosting
from tenuto.server.guard import Access
from tenuto.server.limits import Limits


@pytest.fixture
def start(serve):
    """Gives the server, and its Wyoming port."""

    def started(**settings):
        listener = hosting.listen("127.0.0.1", 0)  # the server closes it
        return serve(**settings, wyoming_listener=listener), listener.getsockname()[1]

    return started


def converse(port, *steps):
    """Sends each event, and for each string reads up to an event of that type. Gives all that it read."""

    async def talk():
        heard = []
        async with asyncio.timeout(60), AsyncTcpClient("127.0.0.1", port) as client:
            for step in steps:
                if isinstance(step, str):
                    heard.append(await client.read_event())
                    while heard[-1].type != step:
                        heard.append(await client.read_event())
                else:
                    await client.write_event(step.event())
        return heard

    return asyncio.run(talk())


def audio_of(events):
    return b"".join(each.payload for each in events if each.type == "audio-chunk")


def test_it_lists_its_voices_and_speaks(start, narrator):
    server, port = start()
    asked = Synthesize("It is **20** degrees.", SynthesizeVoice("reed"))
    info, opening, *rest = converse(port, Describe(), "info", asked, "audio-stop")
    (program,) = Info.from_event(info).tts
    languages = {voice.name: voice.languages for voice in program.voices}
    assert [languages[name] for name in ("reed", "tabor", "pipa")] == [["en-US"], ["en-GB"], ["zh-CN"]]
    assert program.supports_synthesize_streaming
    assert (opening.type, *map(opening.data.get, ("rate", "width", "channels"))) == (
        "audio-start",
        24_000,
        2,
        1,
    )
    assert audio_of(rest) == server.speak(asked.text, voice="reed").content


def test_a_stream_is_heard_before_it_ends_and_is_spoken_once(start, humming):
    server, port = start()
    pieces = ("First comes. Then ", "the re", "st 👍")
    first, *later = map(SynthesizeChunk, pieces)
    ending = (Synthesize("".join(pieces)), SynthesizeStop(), "synthesize-stopped")
    heard = converse(
        port, SynthesizeStart(), first, "audio-chunk", *later, *ending, Synthesize("👍"), "audio-stop"
    )
    assert audio_of(heard) == server.speak("".join(pieces)).content + server.speak("👍").content


def test_it_keeps_the_guards_and_limits(start, humming, tmp_path, monkeypatch, caplog):
    np.zeros(256, "<f4").tofile(path := tmp_path / "af_mine.bin")
    engines.describe("kokoro", None).save_voice("mine", "viola+reed")
    monkeypatch.setattr(hub, "fetch", pytest.fail)
    _, port = start(access=Access("key"), limits=Limits(characters=200, body_bytes=2000, idle_seconds=0.5))
    assert "mine" not in str(converse(port, Describe(), "info"))
    for steps, cause in [
        ([Synthesize("Hi.", SynthesizeVoice(str(path)))], "has no voice"),
        ([SynthesizeStart(SynthesizeVoice("af_heart")), SynthesizeChunk("Hi. There ")], "has no voice"),
        ([Synthesize(f'[Hi]{{voice="{path}"}}')], "has no voice"),
        ([Synthesize("a" * 201)], "200 characters"),
        ([SynthesizeStart(), *[SynthesizeChunk("a" * 101)] * 2], "200 characters"),
        ([SynthesizeStart()], "no text came"),
        ([Synthesize(5)], "valid string"),
    ]:
        assert cause in converse(port, *steps, "error")[-1].data["text"]
    for sent, answer in [
        (b'{"type": "synthesize", "payload_length": 9999999999}\n', b"over the limit"),
        (b"[1]\n", b"not a Wyoming event"),
        (b'POST / HTTP/1.1\r\n\r\n{"type": "describe"}\n', b""),  # as a page would send it
        (b"", b""),
    ]:
        with (
            socket.create_connection(("127.0.0.1", port), timeout=60) as opened,
            opened.makefile("rb") as file,
        ):
            opened.sendall(sent)
            assert answer in (heard := file.read()) and bool(heard) == bool(answer)
    assert (humming.said, caplog.text) == ([], "")
    assert (
        converse(start(limits=Limits(jobs=0))[1], Synthesize("Hi."), "error")[-1].data["code"] == "queue_full"
    )


@pytest.mark.parametrize("streams", [False, True])
def test_a_client_that_leaves_stops_its_work(start, humming, eventually, streams, caplog):
    server, port = start()
    text = "First. Halt. " + "Never. " * 50
    converse(
        port, *([SynthesizeStart(), SynthesizeChunk(text)] if streams else [Synthesize(text)]), "audio-chunk"
    )
    eventually(lambda: all(job.stopped for job in server.queue._jobs))
    humming.go.set()
    eventually(lambda: not len(server.queue))
    assert (humming.said.count("never"), caplog.text) == (0, "")
