"""How features.py reaches each interface, and times one row of its table."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import psutil
from harness import row
from serving import serving

PATIENCE = 180  # seconds, for one command or request

# It is given the input. If it returns a number, that is the input's true size, and replaces the one asked for.
Job = Callable[[Any], object]


def command(*arguments: object, **environment: object) -> str:
    """What a whole `tenuto` process prints."""
    return python("-m", "tenuto", *arguments, **environment)


def python(*arguments: object, **environment: object) -> str:
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


@dataclass
class Bench:
    data: Path
    scratch: Path
    quick: bool
    cpu: bool
    stack: ExitStack = field(default_factory=ExitStack)
    failed: bool = False
    url: str = ""
    wyoming: int = 0  # its port
    _http: httpx.Client | None = None

    def folder(self) -> Path:
        """A new one each time, so that no command resumes from another's work."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def file(self, text: str, name: str = "text.txt") -> Path:
        path = self.folder() / name
        path.write_text(text, "utf-8")
        return path

    def serve(self, *options: str) -> None:
        """Starts the server that later requests go to."""
        self.url, _, self.wyoming = self.stack.enter_context(serving(*options))
        client = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False)
        self._http = self.stack.enter_context(client)
        self._http.get("/health")  # the client's own first request is slow

    def post(self, route: str, **request: Any) -> bytes:
        response = self._http.post(route, **request)
        if not response.is_success:
            raise RuntimeError(response.text)
        return response.content

    def export(self, text: str, format: str) -> None:
        """As the studio does. A failure comes as a line of the answer, in place of the file's size."""
        answer = self.post("/studio/export", json={"text": text, "name": "book", "format": format})
        start = 0
        while "progress" in (frame := json.loads(answer[start : (end := answer.index(b"\n", start))])):
            start = end + 1
        if frame.get("size") != len(answer) - end - 1:
            raise RuntimeError(frame)

    def time(
        self,
        feature: str,
        sizes: Sequence[int] = (1,),
        unit: str = "",
        make: Callable[[int], object] = lambda size: size,
        *,
        command: Job | None = None,
        python: Job | None = None,
        server: Job | None = None,
        repeats: int = 1,
    ) -> None:
        """Prints a row. `make` gives the input of each size, and is not timed."""
        jobs, amounts = (command, python, server), []
        cells: list[list[str]] = [[] for _ in jobs]
        for size in sizes[:1] if self.quick else sizes:
            given, amount = self._tried(feature, make, size), size
            for job, cell in zip(jobs, cells, strict=True):
                if job:
                    count = 0 if given is None else 1 if self.quick else repeats
                    runs = [self._tried(feature, self._timed, job, given) for _ in range(count)]
                    if runs and None not in runs:
                        seconds = statistics.median(seconds for seconds, _ in runs)
                        cell.append(f"{seconds:.{2 if seconds < 2 else 1}f}")
                        amount = runs[0][1] or amount
                    else:
                        cell.append("failed")
            amounts.append(f"{amount:.0f}")
        row([feature, f"{' / '.join(amounts)} {unit}" if unit else "", *map(" / ".join, cells)])

    def _tried(self, feature: str, work: Callable[..., Any], *arguments: object) -> Any:
        try:
            return work(*arguments)
        except Exception:
            self.failed = True
            print(f"{feature}: {traceback.format_exc()}", file=sys.stderr)
            return None

    def _timed(self, job: Job, given: object) -> tuple[float, float | None]:
        clock = _cpu_time if self.cpu else time.perf_counter
        start = clock()
        result = job(given)
        return clock() - start, result if isinstance(result, int | float) else None


def _cpu_time() -> float:
    """Of this process and all that it has started, ended or not."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))
