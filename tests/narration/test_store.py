"""The take store, around an engine whose every sample follows from all that it was given."""

import os
import pickle
import random
import shutil
import sqlite3
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import tenuto
from tenuto import engines
from tenuto.engines.kokoro.voices import built_in, find_voice
from tenuto.narration.engine import Chunk, Take
from tenuto.narration.store import Store, pack, unpack


def book(paragraphs=8, name="Book"):
    return "\n\n".join(" ".join(f"{name} has {p} and {s}." for s in range(4)) for p in range(paragraphs))


def database(folder):
    return folder / "takes-1.sqlite"


@pytest.fixture
def run(echoing):
    """Gives the samples, and the sentences that had to be made."""

    def speak(text, **settings):
        narrator, engine = echoing(**settings)
        return narrator.speak(text).samples.tobytes(), engine.made

    return speak


def test_a_rerun_plans_nothing_and_no_cache_leaves_no_trace(run, echoing, takes_folder):
    uncached, _ = run(book(), cache=False)
    assert not takes_folder.exists()
    assert run(book())[0] == uncached
    narrator, engine = echoing()
    assert (narrator.speak(book()).samples.tobytes(), engine.planned) == (uncached, 0)
    assert len(run(book(), cache=False)[1]) == 32


VOICES = st.sampled_from(["{}", "{}", "[{}]{{voice=reed}}", "[{}]{{voice=tabor}}"])


@settings(max_examples=40)
@example([["{}", "{}"], ["{}", "{}"]], 0, 2, 1, 0)
@given(
    st.lists(st.lists(VOICES, min_size=1, max_size=4), min_size=1, max_size=6),
    st.integers(0, 99),
    st.sampled_from([0, 1, 2, 3, None]),
    st.sampled_from([1, 3]),
    st.sampled_from([0, 9]),
)
def test_an_edit_redoes_at_most_its_paragraph_and_the_sentence_on_each_side(
    echoing, tmp_path_factory, layout, choice, context_chunks, batch, lookahead
):
    places = [(p, s) for p, voices in enumerate(layout) for s in range(len(voices))]
    changed = places[choice % len(places)]

    def speak(edited=None, cache=True):
        lines = [
            [voice.format(f"Line {p} {s}{' again' * ((p, s) == edited)}.") for s, voice in enumerate(voices)]
            for p, voices in enumerate(layout)
        ]
        narrator, engine = echoing(
            context_chunks, batch, cache=cache, continuity=tenuto.Continuity(lookahead=lookahead)
        )
        speech = narrator.speak("\n\n".join(map(" ".join, lines)))
        return speech.samples.tobytes(), {tuple(map(int, line.split()[1:3])) for line in engine.made}

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TENUTO_TAKES", str(tmp_path_factory.mktemp("takes")))
        speak()
        samples, redone = speak(changed)
    at = places.index(changed)
    near = {*places[max(0, at - 1) : at + 2], *(x for x in places if x[0] == changed[0])}
    if (
        context_chunks or 0
    ) > 1:  # the next paragraph's first sentence then hears more than the one before it
        near.add((changed[0] + 1, 0))
    assert {changed} <= redone <= near
    assert samples == speak(changed, cache=False)[0]


def test_a_new_paragraph_redoes_only_itself_and_the_next_sentence(run):
    run(book(), context_chunks=2)
    assert run("Here is more.\n\n" + book(), context_chunks=2)[1] == ["Here is more", "Book has 0 and 0"]


def test_a_volume_or_a_place_is_no_part_of_a_take(run):
    run("One is here. Two is here.")
    assert run("\n\n  One  [is]{volume=+3dB} here. Two is here.")[1] == []


def test_a_take_keeps_its_fault_and_all_but_the_last_bit_of_its_sound():
    samples = np.random.default_rng(0).normal(0, 3, 999).astype(np.float32)
    take = unpack(pack(Take(samples, ((1, 5), (7, 900)), "it stalled…")))
    assert (take.spans, take.fault) == (((1, 5), (7, 900)), "it stalled…")
    assert np.abs(take.samples - samples).max() < np.abs(samples).max() / 60000


@pytest.mark.parametrize(
    "entry", ["substr(entry, 1, 99)", "zeroblob(999)", "''", "7", "(SELECT max(entry) FROM takes)"]
)
def test_a_damaged_entry_is_made_again(run, takes_folder, entry):
    samples, _ = run(book(2))
    with closing(sqlite3.connect(database(takes_folder))) as connection, connection:
        connection.execute(f"UPDATE takes SET entry = {entry} WHERE entry = (SELECT min(entry) FROM takes)")
    again, made = run(book(2))
    assert (again, len(made)) == (samples, 1)
    assert run(book(2)) == (samples, [])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: b"not a database" * 99,
        lambda data: data[:5000] + random.Random(0).randbytes(len(data) - 5000),
        lambda data: data.replace(b"entry BLOB", b"\xff\xfetry BL("),
    ],
)
def test_a_damaged_file_is_begun_again(run, takes_folder, damage):
    samples, _ = run(book())
    database(takes_folder).write_bytes(damage(database(takes_folder).read_bytes()))
    assert run(book())[0] == samples
    assert run(book()) == (samples, [])


def test_a_book_larger_than_the_cap_keeps_its_opening_even_after_an_edit(run, takes_folder, monkeypatch):
    monkeypatch.setenv("TENUTO_TAKES_MB", "0.1")
    run(book(30, "Other"))
    run(book(30))
    missed = len(run(book(30))[1])
    assert 20 < missed < 90
    assert len(run("Here is more.\n\n" + book(30))[1]) < missed + 10
    assert sum(file.stat().st_size for file in takes_folder.iterdir()) <= 100_000


