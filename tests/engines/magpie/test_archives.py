import io
import json
import os
import tarfile
from ast import literal_eval
from dataclasses import replace

import numpy as np
import pytest
import torch

import tenuto
from tenuto import engines
from tenuto.engines import layers
from tenuto.engines.magpie import folder, nanocodec, nemo
from tenuto.engines.magpie.loader import DEFAULT_MODEL, open_checkpoint, open_parts
from tenuto.errors import InputError, TenutoError
from tenuto.marks import markers
from tenuto.runtime import hub
from tenuto.runtime.devices import open_device
from tenuto.training.dataset import chunk_of


@pytest.fixture
def members(archives, tensors):
    return dict(archives.members(archives.model_config(2, "codec.nemo"), tensors(2)))


@pytest.fixture
def refusal(archives, tmp_path):
    def load(members):
        with pytest.raises(InputError) as caught:
            nemo.load(archives.write(tmp_path / "bad.nemo", members.items()))
        assert "bad.nemo" in str(caught.value) and "\n" not in str(caught.value)
        return str(caught.value)

    return load


def saved(value):
    torch.save(value, data := io.BytesIO())
    return data.getvalue()


def listed(shared, name):
    """The real checkpoint's tensors, each a single stored number."""
    lines = (shared.parent / "reference" / "magpie" / name).read_text().splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {
        name: torch.ones((), dtype=getattr(torch, kind.removeprefix("torch."))).expand(literal_eval(shape))
        for name, shape, kind in rows
    }


def test_the_real_shapes_load_strictly_from_an_archive_with_repeated_names(shared, archives, tmp_path):
    real = listed(shared, "tensors-magpie-v2607.txt")
    assert len(real) == 260
    real |= {name: each for name, each in archives.voices(217, 768).items() if not each.is_floating_point()}
    config = archives.model_config(2, "nvidia/codec", real=True)
    config["text_tokenizers"]["uncounted"] = {"_target_": "HindiCharsTokenizer"}
    stale = archives.members(archives.model_config(1, "stale"), {})
    network = nemo.load(
        archives.write(tmp_path / "real.nemo", [*stale, *archives.members(config, real)])
    ).network
    weights = {
        name: each.shape for name, each in real.items() if each.is_floating_point() and "mask" not in name
    }
    assert {name: each.shape for name, each in network.state_dict().items()} == weights
    assert round(sum(each.numel() for each in network.parameters()) / 1e6) == 284


def test_an_archive_is_decoded_as_nemo_3_would(archives, tensors, tmp_path):
    config = archives.model_config(2, "codec.nemo")
    config["inference_parameters"] |= {"temperature": 0.6, "cfg_scale": 2.0, "history_len_heuristic": 1}
    loaded = nemo.load(archives.write(tmp_path / "m.nemo", archives.members(config, tensors(2))))
    decoding = loaded.network.config.decoding
    assert (decoding.temperature, decoding.guidance, decoding.history) == (0.6, 2.0, 20)


def test_a_short_chunk_gets_no_more_history_than_its_own_length(nemo_folder):
    engine = engines.load("magpie", str(nemo_folder / "2.nemo"), "cpu").engine(engines.SynthesisConfig())
    long, short = (chunk_of(text) for text in ("Hello world, this is the test.", "Well."))
    _, state = engine.plan(long, None)
    prompts = [engine.plan(chunk, state)[0].prompt for chunk in (long, short)]
    assert [(each.first, len(each.states) - each.first > 20) for each in prompts] == [(20, True), (6, False)]


def test_a_published_table_is_checked_as_far_as_japanese(archives, tensors, checkpoint, refusal, tmp_path):
    config, weights = archives.model_config(2, "codec.nemo"), tensors(2)
    config["text_tokenizers"]["japanese_phoneme"] = {"_target_": "JapanesePhonemeTokenizer"}
    weights["text_embedding.weight"] = torch.zeros(2362, 32)
    members = dict(archives.members(config, weights))
    assert "dictionaries do not fit" in refusal(members)
    lacking = 458 - (checkpoint(2).network.config.tokens - 2)
    members["german.txt"] += f"über  {''.join(map(chr, range(0x4E00, 0x4E00 + lacking)))}\n".encode()
    moved = nemo.load(archives.write(tmp_path / "m.nemo", members.items())).vocabulary
    assert moved["zh"]["ids"][" "] == checkpoint(2).vocabulary["zh"]["ids"][" "] + lacking


