"""Runs or checks the shell commands of the manual. A command that has no rule here fails."""

import argparse
import io
import itertools
import os
import re
import runpy
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import av
import pytest
from packaging.requirements import Requirement

from tenuto.cli import main, options

from .manual import PROJECT, ROOT

# Added at the end, where they outrank the example's own.
_SHORTER = {"train": ["--epochs", "1"], "eval control": ["--sentences", "1", "--language", "en"]}
_TOO_LARGE = re.compile(r"scripts/make_mini_corpus|^dask |^accelerate ", re.MULTILINE)


def run(script):
    """Gives all that the commands printed."""
    only_check = bool(_TOO_LARGE.search(script))
    printed = ""
    for line in script.replace("\\\n", " ").splitlines():
        for command in line.split(" && "):
            words = shlex.split(command, comments=True)
            while words and re.fullmatch(r"[A-Z_]+=.*", words[0]):
                words.pop(0)
            if words:
                printed += _command([word for word in words if word != "&"], only_check) or ""
    return printed


def _command(words, only_check):
    match [Path(words[0]).name if "/bin/" in words[0] else words[0], *words[1:]]:
        case ["tenuto", *arguments] if only_check:
            options.parse(arguments)
        case ["tenuto", *arguments, "|", "ffplay", "-nodisp", "-autoexit", "-"]:
            with av.open(io.BytesIO(_tenuto(arguments)[0])) as sound:  # FFmpeg's own reader, with no speaker
                assert sum(frame.samples for frame in sound.decode(audio=0)) > 12_000
        case ["tenuto", *arguments]:
            return b"".join(_tenuto(arguments)).decode()
        case ["curl", *arguments]:
            subprocess.run(["curl", "--silent", "--show-error", "--fail", *arguments], check=True)
            _check_output(arguments)
        case ["pip", "install" | "uninstall", *names]:
            check_requirements(names)
        case ["python" | "python3" | "python3.11", "-m", "venv", _]:
            pass
        case ["python", script] if words[0] == "nemo/bin/python":  # it imports NeMo
            assert (ROOT / script).is_file()
        case ["python", script, *arguments] if script.startswith(("benchmarks/", "scripts/")):
            check_arguments(script, arguments)
        case ["scripts/test"]:
            assert os.access(ROOT / words[0], os.X_OK)
        case ["dask", "scheduler" | "worker" as name, *arguments]:
            runpy.run_module(f"distributed.cli.dask_{name}")["main"].make_context(name, arguments)
        case ["accelerate", "launch", *arguments]:
            from accelerate.commands.launch import launch_command_parser

            launch = launch_command_parser().parse_args(arguments)
            assert (launch.module, launch.training_script) == (True, "tenuto")
            options.parse(launch.training_script_args)
        case ["grep", *_] if only_check:
            subprocess.run(["sh", "-n", "-c", " ".join(words)], check=True)
        case _:
            pytest.fail(f"tests/docs/shell.py has no rule for: {shlex.join(words)}")


def _tenuto(arguments):
    for opening, more in _SHORTER.items():
        arguments = arguments + more * " ".join(arguments).startswith(opening)
    arguments = ["cpu" if word == "cuda" else word for word in arguments]
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        status = main(arguments)
    assert status == 0, f"tenuto {shlex.join(arguments)}\n{err.buffer.getvalue().decode()}"
    _check_output(arguments)
    return out.buffer.getvalue(), err.buffer.getvalue()


def _check_output(arguments):
    if "-o" in arguments and (name := arguments[arguments.index("-o") + 1]) != "-":
        path = Path(f"{name}.html" if arguments[0] == "eval" else name)
        assert any(path.iterdir()) if path.is_dir() else path.stat().st_size


def check_mention(code):
    """A `tenuto` command within a sentence may stop short, and have [optional parts] and CAPITALS for values."""
    parser, words = options._parser(), shlex.split(re.sub(r"[][]", "", code))[1:]
    while words and (commands := [x for x in parser._actions if isinstance(x, argparse._SubParsersAction)]):
        if words[0].startswith("-"):
            break
        assert words[0] in commands[0].choices, f"{code}: there is no command {words[0]}"
        parser = commands[0].choices[words.pop(0)]
    for action in parser._actions:
        action.required = False
    given = []
    for word, value in itertools.pairwise([*words, "VALUE"]):
        if word.startswith("-") and word != "-":
            action = parser._option_string_actions.get(word)
            assert action, f"{code}: there is no option {word}"
            if action.nargs != 0 and not value.isupper():
                given += [word, value]
        elif not word.isupper() and given[-1:] != [word]:
            given.append(word)
    parser.parse_args(given)


def check_requirements(names):
    for name in names:
        if name.startswith("."):
            assert Requirement("tenuto" + name[1:]).extras <= PROJECT["optional-dependencies"].keys()
        elif not name.startswith("-"):
            Requirement(name)


def check_arguments(script, arguments):
    """Runs a script as far as the end of its argument parser."""

    class Parsed(BaseException):
        pass

    def parse_and_stop(*given, **named):
        parse(*given, **named)
        raise Parsed

    path, parse = ROOT / script, argparse.ArgumentParser.parse_args
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
        mock.patch.multiple(sys, argv=[script, *arguments], path=[str(path.parent), *sys.path]),
        mock.patch.dict(os.environ),
        pytest.raises(Parsed),
    ):
        runpy.run_path(str(path), run_name="__main__")
