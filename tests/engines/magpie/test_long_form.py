"""The whole engine on a toy that is trained here: it says each letter as a tone, for two or three frames."""

from dataclasses import replace
from itertools import groupby, pairwise
from textwrap import wrap

import numpy as np
import pytest
import torch

from tenuto.engines import SynthesisConfig
from tenuto.engines.info import VoiceInfo
from tenuto.engines.magpie.config import Config, Decoding, Stack
from tenuto.engines.magpie.decode_step import Stepper, StepRules
from tenuto.engines.magpie.engine import Magpie
from tenuto.engines.magpie.generation import STATIC_ROWS, Ending, decode
from tenuto.engines.magpie.network import Batch, Example, Network
from tenuto.engines.magpie.protocols import Tokens
from tenuto.engines.retries import Try, best_tries
from tenuto.errors import InputError
from tenuto.narration.engine import ALONE, HARD_MASK, Chunk, Continuity, Prior
from tenuto.script import Place, Unit

LETTERS, EOS, FRAME, CPU = 12, 12, 600, torch.device("cpu")
CONFIG = Config(
    tokens=LETTERS + 1,
    encoder=Stack(1, 32, 64, 2, kernel=3, causal=False, positions=40),
    decoder=Stack(2, 32, 64, 2, positions=80),
    local=Stack(1, 32, 32, 2, positions=3),
    cross_heads=1,
    cross_width=32,
    codebooks=3,  # the letter, the frames that it has left, and noise
    codebook_size=LETTERS,
    stacking=1,
    voices=("one", "two"),
    voice_steps=1,
    decoding=Decoding(guidance=1, history=3, reach=3, stall_seconds=0.1, tail_seconds=0.1, temperature=0.3),
    unconditional_share=0.0,
)
TEXTS = ["abc def", "kj", "gh ij ab", "l", "cafe bi"]
# Rounding makes each CPU train a different toy, and any of them slips now and then. So it is judged by a rate.
RATE = 0.97


class Letters:
    alphabet = ""

    def tokenise(self, chunk):
        ids = [ord(letter) - ord("a") for unit in chunk.units for letter in unit.text]
        ends = np.cumsum([len(unit.text) for unit in chunk.units]).tolist()
        spans = tuple(zip([0, *ends], ends, strict=False))
        return Tokens((*ids, EOS), spans, (*[True] * len(ids), False))


class Tones:
    sample_rate, frame = 24000, FRAME

    def decode(self, codes, voice, seed):
        return np.sin(np.cumsum(np.repeat(0.1 + 0.02 * codes[:, 0], FRAME))).astype(np.float32)

    def count_errors(self, codes, tokens):
        return 0


def example(rng):
    letters = rng.permutation(LETTERS)
    history = [*letters[: rng.integers(1, 3)], EOS] if rng.random() < 0.5 else []
    said = letters[3 : rng.integers(4, 11)]
    frames = [
        (letter, left, rng.integers(LETTERS), place)
        for place, letter in enumerate(said, len(history))
        for left in reversed(range(2 + letter % 2))
    ]
    frames = torch.tensor(frames)
    return Example(torch.tensor([*history, *said, EOS]), frames[:, :3], int(rng.integers(2)), frames[:, 3])


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    made, rng = Network(CONFIG), np.random.default_rng(0)
    optimiser = torch.optim.Adam(made.parameters(), 6e-3)
    for step in range(300):
        optimiser.param_groups[0]["lr"] = 8e-3 * min(1, (step + 1) / 20, (300 - step) / 100)
        optimiser.zero_grad()
        made(Batch.of([example(rng) for _ in range(16)], CONFIG)).total.backward()
        torch.nn.utils.clip_grad_norm_(made.parameters(), 1)
        optimiser.step()
    return made.eval()


def engine_of(network, continuity=None, seed=0, voice=None, codec=None, **decoding):
    magpie = Magpie(network, Letters(), codec or Tones(), CPU)
    magpie.decoding = replace(magpie.decoding, **decoding)
    return magpie.engine(
        SynthesisConfig(voice and VoiceInfo(voice, ""), continuity=continuity or Continuity(), seed=seed)
    )


