"""`tenuto cache`."""

import os
import re
import shutil
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tenuto.errors import TenutoError
from tenuto.runtime import hub
from tenuto.runtime.cache import cache_folder, takes_folder

_DIGEST = "[0-9a-f]{32}"
_DRAFT = r"\.[0-9a-f]{24}\.[0-9a-f]{12}\.part(\.npz)?(\.old)?"


class _Kind(NamedTuple):
    label: str
    folder: Path
    names: str  # a pattern. The folder may be shared with the user's files, so only these are Tenuto's
    within: str = ""  # a glob for the subfolders that hold them, if any do
    has_folders: bool = False

    def homes(self) -> list[Path]:
        return sorted(self.folder.glob(self.within)) if self.within else [self.folder]

    def entries(self) -> list[Path]:
        found = (path for home in self.homes() for path in home.glob("*"))
        named = (path for path in found if re.fullmatch(self.names, path.name) and not path.is_symlink())
        return [path for path in named if self.has_folders or not path.is_dir()]


def run(options: Namespace) -> None:
    root = cache_folder()
    kinds = [
        _Kind("Takes (speech that you made)", takes_folder(), r"takes-\d+\.sqlite(-wal|-shm|-journal)?"),
        _Kind("Prepared models", root / "kokoro", f"{_DIGEST}|draft|lock", has_folders=True),
        _Kind("Packed dictionaries", root / "tables", f"{_DIGEST}|{_DRAFT}"),
        _Kind("Answers of an unfinished --llm", root / "answers", f"{_DIGEST}|{_DRAFT}"),
        _Kind("Clips prepared for training", root / "examples", rf"{_DIGEST}\.npz|{_DRAFT}", "[0-9a-f]" * 2),
    ]
    sizes = [sum(map(_size, kind.entries())) for kind in kinds]
    if options.action == "clear":
        for kind in kinds:
            _clear(kind)
        print(f"Removed {_megabytes(sum(sizes))}.")
    else:
        for kind, size in zip(kinds, sizes, strict=True):
            print(f"{_megabytes(size):>12}  {kind.label:32}{kind.folder}")
        print(f"{_megabytes(sum(sizes)):>12}  In all; `tenuto cache clear` removes it")
    _show_downloads()


def _clear(kind: _Kind) -> None:
    entries = kind.entries()
    for path in entries:
        try:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise TenutoError(
                f"cannot remove {path}: {error.strerror}; stop any Tenuto that is running, and check the rights"
            ) from error
    for folder in dict.fromkeys([*(path.parent for path in entries), kind.folder]) if entries else ():
        if folder != Path(os.environ.get("TENUTO_TAKES", "")):  # which the user may have made
            with suppress(OSError):  # it holds something else
                folder.rmdir()


def _show_downloads() -> None:
    from huggingface_hub import constants

    folders = {
        name: Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}") for name in hub.REVISIONS
    }
    if found := {name: folder for name, folder in folders.items() if folder.is_dir()}:
        print(f"\nDownloaded models stay in {constants.HF_HUB_CACHE}, which other programs share.")
        for name, folder in found.items():
            print(f"{_megabytes(_size(folder)):>12}  {name}")
        print("To remove one, run `hf cache rm model/NAME`.")


def _size(path: Path) -> int:
    """A file that several links lead to counts once."""
    sizes = {}
    for file in path.rglob("*") if path.is_dir() else [path]:
        with suppress(OSError):
            if file.is_file():
                sizes[file.resolve()] = file.stat().st_size
    return sum(sizes.values())


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
