"""Against what nemo-toolkit 3.0.0 computed on the same random weights."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import tenuto
from tenuto.engines.magpie import nanocodec
from tenuto.engines.magpie.decode_step import Prompt, Stepper, StepRules
from tenuto.engines.magpie.generation import decode
from tenuto.engines.magpie.kv_cache import Weights
from tenuto.engines.magpie.network import Batch, Example
from tenuto.engines.magpie.text_tokenizer import NemoTokenizer
from tenuto.engines.magpie.transformer import TextMemory
from tenuto.narration.engine import Chunk, Prior
from tenuto.runtime.devices import fast_precision

CPU, VOICE = torch.device("cpu"), 3


def close(ours, theirs, within=1e-4):
    np.testing.assert_allclose(np.asarray(ours).reshape(theirs.shape), theirs, rtol=0, atol=within)


@pytest.fixture(params=[1, 2], ids=["unstacked", "stacked"])
def case(request, checkpoint, recorded):
    prefix = f"{request.param}/"
    arrays = {key[2:]: torch.tensor(value) for key, value in recorded.items() if key.startswith(prefix)}
    with torch.inference_mode():
        yield checkpoint(request.param).network, arrays


@pytest.fixture(scope="module")
def codec(nemo_folder):
    return nanocodec.load(nemo_folder / "codec.nemo", CPU, torch.float32)


def prompt(nemo):
    return Prompt(nemo["states"], (True,) * len(nemo["states"]), 0, VOICE)


def test_token_ids(checkpoint, recorded):
    tokenizer = NemoTokenizer(checkpoint(2).vocabulary, checkpoint(2).network.config)
    ours = {}
    for text in recorded["ids"]:
        (sentence,) = tenuto.Narrator().read(text).sentences()
        ours[text] = list(tokenizer.tokenise(Chunk(sentence.units)).ids)
    # The readings are our own, and NeMo's table takes the particle 吗 for the ma3 of 吗啡.
    tones, wanted = checkpoint(2).vocabulary["zh"]["ids"], dict(recorded["ids"])
    misread = wanted["3个银行很好吗？"]
    assert misread[-4] == tones["#3"]
    wanted["3个银行很好吗？"] = [*misread[:-4], tones["#5"], *misread[-3:]]
    assert ours == wanted


def test_encoder_states(case):
    network, nemo = case
    close(network.encode(nemo["tokens"][None]), nemo["states"])


def test_uncached_logits_under_a_prior(case):
    network, nemo = case
    config, mask = network.config, torch.ones(1, len(nemo["tokens"]), dtype=torch.bool)
    codes, voice = nemo["codes"].reshape(1, -1, config.heads), network.voice(torch.tensor([VOICE]))
    text = TextMemory(nemo["states"][None], mask, (), nemo["prior"][None].log(), config.prior_layers)
    states, _ = network.decode(voice, codes, text)
    close(network.parallel_logits(states), nemo["logits"])
    close(network.local_logits(states[0], codes[0]), nemo["local"])
    unguided, _ = network.decode(voice, codes, text._replace(log_prior=None))
    assert (network.parallel_logits(unguided).flatten() - nemo["logits"].flatten()).abs().max() > 0.1


@pytest.mark.parametrize("static", [False, True])
@pytest.mark.parametrize("guidance", [1.0, 2.5])
@pytest.mark.parametrize(("dtype", "within"), [(torch.float32, 1e-4), (torch.bfloat16, 0.25)])
def test_cached_logits_when_each_row_keeps_its_own_prior(case, static, guidance, dtype, within, monkeypatch):
    if dtype not in (
        torch.float32,
        fast_precision(CPU),
    ):  # packed weights need the hardware; plain ones do not
        monkeypatch.setattr("tenuto.engines.magpie.kv_cache.ONEDNN", False)
    network, nemo = case
    rules = StepRules(replace(network.config.decoding, guidance=guidance), Prior(), 0.05)
    weights = Weights(network, CPU, dtype)
    stepper = Stepper(weights, [prompt(nemo)], [0], rules)
    tokens = nemo["prior"].shape[-1]
    padded = torch.nn.functional.pad(nemo["prior"].log(), (0, prompt(nemo).width - tokens))
    priors = iter(padded[network.config.voice_steps :, None])
    stepper.cursor.log_prior = lambda: next(priors)
    wanted = guidance * nemo["logits"] + (1 - guidance) * nemo["unconditional"]
    for number, codes in enumerate(nemo["codes"].reshape(len(wanted), 1, -1)):
        close(weights.parallel(stepper.step(None if static else number)).float(), wanted[number], within)
        stepper.last.copy_(codes)
    close(stepper.attention[0, : len(wanted), :tokens], nemo["attention"], within)


@pytest.mark.parametrize("packed", [True, False])
def test_greedy_guided_decoding_gives_the_same_codes(case, packed, monkeypatch):
    if not packed:  # as on CUDA and macOS
        monkeypatch.setattr("tenuto.engines.magpie.kv_cache.ONEDNN", False)
    network, nemo = case
    rules = StepRules(replace(network.config.decoding, temperature=0, most_frames=12), None, 0.05)
    (made,) = decode(Weights(network, CPU, torch.float32), [prompt(nemo)], [0], rules)
    assert len(made.codes) == 12
    assert made.codes.tolist() == nemo["greedy"].tolist()


def test_losses_of_a_padded_batch(case):
    network, nemo = case
    examples = [Example(nemo["tokens"], nemo["codes"], 0), Example(nemo["tokens"][:9], nemo["codes"][:3], 0)]
    loss = network.loss(Batch.of(examples, network.config))
    close([loss.parallel, loss.local], nemo["losses"])


def test_codec_samples(codec, recorded):
    assert recorded["codec/decoded"].std() > 0.05
    assert (np.abs(recorded["codec/decoded"]) < 1).mean() > 0.9
    close(codec.decode(recorded["codec/codes"]), recorded["codec/decoded"])


def test_codec_in_reduced_precision_is_within_40_db(nemo_folder, recorded):
    ours = nanocodec.load(nemo_folder / "codec.nemo", CPU, torch.bfloat16).decode(recorded["codec/codes"])
    assert 0 < (ours - recorded["codec/decoded"]).std() < recorded["codec/decoded"].std() / 100


def test_codec_streams_the_same_samples(codec, recorded):
    pieces = list(codec.stream(np.split(recorded["codec/codes"], [1, 2, 4])))
    assert [len(piece) // codec.frame for piece in pieces] == [1, 1, 2, 1]
    close(np.concatenate(pieces), recorded["codec/decoded"])


def test_codec_encoder(codec, recorded):
    with torch.inference_mode():
        close(
            codec.encoder(torch.tensor(np.pad(recorded["codec/samples"], (0, 120)))),
            recorded["codec/latents"],
        )
    assert len(np.unique(recorded["codec/encoded"])) > 3
    assert codec.encode(recorded["codec/samples"]).tolist() == recorded["codec/encoded"].tolist()
