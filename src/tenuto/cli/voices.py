"""`tenuto voices`."""

from argparse import Namespace

from tenuto import engines
from tenuto.errors import InputError


def run(options: Namespace) -> None:
    info = engines.describe(options.engine, options.model)
    if info.no_voices:
        raise InputError(f"{info.title} has no voices of its own; {info.no_voices}")
    for voice, note, _ in info.voices():
        traits = "{:<17}{:<7}".format(*voice.description) if voice.description else ""
        print(f"{voice.name:<14}{traits}{note}".rstrip())
