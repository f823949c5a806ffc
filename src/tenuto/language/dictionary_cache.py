"""Large dictionaries that open at once. Parsing their JSON would be most of a short run's start-up."""

import gzip
import json
import marshal
import sys
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tenuto.runtime.cache import cache_folder, cached_bytes, digest

_VERSION = 2
_BUCKETS = 4096


class CachedDictionary:
    """A JSON object, or its member `part`, in buckets that are each unpacked when first asked for."""

    def __init__(self, source: Path, part: str | None = None) -> None:
        status = source.stat()
        name = digest(_VERSION, sys.version, str(source), status.st_size, status.st_mtime_ns, part)
        path = cache_folder() / "tables" / name
        self._buckets: list[Any]
        packed = cached_bytes(path, lambda: _packed(source, part))
        self._buckets, self._openings, self.rest = marshal.loads(packed)

    def get(self, key: str, default: Any = None) -> Any:
        at = _bucket(key)
        bucket = self._buckets[at]
        if type(bucket) is bytes:
            bucket = self._buckets[at] = marshal.loads(bucket)
        return bucket.get(key, default)

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def openings(self) -> set[str]:
        """The first three characters of the keys."""
        return set(self._openings.split("\n"))


def package_folder(name: str) -> Path:
    """Where a package keeps its data, without the cost of importing it."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return Path(spec.origin).parent


def _bucket(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace")) % _BUCKETS


def _packed(source: Path, part: str | None) -> bytes:
    data = source.read_bytes()
    whole = json.loads(gzip.decompress(data) if source.suffix == ".gz" else data)
    entries, rest = (whole.pop(part), whole) if part else (whole, {})
    buckets: list[dict[str, Any]] = [{} for _ in range(_BUCKETS)]
    for key, value in entries.items():
        buckets[_bucket(key)][key] = value
    openings = "\n".join({key[:3] for key in entries})
    return marshal.dumps(([marshal.dumps(bucket) for bucket in buckets], openings, rest))
