"""Real speech from the real model, judged from the audio."""

import threading
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile

import tenuto
from tenuto.audio.levels import true_runs
from tenuto.documents import subtitles
from tenuto.engines.kokoro import renderer
from tenuto.engines.kokoro.onnx_runtime import Runtime
from tenuto.engines.kokoro.planner import Planner
from tenuto.evaluation.metrics.boundaries import steadiness
from tenuto.evaluation.metrics.panel import at_judges_rate

EXAMPLES = Path(__file__).parents[1] / "examples"
STORY = (
    "The harbour was empty when we came down from the hills. Nobody had lit the lamps. "
    "We waited by the wall until the tide turned, and then we walked out along the sand. "
    "My brother carried the bags. It was almost morning before we found a boat."
)


def heard(panel, speech, language="en"):
    return panel.transcript(at_judges_rate(speech.samples, speech.sample_rate), language)


@pytest.fixture(scope="module")
def story(narrator):
    return narrator.speak(STORY)


def test_english_is_understood_and_sounds_clean(story, panel):
    assert panel.error(STORY, heard(panel, story), "en") <= 0.025
    assert min(panel.mos(at_judges_rate(story.samples, story.sample_rate))) > 4.3


def test_mandarin_is_detected_and_understood(narrator, panel):
    text = "今天早上下了一场大雨。我们在车站等了20分钟，火车才慢慢开进来。"
    speech = narrator.speak(text)
    assert panel.error(text, heard(panel, speech, "zh"), "zh") <= 0.07
    assert [word.text for word in speech.timings.words][16:19] == ["了", "20", "分"]


@pytest.mark.parametrize("voice", ["viola", "reed", "celesta", "tabor"])
def test_yes_alone(narrator, panel, voice):
    speech = tenuto.Narrator(voice).speak("Yes.")
    assert [token.sound for token in panel.tokens(heard(panel, speech), "en")] == ["yes"]
    assert 0.3 < speech.timings.words[0].end - speech.timings.words[0].start < 0.9


def test_prepare_loads_every_network_before_any_text_is_given(narrator, monkeypatch):
    loaded, load = [], Runtime.load
    monkeypatch.setattr(Runtime, "load", lambda self, graph: loaded.append(graph) or load(self, graph))
    monkeypatch.setattr("tenuto.engines._LOADED", {})
    (fresh := tenuto.Narrator(cache=False)).prepare()
    for thread in threading.enumerate():
        if thread.name == "tenuto-loading":
            thread.join()
    before = len(loaded)
    fresh.speak("Ready.")
    assert len(loaded) == before > 0


def test_a_closed_stream_gives_up_the_takes_that_it_has_begun(narrator, monkeypatch):
    begun, closed, ended, finished = threading.Event(), threading.Event(), threading.Event(), []
    render = renderer.DistilledRenderer.render

    def held(self, frames, *rest):
        if len(frames) < 80:
            assert begun.wait(60)
            return render(self, frames, *rest)
        begun.set()
        assert closed.wait(60)
        try:
            finished.append(render(self, frames, *rest))
        finally:
            ended.set()

    monkeypatch.setattr(renderer.DistilledRenderer, "render", held)
    stream = narrator.stream(
        "Yes. We waited by the wall until the tide turned, and then we walked along the sand."
    )
    next(stream)
    stream.close()
    closed.set()
    assert ended.wait(60) and not finished


def test_a_dub_plans_a_line_once(narrator, monkeypatch):
    planned, plan = [], Planner.plan
    monkeypatch.setattr(
        Planner, "plan", lambda self, text, *rest: planned.append(text) or plan(self, text, *rest)
    )
    film = "00:00:00,000 --> 00:00:00,900\nNobody lit the lamps.\n\n00:00:01,000 --> 00:00:02,000\nNo.\n"
    narrator.speak(subtitles.read(film, "film.srt", "srt"))
    assert len(planned) == 2


