"""The resident memory of a `tenuto serve` over many short requests, each with its own text, voice and options."""

import argparse
import asyncio
import json
import random
import re
import string
from collections import Counter
from pathlib import Path

import httpx
from harness import header, row
from serving import serving
from websockets.sync.client import connect
from wyoming.client import AsyncTcpClient
from wyoming.tts import Synthesize, SynthesizeVoice

FORMATS = ("mp3", "opus", "aac", "flac", "wav", "pcm", "mulaw")
DRESSES = (
    "{}",
    "{}",
    "**{}**",
    "[{}](https://example.com/a)",
    "[{}]{{pitch=+2st}}",
    "{} 👍",
    "- {} x[i]{{j}}",
)


def text_from(passage: str, chance: random.Random) -> str:
    """A few words, often with a number or a name that has not been seen before."""
    units = re.findall(r"[A-Za-z']+ |[\u4e00-\u9fff]", passage)
    start = chance.randrange(len(units))
    name = "".join(chance.choices(string.ascii_lowercase, k=6)).title()
    novelty = chance.choice(["", "", f" {name}", f" {chance.randrange(1000)}"])
    return chance.choice(DRESSES).format(
        "".join(units[start : start + chance.randint(1, 5)]).strip() + novelty
    )


def by_socket(url: str, messages: list[dict], last: str) -> str:
    with connect(url.replace("http", "ws", 1), proxy=None) as socket:
        for message in messages:
            socket.send(json.dumps(message))
        for frame in socket:
            if isinstance(frame, str) and (kind := json.loads(frame)["type"]) in (last, "error"):
                return "ok" if kind == last else "error"
    return "closed"


async def by_wyoming(port: int, text: str, voice: str) -> str:
    async with AsyncTcpClient("127.0.0.1", port) as client:
        await client.write_event(Synthesize(text, SynthesizeVoice(voice)).event())
        while event := await client.read_event():
            if event.type == "audio-stop":
                return "ok"
    return "error"


def ask(http: httpx.Client, wyoming: int, text: str, voices: list[str], chance: random.Random) -> str:
    one, other = chance.sample(voices, 2)
    voice = f"{one}({chance.randint(1, 999)})+{other}(99)" if chance.random() < 0.15 else one
    way, url = chance.randrange(10), str(http.base_url)
    if way == 0:
        return by_socket(
            f"{url}audio/speech/stream?voice={one}", [{"type": "end", "text": text}], "speech.audio.done"
        )
    if way == 1:
        item = {"type": "message", "content": [{"type": "input_text", "text": text}]}
        response = {"input": [item], "audio": {"output": {"voice": voice}}}
        return by_socket(
            f"{url}realtime", [{"type": "response.create", "response": response}], "response.done"
        )
    if way == 2:
        return asyncio.run(by_wyoming(wyoming, text, voice))
    body = {"input": text, "voice": voice, "response_format": chance.choice(FORMATS)}
    body |= {"speed": round(chance.uniform(0.9, 1.6), 2), "sample_rate": chance.choice([None, 8000, 48_000])}
    body |= {3: {"stream_format": "sse"}, 4: {"instructions": "louder"}}.get(way, {})
    response = http.post("audio/speech/timings" if way == 5 else "audio/speech", json=body)
    return "ok" if response.is_success else str(response.status_code)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("passages", nargs="+", type=Path, help="text files, in both languages")
    arguments.add_argument("--requests", type=int, default=2000)
    options = arguments.parse_args()
    passages, chance = [path.read_text("utf-8")[:20_000] for path in options.passages], random.Random(0)
    with (
        serving("--no-cache", "--wyoming", "0") as server,
        httpx.Client(base_url=f"{server.url}/v1/", timeout=None, trust_env=False) as http,
    ):
        voices = [each["id"] for each in http.get("voices").json()["voices"] if each["language"]]
        header("Requests", "Resident MB", "Threads", "Open files", "Outcomes")
        outcomes: Counter[str] = Counter()
        for count in range(options.requests + 1):
            if count in (36, 100, options.requests) or count % 200 == 0:
                process = server.process
                counts = ", ".join(f"{name}: {number}" for name, number in sorted(outcomes.items()))
                row(
                    [
                        count,
                        f"{process.memory_info().rss / 1e6:.0f}",
                        process.num_threads(),
                        process.num_fds(),
                        counts,
                    ]
                )
            if count < options.requests:
                outcomes[
                    ask(http, server.wyoming, text_from(chance.choice(passages), chance), voices, chance)
                ] += 1


if __name__ == "__main__":
    main()
