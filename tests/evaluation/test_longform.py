import json

import numpy as np
import pytest
import soundfile

import tenuto
from tenuto.evaluation import longform, passages
from tenuto.evaluation.metrics.panel import Panel
from tenuto.evaluation.result_cache import ResultCache
from tenuto.evaluation.systems import Folder, Narrated

TEXT = (
    "The tide was out. We walked to the old pier. Seven boats lay on the mud. "
    "Nobody spoke for a while. Then it began to rain."
)


@pytest.fixture(scope="module")
def systems(narrator, tmp_path_factory):
    """The same narration with its times, without them, and with its second sentence lost and its fourth doubled."""
    root, speech = tmp_path_factory.mktemp("systems"), narrator.speak(TEXT)
    for name in ("timed", "untimed", "broken"):
        (root / name).mkdir()
    (root / "tide.txt").write_text(TEXT)
    speech.save(root / "timed" / "tide.flac")
    speech.save(root / "untimed" / "tide.flac")
    (root / "timed" / "tide.json").write_text(json.dumps(speech.timings.as_json()))
    parts = np.split(
        speech.samples, [round((each.start - 0.2) * 24000) for each in speech.timings.sentences[1:]]
    )
    soundfile.write(
        root / "broken" / "tide.mp3", np.concatenate([parts[at] for at in (0, 2, 3, 3, 4)]), 24000
    )
    return root


@pytest.fixture(scope="module")
def results(systems, panel):
    folders = [Folder(name, systems / name) for name in ("timed", "untimed", "broken")]
    return list(longform.measure(folders, passages.read([systems]), systems / "work", panel))


def test_a_lost_and_a_doubled_sentence_raise_the_errors_and_are_named(results):
    clean, _, broken = results
    assert [clean.figures[name] for name in ("wer", "cer", "skipped", "repeated")] == [0, 0, 0, 0]
    assert min(broken.figures["wer"], broken.figures["cer"]) > 0.3
    assert [each.text for each in broken.sentences if each.skipped] == ["We walked to the old pier."]
    assert [each.text for each in broken.sentences if each.repeated] == ["Nobody spoke for a while."]
    assert broken.figures["boundaries_lost"] >= 2


def test_boundaries_are_found_in_audio_that_has_no_times(results):
    timed, untimed, _ = results
    assert len(timed.boundaries) == 4
    assert [each.time for each in untimed.boundaries] == pytest.approx(
        [b.time for b in timed.boundaries], abs=0.06
    )
    assert untimed.figures["composite"] == pytest.approx(timed.figures["composite"], abs=0.02)


def test_a_second_run_asks_no_judge_and_reports_every_system(
    command, systems, results, monkeypatch, tmp_path
):
    for judge in ("transcribe", "mos", "voices"):
        monkeypatch.setattr(Panel, judge, lambda *_: pytest.fail("a judge was asked again"))
    audio = ["--audio", systems / "timed", "--audio", f"other={systems / 'broken'}"]
    status, out, _ = command(
        "eval", "longform", systems, *audio, "--work", systems / "work", "-o", tmp_path / "r"
    )
    data, page = json.loads((tmp_path / "r.json").read_bytes()), (tmp_path / "r.html").read_text("utf-8")
    assert status == 0
    assert "| English | timed | 1 | 0.000 | 0.000 | 0 | 0 |" in out
    assert [(each["system"], each["skipped"]) for each in data["summary"]] == [("timed", 0), ("other", 1)]
    assert data["settings"]["judges"]["errors"] == "openai/whisper-small"
    assert (page.count("<svg"), "<audio" in page, "We walked to the old pier." in page) == (5, True, True)


def test_a_stopped_run_resumes_without_speaking_again(command, narrator, monkeypatch, tmp_path):
    (tmp_path / "a.txt").write_text("Come in. Sit down.")
    arguments = ["eval", "longform", tmp_path / "a.txt", "--only", "boundaries", "-o", tmp_path / "r"]
    arguments += ["--system", "on", "--system", "off=--continuity off"]
    stream, spoken = tenuto.Narrator.stream, []

    def stopping_once(self, text):
        spoken.append(self)
        if len(spoken) == 2:
            raise KeyboardInterrupt
        return stream(self, text)

    monkeypatch.setattr(tenuto.Narrator, "stream", stopping_once)
    assert command(*arguments)[0] == 130
    status, out, _ = command(*arguments)
    assert (status, len(spoken), "WER" in out) == (0, 3, False)
    on, off = json.loads((tmp_path / "r.json").read_bytes())["summary"]
    assert on["energy_db"] != off["energy_db"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "r.html", "r.json"]


