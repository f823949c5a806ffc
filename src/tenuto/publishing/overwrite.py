"""What is already at an output's name: Tenuto's earlier work on the same book, or something to be spared."""

import html
import json
import math
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee
from pathlib import Path
from typing import NamedTuple

from tenuto.audio import encoding
from tenuto.audio.tags import SYNTHETIC
from tenuto.errors import InputError
from tenuto.publishing.fingerprint import Fingerprint
from tenuto.publishing.output import Output
from tenuto.publishing.results import Narration
from tenuto.runtime.extras import needing
from tenuto.runtime.files import existing

_MAX_PACKAGE_BYTES = 1 << 24
_MAX_TIMES_BYTES = 1 << 29
_SAMPLE_CHARACTERS = 10_000  # the share of a long text that is compared
_OPENING_SECONDS = 0.25  # of silence before a narration's first word, at most
_CLOSING_SECONDS = 0.5  # after its last
_ROOM_TONE_SECONDS = 1.5  # more, with ACX
_WRITING_SECONDS = 10  # between the end of the audio and the subtitles of one run, at most
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_CLOCK = r"\d\d+:\d\d:\d\d[.,]\d{3}"
_CUE = re.compile(rf"(\d+)\n({_CLOCK}) --> ({_CLOCK})\n(.+(?:\n.+)*)")


class ExistingAudio(NamedTuple):
    seconds: float
    is_synthetic: bool  # Tenuto made it
    title: str  # of its book
    fingerprint: str
    chapters: int = 0

    def is_of(self, book: Fingerprint) -> bool:
        return self.is_synthetic and book.matches(self.title, self.fingerprint)


class _Times(NamedTuple):
    text: str
    speech: tuple[float, float]  # when the first word starts and the last ends
    end: float  # of the audio, as nearly as the file tells


def refusal(path: Path, what: str, book: Fingerprint, instead: str = "name") -> InputError:
    of = repr(book.title) if book.title else "this text"
    return InputError(
        f"cannot write {path}: that file is not Tenuto's {what} of {of}; move it away, or choose another {instead}"
    )


def recording(path: Path, format: str) -> ExistingAudio | None:
    """None if it cannot be read in that format."""
    with suppress(OSError):
        if format == "epub":
            return _read_along(path)
        return (
            _aac(path, "aac" if format == "aac" else "mp4")
            if format in ("m4a", "m4b", "aac")
            else _sound(path)
        )
    return None


def check_target(output: Output, book: Fingerprint, sample_rate: int) -> set[float]:
    """Refuses to replace anything but plain audio or this book. Gives the length of Tenuto's audio that is there."""
    path = output.target
    if not isinstance(path, Path) or not existing(path):
        return set()
    named = encoding.SUFFIXES.get(path.suffix.lower())
    format = "epub" if path.suffix.lower() == ".epub" else named or output.format
    if format == "pcm":  # which has no header, so only its opening silence tells it from any other file
        with suppress(OSError), path.open("rb") as file:
            if named or file.read(256) == bytes(256):
                return {path.stat().st_size / 2 / sample_rate}
    found = recording(path, format)
    if format in ("epub", "m4b") or (found and found.chapters > 1):
        if not (found and found.is_of(book)):
            raise refusal(path, "reading", book)
    elif not (named or found):
        raise InputError(f"cannot write {path}: that file is not audio; move it away, or choose another name")
    return {found.seconds} if found and (found.is_synthetic or format == "aac") else set()


def check_times(output: Output, narration: Narration, book: Fingerprint, lengths: set[float]) -> None:
    """Timings and subtitles must be Tenuto's own, and be of this text or go with this audio."""
    room_tone = _ROOM_TONE_SECONDS * output.acx

    def fits(times: _Times) -> bool:
        return any(-0.1 <= seconds - times.end <= _CLOSING_SECONDS + room_tone for seconds in lengths)

    def belongs(path: Path, times: _Times) -> bool:
        if fits(times) or _is_named_for(path, output):
            return True
        return _are_alike(times.text, " ".join(sentence.text for sentence in narration.script.sentences()))

    timings = None
    if (path := output.timings) and existing(path):
        timings = _read(path, _timings)
        if not (timings and belongs(path, timings)):
            raise refusal(path, "timings", book)
    if (path := output.subtitles) and existing(path):
        # SRT has no place for a tag, so a person's subtitles are told from ours by their times.
        cues = _read(path, _cues)
        is_dub = any(paragraph.cues for paragraph in narration.script.paragraphs())
        if not cues or not (
            (timings and math.dist(cues.speech, timings.speech) < 0.005)
            or (0 < cues.speech[0] <= _OPENING_SECONDS and belongs(path, cues))
            or (lengths and (fits(cues) or is_dub) and _was_written_with(path, output))
        ):
            raise refusal(path, "subtitles", book)


