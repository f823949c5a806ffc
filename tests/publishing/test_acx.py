import av
import numpy as np
import pytest
import soundfile

from tenuto.audio.encoding import encode
from tenuto.errors import InputError, TenutoError
from tenuto.publishing import Output, acx, publish

LINE = "We go on and on and on through the night. "


def decibels(value):
    return 20 * np.log10(value)


def assert_keeps_the_rules(path):
    """Measured with another decoder than the one that the preset uses. Gives the RMS."""
    samples, rate = soundfile.read(path)
    assert (rate, samples.ndim) == (44_100, 1)
    with av.open(path) as file:
        assert file.streams.audio[0].codec_context.bit_rate == 192_000
    assert -23 < decibels(samples.std()) < -18
    assert decibels(np.abs(samples).max()) < -3
    for room in (samples[: rate * 95 // 100], samples[-rate:]):
        assert -80 < decibels(room.std()) < -65
    loud = np.flatnonzero(np.abs(samples) > 0.01)
    assert loud[0] / rate == pytest.approx(1, abs=0.03) and len(samples) - loud[-1] < 2 * rate
    return decibels(samples.std())


def test_real_speech(narrator, tmp_path):
    text = "The tide was out, and [six]{volume=+9dB} ships lay on the sand. Nobody came down to see them."
    publish(narrator.stream(text), Output(tmp_path / "a.mp3", acx=True))
    assert_keeps_the_rules(tmp_path / "a.mp3")


def test_files_that_would_break_a_rule_are_corrected(hummed, tmp_path):
    chapters = [
        f"# Plain\n\n{LINE * 8}",
        "# Short",
        f"# Soft\n\n[{LINE * 2}]{{volume=-12dB}}",
        f"# Loud\n\n[{LINE * 5}]{{volume=+12dB}}",
        f"# Paused\n\n{LINE}[]{{pause=9s}}",
    ]
    files = publish(hummed("\n\n".join(chapters)), Output(tmp_path / "out", acx=True)).files
    levels = [assert_keeps_the_rules(file.path) for file in files]
    assert levels[1:4] == pytest.approx([-22.3, -22.3, -18.7], abs=0.51)
    assert len(list((tmp_path / "out").iterdir())) == 5


def test_a_file_that_cannot_be_corrected_fails_and_is_not_written(hummed, tmp_path, monkeypatch):
    monkeypatch.setattr(acx, "_TONE", 10 ** (-55 / 20))
    with pytest.raises(TenutoError, match=r"01\.mp3 cannot keep ACX's file rules: its noise floor is -5\d"):
        publish(hummed(LINE), Output(tmp_path, acx=True))
    assert list(tmp_path.iterdir()) == []


def test_the_verifier_sees_each_broken_rule(tmp_path):
    encode(
        [np.random.default_rng(0).normal(0, 0.5, 24_000).astype(np.float32)], 24_000, tmp_path / "a", "mp3"
    )
    broken = " ".join(acx.measure(tmp_path / "a").broken_rules())
    assert all(word in broken for word in ("192", "RMS", "peak", "noise floor", "room tone"))


def test_a_long_chapter_is_split_between_sentences(hummed, sound_of, onsets, tmp_path, monkeypatch):
    monkeypatch.setattr(acx, "MAX_SECONDS", 9)
    published = publish(hummed(f"# Long\n\n{LINE * 4}\n\n# Next"), Output(tmp_path, acx=True))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["01 Long.mp3", "01b Long.mp3", "02 Next.mp3"]
    heard = [file.start + onset for file in published.files for onset in onsets(sound_of(file.path))]
    assert heard == pytest.approx([each.start for each in published.timings.sentences], abs=0.015)
    assert [chapter.end for chapter in published.timings.chapters] == [
        each.end for each in published.files[1:]
    ]
    with pytest.raises(InputError, match="120 minutes; name a folder"):
        publish(hummed(LINE * 4), Output(tmp_path / "a.mp3", acx=True))
