"""Text in pieces over a WebSocket."""

import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tenuto.server.inbox import Inbox
from tenuto.server.limits import Limits
from tenuto.server.narrators import Narrators
from tenuto.server.queue import Job, _Turns

END = json.dumps({"type": "end"})


def opened(server, query=""):
    return connect(f"ws://127.0.0.1:{server.port}/v1/audio/speech/stream{query}", proxy=None)


def said(text):
    return json.dumps({"type": "text", "text": text})


def heard(socket):
    """The audio and the events, up to the close."""
    audio, events = b"", []
    try:
        while True:
            message = socket.recv(60)
            if isinstance(message, bytes):
                audio += message
            else:
                events.append(json.loads(message))
    except ConnectionClosed:
        return audio, events


@pytest.mark.parametrize("text", ["Mr. Li paid $2.50. [Really]{pitch=+3st}?", "OK，好的。请进。"])
def test_pieces_sound_as_the_whole_text_does(real, text):
    with opened(real, "?voice=onyx&speed=1.2") as socket:
        for at in range(0, len(text), 2):
            socket.send(said(text[at : at + 2]))
        socket.send(END)
        audio, (ready, *words, done) = heard(socket)
    assert audio == real.speak(text, voice="onyx", speed=1.2).content
    assert ready == {"type": "ready", "format": "pcm", "sample_rate": 24_000}
    assert [word for event in words for word in event["words"]] == done["words"]
    assert (done["type"], socket.close_code) == ("speech.audio.done", 1000)


def test_a_long_first_sentence_is_whole_as_in_a_file(fake):
    text = (
        "When the long day had drawn at last to its quiet close, we walked slowly home along the river bank."
    )
    with opened(fake) as socket:
        socket.send(json.dumps({"type": "end", "text": text}))
        audio, (_, *parts, _) = heard(socket)
    assert [part["words"][-1]["text"] for part in parts] == ["bank"]
    assert audio == fake.speak(text).content


def test_speech_starts_before_the_text_ends_and_what_is_unspoken_is_told(fake):
    with opened(fake) as socket:
        socket.send(said("First comes. Then the "))
        _, words, audio = (socket.recv(60) for _ in range(3))
        assert [word["text"] for word in json.loads(words)["words"]] == ["First", "comes"]
        assert any(audio)
        socket.send(json.dumps({"type": "end", "text": "привет rest."}))
        done = heard(socket)[1][-1]
    assert [(each["text"], each["column"]) for each in done["unspoken"]] == [("привет", 23)]


def test_text_that_has_arrived_does_not_queue_again_for_each_piece(humming, monkeypatch):
    turns, take = [], _Turns.take
    monkeypatch.setattr(_Turns, "take", lambda *given: (turns.append(1), take(*given)))
    inbox, job = Inbox(Limits()), Job(_Turns())
    for piece in "One letter at a time. And more.":
        inbox.put(piece)
    inbox.end()
    pieces = list(job.pieces(Narrators().get().stream(inbox.texts(job))))
    assert len(turns) == len(pieces) + 1


def test_sockets_that_wait_for_text_do_not_hold_the_engine_and_leave_nothing(
    serve, humming, eventually, caplog
):
    server = serve(limits=Limits(jobs=4))
    with opened(server) as one, opened(server) as two, opened(server) as three:
        for socket in (one, two, three):
            socket.send(said("Heard. Never finished "))
            assert [type(socket.recv(60)) for _ in range(3)] == [str, str, bytes]
        assert server.speak("Meanwhile.").is_success
        eventually(lambda: len(server.queue) == 3)
        with opened(server), pytest.raises(InvalidStatus, match="429"):
            opened(server).__enter__()
    eventually(lambda: not len(server.queue))
    assert "never" not in humming.said
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("messages", "status"),
    [
        (["plain words"], 400),
        ([b"\xff"], 400),
        ([json.dumps({"type": "text", "input": "Lost?"})], 400),
        ([said("Halt."), END, said("Late.")], 400),
        ([said("[Hi]{voice=af_heart}."), END], 400),
        ([said("a" * 60)] * 2, 413),
        ([said("[Go]{pause=30s}. " * 4), END], 413),
    ],
)
def test_a_bad_message_is_answered_and_the_socket_closed(serve, humming, messages, status):
    with opened(serve(limits=Limits(characters=100, audio_seconds=60))) as socket:
        for message in messages:
            socket.send(message)
        error = heard(socket)[1][-1]
    assert (error["type"], error["status"]) == ("error", status)
    assert socket.close_code == {400: 1008, 413: 1009}[status]


@pytest.mark.parametrize("text", ["", "[Not]{pitch=99st} fine."])
def test_a_strict_socket_refuses_no_text_and_a_wrong_mark(fake, text):
    with opened(fake, "?strict=true") as socket:
        socket.send(json.dumps({"type": "end", "text": text}))
        assert heard(socket)[1][-1]["status"] == 400


@pytest.mark.parametrize(
    "text",
    [
        "",
        "👍",
        "<think>Hm.</think>\n# Plan\n\n1. See [the docs](https://a.test/b).\n2. Use x[i]{j}. [pause:1s] Go.\n"
        "```py\nx = 1\n```\n| A | B |\n|-|-|\n| c | d |\n\n**Done** 👍 now.",
    ],
    ids=["empty", "emoji", "markdown"],
)
def test_a_reply_in_pieces_is_spoken_and_reported_as_it_is_whole(fake, text):
    with opened(fake, "?sample_rate=16000") as socket:
        for at in range(0, len(text), 3):
            socket.send(said(text[at : at + 3]))
        socket.send(END)
        audio, (ready, *_, done) = heard(socket)
    whole = fake.speak(text, "/timings").json()
    assert (ready["sample_rate"], audio) == (16_000, fake.speak(text, sample_rate=16_000).content)
    for part in ("words", "unspoken", "not_applied"):
        assert done[part] == whole[part]


@pytest.mark.parametrize("query", ["?speed=9", "?response_format=m4b", "?instructions=louder"])
def test_bad_settings_fail_the_handshake(fake, query):
    with pytest.raises(InvalidStatus, match="400"):
        opened(fake, query).__enter__()


def test_a_quiet_socket_is_closed(serve, humming):
    with opened(serve(limits=Limits(idle_seconds=1))) as socket:
        assert heard(socket)[1][-1]["status"] == 408
