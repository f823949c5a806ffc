import pickle
import re
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import soundfile

from tenuto import InputError, Narrator, engines
from tenuto.audio import playback
from tenuto.engines.kokoro import saved_voices
from tenuto.engines.kokoro.voices import built_in, find_voice, one_of_each_kind, own_voices
from tenuto.runtime import hub

ROWS = np.random.default_rng(0).normal(0, 0.2, (510, 1, 256)).astype(np.float32)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No saved or downloaded voice of the developer's is seen."""
    monkeypatch.setenv("TENUTO_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(hub, "cached", lambda *_: None)


def write_voice(path):
    path.parent.mkdir(exist_ok=True)
    np.repeat(np.arange(510, dtype=np.float32) / 10, 256).tofile(path)
    return path


def test_there_is_a_woman_and_a_man_for_each_accent():
    assert {voice.kind for voice in built_in().values()} == {"af", "am", "bf", "bm", "zf", "zm"}
    assert list(one_of_each_kind()) == ["viola", "reed", "celesta", "tabor", "pipa", "sheng"]


def test_there_are_voices_enough_for_a_cast():
    assert len(own_voices("en")) >= 16
    assert len(own_voices("zh")) >= 6
    assert len({voice.cache_key for voice in built_in().values()}) == len(built_in())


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


def test_a_blend_is_the_weighted_mean_at_every_length_with_its_heaviest_parts_accent(tmp_path):
    ROWS.tofile(path := tmp_path / "my-voice (1).bin")
    voice = find_voice(f"{path}(1) + Tabor(3)")
    for length in (1, 3, 47, 510):
        wanted = (ROWS[length - 1, 0] + 3 * built_in()["tabor"].style(length)) / 4
        assert voice.style(length) == pytest.approx(wanted, abs=1e-6)
    assert voice.kind == "bm"
    assert find_voice("viola+reed") is find_voice("viola+reed")


def test_a_wrong_part_of_a_blend_is_named():
    with pytest.raises(InputError, match="unknown voice 'red'; did you mean reed"):
        find_voice("viola(2)+red")
    with pytest.raises(InputError, match="cannot read the voice no-such"):
        find_voice("no-such.pt")


def test_a_blend_speaks_from_a_mark_as_it_does_as_the_main_voice(narrator):
    marked = narrator.speak('[Good morning.]{voice="viola(2)+reed"}').samples
    assert np.array_equal(marked, Narrator("viola(2)+reed", cache=False).speak("Good morning.").samples)
    assert not np.array_equal(marked, narrator.speak("Good morning.").samples)


def test_a_pt_file_gives_the_rows_that_pytorch_saved(tmp_path):
    torch = pytest.importorskip("torch")
    whole = torch.from_numpy(ROWS)
    for tensor in (whole, whole[5:, 0], whole.half(), whole.double(), whole[:, 0].T.contiguous().T):
        torch.save(tensor, path := tmp_path / "bm_mine.pt")
        voice = find_voice(str(path))
        assert np.array_equal(voice.rows, tensor.float().reshape(-1, 256))
        assert voice.kind == "bm"
    for other in (
        {"a": whole, "b": whole + 1},
        whole.int(),
        whole[:, :, :100],
        torch.zeros(1).expand(10**6, 256),
    ):
        torch.save(other, path)
        with pytest.raises(InputError, match="not a Kokoro voice"):
            find_voice(str(path))


def test_a_pickle_is_never_run(tmp_path):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with zipfile.ZipFile(tmp_path / "zipped.pt", "w") as archive:
        archive.writestr("x/data.pkl", pickle.dumps(Toucher(), 2))
        archive.writestr("x/data/0", ROWS.tobytes())
    (tmp_path / "bare.pt").write_bytes(pickle.dumps(Toucher(), 2))
    np.savez(tmp_path / "pack.npz", one=np.array([Toucher()]))
    for name in ("zipped.pt", "bare.pt", "pack.npz"):
        with pytest.raises(InputError, match="not a Kokoro voice"):
            find_voice(str(tmp_path / name))
    assert not (tmp_path / "ran").exists()


def test_a_pack_gives_the_voice_named_after_it_or_lists_its_names(tmp_path):
    with (pack := tmp_path / "voices-v1.0.bin").open("wb") as file:
        np.savez(file, af_one=ROWS, zm_two=-ROWS)
    voice = find_voice(f"{pack}:zm_two")
    assert (voice.kind, voice.rows.tobytes()) == ("zm", (-ROWS).tobytes())
    assert find_voice(f"{pack}:af_one(3)+{pack}:zm_two").rows == pytest.approx(ROWS[:, 0] / 2, abs=1e-6)
    for name in (pack, f"{pack}:af_three"):
        with pytest.raises(InputError, match="one of af_one, zm_two"):
            find_voice(str(name))
    pack.write_bytes(pack.read_bytes()[:-5000])
    with pytest.raises(InputError, match="not a Kokoro voice"):
        find_voice(f"{pack}:zm_two")


def test_a_listed_name_is_never_a_path_and_starts_no_download(tmp_path, monkeypatch):
    path = write_voice(tmp_path / "voices" / "af_sky.bin")
    write_voice(outside := tmp_path / "private.bin")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hub, "fetch", lambda *_: pytest.fail("a download"))
    info = engines.describe("kokoro", str(tmp_path))
    info.save_voice("mine", "reed")
    assert info.find_listed("af_sky(2)+mine-viola(0.1)") is info.find_voice("af_sky(2)+mine-viola(0.1)")
    for name in (path, outside.name, "../private", f"viola+{outside}", "af_bella", "viola+af_bella", "mime"):
        with pytest.raises(InputError, match=r"unknown voice|--download") as refusal:
            info.find_listed(str(name))
        assert "mine" not in str(refusal.value)
    assert [each.voice.name for each in info.voices() if each.personal] == ["mine"]


