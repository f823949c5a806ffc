"""Which books are on a shelf, and where each one's audio goes."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tenuto import documents
from tenuto.cli.settings import with_settings
from tenuto.errors import InputError, TenutoError

_SUFFIXES = (".txt", ".ssml", *documents.MARKDOWN, *documents.BOOKS, *documents.SUBTITLES)


class Book(NamedTuple):
    path: Path
    output: str  # as -o takes it


def find_books(options: Namespace, folder: Path, made: Collection[Path]) -> list[Book]:
    """`made` are the files that earlier runs wrote, of which a read-along EPUB would pass for a book."""
    names: dict[Path, tuple[Path, Path]] = {}  # by its real path: as it was named, and within the shelf
    for given in map(Path, options.inputs):
        inside = list(_inside(given)) if os.path.isdir(given) else []  # noqa: PTH112
        others = {*made, *_lexicons(options, inside)}
        for path in inside:
            if _real(path) not in others:
                names.setdefault(_real(path), (path, path.relative_to(given)))
        if not os.path.isdir(given):  # noqa: PTH112
            names.setdefault(_real(given), (given, Path(given.name)))
    if not names:
        raise InputError(
            f"{options.inputs[0]}: there is no book in this folder; use {', '.join(_SUFFIXES)} files"
        )
    stems = Counter(str(name.with_suffix("")).casefold() for _, name in names.values())
    ending = f".{options.format}" if options.format and not options.acx else os.sep
    books: dict[str, Book] = {}
    for path, name in names.values():
        stem = name.with_suffix("")
        book = Book(path, f"{folder / (stem if stems[str(stem).casefold()] == 1 else name)}{ending}")
        if (other := books.setdefault(book.output.casefold(), book)) is not book:
            raise InputError(f"{other.path} and {path} would both be written to {book.output}; rename one")
    return list(books.values())


def _inside(folder: Path) -> Iterator[Path]:
    def report(error: OSError) -> None:
        print(
            f"tenuto: {error.filename}: cannot be read ({error.strerror}), and is passed over",
            file=sys.stderr,
        )

    for parent, folders, files in os.walk(folder, onerror=report):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if not name.startswith((".", "~$")) and name.lower().endswith(_SUFFIXES):
                yield Path(parent, name)


def _lexicons(options: Namespace, paths: list[Path]) -> Iterator[Path]:
    """They are text files too."""
    if options.lexicon:
        yield _real(options.lexicon)
    for path in paths:
        with suppress(TenutoError):  # it is reported with its book
            if lexicon := with_settings(Namespace(command="speak", input=str(path), lexicon=None)).lexicon:
                yield _real(lexicon)


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
