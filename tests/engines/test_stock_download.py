"""`tenuto voices --download`, against a mock hub on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL
from tenuto.engines.kokoro.voices import STOCK
from tenuto.runtime.hub import REVISIONS


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.body = bytes([len(self.path), 0, 0, 0]) * 256
        self.send_response(403 if self.server.refused in self.path else 200)
        self.send_header("X-Repo-Commit", REVISIONS[DEFAULT_MODEL])
        self.send_header("ETag", f'"{hashlib.sha256(self.body).hexdigest()}"')
        self.send_header("Content-Length", str(len(self.body)))
        self.end_headers()
        self.server.asked.add(self.path)

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.body)

    def log_message(self, *_):
        pass


def test_every_stock_voice_is_fetched_once_and_a_broken_run_resumes(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "TENUTO_DATA": str(tmp_path / "data"),
        }

        def voices(*words, refused="nothing"):
            hub.asked, hub.refused = set(), refused
            command = [sys.executable, "-m", "tenuto", "voices", *words]
            return subprocess.run(command, env=environment, capture_output=True, text=True)

        broken = voices("--download", refused=STOCK[30])
        assert (broken.returncode, broken.stderr.count("\n")) == (1, 1)
        assert voices("--download").returncode == 0
        folder = f"/{DEFAULT_MODEL}/resolve/{REVISIONS[DEFAULT_MODEL]}/voices"
        assert {path for path in hub.asked if path.endswith(".bin")} == {
            f"{folder}/{name}.bin" for name in STOCK[30:]
        }
        assert voices().stdout.count("downloaded") == len(STOCK)
        assert not hub.asked
        hub.shutdown()
