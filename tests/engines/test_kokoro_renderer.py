"""The distilled renderer: against the published decoder, across windows and edits, and its recipe."""

import importlib
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

import tenuto
from tenuto import engines
from tenuto.audio.bands import band_powers, decibels
from tenuto.engines.kokoro import renderer
from tenuto.engines.kokoro.engine import KokoroEngine
from tenuto.engines.kokoro.frames import FRAME, SAMPLE_RATE, STEP
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL, WEIGHTS, GraphCache, find_weights
from tenuto.engines.kokoro.onnx_runtime import open_runtime
from tenuto.engines.kokoro.phrase import spell
from tenuto.engines.kokoro.voices import one_of_each_kind

RECIPE = Path(__file__).parents[2] / "scripts" / "renderer"
TEXTS = {
    "en": "She picked up the basket, and walked quickly to the station.",
    "zh": "今天早上下了一场大雨，火车晚点了。",
}
MORE_TEXTS = {
    "en": (
        "When the lamps were lit, the old man drew his chair nearer to the fire and began to read.",
        "Nobody in the village could remember a winter so long, or a spring that came so late.",
    ),
    "zh": ("太阳落山以后，孩子们还在河边的草地上放风筝。", "他想了很久，终于决定把这件事告诉母亲。"),
}


@pytest.fixture(scope="module")
def kokoro(narrator):
    return engines.load("kokoro", None, "cpu")


@pytest.fixture(scope="module")
def plan(kokoro, narrator):
    def planned(name, sentence=None):
        voice = one_of_each_kind()[name]
        text = spell(next(narrator.read(sentence or TEXTS[voice.language]).sentences()).units)[0]
        return kokoro.planner().plan(text, voice.style(len(text))).frames, voice.embedding

    return planned


def spectral_distance(one, other):
    """Mean dB between mel bands, step by step, within 50 dB of the loudest. The overall level is taken out."""
    one, other = (decibels(band_powers(each, SAMPLE_RATE)) for each in (one, other))
    apart = (one - other)[one > one.max() - 50]
    return np.abs(apart - np.median(apart)).mean()


def test_it_has_the_published_decoders_spectrum_in_every_voice(kokoro, plan):
    """The published decoder's tilt follows each sentence's own statistics, so a voice is judged on three."""
    distances = []
    for name, voice in one_of_each_kind().items():
        for sentence in (TEXTS[voice.language], *MORE_TEXTS[voice.language]):
            frames, embedding = plan(name, sentence)
            first, last = np.flatnonzero(frames.energy > 0)[[0, -1]] // 2
            take = frames.cut(first - 4, last + 8)
            theirs, ours = (kokoro.renderer(kind).render(take, embedding, 0) for kind in ("published", None))
            distances.append(spectral_distance(theirs, ours))
    assert np.reshape(distances, (-1, 3)).mean(axis=1).max() < 3.5 and np.mean(distances) < 3.0
    assert spectral_distance(theirs, np.roll(ours, FRAME)) > 4  # the measure sees a slip of one frame


def test_windows_leave_no_seam(kokoro, plan, monkeypatch):
    whole = kokoro.distilled().render(*plan("viola"), 0)
    monkeypatch.setattr(renderer, "_MAX_WINDOW", 23)
    assert np.abs(kokoro.distilled().render(*plan("viola"), 0) - whole).max() < 0.002 * np.abs(whole).max()


