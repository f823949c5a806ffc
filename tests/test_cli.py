import io
import json
import os
import pty
import resource
import signal
import subprocess
import sys
import termios
import time

import pytest
import soundfile

TENUTO = [sys.executable, "-m", "tenuto"]
LONG = "The train went on through the night, and nobody slept. " * 100


def test_speak_writes_audio_timings_and_subtitles(narrator, command, tmp_path):
    source, audio, timings, cues = (tmp_path / name for name in ("a.md", "a.mp3", "a.json", "a.srt"))
    source.write_text("# Prices\n\nIt cost **$5**. 很好。", "utf-8")
    assert command("speak", source, "-o", audio, "--timings", timings, "--subtitles", cues, "--no-cache") == (
        0,
        "",
        "",
    )
    times = json.loads(timings.read_text("utf-8"))
    assert [word["text"] for word in times["words"]] == ["Prices", "It", "cost", "$5", "很", "好"]
    assert times["chapters"] == [{"title": "Prices", "start": 0, "end": times["duration"]}]
    assert soundfile.info(audio).duration == pytest.approx(times["duration"], abs=0.05)
    assert "It cost $5." in cues.read_text("utf-8")


def test_stdin_to_a_pipe(narrator):
    done = subprocess.run([*TENUTO, "speak", "-", "-o", "-"], input=b"Good evening.", capture_output=True)
    samples, rate = soundfile.read(io.BytesIO(done.stdout))
    assert (done.returncode, done.stderr, rate) == (0, b"", 24000)
    assert 0.7 < len(samples) / rate < 2
    assert samples.std() > 0.02


def test_read_shows_spoken_forms_and_loads_no_model(command):
    text = "It cost $5. 你好，我有2只猫。"
    status, out, _ = command("read", "--text", text, "--json")
    english, chinese = json.loads(out)["chapters"][0]["sentences"]
    assert (status, english["text"], english["spoken"]) == (0, "It cost $5.", "It cost five dollars.")
    assert english["pronunciation"].endswith("fˈIv dˈɑləɹz.")
    assert chinese["spoken"] == "你好，我有两只猫。"
    assert chinese["pronunciation"].startswith("ni2 hao3 ")
    assert "five dollars" in command("read", "-", stdin=text.encode())[1]
    code = "import sys, tenuto.cli; tenuto.cli.main(['read', '--text', 'Hi.']); "
    code += "assert 'tenuto.engines.kokoro.engine' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_a_british_voice_gets_british_sounds(command):
    assert "ɑː" in command("read", "--text", "bath", "--voice", "tabor")[1]


def test_what_cannot_be_spoken_is_reported_with_its_place(command):
    status, out, err = command("read", "-", stdin="Fine.\n\nSee 🙂 signed.[17] Next.".encode())
    assert status == 0
    assert "stdin, line 3, column 5: cannot speak '🙂'" in err
    assert "See signed." in " ".join(out.split())
    assert "17" not in out


