"""What `annotate` says and checks before it begins."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tenuto import TenutoError

CLIP = {"version": 1, "text": "Yes.", "marked": "Yes.", "rate": "normal", "units": []}


@pytest.fixture
def annotate(command, tmp_path, monkeypatch):
    """It stops, with status 1, where the workers would start."""

    def stop(*_, **__):
        raise TenutoError("begun")

    monkeypatch.setattr("tenuto.analysis.corpus.annotation.start_workers", stop)
    monkeypatch.chdir(tmp_path)
    for folder in ("one", "two"):
        Path(folder).mkdir()
        soundfile.write(f"{folder}/a.wav", np.zeros(16_000), 16_000)
    return lambda *options: command("annotate", *options)


def test_the_columns_are_printed_before_the_work(annotate):
    Path("one/t.csv").write_text("a|Hello there.|Speaker One\n")
    assert annotate("one/t.csv", "-o", "out.jsonl")[2].splitlines() == [
        "tenuto: one/t.csv: the recording is column 1; the transcript is column 2; the speaker is column 3",
        "tenuto: begun",
    ]


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("out.jsonl", json.dumps({**CLIP, "audio": "one/a.wav"}), 1),
        ("out.jsonl", json.dumps({**CLIP, "audio": "two/a.wav"}), 2),
        ("out.jsonl", json.dumps({"audio": "one/a.wav", "text": "By hand."}), 2),
        ("out.jsonl", "[1, 2]", 2),
        ("out.dropped.jsonl", "My notes", 2),
        ("a.TextGrid", 'name = "phones"', 2),
        ("a.png", "A photograph", 2),
    ],
)
def test_only_its_own_files_for_these_recordings_are_replaced(annotate, name, content, status):
    Path(name).write_text(content)
    views = "--textgrids", "a.TextGrid", "--plots", "a.png"
    found, _, err = annotate("one/a.wav", "--text", "Yes.", "-o", "out.jsonl", *views)
    assert (found, err.count("\n"), name in err, Path(name).read_text()) == (status, 1, status == 2, content)
