"""Tells one state of Tenuto from another, so that results which are kept on disk do not outlive an upgrade."""

import hashlib
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from tenuto.runtime.cache import digest

_ROOT = Path(__file__).parents[1]
_SHELLS = ("cli/*", "server/*", "evaluation/*", "training/*", "instructions/*")


def code_version(*without: str) -> str:
    """A digest of the code, data and bundled models that speak and annotate, less the patterns `without`."""
    ignored = (*_SHELLS, "*__pycache__/*", ".*", "*/.*", *without)
    names = sorted(file.relative_to(_ROOT).as_posix() for file in _ROOT.rglob("*") if file.is_file())
    return _digest(name for name in names if not any(fnmatch(name, pattern) for pattern in ignored))


def _digest(names: Iterable[str]) -> str:
    return digest([(name, hashlib.sha256((_ROOT / name).read_bytes()).digest()) for name in names])
