import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tenuto.engines.magpie import alignment
from tenuto.engines.magpie.generation import Decoded, Ending
from tenuto.engines.magpie.prior import Cursor, Pace
from tenuto.errors import InputError
from tenuto.narration.engine import HARD_MASK, Prior

USUAL = Prior()


def cursor(prior=USUAL, first=0, count=12):
    voiced = torch.arange(count)[None] < count - 2
    return Cursor(prior, Pace(reach=3, stall=2), voiced, torch.tensor([first]), torch.tensor([count]))


def peaked(places, count=12):
    return (np.eye(count)[list(places)] * 0.99 + 0.01 / count).astype(np.float32)


def walk(made, places, count=12):
    walked = []
    for row in torch.tensor(peaked(places, count)):
        made.advance(row[None])
        walked.append(int(made.position))
    return walked


@pytest.mark.parametrize(
    ("prior", "wanted"),
    [
        (Prior(), [0, 0, 0, 0, 1, 0.8, 0.2, 0.1]),
        (Prior(epsilon=0.5, strength=2), [0, 0, 0, 0, 1, 0.64, 0.04, 0.25]),
        (HARD_MASK, [0, 0, 0, 0, 1, 1, 1, 0]),
    ],
)
def test_the_prior_opens_with_its_peak_just_after_the_history(prior, wanted):
    assert cursor(prior, first=4, count=8).log_prior().exp()[0].tolist() == pytest.approx(wanted)


def test_the_prior_is_soft_on_the_chunk_and_hides_the_history():
    made = cursor(first=2)
    walk(made, [2, 4, 5])
    wanted = [0, 0, 0.1, 0.1, 0.2, 0.8, 1, 0.8, 0.2, 0.1, 0.1, 0.1]
    assert made.log_prior().exp()[0].tolist() == pytest.approx(wanted)


@pytest.mark.parametrize("prior", [USUAL, HARD_MASK])
def test_only_a_short_text_has_a_flat_prior_and_its_history_stays_hidden(prior):
    voiced, first, count = torch.ones(2, 8, dtype=torch.bool), torch.tensor([2, 1]), torch.tensor([8, 8])
    short, long = Cursor(prior, Pace(3, 2, short=6), voiced, first, count).log_prior().exp().tolist()
    assert short == [0, 0, 1, 1, 1, 1, 1, 1]
    assert long[-1] == pytest.approx(prior.epsilon)


def test_a_leap_ahead_hides_the_text_out_of_reach_for_a_while_and_one_back_does_not():
    made, seen = cursor(), []
    for place in [1, 9, 2, 3, 5, 0]:
        walk(made, [place])
        seen.append(int(made.log_prior().isfinite().sum()))
    assert seen == [12, 5, 6, 12, 12, 12]


@pytest.mark.parametrize(
    "values", [{"epsilon": -1}, {"strength": 0}, {"weights": (1, 1)}, {"epsilon": np.nan}]
)
def test_an_impossible_prior_is_refused(values):
    with pytest.raises(InputError):
        Prior(**values)


def test_the_position_follows_attention_but_not_to_a_distant_token():
    assert walk(cursor(), [0, 2, 11, 3, 0, 5]) == [0, 2, 2, 3, 3, 5]


def test_a_sink_is_left():
    made = cursor()
    assert walk(made, [1] * 7) == [1, 1, 2, 2, 2, 3, 3]
    assert int(made.stalls) == 2


@given(st.integers(0, 11), st.lists(st.integers(0, 11), min_size=1, max_size=6))
def test_whatever_is_attended_the_position_stays_in_the_chunk_and_reaches_its_end(first, places):
    made = cursor(HARD_MASK, first)
    assert all(first <= place < 12 for place in walk(made, (places * 40)[:40]))
    assert made.finished and made.log_prior().isfinite().any()


@pytest.mark.parametrize(
    ("places", "ending", "causes"),
    [
        ([*range(5, 30)], Ending.OWN, []),
        ([*range(5, 30, 2)], Ending.OWN, []),
        ([*range(5, 15), 0, 0, 0, *range(15, 30)], Ending.OWN, []),
        ([*range(5, 20)], Ending.OWN, ["it ended before its text did"]),
        ([*range(5, 10), *range(18, 30)], Ending.OWN, ["words were skipped"]),
        ([*range(5, 30), *range(20, 30)], Ending.OWN, ["words were repeated"]),
        ([*range(30)], Ending.OWN, ["words were repeated"]),
        ([*range(5, 20)], Ending.CAPPED, ["it reached the model's longest take"]),
        ([*range(5, 30), 29, 29], Ending.FORCED, ["it went on after its text"]),
    ],
)
def test_faults_are_read_from_the_attention(places, ending, causes):
    made = Decoded(np.zeros((len(places), 1), int), peaked(places, 30), ending, 0)
    assert list(alignment.faults(made, [True] * 28 + [False] * 2, 5, 4)) == causes


def test_a_take_ends_where_its_last_word_does_and_loses_what_follows():
    samples = np.zeros(48000, np.float32)
    for start, end in ((2400, 12000), (18000, 27000), (36000, 48000)):  # two words, and babble
        samples[start:end] = 0.5
    take = alignment.take(samples, np.array([[4000, 13000], [17000, 24000]]), 24000, None)
    assert (np.array(take.spans) + 2400 - take.spans[0][0]).tolist() == [[2400, 12000], [18000, 27000]]
    assert len(take.samples) < 30000 and take.samples[0] == 0 and abs(take.samples[-1]) < 1e-6


def test_a_closure_in_the_last_word_does_not_cut_it_short():
    samples = np.repeat(np.float32([0.5, 0.5, 0, 0.5, 0, 0, 0]), 3000)
    assert alignment.take(samples, np.array([[0, 5000]]), 24000, None).spans == ((0, 12000),)


@given(st.lists(st.integers(0, 11), min_size=1, max_size=20), st.integers(0, 5), st.integers(0, 9))
def test_any_attention_gives_each_unit_a_span_in_order(places, first, seed):
    edges = alignment.token_edges(alignment.path(peaked(places), first), first, 12) * 600
    samples = np.repeat(np.random.default_rng(seed).integers(2, size=len(places) - 1), 600).astype(np.float32)
    take = alignment.take(samples, np.stack([edges[:-2], edges[1:-1]], 1), 24000, None)
    assert len(take.spans) == 11 - first and all(start < end for start, end in take.spans)
    times = [0, *np.ravel(take.spans), len(take.samples)]
    assert times == sorted(times)