def test_the_real_codec_shapes_load_strictly(shared, archives, tmp_path):
    real = listed(shared, "tensors-nanocodec.txt")
    path = archives.write(tmp_path / "codec.nemo", archives.members(archives.codec_config(real=True), real))
    codec = nanocodec.load(path, torch.device("cpu"))
    for prefix, network in (("audio_encoder.", codec.encoder), ("audio_decoder.", codec.decoder)):
        wanted = {
            name.removeprefix(prefix).replace("parametrizations.weight.original1", "weight"): each.shape
            for name, each in real.items()
            if name.startswith(prefix) and not name.endswith("original0")
        }
        assert {name: each.shape for name, each in network.state_dict().items()} == wanted
    assert (codec.codebooks, codec.codebook_size, codec.frame) == (8, 2016, 1024)


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_the_last_copy_of_a_member_counts(archives, members, tmp_path, mode):
    newer = members["english.txt"].replace("A  ˈʌ".encode(), "A  ˈə".encode()) + "UP  ˈʌp\n".encode()
    path = archives.write(tmp_path / "m.nemo", [*members.items(), ("english.txt", newer)], mode)
    loaded = nemo.load(path)
    assert loaded.vocabulary["en"]["sounds"]["A"] == "ˈ ə"
    assert loaded.network.config.voices == ("Aria", "Jason", "John", "Leo", "Sofia")


