"""NeMo's `.nemo` archives: a tar of a YAML configuration, a checkpoint and dictionaries. Nothing in one is run."""

import gzip
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from torch import Tensor

from tenuto.engines.layers import read_tensors, read_yaml
from tenuto.errors import InputError

_CONFIG, _WEIGHTS = "model_config.yaml", "model_weights.ckpt"
_MAX_MEMBERS, _MAX_BYTES, _MAX_TEXT_BYTES = 1000, 16 << 30, 64 << 20


class NemoArchive:
    def __init__(self, path: Path, tar: tarfile.TarFile) -> None:
        self.path, self._tar = path, tar
        self.members: dict[str, tarfile.TarInfo] = {}
        total = 0
        for member in islice(tar, _MAX_MEMBERS):
            if (total := total + member.size) > _MAX_BYTES:
                raise InputError(
                    f"{path} holds over 16 GB, so it is not a Magpie or its codec; check the file"
                )
            if member.isfile():
                self.members[PurePosixPath(member.name).name] = member  # of a repeated name, the last counts
        # A tar that is cut between two members reads as whole, with an older copy of a member in force.
        tar.fileobj.seek(tar.offset)
        if tar.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError
        self.config = read_yaml(self.read(_CONFIG), f"{path}: {_CONFIG}")

    def read(self, name: str) -> bytes:
        """`name` may be as the configuration gives it, after `nemo:`."""
        data = self._open(PurePosixPath(name.removeprefix("nemo:")).name).read(_MAX_TEXT_BYTES + 1)
        if len(data) > _MAX_TEXT_BYTES:
            raise InputError(f"{self.path}: {name!r} is over 64 MB, which no dictionary is; check the file")
        return data

    def tensors(self) -> dict[str, Tensor]:
        with ExitStack() as stack:
            stream = self._open(_WEIGHTS)
            if isinstance(self._tar.fileobj, gzip.GzipFile):  # each seek back would unpack it from the start
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, copy)
                copy.seek(0)
                stream = copy
            return read_tensors(stream, f"{self.path}: {_WEIGHTS}")

    def _open(self, name: str) -> IO[bytes]:
        stream = self._tar.extractfile(self.members[name]) if name in self.members else None
        if stream is None:
            raise InputError(f"{self.path} lacks {name!r}; name a whole .nemo archive")
        return stream


@contextmanager
def open_archive(path: Path, kind: str) -> Iterator[NemoArchive]:
    """A setting that the block finds missing or absurd is reported as the archive not being of this `kind`."""
    try:
        with tarfile.open(path) as tar:
            yield NemoArchive(path, tar)
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut short, or is not a .nemo archive; download it again") from error
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror or error}; check the file and the disk"
        ) from error
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise InputError(f"{path} is not {kind} that Tenuto reads ({cause[:120]}); name another") from error


def require(condition: object, otherwise: str) -> None:
    """For use inside `open_archive`."""
    if not condition:
        raise ValueError(otherwise)


def setting(values: dict[str, object], key: str, default: str = "") -> str:
    """A text setting. Never `str` of a value: YAML's aliases can make a small file print without end."""
    value = values.get(key)
    require(value is None or isinstance(value, str), f"{key} is not text")
    return value if isinstance(value, str) else default
