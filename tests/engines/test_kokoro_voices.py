import numpy as np
import pytest

from tenuto import InputError
from tenuto.engines.kokoro.voices import built_in, find_voice
from tenuto.runtime import hub


def write_voice(path):
    path.parent.mkdir(exist_ok=True)
    np.repeat(np.arange(510, dtype=np.float32) / 10, 256).tofile(path)
    return path


def test_there_is_a_woman_and_a_man_for_each_accent():
    assert {voice.kind for voice in built_in().values()} == {"af", "am", "bf", "bm", "zf", "zm"}


def test_a_file_gives_row_n_minus_one_for_n_phonemes_and_its_name_gives_the_accent(tmp_path):
    voice = find_voice(str(write_voice(tmp_path / "bf_mine.bin")))
    assert [voice.style(n)[0] for n in (1, 21, 510, 600)] == pytest.approx([0, 2, 50.9, 50.9])
    assert voice.british
    assert not find_voice(str(write_voice(tmp_path / "bob.bin"))).british


def test_a_stock_voice_comes_from_the_model_folder_or_else_the_hub(tmp_path, monkeypatch):
    path = write_voice(tmp_path / "voices" / "zm_yunxi.bin")
    asked = []
    monkeypatch.setattr(hub, "fetch", lambda *name: asked.append(name) or path)
    assert find_voice("zm_yunxi", str(tmp_path)).language == "zh"
    assert not asked
    find_voice("zm_yunxi")
    assert asked == [("onnx-community/Kokoro-82M-v1.0-ONNX", "voices/zm_yunxi.bin")]


@pytest.mark.parametrize("data", [b"", b"<html>", b"\xff" * 1024, bytes(1024 * 600)])
def test_a_file_that_is_no_voice_is_refused(tmp_path, data):
    (tmp_path / "x.bin").write_bytes(data)
    with pytest.raises(InputError, match="not a Kokoro voice"):
        find_voice(str(tmp_path / "x.bin"))


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean af_heart"):
        find_voice("af_hart")
