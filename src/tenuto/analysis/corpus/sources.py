"""Finds recordings and their transcripts: one file, a folder of them, or a table that lists them."""

import os
import re
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tenuto import documents
from tenuto.analysis.corpus import transcript_tables
from tenuto.audio.decoding import SUFFIXES
from tenuto.errors import InputError

_TRANSCRIPTS = (".txt", ".lab", ".normalized.txt")
_TABLES = (".csv", ".tsv", ".psv", ".txt")
_AUDIO_FOLDERS = ("", "wavs", "wav", "clips", "audio")  # beside a table
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Recording:
    audio: Path  # absolute
    name: Path  # relative, and within the corpus: it names the files that are made from the recording
    text: str | None = None  # None if it is in a file beside the audio
    speaker: str | None = None
    fault: str | None = None  # why it cannot be used, if that is known already
    columns: str = ""  # how its table was read, for the user to check

    def transcript(self, encoding: str | None = None) -> str:
        """Raises InputError if the recording or its text is missing."""
        if self.fault:
            raise InputError(self.fault)
        if not _is_file(self.audio):
            raise InputError("there is no such file; check the name and the folder")
        if self.text is not None:
            if _STRAY_BYTE.search(self.text):
                raise InputError(
                    "its text has bytes that are not UTF-8; save it as UTF-8, or name the encoding"
                )
            return self.text
        if not (file := _beside(self.audio)):
            raise InputError(f"it has no transcript; save one beside it as {self.audio.stem}.txt")
        return documents.read_text(file, encoding)


def find(path: Path, text: str | None = None, encoding: str | None = None) -> Iterator[Recording]:
    """A table's recordings in its order, and a folder's by name, in memory that does not grow with their number."""
    if encoding:  # a mistyped name is refused now, not for each clip
        documents.decode(bytes(4), os.fspath(path), encoding)
    try:
        is_folder = stat.S_ISDIR(path.stat().st_mode)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check its path and rights") from None
    is_table = path.suffix.lower() in _TABLES
    if text is not None and (is_folder or is_table):
        raise InputError(f"{path}: one text cannot serve many recordings; name a recording, or give no text")
    if is_folder:
        table = path / "metadata.csv"
        if _is_file(table) and not any(_beside(file) for file, _ in _walk(path)):
            return _listed(table, encoding)
        return _gathered(path.resolve())
    if is_table:
        return _listed(path, encoding)
    return iter([Recording(path.parent.resolve() / path.name, Path(path.name), text)])


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  (pathlib raises if a name is too long or out of reach)


def _beside(audio: Path) -> Path | None:
    names = (audio.stem + cased for suffix in _TRANSCRIPTS for cased in (suffix, suffix.upper()))
    return next(filter(_is_file, map(audio.with_name, names)), None)


def _gathered(root: Path) -> Iterator[Recording]:
    # One folder may hold millions of files, so they are sorted in a database that spills to disk.
    with closing(sqlite3.connect("")) as store:
        store.execute("CREATE TABLE found (name BLOB PRIMARY KEY, fault TEXT) WITHOUT ROWID")
        rows = ((os.fsencode(file.relative_to(root)), fault) for file, fault in _walk(root))
        store.executemany("INSERT OR REPLACE INTO found VALUES (?, ?)", rows)
        for stored, fault in store.execute("SELECT name, fault FROM found ORDER BY name"):
            name = Path(os.fsdecode(stored))
            yield Recording(root / name, name, None, name.parts[0] if name.parts[1:] else None, fault)


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, str | None]]:
    """Every recording, and every folder that cannot be opened. Links are followed, but not in circles."""
    if (real := folder.resolve()) in above:
        return
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith("."):  # such as the "._a.wav" that macOS leaves
                    continue
                if os.path.isdir(entry):  # noqa: PTH112
                    yield from _walk(folder / entry.name, (*above, real))
                elif entry.name.lower().endswith(SUFFIXES):
                    yield folder / entry.name, None
    except OSError as error:
        yield folder, f"this folder cannot be read ({error.strerror}); check its rights"


def _listed(table: Path, encoding: str | None) -> Iterator[Recording]:
    folder = table.parent.resolve()
    for row in transcript_tables.rows(table, encoding):
        audio = _located(folder, row.name.replace("\\", "/"))
        inside = audio.is_relative_to(folder) and ".." not in audio.parts
        parts = audio.relative_to(folder).parts if inside else audio.parts[1:]
        name = Path(*(part for part in parts if part != ".."))
        yield Recording(audio, name, row.text, row.speaker, row.fault, row.columns)


def _located(folder: Path, name: str) -> Path:
    suffixes = ("",) if name.lower().endswith(SUFFIXES) else (*SUFFIXES, ".WAV", ".MP3")
    places = (folder / inner / f"{name}{suffix}" for suffix in suffixes for inner in _AUDIO_FOLDERS)
    return next(filter(_is_file, places), folder / name)
