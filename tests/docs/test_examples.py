"""Every fenced example in README.md and docs/ runs, in a folder of samples. One of an unknown kind fails.

These are checked and not run:

- `pip`: the extras exist. Nothing is installed, and no `venv` is made.
- Benchmarks, and the recipe for `mini`: each command's own parser takes the arguments.
- The Dask cluster and `accelerate launch`: the same. Their features have tests of their own.
- `scripts/test` and `scripts/record_nemo.py`: the files exist.

These are run with a change:

- `--device cuda` is the CPU, training takes one epoch, and `eval control` takes one short sentence.
- `annotate` has no worker processes, a passage from a manifest is one sentence, and the server takes a free port.
- NVIDIA's Magpie, CosyVoice2, Mimi and WavLM have small random weights, and every Whisper is whisper-base.
- FFmpeg's library reads what is piped to `ffplay`.
"""

import doctest
import json
import re
import shlex

import pytest

from tenuto import manifest
from tenuto.engines.cosyvoice2.folder import Taught
from tenuto.errors import InputError
from tenuto.language import lexicon_file

from . import shell
from .manual import PAGES, inline

ADDRESS = "127.0.0.1:8880"
EXAMPLES = [
    pytest.param(token.info, token.content, id=f"{page}:{token.map[0] + 1}")
    for page, tokens in PAGES.items()
    for token in tokens
    if token.type in ("fence", "code_block") and "─▶" not in token.content  # which is a diagram
]


@pytest.mark.parametrize(("kind", "text"), EXAMPLES)
def test_an_example_runs(kind, text, workplace, narrator, request):
    ready = ""
    if ADDRESS in text:
        address, ready = request.getfixturevalue("served")
        text = text.replace(ADDRESS, address)
    match kind:
        case "sh":
            shell.run(text)
        case "console":
            run_session(text, ready)
        case "python":
            exec(text, {"__name__": "__main__"})
        case "pycon":
            results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "", None, 0))
            assert (results.failed, results.attempted > 0) == (0, True)
        case "text" if re.fullmatch(r"((#.*|\[[^]]+\]\{[^}]+\})\n)+", text):
            (workplace / "names.txt").write_text(text, "utf-8")
            lexicon_file.load("names.txt")
        case "text" | "xml" if "]{" in text or text.startswith("<speak"):
            assert narrator.speak(text).unspoken == ()
        case "srt":  # the file that the commands after it are run on
            assert text == (workplace / "scene.srt").read_text("utf-8")
        case "story":
            assert text == (workplace / "story.txt").read_text("utf-8")
        case "toml":  # a cast file, or a book's settings
            is_cast = "[speakers" in text
            (workplace / ("cast.toml" if is_cast else "story.tenuto.toml")).write_text(text, "utf-8")
            shell.run("tenuto speak story.txt -o story.mp3" + " --cast cast.toml" * is_cast)
        case "json":
            check_json(json.loads(text), workplace, narrator)
        case _:
            pytest.fail(f"there is no rule for this example of kind {kind!r}")


def run_session(text, ready):
    """What is shown under a command is among the lines that it prints, but for the times of a stretch of audio."""

    def lines(output):
        return re.sub(r"\d+\.\d-\d+\.\d s", "", output).splitlines()

    before, *steps = re.split(r"^\$ ", text, flags=re.MULTILINE)
    assert not before
    for step in steps:
        command, _, shown = step.partition("\n")
        printed = lines(ready if command == "tenuto serve" else shell.run(command))
        assert [line for line in printed if line in lines(shown)] == lines(shown), printed


def check_json(shown, workplace, narrator):
    if "words" in shown:
        made = narrator.speak(shown["sentences"][0]["text"]).timings.as_json()
        assert shown["version"] == made["version"]
        assert [word["text"] for word in shown["words"]] == [word["text"] for word in made["words"]]
        assert shown.keys() <= made.keys()
        for part in ("chapters", "sentences", "words"):
            assert shown[part][0].keys() <= made[part][0].keys()
    elif "alphabet" in shown:
        (workplace / "markers.json").write_text(json.dumps(shown), "utf-8")
        assert set(Taught.read(workplace).alphabet) == set(shown["alphabet"])
    else:
        (workplace / "shown.jsonl").write_text(json.dumps(shown), "utf-8")
        assert [entry.text for entry in manifest.read("shown.jsonl")] == [shown["text"]]


@pytest.mark.parametrize("page", PAGES)
def test_commands_within_sentences_would_start(page):
    for code in (token.content for token in inline(page) if token.type == "code_inline"):
        if code.startswith("python benchmarks/"):
            _, script, *arguments = shlex.split(re.sub(r" \[-.*?\]", "", code))  # without optional parts
            shell.check_arguments(script, arguments)
        elif code.startswith("pip install "):
            shell.check_requirements(shlex.split(code)[2:])
        elif code.startswith("tenuto "):
            shell.check_mention(code)


@pytest.mark.parametrize(
    "code",
    [
        "tenuto say",
        "tenuto eval short",
        "tenuto train --modell M",
        "tenuto serve [--port x]",
        "tenuto cache [wipe]",
    ],
)
def test_a_wrong_command_within_a_sentence_fails(code):
    with pytest.raises((AssertionError, InputError)):
        shell.check_mention(code)


@pytest.mark.parametrize(
    "command",
    [
        "wget a",
        "tenuto read a --no-such",
        'pip install ".[no-such]"',
        "python benchmarks/speed.py a --no-such",
    ],
)
def test_a_wrong_or_unknown_command_fails(command):
    with pytest.raises((AssertionError, SystemExit, pytest.fail.Exception)):
        shell.run(command)
