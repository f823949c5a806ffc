"""The rows of features.py. Where a size is in seconds of speech, the table gives the true length."""

import asyncio
import json
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import features_inputs as inputs
import soundfile
from features_bench import Bench, command, python
from websockets.sync.client import connect
from wyoming.client import AsyncTcpClient
from wyoming.tts import Synthesize

import tenuto
from tenuto.runtime.cache import cache_folder

LINES = {"en": "The ferry left before the fog had lifted.", "zh": "雾还没有散，渡船就开走了。"}
PAGES = (50, 500)
SPEECH = (3, 120)  # seconds
SPEECH_ROUTE = "/v1/audio/speech"
JUDGED = (3, 25)  # seconds, for what a recogniser must hear
PROSE = {"en": ("childrens-*.epub", "franklin-*.epub"), "zh": ("*-zh.epub",), "dialogue": ("alice-*.epub",)}
INSTRUCTION = "stress the last word of each sentence"


def start(bench: Bench) -> None:
    def speak(language: str, *options: object, **environment: object) -> None:
        out = bench.folder() / "out.wav"
        command(
            "speak", "--text", LINES[language], "-o", out, *options, TENUTO_TAKES=out.parent, **environment
        )

    bench.time("`--help`", command=lambda _: command("--help"), repeats=5)
    bench.time("`voices`", command=lambda _: command("voices"), repeats=3)
    for language, name in (("en", "English"), ("zh", "Mandarin")):
        code = f"import tenuto; tenuto.Narrator(cache=False).speak({LINES[language]!r})"
        bench.time(
            f"One line of {name}, from a new process",
            command=lambda _, language=language: speak(language),
            python=lambda _, code=code: python("-c", code),
            repeats=3,
        )
    bench.time("Starting the server", server=lambda _: bench.serve())
    empty, voice = bench.folder(), bench.data / "voices/bf_emma.bin"
    bench.time("The first run, after the download", command=lambda _: speak("en", TENUTO_CACHE=empty))
    bench.time("A voice's first use", command=lambda _: speak("en", "--voice", voice, TENUTO_CACHE=empty))


@cache
def _prose(data: Path, kind: str) -> list[str]:
    return inputs.paragraphs_of(path for each in PROSE[kind] for path in data.glob(f"books/{each}"))


def _book(bench: Bench, format: str, kind: str, pages: int) -> Path:
    path = bench.folder() / f"book.{format}"
    inputs.WRITERS[format](inputs.book_of(_prose(bench.data, kind), pages), path)
    return path


def readers(bench: Bench) -> None:
    """The command also pronounces the book, and the server turns it into the studio's Markdown."""
    book = partial(_book, bench)
    bench.serve()
    for kind, language in [*((kind, "en") for kind in inputs.WRITERS), ("txt", "zh")]:
        bench.time(
            f"Reading .{kind}" + ", Mandarin" * (language == "zh"),
            *(PAGES, "pages", partial(book, kind, language)),
            command=lambda path: command("read", path),
            python=tenuto.load,
            server=lambda path: bench.post(f"/studio/open?name={path.name}", content=path.read_bytes()),
        )
    bench.time(
        "An instruction for every sentence",
        *((10, 100), "pages", partial(book, "md", "en")),
        command=lambda path: command("direct", path, INSTRUCTION),
        python=lambda path: tenuto.direct(path.read_text("utf-8"), INSTRUCTION, markdown=True),
    )


