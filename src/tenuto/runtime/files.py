"""Writes files so that a failure leaves nothing half-written and harms nothing that was there."""

import errno
import os
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tenuto.errors import InputError, TenutoError

_BAD_PLACE = {
    errno.ENOENT: "its folder does not exist; create the folder or choose another",
    errno.ENOTDIR: "part of its path is a file, not a folder; choose another place",
    errno.EISDIR: "it is a folder; name a file",
    errno.EACCES: "permission is denied; change the permissions or choose another place",
    errno.EPERM: "permission is denied; change the permissions or choose another place",
    errno.EROFS: "the disk is read-only; choose another place",
    errno.ENAMETOOLONG: "the name is too long; shorten it",
    errno.ELOOP: "its symbolic links form a loop; mend them or choose another name",
}
# Failures of writing itself, which Python raises without a file name.
_NO_ROOM = {
    errno.ENOSPC: "the disk is full; free some space or choose another disk",
    errno.EDQUOT: "the disk quota is used up; free some space or choose another disk",
    errno.EFBIG: "it is past the limit on file size; raise the limit or choose another disk or format",
    errno.EPIPE: "the program that was reading it has stopped; check that program",
}
_DESCRIPTOR_FOLDER = re.compile(r"/dev/fd|/proc/.+/fd")
_DRAFT = re.compile(r"\.(.{1,24})\.[0-9a-f]{12}\.part(\.[^.]*)?(\.old)?", re.DOTALL)


@contextmanager
def replacing(*paths: Path) -> Iterator[list[Path]]:
    """Yields a file to write for each path, and moves them all into place if the block succeeds.

    A bad place fails on entry. A device, a pipe or /dev/stdout is yielded as it is.
    """
    drafts = _plan(paths)
    yielded = [drafts[path].temporary if path in drafts else path for path in paths]
    try:
        for draft in drafts.values():
            with blaming(draft.target):
                draft.create()
        try:
            yield list(yielded)
        except (OSError, TenutoError) as error:
            # An inner `write_error` could only name the temporary file.
            cause = error if isinstance(error, OSError) else error.__cause__
            if isinstance(cause, OSError):
                named = [cause.filename, cause.filename2]
                blamed = [p for p, y in zip(paths, yielded, strict=True) if y in named or str(y) in named]
                if not blamed and cause is error and cause.filename is None and cause.errno in _NO_ROOM:
                    blamed = list(paths)
                if blamed:
                    raise write_error(cause, *blamed) from cause
            raise
        _commit(list(drafts.values()))
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.temporary.unlink()


def existing(path: Path) -> bool:
    """Whether writing to `path` would destroy anything. A device, a pipe and an empty file have nothing to lose."""
    with suppress(OSError):  # `replacing` explains a bad place
        return path.is_file() and path.stat().st_size > 0 and not _is_descriptor(path)
    return False


def write_error(error: OSError, *names: Path | str) -> TenutoError:
    """The one line that tells a user of a failure to write. Raise it `from error`."""
    place = " or ".join(_shown(name) for name in names)
    if error.errno in _BAD_PLACE:
        return InputError(f"cannot write {place}: {_BAD_PLACE[error.errno]}")
    other = f"{(error.strerror or str(error)).lower()}; check the disk or choose another place"
    return TenutoError(f"cannot write {place}: {_NO_ROOM.get(error.errno or 0, other)}")


@contextmanager
def blaming(name: Path | str) -> Iterator[None]:
    """Turns a failure to write into `write_error`'s line."""
    try:
        yield
    except OSError as error:
        error.filename = str(name)  # tells an outer `replacing` which of its files this is
        raise write_error(error, name) from error