@pytest.mark.parametrize("name", ["viola", "reed", "pipa"])
def test_an_edit_leaves_the_sound_around_it_as_it_was(name, kokoro, plan):
    """Later pulses move within their period until the voice next stops, so there spectra are compared."""
    frames, voice = plan(name)
    (voiced,) = np.nonzero(frames.voiced())
    start = voiced[len(voiced) // 2]
    edited = frames.shift_pitch(4.0 * np.isin(np.arange(len(frames.pitch)), range(start, start + 16)))
    plain, marked = (kokoro.distilled().render(each, voice, 0) for each in (frames, edited))
    before, word, after = (
        slice(first * STEP, last * STEP)
        for first, last in ((0, start - 32), (start, start + 16), (start + 48, len(frames.pitch)))
    )
    assert np.abs(plain - marked)[before].max() < 0.002 * np.abs(plain).max()
    assert spectral_distance(plain[after], marked[after]) < 1.5 < spectral_distance(plain[word], marked[word])


@pytest.mark.parametrize("length", [1, 2, 30])
@pytest.mark.parametrize("hz", [0, 30, 2000])
def test_any_plan_gives_finite_sound_of_its_own_length(length, hz, kokoro, plan):
    frames, voice = plan("viola")
    frames = replace(frames.cut(30, 30 + length), pitch=np.full(2 * length, hz, np.float32))
    samples = kokoro.distilled().render(frames, voice, 0)
    assert len(samples) == length * FRAME and np.isfinite(samples).all()


def test_a_waiting_listener_gets_the_samples_of_a_file(narrator):
    text = (
        "When the rain had stopped, and the last of the carts had gone down the long road to the mill, " * 2
    )
    streamed = np.concatenate(
        [piece.samples for piece in narrator.stream(f"{text}we left. It was late.", eager=True)]
    )
    assert np.array_equal(streamed, narrator.speak(f"{text}we left. It was late.").samples)


LONG_STARTS = [
    "Long after midnight, when the wind had dropped and the dogs were quiet, a lamp still burned in the mill.",
    "Strictly speaking (and the clerk always spoke strictly), the parcel should never have left the office at all.",
    "Would you really have walked all that way through the snow, only to bring an old man his spectacles?",
    "She counted the silver spoons, and afterwards the forks, and found [one]{pitch=+4st pause=400ms} too many.",
    "天还没有亮，村口的老槐树下已经站满了人，大家都在等那辆开往县城的汽车。",
]


@pytest.mark.parametrize("text", LONG_STARTS)
@pytest.mark.parametrize("settings", [{}, {"rate": 1.3}, {"continuity": False}])
def test_a_long_first_sentence_opens_before_the_rest_is_rendered(text, settings, narrator, monkeypatch):
    whole = tenuto.Narrator(cache=False, **settings).speak(text)
    allowed, synthesize = threading.Event(), KokoroEngine.synthesize
    monkeypatch.setattr(KokoroEngine, "synthesize", lambda *given: allowed.wait(10) and synthesize(*given))
    stream = tenuto.Narrator(**settings).stream(text, eager=True)
    first = next(stream)
    assert first.words and 1 < len(first.samples) / first.sample_rate < 2.3 and stream.progress == 0
    assert stream.timings.words == first.words
    allowed.set()
    pieces = [first, *stream]
    assert np.array_equal(np.concatenate([piece.samples for piece in pieces]), whole.samples)
    times = [(word.start, word.end) for piece in pieces for word in piece.words]
    assert times == [(word.start, word.end) for word in whole.timings.words]
    assert len(list(tenuto.Narrator(**settings).stream(text, eager=True))) == 1  # it is stored now


@pytest.mark.parametrize(
    "mark", ["volume=+6dB", "length=2", "pause=500ms", "whisper", "pitch=-5st", "emphasis"]
)
def test_a_mark_in_the_opening_makes_the_listener_wait_for_the_whole(mark, narrator):
    text = LONG_STARTS[0].replace("midnight", f"[midnight]{{{mark}}}")
    (piece,) = narrator.stream(text, eager=True)
    assert np.array_equal(piece.samples, narrator.speak(text).samples)


def test_an_opening_too_short_to_last_until_the_rest_is_not_sent(narrator):
    text = "In 1,234,567,891 cases people came to see the lamp that still burned in the mill."
    assert len(list(narrator.stream(text, eager=True))) == 1


def test_the_number_of_threads_changes_no_sample(narrator, monkeypatch):
    sounds = []
    for threads in ("1", "3"):
        monkeypatch.setenv("TENUTO_THREADS", threads)
        monkeypatch.setattr("tenuto.engines._LOADED", {})
        sounds.append(tenuto.Narrator(cache=False).speak(LONG_STARTS[0]).samples)
    assert np.array_equal(*sounds)
    monkeypatch.setenv("TENUTO_THREADS", "all")
    monkeypatch.setattr("tenuto.engines._LOADED", {})
    with pytest.raises(tenuto.InputError, match="TENUTO_THREADS=all"):
        tenuto.Narrator().speak("Yes.")


def test_the_published_decoder_is_an_option_with_takes_of_its_own(narrator, command, tmp_path):

    sounds = []
    for options in ([], ["--renderer", "published"]):
        assert command("speak", "--text", "Good evening.", "-o", tmp_path / "a.wav", *options)[0] == 0
        sounds.append(soundfile.read(tmp_path / "a.wav")[0])
    assert len(sounds[0]) == pytest.approx(len(sounds[1]), abs=4 * FRAME)
    assert np.abs(sounds[0][:9000] - sounds[1][:9000]).max() > 0.01
    for settings, message in (({}, "use distilled or published"), ({"engine": "magpie"}, "leave it out")):
        with pytest.raises(tenuto.InputError, match=message):
            tenuto.Narrator(renderer="other", **settings)


def test_the_recipe_goes_on_from_the_shipped_weights(narrator, tmp_path, monkeypatch):
    def run(script, *arguments):
        command = [sys.executable, RECIPE / script, *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    monkeypatch.setenv("TORCHDYNAMO_DISABLE", "1")  # compiling is slow, and needs a C++ compiler
    (tmp_path / "a.txt").write_text(TEXTS["en"])
    run(
        "teach.py",
        tmp_path / "a.txt",
        "--voices",
        tmp_path,
        "--only",
        "viola",
        "--share",
        0.01,
        "-o",
        tmp_path / "clips",
    )
    settings = tmp_path / "clips", "--steps", 2, "--batch", 4, "--no-compile"
    shipped, fresh = (
        float(
            run("train.py", *settings, *start, "-o", tmp_path / f"{at}.onnx").split("mel=")[1].split(",")[0]
        )
        for at, start in enumerate((["--start", WEIGHTS / "renderer.onnx"], []))
    )
    assert shipped < fresh / 3
    assert (tmp_path / "0.onnx").stat().st_size == pytest.approx(
        (WEIGHTS / "renderer.onnx").stat().st_size, rel=0.01
    )
    run("fit_norms.py", "--voices", tmp_path, "--blends", 2, "-o", tmp_path / "norms.npz")
    with np.load(tmp_path / "norms.npz") as made, np.load(WEIGHTS / "statistics.npz") as kept:
        voice = one_of_each_kind()["viola"].embedding
        means = [(voice @ each["factors"] + each["offsets"]) @ each["3"][0] for each in (made, kept)]
    assert np.corrcoef(*means)[0, 1] > 0.99


@pytest.fixture
def teach(monkeypatch):
    monkeypatch.syspath_prepend(RECIPE)
    with torch.compiler.set_stance("force_eager"):
        yield importlib.import_module("teach")


def test_with_a_sentences_own_statistics_the_teacher_is_the_published_decoder(teach, kokoro, plan):
    """But for the phase of its source, which moves the spectrum a little."""
    teacher = teach.Teacher(GraphCache(find_weights(DEFAULT_MODEL), open_runtime("cpu")), torch.device("cpu"))
    frames, voice = plan("viola")
    before, after = renderer._PLANNED_SILENCE
    padded = frames.cut(-before, len(frames) + after)
    taught = teacher.speak(padded, voice, teacher.statistics([padded], voice))
    published = kokoro.renderer("published").render(frames, voice, 0)
    assert spectral_distance(published, taught[before * FRAME : -after * FRAME]) < 1.5


@pytest.mark.parametrize(("hz", "gain"), [(0, 0), (4800, 0), (9600, 0), (70, 1), (1000, 1), (4900, 1)])
def test_clips_lose_the_generators_offset_and_tones_and_nothing_else(teach, hz, gain):
    wave = np.cos(2 * np.pi * hz * np.arange(SAMPLE_RATE) / SAMPLE_RATE).astype(np.float32)
    middle = slice(SAMPLE_RATE // 4, -SAMPLE_RATE // 4)
    assert np.abs(teach.without_tones(wave) - gain * wave)[middle].max() < 0.01
