"""Nothing is replaced but plain audio, and Tenuto's own earlier output of the same book."""

import errno
import json
import os
import shutil
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import tenuto
from tenuto.cli import main
from tenuto.publishing import Output, publish

BOOK = "Chapter 1\n\nOne is here.\n\nChapter 2\n\nTwo is here.\n"
OTHER = "Chapter 1\n\nA wholly different book.\n\nChapter 2\n\nIts end.\n"
SUBTITLES = "1\n00:00:01,000 --> 00:00:02,000\nChapter 1 One is here.\n\n"
BOOKS = [["-o", name] for name in ("ch/", "a.m4b", "a.m4a", "a.epub")]
BOOKS += [["-o", "ch/", "--format", format] for format in ("wav", "flac", "opus", "m4a")] + [
    ["-o", "ch/", "--acx"]
]
SIDES = ["--timings", "t.json", "--subtitles", "s.srt"]


@pytest.fixture
def speak(humming_command, tmp_path):
    (tmp_path / "v2").mkdir()
    (tmp_path / "book.txt").write_text(BOOK)
    (tmp_path / "v2/book.txt").write_text(OTHER)

    def run(*arguments):
        status, _, err = humming_command(*arguments)
        assert status == 0, err

    return run


@pytest.fixture
def refused(speak, humming_command, engine, tmp_path):
    """Before any speech, in one line, and with no file changed."""

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(*arguments):
        before, planned = files(), engine.planned
        status, _, err = humming_command(*arguments)
        assert (status, err.count("\n"), engine.planned, files()) == (2, 1, planned, before), err
        return err

    return run


@pytest.mark.parametrize("output", BOOKS, ids=" ".join)
def test_another_book_of_the_same_name_is_refused_and_an_edited_one_is_not(speak, refused, output):
    speak("book.txt", *output, *SIDES)
    assert "not Tenuto's reading of 'book'" in refused("v2/book.txt", *output)
    Path("book.txt").write_text("Chapter 1\n\nEvery word has now changed.\n\nChapter 2\n\nAll of them.\n")
    speak("book.txt", *output, *SIDES)
    assert "Every word" in Path("s.srt").read_text()


@pytest.mark.parametrize("output", BOOKS[:2], ids=" ".join)
def test_a_book_is_known_after_a_move_or_with_another_title(speak, output):
    speak("book.txt", *output)
    Path("v2/draft 2.txt").write_text(BOOK + "\nAnd a new ending.\n")
    speak("v2/draft 2.txt", *output, "--title", "A better title")


def test_a_book_and_its_audio_can_move_together(speak, tmp_path):
    speak("v2/book.txt", "-o", "v2/ch/")
    shutil.move("v2", "v3")
    Path("v3/book.txt").write_text(BOOK)
    speak("v3/book.txt", "-o", "v3/ch/")


def test_texts_with_no_file_are_told_apart(speak, refused):
    speak("--text", BOOK, "-o", "ch/")
    speak("--text", BOOK.replace("Two", "Three"), "-o", "ch/")
    refused("--text", OTHER, "-o", "ch/")


@pytest.mark.parametrize("output", BOOKS[:4], ids=" ".join)
def test_output_with_no_fingerprint_is_known_by_its_title(speak, refused, monkeypatch, output):
    with monkeypatch.context() as patch:
        patch.setattr("tenuto.publishing.fingerprint.Fingerprint.__str__", lambda _: "")
        speak("book.txt", *output, *SIDES)
    refused("v2/book.txt", *output, "--title", "Another")
    Path("book.txt").write_text(OTHER)
    speak("book.txt", *output, *SIDES)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("other.m4b", "A bought audiobook", ["-o", "other.m4b"]),
        ("other.epub", "Not even a zip", ["-o", "other.epub", "--format", "wav"]),
        ("notes.txt", "My notes", ["-o", "notes.txt", "--format", "wav"]),
        ("notes.raw", "My notes", ["-o", "notes.raw", "--format", "pcm"]),
        ("package.json", '{"version": 1}', ["-o", "a.wav", "--timings", "package.json"]),
        ("list.json", "[1, 2]", ["-o", "ch/", "--timings", "list.json"]),
        ("film.srt", SUBTITLES, ["-o", "a.wav", "--subtitles", "film.srt"]),
        (
            "film.vtt",
            "WEBVTT\n\n00:00.100 --> 00:02.000\nMine.\n",
            ["-o", "a.wav", "--subtitles", "film.vtt"],
        ),
    ],
)
def test_a_users_file_is_spared(refused, name, content, options):
    Path(name).write_text(content)
    assert name in refused("book.txt", *options)