def test_a_bad_cap_is_refused(run, monkeypatch):
    monkeypatch.setenv("TENUTO_TAKES_MB", "lots")
    with pytest.raises(tenuto.InputError, match="TENUTO_TAKES_MB=lots"):
        run("Go on.")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_its_owner_can_read_it(takes_folder):
    with closing(Store()) as store:
        store.put("key", b"sound")
        assert not any(path.stat().st_mode & 0o77 for path in (takes_folder, *takes_folder.iterdir()))


def test_a_folder_that_cannot_be_made_fails_nothing(run, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TENUTO_TAKES", str(tmp_path / "file" / "takes"))
    assert run(book())[0] == run(book(), cache=False)[0]
    assert len(caplog.messages) == 1


@pytest.mark.parametrize("limit", ["max_page_count = 12", "query_only = ON"])
def test_a_full_or_read_only_disk_fails_nothing_and_loses_nothing(run, monkeypatch, caplog, limit):
    run(book(1))
    monkeypatch.setattr("tenuto.narration.store._OPENING", f"PRAGMA {limit}")
    samples, made = run(book())
    assert (samples, len(made), len(caplog.messages)) == (run(book(), cache=False)[0], 28, 1)


# Reports each piece, so that the test can kill it in the thick of its work however slow the machine is.
CHILD = """
import pickle, sys, zlib
from conftest import Echoing
from tenuto.narration.engine import Continuity
from tenuto.narration.loop import Stream
from tenuto.narration.scheduler import Scheduler
from tenuto.narration.store import Store
engine, total = Echoing(context_chunks=2, batch=3), 0
for piece in Stream(pickle.load(sys.stdin.buffer), Scheduler(engine, Continuity(), 1.0, Store())):
    total = zlib.crc32(piece.samples.tobytes(), total)
    print(flush=True)
print(total, len(engine.made))
"""


@pytest.fixture(scope="module")
def child(echoing):
    narrator, _ = echoing(context_chunks=2, cache=False)
    script = narrator.read(book(60))

    def start():
        process = subprocess.Popen(
            [sys.executable, "-c", CHILD],
            cwd=Path(__file__).parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        with process.stdin:
            pickle.dump(script, process.stdin)
        return process

    return start, zlib.crc32(narrator.speak(script).samples.tobytes())


def result(process):
    with process:
        return tuple(map(int, process.stdout.read().split()))


def test_a_run_killed_at_any_moment_resumes_to_the_same_samples(child):
    start, unbroken = child
    moments = sorted(random.Random(0).sample(range(1, 200), 4))
    for moment in moments:
        with start() as process:
            for _ in range(moment):
                process.stdout.readline()
            process.kill()
    total, made = result(start())
    assert total == unbroken
    assert made <= 240 - moments[-1]


def test_two_runs_at_once_share_it(child):
    start, unbroken = child
    assert [result(process)[0] for process in (start(), start())] == [unbroken] * 2
    assert result(start()) == (unbroken, 0)


TEXT = "Go on. No. Stop it."


def test_kokoro_gives_the_same_samples_from_the_store_without_its_networks(narrator, monkeypatch):
    edited = TEXT.replace("Stop", "Drop")
    tenuto.Narrator().speak(TEXT)
    wanted = narrator.speak(edited).samples
    assert np.array_equal(tenuto.Narrator().speak(edited).samples, wanted)
    for name in ("planner", "distilled"):
        monkeypatch.delattr(engines.load("kokoro", None, "cpu"), name)
    assert np.array_equal(tenuto.Narrator().speak(edited).samples, wanted)


@pytest.mark.parametrize("history", [{}, {"history": 40}, {"history": 40, "states": True}])
def test_kokoros_state_reaches_as_far_as_it_says(narrator, history):
    engine = tenuto.Narrator(continuity=tenuto.Continuity(**history))._engine_for("en", frozenset())
    chunks = [Chunk(each.units) for each in narrator.read("Yes. " + TEXT).sentences()]

    def left(heard, state=None):
        for chunk in heard:
            state = engine.plan(chunk, state)[1]
        return state().phrase.frames.pitch.tobytes(), state().history, state().states.tobytes()

    assert left(chunks) == left(chunks[-engine.context_chunks :])


def test_every_setting_and_a_voices_content_are_in_the_key(narrator, tmp_path):
    def identity(**settings):
        return tenuto.Narrator(**settings)._engine_for("en", frozenset()).cache_key(None)

    path = tmp_path / "mine.bin"
    built_in()["reed"].rows.tofile(path)
    choices = [{}, {"voice": "reed"}, {"rate": 1.1}, {"seed": 1}, {"continuity": False}, {"voice": path}]
    found = [identity(**each) for each in choices]
    assert identity(voice=shutil.copy(path, tmp_path / "copy.bin")) == found[-1]
    assert find_voice(str(path)) is find_voice(str(path))
    built_in()["tabor"].rows.tofile(path)
    os.utime(path, (1, 1))  # or a coarse clock could hide the change
    assert len({*found, identity(voice=path)}) == len(choices) + 1


def test_threads_that_share_a_narrator_get_the_samples_that_they_would_alone(narrator):
    texts, shared = ["Go on. No.", "Zyxquoble.", "你好。", "Go on. No."], tenuto.Narrator()
    with ThreadPoolExecutor(4) as pool:
        together = [speech.samples.tobytes() for speech in pool.map(shared.speak, texts)]
    assert together == [narrator.speak(text).samples.tobytes() for text in texts]
