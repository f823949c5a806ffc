"""Reads a table of recordings and transcripts, and works out its columns if it has no header."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple, TextIO

from tenuto import documents
from tenuto.errors import InputError

_HEADINGS = {  # of a table's columns, the most wanted first
    "audio": ("audio", "audio_file", "audio_path", "file_name", "filename", "file", "path", "wav", "id"),
    "text": ("normalized_text", "text", "transcript", "transcription", "sentence"),
    "speaker": ("speaker", "speaker_id", "speaker_name", "client_id"),
}
_MAX_TITLES = 10  # lines
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_SAMPLE_ROWS = 50
_CODE = re.compile(r"[A-Za-z_.-]*\d[\w.-]*", re.ASCII)  # "p225"
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[JS]r)[.!?。！？…][\"'”’」]?\Z")
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]+")
_MAX_NAME_WORDS = 3


class TranscriptRow(NamedTuple):
    name: str
    text: str
    speaker: str | None
    fault: str | None
    columns: str  # which is which, in words


class _Columns(NamedTuple):
    audio: int
    texts: tuple[int, ...]  # the first that is filled counts
    speaker: int | None
    width: int
    is_open: bool = False  # the last runs to the end of the line, commas and all

    def __str__(self) -> str:
        text = ", or else ".join(f"column {at + 1}" for at in self.texts) + " onwards" * self.is_open
        speaker = "" if self.speaker is None else f"; the speaker is column {self.speaker + 1}"
        return f"the recording is column {self.audio + 1}; the transcript is {text}{speaker}"


def rows(table: Path, encoding: str | None) -> Iterator[TranscriptRow]:
    with _opened(table, encoding) as stream:
        top = stream.read(4096).split("\n")
        stream.seek(0)
        found = _cells(stream, table, top)
        first = list(islice(found, _SAMPLE_ROWS))
        if not any(len(row) > 1 for _, row in first):
            raise InputError(
                f"{table}: this is not a table of rows like NAME|text; name a recording or a folder"
            )
        headed, has_commas = _headed(first[0][1]), _layout(top, table)[1] == ","
        # If no space follows the commas that part cells, one with a space belongs to a sentence.
        is_tight = has_commas and not any(row[1].startswith(" ") for _, row in first if row[1:])
        sample = [_rejoined(row) if is_tight else row for _, row in first]
        columns = headed or _guessed(sample, table, has_commas, is_tight)
        described = f"{table}: {columns}"
        for line, row in chain(first[bool(headed) :], found):
            if columns.is_open:
                row = [row[0], ",".join(row[1:]).rstrip(", ")]
            elif is_tight and (not headed or len(row) > columns.width):
                row = _rejoined(row)
            cells = [*map(str.strip, row), *[""] * (columns.width - len(row))]
            text = next((cells[column] for column in columns.texts if cells[column]), "")
            fault = None
            if not text or not cells[columns.audio] or any(cells[columns.width :]):
                fault = f"{table.name}, line {line}: a name and a text are needed, in {columns.width} columns"
            speaker = None if columns.speaker is None else cells[columns.speaker] or None
            yield TranscriptRow(cells[columns.audio], text, speaker, fault, described)


def _opened(table: Path, encoding: str | None) -> TextIO:
    if table.stat().st_size <= documents.MAX_BYTES:
        return io.StringIO(documents.read_text(table, encoding).removeprefix("\ufeff"), newline=None)
    # A row with stray bytes is then refused alone.
    return table.open(encoding=encoding or "utf-8-sig", errors="surrogateescape")


def _cells(stream: TextIO, table: Path, top: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row's line, and its cells with the spaces around them."""
    titles, delimiter = _layout(top, table)
    lines = islice(stream, titles, None)
    if not delimiter:
        return
    if delimiter in ",;" or (top[titles].startswith('"') and _is_header(top[titles], delimiter)):
        reader = csv.reader(lines, delimiter=delimiter, strict=True)
        rows = ((titles + reader.line_num, row) for row in reader)
    else:  # LJ Speech has rows that open a quotation and never close it
        rows = ((n, [*map(_unquoted, text.split(delimiter))]) for n, text in enumerate(lines, titles + 1))
    line = titles
    try:
        for line, row in rows:
            if any(map(str.strip, row)):
                yield line, row
    except csv.Error as error:
        raise InputError(f"{table}, line {line + 1}: this is not CSV ({error}); check its quotes") from None