def planned(engine, texts=TEXTS):
    plans, state = [], None
    for text in texts:
        plan, state = engine.plan(Chunk(tuple(Unit(w, 0, Place(1, 1), w, w) for w in text.split())), state)
        plans.append(plan)
    return plans


def random_texts(seed, count=50):
    """Of one to seven letters, like the toy's lessons, in words of three."""
    rng = np.random.default_rng(seed)
    letters = ("".join(rng.permutation([*"abcdefghijkl"])[: rng.integers(1, 8)]) for _ in range(count))
    return [" ".join(wrap(each, 3)) for each in letters]


def heard(made):
    return "".join(chr(ord("a") + letter) for letter, _ in groupby(made.codes[:, 0]))


def with_end_bias(network, bias):
    biased = Network(CONFIG).eval()
    biased.load_state_dict(network.state_dict())
    for head in (biased.final_proj, *biased.local_transformer_out_projections):
        head.bias.data.view(-1, CONFIG.classes)[:, CONFIG.eos] += bias
    return biased


@pytest.mark.parametrize(
    ("continuity", "least"),
    [
        (Continuity(), RATE),
        (Continuity(history=0), RATE),
        (Continuity(prior=HARD_MASK), RATE),
        (ALONE, 0.9),  # nothing keeps it from ending early
    ],
)
def test_chunks_are_said_once_and_whole(network, continuity, least):
    right = []
    for seed in range(4):
        engine, texts = engine_of(network, continuity, seed), random_texts(seed)
        for text, each in zip(texts, engine.decode(planned(engine, texts)), strict=True):
            right.append((heard(each.made), each.fault) == (text.replace(" ", ""), None))
    assert np.mean(right) >= least


@pytest.mark.parametrize("prior", [Prior(), HARD_MASK])
def test_the_history_is_never_attended(network, prior):
    engine = engine_of(network, Continuity(prior=prior))
    plans = planned(engine)[1:]
    for plan, each in zip(plans, engine.decode(plans), strict=True):
        assert plan.prompt.first and not each.made.attention[:, : plan.prompt.first].any()


def test_timings_come_from_the_attention(network):
    engine, texts, right = engine_of(network), random_texts(0, 200), []
    for text, take in zip(texts, engine.synthesize(planned(engine, texts)), strict=True):
        edges = np.cumsum([0, *(sum(2 + (ord(letter) - ord("a")) % 2 for letter in w) for w in text.split())])
        right.append(np.allclose(np.array(take.spans) / FRAME, [*pairwise(edges)], rtol=0, atol=0.01))
    assert np.mean(right) >= RATE


def test_each_part_of_the_state_is_switched_alone(network):
    def prompts(**parts):
        return [plan.prompt for plan in planned(engine_of(network, Continuity(**parts)), ["abcd", "efg"])]

    (first, whole), alone = prompts(), prompts(history=0)[1]
    apart, afresh = prompts(joint=False)[1], prompts(states=False)[1]
    assert [each.first for each in (whole, alone, apart, afresh)] == [3, 0, 3, 3]
    assert torch.equal(whole.states[:3], first.states[-3:]) and torch.equal(
        apart.states[:3], first.states[-3:]
    )
    assert torch.equal(apart.states[3:], alone.states) and torch.equal(afresh.states[3:], whole.states[3:])
    assert not torch.allclose(whole.states[3:], alone.states, atol=0.01)
    assert not torch.allclose(afresh.states[:3], whole.states[:3], atol=0.01)


def test_a_take_depends_on_its_seed_and_two_chunks_before_it_and_not_on_its_batch(network):
    def codes(texts, seed=0, batch=slice(None), **decoding):
        engine = engine_of(network, seed=seed, **decoding)
        return engine.decode(planned(engine, texts)[batch])[-1].made.codes.tolist()

    assert codes(TEXTS) == codes(TEXTS, batch=slice(-1, None)) == codes(["fed", *TEXTS[-3:]])
    assert codes(TEXTS, guidance=1.2) == codes(TEXTS, batch=slice(-1, None), guidance=1.2)
    assert codes(TEXTS) != codes(TEXTS, seed=1)


