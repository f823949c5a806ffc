"""Tenuto's own speech, whose marks and times are known, against the plain reading."""

import numpy as np
import pytest
import soundfile
import soxr

import tenuto
from tenuto.analysis.contours import contours_of
from tenuto.analysis.imitation import imitate, plan_like
from tenuto.analysis.prosody.deviations import Prosody
from tenuto.analysis.prosody.dtw_aligner import Warping
from tenuto.analysis.prosody.labels import Thresholds, label
from tenuto.analysis.prosody.reference import ReferenceReader
from tenuto.analysis.values import RATE, Alignment, Clip, Rejected
from tenuto.marks import markers

MARKED = {
    "en": "The old ↗sailor walked slowly→ down to the ↑harbour and‥ looked at the ↘boats. "
    "Nobody← had seen him ↓there before.",
    "zh": "我们明↗天早上一起去↑公园散→步‥然后到学校旁←边的↘书店买几本↓新书。",
}
TEXTS = {name: text.translate(dict.fromkeys(map(ord, markers.ALPHABET))) for name, text in MARKED.items()}


def times_of(speech):
    return np.array([(word.start, word.end) for word in speech.timings.words])


def units_of(script):
    return [unit for sentence in script.sentences() for unit in sentence.units]


def placed(marked):
    """Each marker, with its offset in the plain text."""
    found = [(at, symbol) for at, symbol in enumerate(marked) if symbol in markers.ALPHABET]
    return [(at - count, symbol) for count, (at, symbol) in enumerate(found)]


def said(narrator, name, rate):
    speech = narrator.speak(tenuto.parse(f"{rate}<|endofprompt|>{MARKED[name]}", markers=True))
    clip = Clip(soxr.resample(speech.samples, speech.sample_rate, RATE), narrator.read(TEXTS[name]))
    return clip, Alignment(times_of(speech), np.ones(len(clip.units)))


@pytest.fixture(scope="module")
def spoken(narrator):
    """For each language, a clip of the marked text with its true times. The English is fast."""
    return {"en": said(narrator, "en", "fast"), "zh": said(narrator, "zh", "normal")}


@pytest.fixture(scope="module")
def prosody():
    return Prosody(Warping(["viola"]))


def test_contours_follow_a_tone_and_its_level():
    time = np.arange(RATE) / RATE
    tone = sum(np.sin(2 * np.pi * 150 * k * time) / k for k in range(1, 9)) * 0.05
    found = contours_of(np.concatenate([tone, np.zeros(RATE)]).astype(np.float32))
    assert found.pitch_hz[20:60] == pytest.approx(150, rel=0.02)
    assert found.energy_db[20:60] == pytest.approx(10 * np.log10(np.mean(tone**2)), abs=0.3)
    assert np.isnan(found.pitch_hz[found.times > 1.1]).all()


@pytest.mark.parametrize(
    ("name", "rate", "voices"),
    [("en", "fast", ["viola", "reed", "celesta", "tabor"]), ("zh", "normal", ["pipa", "sheng"])],
)
def test_spoken_markers_are_found_again(name, rate, voices):
    """Plans differ a little from one CPU to another, so the markers are counted over several voices."""
    prosody, asked, found = Prosody(Warping()), set(), set()
    for voice in voices:
        clip, alignment = said(tenuto.Narrator(voice), name, rate)
        labels = label(TEXTS[name], prosody.measure(clip, alignment), Thresholds())
        assert labels.rate == rate
        asked |= {(voice, *each) for each in placed(MARKED[name])}
        found |= {(voice, *each) for each in placed(labels.marked)}
    assert len(asked & found) >= 0.85 * max(len(asked), len(found))


