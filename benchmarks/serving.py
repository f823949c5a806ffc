"""A `tenuto serve` for the length of a benchmark."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil


class Server(NamedTuple):
    url: str
    process: psutil.Process
    wyoming: int  # its port, or 0


@contextmanager
def serving(*options: str, **environment: str) -> Iterator[Server]:
    """It is warm by the time it is given."""
    command = [sys.executable, "-m", "tenuto", "serve", "--port", "0", *options]
    environment = {**os.environ, "TENUTO_API_KEY": "", **environment}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            for line in process.stderr:
                if url := re.search(r"(http://\S+)/v1", line):
                    break
                said += line
            else:
                raise RuntimeError(said)
            wyoming = re.search(r"tcp://\S+:(\d+)", line)
            yield Server(url[1], psutil.Process(process.pid), int(wyoming[1]) if wyoming else 0)
        finally:
            process.terminate()
        print(process.stderr.read(), end="", file=sys.stderr)
