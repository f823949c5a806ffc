import hashlib
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub.errors import GatedRepoError

from tenuto import InputError, TenutoError
from tenuto.runtime import hub


@pytest.mark.parametrize(
    "header", [b"", b"blob 5\0"], ids=["large file", "small file in a SHA-256 repository"]
)
def test_only_a_damaged_download_is_removed(tmp_path, header):
    (tmp_path / "blobs").mkdir()
    blob = tmp_path / "blobs" / hashlib.sha256(header + b"whole").hexdigest()
    blob.write_bytes(b"whole")
    hub.check(blob)
    blob.write_bytes(b"wh0le")
    with pytest.raises(TenutoError, match="damaged"):
        hub.check(blob)
    assert not blob.exists()


def test_a_gated_model_is_not_called_missing(monkeypatch):
    def refuse(*_, **__):
        raise GatedRepoError.__new__(GatedRepoError)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(InputError, match="accept its terms"):
        hub.fetch("someone/gated", "model.onnx")


KOKORO, WEIGHTS = "onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Puts a file in a cache that has no symbolic links, and makes its revision the main branch."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))

    def store(repository, revision, file, data=b"whole"):
        folder = tmp_path / f"models--{repository.replace('/', '--')}"
        path = folder / "snapshots" / revision / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        (folder / "refs").mkdir(exist_ok=True)
        (folder / "refs" / "main").write_text(revision)
        return path

    return store


@pytest.fixture
def asked(monkeypatch):
    """The revisions that were asked of a hub that cannot be reached."""
    revisions = []

    def download(*_, revision):
        revisions.append(revision)
        raise ConnectionError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return revisions


def test_every_default_model_is_pinned():
    from tenuto.analysis.aligners import pair, whisper
    from tenuto.engines.cosyvoice2 import folder
    from tenuto.engines.kokoro import graph_cache
    from tenuto.engines.magpie import loader
    from tenuto.evaluation.metrics import panel

    speakers = {graph_cache.DEFAULT_MODEL, loader.DEFAULT_MODEL, folder.DEFAULT_MODEL}
    assert speakers | {pair._ENGLISH_CTC, whisper._MODEL, panel.RECOGNISER} <= hub.REVISIONS.keys()


def test_the_pinned_file_is_found_after_the_main_branch_has_moved(stored, asked):
    pinned = stored(KOKORO, hub.REVISIONS[KOKORO], WEIGHTS)
    stored(KOKORO, "2" * 40, WEIGHTS)
    assert (hub.fetch(KOKORO, WEIGHTS), asked) == (pinned, [])


def test_another_revision_serves_only_when_the_pinned_one_cannot_be_had(stored, asked):
    with pytest.raises(TenutoError, match="cannot download"):
        hub.fetch(KOKORO, WEIGHTS)
    other = stored(KOKORO, "2" * 40, WEIGHTS)
    assert (hub.fetch(KOKORO, WEIGHTS), asked) == (other, [hub.REVISIONS[KOKORO]] * 2)


def test_a_default_model_is_checked_without_symbolic_links(stored):
    path = stored(KOKORO, hub.REVISIONS[KOKORO], WEIGHTS)
    with pytest.raises(TenutoError, match="damaged"):
        hub.check(path)
    assert not path.exists()


def test_any_other_file_is_checked_as_it_arrives_without_symbolic_links(stored, monkeypatch):
    arriving = iter([b"wh0le", b"whole"])
    described = SimpleNamespace(etag=hashlib.sha256(b"whole").hexdigest())
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda _: described)
    monkeypatch.setattr(
        huggingface_hub,
        "hf_hub_download",
        lambda name, file, **_: stored(name, "3" * 40, file, next(arriving)),
    )
    with pytest.raises(TenutoError, match="damaged"):
        hub.fetch("someone/model", "voice.bin")
    assert hub.fetch("someone/model", "voice.bin").read_bytes() == b"whole"
