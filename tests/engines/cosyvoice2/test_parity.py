"""Our networks against numbers recorded from upstream's. docs/development/models.md says how."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import torch

from tenuto.engines.cosyvoice2 import features, folder, language_model
from tenuto.engines.cosyvoice2.flow_matching import Timbre
from tenuto.engines.cosyvoice2.text_tokenizer import TextTokenizer

from . import miniature

RECORDED = dict(np.load(Path(__file__).with_name("recorded.npz")))
GIVEN = miniature.probes()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return miniature.make(tmp_path_factory.mktemp("recorded"), miniature.RECORDED)


def agrees(name, ours, within=1e-4):
    assert ours.shape == RECORDED[name].shape
    difference = np.abs(np.asarray(ours) - RECORDED[name]).max()
    print(f"{name}: {difference:.0e}")
    assert difference <= within


def test_every_key_and_shape_at_real_size(tmp_path):
    miniature.write_settings(tmp_path, miniature.REAL)
    recorded = json.loads(gzip.decompress(Path(__file__).with_name("shapes.json.gz").read_bytes()))
    assert miniature.shapes(tmp_path) == recorded


@torch.no_grad()
def test_loss_and_logits_of_a_padded_batch(model):
    network = folder.load_language_model(model, "sdpa")
    agrees("loss", network(GIVEN["texts"], GIVEN["speeches"]))
    agrees("logits", network.logits(GIVEN["texts"], GIVEN["speeches"])[:, ::81])


def test_logits_when_continuing_a_prompt(model, monkeypatch):
    prompt, speech = (each.tolist() for each in GIVEN["speeches"])
    forced, seen = iter([*speech[:6], language_model.END]), []
    monkeypatch.setattr(language_model, "sample", lambda logits, *_: seen.append(logits) or next(forced))
    steps = folder.load_language_model(model).speak(torch.cat(GIVEN["texts"]).tolist(), prompt, 0, None)
    assert [token for token, _ in steps] == speech[:6]
    agrees("decoded", np.stack(seen)[:, ::81])


def test_the_sampler_draws_as_often_as_upstreams():
    logits, random = np.log([0.4, 0.25, 0.2, 0.1, 0.05]), np.random.default_rng(0)
    draws = [
        np.bincount([language_model.sample(logits, said, random) for _ in range(3000)], minlength=5) / 3000
        for said in ([0] + [4] * 10, [0] + [4] * 9)  # the likeliest is just outside the window, then inside
    ]
    agrees("draws", np.stack(draws), within=0.03)


def test_mel(model):
    prompt, speech = GIVEN["speeches"]
    agrees("mel", folder.load_flow(model)(speech, Timbre(prompt, GIVEN["prompt_mel"], GIVEN["speaker"])))


def test_samples(model):
    agrees("samples", folder.load_vocoder(model)(GIVEN["mel"], GIVEN["noise"]))


def test_spectrograms():
    agrees("whisper_mel", features.whisper_mel(GIVEN["sound"])[:, ::4])
    agrees("flow_mel", features.flow_mel(GIVEN["sound"]))
    agrees("kaldi_bank", features.kaldi_bank(GIVEN["sound"])[::4], within=1e-3)


def test_text_ids(model):
    from tenuto.training.dataset import chunk_of

    tokenizer, chunk = TextTokenizer(model / folder.QWEN, 400), chunk_of("The cat saw ↗dog→, 好.")
    ids = tokenizer.prompt(1.0, "en") + tokenizer.wording(chunk.units, chunk.cues.symbols).ids
    assert list(ids) == RECORDED["ids"].tolist()
