"""The default delivery and the whisper mark, measured from the sound."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from tenuto import Narrator
from tenuto.analysis.prosody.reference import with_units
from tenuto.audio.levels import envelope_db, silent_hops, true_runs
from tenuto.evaluation.metrics.boundaries import voiced_frames
from tenuto.evaluation.metrics.intonation import final_rise
from tenuto.script import PLAIN


def rise(narrator, text):
    speech = narrator.speak(text)
    return final_rise(speech.samples, speech.sample_rate)


def words(speech):
    return [word for each in speech.timings.sentences for word in each.words]


def silences(speech):
    """Seconds of silence after each unit that stops."""
    runs = true_runs(silent_hops(speech.samples, speech.sample_rate)) / 200
    return [
        max((end - start for start, end in runs if start < after.start and end > word.end), default=0)
        for word, after in pairwise(words(speech))
        if word.unit.delivery.stops
    ]


def plain(narrator, text):
    script = narrator.read(text)
    units = (replace(unit, delivery=PLAIN) for each in script.sentences() for unit in each.units)
    return with_units(script, units)


def test_yes_no_questions_rise_and_nothing_else_does(narrator):
    asked = ["You are going home?", "She sold the boat?", "Is the door locked?", "Did you lock the door?"]
    asked += ["Are they coming tomorrow?", "你要回家吗？", "门锁好了吗？", "他们明天来吗？"]
    assert sum(rise(narrator, text) >= 2 for text in asked) >= len(asked) - 1
    for text in ("You are going home.", "You are going home!", "Who locked the door?", "门锁好了。"):
        assert rise(narrator, text) < 2


def test_asides_and_mandarin_commas_have_their_pauses(narrator):
    texts = [
        "The mayor (a tall man) met Dr. Hale at noon. The price—before tax—was fair.",
        "那位老人（村里的船夫）已经走了。天还没有亮，摆渡的老人就把船撑离了岸边，我们慢慢经过磨坊、果园和小庙。",
    ]
    found = [seconds for text in texts for seconds in silences(narrator.speak(text))]
    assert len(found) == 9
    assert min(found) >= 0.1


def test_an_authors_mark_wins(narrator):
    for text in ("Is the door [locked]{contour=fall}?", "天还没有[亮]{pause=0ms}，他就走了。"):
        assert np.array_equal(narrator.speak(text).samples, narrator.speak(plain(narrator, text)).samples)


def test_a_stored_plain_take_is_not_served_for_a_rising_one(narrator):
    storing, text = Narrator(), "Is the door locked?"
    assert rise(storing, plain(storing, text)) < 2 <= rise(storing, text)


def test_a_mandarin_comma_costs_no_second_plan(narrator, monkeypatch):
    text = "天还没有亮，摆渡的老人就把船撑离了岸边，我们慢慢经过磨坊。"
    narrator.speak("好。")
    planner, planned = narrator._load().planner(), []
    plan = planner.plan
    monkeypatch.setattr(planner, "plan", lambda *given: planned.append(given) or plan(*given))
    Narrator(cache=False).speak(text)
    assert len(planned) == 1


@pytest.mark.parametrize("voice", ["viola", "reed"])
def test_a_whisper_has_no_voice_is_softer_and_leaves_the_other_words_alone(narrator, voice):
    speaker = Narrator(voice, cache=False)
    said, whispered = map(
        speaker.speak, ("We all knew where he lay, then.", "We all [knew where he lay]{whisper}, then.")
    )
    rate, marked = said.sample_rate, words(said)[2:6]
    inside = slice(round(marked[0].start * rate), round(marked[-1].end * rate))
    voiced = [len(voiced_frames(each.samples[inside], rate)[0]) for each in (said, whispered)]
    assert voiced[1] < voiced[0] / 5
    levels = [envelope_db(each.samples[inside], inside.stop - inside.start)[0] for each in (said, whispered)]
    assert 3 < levels[0] - levels[1] < 15
    before = slice(inside.start - rate // 20)
    assert said.samples[before] == pytest.approx(whispered.samples[before], abs=1e-6)
