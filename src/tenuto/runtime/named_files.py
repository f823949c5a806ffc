"""Files that another file names. That one may be a stranger's, so it reaches nothing outside its own folder."""

import os
import re
from pathlib import Path

from tenuto.errors import InputError

_PATH = re.compile(r"[/\\]|\.[A-Za-z]")


def is_path(voice: str) -> bool:
    """Whether a voice is a file, or a blend with one. The stop in a blend's weight is before a digit."""
    return bool(_PATH.search(voice))


def file_in(folder: Path, name: str, instead: str) -> str:
    """The path of a file in `folder` or under it. `instead` says how else the user can name one."""
    path = folder / name.replace("\\", "/")
    # By its name first, since on Windows merely looking at a path may call another machine.
    if "\0" in name or not all(
        Path(resolve(path)).is_relative_to(resolve(folder)) for resolve in (os.path.abspath, os.path.realpath)
    ):
        raise InputError(f"{name!r} is outside this file's folder; copy it there, or {instead}")
    if not os.path.isfile(path):  # noqa: PTH113  (pathlib raises if a name is too long)
        raise InputError(f"there is no file {path}; name it from this file's folder, or {instead}")
    return str(path)


def voice_in(folder: Path, voice: str) -> str:
    """A name or a blend as it is, or the path of one voice file, with any `:NAME` in a pack."""
    if not is_path(voice):
        return voice
    pack, _, member = voice.rpartition(":")
    name = pack if pack and member.isidentifier() else voice
    return file_in(folder, name, "give it a name with `tenuto voices --save`") + voice[len(name) :]
