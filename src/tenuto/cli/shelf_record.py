"""Remembers, in the output folder, what each finished book was made from."""

import json
import os
from argparse import Namespace
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tenuto import engines
from tenuto.errors import InputError, TenutoError
from tenuto.runtime.cache import checksum, digest, stamp
from tenuto.runtime.files import existing, replacing

VERSION = 1

_NAME = ".tenuto-shelf.json"
_NOT_HEARD = ("words", "inputs", "output", "scheduler", "no_cache", "check", "check_sample")
_FILES = ("input", "lexicon", "cover")
_GUARDED = ("m4b", "epub")  # formats that say which book they are of, which `publish` goes by


def recipe(options: Namespace) -> str:
    """A hash of what a book's audio is made from. Files count by their contents, so a shelf can be moved."""
    given = {
        name: value for name, value in vars(options).items() if name not in _NOT_HEARD and value is not None
    }
    given |= {name: _contents(given[name]) for name in _FILES if name in given}
    given |= {name: _sound(options, given[name]) for name in ("voice", "dialogue") if name in given}
    given |= {"cast": list(map(_contents, options.cast)), "kind": Path(options.input).suffix.lower()}
    if options.model and os.path.exists(model := Path(options.model)):  # noqa: PTH110
        given["model"] = stamp(filter(Path.is_file, (model, *model.rglob("*"))))
    return digest(sorted(given.items()), engines.describe(options.engine, options.model).take_version)


def _contents(name: str | Path) -> str:
    with suppress(OSError):
        if Path(name).is_file():
            return checksum(Path(name))
    return str(name)


def _sound(options: Namespace, voice: str) -> str:
    """A name may have come to mean another voice."""
    with suppress(TenutoError):  # narrating the book reports it
        found = engines.describe(options.engine, options.model).find_voice(voice)
        return getattr(found, "cache_key", None) or _contents(voice)
    return ""


class _Entry(NamedTuple):
    book: str  # its path from the output folder
    text: str  # the checksum of that
    recipe: str
    voices: dict[str, str]  # those that its cast, front matter and marks name, each with a hash of its sound
    files: dict[str, str]  # each with its checksum


class Record:
    """Its methods take one book's options. One that is damaged or of another version counts as empty."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._books = self._read()

    def files(self) -> set[Path]:
        return {Path(os.path.realpath(self._folder / x)) for each in self._books.values() for x in each.files}

    def has(self, options: Namespace, recipe: str) -> bool:
        entry = self._books.get(self._name(options.output))
        return bool(
            entry
            and entry.recipe == recipe
            and all(_sound(options, name) == sound for name, sound in entry.voices.items())
            and self._is_intact(entry)
        )

    def spare(self, options: Namespace) -> None:
        """Plain audio does not say which book it is of, and on a shelf nobody has asked for it to be replaced."""
        if options.format in _GUARDED or not existing(Path(options.output)):
            return
        entry = self._books.get(self._name(options.output))
        is_same = entry and (
            entry.book == self._name(options.input) or entry.text == _contents(options.input)
        )
        if not (entry and is_same and self._is_intact(entry)):
            raise InputError(
                f"cannot write {options.output}: that file is not this shelf's reading of {options.input}; "
                "move it away, or choose another folder"
            )

    def add(self, options: Namespace, recipe: str, voices: Collection[str], files: Sequence[Path]) -> None:
        for path in files:
            if not path.exists():
                raise TenutoError(
                    f"a worker wrote {path}, but it is not here; give them all the same folders"
                )
        entry = _Entry(
            self._name(options.input),
            _contents(options.input),
            recipe,
            {name: _sound(options, name) for name in sorted(voices)},
            {self._name(path): _contents(path) for path in files},
        )
        self._books = self._read() | {self._name(options.output): entry}  # another run may have added some
        books = {name: each._asdict() for name, each in self._books.items()}
        with replacing(self._folder / _NAME) as (draft,):
            draft.write_text(json.dumps({"version": VERSION, "books": books}, indent=1), "utf-8")

    def _read(self) -> dict[str, _Entry]:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            stored = json.loads((self._folder / _NAME).read_bytes())
            if stored["version"] == VERSION:
                return {
                    name: _Entry(**x | {"voices": dict(x["voices"]), "files": dict(x["files"])})
                    for name, x in stored["books"].items()
                }
        return {}

    def _is_intact(self, entry: _Entry) -> bool:
        return all(_contents(self._folder / name) == made for name, made in entry.files.items())

    def _name(self, path: str | Path) -> str:
        with suppress(ValueError):  # on another drive
            path = os.path.relpath(path, self._folder)
        return Path(path).as_posix()
