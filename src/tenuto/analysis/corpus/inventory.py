"""Lists a run's recordings in its journal, each under a key that changes if its outcome might."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from pathlib import Path

from tenuto.analysis.corpus.jobs import JobSettings
from tenuto.analysis.corpus.journal import Journal
from tenuto.analysis.corpus.measure_pass import RunItem
from tenuto.analysis.corpus.sources import Recording
from tenuto.analysis.textgrid import grid_folder, grids_for, names_grids
from tenuto.errors import InputError
from tenuto.runtime.cache import digest
from tenuto.runtime.code_version import code_version

_SAMPLE = 4096  # bytes of a file that are read; hashing all of a large corpus would take hours


def enlist(
    journal: Journal, recordings: Iterable[Recording], settings: JobSettings, encoding: str | None
) -> int:
    """Reads every transcript, and counts the recordings."""
    code = code_version("engines/magpie/*", "engines/cosyvoice2/*")
    run = digest(code, [name and _setting(name) for name in astuple(settings)])

    def row(recording: Recording) -> tuple[str, object]:
        audio, text, fault = recording.audio, "", None
        try:
            text = recording.transcript(encoding)
        except InputError as error:
            fault = str(error)
        grids = _grids(settings, audio)
        key = digest(run, recording.name.parts, text, [_stamp(file) for file in (audio, *grids)])
        return key, (str(audio), str(recording.name), text, recording.speaker, fault)

    return journal.enlist(map(row, recordings))


def items(journal: Journal) -> Iterator[RunItem]:
    for key, (audio, name, text, speaker, fault) in journal.read_listing():
        yield RunItem(key, Path(audio), Path(name), text, speaker, fault)


def grid_folders(settings: JobSettings, audio: Path) -> list[Path]:
    """Where stand-in aligners may look for the recording's TextGrid."""
    names = filter(names_grids, (settings.first, settings.second))
    return [*(grid_folder(name, audio) for name in names), *(grid.parent for grid in _grids(settings, audio))]


def _grids(settings: JobSettings, audio: Path) -> list[Path]:
    names = filter(names_grids, (settings.first, settings.second))
    return [grid for name in names for grid in grids_for(name, audio)]


def _setting(name: str) -> object:
    """A name, with the state of the file or the model folder that it stands for."""
    path = Path(name)
    if not path.is_absolute():
        return name
    files = sorted(path.iterdir()) if (path / "config.json").is_file() else [path]
    return name, [_stamp(file) for file in files]


def _stamp(file: Path) -> object:
    try:
        if not file.is_file():
            return None
        with file.open("rb") as stream:
            status = os.fstat(stream.fileno())
            stream.seek(max(0, status.st_size - _SAMPLE) // 2)
            return status.st_size, status.st_mtime_ns, hashlib.sha256(stream.read(_SAMPLE)).digest()
    except (OSError, ValueError):
        return None
