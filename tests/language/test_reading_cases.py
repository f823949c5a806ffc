"""Scores whole sets of cases, from the text as a user gives it. `pytest -s` shows the scores and the misses."""

import csv
import re
from pathlib import Path

import pytest

from tenuto.documents import parse
from tenuto.language import pronounce


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def said(text, field):
    script = pronounce(parse(text.replace("\\n", "\n")))
    return " ".join(getattr(unit, field) for sentence in script.sentences() for unit in sentence.units)


def words(text):
    return re.findall(r"[一-鿿]|[a-z0-9']+", text.lower().replace("’", "'"))


def misread(path):
    """The cases that are read as none of their alternatives."""
    cases, misses = rows(path), []
    for case in cases:
        field = {"heteronym": "phonemes", "pinyin": "pinyin"}.get(case["kind"], "spoken")
        got, expected = said(case["written"], field), case["spoken"].split(" | ")
        if field == "phonemes":  # the word is respelt as one that sounds the same
            right = got in [said(each, field) for each in expected]
        else:
            right = words(got) in map(words, expected)
        if not right:
            misses.append(case["written"])
            print(f"{case['written']} => {got}")
    print(f"{path.name}: {len(cases) - len(misses)} of {len(cases)}")
    return misses


def test_shared_cases(shared):
    path = shared / "reading-cases.tsv"
    assert misread(path) == []


def test_hard_cases():
    """Model-labelled inputs that were once misread. `sounds` is a pattern for the phonemes or the pinyin."""
    cases, misses = rows(Path(__file__).with_name("hard-cases.tsv")), []
    for case in cases:
        units = [
            unit for sentence in pronounce(parse(case["written"])).sentences() for unit in sentence.units
        ]
        if case["sounds"]:
            got = " ".join(unit.pinyin or unit.phonemes for unit in units)
            right = re.search(case["sounds"], got)
        else:
            got = " ".join(unit.spoken for unit in units)
            right = words(got) in map(words, case["spoken"].split(" | "))
        if not right:
            misses.append(case["kind"])
            print(f"{case['kind']}: {case['written']} => {got}")
    print(f"hard-cases.tsv: {len(cases) - len(misses)} of {len(cases)}")
    assert len(misses) <= 0.05 * len(cases)


def test_every_regression_case():
    """The cases and their readings are model-labelled, and rules were written for some of them.

    One is known to differ: a lone number in brackets, with no note to match it, is spoken.
    """
    assert misread(Path(__file__).with_name("fresh-cases.tsv")) == ["这座塔建于北宋[3]，后来重修过。"]


def test_mandarin_agrees_with_the_corpus(shared):
    pairs = []
    for row in rows(shared / "speech" / "zh" / "aishell3_prosody.tsv"):
        text = re.sub("[%$]", "", row["characters"])
        pairs += zip(text, said(text, "pinyin").split(), re.findall(r"\w+", row["pinyin"]), strict=True)
    misses = [pair for pair in pairs if pair[1] != pair[2]]
    print(f"{len(pairs) - len(misses)} of {len(pairs)} syllables", *misses)
    assert len(misses) <= 0.07 * len(pairs)


@pytest.mark.parametrize(
    "short",
    [
        "Vol",
        "Vols",
        "Ch",
        "Chap",
        "Fig",
        "Figs",
        "Sec",
        "Art",
        "Eq",
        "Para",
        "Op",
        "Apt",
        "Pt",
        "Ext",
        "Tel",
        "No",
        "Nos",
        "pp",
        "fig",
        "est",
    ],
)
def test_an_abbreviation_before_a_number_ends_no_sentence(short):
    (sentence,) = pronounce(parse(f"Look in {short}. 2, on the left.")).sentences()
    assert len(sentence.units[2].spoken) > len(short)


@pytest.mark.parametrize(
    ("text", "syllable"),
    [
        ("把饭盛好", "cheng2"),
        ("先盛起来", "cheng2"),
        ("这里盛产茶叶", "sheng4"),
        ("袜子已经干了", "gan1"),
        ("这活还没干", "gan4"),
    ],
)
def test_polyphones_by_what_they_act_on(text, syllable):
    assert syllable in said(text, "pinyin").split()
