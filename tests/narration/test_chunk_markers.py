"""Marks on an engine that has learned markers, or none."""

from types import SimpleNamespace

import pytest

import tenuto
from tenuto.language import pronounce
from tenuto.marks.markers import ALPHABET, RATES
from tenuto.narration.chunk_markers import check_markers
from tenuto.narration.chunks import steps
from tenuto.script import Mark


def cue(text, alphabet=ALPHABET, rate=1.0, rates=RATES):
    (step,) = steps(pronounce(tenuto.parse(text, markers=True)), 400)
    engine = SimpleNamespace(trained_markers=alphabet, rates=rates, check=lambda chunk: None)
    step = check_markers(step, engine, rate, "story")
    return step.cues, [unit.mark for unit in step.units]


@pytest.mark.parametrize(
    ("mark", "symbols"),
    [
        ("pitch=+7st", "↗"),
        ("pitch=-1st volume=-9dB", "↘↓"),
        ("length=1.2 pause=700ms", "→‥"),
        ("rate=1.5", "←"),
        ("emphasis", "↗↑→"),
        ("contour=fall", "↘"),
        ("pause=1s", "◦"),
    ],
)
def test_a_span_becomes_the_nearest_marker_and_is_not_applied_twice(mark, symbols):
    cues, left = cue(f"I [never]{{{mark}}} went.")
    assert (cues.symbols, cues.rate, left) == (("", symbols, ""), 1.0, [Mark()] * 3)


def test_markers_come_back_as_themselves():
    cues, _ = cue("very slow<|endofprompt|>↗↓One← two‚ ↘↑three→▪ four.")
    assert (cues.rate, cues.symbols) == (0.7, ("↗↓←", "‚", "↘↑→▪", ""))


def test_the_rate_option_and_a_whole_sentences_rate_make_one_prompt():
    assert cue("[Go on now]{rate=1.15}.", rate=1.15)[0].rate == 1.35


@pytest.mark.parametrize(("pause", "alphabet"), [(0.1, ALPHABET), (4.0, ALPHABET), (0.4, "")])
def test_the_loop_makes_a_pause_that_has_no_marker(pause, alphabet):
    cues, left = cue(f"Wait[]{{pause={pause}s}} here.", alphabet)
    assert (cues.symbols, left[0].pause) == (("", ""), pause)


@pytest.mark.parametrize(("mark", "alphabet"), [("volume=+3dB", ""), ("rate=0.7", ""), ("pitch=-2st", "↗")])
def test_an_untaught_marker_is_refused_with_its_place(mark, alphabet):
    with pytest.raises(tenuto.InputError, match=r"story, line 1, column 4: .* not taught .*'never'"):
        cue(f"I [never]{{{mark}}} went.", alphabet)


@pytest.mark.parametrize(
    ("text", "rate", "rates", "cause"),
    [
        ("Go on.", 1.02, (), "not taught rates"),
        ("[Go on.]{rate=0.85}", 1, (), "not taught the marker"),
        ("Go on.", 1.2, (0.85,), "--rate: .* 'fast'"),
        ("[Go on.]{rate=0.85}", 0.85, (0.85,), "story, line 1, column 2: .* 'very slow'"),
    ],
)
def test_an_untaught_rate_is_refused(text, rate, rates, cause):
    with pytest.raises(tenuto.InputError, match=cause):
        cue(text, "", rate, rates)


def test_rates_can_be_taught_without_markers():
    assert cue("[Go on.]{rate=0.85}", "", rates=(0.85, 1.0))[0].rate == 0.85
