"""What the benchmarks share: their options, the two programs' command lines, and tables."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL, find_weights


class Run(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("passages", nargs="+", type=Path, help="text files")
    options.add_argument("--voice", required=True, type=Path, help="any voice; for kokoro-onnx, a stock .bin")
    return options


def add_peer(options: argparse.ArgumentParser) -> None:
    options.add_argument(
        "--peer-python", default=sys.executable, help="a Python with kokoro-onnx, misaki[zh] and piper-tts"
    )
    options.add_argument("--alone", action="store_true", help="leave the peers out")


def run(command: Sequence[object]) -> Run:
    """Times a whole process, from start to exit."""
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def tenuto_command(options: argparse.Namespace, voice: Path, text: Path, out: Path) -> list[object]:
    return [sys.executable, "-m", "tenuto", "speak", text, "-o", out, "--voice", voice, "--no-cache"]


def peer_command(options: argparse.Namespace, voice: Path, text: Path, out: Path) -> list[object]:
    peer = Path(__file__).with_name("peer.py")
    return [options.peer_python, peer, find_weights(DEFAULT_MODEL), voice, text, out]


def row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    row(names)
    row("---" for _ in names)