def proofing(bench: Bench) -> None:
    """The server is given the book in blocks, as the studio gives it."""

    def ask(route: str, language: str, path: Path, **fields: object) -> None:
        texts = [f"{block}\n\n" for block in path.read_text("utf-8").split("\n\n")]
        bench.post(f"/studio/{route}", json={"texts": texts, "whole": {"language": language}, **fields})

    narrator = _warm(cache=False)
    bench.serve()
    for language, name in (("en", "English"), ("zh", "Mandarin")):
        bench.time(
            *(f"Doubts, {name}", PAGES, "pages", partial(_book, bench, "md", language)),
            command=lambda path: command("read", path, "--doubts"),
            python=lambda path: tenuto.find_doubts(narrator.read(tenuto.load(path))),
            server=partial(ask, "doubts", language),
        )
    bench.time(
        *("Casting a novel", PAGES, "pages", partial(_book, bench, "md", "dialogue")),
        command=lambda path: command("cast", path),
        python=lambda path: tenuto.cast(tenuto.load(path)),
        server=partial(ask, "cast", "en"),
    )
    bench.time(
        *("Finding a word", PAGES, "pages", partial(_book, bench, "md", "en")),
        server=partial(ask, "find", "en", query="river"),
    )


def _passage(bench: Bench, name: str, seconds: int, change: Callable[[str], str] = str) -> Path:
    return bench.file(change(inputs.opening(bench.data / f"passages/{name}.txt", seconds)))


def _speak(path: Path, *options: object) -> float:
    out = path.with_name("out.wav")
    command("speak", path, "-o", out, "--no-cache", *options)
    return soundfile.info(out).duration


def _request(bench: Bench, path: Path, format: str = "pcm") -> bytes:
    return bench.post(SPEECH_ROUTE, json={"input": path.read_text("utf-8"), "response_format": format})


def _warm(**settings: object) -> tenuto.Narrator:
    narrator = tenuto.Narrator(**settings)
    for line in LINES.values():
        narrator.speak(line)
    return narrator


def speech(bench: Bench) -> None:
    """Nothing here uses the take store: the API never does."""

    def pieces(path: Path) -> list[str]:
        return re.findall(r"\S+\s*", path.read_text("utf-8"))

    def over_socket(path: Path) -> float:
        with connect(f"ws{bench.url.removeprefix('http')}/v1/audio/speech/stream", proxy=None) as socket:
            for piece in pieces(path):
                socket.send(json.dumps({"type": "text", "text": piece}))
            socket.send(json.dumps({"type": "end"}))
            return json.loads(list(socket)[-1])["duration"]

    def speak(path: Path) -> float:
        return narrator.speak(tenuto.load(path)).timings.duration

    narrator = _warm(cache=False)
    bench.serve()
    for feature, name, change in (
        ("English", "en/20", str),
        ("Mandarin", "zh/06", str),
        ("A mark on one word in ten", "en/19", inputs.marked),
        ("A whisper", "en/19", lambda text: re.sub(r"(?m)^(.+)$", r"[\1]{whisper}", text)),
    ):
        make = partial(_passage, bench, name, change=change)
        bench.time(
            feature,
            SPEECH,
            "s of speech",
            make,
            command=_speak,
            python=speak,
            server=partial(_request, bench),
        )
    bench.time(
        "Text that arrives a word at a time",
        *((3, 60), "s of speech", partial(_passage, bench, "en/18")),
        python=lambda path: narrator.speak(pieces(path)).timings.duration,
        server=over_socket,
    )
    film = bench.data / "subtitles/tears-of-steel.en.srt"
    bench.time(
        "Dubbing",
        *((2, 40), "cues", lambda count: inputs.first_cues(film, count, bench.folder() / "film.srt")),
        command=lambda path: _speak(path) and None,
        python=lambda path: speak(path) and None,
    )


def voices(bench: Bench) -> None:
    def timed(feature: str, sizes: tuple[int, int], name: str, setting: str, value: str) -> None:
        narrator = _warm(cache=False, **{setting: value})
        request = {"response_format": "pcm", "voice": value}
        bench.time(
            *(feature, sizes, "s of speech", partial(_passage, bench, name)),
            command=lambda path: _speak(path, f"--{setting}", value),
            python=lambda path: narrator.speak(tenuto.load(path)).timings.duration,
            server=(lambda path: bench.post(SPEECH_ROUTE, json={"input": path.read_text("utf-8"), **request}))
            if setting == "voice"
            else None,
        )

    def shelf(books: int) -> Path:
        folder = bench.folder()
        for number in range(books):
            text = inputs.opening(bench.data / f"passages/en/{number + 10}.txt", 20)
            (folder / f"{number}.txt").write_text(text, "utf-8")
        return folder

    bench.serve()
    timed("A blend", SPEECH, "en/15", "voice", "viola(2)+celesta(1)")
    timed("`--cast auto`", SPEECH, "en/05", "cast", "auto")
    timed("`--renderer published`", (3, 15), "en/15", "renderer", "published")
    bench.time(
        *("A folder of books, each of 20 s", (2, 8), "books", shelf),
        command=lambda folder: command("speak", folder, "-o", f"{bench.folder()}/", "--no-cache"),
    )