def test_the_fixed_shapes_of_a_cuda_graph_change_nothing(network):
    engine = engine_of(network, guidance=1.2)
    given = engine.magpie.weights, [plan.prompt for plan in planned(engine)], range(5)
    rules = StepRules(engine.decoding, Prior(), 0.025)
    for fixed, shrinking in zip(decode(*given, rules, True), decode(*given, rules, False), strict=True):
        assert (fixed.codes.tolist(), fixed.ending) == (shrinking.codes.tolist(), shrinking.ending)
        np.testing.assert_allclose(fixed.attention, shrinking.attention, atol=1e-4)


def test_fixed_shapes_do_not_follow_the_number_of_chunks(network, monkeypatch):
    engine, rows = engine_of(network, guidance=1.2), []
    weights, prompts = engine.magpie.weights, [plan.prompt for plan in planned(engine)]
    rules = StepRules(engine.decoding, Prior(), 0.025)
    monkeypatch.setattr(
        "tenuto.engines.magpie.generation.Stepper",
        lambda *given: rows.append(len(given[1])) or Stepper(*given),
    )
    among = decode(weights, prompts, range(5), rules, True)[3]
    (alone,) = decode(weights, prompts[3:4], [3], rules, True)
    assert rows == [STATIC_ROWS, STATIC_ROWS]
    assert np.array_equal(alone.codes, among.codes)
    assert np.array_equal(alone.attention, among.attention)


def test_a_model_that_wants_to_stop_is_held_to_its_text(network):
    eager = with_end_bias(network, 50)
    engine, texts = engine_of(eager), random_texts(0, 200)
    said = [heard(each.made) for each in engine.decode(planned(engine, texts))]
    assert np.mean(np.array(said) == [text.replace(" ", "") for text in texts]) >= RATE
    unguided = engine_of(eager, ALONE)
    assert unguided.synthesize(planned(unguided))[0].fault == "it ended before its text did"


def test_a_model_that_never_stops_is_stopped_and_reported(network):
    engine = engine_of(with_end_bias(network, -50))
    best = engine.decode(planned(engine))[0]
    assert best.made.ending is Ending.FORCED and best.fault and len(best.made.codes) < 30


def test_the_frame_cap_is_reported(network):
    engine = engine_of(network, most_frames=8)
    assert [take.fault for take in engine.synthesize(planned(engine)[:2])] == [
        "it reached the model's longest take",
        None,
    ]


def test_a_take_that_the_codec_doubts_is_made_again(network):
    seen = []

    class Doubting(Tones):
        def count_errors(self, codes, tokens):
            seen.append(codes.tolist())
            return len(seen) < 2

    engine = engine_of(network, codec=Doubting())
    (best,) = engine.decode(planned(engine)[:1])
    assert best.fault is None and best.made.codes.tolist() == seen[1] != seen[0]


def test_only_bad_takes_are_tried_again_and_the_least_bad_is_kept():
    badness, rounds = {"good": [0], "late": [2, 0], "bad": [3, 1, 2]}, []

    def attempt(plans, seeds):
        rounds.append(plans)
        amounts = [badness[plan].pop(0) for plan in plans]
        return [Try(amount, "wrong" if amount else None, amount) for amount in amounts]

    best = best_tries(list(badness), [1, 2, 3], attempt)
    assert [(each.made, each.fault) for each in best] == [(0, None), (0, None), (1, "wrong")]
    assert rounds == [["good", "late", "bad"], ["late", "bad"], ["bad"]]


def test_an_unknown_voice_is_refused(network):
    with pytest.raises(InputError, match="no voice 'three'; use one, two"):
        engine_of(network, voice="three")


def test_dropped_conditioning_is_the_unconditional_row():
    made, rng = Network(replace(CONFIG, unconditional_share=1.0)), np.random.default_rng(0)
    one = example(rng)
    other = one._replace(tokens=one.tokens.flip(0), voice=1 - one.voice)
    assert made(Batch.of([one], CONFIG)).total == made(Batch.of([other], CONFIG)).total
    assert made.eval()(Batch.of([one], CONFIG)).total != made(Batch.of([other], CONFIG)).total
