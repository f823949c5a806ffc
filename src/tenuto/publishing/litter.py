"""Clears away the drafts that `files.replacing` leaves when its process is killed."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_DRAFT = re.compile(r"\.(.{1,24})\.[0-9a-f]{12}\.part(\.[^.]*)?(\.old)?", re.DOTALL)


@contextmanager
def swept(targets: Sequence[Path], chapters_in: Path | None = None) -> Iterator[None]:
    """Removes old drafts of `targets`, and of any numbered file in `chapters_in`, before the block writes new ones."""
    real = [Path(os.path.realpath(target)) for target in targets]
    with ExitStack() as stack:
        for folder in {path.parent for path in real}:
            stems = {path.stem[:24] for path in real if path.parent == folder}
            numbered = chapters_in is not None and folder == chapters_in.resolve()
            with suppress(OSError):  # `replacing` explains a bad place
                _sweep_and_hold(folder, stems, numbered, stack)
        yield


def _sweep_and_hold(folder: Path, stems: set[str], numbered: bool, stack: ExitStack) -> None:
    """Each live run holds a shared lock on the folder itself, which a kill releases and which leaves no file."""
    if sys.platform == "win32":  # which has no such lock
        if _is_alone(folder, stack):
            _sweep(folder, stems, numbered)
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    stack.callback(os.close, descriptor)
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _sweep(folder, stems, numbered)
    fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)


def _is_alone(folder: Path, stack: ExitStack) -> bool:
    """Each live run locks a file of its own. Its finished drafts are closed, so nothing else protects them."""
    from filelock import FileLock, Timeout

    own = folder / f".tenuto-{os.urandom(6).hex()}.lock"
    if not folder.is_dir():  # the lock would make it
        return False
    stack.callback(_remove, own)
    stack.enter_context(FileLock(own, timeout=0))
    for other in folder.glob(f".tenuto-{'[0-9a-f]' * 12}.lock"):
        if other != own:
            try:
                with FileLock(other, timeout=0):
                    pass
            except Timeout:
                return False
            _remove(other)
    return True


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _sweep(folder: Path, stems: set[str], numbered: bool) -> None:
    for path in folder.iterdir():
        if (draft := _DRAFT.fullmatch(path.name)) and (
            draft[1] in stems or (numbered and draft[1][0].isdigit())
        ):
            _remove(path)
