import json

import numpy as np
import onnx
import onnx.parser
import parselmouth
import pytest
import soundfile
import torch
import transformers

from tenuto import InputError
from tenuto.evaluation.tokenizers import (
    CHANGES,
    SAMPLE_RATE,
    Change,
    MeasuredTokenizer,
    apply_change,
    distances,
)
from tenuto.evaluation.tokenizers_models import load

FRAME = 2400


@pytest.fixture(scope="module")
def hum():
    """A voice-like glide that swells, with silence around it."""
    pitch = np.linspace(140, 200, SAMPLE_RATE)
    phase = 2 * np.pi * np.cumsum(pitch) / SAMPLE_RATE
    sound = sum(np.sin(k * phase) / k**2 for k in range(1, 9)) * np.linspace(0.1, 0.5, SAMPLE_RATE)
    return np.pad(sound, FRAME).astype(np.float32)


def scores(encode, samples):
    tokenizer = MeasuredTokenizer(
        "made", SAMPLE_RATE, lambda sound: np.array([encode(sound.reshape(-1, FRAME))])
    )
    found = distances(tokenizer, samples, [apply_change(samples, change) for change in CHANGES])
    return dict(zip(map(str, CHANGES), found[:, 0], strict=True))


def voicing(frames):
    level = frames.std(axis=1)
    return (level > level.max() / 8).astype(int)


@pytest.mark.parametrize(
    ("leak", "moved", "unmoved"),
    [
        (lambda frames: (frames.std(axis=1) * 100).astype(int), "gain +5 dB", None),
        (
            lambda frames: abs(np.fft.rfft(frames)).argmax(axis=1) * voicing(frames),
            "pitch +3 st",
            "gain +10 dB",
        ),
        (lambda frames: (np.diff(frames, 3).std(axis=1) > 0.01).astype(int), "noise -45 dBFS", "pitch +3 st"),
    ],
)
def test_a_planted_leak_moves_its_own_figure(hum, leak, moved, unmoved):
    assert set(scores(voicing, hum).values()) == {0}
    leaky = scores(leak, hum)
    assert leaky[moved] > 0.7
    assert unmoved is None or leaky[unmoved] == 0


def test_the_distance_forgives_a_shift_and_is_over_the_longer_length(hum):
    said = iter([[[1, 2, 3, 4], [5, 5, 5, 5]], [[9, 1, 2, 3, 4], [6, 6, 6, 6, 6]]])
    assert distances(
        MeasuredTokenizer("made", SAMPLE_RATE, lambda _: np.array(next(said))), hum, [hum]
    ).tolist() == [[0.2, 1]]


def test_each_change_is_what_it_says(hum):
    def pitch(samples):
        return np.median(
            [f for f in parselmouth.Sound(samples, SAMPLE_RATE).to_pitch().selected_array["frequency"] if f]
        )

    for semitones in (-3, 0, 1):
        shifted = apply_change(hum, Change("pitch", semitones))
        assert len(shifted) == len(hum)
        assert 12 * np.log2(pitch(shifted) / pitch(hum)) == pytest.approx(semitones, abs=0.1)
    assert abs(apply_change(hum, Change("gain", 10))).max() / abs(hum).max() == pytest.approx(10**0.5)
    assert (apply_change(hum, Change("noise", -40)) - hum).std() == pytest.approx(0.01, rel=0.02)
    hiss = apply_change(hum, Change("noise", -40))
    assert np.array_equal(apply_change(hiss, Change("pitch", 1)), apply_change(hiss, Change("pitch", 1)))
    assert not apply_change(0 * hum, Change("pitch", 1)).any()


def cosyvoice_folder(folder):
    """CosyVoice2's inputs and output, around a model that names each frame's strongest band."""
    folder.mkdir()
    graph = """<ir_version: 8, opset_import: ["" : 17]>
        tokens (float[1, 128, T] mel, int32[1] length) => (int64[1, T] ids) {
            ids = ArgMax <axis = 1, keepdims = 0> (mel)
        }"""
    onnx.save(onnx.parser.parse_model(graph), folder / "speech_tokenizer_v2.onnx")
    return folder


@pytest.mark.parametrize("kind", ["encodec", "dac", "mimi"])
def test_transformers_codecs_load_from_a_folder(tmp_path, hum, kind):
    torch.manual_seed(0)
    small = {"hidden_size": 16, "num_filters": 2, "codebook_size": 16, "codebook_dim": 16}
    options, frames = {
        "encodec": (small | {"target_bandwidths": [0.6], "num_lstm_layers": 1}, 90),
        "dac": (
            {"encoder_hidden_size": 2, "decoder_hidden_size": 16, "n_codebooks": 2, "codebook_size": 16},
            37,
        ),
        "mimi": (
            small
            | {"num_hidden_layers": 1, "intermediate_size": 16, "num_quantizers": 2, "upsample_groups": 16}
            | {"vector_quantization_hidden_dimension": 16},
            15,
        ),
    }[kind]
    config = transformers.AutoConfig.for_model(kind, **options)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    extractor = transformers.DacFeatureExtractor if kind == "dac" else transformers.EncodecFeatureExtractor
    extractor(sampling_rate=config.sampling_rate).save_pretrained(tmp_path)
    tokenizer = load(str(tmp_path))
    tokens = tokenizer.encode(hum[: round(1.2 * tokenizer.sample_rate)])
    assert tokenizer.sample_rate == config.sampling_rate
    assert tokens.shape == (2, pytest.approx(frames, abs=1))
    assert not distances(tokenizer, hum, [hum]).any()


def test_a_recognisers_tokens_are_its_frame_labels(narrator):
    tokenizer, samples = load("facebook/wav2vec2-base-960h"), narrator.speak("Good morning.").samples
    quieter, reversed_ = distances(tokenizer, samples, [samples / 3, samples[::-1].copy()])[:, 0]
    assert quieter == 0
    assert reversed_ > 0.2


def test_the_command_reports_on_cosyvoices_tokenizer(command, tmp_path, hum):
    model = cosyvoice_folder(tmp_path / "model")
    soundfile.write(tmp_path / "a.wav", hum, SAMPLE_RATE)
    soundfile.write(tmp_path / "b.flac", hum[::-1], SAMPLE_RATE)
    (tmp_path / "broken.wav").write_bytes(b"no sound")
    status, out, err = command("eval", "tokenizers", tmp_path, "--tokenizer", model, "-o", tmp_path / "out")
    assert status == 0
    assert "| pitch +3 st | 0." in out
    assert "broken.wav: this is not audio" in err
    result = json.loads((tmp_path / "out.json").read_text())
    found = {(row["change"], row["amount"]): row["ned"] for row in result["rows"]}
    assert sorted(result["clips"]) == ["a.wav", "b.flac"]
    assert list(result["skipped"]) == ["broken.wav"]
    assert found["gain", 10] < 0.01 < found["pitch", 1] < found["pitch", 3]
    assert (tmp_path / "out.html").read_text().count("<audio") == 1 + len(CHANGES)


def test_what_is_no_tokenizer_is_refused(tmp_path):
    (tmp_path / "bad.onnx").write_bytes(b"bad")
    for name, cause in (
        (tmp_path / "bad.onnx", "damaged"),
        (tmp_path, "cannot load the tokenizer"),
        (tmp_path / "gone", "no such folder"),
    ):
        with pytest.raises(InputError, match=cause):
            load(str(name))
