from dataclasses import replace

import numpy as np
import pytest

import tenuto
from tenuto.evaluation.check import Checker, check
from tenuto.evaluation.metrics.homophones import changes
from tenuto.evaluation.metrics.panel import Panel
from tenuto.evaluation.metrics.wer import meant
from tenuto.narration.timeline import Piece
from tenuto.timings import WordTiming


@pytest.mark.parametrize(
    ("text", "heard", "expected"),
    [
        ("Their colour is grey, I am told.", "There color is gray I'm told", ()),
        ("The knight read it to-morrow.", "The night red it tomorrow.", ()),
        ("It cost $1,500 in 1887.", "It cost fifteen hundred dollars in eighteen eighty-seven.", ()),
        ("We met Dr. Livesey at the oilskin shop.", "We met Doctor Lifesy at the oil skin shop.", ()),
        ('Ask [Siobhan]{say="shiv awn"} now.', "Ask Siobhan now.", ()),
        ("他慢慢地拿着2本书。", "她慢慢的拿著兩本書", ()),
        ("The cat did not move.", "The bat did move.", (("cat", "bat"), ("not", ""))),
        ("It cost $15.", "It cost $50.", (("$15", "$50"),)),
        ("We had six eggs.", "We had six six eggs.", (("6", "66"),)),
        ("I saw no one go in.", "I saw no one go on.", (("in", "on"),)),
        ("他有十本书。", "他有四本书", (("十", "四"),)),
        ("他没有买书。", "他买车", (("没有", ""), ("书", "车"))),
    ],
)
def test_only_differences_of_sound_count(panel, text, heard, expected):
    (sentence,) = tenuto.Narrator().read(text).sentences()
    wanted = meant(sentence, sentence.language, panel.recogniser.normal_form)
    assert changes(sentence, wanted, panel.tokens(heard, sentence.language)) == expected


def test_a_lost_word_is_listed_with_its_time(narrator, panel):
    speech = narrator.speak("The tide was out. We walked to the broken pier. Then it rained.")
    word, samples = speech.timings.sentences[1].words[4], speech.samples.copy()
    samples[round(word.start * 24000) : round(word.end * 24000)] = 0
    (found,) = check(replace(speech, samples=samples), panel)
    assert (found.start, found.end) == (speech.timings.sentences[1].start, speech.timings.sentences[1].end)
    assert any("broken" in written.split() for written, _ in found.changes)


def test_a_long_narration_is_heard_in_full_windows_and_let_go(monkeypatch):
    calls = []

    def transcribe(self, pieces, language):
        calls.append([len(piece) / 16000 for piece in pieces])
        return ["Go on. " * round(seconds / 2.2) for seconds in calls[-1]]

    monkeypatch.setattr(Panel, "transcribe", transcribe)
    sentences = list(tenuto.Narrator().read("Go on! " * 200).sentences())
    checker = Checker(sentences)
    for at, sentence in enumerate(sentences):
        words = tuple(WordTiming(unit, 2 * at + i, 2 * at + i + 1) for i, unit in enumerate(sentence.units))
        checker.add(Piece(np.ones(32000, np.float32), 16000, words))
    assert checker.finish() == []
    assert max(map(sum, calls)) < 120
    assert sum(map(len, calls)) <= 17


def test_speak_lists_the_sentences_that_differ(command, narrator, panel, monkeypatch, tmp_path):
    monkeypatch.setattr("tenuto.evaluation.check.Panel", lambda: panel)
    text = 'The tide was out.\n\nWe saw a [horse]{ipa="ˈɛləfənt"} there.'
    status, out, error = command("speak", "--text", text, "-o", tmp_path / "a.wav", "--check")
    assert (status, out.count("\n"), "1 of 2" in error) == (0, 1, True)
    assert out.startswith("--text, line 3, column 1: ")
    assert 'elephant" for' in out
    assert (tmp_path / "a.wav").exists()
