"""The parts of alignment that need no model."""

from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.analysis import textgrid
from tenuto.analysis.aligners.fusion import fuse
from tenuto.analysis.aligners.transcript_check import check
from tenuto.analysis.aligners.viterbi import best_spans
from tenuto.analysis.silences import join_neighbours, silences, snap_to_silences
from tenuto.analysis.values import RATE, Alignment, Rejected
from tenuto.errors import InputError


def units(text):
    return [unit for sentence in tenuto.Narrator().read(text).sentences() for unit in sentence.units]


def opinion(boundary, confidence):
    return Alignment(np.array([[0, boundary], [boundary, 1]]), np.full(2, confidence))


def test_fusion_leans_to_the_surer_aligner():
    fused = fuse(opinion(0.4, 0.9), opinion(0.5, 0.3), units("go home"))
    assert fused.times == pytest.approx(opinion(0.425, 1).times, abs=1e-4)


def test_more_than_150_ms_at_one_boundary_rejects_the_clip():
    assert fuse(opinion(0.4, 1), opinion(0.55, 1), units("go home")).times[0, 1] == pytest.approx(0.475)
    with pytest.raises(Rejected, match='160 ms at the end of "go"'):
        fuse(opinion(0.4, 1), opinion(0.56, 1), units("go home"))


@given(st.lists(st.booleans(), min_size=1, max_size=4), st.integers(4, 6), st.integers(0, 99))
def test_the_best_path_is_the_best_of_all(optional, frames, seed):
    scores = np.random.default_rng(seed).normal(size=(len(optional), frames))

    def total(spans):
        allowed = all(may or end > start for may, (start, end) in zip(optional, spans, strict=True))
        return (
            sum(row[slice(*span)].sum() for row, span in zip(scores, spans, strict=True)) if allowed else -99
        )

    cuts = combinations_with_replacement(range(frames + 1), len(optional) - 1)
    best = max(total(list(pairwise([0, *each, frames]))) for each in cuts)
    assert total(best_spans(scores, optional)) == pytest.approx(best)


@given(st.lists(st.tuples(st.floats(0, 9), st.floats(0, 9)), min_size=1, max_size=9))
def test_joined_units_have_length_and_never_overlap(times):
    result = join_neighbours(np.array(times))
    assert (np.diff(result) > 0).all()
    assert (np.diff(result.ravel()) >= 0).all()


@pytest.mark.parametrize("noise", [0, 0.01])
def test_edges_move_onto_silences_in_spite_of_rumble_a_click_and_noise(noise):
    time = np.arange(3 * RATE) / RATE
    loud = (abs(time - 0.75) < 0.25) | (abs(time - 1.9) < 0.4)
    samples = 0.5 * loud * np.sin(2 * np.pi * 400 * time) + 0.03 * np.sin(2 * np.pi * 25 * time)
    samples += np.random.default_rng(0).normal(0, noise, len(time))
    samples[round(1.25 * RATE)] = 0.9
    times = snap_to_silences(np.array([[0.1, 1.55], [1.55, 1.9], [1.95, 2.22]]), silences(samples))
    assert times == pytest.approx(np.array([[0.5, 1], [1.5, 1.925], [1.925, 2.3]]), abs=0.011)


def test_a_breath_that_touches_a_word_is_part_of_the_pause():
    time = np.arange(3 * RATE) / RATE
    words, breath = (abs(time - 0.75) < 0.25) | (abs(time - 2.25) < 0.25), abs(time - 1.15) < 0.15
    samples = 0.5 * (words + breath * 10 ** (-37 / 20)) * np.sin(2 * np.pi * 400 * time)
    assert silences(samples)[1] == pytest.approx([1, 2], abs=0.011)


def test_a_word_that_was_put_in_a_pause_moves_to_the_words_after_it():
    times = snap_to_silences(
        np.array([[0.5, 1], [1, 1.3], [1.3, 2]]), np.array([[0, 0.5], [1, 1.4], [2, 2.5]])
    )
    assert times[:2].ravel()[:3] == pytest.approx([0.5, 1, 1.4])


def test_the_check_compares_sounds_and_not_spellings():
    check(units("The knight ate 2 pears."), units("the night eight two pairs"), "en")
    check(units("他说银行有3个。"), units("她說銀航有三個"), "zh")
    with pytest.raises(Rejected, match='lacks "yellow plastic"'):
        check(
            units("She found a big bucket under the stairs"),
            units("She found a big yellow plastic bucket under the stairs"),
            "en",
        )


def test_a_written_grid_is_read_back(tmp_path):
    words = [(0.1, 0.4, 'say "so"'), (0.6, 0.9, "好")]
    textgrid.write(tmp_path / "a", {"phones": [(0.1, 0.1, "x")], "words": [(0, 0.1, "sil"), *words]}, 1)
    assert textgrid.read(tmp_path / "a") == words
    (tmp_path / "b").write_text((tmp_path / "a").read_text("utf-8"), "utf-16")  # as Praat saves Chinese
    assert textgrid.read(tmp_path / "b") == words


@pytest.mark.parametrize(
    "content", [b"", b"words", b"[1]", b"\xff\x00\x81", b'File type = "ooTextFile"\nitem [1]']
)
def test_what_is_not_a_grid_is_refused(tmp_path, content):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match="bad"):
        textgrid.read(tmp_path / "bad")


@pytest.mark.parametrize(
    ("text", "labels", "times"),
    [
        ("Pay $5 now.", "pay five dollars now", [[0, 1], [1, 3], [3, 4]]),
        ("Pay $5 now.", "Pay $5 now.", [[0, 1], [1, 2], [2, 3]]),
        ("你好吗？", "你好 吗", [[0, 0.5], [0.5, 1], [1, 2]]),
    ],
)
def test_a_grid_is_mapped_to_our_units(text, labels, times):
    intervals = [(index, index + 1, label) for index, label in enumerate(labels.split())]
    assert textgrid.alignment(intervals, units(text)).times.tolist() == times
    with pytest.raises(Rejected, match="not those of the text"):
        textgrid.alignment(intervals, units("Something else"))
