"""Dubs, mostly around an engine that hums a tone for each unit, for as long as its marks ask."""

import json
import tracemalloc
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.audio.levels import silent_hops
from tenuto.documents import subtitles
from tenuto.errors import InputError
from tenuto.language import pronounce
from tenuto.narration.dubbing.dub import Dub
from tenuto.narration.dubbing.fitting import FASTEST
from tenuto.narration.engine import ALONE, Take
from tenuto.narration.scheduler import Scheduler
from tenuto.narration.store import Store

RATE, WORD = 8000, 0.3


class Humming:
    workers = 1
    sample_rate, batch, trained_markers, context_chunks, rates, chunk_limit = RATE, 1, None, 0, (), 60

    def __init__(self, slip=1.0, rate=1.0):
        """The sound lasts `slip` times as long as it was foreseen to."""
        self.slip, self.rate, self.made = slip, rate, []

    def cache_key(self, voice):
        return str(voice)

    def check(self, chunk):
        pass

    def predict_timings(self, chunk):
        rate = chunk.cues.rate if chunk.cues else self.rate
        return list(pairwise(accumulate((WORD / rate / unit.mark.rate for unit in chunk.units), initial=0)))

    def plan(self, chunk, state):
        return chunk, None

    def synthesize(self, plans):
        self.made += plans
        takes = []
        for chunk in plans:
            spans = (np.array(self.predict_timings(chunk)) * self.slip * RATE).round().astype(int)
            tone = 0.6 * np.cos(np.arange(spans[-1, 1]) * 2 * np.pi * 200 / RATE)
            takes.append(
                Take(np.pad(tone, 160).astype(np.float32), tuple(map(tuple, (spans + 160).tolist())))
            )
        return takes


class Taught(Humming):
    trained_markers, rates = "", (0.85, 1.0, 1.15, 1.35)


def srt(*cues):
    def clock(seconds):
        return f"{int(seconds // 3600)}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}"

    return "".join(f"{clock(start)} --> {clock(end)}\n{text}\n\n" for start, end, text in cues)


def script_of(*cues):
    return subtitles.read(srt(*cues), "film.srt", "srt")


def dubbed(*cues, engine=None, store=None):
    engine = engine or Humming()
    dub = Dub(pronounce(script_of(*cues)), Scheduler(engine, ALONE, engine.rate, store))
    return dub, np.concatenate([piece.samples for piece in dub])


def starts(timings):
    """The time of the first word on each line of the file."""
    found = {}
    for word in timings.words:
        found.setdefault(word.unit.place.line, word.start)
    return [found[line] for line in sorted(found)]


def words(count):
    return "Go" + " on" * (count - 1) + "."


TEXTS = st.lists(
    st.sampled_from(["go", "on", "home,", "Now.", "[so]{pause=0ms}", "[so]{pause=200ms}"]),
    min_size=1,
    max_size=9,
)
CUES = st.lists(st.tuples(st.integers(0, 300), st.integers(0, 300), TEXTS), min_size=1, max_size=7)