def protocols(bench: Bench) -> None:
    def realtime(path: Path) -> None:
        message = {"type": "message", "role": "user"}
        message["content"] = [{"type": "input_text", "text": path.read_text("utf-8")}]
        with connect(f"ws{bench.url.removeprefix('http')}/v1/realtime", proxy=None, max_size=None) as socket:
            socket.send(json.dumps({"type": "response.create", "response": {"input": [message]}}))
            while (event := json.loads(socket.recv()))["type"] != "response.done":
                if event["type"] == "error":
                    raise RuntimeError(event)

    async def wyoming(path: Path) -> None:
        async with AsyncTcpClient("127.0.0.1", bench.wyoming) as client:
            await client.write_event(Synthesize(path.read_text("utf-8")).event())
            while (event := await client.read_event()).type != "audio-stop":
                if event.type == "error":
                    raise RuntimeError(event)

    bench.serve("--wyoming", "0")
    for feature, job in (("Realtime", realtime), ("Wyoming", lambda path: asyncio.run(wyoming(path)))):
        bench.time(feature, SPEECH, "s of speech", partial(_passage, bench, "en/20"), server=job)


def stored(bench: Bench) -> None:
    """A take's place is no part of its key, so a book that repeats one chapter is stored once that is spoken."""
    narrator = tenuto.Narrator()

    def book(seconds: int) -> Path:
        chapter = inputs.opening(bench.data / "passages/en/17.txt", min(seconds, 60))
        return bench.file(f"# The Chapter\n\n{chapter}\n\n" * max(seconds // 60, 1), "book.md")

    def spoken(seconds: int) -> Path:
        for _ in narrator.stream(tenuto.load(book(min(seconds, 120)))):
            pass
        return book(seconds)

    def edited(seconds: int) -> Path:
        path = spoken(seconds)
        path.write_text(f"This line was added {seconds} times.\n\n{path.read_text('utf-8')}", "utf-8")
        return path

    def speak(name: str, options: list[str], path: Path) -> float | None:
        command("speak", path, "-o", out := f"{bench.folder()}/{name}", *options)
        return soundfile.info(out).duration if name == "out.wav" else None

    def publish(name: str, options: list[str], path: Path) -> float:
        output = tenuto.Output(f"{bench.folder()}/{name}", acx=bool(options))
        return tenuto.publish(narrator.stream(tenuto.load(path)), output).timings.duration

    def export(format: str, path: Path) -> None:
        bench.export(path.read_text("utf-8"), format)

    def time(feature: str, seconds: int, name: str, *options: str) -> None:
        format = name.rpartition(".")[2]
        bench.time(
            *(feature, (3, seconds), "s of speech", spoken),
            command=partial(speak, name, options),
            python=partial(publish, name, options),
            server=partial(export, format) if format in ("wav", "mp3", "m4b") else None,
        )

    bench.serve()
    time("An unchanged book again, to .wav", 3600, "out.wav")
    bench.time(
        "The same with a new line", (3, 3600), "s of speech", edited, command=partial(speak, "out.wav", [])
    )
    for format in ("flac", "mp3", "opus", "m4b", "epub"):
        time(f"Stored takes to .{format}", 120, f"out.{format}")
    time("Stored takes to an ACX folder", 120, "acx/", "--acx")


def corpus(bench: Bench) -> None:
    """Annotation starts workers, so it loads its models in Python too. Training is sized in epochs."""
    manifests: list[Path] = []

    def clips(language: str, seconds: int) -> Path:
        return inputs.corpus(bench.data / "speech" / language, seconds, bench.folder())

    def annotate(folder: Path) -> float:
        command("annotate", folder, "-o", out := bench.folder() / "clips.jsonl")
        manifests.append(out)
        return sum(soundfile.info(clip).duration for clip in folder.glob("*.flac"))

    def train(epochs: int) -> int:
        folder = bench.folder()  # a cache with the prepared models, and without prepared clips
        for name in ("kokoro", "tables"):
            (folder / name).symlink_to(cache_folder() / name)
        options = "--engine", "magpie", "--model", "mini", "--device", "cpu", "--epochs", epochs
        said = command("train", manifests[-1], "-o", folder / "tuned", *options, TENUTO_CACHE=folder)
        return json.loads(said)["steps"]

    bench.time(
        "Annotation, English",
        *((15, 60), "s of speech", partial(clips, "en")),
        command=annotate,
        python=lambda folder: tenuto.annotate(folder, bench.folder() / "clips.jsonl"),
    )
    bench.time("Training mini on those clips", (1, 5), "steps", command=train)
    bench.time("Annotation, Mandarin", (60,), "s of speech", partial(clips, "zh"), command=annotate)


def evaluation(bench: Bench) -> None:
    def evaluate(*arguments: object) -> None:
        command("eval", *arguments, "-o", bench.folder() / "report")

    def longform(path: Path) -> int:
        evaluate("longform", path)
        return inputs.words_in(path.read_text("utf-8"))

    def guided(seconds: int) -> Path:
        path = passage(seconds)
        tenuto.Narrator("reed", cache=False).speak(tenuto.load(path)).save(path.with_name("guide.wav"))
        return path

    def systems(clips: int) -> Path:
        folder = bench.folder()
        for voice in ("viola", "reed"):
            (folder / voice).mkdir()
            speech = tenuto.Narrator(voice, cache=False).speak(LINES["en"])
            for number in range(clips):
                speech.save(folder / voice / f"{number}.wav")
        return folder

    passage = partial(_passage, bench, "en/19")
    bench.time(
        "`speak --check`", JUDGED, "s of speech", passage, command=lambda path: _speak(path, "--check")
    )
    bench.time(
        *("`speak --like`", JUDGED, "s of speech", guided),
        command=lambda path: _speak(path, "--like", path.with_name("guide.wav")),
    )
    bench.time("`eval longform`", JUDGED, "words", passage, command=longform)
    bench.time(
        *("`eval control`", (2,), "sentences"),
        command=lambda count: evaluate("control", "--language", "en", "--sentences", count),
    )
    bench.time(
        *("`eval listen`, two systems", (2, 20), "clips each", systems),
        command=lambda folder: command(
            "eval", "listen", folder / "viola", folder / "reed", "-o", folder / "test"
        ),
    )
    tokenizer = "--tokenizer", "facebook/wav2vec2-base-960h", "--seconds", 3
    bench.time(
        *("`eval tokenizers`, wav2vec2", (2,), "clips of 3 s"),
        command=lambda count: evaluate("tokenizers", bench.data / "speech/en", *tokenizer, "--clips", count),
    )


def magpie(bench: Bench) -> None:
    options = "--engine", "magpie", "--model", "mini"
    narrator = _warm(engine="magpie", model="mini", cache=False)
    bench.serve(*options)
    bench.time(
        *("Magpie, mini", (3, 30), "s of speech", partial(_passage, bench, "en/18")),
        command=lambda path: _speak(path, *options),
        python=lambda path: narrator.speak(tenuto.load(path)).timings.duration,
        server=partial(_request, bench),
    )


GROUPS = {
    each.__name__: each
    for each in (start, readers, proofing, speech, voices, protocols, stored, corpus, evaluation, magpie)
}
