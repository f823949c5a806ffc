"""The learned choice between a heteronym's readings."""

import subprocess
import sys
from pathlib import Path

import pytest

from tenuto.language.english import read
from tenuto.language.english.dictionary import dictionary_for, for_kokoro
from tenuto.language.english.heteronym_model import WEIGHTS, model
from tenuto.language.english.heteronyms import sounds, table

ROOT = Path(__file__).parents[2]


@pytest.fixture
def data(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts" / "reading")
    import heteronym_data

    return heteronym_data


def test_held_back_sentences_are_right_and_the_confidence_tells_which(data):
    judged = [data.judge(each) for each in data.written() if each.part == "held back"]
    sure = [right for right, confidence in judged if confidence >= 0.9]
    unsure = [right for right, confidence in judged if confidence < 0.9]
    assert sum(sure + unsure) >= 0.9 * len(judged)
    assert sum(sure) >= 0.95 * len(sure) and len(sure) > 2 * len(unsure)
    assert sum(unsure) / len(unsure) < sum(sure) / len(sure)


def test_held_back_wikipedia(data, shared):
    examples = data.wikipedia(shared / "reading" / "homographs-train.tsv")
    right = [data.judge(each)[0] for each in examples if each.part == "held back"]
    assert sum(right) >= 0.97 * len(right)


def test_the_model_and_the_accents_know_every_reading():
    for form, word in table().items():
        assert len(set(sounds(form, dictionary_for(False)).values())) == len(word.readings), form
        assert "None" not in sounds(form, dictionary_for(True)).values(), form
    readings = sorted({f"{word.stem}/{name}" for word in table().values() for name in word.readings})
    assert sum(model().probabilities("They record it.", 5, readings)) == pytest.approx(1, abs=1e-4)
    assert WEIGHTS.stat().st_size < 10e6


@pytest.mark.parametrize("british", [False, True])
def test_a_choice_names_the_other_readings(british):
    _, wind, blew = read("The wind blew.", british=british)
    other = for_kokoro(sounds("wind", dictionary_for(british))["verb"])
    assert wind.choice.others == (other,) and 0.5 < wind.choice.confidence <= 1 and blew.choice is None


def test_a_choice_covers_the_whole_written_word():
    assert read("The wind's force")[1].choice.others == ("wˈIndz",)
    swept = read("A wind-battered moor")[1]
    assert swept.choice.others == (swept.phonemes.replace("ɪnd", "Ind"),)


def test_a_word_in_lower_case_is_no_name():
    assert read("the patience of job")[-1].choice is None
    assert read("the patience of Job")[-1].phonemes == "ʤˈOb"


def test_only_a_heteronym_loads_the_model():
    script = (
        "import sys; from tenuto.language.english import read\n"
        "for text in 'A nice job.', 'I read it.': read(text); print('onnxruntime' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["False", "True"]
