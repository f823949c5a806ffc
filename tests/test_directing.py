"""Marks on the real model, measured from the audio by a pitch tracker and a forced aligner."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.analysis.aligners.sphinx import Sphinx
from tenuto.evaluation.control_effects import Observation, measure_effect, side_effects
from tenuto.evaluation.metrics.panel import at_judges_rate

SENTENCES = {
    "en": ("My brother was {} along the narrow road all day.", "running", 3),
    "zh": ("他们明天要到{}边的农村去工作。", "南", 6),
}
OTHER_WORDS = {"en": ["riding", "driving", "moving", "strolling", "wandering"], "zh": "东西河海山"}
# The aligner has only English phones, and its error in a character's length follows the neighbours.
OTHER_PLACES = {"en": [], "zh": [("我们昨天从{}面走了很久才回家。", 5), ("老人常常望着{}方的天空发呆。", 6)]}


@pytest.fixture(scope="module")
def hear(narrator):
    aligner = Sphinx()
    return cache(lambda text: Observation(narrator.speak(text), aligner))


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize(
    ("kind", "asked", "written", "within"),
    [
        ("pitch", 5, "+5st", 0.6),
        ("pitch", -4, "-4st", 0.6),
        ("volume", 8, "+8dB", 1),
        ("volume", -4, "-4dB", 1),
        ("length", 1.8, "1.8", 0.25),
        ("length", 0.6, "0.6", 0.15),
        ("pause", 0.7, "700ms", 0.03),
    ],
)
def test_a_mark_does_what_it_says_and_no_more(hear, language, kind, asked, written, within):
    """The aligner misplaces an edge now and then, and plans differ a little from one CPU to another."""
    text, word, index = SENTENCES[language]
    errors, others = [], []
    places = [(text, index), *(OTHER_PLACES[language] if kind == "length" else ())]
    for (text, index), each in product(places, (word, *OTHER_WORDS[language])):
        plain, marked = hear(text.format(each)), hear(text.format(f"[{each}]{{{kind}={written}}}"))
        errors.append(abs(measure_effect(kind, index, plain, marked) - asked))
        others.append(np.nanmedian(side_effects(index, plain, marked), axis=0))
        assert np.abs(marked.speech.samples).max() < 1
    assert np.mean(np.array(errors) <= within) >= 2 / 3
    assert (np.array(others) < (0.1, 0.5)).all(axis=1).mean() >= 2 / 3  # semitones and dB


@pytest.mark.parametrize(
    ("kind", "asked", "unit", "median"), [("pitch", 3, "st", 0.2), ("volume", -5, "dB", 0.3)]
)
def test_marks_are_exact_on_most_words_and_spare_nearly_all_others(hear, kind, asked, unit, median):
    errors, others = [], []
    for words, gap in (
        (["Nobody", "knew", "where", "seven", "young", "men", "were", "going"], " "),
        ("他们明年要到南边劳动", ""),
    ):
        plain = hear(gap.join(words) + ".")
        for at, word in enumerate(words):
            marked = hear(
                gap.join([*words[:at], f"[{word}]{{{kind}={asked:+}{unit}}}", *words[at + 1 :]]) + "."
            )
            errors.append(abs(measure_effect(kind, at, plain, marked) - asked))
            others += side_effects(at, plain, marked)
    assert np.isfinite(errors).mean() > 0.85 and np.nanmedian(errors) < median
    assert (np.nanpercentile(others, 95, axis=0) < (0.2, 0.5)).all()


@pytest.mark.parametrize("language", SENTENCES)
def test_timings_agree_with_a_forced_aligner(hear, language):
    text, word, _ = SENTENCES[language]
    heard = hear(text.format(word))
    assert np.abs(np.subtract(heard.aligned, heard.timed)).mean() < 0.035


def tune(heard, index, points=None):
    track = heard.pitch_track(heard.timed[index])
    track = track[np.isfinite(track)]
    return (
        track
        if points is None
        else np.interp(np.linspace(0, 1, points), np.linspace(0, 1, len(track)), track)
    )


def test_a_lengthened_syllable_keeps_its_tone(hear):
    plain, long = (tune(hear(f"他说这个{word}字很好。"), 4, 12)[1:-1] for word in ("大", "[大]{length=2}"))
    assert plain[0] - plain[-1] > 1.5
    assert np.corrcoef(plain, long)[0, 1] > 0.95
    assert np.ptp(long) == pytest.approx(np.ptp(plain), abs=1.5)


def test_lengthening_goes_to_the_vowel(hear):
    plain, long = hear("We saw the [seats]{length=1} again."), hear("We saw the [seats]{length=2} again.")
    added = np.diff(long.timed[3])[0] - np.diff(plain.timed[3])[0]
    assert (len(tune(long, 3)) - len(tune(plain, 3))) / 100 > 0.6 * added


def test_the_word_before_a_pause_is_drawn_out_as_at_a_real_break(hear):
    plain, paused = hear("I saw the man in the garden."), hear("I saw the [man]{pause=500ms} in the garden.")
    assert np.diff(paused.timed[3])[0] > 1.15 * np.diff(plain.timed[3])[0]


def test_an_english_contour_replaces_the_last_words_tune(hear):
    rise, fall = (tune(hear(f"[You are going home]{{contour={way}}}."), -1, 8) for way in ("rise", "fall"))
    assert rise[-2] - rise[2] > 2
    assert fall[-2] - fall[2] < -2


def test_a_mandarin_contour_is_added_to_the_last_tone(hear):
    rise, plain, fall = (tune(hear(f"[他明天来]{{contour={way}}}。"), -1, 8) for way in ("rise", "0", "fall"))
    assert rise[-2] - plain[-2] > 3
    assert plain[-2] - fall[-2] > 3


@pytest.mark.parametrize("word", ["Yes", "We walked"])
def test_no_stray_vowel_follows_a_consonant_before_a_pause(hear, word):
    heard = hear(f"[{word}]{{pause=500ms}} to the station.")
    end = heard.timed[-4][1]
    assert np.isnan(heard.pitch_track((end - 0.08, end))).all()


@pytest.mark.parametrize("voice", ["pipa", "sheng"])
def test_built_in_mandarin_voices_have_standard_tones(narrator, voice):
    text = "今天他们从北京来，带了很多书。我家门前有一条小河，春天开满山花。他说明年还想回乡村走一走。"
    heard, tones = Observation(tenuto.Narrator(voice).speak(text), None), {}
    for index, word in enumerate(heard.speech.timings.words):
        if len(tune(heard, index)) > 4:
            tones.setdefault(word.unit.pinyin[-1], []).append(tune(heard, index, 5)[3])
    high, rising, low = (np.median(tones[tone]) for tone in "123")
    assert high > rising + 1.5 > low + 1.5


def test_the_five_rates_are_in_order(narrator):
    prompts = ["very slow", "slow", "normal", "fast", "very fast"]
    scripts = [
        tenuto.parse(f"{prompt}<|endofprompt|>We waited by the wall.", markers=True) for prompt in prompts
    ]
    lengths = [
        np.diff([(s := narrator.speak(script).timings.sentences[0]).start, s.end])[0] for script in scripts
    ]
    assert lengths[2] / np.array(lengths) == pytest.approx([0.7, 0.85, 1, 1.15, 1.35], rel=0.05)


def test_a_second_voice_speaks_its_span(hear):
    heard = hear("She opened the door. [Who is down there now?]{voice=tabor} Nobody answered.")
    hers, his, again = (
        np.nanmedian(heard.pitch_track((s.start, s.end))) for s in heard.speech.timings.sentences
    )
    assert hers - his > 4
    assert abs(hers - again) < 1.5


def test_many_strong_marks_leave_the_words_whole(narrator, panel):
    words = [
        "never",
        "really",
        "truly",
        "often",
        "always",
        "nearly",
        "slowly",
        "finally",
        "gladly",
        "seldom",
        "rarely",
        "simply",
    ]
    template = (
        "[Yes]{pause=2s}, [we]{pause=0ms} [WORD]{pitch=+12st volume=+12dB length=3 pause=10ms} "
        "[walked]{pause=100ms} [all the way]{rate=1.6} to [the [old]{emphasis=strong} station]{rate=0.7}."
    )
    takes = [narrator.speak(template.replace("WORD", word)) for word in words]
    heard = panel.transcripts([at_judges_rate(each.samples, each.sample_rate) for each in takes], "en")
    assert np.mean(["walked all the way to the old station" in text.lower() for text in heard]) >= 0.8
    assert np.mean([word in text.lower() for word, text in zip(words, heard, strict=True)]) >= 0.5
    for speech in takes:
        assert np.abs(speech.samples).max() < 1
        assert all(word.end > word.start for word in speech.timings.words)


MARKS = [
    "pitch=-12",
    "pitch=12",
    "volume=12",
    "length=0.5",
    "length=3",
    "rate=2 length=0.5",
    "rate=0.5",
    "pause=0",
]
MARKS += [
    "pause=5ms",
    "pause=1s",
    "contour=rise",
    "contour=fall length=0.5",
    "emphasis=strong",
    "voice=sheng",
]
WORDS = ["a", "shh", "strengths", "$12.50", "的", "是", "嗯", "I"]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(WORDS),
            st.none() | st.sampled_from(MARKS),
            st.sampled_from(["", "", ",", "?", "…"]),
        ),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from([1, 2]),
)
def test_any_marks_give_sound_audio_with_every_word_timed_in_order(narrator, words, rate):
    text = " ".join((f"[{word}]{{{mark}}}" if mark else word) + stop for word, mark, stop in words)
    speech = tenuto.Narrator(rate=rate).speak(text)
    assert [word.text for word in speech.timings.words] == [word for word, _, _ in words]
    edges = [
        0,
        *(time for word in speech.timings.words for time in (word.start, word.end)),
        speech.timings.duration,
    ]
    assert edges == sorted(edges)
    assert all(word.end > word.start for word in speech.timings.words)
    assert 0.005 < np.abs(speech.samples).max() < 1


def test_drawing_out_a_quiet_word_does_not_turn_the_others_up(hear):
    sentences = (
        "Stop it right there, he said. Oh, I do not know. Come in and sit down, she said. We had nothing more to eat. "
        "It was only a little one. Nobody ever asked me that. They left before the morning. Well, I suppose it is"
    )
    moved = []
    for *others, word in map(str.split, sentences.split(". ")):
        plain, marked = (hear(" ".join([*others, last]) + ".") for last in (word, f"[{word}]{{length=2}}"))
        moved.append(max(level for _, level in side_effects(len(others), plain, marked)))
    # Counted at its new length, the word would raise them by up to 1.5 dB.
    assert np.mean(np.array(moved) < 0.75) >= 0.75 and np.median(moved) < 0.5
