"""Pipecat and LiveKit, which `scripts/test` installs in an environment of their own."""

import json
import subprocess
from pathlib import Path

import pytest

PYTHON = Path(__file__).parents[2] / ".venv-clients" / "bin" / "python"
REPLY = "Sure! See [the docs](https://example.com/a/long/address)."


def test_both_get_speech_and_livekit_learns_of_a_failure(real, program, request):
    seconds = len(real.speak(REPLY).content) / 48_000
    real.speak(REPLY, voice="ash")  # LiveKit's default, which must be loaded before the model is replaced
    asks = [(name, real.port, text) for name in ("pipecat", "livekit") for text in (REPLY, "👍")]
    asks.append(("livekit", request.getfixturevalue("fake").port, "Fine. Secret crash."))
    given = json.dumps([(name, f"http://127.0.0.1:{port}/v1", text) for name, port, text in asks])
    script = Path(__file__).with_name("voice_agents.py")
    done = subprocess.run([program(str(PYTHON)), script, given], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    *answers, failure = json.loads(done.stdout.splitlines()[-1])
    for speech, silence in (answers[:2], answers[2:]):
        assert speech["seconds"] == pytest.approx(seconds, rel=0.25) and speech["peak"] > 0.1
        assert silence["seconds"] < 0.5 and silence["peak"] < 0.001
    assert failure is None
