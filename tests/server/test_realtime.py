"""The Realtime protocol as OpenAI's own client uses it."""

import base64
from contextlib import contextmanager

import numpy as np
import pytest
from openai.types.realtime import RealtimeServerEvent
from pydantic import TypeAdapter

from tenuto.runtime import hub
from tenuto.server.limits import Limits

EVENT = TypeAdapter(RealtimeServerEvent)


@contextmanager
def session(server):
    url = f"ws://127.0.0.1:{server.port}/v1"
    client = server.openai().with_options(websocket_base_url=url)
    with client.realtime.connect(
        model="gpt-realtime-2.1-mini", websocket_connection_options={"proxy": None}
    ) as opened:
        until(opened, "session.created")
        yield opened


def until(opened, kind):
    """The client would build an event of any shape, so each is checked against its types."""
    events = []
    while not events or events[-1].type != kind:
        events.append(EVENT.validate_json(opened.recv_bytes()))
    return events


def message(text, role="user", **fields):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}], **fields}


def audio_of(events):
    return b"".join(
        base64.b64decode(each.delta) for each in events if each.type == "response.output_audio.delta"
    )


def test_a_message_is_spoken_as_the_speech_route_speaks_it(real):
    text = "Good **day**. See [this](https://a.test)."
    with session(real) as opened:
        opened.session.update(
            session={"type": "realtime", "audio": {"output": {"voice": "cedar", "speed": 1.2}}}
        )
        assert until(opened, "session.updated")[-1].session.audio.output.voice == "cedar"
        opened.conversation.item.create(item=message("You are a voice.", "system"))
        opened.conversation.item.create(item=message(text))
        opened.response.create()
        *events, done = until(opened, "response.done")
    assert audio_of(events) == real.speak(text, voice="cedar", speed=1.2).content
    assert [kind for kind in dict.fromkeys(each.type for each in events) if kind.startswith("response")] == [
        "response.created",
        "response.output_item.added",
        "response.content_part.added",
        "response.output_audio_transcript.delta",
        "response.output_audio.delta",
        "response.output_audio.done",
        "response.output_audio_transcript.done",
        "response.content_part.done",
        "response.output_item.done",
    ]
    assert (done.response.status, done.response.usage.input_tokens) == ("completed", 4)
    assert done.response.output[0].content[0].transcript == "Good day. See this."
    assert done.response.unspoken[0]["text"] == "https://a.test"


def test_responses_are_spoken_in_order_each_with_its_own_text_and_format(fake):
    telephone = {"output": {"format": {"type": "audio/pcmu"}}}
    with session(fake) as opened:
        opened.conversation.item.create(item=message("Not wanted.", id="gone"))
        opened.conversation.item.delete(item_id="gone")
        opened.conversation.item.create(item=message("By name.", id="named"))
        opened.conversation.item.create(item=message("Waiting its turn."))
        asked = [
            {"conversation": "none", "input": [message("One.")], "audio": telephone},
            {"input": [{"type": "item_reference", "id": "named"}]},
            {"input": [], "instructions": "Say exactly the following:\nA little teapot here."},
            {"instructions": "pause for 2 seconds after its"},
            {"input": [message("👍")]},
        ]
        for each in asked:
            opened.response.create(response=each)
        heard = [audio_of(until(opened, "response.done")) for _ in asked]
    texts = ("By name.", "A little teapot here.", "Waiting [its]{pause=2s} turn.", "👍")
    assert heard == [
        fake.speak("One.", response_format="mulaw").content,
        *(fake.speak(x).content for x in texts),
    ]


def test_a_bad_event_is_refused_and_the_session_goes_on(serve, humming, tmp_path, monkeypatch):
    np.zeros(256, "<f4").tofile(path := tmp_path / "af_mine.bin")
    monkeypatch.setattr(hub, "fetch", pytest.fail)
    heard = {"type": "message", "role": "user", "content": [{"type": "input_audio", "audio": ""}]}
    bad = [
        {"type": "input_audio_buffer.append", "audio": ""},
        {"type": "response.create"},
        {"type": "response.cancel"},
        {"type": "conversation.item.create", "item": heard},
        {"type": "conversation.item.create", "item": message("a" * 201)},
        {"type": "response.create", "response": {"input": [message("a" * 101)] * 2}},
        *(
            {"type": "session.update", "session": {"audio": {"output": output}}}
            for output in ({"voice": str(path)}, {"voice": "af_heart"}, {"speed": 9})
        ),
    ]
    with session(serve(limits=Limits(characters=200))) as opened:
        for number, event in enumerate(bad):
            opened.send({**event, "event_id": str(number)})
            assert [each.error.event_id for each in until(opened, "error")] == [str(number)]
        for text, status in (
            (f'[Hi]{{voice="{path}"}}', "failed"),
            ("Crash.", "failed"),
            ("Hi.", "completed"),
        ):
            opened.response.create(response={"input": [message(text)]})
            assert until(opened, "response.done")[-1].response.status == status
    assert humming.said == ["hi"]


def test_a_refused_response_leaves_the_items_waiting(serve, humming):
    with session(serve(limits=Limits(characters=10))) as opened:
        opened.conversation.item.create(item=message("Kept.", id="a"))
        for asked in (
            {"audio": {"output": {"speed": 9}}},
            {"input": [{"type": "item_reference", "id": "a"}] * 3},
        ):
            opened.send({"type": "response.create", "response": asked})
            until(opened, "error")
        opened.response.create()
        until(opened, "response.done")
    assert humming.said == ["kept"]


@pytest.mark.parametrize("leaves", [False, True])
def test_cancelling_or_leaving_stops_the_work(fake, humming, eventually, leaves, caplog):
    with session(fake) as opened:
        opened.response.create(response={"input": [message("First. Halt. " + "Never. " * 50)]})
        assert humming.halted.acquire(timeout=60)
        if not leaves:
            opened.response.cancel()
            assert until(opened, "response.done")[-1].response.status == "cancelled"
    eventually(lambda: all(job.stopped for job in fake.queue._jobs))
    humming.go.set()
    eventually(lambda: not len(fake.queue))
    assert (humming.said.count("never"), caplog.text) == (0, "")


def test_a_session_shares_the_queue_and_is_closed_when_quiet(serve, humming):
    with session(serve(limits=Limits(jobs=0, stalled_seconds=0.5))) as opened:
        opened.response.create(response={"input": [message("Hi.")]})
        assert until(opened, "response.done")[-1].response.status_details.error.code == "queue_full"
        assert until(opened, "error")[-1].error.code == "session_expired"
