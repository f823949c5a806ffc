"""A warm `tenuto serve` with no stored takes: first sound and lead, four clients, and overload. Run it idle."""

import argparse
import asyncio
import hashlib
import json
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np
import psutil
from harness import add_peer, header, row
from serving import serving

import tenuto
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL, find_weights
from tenuto.language import detect

AUDIBLE = 0.01  # -40 dBFS
BURST = 0.02  # seconds within which the network's chunks are one arrival
CHARACTERS = {"en": range(200, 400), "zh": range(55, 110)}  # about 12 to 25 s
RATE = 24_000


class Arrival(NamedTuple):
    at: float  # seconds since the request
    seconds: float  # of audio
    onset: float | None  # where its first audible sample is


def figures(arrivals: list[Arrival]) -> list[str]:
    """When the first audible sample came, and the least audio in hand for a player that starts with the first."""
    first = next(each.at for each in arrivals if each.onset is not None)
    leads, received, burst = [], 0.0, arrivals[0].at
    for each in arrivals:
        if each.at > burst + BURST:
            leads.append(received - (each.at - arrivals[0].at))
            burst = each.at
        received += each.seconds
    return [f"{first * 1000:.0f}", f"{min(leads):.2f}" if leads else "one piece"]


async def listen(http: httpx.AsyncClient, text: str) -> tuple[list[Arrival], str]:
    """Also gives a hash of the audio."""
    start, chunks = time.perf_counter(), []
    async with http.stream(
        "POST", "audio/speech", json={"input": text, "response_format": "pcm"}
    ) as response:
        async for chunk in response.raise_for_status().aiter_raw():
            chunks.append((time.perf_counter() - start, chunk))
    data = b"".join(chunk for _, chunk in chunks)
    loud, arrivals, done = np.abs(np.frombuffer(data, "<i2") / 32768) > AUDIBLE, [], 0
    for at, chunk in chunks:
        own = loud[done // 2 : (done + len(chunk)) // 2]
        arrivals.append(Arrival(at, len(own) / RATE, own.argmax() / RATE if own.any() else None))
        done += len(chunk)
    return arrivals, hashlib.sha256(data).hexdigest()


async def rude(http: httpx.AsyncClient, number: int, paragraph: str) -> str:
    """Of five clients, two listen to the end, one leaves at its first sound, one leaves soon, and one is malformed."""
    kind, format = number % 5, ("pcm", "mp3", "opus", "wav")[number // 5 % 4]
    body = json.dumps({"input": f"Number {number}." if kind < 2 else paragraph, "response_format": format})
    try:
        async with (
            asyncio.timeout(0.3 if kind == 3 else 120),
            http.stream("POST", "audio/speech", content=body[:-9] if kind == 4 else body) as response,
        ):
            async for _ in response.aiter_raw():
                if kind == 2 and response.is_success:
                    return "left"
            return str(response.status_code)
    except TimeoutError:
        return "left" if kind == 3 else "hung"
    except httpx.TransportError:
        return "broken"


def settled(server: psutil.Process) -> tuple[str, int]:
    while server.cpu_percent(0.25) > 10:
        pass
    return f"{server.memory_info().rss / 1e6:.0f}", server.num_threads()


async def measure(
    url: str, server: psutil.Process, texts: list[tuple[str, str]], options: argparse.Namespace
) -> None:
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    async with httpx.AsyncClient(base_url=url, timeout=None, limits=limits, trust_env=False) as http:
        await http.get("models")  # the client's own first request is slow
        alone = [await listen(http, text) for _, text in texts]
        peer = [figures(each) if each else ["", ""] for each in peer_arrivals(texts, options)]
        names = ("First sound, ms", "Least lead, s")
        header("Paragraph", "Audio, s", *names, *(f"kokoro-onnx: {name.lower()}" for name in names))
        for (_, text), (arrivals, _), theirs in zip(texts, alone, peer, strict=True):
            row(
                [
                    f"{text[:16]}…",
                    f"{sum(each.seconds for each in arrivals):.0f}",
                    *figures(arrivals),
                    *theirs,
                ]
            )

        four = [at * len(texts) // 4 for at in range(4)]
        print()
        header("Four at once", *names, "Same audio as alone")
        together = await asyncio.gather(*(listen(http, texts[at][1]) for at in four))
        for at, (arrivals, audio) in zip(four, together, strict=True):
            row([f"{texts[at][1][:16]}…", *figures(arrivals), "yes" if audio == alone[at][1] else "NO"])

        print()
        header("100 clients", "Seconds", "Outcomes", "Resident MB", "Threads")
        row(["before", "", "", *settled(server)])
        for number in range(1, options.rounds + 1):
            start = time.perf_counter()
            outcomes = await asyncio.gather(*(rude(http, at, texts[at % len(texts)][1]) for at in range(100)))
            counts = ", ".join(f"{name}: {count}" for name, count in sorted(Counter(outcomes).items()))
            row([f"round {number}", f"{time.perf_counter() - start:.1f}", counts, *settled(server)])


def peer_arrivals(texts: list[tuple[str, str]], options: argparse.Namespace) -> list[list[Arrival]]:
    """kokoro-onnx's stream of each text, which is given with its language. With --alone, each is empty."""
    if options.alone:
        return [[] for _ in texts]
    voices = dict(zip(CHARACTERS, options.peer_voices, strict=True))
    command = [options.peer_python, Path(__file__).with_name("peer_stream.py"), find_weights(DEFAULT_MODEL)]
    jobs = json.dumps([(voices[language], text) for language, text in texts])
    done = subprocess.run(command, input=jobs, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return [[Arrival(*each) for each in json.loads(line)] for line in done.stdout.splitlines()]


def parsed_with_peer(arguments: argparse.ArgumentParser) -> argparse.Namespace:
    arguments.add_argument("--peer-voices", nargs=2, metavar=("EN.bin", "ZH.bin"), help="stock voices")
    add_peer(arguments)
    options = arguments.parse_args()
    if not (options.alone or options.peer_voices):
        arguments.error("give --peer-voices, or --alone")
    return options


def paragraphs(path: Path, count: int) -> list[tuple[str, str]]:
    """The first of a usual length, each with its language."""
    script = tenuto.load(path)
    language = detect(script)
    return [(language, each.text) for each in script.paragraphs() if len(each.text) in CHARACTERS[language]][
        :count
    ]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("passages", nargs="+", type=Path, help="text files, in both languages")
    arguments.add_argument("--paragraphs", type=int, default=3, help="from each passage")
    arguments.add_argument("--rounds", type=int, default=4, help="of overload")
    options = parsed_with_peer(arguments)
    texts = [each for path in options.passages for each in paragraphs(path, options.paragraphs)]
    if not texts:
        arguments.error("no paragraph is of a usual length")
    with serving("--no-cache") as server:
        asyncio.run(measure(f"{server.url}/v1", server.process, texts, options))


if __name__ == "__main__":
    main()
