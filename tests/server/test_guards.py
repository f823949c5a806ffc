"""What the server refuses, whatever the route."""

import json
import os
import re
import socket
import subprocess
import sys
from dataclasses import replace
from functools import partial
from subprocess import PIPE
from urllib.parse import quote

import numpy as np
import openai
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import tenuto
from tenuto import engines
from tenuto.errors import InputError
from tenuto.runtime import hub
from tenuto.script import About
from tenuto.server.guard import Access
from tenuto.server.limits import Limits
from tenuto.server.narrators import Narrators
from tenuto.server.studio import routes as studio

KEY = "a key for this test"
SOCKETS = ("/v1/audio/speech/stream", "/v1/realtime")


def handshake(server, query="", host="127.0.0.1", path="/v1/audio/speech/stream", **headers):
    """The name is only sent; the socket is always the server's."""
    with socket.create_connection(("127.0.0.1", server.port)) as opened:
        url = f"ws://{host}:{server.port}{path}{query}"
        try:
            with connect(url, sock=opened, additional_headers=headers):
                return 101
        except InvalidStatus as error:
            return error.response.status_code


def raw(server, head):
    opened = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    opened.sendall(head)
    return opened


POST = b"POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\n"


def test_only_its_own_names_and_pages_are_answered(fake):
    own = f"127.0.0.1:{fake.port}"
    refused = [
        *(
            {"Host": name}
            for name in ("other.test", "localhost.other.test", "127.0.0.1.other.test", "a@localhost", "")
        ),
        *(
            {"Origin": name}
            for name in ("http://other.test", "null", "http://127.0.0.1:1", f"http://{own}.other.test")
        ),
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ]
    for headers in refused:
        for path in (
            "/",
            "/health",
            "/v1/models",
            "/v1/audio/models",
            "/v1/audio/voices",
            "/docs",
            "/openapi.json",
        ):
            assert fake.http.get(path, headers=headers).status_code == 403, headers
    for headers in (
        {"Host": "LOCALHOST:9"},
        {"Host": "[::1]"},
        {"Host": "host.docker.internal:8880"},
        {"Origin": f"http://{own}"},
    ):
        assert fake.http.get("/v1/models", headers=headers).status_code == 200
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert fake.http.get("/", headers=link).status_code != 403
    for path in SOCKETS:
        assert handshake(fake, path=path, Origin=f"http://{own}") == 101
        assert handshake(fake, path=path, Origin="http://other.test") == 403
        assert handshake(fake, path=path, host="other.test") == 403


def test_a_named_origin_may_use_the_api_with_the_key_but_not_the_studio(serve, humming):
    server = serve(access=Access(KEY, origins=frozenset(["http://chat.test"])))
    page, key = (
        {"Origin": "http://chat.test", "Sec-Fetch-Site": "cross-site"},
        {"Authorization": f"Bearer {KEY}"},
    )
    asking = {**page, "Access-Control-Request-Headers": "authorization"}
    preflight = server.http.options("/v1/audio/speech", headers=asking)
    assert (preflight.status_code, preflight.headers["Access-Control-Allow-Headers"]) == (
        204,
        "authorization",
    )
    for path, headers, status, may_read in [
        ("/v1/models", page | key, 200, True),
        ("/v1/models", page, 401, True),
        ("/v1/models", page | key | {"Host": "other.test"}, 403, True),
        ("/", page | key, 403, False),
        ("/v1/models", key | {"Origin": "http://chat.test:81"}, 403, False),
    ]:
        response = server.http.get(path, headers=headers)
        assert response.status_code == status
        assert response.headers.get("Access-Control-Allow-Origin") == (page["Origin"] if may_read else None)
    assert handshake(server, path="/v1/realtime", **page, **key) == 101


@pytest.mark.parametrize(
    "option",
    [("--allow-origin", "*"), ("--allow-origin", "null"), ("--allow-origin", "a.test"), ("--wyoming", "x")],
)
def test_an_origin_or_address_that_is_not_one_is_one_line(command, option):
    status, _, message = command("serve", *option)
    assert (status, message.count("\n"), option[0] in message) == (2, 1, True)


def test_without_the_key_only_built_in_and_stock_voices_are_listed(serve, humming, tmp_path):
    (tmp_path / "voices").mkdir()
    for name in ("af_sky", "af_grandma"):
        np.zeros(256, "<f4").tofile(tmp_path / "voices" / f"{name}.bin")
    engines.describe("kokoro", None).save_voice("mine", "viola+reed")
    server = serve(Narrators(model=str(tmp_path)), Access(KEY))
    for path in ("/v1/audio/voices", "/v1/voices"):
        shown = server.http.get(path).text
        assert [name in shown for name in ("viola", "af_sky", "grandma", "mine")] == [
            True,
            True,
            False,
            False,
        ]
        shown = server.http.get(path, auth=("", KEY)).text
        assert "af_grandma" in shown and "mine" in shown
    assert server.http.get("/v1/audio/models").is_success
    assert {server.http.get(path).status_code for path in ("/docs", "/openapi.json")} == {401}
    assert server.speak("Hi.").status_code == 401


