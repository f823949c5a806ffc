"""Where the audio for a passage comes from: one of our engines, or a folder that another system filled."""

import json
import math
import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tenuto.audio import encoding
from tenuto.audio.decoding import SUFFIXES
from tenuto.errors import InputError
from tenuto.evaluation.metrics.boundaries import Span
from tenuto.evaluation.passages import Passage, visible
from tenuto.evaluation.result_cache import ResultCache, stamp_setting
from tenuto.narrator import Narrator
from tenuto.runtime.code_version import code_version
from tenuto.runtime.files import replacing
from tenuto.script import Script


class SystemOutput(NamedTuple):
    file: Path
    sentences: list[Span] | None  # None if they must be found in the audio
    faults: int = 0  # sentences that the engine itself says went wrong


class System(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def settings(self) -> Mapping[str, object]: ...

    def read(self, passage: Passage) -> Script:
        """Pronounced. It refuses a passage that it could not go on to record."""

    def record(self, passage: Passage, kept: ResultCache) -> SystemOutput: ...


class Narrated:
    """`settings` are `Narrator`'s."""

    def __init__(self, name: str, **settings: Any) -> None:
        self.name, self.settings = name, settings
        self._narrator, self._edition = Narrator(**settings, cache=False), code_version("analysis/*")

    def read(self, passage: Passage) -> Script:
        return self._narrator.read(passage.script())

    def record(self, passage: Passage, kept: ResultCache) -> SystemOutput:
        files = [stamp_setting(self.settings.get(name)) for name in ("voice", "model", "lexicon")]
        text, _, markdown = passage.document
        key = text, markdown, sorted(self.settings.items()), files, self._edition
        audio, timings = kept.path(key, ".wav"), kept.path(key, ".json")
        if not (audio.is_file() and timings.is_file()):
            with (
                replacing(audio, timings) as drafts,
                closing(self._narrator.stream(passage.script())) as stream,
            ):
                encoding.encode((piece.samples for piece in stream), stream.sample_rate, drafts[0], "wav")
                drafts[1].write_text(json.dumps(stream.timings.as_json() | {"faults": len(stream.faults)}))
        return SystemOutput(audio, _sentences(timings), json.loads(timings.read_bytes())["faults"])


class Folder:
    """Has NAME.wav, or another common format, for each passage; and perhaps NAME.json, as `--timings` writes it."""

    def __init__(self, name: str, folder: str | os.PathLike[str]) -> None:
        self.name, self.settings, self._folder = name, {"audio": os.fspath(folder)}, Path(folder)
        if not self._folder.is_dir():
            raise InputError(f"{folder}: there is no such folder; name one that holds the audio")
        self._files: dict[str, list[Path]] = {}
        for file in visible(self._folder, SUFFIXES):
            self._files.setdefault(file.relative_to(folder).with_suffix("").as_posix(), []).append(file)

    def read(self, passage: Passage) -> Script:
        self._recording(passage)
        return Narrator().read(passage.script())

    def record(self, passage: Passage, kept: ResultCache) -> SystemOutput:
        return self._recording(passage)

    @property
    def timings(self) -> list[Path]:
        """Where the times of its audio are, or would be."""
        return [files[0].with_suffix(".json") for files in self._files.values()]

    def _recording(self, passage: Passage) -> SystemOutput:
        files = self._files.get(passage.name, [])
        if not files:
            raise InputError(
                f"{self._folder}: no audio for {passage.document.source}; add {passage.name}.wav"
            )
        if len(files) > 1:
            raise InputError(f"{files[0]} and {files[1].name} are audio for the same text; keep one")
        timings = files[0].with_suffix(".json")
        return SystemOutput(files[0], _sentences(timings) if timings.exists() else None)


def _sentences(file: Path) -> list[Span]:
    try:
        listed = json.loads(file.read_bytes())["sentences"]
        spans = [(float(each["start"]), float(each["end"])) for each in listed]
    except (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        spans = []
    if not spans or spans != sorted(spans) or not all(0 <= a <= b < math.inf for a, b in spans):
        raise InputError(
            f'{file}: it needs "sentences" in order, each with "start" and "end"; mend or remove it'
        )
    return spans
