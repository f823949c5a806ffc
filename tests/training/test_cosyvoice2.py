"""`tenuto train --engine cosyvoice2` on a miniature model and a language of tones."""

import json
import shutil
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

from tenuto import engines, manifest
from tenuto.cli import main
from tenuto.engines.cosyvoice2 import folder
from tenuto.engines.cosyvoice2.speech_tokenizer import SpeechTokenizer
from tenuto.narration.engine import ALONE
from tenuto.training.cosyvoice2 import CosyVoice2Recipe
from tenuto.training.dataset import chunk_of

from ..engines.cosyvoice2 import miniature

SENTENCES = list(permutations(miniature.WORDS, 3))
UNSEEN = SENTENCES[::11]


def marked(words, longer):
    return " ".join(word + "→" * (at == longer) for at, word in enumerate(words)) + "."


def corpus(path, texts):
    entries = []
    for at, text in enumerate(texts):
        soundfile.write(audio := path.with_name(f"{path.stem}-{at}.wav"), miniature.tones(text), 16_000)
        entries.append(manifest.Entry(audio=audio, text=text.replace("→", ""), marked=text))
    manifest.write(path, entries)
    return path


def train(clips, model, output, *options):
    return main(
        [*map(str, ("train", clips, "--engine", "cosyvoice2", "--model", model, "-o", output, *options))]
    )


