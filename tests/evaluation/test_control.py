import json
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import tenuto
from tenuto.analysis.aligners.sphinx import Sphinx
from tenuto.engines.kokoro.engine import KokoroEngine
from tenuto.evaluation import control_report, control_takes
from tenuto.evaluation.control import KINDS, ControlEvaluator, Findings, Trial
from tenuto.evaluation.control_effects import Observation, relative

TEXT = "Seven young men ran down narrow lanes."


def summary(command, tmp_path, *arguments):
    (tmp_path / "a.txt").write_text(TEXT)
    status, out, _ = command("eval", "control", tmp_path / "a.txt", "-o", tmp_path, *arguments)
    assert status == 0
    assert "<audio" in (tmp_path / "control.html").read_text("utf-8")
    return json.loads((tmp_path / "control.json").read_bytes())["summary"], out


def test_marks_and_rates_measure_as_they_were_asked(command, narrator, tmp_path):
    rows, out = summary(command, tmp_path)
    within = {"pitch": 1, "volume": 1.5, "length": 15, "pause": 40, "rate": 4}
    asked = [row for row in rows if row["asked"] is not None]
    assert {row["kind"] for row in asked} == set(within)
    for row in asked:
        assert row["measured"] == pytest.approx(row["asked"], abs=within[row["kind"]]), row
    assert "Timings in English" in out


def test_a_model_without_markers_is_reported_as_refusing_them(command, narrator, monkeypatch, tmp_path):
    class Untaught(KokoroEngine):
        rates = ()

        def check(self, chunk):
            pass

    monkeypatch.setattr("tenuto.engines.kokoro.engine.KokoroEngine", partial(Untaught, trained_markers=""))
    rows, out = summary(command, tmp_path)
    assert {row["mark"] for row in rows if not row["tried"]} == {*"↗↘↑↓→←", "rate"}
    assert [row["details"]["in_band"] for row in rows if row["mark"] in "‚‥▪◦"] == [1, 1, 1, 1]
    assert [row["count"] for row in rows if row["mark"] == "none"] == [1, 1, 1, 1]
    assert (out.count("refused"), out.count("inserted, not learned")) == (10, 4)


def test_a_marker_is_told_from_a_change_in_the_whole_take(narrator):
    aligner = Sphinx()
    plain = Observation(narrator.speak(TEXT), aligner)
    text = "[Seven [young]{pitch=+3st} men [ran]{length=1.6} down [narrow]{volume=-6dB} lanes.]{pitch=+2st rate=0.8}"
    speech = narrator.speak(text)
    marked = Observation(replace(speech, samples=speech.samples / 2), aligner)

    def effect(kind, at):
        return relative(kind, at, {1, 3, 5}, plain, marked)

    assert (effect("pitch", 1), effect("pitch", 3)) == pytest.approx((3, 0), abs=0.8)
    assert (effect("volume", 5), effect("volume", 2)) == pytest.approx((-6, 0), abs=1.5)
    assert (effect("length", 3), effect("length", 5)) == pytest.approx((1.6, 1), abs=0.25)


def test_an_engine_that_ignores_markers_scores_nothing(narrator, monkeypatch):
    evaluator, plain = ControlEvaluator(), narrator.speak(TEXT)
    heard = Observation(plain, Sphinx())
    monkeypatch.setattr(
        ControlEvaluator, "_hear", lambda self, narrator, sentence, takes: [heard] * len(takes)
    )
    evaluator.ask_markers(plain.timings.sentences[0].sentence)
    rows = control_report.rows(evaluator.findings, True)
    assert len(rows) == 19
    assert all(row.measured == 0 for row in rows if row.kind != "pause")
    assert not any(row.details.get("in_band") for row in rows)


def test_noise_in_lengths_averages_to_nothing_and_shows_in_the_standard_error():
    trials = [Trial("en", "→", "length", 1.6, ratio, 0.2, "", "") for ratio in (0.5, 2, 0.5, 2, np.nan)]
    (row,) = control_report.rows(Findings(trials=trials), True)
    assert (row.measured, row.standard_error, row.count, row.tried) == pytest.approx((0, 40, 4, 5), abs=0.1)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_of_our_sentences_takes_every_marker_well_apart(language):
    sentences = control_takes.choose(tenuto.Narrator(), [control_takes.own_sentences()], language, 100)
    assert len(sentences) == 20
    for sentence in sentences:
        groups = control_takes.spread(sentence, KINDS, random.Random(0))
        assert sorted(symbol for group in groups for symbol in group.values()) == sorted(KINDS)
        assert len(groups) <= 5
        assert all((np.diff(sorted(group)) >= 3).all() for group in groups)


def test_texts_without_a_usable_sentence_are_refused(command, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    status, _, error = command("eval", "control", tmp_path / "a.txt", "--language", "zh", "-o", tmp_path)
    assert (status, "no Mandarin sentence" in error) == (2, True)