def test_joins_are_silent_and_do_not_click(story):
    for before, after in pairwise(story.timings.sentences):
        gap = story.samples[round(before.end * 24000) : round(after.start * 24000)]
        assert np.abs(gap).max() < 0.02
        start, end = max(true_runs(gap == 0), key=np.ptp)
        assert np.abs(gap[start - 5 : end + 4]).max() < 1e-4


def test_continuity_steadies_pitch_and_level(narrator):
    text = " ".join(files("tenuto.evaluation").joinpath("sentences.txt").read_text("utf-8").splitlines()[:20])

    def measure(voice, continuity):
        speech = tenuto.Narrator(voice, continuity=continuity).speak(text)
        found = steadiness(speech.samples, 24000, [(s.start, s.end) for s in speech.timings.sentences])
        return found.level_jump_db, found.level_spread_db, found.pitch_jump_st, found.pitch_spread_st

    voices = "viola", "reed", "tabor", "celesta"
    on, off = (np.mean([measure(voice, is_on) for voice in voices], axis=0) for is_on in (True, False))
    level_jump, level_spread, pitch_jump, pitch_spread = on / off
    assert level_jump < 0.8
    assert level_spread < 0.8
    assert pitch_jump < 0.85
    assert pitch_spread > 0.85


def test_history_and_look_ahead_change_the_delivery_but_are_not_spoken(story, panel):
    speech = tenuto.Narrator(continuity=tenuto.Continuity(history=40, states=True, lookahead=30)).speak(STORY)
    assert speech.timings.duration != story.timings.duration
    assert panel.error(STORY, heard(panel, speech), "en") <= 0.025


def test_an_edit_reaches_only_the_next_sentence(narrator, story):
    edited = narrator.speak(STORY.replace("The harbour was empty", "Every street was dark"))

    def third_on(speech):
        return speech.samples[round(speech.timings.sentences[3].start * 24000) :]

    assert np.array_equal(third_on(edited), third_on(story))


def test_the_stream_is_the_same_audio_and_the_seed_decides_it(narrator, story):
    assert np.array_equal(np.concatenate([piece.samples for piece in narrator.stream(STORY)]), story.samples)
    assert not np.array_equal(
        tenuto.Narrator(seed=1).speak("Go on.").samples, narrator.speak("Go on.").samples
    )


@pytest.mark.parametrize("rate", [0.25, 0.5, 1.25, 2.0, 4.0])
def test_rate(narrator, rate):
    text = "We waited by the wall until the tide turned."
    normal, changed = (
        each.speak(text).timings.sentences[0] for each in (narrator, tenuto.Narrator(rate=rate))
    )
    assert (normal.end - normal.start) / (changed.end - changed.start) == pytest.approx(rate, rel=0.1)


def test_a_sentence_longer_than_the_model_takes_is_spoken_to_its_end(narrator, panel):
    things = "apples bread candles doors eggs forks gloves hats jam kettles lamps maps nails onions pens"
    text = " and ".join(f"we saw the {thing} in a large wooden box" for thing in things.split())
    speech = narrator.speak(text)
    assert len(speech.timings.sentences) == 1
    assert panel.error(text, heard(panel, speech), "en") <= 0.03


def test_a_script_is_saved_and_reports_what_it_left_out(narrator, tmp_path):
    speech = narrator.speak(tenuto.parse("# Hi\n\nWell 🙂 done.", markdown=True))
    speech.save(tmp_path / "out.flac")
    assert soundfile.info(tmp_path / "out.flac").duration == pytest.approx(speech.timings.duration)
    assert [(item.text, item.place) for item in speech.unspoken] == [("🙂", (3, 6))]


@pytest.mark.parametrize("name", ["welcome.md", "mandarin.txt"])
def test_the_examples_can_be_read_whole(name):
    assert not tenuto.Narrator().read(tenuto.load(EXAMPLES / name)).unspoken
