"""Each measure is moved by a planted defect."""

import numpy as np
import pytest
import soundfile
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.evaluation.metrics.asr import _attend
from tenuto.evaluation.metrics.boundaries import composite, steadiness
from tenuto.evaluation.metrics.panel import Panel, at_judges_rate, cut_at_pauses, likeness
from tenuto.evaluation.metrics.transcript_diff import compare
from tenuto.evaluation.metrics.wer import WerToken, error_rate


def tones(*parts, slack=0):
    time = np.arange(32000) / 16000
    samples = np.concatenate(
        [np.pad(level * np.sin(2 * np.pi * hertz * time), (0, 16000)) for hertz, level in parts]
    )
    return steadiness(samples, 16000, [(3 * i, 3 * i + 2 + slack) for i in range(len(parts))])


def test_jumps_and_spreads_are_in_hertz_semitones_and_decibels():
    assert tones((200, 0.1), (200, 0.1)).boundaries[0] == pytest.approx((2.5, 0, 0, 0, 0, 0), abs=0.1)
    found = tones((200, 0.1), (200 * 2 ** (3 / 12), 0.2))
    assert found.boundaries[0] == pytest.approx((2.5, 37.8, 3, 6, 3, 6), abs=0.15)
    assert (found.pitch_jump_st, found.pitch_spread_st) == pytest.approx((3, 1.5), abs=0.05)
    assert (found.level_jump_db, found.level_spread_db) == pytest.approx((6, 3), abs=0.15)


def test_silence_that_a_system_counts_as_sentence_is_no_jump():
    assert tones((200, 0.1), (200, 0.1), slack=0.7).boundaries[0].energy_db < 0.1


def test_a_silent_sentence_loses_its_boundaries():
    assert [each.time for each in tones((200, 0.1), (200, 0.1), (200, 0), (200, 0.1)).boundaries] == [2.5]


def test_the_composite_gives_the_papers_rows():
    assert (composite(69.19, 14.04), composite(65.54, 17.91)) == pytest.approx((0.4646, 0.5169), abs=1e-4)


def test_errors_count_sounds_and_not_spellings(panel):
    assert panel.error("It cost $5 (or so).", "it cost five dollars or so", "en") == 0
    assert panel.error("It was (very) cold outside.", "It was cold outside.", "en") == 0.2
    assert panel.error("他有2本书", "她有兩本書", "zh") == 0
    assert panel.error("他有两本书", "他有两本", "zh") == 0.2


def words(text):
    return [WerToken(word, word) for word in text.split()]


SENTENCES = ["the tide was out", "we walked to the old pier", "the boats lay on the mud", "nobody spoke"]


@pytest.mark.parametrize(
    ("order", "skipped", "repeated"),
    [
        ([0, 1, 2, 3], [], []),
        ([0, 2, 3], [1], []),
        ([0, 1, 2], [3], []),
        ([], [0, 1, 2, 3], []),
        ([0, 0, 1, 2, 3], [], [0]),
        ([0, 1, 2, 2, 3], [], [2]),
        ([0, 1, 2, 3, 3], [], [3]),
        ([0, 1, 2, 1, 2, 3], [], [1, 2]),
    ],
)
def test_skipped_and_repeated_sentences_are_named(order, skipped, repeated):
    found = compare([words(each) for each in SENTENCES], words(" ".join(SENTENCES[at] for at in order)))
    assert [at for at, each in enumerate(found) if each.skipped] == skipped
    assert [at for at, each in enumerate(found) if each.repeated] == repeated


def test_other_words_are_errors_and_not_a_repeat():
    (found,) = compare([words("the tide was out")], words("the tide was out thanks for watching"))
    assert (found.errors, found.repeated) == (3, False)


