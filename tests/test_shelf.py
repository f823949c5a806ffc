"""`tenuto speak` on several books, with settings files, and with no output."""

from importlib.metadata import version
from weakref import WeakValueDictionary

import av
import distributed
import miniaudio
import numpy as np
import pytest

from tenuto.audio import playback
from tenuto.cli import main
from tenuto.cli.options import parse
from tenuto.engines.kokoro import engine as kokoro
from tenuto.engines.kokoro.voices import built_in


@pytest.fixture(autouse=True)
def books(narrator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "books").mkdir()
    (folder / "a.txt").write_text("Weena slept.")
    (folder / "b.epub").write_text("broken")
    (folder / "c.md").write_text("“Go,” said Ann.", "utf-8")
    (folder / "names.txt").write_text('[Weena]{say="way na"}')
    (folder / "a.tenuto.toml").write_text('version = 1\nvoice = "reed"\nlexicon = "names.txt"\n')
    (folder / "c.tenuto.toml").write_text(
        'cast = "auto"\nnarrator = "Émile"\nseries = "Tales"\nseries_part = 2', "utf-8"
    )
    return folder


def test_a_bad_book_stops_no_other_and_a_rerun_makes_only_what_changed(command, books, tmp_path):
    def run():
        status, _, err = command("speak", "books", "-o", "out", "--format", "wav")
        assert status == 2 and "tenuto: books/b.epub" in err
        return err.splitlines()[-1]

    assert "made: 2, done already: 0, failed: 1" in run()
    assert sorted(path.name for path in (tmp_path / "out").glob("*.*v")) == ["a.wav", "c.wav"]
    assert "made: 0, done already: 2" in run()
    (books / "names.txt").write_text('[Weena]{say="wee na"}')
    assert "made: 1, done already: 1" in run()
    (tmp_path / "out/c.wav").unlink()
    assert "made: 1, done already: 1" in run()


def test_the_model_is_loaded_once_for_all_the_books(command, books, tmp_path, monkeypatch):
    loads, load = [], kokoro.load
    monkeypatch.setattr("tenuto.engines._LOADED", WeakValueDictionary())
    monkeypatch.setattr(kokoro, "load", lambda *given: loads.append(given) or load(*given))
    _, _, said = command("speak", books, "-o", f"{tmp_path}/once/")
    assert said.count(": wrote ") > 1 and len(loads) == 1


def test_a_rerun_notices_each_kind_of_change(command, books, tmp_path):
    def is_made():
        status, _, err = command("speak", "books/c.md", "books/a.txt", "-o", "out", "--format", "wav")
        assert status == 0
        return "c.md: wrote" in err

    def write_voice(name):
        built_in()[name].at_lengths(range(1, 511)).tofile(books / "own.bin")

    write_voice("reed")
    (books / "cast.toml").write_text('[speakers.Ann]\nvoice = "own.bin"\n')
    (books / "c.tenuto.toml").write_text('cast = "cast.toml"\n')
    assert is_made() and not is_made()
    write_voice("tabor")
    assert is_made()
    for name, more in (("cast.toml", "pitch = 2"), ("c.tenuto.toml", "rate = 1.1"), ("c.md", " So.")):
        (books / name).write_bytes((books / name).read_bytes() + more.encode())
        assert is_made()
    assert not is_made()


def test_a_shelf_replaces_no_other_books_audio(command, books, tmp_path):
    def run(folder):
        return command("speak", folder, "-o", "out", "--format", "wav")

    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "book.txt").write_text(f"Book {name}.")
    assert run("one")[0] == 0
    first = (audio := tmp_path / "out/book.wav").read_bytes()
    status, _, err = run("two")
    assert (
        status == 2 and "is not this shelf's reading of two/book.txt" in err and audio.read_bytes() == first
    )
    (tmp_path / "one").rename(tmp_path / "moved")
    assert "done already: 1" in run("moved")[2]
    audio.write_bytes(edited := first[:-2] + b"\1\2")
    assert run("moved")[0] == 2 and audio.read_bytes() == edited


@pytest.mark.parametrize("name", ["../own.bin", "{}/own.bin", "link.bin", "..\\own.bin"])
def test_a_file_that_comes_with_a_book_reaches_nothing_outside_its_folder(command, books, tmp_path, name):
    (tmp_path / "own.bin").write_text("private")
    (books / "link.bin").symlink_to(tmp_path / "own.bin")
    name = name.format(tmp_path)
    for field in ("cover", "lexicon", "cast", "voice"):
        (books / "a.tenuto.toml").write_text(f"\n{field} = '{name}'")
        status, _, err = command("speak", "books/a.txt", "-o", "out.mp3")
        assert status == 2 and f"line 2: {name!r} is outside" in err
    (books / "cast.toml").write_text(f"[speakers.Ann]\nvoice = '{name}'")
    assert f"line 2: {name!r} is outside" in command("read", "books/c.md", "--cast", "books/cast.toml")[2]
    for field in (f"voice: '{name}'", f"cast:\n  Ann: '{name}'"):
        (books / "c.md").write_text(f"---\n{field}\n---\nGo.")
        assert "cannot name a file as a voice" in command("read", "books/c.md")[2]


