"""What leaves the machine, and what happens when a download goes wrong. The hub is a stand-in on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from tenuto.runtime.cache import cache_folder

BODY = b"weights " * 1000


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        self.send_response(403 if self.server.fault == "refused" else 200)
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(BODY).hexdigest()}"')
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write({"cut": BODY[:100], "garbled": BODY.upper()}.get(self.server.fault, BODY))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.fault = [], None
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut", "cannot download"), ("garbled", "damaged"), ("refused", "cannot download")]
)
def test_a_broken_download_is_one_line_and_is_not_kept(hub, tmp_path, fault, cause):
    hub.fault = fault
    environment = os.environ | {
        "HF_ENDPOINT": hub.address,
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "TENUTO_CACHE": str(tmp_path / "cache"),
    }
    command = [sys.executable, "-m", "tenuto", "speak", "--text", "Hi.", "-o", tmp_path / "out.wav"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert cause in done.stderr
    assert not list(tmp_path.glob("*.wav"))
    assert not any(path.exists() for path in tmp_path.rglob("model.onnx"))


WATCHED = """
import os, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "os.fork", "subprocess.Popen"):
        os._exit(9)
sys.addaudithook(refuse)
import tenuto
tenuto.Narrator().speak("Mr. Zyxquoble said 你好.")
assert "onnxruntime" in sys.modules
"""


def test_with_the_model_on_disk_nothing_is_contacted_and_no_telemetry_starts(narrator, hub, tmp_path):
    # ONNX Runtime writes an id under the home folder when its telemetry starts. It stays quiet if CI is set.
    environment = {
        "HOME": str(tmp_path),
        "HF_HUB_CACHE": constants.HF_HUB_CACHE,
        "HF_ENDPOINT": hub.address,
        "TENUTO_CACHE": str(cache_folder()),
    }
    done = subprocess.run([sys.executable, "-c", WATCHED], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert hub.requests == []
    assert list(Path(tmp_path).rglob("*")) == []
