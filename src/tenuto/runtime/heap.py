"""Keeps a command's resident memory level. Only glibc needs telling, and it is not told from a user's program."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def return_large_blocks() -> None:
    """Or the heap would keep the arrays of the longest sentence that it ever made."""
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 4_000_000)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 16_000_000)


def share_one_heap() -> None:
    """Before threads start. With a heap each, what one thread frees is of no use to the next."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
