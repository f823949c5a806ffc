"""How long the commands that use PyTorch take on one short line, which is nearly all start-up."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import header, row

import tenuto

LINE = "We walked down to the river in the evening."
SPEAK = "speak clips/0.txt -o out.wav --no-cache"
COMMANDS = {
    "check": f"{SPEAK} --check",
    "like": f"{SPEAK} --like clips/0.wav",
    "mini": f"{SPEAK} --engine magpie --model mini",
    "annotate": "annotate clips -o {run}.jsonl",
    "tokenizers": "eval tokenizers clips --clips 1 --tokenizer facebook/wav2vec2-base-960h",
    "longform": "eval longform clips/0.txt",
    "train": "train clips.jsonl --engine magpie --model mini --device cpu --epochs 1 -o {run}",
}


def seconds(command, source, folder):
    """On the clock, and of CPU."""
    start, cpu = time.perf_counter(), sum(os.times()[2:4])
    words = [sys.executable, "-m", "tenuto", *command.format(run=time.time_ns()).split()]
    environment = os.environ | {"PYTHONPATH": str(source.resolve())}
    if (
        done := subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    ).returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - start, sum(os.times()[2:4]) - cpu


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--only", nargs="+", choices=COMMANDS, default=COMMANDS)
    arguments.add_argument("--against", type=Path, help="the src folder of another version")
    arguments.add_argument("--runs", type=int, default=2, help="the quickest counts, so caches are warm")
    options = arguments.parse_args()
    sources = [Path(tenuto.__file__).parents[1], *filter(None, [options.against])]
    with tempfile.TemporaryDirectory() as folder:
        (clips := Path(folder, "clips")).mkdir()
        for number, text in enumerate([LINE, LINE.replace("river", "bridge")]):
            tenuto.Narrator().speak(text).save(clips / f"{number}.wav")
            (clips / f"{number}.txt").write_text(text)
            with Path(folder, "clips.jsonl").open("a") as manifest:
                print(f'{{"audio": "clips/{number}.wav", "text": "{text}"}}', file=manifest)
        header("Command", *["Seconds (CPU)", "The other version"][: len(sources)])
        for name in options.only:
            runs = ([seconds(COMMANDS[name], each, folder) for _ in range(options.runs)] for each in sources)
            row([name, *("{:.1f} ({:.1f})".format(*min(each)) for each in runs)])


if __name__ == "__main__":
    main()
