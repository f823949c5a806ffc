"""The loop, the chunks and the timeline, around an engine that hums one tone for each unit."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.audio.levels import fade, limit
from tenuto.language import pronounce
from tenuto.narration.chunks import Break, size, steps
from tenuto.narration.engine import Continuity, Take
from tenuto.narration.loop import Stream
from tenuto.narration.postprocess import TARGET_DB, level
from tenuto.narration.scheduler import Scheduler
from tenuto.script import Mark

RATE = 8000


def hum(seconds, amplitude):
    return (amplitude * np.sin(np.arange(int(seconds * RATE)) * 2 * np.pi * 200 / RATE)).astype(np.float32)


def decibels(samples):
    return 20 * np.log10(samples.std())


class Humming:
    workers = 1
    sample_rate, batch, trained_markers, context_chunks = RATE, 1, None, 1

    def __init__(self, chunk_limit=400):
        self.chunk_limit, self.seen = chunk_limit, []

    def plan(self, chunk, state):
        self.seen.append((chunk, state))
        spans = tuple((80 + 400 * i, 480 + 400 * i) for i in range(len(chunk.units)))
        take = Take(np.pad(hum(len(spans) / 20, 0.1), 80), spans)
        return take, chunk.units[-1].text

    def synthesize(self, plans):
        return plans


def script_of(text):
    return pronounce(tenuto.parse(text, markdown=True))


def narrate(text, engine=None, rate=1.0, **continuity):
    stream = Stream(script_of(text), Scheduler(engine or Humming(), Continuity(**continuity), rate))
    return np.concatenate([piece.samples for piece in stream]), stream.timings


BOOK = "# One\n\nFirst here. Second here.\n\nThird here.\n\n---\n\nFourth here.\n\n# Two\n\nFifth here."


@pytest.mark.parametrize("rate", [1.0, 2.0])
def test_pauses_follow_the_structure(rate):
    _, timings = narrate(BOOK, rate=rate)
    pauses = [after.start - before.end for before, after in pairwise(timings.sentences)]
    assert pauses == pytest.approx(np.array([1.3, 0.45, 0.8, 1.7, 2.2, 1.3]) / rate, abs=1e-3)


def test_chapters_cover_the_audio_and_begin_in_silence():
    samples, timings = narrate(BOOK)
    one, two = timings.chapters
    assert (one.title, one.start, one.end, two.title, two.end) == (
        "One",
        0,
        two.start,
        "Two",
        len(samples) / RATE,
    )
    assert timings.sentences[4].end < two.start < timings.sentences[5].start


def test_state_and_look_ahead_stop_at_scenes_and_chapters():
    engine = Humming()
    narrate(BOOK, engine, lookahead=30)
    assert [state for _, state in engine.seen] == [None, "One", "here", "here", None, None, "Two"]
    ahead = [chunk.ahead[0].text if chunk.ahead else None for chunk, _ in engine.seen]
    assert ahead == ["First", "Second", "Third", None, None, "Fifth", None]


def test_only_a_few_takes_are_made_ahead_of_the_listener():
    engine = Humming()
    stream = Stream(script_of("Go on. " * 200), Scheduler(engine, Continuity(), 1.0))
    for _ in range(5):
        next(stream)
    stream.close()
    assert len(engine.seen) <= 8
    assert stream.progress == pytest.approx(5 / 200)


def test_a_long_sentence_is_cut_at_its_strongest_break():
    clause = "the river ran on, past the mill, under the bridge and out to sea"
    first, second = steps(script_of(f"{clause}; {clause}."), 120)
    assert (first.units[-1].after, second.follows) == ("; ", Break.CLAUSE)


def test_without_punctuation_the_cut_comes_before_a_conjunction():
    first, second = steps(
        script_of("the old man walked down the long road and the dog ran on ahead of him"), 60
    )
    assert (first.units[-1].after, second.units[0].text, second.follows) == (", ", "and", Break.PHRASE)


WORDS = ["river", "and", "$1,234,567.89", "9" * 70, "“so”", "mill,", "sea.", "银行", "。", "\n\n", "x" * 90]


@given(st.lists(st.sampled_from(WORDS), max_size=40), st.integers(30, 400))
def test_every_phoneme_is_spoken_once_and_every_word_timed_in_order(words, limit):
    text = " ".join(["Start", *words])
    engine = Humming(limit)
    samples, timings = narrate(text, engine)
    units = [unit for sentence in script_of(text).sentences() for unit in sentence.units]
    said = "".join(unit.phonemes for chunk, _ in engine.seen for unit in chunk.units)
    assert said.replace(" ", "") == "".join(unit.phonemes for unit in units).replace(" ", "")
    assert all(sum(map(size, chunk.units)) <= limit for chunk, _ in engine.seen)
    assert [word.unit for word in timings.words] == units
    edges = [0, *(time for word in timings.words for time in (word.start, word.end)), timings.duration]
    assert edges == sorted(edges)
    assert timings.duration == len(samples) / RATE
    assert all(samples[round(word.start * RATE) :][:400].std() > 0.01 for word in timings.words)


@pytest.mark.parametrize("amplitude", [0.01, 0.5])
def test_a_take_is_brought_to_the_one_level_whatever_hiss_is_in_it(amplitude):
    hiss = np.random.default_rng(0).normal(0, amplitude / 5, RATE).astype(np.float32)
    samples, _ = level(np.concatenate([hum(2, amplitude), hiss]), RATE, None)
    assert decibels(samples[: 2 * RATE]) == pytest.approx(TARGET_DB, abs=0.3)


def test_a_take_starts_near_where_the_last_ended_and_passes_on_none_of_that():
    plain, left_plain = level(hum(6, 0.1), RATE, None)
    eased, left_eased = level(hum(6, 0.1), RATE, -3.0)
    assert decibels(eased[:RATE]) - decibels(eased[-RATE:]) == pytest.approx(-1.9, abs=0.4)
    assert decibels(eased) == pytest.approx(decibels(plain), abs=0.2)
    assert left_eased == left_plain


@given(st.integers(0, 2**32 - 1), st.integers(1, 3000))
def test_the_limiter_never_lets_a_peak_through(seed, length):
    samples = np.random.default_rng(seed).laplace(0, 0.3, length).astype(np.float32)
    assert np.abs(limit(samples, RATE)).max() <= 0.9701


def test_the_limiter_leaves_the_rest_alone():
    samples = np.concatenate([hum(1, 0.5), hum(0.1, 2), hum(1, 0.5)])
    assert np.array_equal(limit(samples, RATE)[:7000], samples[:7000])


def test_a_fade_ends_at_zero():
    assert fade(np.ones(100, np.float32), 10, 20)[[0, 50, -1]] == pytest.approx([0, 1, 0])


def test_each_voice_carries_its_own_state():
    engine = Humming()
    narrate("One [two]{voice=b} three. [Four.]{voice=b} Five.", engine)
    seen = [(chunk.units[0].text, chunk.voice, state) for chunk, state in engine.seen]
    assert seen == [
        ("One", None, None),
        ("two", "b", None),
        ("three", None, "One"),
        ("Four", "b", "two"),
        ("Five", None, "three"),
    ]


@given(
    st.lists(
        st.tuples(st.sampled_from(["", ",", ".", ".\n\n"]), st.none() | st.integers(0, 3000)),
        min_size=1,
        max_size=12,
    )
)
def test_a_marked_pause_is_the_whole_silence_wherever_it_stands(words):
    text = "[]{pause=1s}" + " ".join(
        f"Go{stop}" if ms is None else f"[Go]{{pause={ms}ms}}{stop}" for stop, ms in words
    )
    samples, timings = narrate(text)
    assert timings.words[0].start == 1
    starts = [word.start for word in timings.words[1:]] + [timings.duration]
    for (_, ms), word, start in zip(words, timings.words, starts, strict=True):
        if ms is not None:
            assert start - word.end == pytest.approx(ms / 1000, abs=0.016)
            assert not samples[round((word.end + 0.02) * RATE) : round((start - 0.02) * RATE)].any()


def test_volume_is_exact_and_leaves_the_other_words_alone():
    plain, _ = narrate("One two three four five six.")
    marked, timings = narrate("One two [three]{volume=-9dB} four five six.")
    spans = [slice(round(word.start * RATE), round(word.end * RATE)) for word in timings.words]
    changes = [decibels(marked[span]) - decibels(plain[span]) for span in spans]
    assert [changes[i] for i in (0, 2, 4, 5)] == pytest.approx([0, -9, 0, 0], abs=0.01)


def test_emphasis_reaches_the_engine_as_pitch_length_and_volume():
    (step,) = steps(script_of("[So]{emphasis pitch=1}."), 400)
    assert step.units[0].mark == Mark(pitch=3, volume=3, length=1.2)


def test_a_small_word_picked_out_alone_gets_its_strong_form():
    (step,) = steps(script_of("I [can]{emphasis} be [the]{emphasis} one [in the end]{emphasis}."), 400)
    assert [step.units[i].phonemes for i in (1, 3, 6)] == ["kˈæn", "ðˈi", "ði"]
