"""What `speak` prints about the files that it wrote."""

import json
import re
from dataclasses import replace

import numpy as np
import pysubs2
import pytest

import tenuto
from tenuto.evaluation import check

BOOK = "\n\n".join(
    f"# Part {name}\n\nThis is {name}." for name in ["one", "two", "three", "four", "five", "six"]
)


@pytest.mark.parametrize("output", [["a.wav"], ["out/", "--acx"]])
def test_a_sample_of_chapters_is_checked_while_all_are_written(
    humming_command, tmp_path, monkeypatch, output
):
    heard = []

    def differences(self, windows, language):
        """Hears every sentence wrongly."""
        parts = [part for window in windows for part in window]
        heard.extend(parts)
        return [(part, check.Difference(part.sentence, part.start, part.end, (("a", ""),))) for part in parts]

    monkeypatch.setattr(check.Panel, "check", lambda *_: None)
    monkeypatch.setattr(check.Checker, "_differences", differences)
    (tmp_path / "book.md").write_text(BOOK)
    status, out, error = humming_command("book.md", "--check-sample", 2, "--timings", "t.json", "-o", *output)
    assert (status, error) == (0, "tenuto: sentences that differ from the text: 4 of 4, in chapters 2, 5\n")
    assert all(np.abs(part.samples).argmax() > 3500 and len(part.samples) < 24_000 for part in heard)
    times = json.loads((tmp_path / "t.json").read_text())
    starts = {each["text"]: each["start"] for each in times["sentences"]}
    files = {each["name"]: each["start"] for each in times.get("files", [])}
    listed = re.findall(r"column \d+: (?:(.*), )?([\d.]+)-.* in: (.*)", out)
    assert len(starts) == 12
    assert [text for *_, text in listed] == ["Part two", "This is two.", "Part five", "This is five."]
    for name, start, text in listed:
        assert files.get(name, 0) + float(start) == pytest.approx(starts[text], abs=0.06)


def test_a_dub_with_long_gaps_and_overlaps_is_checked_and_subtitled(
    humming_command, engine, tmp_path, monkeypatch
):
    heard = []
    engine.predict_timings = lambda chunk: [(at / 4, at / 4 + 0.25) for at in range(len(chunk.units))]
    monkeypatch.setattr(check.Panel, "check", lambda *_: None)
    monkeypatch.setattr(check.Checker, "_differences", lambda _, windows, __: heard.extend(windows) or [])
    cues = [
        (25, 26, "We go on and on and on and on."),
        (25.5, 26, "Wait."),
        (26, 27, "No."),
        (50, 59, "At last."),
    ]
    blocks = (f"00:00:{start:06.3f} --> 00:00:{end:06.3f}\n{text}\n\n" for start, end, text in cues)
    (tmp_path / "film.srt").write_text("".join(blocks))
    status, _, error = humming_command("film.srt", "--check", "--subtitles", "out.srt", "-o", "a.wav")
    assert status == 0 and error.endswith("differ from the text: 0 of 4\n")
    parts = [part for window in heard for part in window]
    assert [part.sentence.text for part in parts] == [text for *_, text in cues]
    assert all(np.abs(part.samples).max() > 0.01 and len(part.samples) < 48_000 for part in parts)
    shown = pysubs2.load(tmp_path / "out.srt")
    assert [each.start / 1000 for each in shown] == pytest.approx([start for start, *_ in cues], abs=0.002)
    assert shown[0].end > shown[2].start

    stream = tenuto.Narrator(cache=False).stream(tenuto.load(tmp_path / "film.srt"))
    heard.clear()
    assert check.check(stream) == []
    assert [len(part.samples) for window in heard for part in window] == [len(x.samples) for x in parts]


def test_a_fault_is_given_with_its_place_and_its_file(humming_command, engine, tmp_path):
    engine.synthesize = lambda takes: [
        replace(t, fault="it is silent" if len(t.spans) == 4 else None) for t in takes
    ]
    (tmp_path / "book.md").write_text("# One\n\n# Two\n\nSo it goes on.")
    error = humming_command("book.md", "-o", "out", "--acx")[2]
    assert re.fullmatch(
        r"tenuto: book.md, line 5, column 1: it is silent; listen at 2\.\d s of 02 Two.mp3\n", error
    )


def test_voices_and_the_cache_reach_the_narrator(command, monkeypatch, tmp_path):
    given = {}

    def narrator(voice, **options):
        given.update(options)
        raise KeyboardInterrupt

    monkeypatch.setattr("tenuto.cli.speak_book.Narrator", narrator)
    flags = "--dialogue", "reed", "--cast", "Old Man = tabor", "--cast", "B=pipa"
    command("speak", "--text", "Hi.", "-o", tmp_path / "a.wav", *flags)
    assert (given["dialogue"], given["cast"], given["cache"]) == (
        "reed",
        {"Old Man": "tabor", "B": "pipa"},
        True,
    )
    command("speak", "--text", "Hi.", "-o", tmp_path / "a.wav", "--no-cache")
    assert (given["cast"], given["cache"]) == ({}, False)
