"""Stored takes are reused until an engine's `take_version` rises, so its sound must not change without that.

After raising a version, record the new sound with `TENUTO_RECORD_TAKES=1 pytest tests/engines/test_take_versions.py`.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import tenuto
from tenuto import engines
from tenuto.audio.bands import band_powers, decibels
from tenuto.engines.kokoro.onnx_runtime import Runtime

from .cosyvoice2 import miniature

RECORDED = Path(__file__).with_name("take_sounds.json")
TEXTS = {
    "kokoro": "I [never]{pitch=+4st length=1.4} [said]{pause=300ms} that. [Did [you]{emphasis}]{contour=rise}? "
    "[Go on, now.]{voice=tabor rate=1.3} [这一行字写得真好。]{voice=pipa}",
    "magpie": "We waited by the wall. Nobody ↗came. 火车晚点了。",
    "cosyvoice2": "Bird fish. Fish bird.",
}


@pytest.fixture(autouse=True)
def _in_float32(monkeypatch, tmp_path_factory):
    """In int8 the planner magnifies the last bit of a float, which differs from one CPU to another."""
    create = Runtime.__init__
    monkeypatch.setattr(Runtime, "__init__", lambda self: create(self) or setattr(self, "int8", False))
    monkeypatch.setattr("tenuto.engines._LOADED", {})
    monkeypatch.setenv("TENUTO_CACHE", str(tmp_path_factory.getbasetemp() / "float32"))


def sound_of(speech):
    """Its length, and the level of four bands in each word."""
    powers = band_powers(speech.samples, speech.sample_rate)
    words = (
        powers[round(80 * word.start) : round(80 * word.end) + 1].mean(axis=0)
        for word in speech.timings.words
    )
    levels = [decibels(np.array([band.sum() for band in np.array_split(word, 4)])) for word in words]
    return {"samples": len(speech.samples), "levels": [round(float(level), 2) for level in np.ravel(levels)]}


def is_same(one, other):
    return one["samples"] == other["samples"] and np.allclose(
        one["levels"], other["levels"], rtol=0, atol=0.2
    )


@pytest.mark.parametrize("engine", engines.NAMES)
def test_the_sound_changes_only_with_the_version(engine, tmp_path):
    settings = {"magpie": {"model": "mini"}}.get(engine, {})
    if engine == "cosyvoice2":
        (tmp_path / "model").mkdir()
        voice = miniature.voice(tmp_path / "voice.wav", "Bird fish.")
        settings = {"model": miniature.make(tmp_path / "model"), "voice": voice}
    script = tenuto.parse(TEXTS[engine], markers=engine == "magpie")
    sound = sound_of(tenuto.Narrator(engine=engine, cache=False, **settings).speak(script))
    version, recorded = engines.describe(engine).take_version, json.loads(RECORDED.read_text())
    if os.environ.get("TENUTO_RECORD_TAKES") and recorded.get(engine, {}).get("version") != version:
        recorded[engine] = {"version": version, **sound}
        RECORDED.write_text(json.dumps(recorded) + "\n")
    assert recorded[engine]["version"] == version, "record the new version's sound"
    assert is_same(sound, recorded[engine]), (
        f"the sound changed: raise take_version in engines/{engine}/info.py"
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [("pitch_smoothing._EASING", 0.2), ("prosody._CONSONANT_SHARE", 0.9), ("engine._TAIL_FRAMES", 1)],
)
def test_a_small_change_to_an_engine_is_noticed(name, value, monkeypatch):
    monkeypatch.setattr(f"tenuto.engines.kokoro.{name}", value)
    sound = sound_of(tenuto.Narrator(cache=False).speak(TEXTS["kokoro"]))
    assert not is_same(sound, json.loads(RECORDED.read_text())["kokoro"])


def test_the_version_is_in_the_key(monkeypatch):
    before = engines.load("kokoro", None, "cpu").cache_key
    monkeypatch.setattr(type(engines.describe("kokoro")), "take_version", 0)
    monkeypatch.setattr("tenuto.engines._LOADED", {})
    assert engines.load("kokoro", None, "cpu").cache_key != before
