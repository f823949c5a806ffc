"""The headline table: whole-process time beside kokoro-onnx and Piper. Run it on an idle machine."""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import soundfile
from harness import add_peer, header, peer_command, row, run, tenuto_command

from tenuto.runtime import hub

JOBS = (
    ("en/17", "af_heart"),
    ("zh/04", "zm_yunyang"),
    ("en/18", "am_fenrir"),
    ("zh/06", "zf_xiaoyi"),
)
LINES = {"en": "The quick brown fox jumps over the lazy dog.", "zh": "今天早上下了一场大雨，火车晚点了。"}
PIPER = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


class Job(NamedTuple):
    name: str
    text: Path
    line: Path  # one line in the same language
    voice: Path


def piper_command(options: argparse.Namespace, voice: Path, text: Path, out: Path) -> list[object]:
    model, config = (hub.fetch(PIPER[0], PIPER[1] + suffix) for suffix in ("", ".json"))
    return [options.peer_python, "-m", "piper", "-m", model, "-c", config, "-i", text, "-f", out]


def compare(options: argparse.Namespace, job: Job, cpu: str, prefix: list[str]) -> None:
    programs = [tenuto_command]
    if not options.alone:
        programs += [peer_command, piper_command] if job.line.stem == "en" else [peer_command]
    out, runs, cells = job.line.with_name("out.wav"), [], []
    for program in programs:
        for text in (job.line, job.text):  # the line warms the disk
            out.unlink(missing_ok=True)
            timed = run([*prefix, *program(options, job.voice, text, out)])
        runs.append(timed.seconds)
        cells += [f"{timed.seconds:.2f}", f"{timed.megabytes:.0f}", f"{soundfile.info(out).duration:.0f}"]
    ratios = [f"{seconds / runs[0]:.1f}x" for seconds in runs[1:]]
    row([job.name, job.voice.stem, cpu, *cells[:6], *ratios[:1], *cells[6:], *ratios[1:]])


def first_run(options: argparse.Namespace, job: Job, cpu: str, prefix: list[str]) -> None:
    cache = job.line.with_name("cache")
    command = [
        *prefix,
        "env",
        f"TENUTO_CACHE={cache}",
        *tenuto_command(options, job.voice, job.line, cache / "a.wav"),
    ]
    cache.mkdir()
    timed, size = run(command), sum(path.stat().st_size for path in cache.rglob("*"))
    print(
        f"First run, {cpu}: {timed.seconds:.1f} s, {timed.megabytes:.0f} MB, and {size / 1e6:.0f} MB of cache"
    )
    shutil.rmtree(cache)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument(
        "data", type=Path, help="a folder with passages/{en,zh}/NN.txt and voices/NAME.bin"
    )
    add_peer(arguments)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, data = Path(folder), options.data
        for language, line in LINES.items():
            (scratch / f"{language}.txt").write_text(line, "utf-8")
        jobs = [
            Job(
                name, data / f"passages/{name}.txt", scratch / f"{name[:2]}.txt", data / f"voices/{voice}.bin"
            )
            for name, voice in JOBS
        ]
        mask = scratch / "avx2.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", mask, Path(__file__).with_name("avx2.c")], check=True)
        cpus = {"AVX2 only": ["env", f"LD_PRELOAD={mask}"], "whole": []}
        columns = [
            [f"{who}, {unit}" for unit in ("s", "MB", "audio s")]
            for who in ("Tenuto", "kokoro-onnx", "Piper")
        ]
        header("Text", "Voice", "CPU", *columns[0], *columns[1], "Speed-up", *columns[2], "Speed-up")
        for cpu, prefix in cpus.items():
            for job in (*jobs, *(job._replace(name="One line", text=job.line) for job in jobs[:2])):
                compare(options, job, cpu, prefix)
        one = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        compare(argparse.Namespace(alone=True), jobs[0], "one core", one)
        for cpu, prefix in cpus.items():
            first_run(options, jobs[0], cpu, prefix)


if __name__ == "__main__":
    main()
