"""`tenuto annotate` with its real models, on Tenuto's own speech."""

import json
import warnings

import numpy as np
import pytest
import soundfile
from matplotlib.image import imread

from tenuto import manifest
from tenuto.analysis import textgrid
from tenuto.analysis.corpus import clip_plot, jobs
from tenuto.analysis.corpus.annotation import annotate
from tenuto.analysis.corpus.label_pass import Kept
from tenuto.manifest import Entry, TimedUnit
from tenuto.marks import markers

LINE = "She walked to the market and bought some fresh bread."
OTHER = "The old harbour was quiet that morning."

OLDER = '{"version": 1, "audio": "old.wav", "text": "Old", "marked": "Old", "rate": "normal", "units": []}\n'


@pytest.fixture(scope="module")
def speech(narrator):
    return narrator.speak("She walked to the [market]{pause=700ms} and bought some fresh bread.")


def test_a_clip_gets_times_markers_a_textgrid_and_a_plot(command, speech, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("a.ogg", np.column_stack([speech.samples] * 2), speech.sample_rate)
    text = "She walked to the market and bought [some]{} fresh→ bread."
    views = "--textgrids", "a.TextGrid", "--plots", "a.png"
    status, out, err = command("annotate", "a.ogg", "--text", text, "-o", "a.jsonl", *views)
    assert (status, out) == (0, ""), err
    (entry,) = manifest.read("a.jsonl", check_files=True)
    assert (entry.text, entry.language) == (text, "en")
    assert "‥" in entry.marked.split()[4]
    assert "fresh→" not in entry.marked  # the transcript's own arrow is no marker
    assert entry.marked.rindex("→") not in [each.start for each in markers.find(entry.marked)]
    assert [unit.text for unit in entry.units] == [word.text for word in speech.timings.words]
    errors = [
        abs(unit.start - word.start) for unit, word in zip(entry.units, speech.timings.words, strict=True)
    ]
    assert np.mean(errors) < 0.05
    assert textgrid.read(tmp_path / "a.TextGrid") == [(u.start, u.end, u.text) for u in entry.units]
    assert imread("a.png")[..., :3].std() > 0.05

    moved = [(unit.start + 0.03, unit.end + 0.03, unit.text) for unit in entry.units]
    textgrid.write(tmp_path / "a.TextGrid", {"words": moved}, 0)
    stand_ins = "--first-aligner", "textgrid", "--second-aligner", "."
    assert command("annotate", "a.ogg", "--text", text, "-o", "a.jsonl", *stand_ins)[0] == 0
    starts = [unit.start for unit in next(manifest.read("a.jsonl")).units]
    assert starts == pytest.approx([start for start, *_ in moved], abs=0.002)


def test_a_bad_clip_exits_with_its_reason(command, speech, tmp_path):
    speech.save(tmp_path / "a.wav")
    soundfile.write(tmp_path / "silent.wav", np.zeros(32_000), 16_000)
    (tmp_path / "corrupt.wav").write_bytes((tmp_path / "a.wav").read_bytes()[:30_000])
    out = tmp_path / "out.jsonl"
    out.write_text(OLDER)
    for name, text, reason in [
        ("a", OTHER, "does not match"),
        ("a", " ", "nothing|no text"),
        ("a", f"{LINE} Привет.", "neither English nor Mandarin"),
        ("silent", LINE, "silent"),
        ("corrupt", LINE, "part of its sound is missing"),
    ]:
        status, _, err = command("annotate", tmp_path / f"{name}.wav", "--text", text, "-o", out)
        assert (status, err.count("\n"), err.count(f"{name}.wav")) == (2, 1, 1), err
        assert any(each in err for each in reason.split("|")), err
    assert out.read_text() == OLDER


def test_a_worker_measures_a_table_of_clips_and_long_recordings(narrator, speech, tmp_path):
    other, gap = narrator.speak(OTHER), np.zeros(14 * speech.sample_rate, np.float32)
    parts = [speech.samples, gap, gap, other.samples]
    soundfile.write(tmp_path / "long.flac", np.concatenate(parts), speech.sample_rate)
    speech.save(tmp_path / "a.wav")
    rows = [f"a|{LINE}", f"long|{LINE} {OTHER}", f"long.wav|{LINE}", f"a|{LINE[:-1]}"]
    (tmp_path / "metadata.csv").write_text("\n".join(rows))
    summary = annotate(tmp_path, tmp_path / "out.jsonl", workers=1)
    assert (summary.kept, summary.dropped) == (4, 1)
    assert "no such file" in json.loads(summary.report.read_text())["reason"]
    _, first, second, _ = manifest.read(tmp_path / "out.jsonl")
    assert (first.text, second.text) == (LINE, OTHER)
    begins = sum(map(len, parts[:3])) / speech.sample_rate + other.timings.words[0].start
    assert second.offset <= second.units[0].start == pytest.approx(begins, abs=0.06)
    assert first.units[-1].pause_s == pytest.approx(begins - speech.timings.words[-1].end, abs=0.15)


def test_a_measurement_does_not_depend_on_the_clips_before_it(narrator, speech, tmp_path):
    speech.save(tmp_path / "a.wav")
    other = narrator.speak(OTHER).samples
    noise = np.random.default_rng(0).normal(0, 0.01, len(other))
    soundfile.write(tmp_path / "b.wav", other + noise, speech.sample_rate)
    clips = (
        ("a.wav", LINE),
        ("a.wav", LINE),
        ("b.wav", OTHER),
        ("a.wav", LINE),
        ("b.wav", OTHER),
        ("b.wav", OTHER),
    )
    found = [jobs.measure_clip(jobs.JobSettings(), tmp_path / name, text) for name, text in clips]
    assert all(each.measured for each in found)
    assert len(set(found)) == 2


def test_an_unforeseen_failure_costs_one_clip(speech, tmp_path, monkeypatch):
    speech.save(tmp_path / "a.wav")
    monkeypatch.setattr("tenuto.analysis.aligners.pair.Aligners.align", lambda *_: 1 / 0)
    outcome = jobs.measure_clip(jobs.JobSettings(), tmp_path / "a.wav", LINE)
    assert "ZeroDivisionError" in outcome.reason
    assert not outcome.lasting


def test_without_a_chinese_font_a_plot_shows_pinyin(speech, tmp_path, monkeypatch):
    latin = clip_plot._fonts()[0]
    monkeypatch.setattr(
        clip_plot, "_family", lambda each: latin.family_name if latin.get_char_index(ord(each)) else None
    )
    assert clip_plot._legible(["银", "行", "GPT", "$5"]) == ["yín", "háng", "GPT", "$5"]
    speech.save(tmp_path / "a.wav")
    units = TimedUnit("银", 0.1, 0.5), TimedUnit(r"$\bad$", 0.5, 0.9)
    clip = Kept(
        Entry(audio=tmp_path / "a.wav", text="", marked="", units=units), ("↗", markers.ALPHABET), 0, 2
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # matplotlib warns of each glyph that it lacks
        assert clip_plot.draw(clip, "银行.wav").startswith(b"\x89PNG")