def test_audio_is_spoken_again_once_tenuto_or_a_bundled_model_has_changed(narrator, monkeypatch, tmp_path):
    (tmp_path / "a.txt").write_text("Yes.")
    (passage,) = passages.read([tmp_path / "a.txt"])
    monkeypatch.setattr("tenuto.runtime.code_version._ROOT", tmp_path / "package")

    def audio_after_changing(name):
        file = tmp_path / "package" / name
        file.parent.mkdir(parents=True)
        file.write_text("new")
        return Narrated("ours").record(passage, ResultCache(tmp_path / "work")).file

    first = audio_after_changing("narration/loop.py")
    assert audio_after_changing("cli/speak.py") == audio_after_changing("__pycache__/hub.pyc") == first
    assert audio_after_changing("engines/magpie/mini/model/model.safetensors") != first


def test_silent_audio_is_all_errors_and_has_no_other_figures(command, tmp_path):
    (tmp_path / "a.txt").write_text("他们来了。我们走了。")
    soundfile.write(tmp_path / "a.wav", np.zeros(16000), 16000)
    assert command("eval", "longform", "--audio", tmp_path, "-o", tmp_path)[0] == 0
    (summary,) = json.loads((tmp_path / "longform.json").read_bytes())["summary"]
    assert [summary[name] for name in ("wer", "cer", "skipped", "similarity", "composite")] == [
        1,
        1,
        2,
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, [], "no text to measure"),
        ({}, ["a.txt", "--audio", "."], "add a.wav"),
        ({}, ["a.txt", "--audio", "nowhere"], "no such folder"),
        ({}, ["a.txt", "--only", "wer"], "no measure 'wer'"),
        ({}, ["a.txt", "--system", "x=--pitch 3"], "unrecognized"),
        ({}, ["a.txt", "--system", "x", "--system", "x"], "two systems"),
        ({"a.wav": "text"}, ["--audio", ".", "--only", "mos"], "not audio"),
        ({"a.wav": "", "a.mp3": ""}, ["--audio", "."], "keep one"),
        ({"a.wav": "", "a.json": '{"sentences": [{"start": 2, "end": 1}]}'}, ["--audio", "."], "a.json"),
        ({"a.wav": ""}, ["--audio", ".", "-o", "a"], "give -o another name"),
        ({"b.txt": "word " * 30_000}, ["b.txt"], "limit"),
        ({"m.jsonl": '{"audio": "a.wav", "text": "Hello."}'}, ["--manifest", "m.jsonl"], "three minutes"),
    ],
)
def test_bad_input_is_refused_in_one_line(command, tmp_path, monkeypatch, files, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.txt": "Hello.", **files}.items():
        (tmp_path / name).write_text(text)
    status, out, error = command("eval", "longform", *arguments)
    assert (status, out, error.count("\n"), message in error) == (2, "", 1, True)
    assert not list(tmp_path.glob("longform.*"))


def test_texts_of_three_to_four_minutes_are_joined_from_one_speakers_clips(command, tmp_path):
    clips = {
        "ann": "ann said these few plain words to us",
        "bo": "Bo said a few more, and stopped.",
        "li": "他说了这几句话。",
    }
    lines = [
        {"audio": "a.wav", "speaker": name, "text": text} for _ in range(130) for name, text in clips.items()
    ]
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, lines)))
    arguments = ["eval", "longform", "--manifest", tmp_path / "m.jsonl", "--save-texts", tmp_path / "texts"]
    assert command(*arguments)[0] == 0
    texts = [each.document.text for each in passages.read([tmp_path / "texts"])]
    assert sorted(text[:2] for text in texts) == ["An", "An", "Bo", "Bo", "他说"]
    for text in texts:
        assert len(set(text.replace("。", ". ").strip(" .\n").split(". "))) == 1
        assert 405 <= len(text.split()) <= 540 or 720 <= len(text.replace("。", "")) <= 960
    assert "exists already" in command(*arguments)[2]


def test_a_book_is_too_long_to_narrate_but_may_give_sentences(tmp_path):
    (book := tmp_path / "book.html").write_text("<p>We walked slowly back to the station.</p>" * 3000)
    (passage,) = passages.read([book])
    assert len(list(passage.script().paragraphs())) == 3000
    with pytest.raises(tenuto.InputError, match=r"book\.html: longer than the limit"):
        next(longform.measure([], [passage], tmp_path / "work"))