@given(CUES, st.sampled_from([0.9, 1.0, 1.1]), st.sampled_from([Humming, Taught]))
def test_every_cue_starts_on_time_and_every_word_is_heard(drawn, slip, kind):
    times = accumulate(step / 100 for step, _, _ in drawn)
    # Each length differs, or a line that came twice would be a second layer.
    cues = [
        (at, at + x[1] / 100 + n / 1000, " ".join(x[2]))
        for n, (at, x) in enumerate(zip(times, drawn, strict=True))
    ]
    dub, samples = dubbed(*cues, engine=kind(slip))
    timings = dub.timings
    assert starts(timings) == pytest.approx([start for start, _, _ in cues], abs=0.035)
    assert len(timings.words) == sum(len(text) for _, _, text in drawn)
    assert timings.duration == len(samples) / RATE >= max(end for _, end, _ in cues) - 1e-3
    assert (timings.chapters[0].start, dub.progress) == (0, 1)
    assert np.abs(samples).max() <= 1
    voices = np.zeros(len(samples), int)
    for word in timings.words:
        assert word.end - word.start > 0.85 * WORD / FASTEST
        voices[round(word.start * RATE) : round(word.end * RATE)] += 1
    assert not samples[voices == 0].any()
    assert np.mean(np.abs(samples[voices == 1]) > 0.01) > 0.8 or not (voices == 1).any()
    overruns = [
        max(word.end for word in timings.words if word.unit.place.line == 3 * n + 2) - following[0]
        for n, following in enumerate(cues[1:])
    ]
    reported = {fault.sentence.units[0].place.line // 3 for fault in dub.faults}
    assert reported == {n for n, over in enumerate(overruns) if over > 0.05}


def test_a_long_line_uses_the_gap_then_its_pauses_then_is_hurried():
    engine = Humming()
    dub, _ = dubbed(
        (0, 1, words(10)),
        (4, 5, f"{words(3)} {words(3)}"),
        (6.1, 7, words(8)),
        (8.1, 9, "No."),
        engine=engine,
    )
    assert list(dub.paces.values()) == pytest.approx([1, 1, 1.25, 1], abs=0.01)
    _, first, second, _, _ = dub.timings.sentences
    assert second.start - first.end == pytest.approx(0.22, abs=0.01)
    assert (dub.faults, len(engine.made)) == ([], 5)


@pytest.mark.parametrize("rate", [1.0, 1.25])
def test_a_line_that_cannot_fit_is_reported_and_mixed_with_the_next(rate):
    dub, samples = dubbed((1, 2, words(10)), (2, 3, "No."), engine=Humming(rate=rate))
    long, short = dub.timings.sentences
    assert (long.end, short.start) == pytest.approx((1 + 10 * WORD / FASTEST, 2), abs=0.01)
    (fault,) = dub.faults
    assert (fault.sentence.text, fault.start, "1.0 s" in fault.cause) == (words(10), 1, True)
    assert samples[int(2.02 * RATE) : int(2.2 * RATE)].std() > 1.1 * samples[RATE : 2 * RATE - 400].std()


def test_a_sentence_is_planned_whole_and_stops_only_where_it_must_wait():
    engine = Humming()
    dub, samples = dubbed((0, 1, "Go on and on"), (1, 2, "and on"), (3, 4, "to the end."), engine=engine)
    (chunk,) = engine.made
    assert [unit.text for unit in chunk.units if unit.mark.pause] == ["on"]
    assert not silent_hops(samples, RATE)[:310].any()
    assert starts(dub.timings) == pytest.approx([0, 1, 3], abs=0.005)


def test_speakers_who_share_a_cue_take_turns():
    first, second = dubbed((1, 4, "- Why?\n- Because."))[0].timings.sentences
    assert (first.start, second.start - first.end) == pytest.approx((1, 0.45))


def test_two_voices_that_the_file_overlaps_are_not_hurried():
    dub, _ = dubbed((0, 4, words(10)), (1, 2, "[No.]{voice=other}"))
    assert (list(dub.paces.values()), dub.faults) == ([1, 1], [])


def test_an_engine_that_cannot_foresee_says_only_a_long_line_again():
    engine = Taught()
    dub, _ = dubbed((0, 1, words(2)), (1, 3, words(8)), (3, 4, "No."), engine=engine)
    assert ([chunk.cues.rate for chunk in engine.made], dub.faults) == ([1, 1, 1.35, 1], [])


def test_a_second_run_takes_everything_from_the_store():
    cues, engine = [(0, 1, "Go on and on"), (1, 2, "and on."), (2, 3, words(3))], Humming()
    engine.predict_timings = None
    first, second = dubbed(*cues, store=Store())[1], dubbed(*cues, engine=engine, store=Store())[1]
    assert np.array_equal(first, second) and not engine.made


def test_hours_of_silence_take_no_memory():
    script = pronounce(script_of((1, 7200, "Go on"), (7200, 7201, "and on."), (36000, 36001, "No.")))
    tracemalloc.start()
    length = sum(len(piece.samples) for piece in Dub(script, Scheduler(Humming(), ALONE, 1.0)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (length, peak < 50e6) == (36001 * RATE, True)


def test_absurd_times_are_refused():
    with pytest.raises(InputError, match="line 4, column 1: this cue is past the limit of 24 hours"):
        dubbed((0, 1, "Yes."), (359999, 360000, "No."))
    (chapter,) = (script := pronounce(script_of((0, 1, "Yes."), (2, 3, "No.")))).chapters
    backwards = replace(script, chapters=(replace(chapter, paragraphs=chapter.paragraphs[::-1]),))
    with pytest.raises(InputError, match="out of order"):
        Dub(backwards, Scheduler(Humming(), ALONE, 1.0))


def test_a_marked_rate_counts_towards_the_limit():
    dub, _ = dubbed((0, 1, f"[{words(10)}]{{rate=1.25}}"), (1, 2, "No."))
    assert dub.timings.sentences[0].end == pytest.approx(10 * WORD / FASTEST, abs=0.01)


def test_kokoro_starts_each_cue_on_time_in_the_sound(narrator):
    cues = [
        (0.0, 1.0, "Nobody told me that the train had left."),
        (1.8, 3.0, "We walked along the"),
        (4.0, 5.0, "river in the dark."),
        (6.5, 7.5, "他们都回家了。"),
    ]
    dub = narrator.stream(script_of(*cues))
    samples, rate = np.concatenate([piece.samples for piece in dub]), dub.sample_rate
    sounding = np.flatnonzero(np.abs(samples) > 0.01) / rate
    for start, _, _ in cues:
        first = sounding[np.searchsorted(sounding, start - 0.2 if start > 2 else start - 0.03)]
        assert first == pytest.approx(start, abs=0.05)
    assert [pace > 1 for pace in dub.paces.values()] == [True, False, False, False]
    assert (len(dub.timings.sentences), dub.faults) == (3, [])


def test_the_command_dubs_with_a_cast_and_names_a_line_that_is_too_long(narrator, command, tmp_path):
    film, timings = tmp_path / "film.srt", tmp_path / "film.json"
    film.write_text(
        srt((1, 1.4, "ANN: This is far too much to say."), (1.4, 2, "BOB: No."), (40, 41, "Yes."))
    )
    status, _, errors = command(
        "speak", film, "-o", tmp_path / "a.flac", "--timings", timings, "--cast", "ann=reed"
    )
    assert status == 0 and "film.srt, line 2, column 6: this line runs" in errors
    written = json.loads(timings.read_text("utf-8"))
    assert [each["start"] for each in written["sentences"]] == pytest.approx([1, 1.4, 40], abs=0.005)
    assert written["duration"] == pytest.approx(41, abs=0.1)


def test_dialogue_reaches_the_narrator():
    (sentence,) = tenuto.Narrator(dialogue="reed").read("“Go,” she said.").sentences()
    assert [unit.mark.voice for unit in sentence.units] == ["reed", None, None]


@pytest.mark.parametrize(("voice", "said"), [(None, "你好。"), ("pipa", "你好。"), ("reed", "Hello.")])
def test_the_voice_picks_the_language_of_bilingual_subtitles(voice, said):
    script = tenuto.Narrator(voice).read(script_of((0, 1, "你好。\nHello.")))
    assert [sentence.text for sentence in script.sentences()] == [said]
