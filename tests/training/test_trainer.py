"""`tenuto train`, on a Magpie of a few thousand weights and frames that need no speech model."""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from tenuto import manifest
from tenuto.engines.magpie import folder
from tenuto.engines.magpie.config import Decoding, Stack
from tenuto.engines.magpie.mini import tokens
from tenuto.engines.magpie.network import Network
from tenuto.training import dataset
from tenuto.training.checkpoints import Checkpoints, Progress
from tenuto.training.dataset import chunk_of
from tenuto.training.magpie import SCRATCH
from tenuto.training.recipe import Utterance

WORDS = "cat dog ran sat big red sun hat fell down".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("corpus"), random.Random(0)
    stack = Stack(1, 16, 32, 2, positions=128)
    config = replace(SCRATCH, encoder=stack, decoder=stack, local=stack, cross_width=8, decoding=Decoding())
    torch.manual_seed(0)
    folder.save(folder.Checkpoint(Network(config)), root / "tiny")
    with (root / "clips.jsonl").open("w", encoding="utf-8") as stream:
        for number in range(40):
            first, second, third = rng.sample(WORDS, 3)
            marked = f"{first} ↗{second} {third}."
            spelt = [*tokens.find_framed(tokens.Phonemes("").tokenise(chunk_of(marked)).ids).values()]
            np.save(root / f"{number}.npy", [(token, left, 90, 70, 25) for token in spelt for left in (1, 0)])
            line = {"text": marked.replace("↗", ""), "marked": marked, "frames": f"{number}.npy"}
            print(json.dumps({**line, "speaker": f"reader {number % 10}"}), file=stream)
    return root


def arguments(corpus, output, *more, manifest="clips.jsonl"):
    fixed = ["--engine", "magpie", "--model", corpus / "tiny", "--device", "cpu", "--learning-rate", "0.01"]
    return [str(each) for each in ("train", corpus / manifest, *fixed, "--batch", 200, "-o", output, *more)]


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_training_learns_records_its_markers_and_leaves_the_source_alone(corpus, command, tmp_path):
    before = contents(corpus / "tiny")
    status, out, _ = command(*arguments(corpus, tmp_path / "new", "--epochs", 4))
    outcome = json.loads(out)
    assert status == 0
    assert outcome["loss_after"] < 0.6 * outcome["loss_before"]
    assert (outcome["clips"], outcome["held_back"], len(outcome["averaged"])) == (36, 4, 3)
    assert folder.load_config(tmp_path / "new").alphabet == "↗"
    assert contents(corpus / "tiny") == before
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_a_killed_run_resumes_and_ends_where_an_unbroken_one_does(corpus, command, tmp_path):
    broken = arguments(corpus, tmp_path / "broken", "--epochs", 12)
    program = [
        sys.executable,
        "-m",
        "tenuto",
    ]  # fresh each time: rounding depends on a process's thread settings
    with subprocess.Popen([*program, *broken]) as process:
        while process.poll() is None and len(list(tmp_path.glob("broken.partial/step-*"))) < 2:
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "broken").exists()

    status, _, err = command(*broken, "--seed", 1)
    assert (status, "unfinished run with other data or settings" in err) == (2, True)
    resumed, whole = (
        subprocess.run([*program, *each], capture_output=True, check=True)
        for each in (broken, arguments(corpus, tmp_path / "whole", "--epochs", 12))
    )
    assert b"resuming at step" in resumed.stderr
    assert resumed.stdout == whole.stdout
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


def test_a_run_is_known_by_its_lines_and_clips_wherever_they_are(corpus, tmp_path):
    def key(root):
        return dataset.contents_of(dataset.read_utterances([root / "clips.jsonl"]))

    moved = shutil.copytree(corpus, tmp_path / "moved", copy_function=shutil.copyfile)
    keys = [key(corpus), key(moved)]
    np.save(moved / "0.npy", np.load(moved / "0.npy") + 1)
    keys.append(key(moved))
    (moved / "clips.jsonl").write_text((moved / "clips.jsonl").read_text("utf-8").replace("2197", "2198"))
    assert keys[0] == keys[1] != keys[2] != key(moved)


def test_the_key_of_a_runs_data_never_changes():
    entry = manifest.Entry(audio=Path(__file__).parents[1] / "released/book.m4b", text="Cat.", marked="↗Cat.")
    entry = replace(entry, units=(manifest.TimedUnit("Cat", 0.1, 0.4),))
    assert (
        dataset.contents_of([Utterance(entry, chunk_of(entry.marked), "")])
        == "20fcbb2b0594121ae26b582f257a2492"
    )


def in_two_processes(*given):
    if sys.platform != "linux":
        pytest.skip("names Linux's loopback interface")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    launch = f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port} -m tenuto"
    return subprocess.run(
        [sys.executable, "-m", "accelerate.commands.launch", *launch.split(), *given],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )


