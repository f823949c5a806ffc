"""What the first release stored still opens. Training and publishing have their own such tests."""

import shutil
from pathlib import Path

import numpy as np

from tenuto import manifest
from tenuto.narration.store import Store, unpack

RELEASED = Path(__file__).with_name("released")


def test_a_manifest_opens_whole():
    folder = manifest.folder_of(RELEASED / "clips.jsonl")
    first, second = manifest.read(RELEASED / "clips.jsonl")
    assert (first.audio, first.marked, first.units[0].pitch_hz) == (folder / "a.wav", "Cat ↗dog.", 210)
    written = manifest.encode(first, folder) + manifest.encode(second, folder)
    assert written.splitlines() == (RELEASED / "clips.jsonl").read_bytes().splitlines()


def test_a_store_of_takes_is_added_to_and_not_wiped(tmp_path, monkeypatch):
    monkeypatch.setenv("TENUTO_TAKES", str(shutil.copytree(RELEASED / "takes", tmp_path / "takes")))
    store = Store()
    store.put("new", b"take")
    new, old = store.get("new"), unpack(store.get("old"))
    store.close()
    assert (new, old.spans) == (b"take", ((0, 40), (40, 100)))
    assert np.allclose(old.samples, np.linspace(-0.5, 0.5, 100), atol=1e-4)