def test_a_cast_file_names_a_voice_file_from_its_own_folder(command, books):
    built_in()["reed"].at_lengths(range(1, 511)).tofile(books / "own.bin")
    for _ in range(2):
        assert command("cast", "books/c.md", "--voice", "books/own.bin", "-o", "books/cast.toml")[0] == 0
        assert 'narrator = "own.bin"' in (books / "cast.toml").read_text()
    assert command("read", "books/c.md", "--cast", "books/cast.toml")[0] == 0


def test_books_of_one_name_each_get_a_folder(command, books, tmp_path):
    (books / "a.md").write_text("Go.")
    assert command("speak", "books/a.txt", "books/a.md", "-o", "out/")[0] == 0
    assert sorted(path.parent.name for path in tmp_path.glob("out/*/*.mp3")) == ["a.md", "a.txt"]


def test_two_dask_workers_give_the_same_audio_as_each_book_alone(command, tmp_path, monkeypatch):
    (elsewhere := tmp_path / "workers").mkdir()
    monkeypatch.chdir(elsewhere)
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=elsewhere,
    ) as cluster:
        monkeypatch.chdir(tmp_path)
        shelf = "books", "-o", "out/", "--format", "wav", "--no-cache"
        status, _, err = command("speak", *shelf, "--scheduler", cluster.scheduler_address)
    assert status == 2 and "workers: 2" in err and "made: 2, done already: 0, failed: 1" in err
    for name in ("a.txt", "c.md"):
        assert command("speak", f"books/{name}", "-o", "alone.wav", "--no-cache")[0] == 0
        assert (tmp_path / "alone.wav").read_bytes() == (tmp_path / f"out/{name[0]}.wav").read_bytes()


def test_settings_are_the_same_as_options_which_overrule_them(command, tmp_path):
    def sound(*arguments):
        assert command("speak", *arguments, "-o", "out.pcm")[0] == 0
        return (tmp_path / "out.pcm").read_bytes()

    same = "--text", "Weena slept.", "--lexicon", "books/names.txt"
    assert sound("books/a.txt") == sound(*same, "--voice", "reed")
    assert sound("books/a.txt", "--voice", "tabor") == sound(*same, "--voice", "tabor")
    assert "way na" in command("read", "books/a.txt")[1]


@pytest.mark.parametrize("name", ["out.m4b", "out.mp3"])
def test_the_narrator_and_series_are_tagged(command, name):
    assert command("speak", "books/c.md", "-o", name)[0] == 0
    with av.open(name) as file:
        assert (file.metadata["composer"], file.metadata["grouping"]) == ("Émile", "Tales #2")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('voise = "reed"', "there is no setting 'voise' here; did you mean voice?"),
        ('voice = "reeed"', "unknown voice 'reeed'"),
        ('lexicon = "none.txt"', "there is no file books/none.txt"),
        ('sentence_pause = "long"', "after a sentence, pause=long is not understood"),
    ],
)
def test_a_fault_in_the_settings_gives_its_line(command, books, line, message):
    (books / "a.tenuto.toml").write_text(f"version = 1\n{line}\n")
    status, _, err = command("speak", "books/a.txt", "-o", "out.wav")
    assert status == 2 and err.startswith(f"tenuto: books/a.tenuto.toml, line 2: {message}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["books", "-o", "out.wav"], "needs a folder"),
        (["books", "-o", "out/", "--title", "A"], "--title is for one book"),
        (["--text", "Go.", "--timings", "a.json"], "--timings goes with a file"),
    ],
)
def test_options_that_do_not_fit(command, arguments, message):
    status, _, err = command("speak", *arguments)
    assert status == 2 and message in err


def test_with_no_output_every_sample_is_played(command, narrator, monkeypatch):
    played, start = [], miniaudio.PlaybackDevice.start

    def overheard(feed):
        wanted = yield
        while True:
            played.append(feed.send(wanted))
            wanted = yield played[-1]

    def tapped(device, feed):
        next(tap := overheard(feed))
        start(device, tap)

    monkeypatch.setattr(playback, "BACKENDS", [miniaudio.Backend.NULL])  # which keeps time as a real one does
    monkeypatch.setattr(miniaudio.PlaybackDevice, "start", tapped)
    assert command("speak", "--text", "Go. Now.")[0] == 0
    heard, made = np.frombuffer(b"".join(played), np.float32), narrator.speak("Go. Now.").samples
    assert np.array_equal(heard[heard != 0], made[made != 0])


def test_with_no_device_the_error_says_what_to_do(command, monkeypatch):
    monkeypatch.setattr(playback, "BACKENDS", [miniaudio.Backend.WEBAUDIO])
    status, _, err = command("speak", "--text", "Go.")
    assert status == 1 and err.startswith("tenuto: there is no sound device to play on; give -o")


def test_the_version(capsys):
    assert "version" not in parse(["cache"])  # some commands pass all of their options on
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"tenuto {version('tenuto')}\n"
