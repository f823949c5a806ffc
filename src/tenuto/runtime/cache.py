"""Where Tenuto keeps what it can make again."""

import hashlib
import io
import os
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from tenuto.errors import TenutoError
from tenuto.runtime.files import replacing

if TYPE_CHECKING:
    from numpy import ndarray


def cache_folder() -> Path:
    return Path(os.environ.get("TENUTO_CACHE") or user_cache_path("tenuto"))


def takes_folder() -> Path:
    return Path(os.environ.get("TENUTO_TAKES") or cache_folder() / "takes")


def cached_bytes(path: Path, make: Callable[[], bytes]) -> bytes:
    """The file opens with a checksum, so one that is damaged is made again."""
    with suppress(OSError), path.open("rb") as file:
        crc, data = file.read(4), file.read()
        if data and crc == zlib.crc32(data).to_bytes(4):
            return data
    data = make()
    with suppress(OSError, TenutoError):  # a cache that cannot be written only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as (draft,):
            draft.write_bytes(zlib.crc32(data).to_bytes(4) + data)
    return data


def cached_arrays(path: Path, make: Callable[[], Mapping[str, "ndarray"]]) -> dict[str, "ndarray"]:
    import numpy as np  # which `tenuto read` does without

    def pack() -> bytes:
        np.savez(stream := io.BytesIO(), allow_pickle=False, **make())
        return stream.getvalue()

    return dict(np.load(io.BytesIO(cached_bytes(path, pack))))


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
