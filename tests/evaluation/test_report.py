import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest

from tenuto import InputError
from tenuto.evaluation import report
from tenuto.evaluation.report import AudioExample, Plot, Report, Section, Series, Table

ODD = '<b class="x">$a_b$ & 汉字</b>'


def made(*sections, results=None):
    return Report("trial", ODD, {ODD: {ODD: ODD}}, results or {}, sections)


def test_text_stays_text_and_the_page_needs_nothing_else():
    plot = Plot(ODD, ODD, ODD, [Series(ODD, [ODD, "b"], [1, np.nan], [0.1, np.nan])], "bars")
    section = Section(
        ODD, ODD, [Table([ODD], [[ODD]])], [plot], [AudioExample(ODD, np.zeros(800, np.float32), 8000)]
    )
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(made(section).as_html())
    assert texts.count(ODD) == 13
    assert not any(("class", "x") in attributes for _, attributes in tags)
    links = [value for _, attributes in tags for name, value in attributes if re.search("src|href", name)]
    assert any(link.startswith("data:audio/") for link in links)
    assert all(link.startswith(("data:", "#")) for link in links)


def test_the_page_is_bounded_and_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr(report, "MAX_AUDIO_SECONDS", 45)
    clips = [AudioExample("long", np.zeros(8000 * 100, np.float32), 8000)] * 5
    page = made(Section("", "", [Table(["n"], [["x" * 1000]] * 600)], clips=clips)).as_html()
    assert page.count("<audio") == 2
    assert "3 more clips" in page
    assert "100 more rows" in page
    assert len(page) < 800_000


@pytest.mark.parametrize(
    ("out", "stem"), [("a", "a"), ("a.html", "a"), ("a.JSON", "a"), ("v1.2", "v1.2"), ("", "trial")]
)
def test_both_files_are_written_and_the_json_is_strict(tmp_path, out, stem):
    made(results={"figures": np.array([0.5, np.nan])}).save(tmp_path / out)
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{stem}.html", f"{stem}.json"]
    data = json.loads((tmp_path / f"{stem}.json").read_bytes())
    assert (data["version"], data["kind"], data["figures"]) == (1, "trial", [0.5, None])


def test_a_bad_place_is_refused_before_the_work(tmp_path):
    with (
        pytest.raises(InputError, match="folder does not exist"),
        report.writing(tmp_path / "no" / "a", "trial"),
    ):
        pytest.fail("the work began")
