import base64
import io
import json
import re

import numpy as np
import pyloudnorm
import pytest
import soundfile
from playwright.sync_api import sync_playwright

from tenuto.evaluation.intervals import crossed_interval, mean_interval

SYSTEMS = {"Zephyrine": (24_000, 0.5, 0.0), "Quillon": (16_000, 0.02, 0.7)}  # sample rate, level, silence
TEXTS = {
    "Zephyrine-one": "I [never]{emphasis} said “</script><b>that”.",
    "two": "这字写得[真好]{pitch=+3st}。",
    "three": "Nothing is marked.",
}


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Each system's name is in its folder's name, its files' tags and one text's name."""
    monkeypatch.chdir(tmp_path)
    for system, (rate, level, silence) in SYSTEMS.items():
        (tmp_path / system).mkdir()
        for number, name in enumerate(TEXTS, 1):
            tone = level * np.sin(2 * np.pi * 300 * number * np.arange(rate // 2) / rate)
            with soundfile.SoundFile(f"{system}/{name}.flac", "w", rate, 1) as file:
                file.artist = system
                file.write(np.pad(tone, round(silence * rate)))
    for name, text in TEXTS.items():
        (tmp_path / "Quillon" / f"{name}.txt").write_text(text, "utf-8-sig")
    return tmp_path


@pytest.fixture
def key(folders, command):
    assert command("eval", "listen", *SYSTEMS)[0] == 0
    return json.loads((folders / "listen.json").read_text())


def clips_of(page):
    audio = json.loads(re.search('id="data">(.*?)</script>', page.read_text("utf-8"))[1])["audio"]
    return {name: base64.b64decode(each) for name, each in audio.items()}


def plant(path, key, listener, answers, encoding="utf-8", **changes):
    """Each answer is a task, its systems, a text and a value."""
    names = {tuple(clip): name for name, clip in key["clips"].items()}
    given = [
        {"task": task, "clips": [names[each, text] for each in systems], "answer": value}
        for task, systems, text, value in answers
    ]
    values = {"version": 1, "kind": "listening answers", "test": key["test"], "listener": listener}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(values | {"answers": given} | changes), encoding)
    return path


def scored(folder):
    found = json.loads((folder / "listen-scores.json").read_text())["scores"]
    return {(each["measure"], *each["systems"]): each for each in found}


@pytest.mark.parametrize("click", [False, True])
def test_clips_differ_in_neither_loudness_nor_silence_nor_format(folders, command, click):
    if click:  # which would clip at the usual level
        samples, rate = soundfile.read("Quillon/two.flac")
        samples[len(samples) // 2] = 0.6
        soundfile.write("Quillon/two.flac", samples, rate)
    command("eval", "listen", *SYSTEMS)
    clips = [soundfile.read(io.BytesIO(each)) for each in clips_of(folders / "listen.html").values()]
    levels = [pyloudnorm.Meter(rate).integrated_loudness(samples) for samples, rate in clips]
    assert np.ptp(levels) < 0.2
    assert levels[0] < -24 if click else levels[0] == pytest.approx(-23, abs=0.2)
    assert max(np.abs(samples).max() for samples, _ in clips) < 0.9
    assert [(round(len(samples) / rate, 1), rate) for samples, rate in clips] == [(0.9, 48_000)] * 6


def test_planted_answers_give_their_scores(folders, key, command):
    (z, q), (one, two, _) = SYSTEMS, TEXTS
    for number, rating in enumerate([5, 4, 4, 3]):
        answers = [("mos", [z], text, rating) for text in TEXTS] + [("mos", [q], text, 2) for text in TEXTS]
        answers += [("preference", [z, q], one, 0), ("preference", [q, z], two, 1)]
        answers += [("preference", [q, z], "three", [0, None][number % 2])]
        answers += [("stress", [z], one, 1), ("stress", [q], two, [4, 5, 0, None][number])]
        plant(folders / "back" / f"{number}.json", key, str(number), answers)
    plant(folders / "back" / "half way.txt", key, "3", answers[:4], "utf-16")
    status, out, _ = command("eval", "listen", "--answers", "back")
    found = scored(folders)
    assert {name: each["estimate"]["mean"] for name, each in found.items()} == {
        ("mos", z): 4,
        ("mos", q): 2,
        ("mos_difference", z, q): 2,
        ("preference", z, q): 0.75,
        ("stress", z): 1,
        ("stress", q): 0.5,
    }
    # The listeners' means have a standard error of 0.408, and three texts give t = 4.303.
    assert (status, "| Zephyrine | 4.00 (2.24 to 5.00) | 12 | 4 | 3 |" in out) == (0, True)
    assert found["mos", q]["estimate"]["low"] < 2 < found["mos", q]["estimate"]["high"]
    assert found["stress", q]["chance"] == pytest.approx(2 / 6, abs=1e-4)
    assert found["stress", q]["estimate"]["low"] is None  # one text


@pytest.mark.parametrize(("by_listener", "by_text"), [(0, 0), (0.6, 0), (0, 0.6), (0.5, 0.5)])
def test_intervals_hold_the_truth_when_listeners_and_texts_differ(by_listener, by_text):
    rng, (listeners, texts) = np.random.default_rng(0), np.indices((12, 10)).reshape(2, -1)
    held, widths = [], []
    for _ in range(400):
        values = rng.normal(3, 0.5, 120) + rng.normal(0, by_listener, 12)[listeners]
        values += rng.normal(0, by_text, 10)[texts]
        _, low, high = crossed_interval(values, listeners.tolist(), texts.tolist(), (1, 5))
        held.append(low < 3 < high)
        widths.append(high - low)
    assert np.mean(held) >= 0.93
    assert np.mean(widths) < 6 * np.sqrt(0.25 / 120 + by_listener**2 / 12 + by_text**2 / 10)


def test_the_interval_of_a_mean_is_students():
    assert mean_interval([1, 2, 3, 4, 5]).text() == "3.00 (1.04 to 4.96)"
    assert mean_interval([1]).text() == "1.00"


@pytest.mark.parametrize(
    ("answers", "changes", "message"),
    [
        ([("mos", ["Quillon"], "two", 6)], {}, "cannot give"),
        ([("mos", ["Quillon"], "two", True)], {}, "cannot give"),
        ([("stress", ["Quillon"], "three", None)], {}, "cannot give"),
        ([("preference", ["Quillon", "Quillon"], "two", 0)], {}, "cannot give"),
        ([("mos", ["Quillon"], "two", 1), ("mos", ["Quillon"], "two", 2)], {}, "two answers"),
        ([], {}, "no answers"),
        ([], {"test": "other"}, "another test"),
        ([], {"version": 2}, "another version"),
        ([], {"kind": None}, "does not hold listening answers"),
    ],
)
def test_bad_answers_are_refused(folders, key, command, answers, changes, message):
    file = plant(folders / "a.json", key, "a", answers, **changes)
    status, _, error = command("eval", "listen", "--answers", file)
    assert (status, message in error, [*folders.glob("listen-*")]) == (2, True, [])


def test_a_key_or_page_is_never_replaced(folders, key, command):
    file = plant(folders / "a.json", key, "a", [("mos", ["Quillon"], "two", 3)])
    assert command("eval", "listen", *SYSTEMS)[0] == 2
    assert command("eval", "listen", "--answers", file, "-o", "listen")[0] == 2
    assert json.loads((folders / "listen.json").read_text()) == key
    (folders / "listen.json").rename("key.json")
    assert command("eval", "listen", "--answers", file, "--key", "key.json", "-o", "listen")[0] == 2
    assert clips_of(folders / "listen.html").keys() == key["clips"].keys()


@pytest.mark.parametrize(
    ("arguments", "samples", "message"),
    [
        (["Quillon"], None, "2 to 8 systems"),
        (["Quillon", "Quillon=Zephyrine"], None, "two systems are called"),
        (["Quillon", "nowhere"], None, "not a folder of audio"),
        ([*SYSTEMS, "--tasks", "mushra"], None, "no task"),
        ([*SYSTEMS, "--texts", "Zephyrine"], None, "marks a stress"),
        (SYSTEMS, ("four", np.ones(800) / 2), "no audio for four"),
        (SYSTEMS, ("two", np.zeros(800)), "no sound"),
        (SYSTEMS, ("two", np.zeros(31 * 8000)), "longer than"),
    ],
)
def test_a_test_that_would_mislead_is_not_made(folders, command, arguments, samples, message):
    if samples:
        soundfile.write(f"Quillon/{samples[0]}.flac", samples[1], 8000)
    status, _, error = command("eval", "listen", *arguments)
    assert (status, message in error, [*folders.glob("*listen*")]) == (2, True, [])


# Hurries the sound, and notes each clip that is played.
HURRY = """
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  window.played = this.src;
  this.playbackRate = 16;
  return play.call(this);
};
"""


def test_in_a_browser_the_page_is_blind_and_its_answers_score(folders, key, command, program):
    path, clips = program("chromium", "chromium-browser", "google-chrome"), clips_of(folders / "listen.html")
    systems = {each: key["clips"][name][0] for name, each in clips.items()}
    seen, faults = [str(each) for each in clips.values()], []
    quiet = ["background-networking", "component-update", "sync", "quic", "gpu"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=[f"--disable-{each}" for each in quiet]
        )
        page = browser.new_page(locale="en-US")
        page.add_init_script(HURRY)
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda made: made.url.startswith(("file:", "data:", "blob:")) or faults.append(made)
        )
        page.goto((folders / "listen.html").as_uri())

        def press(name):
            page.get_by_role("button", name=name, exact=True).dispatch_event("click")

        def hear(name):
            press(name)
            page.locator(".heard", has_text=name).wait_for()
            return systems[base64.b64decode(page.evaluate("played").partition(",")[2])]

        press("Start")
        for number in range(2 + 6 + 3):  # as a listener who likes Quillon
            if number == 4:
                page.reload()
            assert f"Question {number + 1} of 11" in page.inner_text("main")
            assert page.locator("button:enabled").count() == 1 + (number > 0) + (number >= 8)
            seen += [page.content(), page.evaluate("JSON.stringify(localStorage)")]
            if number < 2:
                hear("Play")
                words = page.inner_text(".words").strip()
                assert words in ("I never said “</script><b>that”.", "这字写得真好。")
                press("never" if "never" in words else "真")
            elif number < 8:
                press("5 Excellent" if hear("Play") == "Quillon" else "2 Poor")
            else:
                press("AB"[[hear("Play A"), hear("Play B")].index("Quillon")])
            press("Next")
        with page.expect_download() as download:
            press("Save my answers")
        download.value.save_as("answers.json")

        page.on("dialog", lambda dialog: dialog.accept())
        first = page.evaluate("Object.values(localStorage)[0]")
        press("Start again for another listener")
        press("Start")
        sittings = [json.loads(each) for each in (first, page.evaluate("Object.values(localStorage)[0]"))]
    assert all(sittings[0][part] != sittings[1][part] for part in ("listener", "questions"))
    seen += [(folders / name).read_text("utf-8") for name in ("answers.json", "listen.html")]
    assert not re.search('zephyrine|quillon|stressed"|emphasis', " ".join(seen), re.IGNORECASE)
    assert not faults

    assert command("eval", "listen", "--answers", "answers.json")[0] == 0
    means = {name: each["estimate"]["mean"] for name, each in scored(folders).items()}
    assert (means["mos", "Quillon"], means["mos", "Zephyrine"], means["preference", *SYSTEMS]) == (5, 2, 0)
    assert {mean for name, mean in means.items() if name[0] == "stress"} == {1}
