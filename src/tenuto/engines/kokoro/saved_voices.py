"""Voices that the user has saved under a name. They are the user's own work, so they are not in the cache."""

import os
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from platformdirs import user_data_path

from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.runtime.files import blaming, replacing

_VERSION = 1
_NAME = re.compile(r"\w{1,40}")
_PREFIX = "saved-"  # Windows keeps some names, such as `con`, for devices


class Saved(NamedTuple):
    """It holds the rows themselves, so it outlasts the files that it was blended from."""

    blend: str
    kind: str
    lengths: tuple[int, ...]
    rows: Floats


def folder() -> Path:
    return Path(os.environ.get("TENUTO_DATA") or user_data_path("tenuto")) / "voices"


def paths() -> dict[str, Path]:
    return {path.stem.removeprefix(_PREFIX): path for path in sorted(folder().glob(f"{_PREFIX}*.npz"))}


def read(path: Path) -> Saved:
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as data:
            is_newer = data["version"] > _VERSION
            if not is_newer:
                lengths = tuple(data["lengths"].tolist())
                return Saved(str(data["blend"]), str(data["kind"]), lengths, data["rows"])
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"the saved voice {path} is damaged; remove it, and save it again") from error
    raise InputError(f"a newer Tenuto saved the voice {path}; upgrade Tenuto")


def write(name: str, voice: Saved) -> Path:
    if not _NAME.fullmatch(name):
        raise InputError(f"a voice cannot be named {name!r}; use up to 40 letters, digits and underscores")
    path = folder() / f"{_PREFIX}{name}.npz"
    with blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as (draft,):
        np.savez(draft, allow_pickle=False, version=_VERSION, **voice._asdict())
    return path
