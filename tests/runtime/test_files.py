import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tenuto.errors import InputError, TenutoError
from tenuto.runtime.files import replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def write(*paths):
    with replacing(*paths) as drafts:
        for draft in drafts:
            draft.write_text("new")


def failing(error):
    def fail(*_):
        raise error

    return fail


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.wav").write_text("old")
    return tmp_path / "old.wav"


def test_files_arrive_only_at_the_end(tmp_path, old):
    with replacing(old, tmp_path / "a.srt") as drafts:
        assert [(draft.parent, draft.suffix) for draft in drafts] == [(tmp_path, ".wav"), (tmp_path, ".srt")]
        for draft in drafts:
            assert draft.read_text() == ""
            draft.write_text("new")
        assert old.read_text() == "old"
        assert not (tmp_path / "a.srt").exists()
    assert contents(tmp_path) == {"old.wav": "new", "a.srt": "new"}


@pytest.mark.parametrize(
    "error",
    [KeyboardInterrupt(), InputError("x"), OSError(errno.ENOSPC, "full", "model.onnx"), OSError("net")],
)
def test_other_failures_pass_through_and_leave_no_trace(tmp_path, old, error):
    with pytest.raises(type(error)) as caught, replacing(old, tmp_path / "a.srt") as drafts:
        drafts[0].write_text("half")
        raise error
    assert caught.value is error
    assert contents(tmp_path) == {"old.wav": "old"}


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("step", [1, 2, 3])
@pytest.mark.parametrize("after", [True, False])
def test_ctrl_c_among_the_moves_undoes_them(tmp_path, old, monkeypatch, links, step, after):
    (tmp_path / "last").write_text("old")
    replace, calls = Path.replace, []

    def interrupted(self, target):
        calls.append(self)
        if len(calls) != step or after:
            replace(self, target)
        if len(calls) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    if not links:
        monkeypatch.setattr(Path, "hardlink_to", failing(OSError(errno.EPERM, "no links on this disk")))
    with pytest.raises(KeyboardInterrupt):
        write(old, tmp_path / "fresh", tmp_path / "last")
    assert contents(tmp_path) == {"old.wav": "old", "last": "old"}


def test_a_target_that_turns_bad_meanwhile_spares_the_others(tmp_path, old):
    with pytest.raises(InputError, match="late: it is a folder"), replacing(old, tmp_path / "late"):
        (tmp_path / "late").mkdir()
    assert contents(tmp_path) == {"old.wav": "old"}


@posix
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/a.wav", "folder does not exist"),
        ("missing/a\nb.wav", "folder does not exist"),
        ("old.wav/a.wav", "not a folder"),
        ("folder", "it is a folder"),
        ("folder/locked", "read-only"),
        ("folder/loop", "loop"),
        ("x" * 300, "too long"),
        ("old.wav", "named twice"),
        ("folder/../fresh", "named twice"),
        ("folder/link", "named twice"),
    ],
)
def test_a_bad_place_fails_before_any_work(tmp_path, old, name, cause):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "locked").touch(0o444)
    (folder / "loop").symlink_to("loop")
    (folder / "link").symlink_to(old)
    with (
        pytest.raises(InputError, match=cause) as caught,
        replacing(old, tmp_path / "fresh", tmp_path / name),
    ):
        pytest.fail("the block ran")
    assert name.replace("\n", "\\n") in str(caught.value)
    assert contents(tmp_path) == {"old.wav": "old"}


def test_an_unwritable_folder_is_named_by_its_target(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "open", failing(OSError(errno.EACCES, "denied")))  # root ignores real modes
    with pytest.raises(InputError, match=r"a\.wav: permission is denied"):
        write(tmp_path / "a.wav")


@pytest.mark.parametrize("named", [True, False])
def test_a_full_disk_names_the_target(tmp_path, old, named):
    with pytest.raises(TenutoError) as caught, replacing(old) as (draft,):
        raise OSError(errno.ENOSPC, "full", str(draft) if named else None)
    assert type(caught.value) is TenutoError
    assert str(caught.value).startswith(f"cannot write {old}: the disk is full; ")


def test_a_disk_that_fills_only_on_syncing(tmp_path, old, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(OSError(errno.EDQUOT, "quota")))
    with pytest.raises(TenutoError, match=r"old\.wav: the disk quota"):
        write(old)
    assert contents(tmp_path) == {"old.wav": "old"}


@posix
def test_old_modes_are_kept_and_new_ones_follow_the_umask(tmp_path, old):
    old.chmod(0o606)
    umask = os.umask(0o027)
    try:
        write(old, tmp_path / "fresh")
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (old, tmp_path / "fresh")] == [0o606, 0o640]


@posix
def test_links_are_followed_even_to_nothing(tmp_path, old):
    links = tmp_path / "links"
    links.mkdir()
    (links / "a").symlink_to("../old.wav")
    (links / "b").symlink_to("../fresh")
    write(links / "a", links / "b")
    assert contents(tmp_path) == {"old.wav": "new", "fresh": "new"}
    assert [path.is_symlink() for path in links.iterdir()] == [True, True]


@posix
@pytest.mark.parametrize("name", ["x" * 251 + ".wav", "𠮷" * 31 + "." + "𠮷" * 32])
def test_the_longest_names(tmp_path, name):
    write(tmp_path / name)
    write(tmp_path / name)
    assert contents(tmp_path) == {name: "new"}


@posix
def test_devices_and_pipes_are_written_straight(tmp_path):
    fifo, null = tmp_path / "fifo", Path(os.devnull)
    os.mkfifo(fifo)
    with replacing(fifo, null, null) as drafts:
        assert drafts == [fifo, null, null]
    assert fifo.is_fifo()


@posix
def test_stdout_is_written_straight_even_when_it_is_a_file(tmp_path):
    code = (
        "from pathlib import Path; from tenuto.runtime.files import replacing\n"
        "with replacing(Path('/dev/stdout')) as (draft,): draft.write_text('new')"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"new"
    with (tmp_path / "out").open("w+") as file:
        subprocess.run([sys.executable, "-c", code], stdout=file, check=True)
        file.seek(0)
        assert file.read() == "new"
