"""Real servers on loopback, with the real model or with one that hums."""

import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import httpx
import numpy as np
import openai
import pytest

from tenuto import engines
from tenuto.narration.engine import Take
from tenuto.server import hosting
from tenuto.server.app import create_app


@dataclass
class Running:
    port: int
    app: Any
    server: Any
    http: httpx.Client

    @property
    def queue(self):
        return self.app.state.service.queue

    def openai(self, key="none"):
        return openai.OpenAI(
            base_url=f"http://127.0.0.1:{self.port}/v1", api_key=key, max_retries=0, timeout=60
        )

    def speak(self, text, path="", **fields):
        return self.http.post(
            f"/v1/audio/speech{path}", json={"input": text, "response_format": "pcm", **fields}
        )


@contextmanager
def _running(app):
    server = hosting.server_for(app)
    with hosting.listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as http:
                http.get("/health")
                yield Running(port, app, server, http)
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Takes the arguments of `create_app`."""
    with ExitStack() as stack:
        yield lambda *given, **named: stack.enter_context(_running(create_app(*given, **named)))


@pytest.fixture(scope="module")
def real(narrator):
    with _running(create_app()) as running:
        yield running


class Humming:
    """A model and its engine at once. It hums 0.2 s for each unit, and waits at the word "halt" until `go` is set."""

    workers = 1
    sample_rate, batch, trained_markers, chunk_limit, context_chunks = 24_000, 1, None, 400, 0

    def __init__(self):
        self.deliveries, self.said = [], []
        self.go, self.halted = threading.Event(), threading.Semaphore(0)

    def engine(self, delivery):
        self.deliveries.append(delivery)
        return self

    def cache_key(self, voice):
        return "humming"

    def plan(self, chunk, state):
        return chunk.units, None

    def synthesize(self, plans):
        return [self._take(units) for units in plans]

    def _take(self, units):
        words = [unit.text.lower() for unit in units]
        if "halt" in words:
            self.halted.release()
            assert self.go.wait(30)
        if "crash" in words:
            raise ValueError(" ".join(words))
        self.said += words
        step = self.sample_rate // 5
        tone = np.sin(np.arange(step * len(units)) * 2 * np.pi * 200 / self.sample_rate).astype(np.float32)
        spans = tuple((240 + step * at, 240 + step * (at + 1)) for at in range(len(units)))
        return Take(np.pad(0.1 * tone, 240), spans)


@pytest.fixture
def humming(monkeypatch):
    model = Humming()
    monkeypatch.setattr(engines, "load", lambda *_, **__: model)
    yield model
    model.go.set()


@pytest.fixture(autouse=True)
def _no_saved_voices(monkeypatch, tmp_path):
    monkeypatch.setenv("TENUTO_DATA", str(tmp_path / "data"))


@pytest.fixture
def fake(serve, humming):
    return serve()


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    return wait
