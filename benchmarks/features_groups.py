"""The rows of features.py. Where a size is in seconds of speech, the table gives the true length."""

import json
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import features_inputs as inputs
import soundfile
from features_bench import Bench, command, python
from websockets.sync.client import connect

import tenuto
from tenuto.runtime.cache import cache_folder

LINES = {"en": "The ferry left before the fog had lifted.", "zh": "雾还没有散，渡船就开走了。"}
PAGES = (50, 500)
SPEECH = (3, 120)  # seconds
JUDGED = (3, 25)  # seconds, for what a recogniser must hear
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


def readers(bench: Bench) -> None:
    """The command also pronounces the book, and the server turns it into the studio's Markdown."""
    patterns = {"en": ("childrens-*.epub", "franklin-*.epub"), "zh": ("*-zh.epub",)}

    @cache
    def prose(language: str) -> list[str]:
        return inputs.paragraphs_of(
            x for each in patterns[language] for x in bench.data.glob(f"books/{each}")
        )

    def book(kind: str, language: str, pages: int) -> Path:
        path = bench.folder() / f"book.{kind}"
        inputs.WRITERS[kind](inputs.book_of(prose(language), pages), path)
        return path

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


def _passage(bench: Bench, name: str, seconds: int, change: Callable[[str], str] = str) -> Path:
    return bench.file(change(inputs.opening(bench.data / f"passages/{name}.txt", seconds)))


def _speak(path: Path, *options: object) -> float:
    out = path.with_name("out.wav")
    command("speak", path, "-o", out, "--no-cache", *options)
    return soundfile.info(out).duration


def _request(bench: Bench, path: Path, format: str = "pcm") -> bytes:
    return bench.post("/v1/audio/speech", json={"input": path.read_text("utf-8"), "response_format": format})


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


GROUPS = {each.__name__: each for each in (start, readers, speech, stored, corpus, evaluation, magpie)}
