import threading
from types import SimpleNamespace

import pytest
import torch
import transformers

from tenuto import InputError
from tenuto.analysis.aligners.networks import load
from tenuto.runtime import hub
from tenuto.runtime.pretrained import load_pretrained

TINY = {"hidden_size": 48, "num_hidden_layers": 1, "intermediate_size": 8, "conv_dim": [8] * 7}
WORDLESS = SimpleNamespace(vocab_size=0, all_special_ids=[0])
UNSET = SimpleNamespace(generation_config={})  # whose file is not on disk


@pytest.mark.parametrize(
    ("on_disk", "wanted"),
    [("whole", [True]), (TypeError(), [True, False]), (WORDLESS, [True, False]), (UNSET, [True, False])],
)
def test_the_hub_is_asked_only_for_what_is_not_wholly_on_disk(on_disk, wanted):
    asked = []

    def from_pretrained(_, local_files_only, **__):
        asked.append(local_files_only)
        if local_files_only and isinstance(on_disk, Exception):
            raise on_disk
        return on_disk if local_files_only else "whole"

    assert load_pretrained(SimpleNamespace(from_pretrained=from_pretrained), "some/model", "it") == "whole"
    assert asked == wanted


def test_a_tokenizer_without_its_files_is_refused(tmp_path):
    transformers.WhisperConfig().save_pretrained(tmp_path)
    with pytest.raises(InputError, match=r"cannot load the judge .*vocabulary is missing"):
        load_pretrained(transformers.AutoTokenizer, str(tmp_path), "the judge")


def test_an_aligner_without_a_ctc_head_is_refused(tmp_path):
    transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**TINY)).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="fine-tuned for CTC"):
        load(transformers.AutoModelForCTC, str(tmp_path))


def test_nobody_is_asked_to_convert_a_model_without_safetensors(tmp_path, monkeypatch):
    stored, revision = tmp_path / "models--some--model", "1" * 40
    model = transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**TINY))
    model.config.save_pretrained(stored / "snapshots" / revision)
    torch.save(model.state_dict(), stored / "snapshots" / revision / "pytorch_model.bin")
    (stored / "refs").mkdir()
    (stored / "refs" / "main").write_text(revision)
    asked = threading.Event()
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", lambda *_, **__: asked.set())
    load_pretrained(transformers.AutoModel, "some/model", "it", cache_dir=tmp_path)
    assert not asked.wait(0.1)
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION")  # which shows that this test can see the request
    load_pretrained(transformers.AutoModel, "some/model", "it", cache_dir=tmp_path)
    assert asked.wait(10)


def test_a_default_model_is_pinned_and_its_main_branch_serves_only_offline():
    asked, pinned = [], hub.REVISIONS["openai/whisper-base"]

    def from_pretrained(_, revision, local_files_only, **__):
        asked.append((revision, local_files_only))
        if revision == pinned:
            raise OSError("no network")
        return "main's"

    assert (
        load_pretrained(SimpleNamespace(from_pretrained=from_pretrained), "openai/whisper-base", "it")
        == "main's"
    )
    assert asked == [(pinned, True), (pinned, False), ("main", True)]
