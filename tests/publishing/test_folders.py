import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tinytag import TinyTag

import tenuto
from tenuto.errors import InputError
from tenuto.publishing import Output, publish
from tenuto.publishing.chapter_folder import ChapterFolder
from tenuto.script import About, Chapter, Script

NAMES = ["01 One", "02 第二章", "03 Three"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_files_are_the_whole_narration_cut_in_its_pauses(hummed, book, sound_of, tmp_path):
    whole = publish(hummed(book), Output(tmp_path / "a.wav", loudness=-21)).timings
    published = publish(hummed(book), Output(f"{tmp_path}/out/", format="wav"))
    assert names(tmp_path / "out") == [f"{name}.wav" for name in NAMES]
    sounds = [sound_of(file.path) for file in published.files]
    assert np.array_equal(np.concatenate(sounds), sound_of(tmp_path / "a.wav"))
    assert not any(sound[:2000].any() or sound[-2000:].any() for sound in sounds)
    assert published.timings.sentences == whole.sentences
    starts = [chapter.start for chapter in published.timings.chapters]
    assert starts == pytest.approx([chapter.start for chapter in whole.chapters], abs=0.002)


@pytest.mark.parametrize("options", [[], ["--acx"], ["--format", "m4a"]])
def test_timings_and_subtitles_are_true_to_the_files(
    humming_command, book, sound_of, onsets, tmp_path, options
):
    (tmp_path / "book.md").write_text(book, "utf-8")
    sides = "--timings", "out/t.json", "--subtitles", "s.srt"
    assert humming_command("book.md", "-o", "out/", *sides, *options) == (0, "", "")
    times = json.loads((tmp_path / "out/t.json").read_text("utf-8"))
    heard = []
    for file, chapter in zip(times["files"], times["chapters"], strict=True):
        sound = sound_of(tmp_path / "out" / file["name"])
        assert (file["start"], file["end"]) == (chapter["start"], chapter["end"])
        assert len(sound) / 24_000 == pytest.approx(file["end"] - file["start"], abs=0.06)
        heard += [file["start"] + onset for onset in onsets(sound)]
    assert heard == pytest.approx([sentence["start"] for sentence in times["sentences"]], abs=0.015)
    cues = re.findall(r"00:00:(\d\d),(\d+) -->", (tmp_path / "s.srt").read_text("utf-8"))
    assert heard == pytest.approx([float(".".join(cue)) for cue in cues], abs=0.015)


@pytest.mark.parametrize("format", ["mp3", "m4a", "opus", "flac", "wav"])
def test_a_rerun_replaces_its_own_files_and_no_others(hummed, tmp_path, format):
    def run(text, title="Ça 书"):
        script = replace(tenuto.parse(text, markdown=True), about=About(title))
        return publish(hummed(script), Output(tmp_path, format=format))

    (other := tmp_path / f"09 Song.{format}").write_text("precious")
    first, second = (file.path for file in run("# One\n\n# Two").files)
    tags, before = TinyTag.get(second), first.read_bytes()
    assert (tags.title, tags.album, tags.track) == ("Two", "Ça 书", 2)
    with pytest.raises(InputError, match=r"01 One.*not Tenuto's reading of 'Ça'"):
        run("# One\n\nAnother book.", "Ça")
    assert first.read_bytes() == before
    assert run("# One\n\nLonger now.").leftovers == (second,)
    assert first.read_bytes() != before
    assert (names(tmp_path), other.read_text()) == ([first.name, second.name, other.name], "precious")


@pytest.mark.parametrize("format", ["mp3", "m4a"])
@pytest.mark.parametrize("kind", ["file", "empty", "folder", pytest.param("link", marks=posix)])
def test_what_is_in_the_way_is_refused_before_any_speech(hummed, engine, book, tmp_path, capfd, kind, format):
    path = tmp_path / f"03 Three.{format}"
    {
        "file": lambda: path.write_text("precious" * 100),
        "empty": path.touch,
        "folder": path.mkdir,
        "link": lambda: path.symlink_to(tmp_path / "elsewhere"),
    }[kind]()
    with pytest.raises(InputError, match="move it away"):
        publish(hummed(book), Output(tmp_path, format=format))
    assert (engine.planned, names(tmp_path), capfd.readouterr().err) == (0, [path.name], "")


@given(st.text(st.characters(), max_size=300))
@example("../../up")
@example("/etc/x")
@example("C:\\x:stream")
@example("．．／＼ wide")
@example("NUL. . ")
@example("a\u202egpj.\ud800")
@example("长" * 300)
def test_no_title_steers_a_file(tmp_path_factory, title):
    folder = tmp_path_factory.getbasetemp() / "unmade"
    path = ChapterFolder(folder, Script((Chapter(title, ()),)), "mp3", "").claim(0)
    assert path.parent == folder
    assert re.fullmatch(r'01( [^<>:"/\\|?*]*[^<>:"/\\|?*. ])?\.mp3', path.name)
    assert path.name.isprintable() and len(path.name.encode()) < 143


def test_names_sort_in_the_order_of_the_book(tmp_path):
    folder = ChapterFolder(
        tmp_path, Script(tuple(Chapter("Same" * (i % 2), ()) for i in range(120))), "mp3", ""
    )
    made = [folder.claim(chapter, part).name for chapter in (0, 1, 9, 100) for part in range(60)]
    assert made == sorted(set(made))


@posix
def test_a_rerun_after_a_kill_leaves_no_litter(hummed, book, tmp_path):
    (out := tmp_path / "out").mkdir()
    code = """
import os, signal
from pathlib import Path
from tenuto.runtime.files import replacing
with replacing(*map(Path, ["out/01 One.mp3", "out/07 Gone.wav", "t.json", "a.m4b", "other.wav"])):
    os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -signal.SIGKILL
    assert len(names(out)) == 2
    (out / ".01 notes.part.mp3").touch()
    publish(hummed(book), Output(out, timings=tmp_path / "t.json"))
    publish(hummed(book), tmp_path / "a.m4b")
    assert names(out) == [".01 notes.part.mp3", *(f"{name}.mp3" for name in NAMES)]
    assert [name[:6] for name in names(tmp_path)] == [".other", "a.m4b", "out", "t.json"]


@posix
def test_a_second_run_spares_the_drafts_of_one_that_is_alive(hummed, book, tmp_path):
    def second_run(piece):
        if piece.words[0].text == "The":
            publish(hummed("# One"), tmp_path)

    publish(hummed(book), Output(tmp_path, loudness="off"), second_run)
    assert names(tmp_path) == [f"{name}.mp3" for name in NAMES]


def test_a_chapter_that_is_made_again_alone_keeps_its_name(humming_command, book, tmp_path):
    (tmp_path / "book.md").write_text(book, "utf-8")
    humming_command("book.md", "-o", "out/")
    assert humming_command("book.md", "-o", "out/", "--chapters", "3")[0] == 0
    assert names(tmp_path / "out") == [f"{name}.mp3" for name in NAMES]
    assert TinyTag.get(tmp_path / "out/03 Three.mp3").track == 3


def test_speech_saves_in_any_form(engine, book, monkeypatch, tmp_path):
    monkeypatch.setattr("tenuto.narrator.Narrator._engine_for", lambda *_: engine)
    narrator, script = tenuto.Narrator(cache=False), tenuto.parse(book, markdown=True)
    speech = narrator.speak(script)
    speech.save(f"{tmp_path}/out/")
    speech.save(tmp_path / "a.epub")
    assert names(tmp_path / "out") == [f"{name}.mp3" for name in NAMES]
    speech.save(tmp_path / "a.flac")
    publish(narrator.stream(script), tmp_path / "b.flac")
    assert (tmp_path / "a.flac").read_bytes() == (tmp_path / "b.flac").read_bytes()
