"""Checks that Tenuto installs from wheels alone, and so with no compiler, on each supported system and Python."""

import argparse
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from uv import find_uv_bin

UV = find_uv_bin()
PROJECT = Path(__file__).parents[1] / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = {
    "macOS on Apple silicon": "aarch64-apple-darwin",
    "macOS on Intel": "x86_64-apple-darwin",
    "Windows": "x86_64-pc-windows-msvc",  # on Arm too, by emulation: opencc and rjieba have no wheels for it
    "Linux on x86-64": "x86_64-manylinux_2_28",
    "Linux on Arm": "aarch64-manylinux_2_28",
}
OLDEST_MACOS = "14.0"
NO_ONNX_RUNTIME = {("macOS on Intel", "3.14")}  # its last release for Intel Macs came before that Python
NO_PYTORCH = {"macOS on Intel"}  # which `check` needs


def problem(platform: str, python: str) -> str:
    extras = ["audiobook", "serve", *["check"] * (platform not in NO_PYTORCH)]
    command = [UV, "pip", "compile", "--quiet", PROJECT, "--only-binary", ":all:"]
    command += ["--python-platform", PLATFORMS[platform], "--python-version", python]
    command += [f"--extra={extra}" for extra in extras]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return f"{platform}, Python {python}:\n{done.stderr}" if done.returncode else ""


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    targets = [each for each in product(PLATFORMS, PYTHONS) if each not in NO_ONNX_RUNTIME]
    with ThreadPoolExecutor(2) as pool:
        problems = list(filter(None, pool.map(lambda each: problem(*each), targets)))
    if problems:
        raise SystemExit("\n".join(problems))
    print(f"Wheels are there for all {len(targets)} pairs of system and Python.")


if __name__ == "__main__":
    main()
