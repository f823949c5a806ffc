import functools
import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
import soxr
import transformers

import tenuto
from tenuto.analysis import textgrid
from tenuto.analysis.aligners.pair import Aligners, Settings
from tenuto.analysis.values import RATE, Clip, Rejected
from tenuto.audio.decoding import decode
from tenuto.errors import InputError

ENGLISH = "She [never]{length=1.8} said that[]{pause=600ms} he paid $5 for the little yellow boat."
MANDARIN = "我们用Python写了程序，[]{pause=600ms}去年一共卖了35份给学校。"


@pytest.fixture(scope="module")
def aligners():
    return Aligners()


@pytest.fixture(scope="module")
def spoken(narrator):
    @functools.cache
    def speak(text):
        speech = narrator.speak(text)
        clip = Clip(soxr.resample(speech.samples, speech.sample_rate, RATE), narrator.read(text))
        return clip, np.array([(word.start, word.end) for word in speech.timings.words])

    return speak


@pytest.mark.parametrize("text", [ENGLISH, MANDARIN])
def test_known_times_and_pauses_are_found(aligners, spoken, text):
    clip, known = spoken(text)
    found = aligners.align(clip)
    assert np.abs(found.times - known).mean() < 0.025
    assert ((found.confidence > 0) & (found.confidence <= 1)).all()
    pauses = found.times[1:, 0] - found.times[:-1, 1]
    assert pauses.max() == pytest.approx(0.6, abs=0.04)
    assert not pauses[known[1:, 0] - known[:-1, 1] < 0.05].any()


def test_the_time_warp_stands_in_for_one_stray_aligner_but_not_for_two(aligners, spoken):
    clip, known = spoken(ENGLISH)
    first, second = aligners.opinions(clip)
    early, late = replace(first, times=first.times - 0.3), replace(second, times=second.times + 0.3)
    for pair in ((early, second), (first, late)):
        assert np.abs(aligners.reconcile(clip, *pair).times - known).mean() < 0.025
    with pytest.raises(Rejected, match="differ by"):
        aligners.reconcile(clip, early, late)


def test_a_misheard_word_is_forgiven_only_if_the_plain_reading_fits(aligners, spoken, monkeypatch):
    misheard = {
        ENGLISH: "she never said that he paid five dollars for the little yellow machine",
        "We walked home along the quiet river bank.": "we walked home along the quiet mountain bank",
        "He bought a basket of apples for his mother.": "he bought a basket of cabbage for his mother",
        "Nobody knew where the young men were going.": "nobody knew where the young thieves were going",
    }
    errors = []
    for text, heard in misheard.items():
        clip, known = spoken(text)
        monkeypatch.setattr(aligners.listener("en"), "transcribe", lambda frames, heard=heard: heard)
        with suppress(Rejected):
            errors.append(np.abs(aligners.align(clip).times - known).mean())
        with monkeypatch.context() as patch, pytest.raises(Rejected, match="sounds like"):
            patch.setattr(aligners, "_is_plainly_said", lambda clip: False)
            aligners.align(clip)
    assert len(errors) >= 3 and np.mean(errors) < 0.025


def test_a_result_does_not_depend_on_earlier_clips(aligners, spoken):
    clip, _ = spoken(ENGLISH)
    before = aligners.align(clip).times
    noise = np.random.default_rng(0).normal(0, 0.003, len(clip.samples)).astype(np.float32)
    aligners.opinions(Clip(clip.samples + noise, clip.script))
    assert np.array_equal(aligners.align(clip).times, before)


@pytest.mark.parametrize(
    ("said", "text", "reason"),
    [
        (ENGLISH, "The committee will meet again on Thursday morning.", "does not match"),
        (ENGLISH, "She never said that he paid $5 for the boat.", "lacks .*yellow"),
        (ENGLISH, "She never said that he paid $5 in cash for the little yellow boat.", "cash. is not heard"),
        (ENGLISH, "She never said that he paid $5 for the little yellow machine.", "machine.*boat"),
        (MANDARIN, "今天的天气非常好，孩子都在外面玩。", "does not match"),
        (MANDARIN, "我们用Python写了程序，卖了35份给学校。", "lacks .*年一"),
        (MANDARIN, "我们用Python写了程序，去年一共卖了35份给北京大型学校。", "京大"),
    ],
)
def test_a_wrong_transcript_is_rejected(aligners, spoken, narrator, said, text, reason):
    with pytest.raises(Rejected, match=reason):
        aligners.align(Clip(spoken(said)[0].samples, narrator.read(text)))


