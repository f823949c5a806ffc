"""Sharing the engine: turns, the queue's limit, clients that leave, and overload."""

import asyncio
import gc
import json
import socket
import threading
import time
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from types import SimpleNamespace

import pytest

from tenuto.narration.engine import CANCELLED
from tenuto.server.limits import Limits
from tenuto.server.narrators import Narrators
from tenuto.server.queue import Job, _Turns


def request(text, path="/v1/audio/speech", body=None, **fields):
    body = body or json.dumps({"input": text, "response_format": "pcm", **fields}).encode()
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body


def sent(server, *given, **named):
    opened = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    opened.sendall(request(*given, **named))
    return opened


def test_a_listener_about_to_run_dry_goes_before_newcomers_and_they_before_one_far_ahead(eventually):
    turns, order = _Turns(), []
    holder = Job(turns)
    turns.take(holder)

    def wait(name, lead):
        job = Job(turns)
        job.due = lead and time.monotonic() + lead
        turns.take(job)
        order.append(name)
        turns.give_back(job)

    with ThreadPoolExecutor(4) as pool:
        for count, each in enumerate([("ahead", 3600), ("first", None), ("second", None), ("dry", 0.1)], 1):
            pool.submit(wait, *each)
            eventually(lambda count=count: len(turns._waiting) == count)
        turns.give_back(holder)
    assert order == ["dry", "first", "second", "ahead"]


def test_a_newcomer_need_not_wait_for_a_job_that_is_far_ahead(fake, humming):
    with sent(fake, "[Go]{pause=30s}. " * 3 + "More. Halt.", response_format="flac"):
        assert humming.halted.acquire(timeout=60)
        assert fake.speak("Hello.").is_success
        assert "halt" not in humming.said


def test_nothing_is_made_ahead_until_the_listener_has_plenty(humming, monkeypatch):
    planned = []
    monkeypatch.setattr(humming, "plan", lambda chunk, state: (planned.append(chunk) or chunk.units, None))
    monkeypatch.setattr("tenuto.narration.loop.time", SimpleNamespace(monotonic=lambda: 0.0))
    text = "One. Two. Three. " + "word " * 70 + "end. Halt. Halt. Halt. Halt."
    stream = Narrators().get().stream(text, eager=True)
    assert [(next(stream), len(planned))[1] for _ in range(3)] == [1, 2, 3]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(list, stream)
        assert all(humming.halted.acquire(timeout=60) for _ in range(2))  # two at once
        humming.go.set()


def test_a_full_queue_answers_429_and_a_client_that_leaves_it_frees_its_place(serve, humming, eventually):
    server = serve(limits=Limits(jobs=2))
    with sent(server, "Halt."):
        assert humming.halted.acquire(timeout=60)
        with sent(server, "Queued."):
            eventually(lambda: len(server.queue) == 2)
            response = server.speak("Hello.")
            assert (response.status_code, response.headers["Retry-After"]) == (429, "1")
            assert response.json()["error"]["type"] == "rate_limit_error"
            assert server.http.get("/health").is_success
        eventually(lambda: len(server.queue) == 1)
        humming.go.set()
        assert server.speak("Hello.").is_success
    assert "queued" not in humming.said


@pytest.mark.parametrize(
    "fields",
    [{}, {"stream_format": "sse"}, {"response_format": "flac"}, {"path": "/v1/audio/speech/timings"}],
)
def test_a_client_that_leaves_stops_its_work(fake, humming, eventually, fields):
    with sent(fake, "Begin. Halt. " + "More. " * 200, **fields):
        assert humming.halted.acquire(timeout=60)
    eventually(lambda: all(job.stopped for job in list(fake.queue._jobs)))
    humming.go.set()
    eventually(lambda: not len(fake.queue))
    assert humming.said.count("more") < 10


def test_a_client_that_leaves_stops_the_take_that_is_being_made(fake, humming, monkeypatch):
    events = SimpleQueue()
    make = humming.synthesize
    monkeypatch.setattr(humming, "synthesize", lambda plans: events.put(CANCELLED.get()) or make(plans))
    with sent(fake, "Halt."):
        unwanted = events.get(timeout=60)
        assert not unwanted.is_set()
    assert unwanted.wait(20)


def test_stopping_the_server_stops_its_work_quietly(fake, humming, eventually, capfd):
    with sent(fake, "Begin. Halt. More."):
        assert humming.halted.acquire(timeout=60)
        fake.server.should_exit = True
        eventually(lambda: not fake.server.server_state.tasks)
    humming.go.set()
    eventually(lambda: not len(fake.queue))
    assert "more" not in humming.said
    assert capfd.readouterr().err == ""


async def client(port, number):
    """Its status, or None if it left first."""
    formats = ["pcm", "mp3", "wav", "opus", "flac"]
    good = request("One two. Three four. 五六。", response_format=formats[number // 10 % 5])
    kinds = [
        *[good] * 4,
        request("Fine.", "/v1/audio/speech/timings"),
        request("", body=b'{"input": '),
        request("[a]{pitch=high}"),
        b"\x00\xff nonsense\r\n\r\n",
        good[:-5],
        request("More. " * 300, stream_format="sse"),
    ]
    kind = number % 10
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        writer.write(kinds[kind])
        if kind in (0, 8):
            return None
        data = await (reader.readline() if kind == 9 else reader.read())
        status = int(data.split()[1])
        assert status != 200 or kind == 9 or data.endswith(b"\r\n0\r\n\r\n")
        return status
    finally:
        writer.close()


def test_a_hundred_clients_leave_nothing_behind(serve, humming, eventually, caplog):
    server = serve(limits=Limits(jobs=16))
    assert server.speak("Warm 好。").is_success

    def working():
        return [each for each in threading.enumerate() if each.name.startswith(("tenuto-job", "tenuto-take"))]

    async def crowd():
        return await asyncio.wait_for(asyncio.gather(*(client(server.port, at) for at in range(100))), 120)

    def overload():
        statuses = Counter(asyncio.run(crowd()))
        assert {200, 400, None} <= set(statuses) <= {200, 400, 429, None}
        state = server.server.server_state
        eventually(
            lambda: not (len(server.queue) or working() or state.tasks) and len(state.connections) <= 1
        )
        humming.said.clear(), humming.deliveries.clear()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    overload()
    threads = threading.active_count()
    tracemalloc.start()
    try:
        sizes = [overload() for _ in range(3)]
    finally:
        tracemalloc.stop()
    assert sizes[-1] - sizes[0] < 1_000_000  # one round's audio is several times that
    assert threading.active_count() <= threads
    assert not [job for job in gc.get_objects() if type(job) is Job and job._turns is server.queue._turns]
    assert caplog.text == ""
    assert server.speak("Still here.").is_success
