import dataclasses
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.analysis.prosody.labels import Spread, Thresholds, label
from tenuto.analysis.prosody.measurements import MeasuredUnit, Measurements
from tenuto.analysis.values import Rejected
from tenuto.marks import markers


def unit(text, pitch=0.0, volume=0.0, length=1.0, pause=0.0, plain_pause=0.0):
    return MeasuredUnit(text, 0.0, 0.3, 200.0, -20.0, pause, plain_pause, pitch, volume, length, length)


def clip(*units, rate=1.0):
    return Measurements(units, "viola", rate)


def units_of(text, **options):
    script = tenuto.Narrator().read(tenuto.parse(text, **options))
    return [each for sentence in script.sentences() for each in sentence.units]


def thresholds_of(*clips):
    spread = Spread()
    for each in clips:
        spread.add(each)
    return spread.thresholds()


def test_each_departure_past_its_threshold_gets_its_marker():
    measured = clip(
        unit("I", pitch=None, volume=-6),
        unit("never", pitch=3, volume=6, length=1.6, pause=0.65),
        unit("said", pitch=1, volume=2, length=1.1, pause=0.2),
        unit("that", pitch=-3, length=0.7),
        rate=0.83,
    )
    labels = label("“I never said that.”", measured, Thresholds())
    assert (labels.marked, labels.rate) == ("“↓I ↗↑never→‥ said ↘that←.”", "slow")
    assert labels.symbols == ("↓", "↗↑→‥", "", "↘←")


@pytest.mark.parametrize(
    ("pause", "plain", "symbol"),
    [
        (0.29, 0, ""),
        (0.3, 0, "‚"),
        (0.9, 0, "▪"),
        (4, 0, "◦"),
        (0.5, 0.45, ""),  # the plain reading stops here too
        (0.65, 0.45, "‥"),
        (0.4, 0.8, "‚"),  # it stops for longer
        (1.49, 1.7, ""),  # its 1.7 s is nearer than the marker's 1.25 s
    ],
)
def test_a_pause_is_marked_unless_the_plain_reading_makes_it(pause, plain, symbol):
    measured = clip(unit("Yes", pause=pause, plain_pause=plain), unit("No"))
    assert label("Yes. No.", measured, Thresholds()).symbols == (symbol, "")


TEXTS = [
    "Dr. O’Neil paid $5 million (or 3.5%) for well-known “art” & more—twice.",
    "他说：“GPT-4要¥12.50，不贵。”我们就买了3个。",
    "Go A→B, then ‚back‘ and\nup ↑.\n\nA new paragraph.",
]
DEPARTURES = st.tuples(
    *(
        st.sampled_from(values)
        for values in ([0, 3, -3], [0, 6, -6], [1, 1.6, 0.7], [0, 0.4, 0.65, 0.9, 1.25])
    )
)


@given(st.sampled_from(TEXTS), st.data())
def test_marked_text_reads_back_as_those_markers_on_those_units(text, data):
    plain = units_of(text)
    labels = label(text, clip(*(unit(each.text, *data.draw(DEPARTURES)) for each in plain)), Thresholds())
    again = [(each.text, markers.nearest(each.mark)) for each in units_of(labels.marked, markers=True)]
    assert again == [(each.text, symbols) for each, symbols in zip(plain, labels.symbols, strict=True)]


def test_a_text_without_the_measured_words_is_rejected():
    with pytest.raises(Rejected, match="'no' was measured"):
        label("Yes.", clip(unit("no")), Thresholds())


def test_thresholds_rise_with_a_lively_corpus_and_not_with_a_heavily_marked_one():
    chance = random.Random(0)
    lively = clip(
        *(
            unit("a", chance.gauss(0, 2), chance.gauss(0, 3), chance.lognormvariate(0, 0.2))
            for _ in range(999)
        )
    )
    symbols = label("a " * 999, lively, thresholds_of(lively)).symbols
    assert 0.02 < sum(map(bool, symbols)) / 999 < 0.1
    marked = clip(*[unit("a", 3, 6, 1.6), unit("a", 0.2, 0.5, 1.02), unit("a", -0.2, -0.5, 0.98)] * 9)
    assert thresholds_of(marked) == thresholds_of() == Thresholds()
    assert thresholds_of(marked, lively) == thresholds_of(lively, marked)


def test_measurements_survive_json():
    measured = clip(unit("好", pitch=None), unit("啊", 1.5), rate=1.1)
    assert Measurements.from_json(json.loads(json.dumps(dataclasses.asdict(measured)))) == measured
