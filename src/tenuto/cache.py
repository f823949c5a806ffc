"""Where Tenuto keeps what it can make again."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("TENUTO_CACHE") or user_cache_path("tenuto"))


def digest(*parts: object) -> str:
    """A file name that stands for `parts`, which must have a stable `repr`."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
