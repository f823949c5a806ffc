"""A corpus as JSON lines, a clip on each: what `annotate` writes, and training and evaluation read."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, get_args

from tenuto.errors import InputError
from tenuto.marks.markers import RATES
from tenuto.runtime.files import replacing
from tenuto.script import Language

VERSION = 1
MAX_LINE_BYTES = 4_000_000
_PACES = {name: pace for pace, names in RATES.items() for name in names}
_MAX_VALUE = 1e9  # no time, pitch or level comes near it


class TimedUnit(NamedTuple):
    """A written word or a Chinese character. Times count from the start of the file, not of the clip."""

    text: str
    start: float
    end: float
    pitch_hz: float | None = None  # None if it has no voiced sound
    energy_db: float | None = None
    pause_s: float = 0.0  # the silence after it


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    audio: Path | None = None  # None only if there are `frames`
    text: str
    marked: str  # the text with markers; the rate's prompt is not part of it
    rate: str = "normal"  # a name in `markers.RATES`
    units: tuple[TimedUnit, ...] = ()
    speaker: str | None = None
    language: Language | None = None
    offset: float = 0.0  # seconds into the file at which the clip starts
    duration: float | None = None  # None is the rest of the file
    frames: Path | None = None  # a stored array of a model's codes for the clip
    line: int = field(default=0, compare=False)  # where `read` found it, for messages

    @property
    def pace(self) -> float:
        """The rate as a key of `markers.RATES`, where 1 is normal."""
        return _PACES[self.rate]


def write(path: str | os.PathLike[str], entries: Iterable[Entry]) -> None:
    """An existing manifest is replaced only once the new one is whole."""
    folder = folder_of(path)
    with replacing(Path(path)) as (draft,), draft.open("wb") as stream:
        stream.writelines(encode(entry, folder) for entry in entries)


def read(path: str | os.PathLike[str], *, check_files: bool = False) -> Iterator[Entry]:
    """Paths come out absolute. With `check_files`, a line whose frames or audio are missing is a bad line."""
    name, folder = os.fspath(path), folder_of(path)
    try:
        with Path(path).open("rb") as stream:
            for number, line in _lines(stream):
                try:
                    entry = _entry(_decode(line), folder, number)
                    if check_files and (file := entry.frames or entry.audio) and not file.is_file():
                        raise ValueError(f"there is no file {file}")
                except ValueError as error:
                    raise InputError(f"{name}, line {number}: {error}; mend or remove the line") from None
                yield entry
    except OSError as error:
        place = error.filename or name
        raise InputError(f"{place}: cannot be read ({error.strerror}); check its path and rights") from None


def folder_of(path: str | os.PathLike[str]) -> Path:
    """The folder from which a manifest's relative paths start."""
    return Path(os.path.realpath(path)).parent


def encode(entry: Entry, folder: Path) -> bytes:
    """One line of a manifest that lies in `folder`."""
    fields = {
        "version": VERSION,
        "audio": entry.audio and relative(entry.audio, folder),
        "frames": entry.frames and relative(entry.frames, folder),
        "offset": entry.offset if entry.offset or entry.duration else None,
        "duration": entry.duration,
        "speaker": entry.speaker,
        "language": entry.language,
        "text": entry.text,
        "marked": entry.marked,
        "rate": entry.rate,
        "units": [unit._asdict() for unit in entry.units],
    }
    return json_line({name: value for name, value in fields.items() if value is not None})


def json_line(fields: object) -> bytes:
    # The stray bytes of a file name that is not UTF-8 become JSON escapes, and are read back as they were.
    return json.dumps(fields, ensure_ascii=False, allow_nan=False).encode("utf-8", "backslashreplace") + b"\n"


def relative(file: Path, folder: Path) -> str:
    """Relative, so that a corpus can move with its manifest; absolute if the two share no folder."""
    file = file.parent.resolve() / file.name if ".." in file.parts else file.absolute()
    if file.parts[:2] != folder.parts[:2]:
        return file.as_posix()
    return Path(os.path.relpath(file, folder)).as_posix()


def _lines(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    lines = iter(partial(stream.readline, MAX_LINE_BYTES + 1), b"")
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _decode(line: bytes) -> object:
    if len(line) > MAX_LINE_BYTES:
        raise ValueError(f"it is longer than the limit of {MAX_LINE_BYTES // 10**6} MB")
    try:
        return json.loads(line.decode("utf-8-sig"))
    except UnicodeError:
        raise ValueError("it is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error.msg.lower()}, column {error.pos + 1})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _entry(fields: object, folder: Path, line: int) -> Entry:
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    if (version := fields.get("version", VERSION)) != VERSION:
        raise ValueError(f"it has version {version!r}, and this Tenuto reads version {VERSION}")
    text = _needed(_string(fields, "text"), "text")
    audio, frames = _string(fields, "audio"), _string(fields, "frames")
    _needed(audio or frames, "audio")
    rate, language = _string(fields, "rate") or "normal", _string(fields, "language")
    if rate not in _PACES:
        raise ValueError(f'"rate" is {rate!r}, not one of {", ".join(names[0] for names in RATES.values())}')
    if language and language not in get_args(Language):
        raise ValueError(f'"language" is {language!r}, not en or zh')
    units = fields.get("units") or []
    if not isinstance(units, list) or not all(isinstance(unit, dict) for unit in units):
        raise ValueError('"units" is not a list of objects')
    if (duration := _number(fields, "duration")) == 0:
        raise ValueError('"duration" is 0')
    numbered = type(fields.get("speaker")) is int  # as many corpora have them
    return Entry(
        audio=folder / audio if audio else None,
        text=text,
        marked=_string(fields, "marked") or text,
        rate=RATES[_PACES[rate]][0],
        units=tuple(_unit(unit, number) for number, unit in enumerate(units, 1)),
        speaker=str(fields["speaker"]) if numbered else _string(fields, "speaker"),
        language=fields["language"] if language else None,
        offset=_number(fields, "offset") or 0.0,
        duration=duration,
        frames=folder / frames if frames else None,
        line=line,
    )


def _unit(fields: dict[str, Any], number: int) -> TimedUnit:
    try:
        text = _needed(_string(fields, "text"), "text")
        start, end = _number(fields, "start"), _number(fields, "end")
        if start is None or end is None or end < start:
            raise ValueError('it needs a "start", and an "end" that is no earlier')
        pitch, energy = _number(fields, "pitch_hz"), _number(fields, "energy_db", -_MAX_VALUE)
        return TimedUnit(text, start, end, pitch, energy, _number(fields, "pause_s") or 0.0)
    except ValueError as error:
        raise ValueError(f"in unit {number}, {error}") from None


def _needed(value: str | None, name: str) -> str:
    if value is None:
        raise ValueError(f'"{name}" is missing or empty')
    return value


def _string(fields: dict[str, Any], name: str) -> str | None:
    value = fields.get(name)
    if value is not None and not isinstance(value, str):
        raise ValueError(f'"{name}" is not a string')
    return value if value and value.strip() else None


def _number(fields: dict[str, Any], name: str, least: float = 0) -> float | None:
    value = fields.get(name)
    if value is None:
        return None
    if type(value) not in (int, float) or not least <= value < _MAX_VALUE:
        raise ValueError(f'"{name}" is not a finite number{"" if least else " of 0 or more"}')
    return float(value)
