import pickle
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.analysis.aligners.pair import Aligners
from tenuto.analysis.segmentation.reference_text import ReferenceText
from tenuto.analysis.segmentation.segmenter import pieces
from tenuto.analysis.values import RATE, Alignment, Clip
from tenuto.audio.decoding import decode

# A preamble that is only spoken, two sentences, and between them one that is only written.
READINGS = [
    (
        "This recording is in the public domain.",
        "The keeper climbed the stairs at dusk and lit the lamp.",
        "Nobody had painted the railings for years.",
        "Far below him, 3 small boats turned for the harbour.",
    ),
    (
        "欢迎收听今天的有声节目。",
        "老人每天早上都到河边去散步。",
        "他的孩子住在很远的地方。",
        "回家以后，他就坐在窗前看2份报纸。",
    ),
]


def read(text):
    return tenuto.Narrator().read(text)


@pytest.mark.parametrize(("preamble", "first", "skipped", "last"), READINGS)
def test_only_a_preamble_and_a_skipped_sentence_are_lost(narrator, tmp_path, preamble, first, skipped, last):
    speech, aligners = narrator.speak(f"{preamble} {first} {last}"), Aligners()
    speech.save(path := tmp_path / "chapter.mp3")
    cut = list(pieces(path, read(f"{first} {skipped} {last}"), aligners))
    assert [(piece.text, piece.reason) for piece in cut] == [
        ("", "this speech is not in the text"),
        (first, None),
        (skipped, "this text is not heard in the recording"),
        (last, None),
    ]
    for piece, sentence in zip(cut[1::2], speech.timings.sentences[1:], strict=True):
        clip = Clip(decode(path, RATE, piece.start, piece.end), piece.script)
        times = aligners.align(clip, piece=pickle.loads(pickle.dumps(piece))).times + piece.start
        assert np.abs(times - [(word.start, word.end) for word in sentence.words]).mean() < 0.03


class Beeps:
    """Stands in for the models, so that long readings are cheap: each word is a beep as high as its number."""

    WORDS = "red green blue yellow purple orange silver golden black white brown pink".split()  # noqa: SIM905
    local = False

    def listener(self, language):
        return self

    def listen(self, samples):
        edges = np.flatnonzero(np.diff(np.abs(samples) > 0.01, prepend=False, append=False)).reshape(-1, 2)
        return np.column_stack([edges / RATE, np.abs(samples[edges[:, 0]]) * 20 - 1])

    def transcribe(self, frames):
        return " ".join(self.WORDS[round(number)] for number in frames[:, 2])

    def align(self, samples, units, frames):
        return Alignment(frames[:, :2], np.ones(len(units)))

    @classmethod
    def record(cls, path, sentences):
        wave = np.resize([1.0, 1, -1, -1], 4800)
        with soundfile.SoundFile(path, "w", RATE, 1) as file:
            for sentence in sentences:
                for word in sentence.lower().rstrip(".").split():
                    file.write(
                        np.pad(
                            wave * (cls.WORDS.index(word.rstrip(",")) + 1) / 20,
                            (0, 8000 if word[-1] == "," else 3200),
                        )
                    )
                file.write(np.zeros(8000))
        return path

    @classmethod
    def sentences(cls, count, seed=0, words=12):
        chosen = np.random.default_rng(seed).choice(cls.WORDS, (count, words))
        return [" ".join(each).capitalize() + "." for each in chosen]


def test_a_repetitive_chapter_does_not_drift_and_resumes_exactly(tmp_path):
    sentences = Beeps.sentences(3) * 12
    path, script = Beeps.record(tmp_path / "a.wav", sentences), read(" ".join(sentences))
    cut = list(pieces(path, script, Beeps()))
    assert [piece.text for piece in cut] == sentences
    assert [piece.end for piece in cut] == pytest.approx(np.arange(36) * 6.5 + 6, abs=0.021)
    assert all(before.end <= after.start for before, after in pairwise(cut))
    assert list(pieces(path, script, Beeps(), cut[29].cursor)) == cut[30:]


def test_the_reading_is_found_far_into_the_text(tmp_path):
    sentences = Beeps.sentences(90)
    cut = list(pieces(Beeps.record(tmp_path / "a.wav", sentences[70:76]), read(" ".join(sentences)), Beeps()))
    assert [piece.text for piece in cut if not piece.reason] == sentences[70:76]
    assert " ".join(piece.text for piece in cut) == " ".join(sentences)


def test_a_long_sentence_is_cut_at_its_clauses(tmp_path):
    clauses = [each.lower().replace(".", ",") for each in Beeps.sentences(3, words=30)]
    cut = pieces(Beeps.record(tmp_path / "a.wav", clauses), read(" ".join(clauses)), Beeps())
    assert [piece.text for piece in cut] == clauses


def test_a_recording_of_something_else_gives_one_report(tmp_path):
    path, text = Beeps.record(tmp_path / "a.wav", Beeps.sentences(10)), " ".join(READINGS[0])
    assert [(piece.text, piece.reason) for piece in pieces(path, read(text), Beeps())] == [
        (text, "the speech here is not this text")
    ]


@given(
    st.sampled_from(['He said, "Pay $5 (now)—or go." Then he left.', "他说：“给我5个iPhone。”然后走了。"]),
    st.data(),
)
def test_excerpts_share_out_the_text_and_keep_their_offsets(text, data):
    reference_text = ReferenceText(read(text))
    cut = data.draw(st.integers(1, len(reference_text.sounds) - 1))
    parts = [reference_text.excerpt(0, cut), reference_text.excerpt(cut, len(reference_text.sounds))]
    assert "".join(part for part, _ in parts).replace(" ", "") == text.replace(" ", "")
    for part, script in parts:
        assert not part.endswith(("(", "“", ' "'))
        assert all(
            part.startswith(unit.text, unit.offset) for each in script.sentences() for unit in each.units
        )