def test_two_processes_share_the_steps(corpus, command, tmp_path):
    done = in_two_processes(*arguments(corpus, tmp_path / "two", "--epochs", 8))
    assert done.returncode == 0, done.stderr
    (two,) = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    one = json.loads(command(*arguments(corpus, tmp_path / "one", "--epochs", 4))[1])
    assert two["steps"] == one["steps"]  # twice the epochs in as many steps
    assert two["loss_after"] < 0.6 * two["loss_before"]
    assert folder.load_config(tmp_path / "two").alphabet == "↗"


def test_when_the_first_process_fails_all_stop_with_its_one_line(corpus, tmp_path):
    done = in_two_processes(*arguments(corpus, tmp_path / "two", "--epochs", 2, "--learning-rate", 1e30))
    said = [line for line in done.stderr.splitlines() if line.startswith(("tenuto:", "[rank"))]
    assert done.returncode != 0
    assert said[-1].startswith("tenuto: training diverged"), done.stderr
    assert all(line.startswith("tenuto: step") for line in said[:-1]), done.stderr
    assert not list(tmp_path.iterdir())  # so the same output can be named again


def test_a_folder_that_another_run_holds_is_left_alone(corpus, command, tmp_path):
    (held := tmp_path / "new.partial").mkdir()
    (held / "run").touch()
    with FileLock(held / "lock"):
        status, _, err = command(*arguments(corpus, tmp_path / "new"))
    assert (status, "another run is using" in err, (held / "run").exists()) == (2, True, True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not JSON"),
        ('{"text": "Hello.", "audio": "gone.wav"}', "there is no file"),
        ('{"text": "Other words.", "frames": "0.npy"}', "do not spell this text"),
        ('{"text": "Hello.", "frames": "clips.jsonl"}', "not an array"),
        ('{"text": "Hello.", "audio": "clips.jsonl"}', "clips.jsonl"),
        ('{"text": "???", "frames": "0.npy"}', "nothing here can be spoken"),
    ],
)
def test_a_bad_line_is_named_before_training(corpus, command, tmp_path, line, cause):
    (corpus / "bad.jsonl").write_text((corpus / "clips.jsonl").read_text("utf-8") + line, "utf-8")
    status, _, err = command(*arguments(corpus, tmp_path / "new", manifest="bad.jsonl"))
    assert (status, "bad.jsonl, line 41" in err, cause in err, err.count("\n")) == (2, True, True, 1)
    assert not list(tmp_path.iterdir())


def test_no_output_can_harm_a_model_or_another_folder(corpus, command, tmp_path):
    shutil.copytree(corpus / "tiny", tmp_path / "mine.partial")
    before = contents(corpus / "tiny")
    for output in (corpus / "tiny", corpus / "tiny" / "inside", tmp_path / "mine"):
        assert command(*arguments(corpus, output))[0] == 2
    assert contents(corpus / "tiny") == contents(tmp_path / "mine.partial") == before


def test_no_speaker_is_on_both_sides(corpus):
    taught = dataset.read_utterances([corpus / "clips.jsonl"])
    sides = {
        (each.entry.speaker, held)
        for each, held in zip(taught, dataset.validation_split(taught), strict=True)
    }
    assert (len(sides), sum(held for _, held in sides)) == (10, 1)


def test_the_three_best_checkpoints_are_averaged(tmp_path):
    checkpoints, progress = Checkpoints(tmp_path / "out", "run"), Progress(losses={0: 0.0})
    checkpoints.folder.mkdir()
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)])
    for progress.step, loss in enumerate([5.0, 1.0, 2.0, 9.0, 3.0, 8.0], 1):
        progress.losses[progress.step] = loss
        checkpoints.save(progress, {"w": torch.tensor(10.0**progress.step)}, optimizer)
    assert checkpoints.average(progress)["w"].item() == pytest.approx(101_100 / 3)


@given(st.lists(st.integers(1, 50), min_size=1).map(sorted), st.integers(1, 200))
def test_batches_hold_every_example_within_the_limit(sizes, most):
    cuts = dataset.batches(sizes, most)
    groups = np.split(sizes, cuts[1:-1])
    assert (cuts[0], cuts[-1]) == (0, len(sizes))
    assert all(len(group) == 1 or len(group) * group.max() <= most for group in groups)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[Illustration: a ↗cat]", "Illustration a cat"),
        ("<speak> is a ↗tag", "speak is a tag"),
        ("It ↗was\n\n[Footnote: so]", "It was Footnote so"),
    ],
)
def test_every_word_of_a_transcript_is_learned(text, words):
    chunk = chunk_of(text)
    assert [unit.text for unit in chunk.units] == words.split()
    assert "".join(chunk.cues.symbols) == "↗"