def test_a_byte_tokenizer_in_front_moves_mandarin_along(archives, tensors, checkpoint, tmp_path):
    config, weights = archives.model_config(2, "codec.nemo"), tensors(2)
    english, *rest = config["text_tokenizers"].items()
    context = ("text_ce_tokenizer", {"_target_": "AutoTokenizer", "pretrained_model": "google/byt5-small"})
    config["text_tokenizers"] = dict([english, context, *rest])
    weights["text_embedding.weight"] = torch.zeros(checkpoint(2).network.config.tokens + 384, 32)
    moved = nemo.load(archives.write(tmp_path / "m.nemo", archives.members(config, weights))).vocabulary
    assert moved["zh"]["ids"][" "] == checkpoint(2).vocabulary["zh"]["ids"][" "] + 384


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_an_archive_cut_anywhere_is_refused(archives, members, tmp_path, mode):
    path = archives.write(
        tmp_path / "m.nemo", [*members.items(), ("speakers.json", members["speakers.json"])], mode
    )
    whole, cuts = path.read_bytes(), []
    if mode == "w":
        with tarfile.open(path) as tar:
            cuts = [member.offset for member in tar]
    for cut in (*cuts, 0, 100, len(whole) // 2):
        path.write_bytes(whole[:cut])
        with pytest.raises(InputError, match="cut short"):
            nemo.load(path)


def test_foreign_archives_are_refused(nemo_folder, members, refusal):
    with pytest.raises(InputError, match=r"not a MagpieTTS model.*model_type"):
        nemo.load(nemo_folder / "codec.nemo")
    with pytest.raises(InputError, match="not a NanoCodec"):
        nanocodec.load(nemo_folder / "1.nemo", torch.device("cpu"))
    assert "lacks 'model_config.yaml'" in refusal({"photo.jpg": b"\xff\xd8"})
    assert "not valid YAML" in refusal(members | {"model_config.yaml": b"a: ["})
    assert "damaged" in refusal(members | {"model_weights.ckpt": members["model_weights.ckpt"][:9000]})
    assert "do not fit" in refusal(members | {"english.txt": b"A  a\n"})
    assert "lacks 'mandarin.txt'" in refusal(
        {key: each for key, each in members.items() if "mandarin" not in key}
    )


def test_tensors_are_loaded_strictly(tensors, members, refusal):
    def changed(**changes):
        kept = {name: each for name, each in (tensors(2) | changes).items() if each is not None}
        return refusal(members | {"model_weights.ckpt": saved(kept)})

    assert "lacks final_proj.bias" in changed(**{"final_proj.bias": None})
    assert "has shape (3,)" in changed(**{"final_proj.bias": torch.zeros(3)})
    assert "unknown tensor 'extra'" in changed(extra=torch.zeros(1))
    assert "not numbers" in changed(**{"final_proj.bias": tensors(2)["final_proj.bias"] * torch.nan})
    assert "2 billion" in changed(extra=torch.zeros(()).expand(1 << 20, 1 << 20))
    assert "not a table" in changed(extra=torch.zeros(1, device="meta"))
    assert "no baked voices" in changed(**{"baked_context_embedding.weight": None})


def test_no_pickle_or_tag_runs(members, refusal, tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    assert "more than tensors" in refusal(members | {"model_weights.ckpt": saved({"a": Maker()})})
    tagged = (
        f"model_type: !!python/object/apply:os.mkdir ['{tmp_path}/ran']\nb: !new:os.mkdir {{c: 1}}".encode()
    )
    assert "model_type" in refusal(members | {"model_config.yaml": tagged})
    assert layers.read_yaml(tagged, "it") == {"model_type": [f"{tmp_path}/ran"], "b": {"c": 1}}
    assert not (tmp_path / "ran").exists()


def test_yaml_cannot_grow_by_merging():
    lines = ["0: &0 {a: 1}", *(f"{n + 1}: &{n + 1} {{<<: [*{n}, *{n}]}}" for n in range(12))]
    assert list(layers.read_yaml("\n".join(lines).encode(), "it")[12]) == ["<<"]


def test_voices_lists_an_archives_own(nemo_folder, command):
    status, out, _ = command("voices", "--engine", "magpie", "--model", nemo_folder / "2.nemo")
    first, *rest = out.splitlines()
    assert (status, rest) == (0, ["Jason", "John", "Leo", "Sofia"])
    assert first.split(maxsplit=1) == ["Aria", "default for English and Mandarin"]
    for engine, cause in (("cosyvoice2", "no voices of its own"), ("other", "unknown engine")):
        status, _, err = command("voices", "--engine", engine)
        assert (status, cause in err) == (2, True)


def test_the_default_model_and_its_codec_come_from_the_hub(
    archives, tensors, nemo_folder, tmp_path, monkeypatch
):
    config = archives.model_config(2, "nvidia/small-codec-1.89kbps")
    served = {
        (DEFAULT_MODEL, "magpie_tts_multilingual_357m.nemo"): archives.write(
            tmp_path / "m.nemo", archives.members(config, tensors(2))
        ),
        ("nvidia/small-codec-1.89kbps", "small-codec-1.89kbps.nemo"): nemo_folder / "codec.nemo",
    }
    monkeypatch.setattr(hub, "fetch", lambda *name: served[name])
    assert open_parts(open_checkpoint(None), "cpu")[1].sample_rate == 22050


def test_a_missing_model_or_codec_is_named(nemo_folder, tmp_path):
    with pytest.raises(InputError, match="there is no model"):
        open_checkpoint("models/absent.nemo")
    with pytest.raises(InputError, match=r"config\.json"):
        open_checkpoint(str(tmp_path))
    (tmp_path / "1.nemo").write_bytes((nemo_folder / "1.nemo").read_bytes())
    with pytest.raises(InputError, match=r"put 'codec\.nemo' beside the model"):
        open_parts(open_checkpoint(str(tmp_path)), "cpu")


def test_a_device_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="unknown device"):
        open_device("gpu")
    with pytest.raises(TenutoError, match="no device cuda:99"):
        open_device("cuda:99")


def test_an_archive_speaks_both_languages(nemo_folder):
    narrator = tenuto.Narrator("sofia", engine="magpie", model=nemo_folder / "2.nemo")
    speech = narrator.speak("Hello world. [你好。]{voice=Leo}")
    words = [word for sentence in speech.timings.sentences for word in sentence.words]
    assert [word.unit.text for word in words] == ["Hello", "world", "你", "好"]
    assert all(0 <= word.start < word.end <= speech.timings.duration for word in words)
    assert speech.sample_rate == 22050 and np.abs(speech.samples).max() > 0.01
    assert speech.faults  # random weights never end by themselves


def test_a_fine_tune_keeps_its_dictionaries_and_gains_markers(checkpoint, tmp_path):
    before = checkpoint(2)
    folder.save(before.with_markers(), tmp_path / "tuned", torch.float16)
    after = open_checkpoint(str(tmp_path / "tuned"))
    old, new = before.network.config, after.network.config
    assert new == replace(old, tokens=old.tokens + 15, alphabet=markers.ALPHABET)
    assert after.vocabulary == before.vocabulary and after.with_markers() is after
    table = after.network.text_embedding.weight
    assert torch.allclose(table[: old.tokens], before.network.text_embedding.weight, atol=2e-3)
    assert open_parts(after, "cpu")[0].alphabet == markers.ALPHABET


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "another version"),
        ({"format": "other"}, "not a Magpie model"),
        ({"stacking": 0}, "bad setting"),
        ({"voices": [1]}, "bad setting"),
        ({"surprise": 1}, "bad setting"),
        ({"tokens": 9}, "does not fit"),
        ({"codec": "newer"}, "upgrade"),
    ],
)
def test_a_bad_folder_is_refused(checkpoint, tmp_path, change, message):
    folder.save(checkpoint(1), tmp_path)
    path = tmp_path / folder.CONFIG
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(InputError, match=message):
        open_parts(open_checkpoint(str(tmp_path)), "cpu")
