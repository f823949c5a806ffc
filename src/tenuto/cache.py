"""Where Tenuto keeps what it can make again."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("TENUTO_CACHE") or user_cache_path("tenuto"))


def takes_folder() -> Path:
    return Path(os.environ.get("TENUTO_TAKES") or cache_folder() / "takes")


def digest(*parts: object) -> str:
    """A file name that stands for `parts`, which must have a stable `repr`."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stamp(files: Iterable[Path]) -> str:
    """A digest that changes when any of the files does, without reading them."""
    found = ((str(file.resolve()), file.stat()) for file in sorted(files))
    return digest([(name, status.st_size, status.st_mtime_ns) for name, status in found])