def _layout(top: list[str], table: Path) -> tuple[int, str | None]:
    """How many lines of titles stand above a header, and what parts the columns."""
    for (number, line), delimiter in product(enumerate(top[:_MAX_TITLES]), "|\t,;"):
        if _is_header(line, delimiter):
            return number, delimiter
    start = next(filter(None, map(str.strip, top)), "")
    commas = ";" if ";" in start.partition(",")[0] else ","
    return 0, next(
        (each for each in "|\t" if each in start), commas if table.suffix.lower() == ".csv" else None
    )


def _is_header(line: str, delimiter: str) -> bool:
    return _headed([cell.strip().strip('"') for cell in line.split(delimiter)]) is not None


def _unquoted(cell: str) -> str:
    """A spreadsheet doubles the quotation marks in a cell and wraps it in two more. Other marks are text."""
    match = _QUOTED.fullmatch(cell.strip())
    return match[1].replace('""', '"') if match and '""' in match[1] else cell


def _headed(row: list[str]) -> _Columns | None:
    cells = [cell.strip().lower().replace(" ", "_") for cell in row]
    audio, texts, speaker = (
        [cells.index(name) for name in names if name in cells] for names in _HEADINGS.values()
    )
    return _Columns(audio[0], tuple(texts), next(iter(speaker), None), len(row)) if audio and texts else None


def _rejoined(row: list[str]) -> list[str]:
    groups: list[list[str]] = []
    for cell in row:
        if groups and cell.startswith(" "):
            groups[-1].append(cell)
        else:
            groups.append([cell])
    return [",".join(group) for group in groups]


def _guessed(rows: list[list[str]], table: Path, has_commas: bool, is_tight: bool) -> _Columns:
    """NAME|text, then a normalised text as LJ Speech has it, or a speaker before or after the text."""
    wide = [(row[1].strip(), row[2].strip()) for row in rows if len(row) > 2]
    is_ragged = len({len(row) for row in rows if row[1:]}) > 1
    if has_commas and is_ragged and any(len(row) == 2 for row in rows):
        return _Columns(0, (1,), None, 2, is_open=not all(_SENTENCE_END.search(text) for text, _ in wide))
    if 2 * len(wide) < len(rows):
        return _Columns(0, (1,), None, 2)
    filled = [pair for pair in wide if pair[1]]
    alike = sum(SequenceMatcher(None, a[:200].lower(), b[:200].lower()).ratio() > 0.6 for a, b in filled)
    if not filled or 2 * alike > len(filled):
        return _Columns(0, (2, 1), None, 3)
    second, third = map(_speaker_signs, zip(*filled, strict=True))
    runs_on = not all(_SENTENCE_END.search(text) for text, _ in filled)
    if has_commas and not is_tight and runs_on and not any(second[1:] + third[1:]):  # "a, Yes, sir."
        return _Columns(0, (1,), None, 2, is_open=True)
    if second != third:
        return _Columns(0, (2,), 1, 3) if second > third else _Columns(0, (1,), 2, 3)
    if any(second):
        delimiter = "," if has_commas else "|"
        raise InputError(
            f"{table}: either column 2 or column 3 could be the transcript; "
            f"add a header that names them, such as {delimiter.join(('id', 'text', 'speaker'))}"
        )
    return _Columns(0, (2, 1), None, 3)


def _speaker_signs(cells: Sequence[str]) -> tuple[bool, bool, bool]:
    """The strongest first: its cells are short and no sentences, they are codes, and they recur."""
    is_short = all(len(_WORD.findall(x)) <= _MAX_NAME_WORDS and not _SENTENCE_END.search(x) for x in cells)
    return is_short, all(map(_CODE.fullmatch, cells)), 2 * len(set(cells)) <= len(cells)