@given(st.lists(st.text("abc", max_size=6), min_size=1, max_size=5), st.text("abc", max_size=20))
def test_every_error_and_every_heard_word_belongs_to_one_sentence(sentences, heard):
    found = compare([words(" ".join(each)) for each in sentences], words(" ".join(heard)))
    text = "".join(sentences)
    assert sum(each.errors for each in found) == round(error_rate(text, heard) * max(1, len(text)))
    assert [at for each in found for at in each.heard] == list(range(len(heard)))


def test_noise_lowers_mos_and_another_voice_lowers_similarity(narrator, panel):
    text = "We waited by the wall until the tide turned, and then we walked out along the sand."
    one, other = (
        np.resize(at_judges_rate(each.speak(text).samples, 24000), 160_000)
        for each in (narrator, tenuto.Narrator("reed"))
    )
    noisy = one + np.random.default_rng(0).normal(0, 0.02, len(one)).astype(np.float32)
    assert panel.mos(one)[0] - panel.mos(noisy)[0] > 1
    voices = panel.voices(np.concatenate([one, one, other, 0 * one]))
    assert min(likeness(voices[:2])) > 0.99
    assert likeness(voices)[2] < 0.9
    assert np.isnan([likeness(voices)[3], *likeness(voices[:1])]).all()
    assert max(likeness(voices[:2], reference=voices[2:])) < 0.8


def test_long_audio_is_cut_in_its_last_pauses_and_nothing_is_lost():
    samples = np.tile(np.concatenate([np.full(16000 * 6, 0.1), np.zeros(8000)]), 10).astype(np.float32)
    pieces = cut_at_pauses(samples)
    assert np.array_equal(np.concatenate(pieces), samples)
    assert [round(len(piece) / 16000) for piece in pieces] == [26, 26, 13]
    assert all(piece[-1] == 0 for piece in pieces)


def test_no_words_are_heard_in_silence(panel):
    assert panel.transcript(np.zeros(16000, np.float32), "en") == ""


@pytest.mark.parametrize(("positions", "masked"), [(100, False), (1, False), (4, True)])
def test_our_attention_is_pytorchs(positions, masked):
    torch.manual_seed(0)
    query, key, value = torch.randn(2, 3, positions, 8), torch.randn(2, 3, 50, 8), torch.randn(2, 3, 50, 8)
    mask = torch.full((positions, 50), -torch.inf).triu(1) if masked else None
    expected = torch.nn.functional.scaled_dot_product_attention(query, key, value, mask, scale=0.3)
    assert torch.allclose(_attend(None, query, key, value, mask, 0.3)[0].transpose(1, 2), expected, atol=1e-5)


def tiny_wavlm(kind, folder):
    torch.manual_seed(0)
    config = transformers.WavLMConfig(
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        conv_dim=[8] * 7,
        tdnn_dim=[8] * 5,
        xvector_output_dim=12,
    )
    kind(config).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder


def test_an_xvector_model_can_judge_the_voice(command, tmp_path):
    model = tiny_wavlm(transformers.WavLMForXVector, tmp_path / "model")
    sound = np.random.default_rng(0).normal(0, 0.1, 8000).astype(np.float32)
    (voice,) = Panel(speaker=str(model)).voices(sound)
    assert (len(voice), np.linalg.norm(voice)) == pytest.approx((12, 1))
    soundfile.write(tmp_path / "a.wav", sound, 16000)
    (tmp_path / "a.txt").write_text("Hush.")
    arguments = ["--audio", tmp_path, "--only", "similarity", "--speaker-model", model, "-o", tmp_path]
    assert command("eval", "longform", *arguments)[0] == 0
    assert f"similarity: {model}" in (tmp_path / "longform.html").read_text("utf-8")


def test_a_model_of_the_wrong_kind_is_refused_as_a_judge(tmp_path):
    model = str(tiny_wavlm(transformers.WavLMModel, tmp_path))
    with pytest.raises(tenuto.InputError, match="no x-vector head"):
        Panel(speaker=model).check(["similarity"])
    with pytest.raises(tenuto.InputError, match="not a Whisper model"):
        Panel(recogniser=model).check(["errors"])