def test_a_key_is_asked_of_clients_pages_and_sockets(serve, humming):
    server = serve(access=Access(KEY, frozenset(["voice.test"])))
    assert server.openai(KEY).models.list().data
    with pytest.raises(openai.AuthenticationError) as caught:
        server.openai(KEY[:-1]).models.list()
    assert caught.value.code == "invalid_api_key"
    for header in ("", "Bearer", "Basic !", "Basic a", KEY, b"Bearer \xff"):
        assert server.http.get("/v1/models", headers={"Authorization": header}).status_code == 401
    assert server.http.get("/").headers["WWW-Authenticate"].startswith("Basic")  # so a browser asks for it
    assert server.http.get("/v1/models", auth=("anyone", KEY), headers={"Host": "voice.test"}).is_success
    assert server.http.get("/health").json() == {"status": "ok"}
    for path in SOCKETS:
        assert handshake(server, path=path) == 401
        assert handshake(server, path=path, Authorization=f"Bearer {KEY}") == 101


def test_a_browser_gives_the_key_to_a_realtime_socket_as_a_protocol(serve, humming):
    url = f"ws://127.0.0.1:{serve(access=Access('sk-1')).port}/v1/realtime"
    with connect(url, subprotocols=["realtime", "openai-insecure-api-key.sk-1"], proxy=None) as opened:
        assert opened.subprotocol == "realtime"
    with pytest.raises(InvalidStatus, match="401"):
        connect(url, subprotocols=["realtime", "openai-insecure-api-key.sk-2"], proxy=None).__enter__()


def test_every_route_of_the_studio_has_the_same_guards(serve, humming):
    server = serve(access=Access(KEY), limits=Limits(jobs=0, upload_bytes=1000))
    key = {"Authorization": f"Bearer {KEY}"}
    selection = {"start": 0, "end": 2, "whole": {}, "value": 1, "instruction": "louder"}
    body = {"text": "Hi.", "texts": [], "before": "", "after": "", "sentence": 0, "voice": "", **selection}
    body |= {"name": "pitch", "format": "wav"}
    assert len(studio.router.routes) > 10
    for route in studio.router.routes:
        (method,) = route.methods - {"HEAD"}
        ask = partial(server.http.request, method, route.path.format(name="main.js"))
        statuses = [
            ask().status_code,
            ask(headers={**key, "Host": "other.test"}).status_code,
            ask(headers={**key, "Origin": "http://other.test"}).status_code,
            ask(headers=key, content=b" " * 1001).status_code,
            ask(headers=key, json=body).status_code,
        ]
        assert statuses == [401, 403, 403, 413, 429 if method == "POST" else 200], route.path


@pytest.mark.parametrize("option", [("--host", "0.0.0.0"), ("--host", ""), ("--allow-host", "voice.test")])
def test_it_does_not_start_in_the_open_without_a_key(command, monkeypatch, option):
    monkeypatch.delenv("TENUTO_API_KEY", raising=False)
    monkeypatch.setattr("tenuto.server.hosting.listen", pytest.fail)
    status, _, message = command("serve", *option)
    assert (status, message.count("\n")) == (2, 1)
    assert "TENUTO_API_KEY" in message


def test_the_command_serves_once_it_says_so_and_logs_nothing_more(narrator):
    command = [sys.executable, "-m", "tenuto", "serve", "--port", "0", "--wyoming", "0"]
    environment = os.environ | {"TENUTO_API_KEY": KEY}
    with subprocess.Popen(command, env=environment, stdout=PIPE, stderr=PIPE, text=True) as process:
        try:
            ready = re.search(r"(http://127.0.0.1:\d+/v1).*tcp://127.0.0.1:(\d+)", process.stderr.readline())
            url = ready[1]
            with socket.create_connection(("127.0.0.1", int(ready[2])), timeout=60) as wyoming:
                wyoming.sendall(b'{"type": "describe"}\n')
                assert b'"info"' in wyoming.recv(100)
            speech = openai.OpenAI(base_url=url, api_key=KEY).audio.speech
            assert len(speech.create(model="tts-1", voice="alloy", input="你好。").content) > 3000
            with pytest.raises(openai.AuthenticationError):
                openai.OpenAI(base_url=url, api_key="wrong").models.list()
        finally:
            process.terminate()
        assert process.communicate(timeout=60) == ("", "")


def test_a_port_in_use_is_one_line(command, fake):
    status, _, message = command("serve", "--port", fake.port)
    assert (status, message.count("\n")) == (2, 1)
    assert "--port" in message


