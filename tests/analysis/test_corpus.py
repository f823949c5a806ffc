"""The machinery of a corpus run, with real processes, around jobs that make up their measurements."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import distributed
import psutil
import pytest

from tenuto import InputError, TenutoError, manifest
from tenuto.analysis.corpus import jobs, journal, workers
from tenuto.analysis.corpus.annotation import annotate
from tenuto.analysis.corpus.jobs import ClipOutcome, PieceRun
from tenuto.analysis.prosody.measurements import MeasuredUnit, Measurements
from tenuto.cli import main

OLDER = '{"version": 1, "audio": "old.wav", "text": "Old", "marked": "Old", "rate": "normal", "units": []}\n'


def made_up_jobs(log):
    """A "recording" holds orders for its job. Each job notes itself in `log`. They travel to workers by value."""

    def heard(text, start=None, end=2.0, pitch=0.0):
        with log.open("a") as file:
            print(json.dumps([text, os.getpid(), os.environ.get("OMP_NUM_THREADS")]), file=file)
        while text in (log.with_name("hold").read_text() if log.with_name("hold").exists() else ""):
            time.sleep(0.02)
        units = [
            MeasuredUnit(word, 0.2 + n / 2, 0.7 + n / 2, 200, -20, 0, 0, pitch, 0, 1)
            for n, word in enumerate(text.split())
        ]
        return ClipOutcome(text, start, end, Measurements(tuple(units), "voice", 1.0), "en")

    def measure_clip(_, audio, text):
        order = audio.read_text()
        if order == "crash once":
            audio.write_text("")
        if order.startswith("crash"):
            os.kill(os.getpid(), signal.SIGKILL)
        if order == "fatal":
            raise TenutoError("cannot download the model")
        if order == "reject":
            return ClipOutcome(text, reason="it is silent")
        return None if order == "long" else heard(text, pitch=float(order or 0))

    def cut(_, audio, text, cursor, count):
        words, at = text.split(), cursor[0] if cursor else 0
        some = [SimpleNamespace(text=w, start=n, end=n + 1) for n, w in enumerate(words[at : at + 3], at)]
        return PieceRun(some, [at + 3] if len(some) == 3 else None, len(some) / len(words))

    def measure_piece(_, audio, piece):
        if piece.text == "noise":
            return ClipOutcome("", piece.start, piece.end, reason="it is not in the text")
        return heard(piece.text, piece.start, piece.end)

    def warm_up(_, text):
        log.with_name("warmed").write_text(text)

    return {job.__name__: job for job in (measure_clip, cut, warm_up, measure_piece)}


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    log, folder = tmp_path / "log", tmp_path / "clips"
    log.touch()
    folder.mkdir()
    for name, job in made_up_jobs(log).items():
        monkeypatch.setattr(jobs, name, job)

    def add(name, text=None, order=""):
        (folder / f"{name}.wav").write_text(order)
        (folder / f"{name}.txt").write_text(text or f"{name} says")

    def worked():
        lines = [json.loads(line) for line in log.read_text().splitlines()]
        log.write_text("")
        return lines

    return SimpleNamespace(folder=folder, out=tmp_path / "out.jsonl", log=log, add=add, worked=worked)


def texts(path):
    return [entry.text for entry in manifest.read(path)]


def dropped(out):
    lines = map(json.loads, out.with_suffix(".dropped.jsonl").read_text().splitlines())
    return {Path(line["audio"]).stem: line for line in lines}


@pytest.mark.parametrize("count", [1, 2])
def test_a_spare_worker_gets_ready_while_a_long_recording_is_first_cut(corpus, count, monkeypatch):
    monkeypatch.setattr(jobs, "is_long", lambda _: True)
    corpus.add("book", "one two", "long")
    assert annotate(corpus.folder, corpus.out, workers=count).kept == 2
    assert corpus.log.with_name("warmed").exists() == (count > 1)


def test_a_run_keeps_order_and_survives_bad_clips_and_crashes(corpus, command):
    for name, order in zip("abcde", ["", "crash", "reject", "crash once", ""], strict=True):
        corpus.add(name, order=order)
    corpus.add("book", "one two noise four five six", "long")
    (corpus.folder / "untold.wav").touch()
    grids = corpus.out.with_name("grids")
    status, out, err = command(
        "annotate", corpus.folder, "-o", corpus.out, "--workers", 2, "--textgrids", grids
    )
    assert (status, out) == (0, "")
    assert texts(corpus.out) == ["a says", "one", "two", "four", "five", "six", "d says", "e says"]
    assert "kept 8 of 12 clips" in err
    assert "c.wav: it is silent" in err
    lost = dropped(corpus.out)
    assert list(lost) == ["b", "book", "c", "untold"]
    assert "crashed" in lost["b"]["reason"]
    assert (lost["book"]["offset"], lost["book"]["duration"]) == (2, 1)
    whole, _, _, four, *_ = manifest.read(corpus.out)
    assert (whole.offset, whole.duration, four.offset, four.duration) == (0, None, 3, 1)
    assert four.units[0] == ("four", 3.2, 3.7, 200, -20, 0.5)
    assert sorted(file.stem for file in grids.iterdir()) == ["a", "book", "d", "e"]
    assert "it is not in the text" in (grids / "book.TextGrid").read_text()
    assert {(pid != os.getpid(), threads) for _, pid, threads in corpus.worked()} == {(True, "1")}


def test_only_what_changed_is_redone_and_thresholds_follow_the_corpus(corpus, tmp_path):
    def run(**options):
        annotate(corpus.folder, corpus.out, workers=1, **options)
        return sorted(text for text, *_ in corpus.worked())

    for name, pitch in zip("abc", ["2", "0", "0"], strict=True):
        corpus.add(name, order=pitch)
    assert len(run()) == 3
    assert next(manifest.read(corpus.out)).marked == "↗a ↗says"
    assert run() == []
    before = (corpus.folder / "b.wav").stat()
    (corpus.folder / "b.wav").write_text("1")
    os.utime(corpus.folder / "b.wav", ns=(before.st_atime_ns, before.st_mtime_ns))
    (corpus.folder / "c.txt").write_text("c sings")
    assert run() == ["b says", "c sings"]
    assert next(manifest.read(corpus.out)).marked == "a says"  # no longer unusual in this corpus
    assert len(run(second_aligner="textgrid")) == 3
    (corpus.folder / "a.TextGrid").write_text("new")
    assert run(second_aligner="textgrid") == ["a says"]
    (tmp_path / "grids/ann").mkdir(parents=True)
    assert len(run(first_aligner=tmp_path / "grids")) == 3
    (tmp_path / "grids/ann/b.TextGrid").write_text("new")
    assert run(first_aligner=tmp_path / "grids") == ["b says"]


def test_a_killed_run_resumes_to_the_same_output_and_leaves_no_workers(corpus, tmp_path):
    corpus.add("a")
    corpus.add("book", "w1 w2 w3 w4 w5 w6 w7 w8", "long")
    (tmp_path / "hold").write_text("w5")
    process = psutil.Popen([sys.executable, __file__, corpus.log, corpus.folder, corpus.out])
    try:
        until(lambda: "w8" in corpus.log.read_text())
        with pytest.raises(InputError, match="another run is using it"):
            annotate(corpus.folder, corpus.out)
        children = process.children(recursive=True)
    finally:
        process.kill()
        process.wait()
    until(lambda: not any(map(alive, children)))
    assert (
        len({pid for text, pid, _ in corpus.worked() if text.startswith("w")}) == 2
    )  # one chapter, both cores
    assert not corpus.out.exists()
    (tmp_path / "hold").unlink()
    annotate(corpus.folder, corpus.out)
    assert [text for text, *_ in corpus.worked()] == ["w5"]
    annotate(corpus.folder, tmp_path / "unbroken.jsonl", workers=1)
    assert corpus.out.read_bytes() == (tmp_path / "unbroken.jsonl").read_bytes()


def test_a_starting_worker_leaves_ctrl_c_to_its_parent(capfd):
    others = psutil.Process().children()
    with workers.start_workers(1) as pool:
        future, sent = pool.submit(os.getpid), set()
        while not future.done():
            for child in set(psutil.Process().children()).difference(others):
                with suppress(psutil.Error):
                    if "popen_loky" in " ".join(child.cmdline()):
                        child.send_signal(signal.SIGINT)
                        sent.add(child.pid)
            time.sleep(0.02)
        assert sent == {pool.result(future)}
    assert capfd.readouterr().err == ""


def test_somebody_elses_textgrid_is_not_replaced(corpus):
    corpus.add("a")
    corpus.add("b")
    (corpus.folder / "a.TextGrid").write_text("placed by hand")
    for _ in range(2):
        annotate(corpus.folder, corpus.out, textgrids=corpus.folder, workers=1)
    assert sorted(file.stem for file in corpus.folder.glob("*.TextGrid")) == ["a", "a-2", "b"]
    assert (corpus.folder / "a.TextGrid").read_text() == "placed by hand"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_kill_while_writing_harms_nothing_and_its_drafts_are_cleared(corpus, tmp_path):
    corpus.add("a")
    corpus.add("b")
    corpus.out.write_text(OLDER)
    killed = subprocess.run(
        [sys.executable, __file__, corpus.log, corpus.folder, corpus.out, "die"], check=False
    )
    assert killed.returncode == -signal.SIGKILL
    assert corpus.out.read_text() == OLDER
    assert list(tmp_path.glob(".*"))
    annotate(corpus.folder, corpus.out)
    assert texts(corpus.out) == ["a says", "b says"]
    assert len(corpus.worked()) == 2
    assert not list(tmp_path.glob(".*"))


def test_one_clip_needs_no_process_and_no_other_file(corpus, tmp_path):
    corpus.add("a")
    summary = annotate(corpus.folder / "a.wav", corpus.out, text="other words")
    assert (summary.kept, summary.report, texts(corpus.out)) == (1, None, ["other words"])
    assert corpus.worked()[0][1] == os.getpid()
    assert list(tmp_path.glob("out*")) == [corpus.out]


def test_a_run_that_keeps_nothing_or_cannot_work_leaves_the_manifest_alone(corpus, command):
    corpus.out.write_text(OLDER)
    corpus.add("a", order="reject")
    corpus.add("b", order="reject")
    for path, cause in ((corpus.folder / "a.wav", "a.wav: it is silent"), (corpus.folder, "all 2 clips")):
        status, _, err = command("annotate", path, "-o", corpus.out, "--workers", 1)
        assert (status, err.count("\n")) == (2, 1)
        assert cause in err
    assert list(dropped(corpus.out)) == ["a", "b"]
    corpus.add("c", order="fatal")
    assert command("annotate", corpus.folder, "-o", corpus.out)[::2] == (
        1,
        "tenuto: cannot download the model\n",
    )
    assert corpus.out.read_text() == OLDER


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "clips/a.txt"], "ends in .jsonl"),
        (["-o", "none/out.jsonl"], "its folder does not exist"),
        (["-o", "foreign.jsonl"], "not a journal"),
        (["--workers", 0], "1 or more"),
        (["--workers", 1, "--scheduler", "inproc://none"], "workers of its own"),
        (["--encoding", "klingon"], "no encoding is called"),
        (["--voice", "nobody"], "nobody"),
        (["--plots", "one.png"], "name a folder"),
        (["--plots", "log"], "this is a file"),
        (["--textgrids", "clips", "--first-aligner", "textgrid"], "are being read"),
    ],
)
def test_bad_options_are_refused_before_any_work(corpus, command, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    corpus.add("a")
    corpus.add("b")
    Path("foreign.journal").write_text("Dear diary, " * 20)
    status, _, err = command("annotate", "clips", "-o", "out.jsonl", *options)
    assert (status, corpus.worked()) == (2, [])
    assert cause in err


def test_only_lasting_results_outlive_a_run(tmp_path):
    with journal.open_journal(tmp_path / "j") as kept:
        kept.put("rejected", "", 1)
        kept.put("crashed", "", 2, lasting=False)
        assert kept.get("crashed") == 2
    with journal.open_journal(tmp_path / "j") as kept:
        assert (kept.get("rejected"), kept.get("crashed")) == (1, None)


def test_a_dask_cluster_gives_the_same_output_and_survives_a_crash(corpus, tmp_path):
    corpus.add("a")
    corpus.add("book", "w1 w2 noise w4 w5 w6 w7", "long")
    corpus.add("c", order="reject")
    annotate(corpus.folder, tmp_path / "local.jsonl", workers=1)
    corpus.worked()
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"allowed_failures": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        annotate(corpus.folder, corpus.out, scheduler=cluster.scheduler_address)
        assert corpus.out.read_bytes() == (tmp_path / "local.jsonl").read_bytes()
        assert {pid for _, pid, _ in corpus.worked()} == {nanny.pid for nanny in cluster.workers.values()}
        corpus.add("d", order="crash")
        assert annotate(corpus.folder, corpus.out, scheduler=cluster.scheduler_address).kept == 7
        assert "crashed" in dropped(corpus.out)["d"]["reason"]


if __name__ == "__main__":  # the run that a test kills
    vars(jobs).update(made_up_jobs(Path(sys.argv[1])))
    if sys.argv[4:]:
        manifest.encode = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    main(["annotate", sys.argv[2], "-o", sys.argv[3], "--workers", "2"])