def _is_named_for(path: Path, output: Output) -> bool:
    """As out.json is for out.wav. Audio that goes to a pipe or a device has no name to go by."""
    target = output.target
    if not isinstance(target, Path) or (target.exists() and not (target.is_file() or target.is_dir())):
        return True
    return path.absolute().with_suffix("") == target.absolute().with_suffix("")


def _was_written_with(path: Path, output: Output) -> bool:
    target, written = output.paths[0], path.stat().st_mtime
    audio = target.glob(f"[0-9]*.{output.format}") if output.is_folder else [target]
    return any(0 <= written - each.lstat().st_mtime <= _WRITING_SECONDS for each in audio)


def _read(path: Path, parse: Callable[[str], _Times | None]) -> _Times | None:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError), path.open("rb") as file:
        return parse(file.read(_MAX_TIMES_BYTES).decode().replace("\r\n", "\n"))
    return None


def _sound(path: Path) -> ExistingAudio | None:
    import soundfile

    with (
        suppress(soundfile.SoundFileError, TypeError),
        path.open("rb") as file,
        soundfile.SoundFile(file) as sound,
    ):
        return ExistingAudio(
            sound.frames / sound.samplerate, sound.comment == SYNTHETIC, sound.album, sound.software
        )
    return None


def _aac(path: Path, format: str) -> ExistingAudio | None:
    with needing("audiobook"):
        import av

    with (
        suppress(av.FFmpegError),
        path.open("rb") as file,
        av.open(file, "r", format, metadata_errors="ignore") as container,
    ):
        tags = container.metadata
        seconds, is_synthetic = (container.duration or 0) / av.time_base, tags.get("comment") == SYNTHETIC
        return ExistingAudio(
            seconds, is_synthetic, tags.get("album", ""), tags.get("encoder", ""), len(container.chapters())
        )
    return None


def _read_along(path: Path) -> ExistingAudio | None:
    damage = zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError, ValueError
    with suppress(*damage), zipfile.ZipFile(path) as book, book.open("EPUB/package.opf") as file:
        package = file.read(_MAX_PACKAGE_BYTES).decode()
        title = re.search("<dc:title>([^<]*)<", package)
        length = re.search(r'"media:duration">([\d:.]+)<', package)
        if title and length:
            is_synthetic = f'"media:narrator">{SYNTHETIC}<' in package
            return ExistingAudio(_seconds(length[1]), is_synthetic, html.unescape(title[1]), package)
    return None


def _timings(text: str) -> _Times | None:
    times = json.loads(text)
    words = " ".join(sentence["text"] for sentence in times["sentences"])
    is_ours = {"version", "chapters", "words"} <= times.keys()
    speech = float(times["sentences"][0]["start"]), max(float(each["end"]) for each in times["sentences"])
    return _Times(words, speech, float(times["duration"])) if is_ours else None


def _cues(text: str) -> _Times | None:
    *blocks, rest = text.removeprefix("WEBVTT\n\n").split("\n\n")
    cues = [cue for at, block in enumerate(blocks, 1) if (cue := _CUE.fullmatch(block)) and cue[1] == str(at)]
    if rest or not cues or len(cues) < len(blocks):
        return None
    end = max(_seconds(cue[3]) for cue in cues)
    return _Times(" ".join(cue[4] for cue in cues), (_seconds(cues[0][2]), end), end)


def _seconds(clock: str) -> float:
    hours, minutes, seconds = map(float, clock.replace(",", ".").split(":"))
    return 3600 * hours + 60 * minutes + seconds


def _are_alike(*texts: str) -> bool:
    """Whether half of the shorter one's phrases are in the longer."""
    shorter, longer = sorted(texts, key=len)
    sample = set(islice(_triples(shorter), 0, None, 1 + len(shorter) // _SAMPLE_CHARACTERS))
    return 2 * len(sample.intersection(_triples(longer))) >= len(sample) > 0


def _triples(text: str) -> Iterator[tuple[str, ...]]:
    words = chain([""], (word[0] for word in _WORD.finditer(text)), [""])  # so that one word makes a triple
    return zip(*(islice(each, skipped, None) for skipped, each in enumerate(tee(words, 3))), strict=False)