def test_an_epub_that_tenuto_did_not_make_is_spared(refused):
    with zipfile.ZipFile("other.epub", "w") as book:
        book.writestr("EPUB/package.opf", '<dc:title>book</dc:title><meta property="media:duration">0:01:00<')
    refused("book.txt", "-o", "other.epub")


@pytest.mark.parametrize(("option", "name"), [("--timings", "in.txt"), ("--subtitles", "s.srt")])
def test_the_file_on_stdin_is_spared(speak, monkeypatch, capsys, option, name):
    speak("book.txt", "-o", "a.wav", *SIDES)
    Path("in.txt").write_text(BOOK)
    before = Path(name).read_bytes()
    with Path(name).open() as stream:
        monkeypatch.setattr("sys.stdin", stream)
        assert main(["speak", "-", "-o", "a.wav", option, name]) == 2
    assert ("is the text being read" in capsys.readouterr().err, Path(name).read_bytes()) == (True, before)


@pytest.mark.parametrize(
    "output",
    [[f"a.{suffix}"] for suffix in ("wav", "mp3", "opus", "m4a", "aac", "pcm")]
    + [["a.out", "--format", format] for format in ("flac", "pcm", "aac")],
    ids=" ".join,
)
def test_plain_audio_is_replaced_with_its_own_times(speak, output):
    speak("--text", "One thing.", "-o", *output, *SIDES)
    speak("--text", "Something quite different.", "-o", *output, *SIDES)
    assert "different" in Path("s.srt").read_text()


@pytest.mark.parametrize("side", [SIDES[:2], SIDES[2:], ["--subtitles", "s.vtt"]], ids=" ".join)
def test_times_follow_their_text_to_other_audio_and_no_other_text(speak, refused, side):
    speak("book.txt", "-o", "a.wav", *side)
    speak("book.txt", "-o", "b.mp3", *side)
    refused("v2/book.txt", "-o", "c.wav", *side)


def test_an_empty_file_has_nothing_to_lose(speak):
    for name in ("a.m4b", "t.json", "s.srt"):
        Path(name).touch()
    speak("book.txt", "-o", "a.m4b", *SIDES)


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr("tenuto.runtime.files.sys", SimpleNamespace(platform="win32"))