def test_a_saved_voice_outlasts_its_files_and_the_cache(tmp_path, monkeypatch, command):
    monkeypatch.setenv("TENUTO_CACHE", str(tmp_path / "cache"))
    blend = f"{write_voice(tmp_path / 'zf_x.bin')}(2)+sheng"
    key = find_voice(blend).cache_key
    engines.describe("kokoro").save_voice("Aunt", blend)
    (tmp_path / "zf_x.bin").unlink()
    assert command("cache", "clear")[0] == 0
    assert find_voice("aunt").cache_key == find_voice("Aunt").cache_key == key


def test_saving_replaces_no_voice():
    info = engines.describe("kokoro")
    info.save_voice("mine", "reed")
    for name in ("mine", "MINE", "viola", "af_heart", "../x", "a+b", ""):
        with pytest.raises(InputError):
            info.save_voice(name, "tabor")
    assert find_voice("mine").kind == "am"
    info.remove_voice("mine")
    with pytest.raises(InputError, match="unknown voice"):
        find_voice("mine")


def test_a_damaged_or_newer_saved_voice_says_so_and_spoils_no_other():
    info = engines.describe("kokoro")
    info.save_voice("cut", "reed").write_bytes(b"PK\3\4")
    np.savez(saved_voices.folder() / "saved-later.npz", version=2)
    for name, cause in (("cut", "damaged"), ("later", "newer Tenuto")):
        with pytest.raises(InputError, match=cause):
            find_voice(name)
    assert [each.on_disk for each in info.voices() if each.personal] == [False, False]


def test_the_command_saves_lists_samples_and_removes_a_blend(command, tmp_path):
    assert command("voices", "--save", "aunt", "celesta(2)+viola")[0] == 0
    assert re.search(r"aunt +British English +woman +saved from celesta\(2\)\+viola", command("voices")[1])
    status, out, _ = command(
        "voices", "--sample", "aunt", "reed+tabor", "--text", "Yes.", "-o", tmp_path / "a.wav"
    )
    assert (status, out.split()[1::2]) == (0, ["aunt", "reed+tabor"])
    assert soundfile.info(tmp_path / "a.wav").duration > 1.5
    assert command("voices", "--remove", "aunt")[0] == 0
    assert "aunt" not in command("voices")[1]


def test_a_sample_with_no_file_is_played_and_each_name_waits_for_the_last_voice(command, monkeypatch):
    player = mock.Mock(playback.Player)
    monkeypatch.setattr(playback, "Player", lambda _: player)
    assert command("voices", "--sample", "viola", "reed", "--text", "Yes.")[0] == 0
    assert [call[0] for call in player.method_calls] == [*["finish", "play"] * 2, "finish", "close"]