@pytest.mark.parametrize("text", ["Hello there.", "你好。"])
@pytest.mark.parametrize(
    ("level", "seconds", "reason"),
    [
        (0, 2, "silent"),
        (0.1, 2, "noise"),
        (0.1, 0, "lasts"),
        (0.1, 31, "lasts"),
        (None, 2, "no speech|not match"),
    ],
)
def test_what_is_not_a_clip_of_speech_is_rejected(aligners, narrator, text, level, seconds, reason):
    bursts = 0.1 * (np.arange(seconds * RATE) // 4000 % 2)
    samples = np.random.default_rng(0).normal(size=seconds * RATE) * (bursts if level is None else level)
    with pytest.raises(Rejected, match=reason):
        aligners.align(Clip(samples.astype(np.float32), narrator.read(text)))


def test_textgrids_stand_in_for_either_aligner(spoken, tmp_path):
    clip, known = spoken(ENGLISH)
    for name, shift in (("right", 0), ("late", 0.3)):
        words = [(*(span + shift), unit.spoken) for span, unit in zip(known, clip.units, strict=True)]
        textgrid.write(tmp_path / f"{name}.TextGrid", {"words": words}, 9)
    both, one = Aligners(Settings("textgrid", str(tmp_path))), Aligners(Settings(second="textgrid"))
    assert both.align(clip, tmp_path / "right.wav").times == pytest.approx(known, abs=1e-3)
    assert np.abs(one.align(clip, tmp_path / "right.wav").times - known).mean() < 0.015
    with pytest.raises(Rejected, match="differ by"):
        one.align(clip, tmp_path / "late.wav")
    with pytest.raises(Rejected, match=r"absent\.TextGrid"):
        one.align(clip, tmp_path / "absent.wav")


def test_textgrids_are_found_in_speakers_subfolders(spoken, tmp_path):
    clip, known = spoken(ENGLISH)
    grids, corpus = tmp_path / "grids", tmp_path / "corpus"
    shifts = {"ann/1": 0, "bob/1": 0.01, "bob/2": 0.02, "cy/book/1": 0.03}
    for name, shift in shifts.items():
        for folder in (grids, corpus):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        words = [(*(span + shift), unit.spoken) for span, unit in zip(known, clip.units, strict=True)]
        textgrid.write(grids / f"{name}.TextGrid", {"words": words}, 9)
    both = Aligners(Settings(str(grids), str(grids)))
    for name, shift in shifts.items():
        assert both.align(clip, corpus / f"{name}.wav").times == pytest.approx(known + shift, abs=1e-3)
    assert both.align(clip, tmp_path / "wavs/2.wav").times == pytest.approx(known + 0.02, abs=1e-3)
    with pytest.raises(Rejected, match=r"both .*ann.* and .*bob"):
        both.align(clip, tmp_path / "wavs/1.wav")
    with pytest.raises(Rejected, match=r"2\.TextGrid"):  # only Bob has one
        both.align(clip, corpus / "ann/2.wav")


@pytest.mark.parametrize(
    ("voice", "text"),
    [
        (
            "viola",
            "very fast<|endofprompt|>He loved Beaufort with the truest friendship, and was deeply grieved.",
        ),
        (
            "viola",
            "very slow<|endofprompt|>He was perpetually occupied→ by the affairs of those who are▪ old.",
        ),
        ("sheng", "very slow<|endofprompt|>他的↑身子向左微倾，显出努力的↘样‥子。"),
    ],
)
def test_marked_speech_at_the_extreme_rates_is_kept(aligners, narrator, voice, text):
    script = tenuto.parse(text, markers=True)
    speech = tenuto.Narrator(voice).speak(script)
    found = aligners.align(
        Clip(soxr.resample(speech.samples, speech.sample_rate, RATE), narrator.read(script))
    )
    assert np.abs(found.times - [(word.start, word.end) for word in speech.timings.words]).mean() < 0.035


def test_a_ctc_model_of_characters_stands_in(spoken, narrator, tmp_path):
    """Its weights are random, so this shows loading, spelling and the wildcard, and not accuracy."""
    clip, _ = spoken(MANDARIN)
    symbols = ["<pad>", "<unk>", "|", *"的我们用写了去年一共卖三十五份给学校python"]
    (tmp_path / "vocab.json").write_text(json.dumps({symbol: n for n, symbol in enumerate(symbols)}))
    transformers.Wav2Vec2CTCTokenizer(str(tmp_path / "vocab.json")).save_pretrained(tmp_path)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path)
    sizes = {"hidden_size": 48, "num_hidden_layers": 1, "intermediate_size": 8, "conv_dim": [8] * 7}
    transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(**sizes)).save_pretrained(tmp_path)
    model = Aligners(Settings(second=str(tmp_path))).listener("zh")
    times = model.align(clip.samples, clip.units).times
    assert times.shape == (len(clip.units), 2)
    assert (np.diff(times.ravel()) >= 0).all()
    with pytest.raises(Rejected, match="no symbols"):
        model.align(clip.samples, Clip(clip.samples, narrator.read("春江花月夜")).units)
    (tmp_path / "model.safetensors").write_bytes(b"damaged")
    with pytest.raises(InputError, match="cannot load"):
        Aligners(Settings(second=str(tmp_path))).listener("zh")


def test_real_speech_agrees_with_its_textgrids(aligners, narrator, shared):
    """The bound is on the mean of them all: single clips lie between 12 and 28 ms."""
    errors = []
    for grid in sorted(shared.glob("speech/en/*.TextGrid")):
        text = grid.with_suffix(".txt").read_text()
        clip = Clip(decode(grid.with_suffix(".flac"), RATE), narrator.read(text))
        known = textgrid.alignment(textgrid.read(grid), clip.units)
        errors.append(np.abs(aligners.align(clip).times - known.times))
    assert len(errors) == 18
    assert np.concatenate(errors).mean() < 0.025