def test_voices(command):
    lines = command("voices")[1].splitlines()
    assert lines[0].split()[0] == "viola"
    assert sum("default" in line for line in lines) == 2
    assert any(line.startswith("af_heart") for line in lines)


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["-"], b"", "no text"),
        (["-"], bytes(range(256)), "binary"),
        (["--text", "🙂"], b"", "nothing here can be spoken"),
        (["missing.txt"], b"", "no such file"),
        ([], b"", "INPUT is missing"),
        (["--text", "Hi", "--voice", "nobody"], b"", "unknown voice"),
        (["--text", "Hi", "--voice", "gone.bin"], b"", "cannot read the voice"),
        (
            ["--text", "Hi [there]{pitch=+40st}"],
            b"",
            "line 1, column 11: pitch=+40st is out of range; use -12st",
        ),
        (["--text", "Hi [there]{voice=nobody}"], b"", "line 1, column 11: unknown voice"),
        (["--text", "Hi", "--llm", "x/y"], b"", "add --instruct"),
        (["text.txt", "--text", "Hi"], b"", "one argument too many"),
        (["--text", "Hi", "--shout"], b"", "unrecognized"),
        (["--text", "Hi", "--voice", "~nobody-at-all/v.bin"], b"", "cannot read the voice"),
        (["--text", "He [said{pitch=+4st} so."], b"", "column 9"),
        (["--text", "He [said] {pitch=+4st} so."], b"", "column 11"),
        (["--text", "Hi", "--rate", "nan"], b"", "out of range"),
        (["--text", "Hi", "--seed", "-1"], b"", "negative"),
        (["--text", "Hi", "--engine", "other"], b"", "unknown engine"),
        (["--text", "Hi", "--device", "tpu"], b"", "unknown device"),
        (["--text", "Hi", "--device", "cuda:99"], b"", "CUDA"),
        (["--text", "Hi", "--model", "."], b"", "neither"),
        (["--text", "Hi", "--model", "no/such/folder"], b"", "check the name"),
        (["--text", "Hi", "--model", "text.txt"], b"", "not the full-precision ONNX file"),
        (["--text", "Hi", "--subtitles", "out.doc"], b"", ".srt"),
        (["--text", "Hi", "--timings", "nowhere/t.json"], b"", "nowhere"),
        (["text.txt", "--timings", "text.txt"], b"", "is the text being read"),
    ],
)
def test_bad_input_is_one_line_and_harms_nothing(command, tmp_path, monkeypatch, arguments, stdin, cause):
    monkeypatch.chdir(tmp_path)
    before = {"out.wav": "precious", "text.txt": "Hello."}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    status, out, err = command("speak", *arguments, "-o", "out.wav", stdin=stdin)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_leaves_the_old_file(narrator, tmp_path, number):
    out = tmp_path / "out.wav"
    out.write_text("precious")
    process = subprocess.Popen(
        [*TENUTO, "speak", "--text", LONG, "-o", out],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not any(path.stat().st_size > 200_000 for path in tmp_path.iterdir()):
        time.sleep(0.05)
    for _ in range(3):  # impatiently
        process.send_signal(number)
        time.sleep(0.05)
    assert process.communicate()[1] == b"tenuto: stopped; repeat the command to go on\n"
    assert (process.returncode, list(tmp_path.iterdir()), out.read_text()) == (130, [out], "precious")


@pytest.mark.parametrize("fills", ["output", "cache"])
def test_a_full_disk_is_one_line(narrator, tmp_path, fills):
    out = tmp_path / "out.wav"
    out.write_text("precious")
    done = subprocess.run(
        [*TENUTO, "speak", "--text", LONG, "-o", out, "--no-cache"],  # a full store adds its own warning
        capture_output=True,
        text=True,
        env=os.environ | ({"TENUTO_CACHE": str(tmp_path / "cache")} if fills == "cache" else {}),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert (done.returncode, done.stderr.count("\n"), out.read_text()) == (1, 1, "precious")
    assert ("out.wav" if fills == "output" else "TENUTO_CACHE") in done.stderr
    assert [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size] == [out]


def test_a_terminal_gets_a_bar_with_the_time_left(narrator, tmp_path):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run(
        [*TENUTO, "speak", "--text", "One. Two.", "-o", tmp_path / "a.wav"], stderr=terminal, check=True
    )
    drawn = os.read(screen, 10_000).decode()
    assert "Speaking" in drawn
    assert "left" in drawn


def test_direct_prints_the_text_with_marks(command, tmp_path):
    assert command("direct", "--text", "I never said it.", "stress never") == (
        0,
        "I [never]{emphasis} said it.\n",
        "",
    )
    (tmp_path / "a.md").write_bytes("# 题\r\n\r\n写得**真**好。\r\n".encode())
    status, out, _ = command("direct", tmp_path / "a.md", "--markers", "把“好”字拉长")
    assert (status, out.partition("{")[0], out[-3:]) == (0, "# 题\r\n\r\n写得**真**[好]", "。\r\n")
    status, out, err = command("direct", "--text", "Hello.", "like a pirate")
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    "way",
    [
        ["--text", "Wait[]{pause=650ms} here."],
        ["--text", "Wait‥ here.", "--markers"],
        ["--text", '<speak>Wait<break time="650ms"/> here.</speak>'],
        ["--text", "Wait here.", "--instruct", 'pause for 650 ms after "wait"'],
    ],
)
def test_every_way_of_writing_a_mark_reaches_the_audio(narrator, command, tmp_path, way):
    assert command("speak", *way, "-o", tmp_path / "a.wav", "--timings", tmp_path / "a.json")[0] == 0
    wait, here = json.loads((tmp_path / "a.json").read_text())["words"]
    assert here["start"] - wait["end"] == pytest.approx(0.65, abs=0.002)


def test_a_lexicon_applies_to_the_whole_text(command, tmp_path):
    (tmp_path / "names.txt").write_text('[Siobhan]{say="shiv awn"}')
    out = command("read", "--text", "Siobhan came. Ask Siobhan.", "--lexicon", tmp_path / "names.txt")[1]
    assert out.count("shiv awn") == 2


def test_ssml_sentences_end_without_a_stop(command):
    out = command("read", "--json", "--text", "<!-- a note --><speak><s>one two</s><s>three</s></speak>")[1]
    assert [each["text"] for each in json.loads(out)["chapters"][0]["sentences"]] == ["one two", "three"]
