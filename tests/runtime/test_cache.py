import pytest

from tenuto.language.dictionary_cache import CachedDictionary
from tenuto.narration.store import Store
from tenuto.runtime import hub

NAME = "0123456789abcdef" * 2


@pytest.fixture
def shared_folder(tmp_path, monkeypatch):
    """The user's own folder serves as the cache, the take store and the hub's cache."""
    for variable in ("TENUTO_CACHE", "TENUTO_TAKES"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    return tmp_path


def make(folder, names, size=1):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes(size))


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_it_shows_what_is_kept_and_removes_nothing_else(command, shared_folder):
    weights = (
        f"models--openai--whisper-base/snapshots/{hub.REVISIONS['openai/whisper-base']}/model.safetensors"
    )
    users = {"notes.txt", "takes/one.wav", "takes-old.sqlite", "kokoro/voices/me.bin", "tables/sums.csv"}
    users |= {"examples/01/poem.txt", f"examples/{NAME}.npz", weights, "words.json"}
    make(shared_folder, users, 300_000)
    (shared_folder / "words.json").write_text('{"a": 1}')
    make(
        shared_folder,
        [f"kokoro/{NAME}/decoder", f"kokoro/{NAME}/index.json", f"examples/01/{NAME}.npz"],
        10**6,
    )
    CachedDictionary(shared_folder / "words.json")
    (store := Store()).put("key", bytes(500_000))
    store.close()

    before = files(shared_folder)
    status, out, _ = command("cache")
    assert (status, files(shared_folder)) == (0, before)
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert f"0.5 MB Takes (speech that you made) {shared_folder}" in lines
    assert f"2.0 MB Prepared models {shared_folder / 'kokoro'}" in lines
    assert "0.3 MB openai/whisper-base" in lines

    status, out, _ = command("cache", "clear")
    assert (status, out.splitlines()[0], files(shared_folder)) == (0, "Removed 3.6 MB.", users)
    assert Store().get("key") is None


def test_a_link_is_not_followed(command, shared_folder):
    make(shared_folder, ["mine/song.wav"])
    (shared_folder / "kokoro").mkdir()
    (shared_folder / "kokoro" / NAME).symlink_to(shared_folder / "mine")
    assert command("cache", "clear")[0] == 0
    assert (shared_folder / "mine/song.wav").exists()


def test_an_absent_cache_is_not_made(command, tmp_path, monkeypatch):
    monkeypatch.setenv("TENUTO_CACHE", str(tmp_path / "none"))
    assert (command("cache")[0], command("cache", "clear")[0], list(tmp_path.iterdir())) == (0, 0, [])