def contents(path):
    return {str(file.relative_to(path)): file.read_bytes() for file in path.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        path = tmp_path_factory.mktemp("cosyvoice2")
        patch.setenv("TENUTO_CACHE", str(path / "cache"))
        yield path


@pytest.fixture(scope="module")
def source(place):
    return miniature.make(place / "source")


@pytest.fixture(scope="module")
def few(place):
    return corpus(place / "few.jsonl", [marked(words, 1) for words in UNSEEN])


@pytest.fixture(scope="module")
def tuned(place, source):
    texts = [marked(words, longer) for words in SENTENCES if words not in UNSEEN for longer in range(4)]
    options = "--epochs", 12, "--learning-rate", 0.01, "--batch", 300
    assert train(corpus(place / "all.jsonl", texts), source, place / "tuned", *options) == 0
    return place / "tuned"


@pytest.fixture(scope="module")
def voice(place):
    """In another language, so that the language model, which only knows three words at a time, is not given it."""
    return miniature.voice(place / "voice.wav", "你好。")


def test_a_marker_lengthens_its_word_in_unseen_sentences(tuned, source, voice):
    delivery = engines.SynthesisConfig(
        engines.describe("cosyvoice2").find_voice(str(voice)), continuity=ALONE
    )
    tokenizer = SpeechTokenizer(source / folder.SPEECH_TOKENIZER)
    texts = [marked(words, longer) for words in UNSEEN for longer in range(4)]
    wanted = [tuple(tokenizer(miniature.tones(text))) for text in texts]

    def said(model, count):
        engine = engines.load("cosyvoice2", str(model), "cpu").engine(delivery)
        return [engine.plan(chunk_of(text), None)[0] for text in texts[:count]]

    plans = said(tuned, len(texts))
    right = [
        plan.phrases[0].said.speech == tokens and not plan.fault
        for plan, tokens in zip(plans, wanted, strict=True)
    ]
    print(f"{sum(right)} of {len(right)} exactly right")
    assert np.mean(right) >= 0.9
    assert said(source, 1)[0].phrases[0].said.speech != wanted[0]


def test_the_tuned_model_speaks_a_span_mark(tuned, voice, command, tmp_path):
    lengths = []
    for text in ("cat dog fish.", "cat [dog]{length=1.5} fish."):
        model = "--engine", "cosyvoice2", "--model", tuned, "--voice", voice
        outputs = "-o", tmp_path / "out.wav", "--timings", tmp_path / "out.json"
        assert command("speak", "--text", text, *model, *outputs)[0] == 0
        (sentence,) = json.loads((tmp_path / "out.json").read_text())["sentences"]
        lengths.append(sentence["end"] - sentence["start"])
    assert lengths == pytest.approx([0.48, 0.6], abs=0.02)


@pytest.mark.parametrize("options", [(), ("--lora", 4)])
def test_only_the_language_model_changes_and_never_the_source(source, few, tmp_path, options):
    before = contents(source)
    assert train(few, source, tmp_path / "out", "--epochs", 2, *options) == 0
    after = contents(tmp_path / "out")
    assert contents(source) == before
    assert {name for name in before | after if before.get(name) != after.get(name)} == {
        "llm.pt",
        "markers.json",
    }
    assert json.loads(after["markers.json"]) == {"version": 1, "alphabet": "→", "rates": ["normal"]}

    old, new = (torch.load(each / "llm.pt") for each in (source, tmp_path / "out"))
    assert {key: (x.shape, x.dtype) for key, x in new.items()} == {
        k: (x.shape, x.dtype) for k, x in old.items()
    }
    assert torch.equal(new["llm.model.lm_head.weight"], new["llm.model.model.embed_tokens.weight"])
    changed = {key for key in old if not torch.equal(old[key], new[key])}
    assert changed == {key for key in old if not options or key.endswith("_proj.weight")}


@torch.no_grad()
def test_merging_lora_keeps_what_it_learned(source, tmp_path):
    recipe, probes = CosyVoice2Recipe(source, 4, {1.0}), miniature.probes()
    batch = probes["texts"], probes["speeches"]
    untrained = recipe.model(batch).item()
    for name, weight in recipe.model.named_parameters():
        if weight.requires_grad:
            weight.copy_(miniature.weight(name, weight.shape))
    trained = recipe.model(batch).item()
    recipe.export(tmp_path, "")
    assert abs(trained - untrained) > 0.01
    assert folder.load_language_model(tmp_path)(*batch).item() == pytest.approx(trained, abs=1e-4)


def test_a_second_tuning_adds_to_the_record(tuned, tmp_path):
    CosyVoice2Recipe(tuned, None, {0.85}).export(tmp_path, "↗")
    assert folder.Taught.read(tmp_path) == folder.Taught("↗→", (0.85, 1.0))


@pytest.mark.parametrize("options", [(), ("--lora", 4)])
def test_a_resumed_run_ends_where_an_unbroken_one_does(source, few, tmp_path, monkeypatch, options):
    options = "--epochs", 2, "--batch", 100, "--learning-rate", 0.01, *options
    assert train(few, source, tmp_path / "whole", *options) == 0
    monkeypatch.delattr(SpeechTokenizer, "__call__")  # the tokens are cached now
    batch, steps = CosyVoice2Recipe.batch, []

    def failing(self, examples, rng):
        steps.extend([rng] if rng else [])
        if rng and len(steps) == 4:
            raise SystemExit
        return batch(self, examples, rng)

    monkeypatch.setattr(CosyVoice2Recipe, "batch", failing)
    with pytest.raises(SystemExit):
        train(few, source, tmp_path / "broken", *options)
    assert train(few, source, tmp_path / "broken", *options) == 0
    assert len(steps) == 1 + 6
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


def test_a_run_that_the_first_release_left_unfinished_resumes_if_its_weights_fit(
    source, few, tmp_path, capsys, caplog
):
    shutil.copytree(Path(__file__).parents[1] / "released/tuned.partial", tmp_path / "tuned.partial")
    options = "--epochs", 2, "--batch", 100, "--learning-rate", 0.01, "--lora"
    assert train(few, source, tmp_path / "tuned", *options, 2) == 2
    assert "other data or settings" in capsys.readouterr().err
    assert train(few, source, tmp_path / "tuned", *options, 1) == 0
    out, err = capsys.readouterr()
    assert ("resuming at step 2" in err, "could not be checked" in caplog.text) == (True, True)
    outcome = json.loads(out)
    assert (outcome["steps"], outcome["loss_after"] < 8.738) == (6, True)  # where the release had got to


def test_a_clip_that_is_too_long_is_named_before_training(source, tmp_path, capsys):
    clips = corpus(tmp_path / "long.jsonl", ["cat dog.", "cat dog fish bird " * 50])
    assert train(clips, source, tmp_path / "out") == 2
    assert "line 2: the clip is over 30 s" in capsys.readouterr().err
    assert not list(tmp_path.glob("out*"))
