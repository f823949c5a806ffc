"""The bundled model, and Kokoro as its codec."""

import json
from itertools import pairwise

import numpy as np
import pytest

import tenuto
from tenuto import engines
from tenuto.engines.magpie import folder, mini
from tenuto.engines.magpie.mini import frame_codes, tokens
from tenuto.engines.magpie.mini.codec import KokoroCodec
from tenuto.engines.magpie.pauses import fit_pauses
from tenuto.engines.retries import Try
from tenuto.evaluation.check import check
from tenuto.marks import markers
from tenuto.narration.engine import Take
from tenuto.training.dataset import chunk_of

STORY = {
    "en": "The ferry left before dawn. Nobody on the quay had seen it go, and nobody asked.\n\nWas it coming back?",
    "zh": "天还没亮，船就开走了。码头上没有人看见它。\n\n它还会回来吗？",
}


@pytest.fixture(scope="module")
def small(narrator):
    made = tenuto.Narrator(engine="magpie", model="mini", cache=False)
    made.speak("Ready.")
    return made


def test_it_is_small_and_knows_every_marker():
    config = folder.load_config(mini.FOLDER)
    assert sum(file.stat().st_size for file in mini.FOLDER.iterdir()) <= 12_000_000
    assert (config.alphabet, sorted(config.rates)) == (markers.ALPHABET, sorted(markers.RATES))


@pytest.mark.parametrize("language", STORY)
def test_every_sentence_is_said_once_and_understood(small, language):
    speech = small.speak(STORY[language])
    assert (speech.faults, len(speech.timings.sentences)) == ((), 3)
    assert all(a.start < a.end <= b.start for a, b in pairwise(speech.timings.words))
    assert list(check(speech)) == []


def test_a_seed_reproduces_a_run(small):
    first, again = (small.speak("It is the same each time.").samples for _ in range(2))
    other = tenuto.Narrator(engine="magpie", model="mini", seed=1).speak("It is the same each time.").samples
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_edit_is_made_from_stored_takes_as_it_would_be_afresh(small):
    text, stored = "Yes. Go on. No. Stop.", tenuto.Narrator(engine="magpie", model="mini")
    stored.speak(text.replace("Stop", "Wait"))
    assert np.array_equal(stored.speak(text).samples, small.speak(text).samples)


def test_it_has_learned_the_markers(small):
    """From its frames, over a few sentences, since any one take is a draw."""
    magpie = engines.load("magpie", "mini", "cpu")
    engine = magpie.engine(engines.SynthesisConfig())
    nouns = ["garden", "window", "morning", "river", "barrel", "meadow"]
    lines = ["She saw the {} over there.", "But then the {} was gone.", "Beyond the old {} lay a town."]

    def each_said(symbol="", rate=1.0):
        texts = (line.format(markers.around(noun, symbol)) for line in lines for noun in nouns)
        chunks = [chunk_of(text, rate) for text in texts]
        plans, found = [engine.plan(chunk, None)[0] for chunk in chunks], []
        for plan, take in zip(plans, engine.decode(plans), strict=True):
            codes = take.made.codes
            places = np.repeat([*tokens.find_framed(plan.tokens.ids)], frame_codes.spelling(codes)[1])
            word = codes[slice(*np.searchsorted(places, plan.tokens.spans[3]))]
            pitch = np.median(word[word[:, frame_codes.PITCH] > 0, frame_codes.PITCH]) / 4
            silent = (codes[:, frame_codes.GAIN] == 0).sum() / 40
            found.append([len(word), pitch, np.median(word[:, frame_codes.GAIN]), silent, len(codes)])
        return np.array(found)

    def said(symbol="", rate=1.0):
        return each_said(symbol, rate).mean(axis=0)

    plain = each_said()
    length, pitch, gain, _, _ = plain.mean(axis=0)
    assert said("←")[0] < 0.85 * length < 1.4 * length < said("→")[0]
    assert pitch < said("↗")[1] - 1.5
    assert (each_said("↘")[:, 1] < plain[:, 1]).mean() >= 0.8  # a word that is low already falls little
    assert said("↓")[2] + 3 < gain < said("↑")[2] - 3
    assert all(a < b for a, b in pairwise(said(symbol)[3] for symbol in markers.PAUSES))
    assert all(a > b for a, b in pairwise(said(rate=rate)[4] for rate in markers.RATES))


