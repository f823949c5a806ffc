"""Kokoro's graphs. They are built once from the published file, and kept in the cache."""

import json
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from tenuto.engines.kokoro.onnx_runtime import Network, Runtime
from tenuto.errors import InputError, TenutoError
from tenuto.runtime import hub
from tenuto.runtime.cache import cache_folder, checksum, digest, stamp
from tenuto.runtime.progress import bar

DEFAULT_MODEL = "onnx-community/Kokoro-82M-v1.0-ONNX"
WEIGHTS = Path(__file__).with_name("weights")  # of the distilled renderer
_FILE = "onnx/model.onnx"
_STATISTICS = WEIGHTS / "statistics.npz"
_GRAPHS = "content", "encoder", "durations", "prosody", "decoder"
_KEPT_UNUSED_SECONDS = 30 * 24 * 3600


def find_weights(model: str) -> Path:
    """`model` is an ONNX file, a folder that holds one, or a hub id."""
    path = Path(model)
    if not path.exists():
        return hub.fetch(model, _FILE)
    for candidate in (path, path / _FILE, path / "model.onnx"):
        if candidate.is_file():
            return candidate
    raise InputError(f"{model} has neither {_FILE} nor model.onnx; name a folder that holds Kokoro v1.0")


class GraphCache:
    def __init__(self, weights: Path, runtime: Runtime, progress: bool = False) -> None:
        self.weights, self.runtime = weights, runtime
        # The code is part of the name, so a build never outlives the format or the logic that made it.
        code = [
            Path(__file__).with_name(f"{name}.py")
            for name in ("graph_builder", "graph_cache", "graph_conversion", "published_model")
        ]
        makers = [zlib.crc32(path.read_bytes()) for path in (*code, _STATISTICS)]
        self.folder = cache_folder() / "kokoro" / digest(stamp([weights]), runtime.int8, makers)
        if not (self.folder / "index.json").is_file():
            self._build(progress)
        with suppress(OSError):  # a read-only cache is fine
            self.folder.touch()

    def load(self, name: str) -> Network:
        """A graph that is not as it was written is built again, before it can make a sound."""
        if not self._is_whole(name):
            self._build(progress=False)
        return self.runtime.load(self.folder / f"{name}.onnx")

    def _is_whole(self, name: str) -> bool:
        try:
            index = json.loads((self.folder / "index.json").read_bytes())
            return bool(index[name] == _crc(self.folder / f"{name}.onnx"))
        except (OSError, ValueError, LookupError, TypeError):
            return False

    def _build(self, progress: bool) -> None:
        with self._locked():
            if all(map(self._is_whole, _GRAPHS)):  # by another process, while this one waited
                return
            if checksum(self.weights) != hub.CHECKSUMS[DEFAULT_MODEL, _FILE]:
                hub.check(self.weights)  # a damaged download is removed
                raise InputError(
                    f"{self.weights} is not the full-precision ONNX file of Kokoro v1.0, or is damaged; "
                    f"use {_FILE} from {DEFAULT_MODEL}"
                )
            draft = self.folder.with_name("draft")
            for folder in self.folder.parent.glob("*/"):
                is_stale = time.time() - folder.stat().st_mtime > _KEPT_UNUSED_SECONDS
                if folder in (draft, self.folder) or (is_stale and re.fullmatch("[0-9a-f]{32}", folder.name)):
                    shutil.rmtree(folder, ignore_errors=True)
            draft.mkdir()
            try:
                self._write(draft, progress)
                draft.rename(self.folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder.with_name("lock")):
                yield
        except OSError as error:
            raise TenutoError(
                f"cannot prepare the model in {self.folder.parent}: {error.strerror}; "
                "free 200 MB there, or set TENUTO_CACHE to another folder"
            ) from error

    def _write(self, folder: Path, progress: bool) -> None:
        from tenuto.engines.kokoro import graph_builder, graph_conversion, published_model

        index = {}
        with (
            bar("Preparing the model (once)", len(_GRAPHS), progress) as drawn,
            np.load(_STATISTICS) as stored,
        ):
            whole = published_model.PublishedModel(self.weights)
            for name, graph in graph_conversion.build(whole, stored, self.runtime.int8):
                data = graph_builder.as_model(graph).SerializeToString()
                (folder / f"{name}.onnx").write_bytes(data)
                index[name] = zlib.crc32(data)
                drawn.update()
        (folder / "index.json").write_text(json.dumps(index))


def _crc(path: Path) -> int:
    value = 0
    with path.open("rb") as stream:
        while block := stream.read(1 << 18):
            value = zlib.crc32(block, value)
    return value