def test_the_recording_level_and_some_noise_hardly_change_the_markers(spoken, prosody):
    clip, alignment = spoken["en"]
    noise = np.random.default_rng(0).normal(0, 2e-5, len(clip.samples)).astype(np.float32)
    quiet, loud = (
        prosody.measure(Clip(x, clip.script), alignment) for x in (clip.samples / 100 + noise, clip.samples)
    )
    symbols = (label(TEXTS["en"], each, Thresholds()).symbols for each in (quiet, loud))
    assert np.mean([one == other for one, other in zip(*symbols, strict=True)]) >= 0.9
    assert quiet.units[2].energy_db == pytest.approx(loud.units[2].energy_db - 40, abs=0.5)
    assert quiet.units[2].pitch_hz == pytest.approx(loud.units[2].pitch_hz, rel=0.02)


@pytest.mark.parametrize(("name", "voice"), [("en", "pipa"), ("zh", "viola")])
def test_warping_finds_the_words_and_an_inserted_pause_in_another_voice(spoken, name, voice):
    clip, truth = spoken[name]
    assert np.abs(Warping([voice]).align(clip).times - truth.times).mean() < 0.04


def test_warping_doubts_the_wrong_words(spoken, narrator):
    clip, warping = spoken["en"][0], Warping(["viola"])
    wrong = Clip(
        clip.samples, narrator.read("Please bring fifteen purple umbrellas if it keeps raining in Chicago.")
    )
    assert warping.align(wrong).confidence.mean() < warping.align(clip).confidence.mean() - 0.25


def test_warping_rejects_silence_and_a_recording_too_short_for_its_text(spoken):
    clip = spoken["en"][0]
    with pytest.raises(Rejected, match="no voice"):
        Warping(["viola"]).align(Clip(np.zeros(RATE, np.float32), clip.script))
    with pytest.raises(Rejected, match="too short"):
        Warping(["viola"]).align(Clip(clip.samples[:RATE], clip.script))


def test_a_lone_word_and_a_respelled_one_are_measured(narrator, prosody):
    """One frame is a tenth of so short a text, so most of the rates are judged, and not each."""
    rates, respelled = [], '[Привет]{say="preevyet"}.'
    for text in (
        "No.",
        f"{respelled} & 你好!",
        respelled,
        "Yes.",
        "Why?",
        "Never.",
        "Stop. And go!",
        "Hello!",
    ):
        speech = narrator.speak(text)
        clip = Clip(soxr.resample(speech.samples, speech.sample_rate, RATE), narrator.read(text))
        measured = prosody.measure(clip, Alignment(times_of(speech), np.ones(len(clip.units))))
        assert [unit.text for unit in measured.units] == [word.unit.text for word in speech.timings.words]
        rates.append(measured.rate)
    assert np.mean(np.abs(np.array(rates) - 1) <= 0.07) >= 0.75


def test_a_clip_is_planned_once_for_aligning_and_measuring(spoken, monkeypatch):
    clip, calls, read = Clip(spoken["en"][0].samples, spoken["en"][0].script), [], ReferenceReader.read
    monkeypatch.setattr(ReferenceReader, "read", lambda *given: calls.append(given) or read(*given))
    warping = Warping(["viola"])
    Prosody(warping).measure(clip, warping.align(clip))
    assert len(calls) == 1


def test_marks_come_out_as_they_were_spoken(spoken):
    marks = {unit.text: unit.mark for unit in units_of(plan_like(*spoken["en"]))}
    assert marks["sailor"].pitch == pytest.approx(3, abs=0.7)
    assert marks["harbour"].volume == pytest.approx(6, abs=1.5)
    assert marks["slowly"].length == pytest.approx(1.6, abs=0.15)
    assert marks["and"].pause == pytest.approx(0.65, abs=0.05)
    assert marks["walked"].rate == pytest.approx(1.15, abs=0.05)
    others = [mark for word, mark in marks.items() if word not in ("sailor", "boats", "slowly", "Nobody")]
    assert np.median([abs(mark.pitch) for mark in others]) < 0.3  # a short word can share its neighbour's
    assert marks["walked"].contour == 0
    assert np.mean([abs(mark.length - 1) for mark in others]) < 0.06


@pytest.fixture(scope="module")
def guide(spoken, tmp_path_factory):
    path = tmp_path_factory.mktemp("guide") / "guide.wav"
    soundfile.write(path, spoken["en"][0].samples, RATE)
    return path