def test_no_request_opens_a_file_or_downloads_a_voice(fake, humming, tmp_path, monkeypatch):
    real_voice = tmp_path / "af_mine.bin"
    np.zeros(256, "<f4").tofile(real_voice)
    monkeypatch.setattr(hub, "fetch", pytest.fail)
    for name in (
        real_voice.as_posix(),
        "af_heart",
        "../voices/af_heart",
        f"viola+{real_voice.as_posix()}",
        "viola+af_heart",
        f"http://127.0.0.1:{fake.port}/v.bin",
    ):
        marked = f'Fine. [Hello]{{voice="{name}"}}'
        for response in (
            fake.speak("Hello.", voice=name),
            fake.speak(marked),
            fake.speak(marked, "/timings", instructions="louder"),
            fake.speak(f'<speak><voice name="{name}">Hello.</voice></speak>'),
        ):
            assert response.status_code == 400
            assert re.search("this server has no voice|not supported", response.json()["error"]["message"])
        assert fake.speak("Hello.", model=name).content == fake.speak("Hello.").content
        assert handshake(fake, f"?voice={quote(name)}") == 400
        narrator = fake.app.state.service.narrators.get(keep=True)  # as the studio gets it
        for text in (marked, tenuto.parse(marked, markdown=True), iter(marked)):
            with pytest.raises(InputError, match="this server has no voice"):
                list(narrator.stream(text))
        for about in (About(voice=name), About(cast=(("Ann", name),))):
            with pytest.raises(InputError, match="this server has no voice"):
                narrator.speak(replace(tenuto.parse('"[Hello]{speaker=Ann}," said Ann.'), about=about))
    assert fake.speak("[Hello]{voice=reed}").is_success


def test_only_the_studio_keeps_takes_and_no_cache_stops_that(serve, humming, takes_folder):
    def kept():
        return any(path.is_file() for path in takes_folder.rglob("*"))

    Narrators().warm()
    assert serve().speak("Private.").is_success
    Narrators(cache=False).get(keep=True).speak("Private.")
    assert not kept()
    Narrators().get(keep=True).speak("Kept.")
    assert kept()


def test_voices_in_the_models_own_folder_are_offered(tmp_path):
    (tmp_path / "voices").mkdir()
    np.zeros(256, "<f4").tofile(tmp_path / "voices" / "bf_mine.bin")
    assert Narrators(model=str(tmp_path)).voices["bf_mine"].description == ("British English", "woman")


def test_the_openapi_page_describes_the_api_and_loads_nothing_from_elsewhere(fake):
    page = fake.http.get("/docs")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert [fake.http.get(path).status_code for path in re.findall('"(docs/.*?)"', page.text)] == [200] * 3
    assert fake.http.get("/docs/favicon.png").status_code == 400
    paths = fake.http.get("/openapi.json").json()["paths"]
    assert all(path.startswith(("/v1/", "/health")) for path in paths)
    body = paths["/v1/audio/speech"]["post"]["requestBody"]["content"]["application/json"]
    assert {"input", "sample_rate", "strict"} <= body["schema"]["properties"].keys()
    assert fake.http.post("/v1/audio/speech", json=body["example"]).is_success


def test_a_large_body_is_refused_whether_or_not_it_says_its_size(serve, humming):
    server = serve(limits=Limits(body_bytes=1000, upload_bytes=5000, held_bytes=3000))
    with raw(server, POST + b"Content-Length: 1001\r\n\r\n") as opened:
        assert opened.recv(12) == b"HTTP/1.1 413"
    assert server.http.post("/v1/audio/speech", content=iter([b" " * 600] * 2)).status_code == 413
    statuses = [
        server.http.post("/elsewhere", content=b" " * size).status_code for size in (5001, 4000, 2000)
    ]
    assert statuses == [413, 429, 404]


def test_quiet_clients_are_dropped(serve, humming):
    server = serve(limits=Limits(idle_seconds=1))
    with (
        raw(server, b"") as silent,
        raw(server, POST) as in_head,
        raw(server, POST + b"Content-Length: 9\r\n\r\n{") as in_body,
    ):
        assert (silent.recv(1), in_head.recv(1), in_body.recv(12)) == (b"", b"", b"HTTP/1.1 408")


def test_a_client_that_stops_reading_holds_up_its_own_work_and_is_dropped(serve, humming, eventually):
    server = serve(limits=Limits(stalled_seconds=0.2))
    body = json.dumps({"input": "[Go]{pause=30s}. " * 100, "response_format": "pcm"}).encode()
    with raw(server, POST + b"Content-Length: %d\r\n\r\n%b" % (len(body), body)):
        eventually(lambda: humming.said and not len(server.queue))
    assert len(humming.said) < 50


SCRAPS = st.lists(
    st.sampled_from([*'[]{}="\\<>\n\0.好a1 ', "pause=1s", "voice=", "<speak>", "\ud800", "louder"])
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | SCRAPS.map("".join),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("id"), inner),
    max_leaves=3,
)
FIELDS = st.sampled_from(["input", "instructions", "voice", "model", "speed", "response_format"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=SCRAPS.map("".join), fields=st.dictionaries(FIELDS, VALUES, max_size=2))
def test_no_body_is_the_servers_fault(fake, text, fields):
    response = fake.http.post("/v1/audio/speech", content=json.dumps({"input": text, **fields}))
    assert response.status_code in (200, 400)
    assert response.is_success or response.json()["error"]["message"]
