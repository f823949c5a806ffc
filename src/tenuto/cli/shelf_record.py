"""Remembers, in the output folder, what each finished book was made from."""

import json
import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tenuto import engines
from tenuto.errors import TenutoError
from tenuto.runtime.cache import checksum, digest
from tenuto.runtime.files import replacing

VERSION = 1

_NAME = ".tenuto-shelf.json"
_NOT_HEARD = ("words", "inputs", "output", "scheduler", "no_cache", "check", "check_sample")
_FILES = ("input", "lexicon", "cover")


def recipe(options: Namespace) -> str:
    """A hash of all that a book's audio depends on. Files count by their contents, so a shelf can be moved."""
    info = engines.describe(options.engine, options.model)

    def contents(name: str | Path) -> str:
        with suppress(OSError):
            if Path(name).is_file():
                return checksum(Path(name))
        return str(name)

    def sound(voice: str | None) -> object:
        return voice and getattr(info.find_voice(voice), "cache_key", contents(voice))

    given = {
        name: value for name, value in vars(options).items() if name not in _NOT_HEARD and value is not None
    }
    given |= {name: contents(given[name]) for name in _FILES if name in given}
    given["cast"] = list(map(contents, options.cast))
    with suppress(TenutoError):  # narrating the book reports it
        given |= {"voice": sound(options.voice), "dialogue": sound(options.dialogue)}
    return digest(sorted(given.items()), info.take_version)


class Record:
    """One that is missing, damaged or of another version only costs the time to make the books again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._books: dict[str, tuple[str, dict[str, int]]] = {}  # its recipe, and its files' sizes
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            stored = json.loads((folder / _NAME).read_bytes())
            if stored["version"] == VERSION:
                self._books = {name: (x["recipe"], dict(x["files"])) for name, x in stored["books"].items()}

    def files(self) -> set[Path]:
        return {
            Path(os.path.realpath(self._folder / name)) for _, sizes in self._books.values() for name in sizes
        }

    def has(self, output: str, recipe: str) -> bool:
        made_from, sizes = self._books.get(self._name(output), ("", {}))
        with suppress(OSError):
            return made_from == recipe and all(
                (self._folder / x).stat().st_size == size for x, size in sizes.items()
            )
        return False

    def add(self, output: str, recipe: str, files: Sequence[Path]) -> None:
        for path in files:
            if not path.exists():
                raise TenutoError(
                    f"a worker wrote {path}, but it is not here; give them all the same folders"
                )
        self._books[self._name(output)] = recipe, {self._name(path): path.stat().st_size for path in files}
        books = {
            name: {"recipe": made_from, "files": sizes} for name, (made_from, sizes) in self._books.items()
        }
        with replacing(self._folder / _NAME) as (draft,):
            draft.write_text(json.dumps({"version": VERSION, "books": books}, indent=1), "utf-8")

    def _name(self, path: str | Path) -> str:
        return Path(os.path.relpath(path, self._folder)).as_posix()