def test_on_windows_a_second_run_spares_finished_drafts_and_a_later_one_sweeps(
    windows, hummed, book, tmp_path
):
    def second_run(piece):
        if piece.words[0].text == "The":
            publish(hummed("# One"), tmp_path)

    publish(hummed(book), Output(tmp_path, loudness="off"), second_run)
    names = ["01 One.mp3", "02 第二章.mp3", "03 Three.mp3"]
    assert sorted(path.name for path in tmp_path.iterdir()) == names
    for name in (f".tenuto-{'0' * 12}.lock", f".01 One.{'0' * 12}.part.mp3"):  # as a kill leaves them
        (tmp_path / name).touch()
    publish(hummed(book), tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == names


@pytest.fixture
def hold(monkeypatch):
    """Makes a file as immovable as Windows does while a player has it open."""

    def held(name):
        def guarded(move):
            def run(source, target):
                if name in (Path(source).name, Path(target).name):
                    raise PermissionError(errno.EACCES, "Access is denied")
                return move(source, target)

            return run

        for function in ("rename", "replace"):
            monkeypatch.setattr(os, function, guarded(getattr(os, function)))

    return held


def test_on_windows_an_output_that_is_open_is_refused_at_once(windows, speak, refused, hold):
    speak("book.txt", "-o", "a.wav")
    hold("a.wav")
    assert "close the program that has it open" in refused("book.txt", "-o", "a.wav")


@pytest.mark.parametrize("platform", ["win32", sys.platform])
def test_an_output_that_is_opened_meanwhile_stays_and_leaves_no_litter(
    hummed, hold, tmp_path, monkeypatch, platform
):
    monkeypatch.setattr("tenuto.runtime.files.sys", SimpleNamespace(platform=platform))
    (path := tmp_path / "a.wav").write_text("old")
    with pytest.raises(tenuto.InputError, match="close the program that has it open"):
        publish(hummed("Yes."), path, lambda _: hold("a.wav"))
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_text_in_pieces_can_be_written_again(engine, monkeypatch, tmp_path):
    monkeypatch.setattr("tenuto.narrator.Narrator._engine_for", lambda *_: engine)
    for last in ("here.", "there."):
        output = Output(tmp_path / "a.m4b", timings=tmp_path / "t.json")
        publish(tenuto.Narrator(cache=False).stream(["It is ", last]), output)
    assert "there" in (tmp_path / "t.json").read_text()


COMPANIONS = ["--timings", "out.json", "--subtitles", "out.srt"]


@pytest.mark.parametrize("side", [COMPANIONS, COMPANIONS[:2], COMPANIONS[2:]], ids=" ".join)
def test_times_that_are_named_for_the_audio_go_with_it(speak, side):
    speak("--text", "One thing.[]{pause=3s}", "-o", "out.wav", *side)
    speak("--text", "Something else again.", "-o", "out.wav", *side)
    speak("--text", "With no times, and rather longer than before.", "-o", "out.wav")
    speak("--text", "A fourth text.", "-o", "out.wav", *side)
    Path("out.wav").unlink()
    speak("--text", "Yet another.", "-o", "out.wav", *side)
    speak("--text", "The very last.", "-o", "out.mp3", *side)
    assert "very last" in Path(side[-1]).read_text()


def test_times_of_audio_that_is_not_kept_are_replaced(speak):
    for text in ("One thing.", "Something quite different."):
        speak("--text", text, "-o", os.devnull, "--format", "wav", *SIDES)
    assert "different" in Path("s.srt").read_text()


@pytest.mark.parametrize("side", [SIDES, SIDES[2:]], ids=" ".join)
def test_a_dub_replaces_its_own_subtitles_and_never_those_it_was_made_from(speak, refused, side):
    for words in ("One thing.", "Something quite different."):
        Path("film.srt").write_text(f"1\n00:00:01,000 --> 00:00:09,000\n{words}\n\n")
        os.utime("film.srt", (0, 0))
        speak("film.srt", "-o", "film.wav", *side)
    assert "different" in Path("s.srt").read_text()
    assert "film.srt" in refused("book.txt", "-o", "film.wav", *side[:-1], "film.srt")


def test_a_book_that_the_first_release_wrote_is_known_and_its_times_keep_their_form(speak, refused):
    released = Path(__file__).parents[1] / "released"
    names = ("book.m4b", "timings.json", "subtitles.srt")
    for name in names:
        shutil.copyfile(released / name, name)
    output = ["-o", names[0], "--timings", names[1], "--subtitles", names[2]]
    refused("v2/book.txt", *output, "--title", "Another")
    speak("book.txt", *output)
    old, new = (json.loads(Path(folder, names[1]).read_text("utf-8")) for folder in (released, "."))
    for part in ("chapters", "sentences", "words"):
        assert [each.keys() for each in old[part]] == [each.keys() for each in new[part]]
    assert (new.keys(), new["version"]) == (old.keys(), 1)