@pytest.mark.parametrize(
    "text", ["Go [now]{volume=+6dB pause=600ms} and see.", "你[快]{length=0.5}去[]{pause=600ms}看看。"]
)
def test_frames_spell_their_text_and_hold_its_marks(narrator, text):
    codec, script = KokoroCodec(), narrator.read(text)
    spelt = tokens.Phonemes("").tokenise(chunk_of(next(script.paragraphs()).text))
    codes = codec.encode(script, "viola", spelt.ids)
    assert codec.count_errors(codes, spelt) == 0
    assert codec.count_errors(codes[: len(codes) // 2], spelt) > 3
    samples = codec.decode(codes, "viola", 0)
    assert len(samples) == len(codes) * codec.frame
    assert (samples == 0).sum() / codec.sample_rate == pytest.approx(0.6, abs=0.06)
    assert codes[:, frame_codes.GAIN].max() - np.median(codes[:, frame_codes.GAIN]) == (
        6 if "dB" in text else 0
    )


def test_a_pause_outside_its_band_is_doubted(narrator):
    codec, spelt = KokoroCodec(), tokens.Phonemes(markers.ALPHABET).tokenise(chunk_of("Go now‥ and see."))
    scripts = (narrator.read(f"Go now[]{{pause={pause}ms}} and see.") for pause in (350, 650, 1000))
    assert [codec.count_errors(codec.encode(script, "viola", spelt.ids), spelt) for script in scripts] == [
        0.5,
        0,
        0.5,
    ]


@pytest.mark.parametrize(("made", "fitted"), [(0, 0.53), (0.45, 0.53), (0.6, 0.6), (1.2, 0.75)])
def test_a_pause_is_moved_only_as_far_as_its_band(made, fitted):
    gap = round(made * 1000)
    samples = np.repeat(np.float32([1, 0, 1, 0, 1]), [300, gap, 300, 900, 300])
    take = Take(samples, ((0, 300), (300 + gap, 600 + gap), (1500 + gap, 1800 + gap)))
    moved = fit_pauses(take, chunk_of("Go‥ now, please."), 1000)
    assert np.diff(np.ravel(moved.spans)).tolist() == [300, fitted * 1000, 300, 900, 300]
    assert len(moved.samples) == moved.spans[-1][1]


def test_long_marked_pauses_are_not_taken_for_stalls(small):
    engine = engines.load("magpie", "mini", "cpu").engine(engines.SynthesisConfig())
    texts = [f"The {noun}◦ was not◦ there." for noun in ("cat", "boat", "house", "book", "ship", "road")]
    takes = engine.decode([engine.plan(chunk_of(text), None)[0] for text in texts])
    assert sum(take.made.stalls for take in takes) <= 1


def test_no_chunk_has_over_three_tries_and_the_last_is_without_the_gain(small, monkeypatch):
    engine, tried = engines.load("magpie", "mini", "cpu").engine(engines.SynthesisConfig()), []

    def attempt(_, plans, seeds):
        tried.extend(plan.prompt for plan in plans)
        return [Try(None, "wrong", 2)]

    monkeypatch.setattr(type(engine), "_attempt", attempt)
    plan, _ = engine.plan(chunk_of("Go ↗now."), None)
    engine.decode([plan])
    assert [each is plan.milder for each in tried] == [False, False, True]


def test_it_is_fine_tuned_on_recordings(small, narrator, command, tmp_path):
    for number, text in enumerate(
        ["We walked down to the river.", "The wind had dropped by then.", "It was cold."]
    ):
        narrator.speak(f"[{text}]{{rate=0.7}}").save(tmp_path / f"{number}.flac")
        with (tmp_path / "clips.jsonl").open("a") as stream:
            print(json.dumps({"audio": f"{number}.flac", "text": text}), file=stream)
    options = ["--engine", "magpie", "--model", "mini", "--device", "cpu", "--epochs", 12]
    status, out, _ = command("train", tmp_path / "clips.jsonl", *options, "-o", tmp_path / "slow")
    assert status == 0
    assert json.loads(out)["loss_after"] < json.loads(out)["loss_before"]
    text = "They rowed across the lake in the evening, and came home late."
    tuned = tenuto.Narrator(engine="magpie", model=tmp_path / "slow").speak(text)
    assert tuned.timings.duration > 1.05 * small.speak(text).timings.duration
