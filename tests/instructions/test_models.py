"""Free-form instructions: an endpoint that is a stand-in on loopback, and one real small model."""

import json
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tenuto.errors import InputError, TenutoError
from tenuto.instructions import direct, vocabulary
from tenuto.instructions.llm import endpoint

TEXT = "I never said that."
KEY = "sk-made-up-for-this-test"
GOOD = '{"edits": [{"first": 2, "last": 3, "pitch": -2, "pause": 0.3}]}'
MARKED = "I [never [said]{pause=300ms}]{pitch=-2st} that."


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers["Authorization"], json.loads(body or "{}")))
        answer = self.server.answers.pop(0)
        if isinstance(answer, str):
            answer = 200, [json.dumps({"choices": [{"message": {"content": answer}}]})]
        self.send_response(answer[0])
        self.send_header("Location", self.server.url + "/elsewhere")
        for name, value in answer[2:]:
            self.send_header(name, value)
        self.end_headers()
        try:
            for block in answer[1]:
                self.wfile.write(block.encode())
                time.sleep(0.02 * (len(answer[1]) > 1))
        except ConnectionError:
            pass

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def chat(monkeypatch, tmp_path):
    monkeypatch.setattr(endpoint, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(endpoint, "BACKOFF", (0.01, 0.02))
    monkeypatch.setenv("TENUTO_LLM_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.requests, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def prompts(chat):
    return [body["messages"][-1]["content"] for _, _, body in chat.requests]


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
def test_an_endpoint_proposes_edits(chat, path):
    chat.answers = [f"<think>{{hm}}</think>Here:\n```json\n{GOOD}\n```"]
    assert direct(TEXT, "sound bitter", llm=chat.url + path, llm_model="big") == MARKED
    [(asked, key, body)] = chat.requests
    assert (asked, key, body["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "big")
    assert "1:I 2:never 3:said 4:that." in prompts(chat)[0]


def test_the_model_gets_only_what_the_rules_leave(chat):
    assert direct(TEXT, "stress never", llm=chat.url) == "I [never]{emphasis} said that."
    with pytest.raises(InputError, match="not in the text"):
        direct(TEXT, 'stress "always", sound bitter', llm=chat.url)
    assert not chat.requests
    chat.answers = [GOOD]
    assert direct(TEXT, "stress I, sound bitter", llm=chat.url) == "[I]{emphasis}" + MARKED[1:]
    assert "Instruction: sound bitter\n" in prompts(chat)[0]


@pytest.mark.parametrize(
    "bad",
    [
        "I always said that.",
        '{"edits": []}',
        '{"edits": "none"}',
        '{"edits": [{"first": 1, "rate": 1}]}',
        '{"edits": [{"first": 0, "pitch": 1}]}',
        '{"edits": [{"first": 2, "last": 5, "pitch": 1}]}',
        '{"edits": [{"first": 2, "pitch": 40}]}',
        '{"edits": [{"first": 2, "pitch": NaN}]}',
        '{"edits": [{"first": 2, "pitch": "1 say=always"}]}',
        *(f'{{"edits": [{{"first": 2, "{name}": "x"}}]}}' for name in ("say", "ipa", "pinyin", "voice")),
    ],
)
def test_a_bad_proposal_is_retried_once(chat, bad):
    chat.answers = [bad, GOOD, bad, bad]
    assert direct(TEXT, "sound bitter", llm=chat.url) == MARKED
    assert "refused" in prompts(chat)[1]
    with pytest.raises(InputError, match="no usable edit in two tries"):
        direct(TEXT, "sound bitter", llm=chat.url)
    assert len(chat.requests) == 4


def test_a_long_text_goes_in_pieces(chat):
    chat.answers = ['{"edits": []}', GOOD, '{"edits": []}']
    marked = direct(f"{TEXT} " * 200, "sound bitter", llm=chat.url)
    assert marked == f"{TEXT} " * 75 + f"{MARKED} " + f"{TEXT} " * 124
    assert [len(re.findall(r"\d:", prompt)) for prompt in prompts(chat)] == [300, 300, 200]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((302, []), "redirects"),
        ((307, []), "redirects"),
        ((401, [f"wrong key {KEY}"]), "401; check TENUTO_LLM_API_KEY"),
        ((500, [f"no model\nfor {KEY}"]), "500 no model for"),
        ((200, ["<html>"]), "chat completion"),
        ((200, [" " * 1_100_000]), "more than 1 MB"),
        ((200, [" "] * 100), "timed out"),
    ],
)
def test_a_failing_endpoint_is_one_line_without_the_key(chat, monkeypatch, answer, cause):
    monkeypatch.setattr(endpoint, "SECONDS", 0.5 if cause == "timed out" else 30)
    chat.answers = [answer] * 3
    with pytest.raises(TenutoError, match=cause) as caught:
        direct(TEXT, "sound bitter", llm=chat.url)
    assert KEY not in str(caught.value) and "\n" not in str(caught.value)
    assert len(chat.requests) == (3 if answer[0] == 500 else 1)


@pytest.mark.parametrize(
    ("refusal", "least", "most"),
    [
        ((429, [], ("Retry-After", "7")), 7, 7),
        ((429, [], ("Retry-After", "7"), ("Retry-After-Ms", "250")), 0.25, 0.25),
        ((503, [], ("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT")), 0.007, 0.02),
        ((502, [], ("Retry-After", "nan")), 0.007, 0.02),
        ((500, []), 0.007, 0.02),
    ],
)
def test_a_busy_endpoint_is_asked_again_when_it_says(chat, monkeypatch, refusal, least, most):
    waits = []
    monkeypatch.setattr(endpoint, "time", SimpleNamespace(**{**vars(time), "sleep": waits.append}))
    chat.answers = [refusal, refusal, GOOD]
    assert direct(TEXT, "sound bitter", llm=chat.url) == MARKED
    assert [least <= wait <= most for wait in waits] == [True, True]


def test_a_rerun_asks_only_what_a_failed_run_did_not_get(chat, tmp_path):
    text, nothing, down = f"{TEXT} " * 200, '{"edits": []}', [(503, [])] * 3
    for answers in ([GOOD, *down], [nothing, *down]):
        chat.answers = answers
        with pytest.raises(TenutoError, match="503"):
            direct(text, "sound bitter", llm=chat.url)
    chat.answers = [nothing]
    assert direct(text, "sound bitter", llm=chat.url) == f"{MARKED} " + f"{TEXT} " * 199
    assert [re.search(r"part (\d)", each)[1] for each in prompts(chat)] == list("122223333")
    assert list((tmp_path / "answers").iterdir()) == []


def test_bad_settings_are_refused_before_any_request(chat, monkeypatch):
    with pytest.raises(InputError, match="give a URL such as"):
        direct(TEXT, "sound bitter", llm=chat.url.replace("//", "//me:word@"))
    with pytest.raises(InputError, match="--llm-model"):
        direct(TEXT, "sound bitter", llm_model="big")
    monkeypatch.setenv("TENUTO_LLM_API_KEY", "two\nlines")
    with pytest.raises(InputError, match="set it again"):
        direct(TEXT, "sound bitter", llm=chat.url)
    assert not chat.requests


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(TenutoError, match=r"pip install .*\[llm\]"):
        direct(TEXT, "sound bitter", llm=str(tmp_path))


@pytest.mark.parametrize(
    "config", [{"model_type": "gpt2"}, {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}]
)
def test_pickles_and_a_models_own_code_are_not_loaded(tmp_path, config):
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "pytorch_model.bin").write_bytes(b"")
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match=r"no file named model\.safetensors|custom code"):
        direct(TEXT, "sound bitter", llm=str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_real_small_model(monkeypatch):
    # The rules know the word, and would leave the model nothing to do.
    monkeypatch.setattr(vocabulary, "_WORD", re.compile(f"(?!whisper){vocabulary._WORD.pattern}"))
    marked = direct("The baby is asleep.", "whisper it", llm="HuggingFaceTB/SmolLM2-135M-Instruct")
    assert re.search(r"\]\{volume=-\d+dB\}", marked)
    assert re.sub(r"\[|\]\{.*?\}", "", marked) == "The baby is asleep."