def test_like_takes_the_timing_and_keeps_the_range_of_its_own_voice(spoken, guide, command, tmp_path):
    out = tmp_path / "out.wav"
    assert command("speak", "--text", TEXTS["en"], "--like", guide, "--voice", "reed", "-o", out)[0] == 0
    clip, truth = spoken["en"]
    copy = Clip(soxr.resample(*soundfile.read(out, dtype="float32"), RATE), clip.script)
    assert np.abs(Warping(["reed"]).align(copy).times - truth.times).mean() < 0.06
    ours, theirs = (contours_of(each.samples).pitch_hz[: 80 * 5] for each in (copy, clip))
    both = np.isfinite(ours + theirs)
    assert np.median(ours[both]) < 0.75 * np.median(theirs[both])
    assert np.corrcoef(np.log(ours[both]), np.log(theirs[both]))[0, 1] > 0.7


def test_the_authors_marks_apply_on_top_of_the_guides(guide):
    text = TEXTS["en"].replace("sailor", "[sailor]{pitch=+2st}").replace("and", "[and]{pause=2s}")
    marks = {unit.text: unit.mark for unit in units_of(imitate(text, guide))}
    assert (marks["sailor"].pitch, marks["and"].pause) == (pytest.approx(5, abs=0.7), 2)


def test_a_long_guide_is_followed_piece_by_piece(spoken, tmp_path):
    (clip, truth), path = spoken["en"], tmp_path / "long.wav"
    soundfile.write(path, np.concatenate([clip.samples, np.zeros(25 * RATE), clip.samples]), RATE)
    units, count = units_of(imitate(f"{TEXTS['en']}\n\n{TEXTS['en']}", path)), len(clip.units)
    between = 25 + len(clip.samples) / RATE - truth.times[-1, 1] + truth.times[0, 0]
    assert units[count - 1].mark.pause == pytest.approx(between, abs=0.1)
    assert units[count + 2].mark.pitch == pytest.approx(3, abs=0.7)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--text", "Bring fifteen purple umbrellas if it keeps raining in Chicago."], "cannot guide"),
        (["--text", TEXTS["en"], "-o", "GUIDE"], "is the guide recording"),
        (["--text", TEXTS["en"], "--engine", "magpie"], "only kokoro"),
        (["--text", TEXTS["en"], "--like", "absent.wav"], "absent.wav"),
    ],
)
def test_like_refuses_what_it_cannot_follow(guide, command, tmp_path, arguments, cause):
    before, given = guide.read_bytes(), [guide if each == "GUIDE" else each for each in arguments]
    status, _, error = command("speak", "--like", guide, "-o", tmp_path / "out.wav", *given)
    assert (status, error.count("\n")) == (2, 1)
    assert cause in error
    assert guide.read_bytes() == before
    assert not list(tmp_path.iterdir())


def test_the_default_delivery_is_not_taken_for_markers():
    """Slowly, so that the pauses at commas are long enough to be marked."""
    texts = {
        "viola": ["Did you see the boat?", "The ship (an old collier from the north) lay in the bay."],
        "reed": ["Are you going home?", "He came, at last—as we knew he would—to the door."],
        "pipa": ["回家变卖典质，父亲还了亏空；又借钱办了丧事。", "你明天还来学校吗？"],
        "sheng": ["他嘱我路上小心，夜里要警醒些，不要受凉。", "这本书是你的吗？"],
    }
    found = []
    for voice, text in ((name, line) for name, lines in texts.items() for line in lines):
        narrator = tenuto.Narrator(voice)
        speech = narrator.speak(tenuto.parse(f"very slow<|endofprompt|>{text}", markers=True))
        clip = Clip(soxr.resample(speech.samples, speech.sample_rate, RATE), narrator.read(text))
        measured = Prosody(Warping([voice])).measure(
            clip, Alignment(times_of(speech), np.ones(len(clip.units)))
        )
        found += label(text, measured, Thresholds()).symbols
    assert np.mean([bool(symbols) for symbols in found]) <= 0.05