@dataclass(frozen=True, slots=True)
class _Draft:
    target: Path  # as the user named it
    real: Path  # with links followed
    temporary: Path
    old: os.stat_result | None

    @property
    def backup(self) -> Path:
        return self.temporary.with_name(f"{self.temporary.name}.old")

    def create(self) -> None:
        # The file being replaced may be private, so its draft is too until it is finished.
        self.temporary.touch(0o600 if self.old else 0o666, exist_ok=False)

    def finish(self) -> None:
        # Some disks admit to being full only now, and a power cut must not leave an empty file.
        with self.temporary.open("r+b") as file:
            os.fsync(file.fileno())
        if self.old:
            if hasattr(os, "chown"):
                with suppress(OSError):  # anyone may keep a group of their own; only root, the owner
                    os.chown(self.temporary, -1, self.old.st_gid)
                    os.chown(self.temporary, self.old.st_uid, -1)
            with suppress(PermissionError):  # FAT has no modes
                self.temporary.chmod(stat.S_IMODE(self.old.st_mode))

    def move_in(self) -> None:
        if not self.real.is_file():
            self.temporary.replace(self.real)
            return
        with _unless_held(self.target):
            # With a link the name stays in use throughout, but Windows cannot remove one to an open file.
            if sys.platform != "win32":
                with suppress(OSError):
                    self.backup.hardlink_to(self.real)
            if not self.backup.exists():
                self.real.rename(self.backup)
            self.temporary.replace(self.real)

    def move_back(self) -> None:
        """Undoes `move_in`, however far it got."""
        with suppress(OSError):  # the backup then stays, being the only copy
            if self.backup.exists():
                if not (self.real.exists() and self.real.samefile(self.backup)):
                    self.backup.replace(self.real)
                self.backup.unlink(missing_ok=True)
            elif not self.temporary.exists():
                self.real.unlink()


def _plan(paths: Sequence[Path]) -> dict[Path, _Draft]:
    """Checks every target, and names a draft for each that is to be replaced."""
    drafts = {}
    seen = set()
    for path in paths:
        with blaming(path):
            old = _check(path)
            real = path.resolve()
            if real in seen and path != Path(os.devnull):
                raise InputError(f"cannot write {_shown(path)}: it is named twice; give each output a name")
            seen.add(real)
            if old is None or (stat.S_ISREG(old.st_mode) and not _is_descriptor(path)):
                # Cut short to fit in 255 bytes. Some writers choose their format by the suffix.
                name = f".{real.stem[:24]}.{os.urandom(6).hex()}.part{path.suffix[:12]}"
                drafts[path] = _Draft(path, real, real.with_name(name), old)
    return drafts


def _check(path: Path) -> os.stat_result | None:
    """The status of what is at `path`, if anything is, provided that it may be written."""
    try:
        old = path.stat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(old.st_mode):
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if not old.st_mode & 0o222:  # root could replace it, but somebody meant it to stay
        raise InputError(f"cannot write {_shown(path)}: it is read-only; make it writable or name another")
    # In a sticky folder such as /tmp, only an owner may replace a file.
    folder = path.resolve().parent.stat()
    guarded = folder.st_mode & stat.S_ISVTX and os.geteuid() not in (0, old.st_uid, folder.st_uid)
    if not _is_descriptor(path) and (not os.access(path, os.W_OK) or (guarded and path.is_file())):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    if sys.platform == "win32" and stat.S_ISREG(old.st_mode):
        with _unless_held(path):
            path.replace(path)  # changes nothing, but fails as the real move would
    return old


@contextmanager
def _unless_held(path: Path) -> Iterator[None]:
    """Windows refuses to move a file that is open, with the same error as for a lack of rights."""
    try:
        yield
    except PermissionError:
        raise InputError(
            f"cannot write {_shown(path)}: it is in use, or protected; "
            "close the program that has it open, and run again"
        ) from None


def _is_descriptor(path: Path) -> bool:
    """Whether `path` stands for an open file, as /dev/stdout does. Its holder would not see a new one."""
    while not _DESCRIPTOR_FOLDER.fullmatch(str(path.parent.resolve())):
        if not path.is_symlink():
            return False
        path = path.parent / path.readlink()
    return True


def _commit(drafts: Sequence[_Draft]) -> None:
    for draft in drafts:
        with blaming(draft.target):
            draft.finish()
    with ExitStack() as undo:
        for draft in drafts:
            undo.callback(draft.move_back)
            with blaming(draft.target):
                draft.move_in()
        undo.pop_all()
    # Freeing a large file takes a while: a stack carries on with the others after a Ctrl-C.
    with suppress(OSError), ExitStack() as tidy:
        for draft in drafts:
            tidy.callback(draft.backup.unlink, missing_ok=True)


def _shown(name: Path | str) -> str:
    text = str(name)
    return text if text.isprintable() else repr(text)


@contextmanager
def remove_stale_drafts(targets: Sequence[Path], chapters_in: Path | None = None) -> Iterator[None]:
    """Removes the drafts that a killed `replacing` left: of `targets`, and of any numbered file in `chapters_in`."""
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
