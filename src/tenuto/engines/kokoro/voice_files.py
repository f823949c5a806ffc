"""Reads the style rows in a voice file: raw `.bin`, hexgrad's `.pt`, or one voice of kokoro-onnx's pack."""

import io
import math
import pickletools
import zipfile
import zlib
from pathlib import Path

import numpy as np

from tenuto.audio.samples import Floats
from tenuto.errors import InputError

SUFFIXES = (".bin", ".pt", ".npz")
_STYLE = 256
_MAX_ROWS = 512
_MAX_BYTES = 8 * _STYLE * _MAX_ROWS + 4096  # in float64, with a header
_STORAGES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "DoubleStorage": "<f8"}
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, RuntimeError, OverflowError)


def read_rows(path: Path, member: str = "") -> Floats:
    """[rows, 256]. `member` names a voice in a pack."""
    with path.open("rb") as stream:
        data = stream.read(_MAX_BYTES)
    try:
        if data.startswith(b"PK\3\4"):
            values = _unzipped(path, member)
        elif member:
            raise InputError(f"{path} is not a pack of voices; leave out :{member}")
        else:
            values = np.frombuffer(data, "<f4")
        rows = values.reshape(-1, _STYLE)
    except InputError:
        raise
    except _DAMAGED as error:
        raise _refusal(path) from error
    if not 0 < len(rows) <= _MAX_ROWS or not (np.abs(rows) < 100).all():
        raise _refusal(path)
    return rows.astype(np.float32)


def _refusal(path: Path) -> InputError:
    return InputError(
        f"{path} is not a Kokoro voice; it must hold up to {_MAX_ROWS} rows of {_STYLE} float32 values"
    )


def _unzipped(path: Path, member: str) -> np.ndarray:
    with zipfile.ZipFile(path) as archive:

        def read(name: str) -> bytes:
            with archive.open(name) as stream:
                return stream.read(_MAX_BYTES)

        names = archive.namelist()
        if not (voices := [name.removesuffix(".npy") for name in names if name.endswith(".npy")]):
            (pickled,) = (name for name in names if name.endswith("/data.pkl"))
            (storage,) = (name for name in names if name.startswith(pickled.removesuffix(".pkl") + "/"))
            return _tensor(read(pickled), read(storage))
        if member not in voices and (member or len(voices) > 1):
            listed = ", ".join(voices[:64])
            raise InputError(f"{path} is a pack of voices; write {path}:NAME, with one of {listed}")
        return _array(read(f"{member or voices[0]}.npy"))


def _array(data: bytes) -> np.ndarray:
    """`np.load` would first make room for whatever size the header claims."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, by_columns, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind != "f":
        raise ValueError("not floats")
    return np.frombuffer(stream.read(), dtype).reshape(shape, order="F" if by_columns else "C")


def _tensor(pickled: bytes, storage: bytes) -> np.ndarray:
    """The pickle is only listed, and never run. After the storage's id come its offset, shape and strides."""
    listing = [(code.name, argument) for code, argument, _ in pickletools.genops(pickled)]
    codes = [code for code, _ in listing]
    (dtype,) = {kind for name, kind in _STORAGES.items() for _, text in listing if name in str(text)}
    after = listing[codes.index("BINPERSID") :]
    offset, *sizes = (int(str(number)) for code, number in after if code.startswith("BININT"))
    shape, strides = sizes[: len(sizes) // 2], sizes[len(sizes) // 2 :]
    if not shape or min(shape) < 1 or math.prod(shape) > _STYLE * _MAX_ROWS:
        raise ValueError("not the shape of a voice")
    places = offset + np.tensordot(strides, np.indices(shape), 1)
    return np.asarray(np.frombuffer(storage, dtype)[places])
