"""The time to cast a novel, and the speed and memory of a cast book against a plain one.

python benchmarks/casting.py NOVEL --chapters 3
"""

import argparse
import sys
import tempfile
from pathlib import Path

import soundfile
from harness import header, row, run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novel", type=Path)
    parser.add_argument("--chapters", help="speak only these; the whole novel is still cast")
    parser.add_argument("--runs", type=int, default=2, help="the fastest is shown")
    options = parser.parse_args()
    tenuto = [sys.executable, "-m", "tenuto"]
    with tempfile.TemporaryDirectory() as folder:
        cast, out = Path(folder, "cast.toml"), Path(folder, "out.wav")
        casting = run([*tenuto, "cast", options.novel, "-o", cast])
        print(f"tenuto cast: {casting.seconds:.1f} s, {casting.megabytes:.0f} MB\n")
        speak = [*tenuto, "speak", options.novel, "-o", out, "--no-cache"]
        speak += ["--chapters", options.chapters] * bool(options.chapters)
        header("Book", "Audio, s", "Whole process, s", "Times real time", "Peak memory, MB")
        for name, more in (("Plain", []), ("Cast", ["--cast", cast])):
            seconds, megabytes = min(run(speak + more) for _ in range(options.runs))
            audio = soundfile.info(out).duration
            row([name, f"{audio:.0f}", f"{seconds:.1f}", f"{audio / seconds:.1f}", f"{megabytes:.0f}"])


if __name__ == "__main__":
    main()
