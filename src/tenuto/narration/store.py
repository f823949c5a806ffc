"""Keeps takes on disk under the hash of their inputs. Nothing that goes wrong here can fail a narration."""

import logging
import math
import os
import sqlite3
import struct
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count

import numpy as np

from tenuto.errors import InputError
from tenuto.narration.engine import Take
from tenuto.runtime.cache import takes_folder

DEFAULT_MEGABYTES = 4000  # over 20 hours of speech
_FILE = "takes-1.sqlite"  # the number is the format's version
# A take's use is in a table of its own, so that noting it rewrites no sound.
_OPENING = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA trusted_schema = OFF;
    CREATE TABLE IF NOT EXISTS takes (key TEXT PRIMARY KEY, entry BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, run INTEGER, turn INTEGER);
    CREATE INDEX IF NOT EXISTS by_age ON uses (run, turn DESC);
"""
_SIZE = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_HEAD = struct.Struct("<fII")  # the size of one step of a sample, the number of units, the bytes of the fault
_WAIT_SECONDS = 5  # for another run's write, which takes a millisecond
_BUSY = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL")
_DISK = ("SQLITE_FULL", "SQLITE_READONLY", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_NOMEM")


def pack(take: Take) -> bytes:
    """Samples are rounded to 16 bits of the take's own peak, unless they fit in 16 bits as they are."""
    step = np.float32(max(float(np.abs(take.samples).max(initial=0)), 1e-6) / 32767)
    binary = np.float32(2 ** np.ceil(np.log2(step)))
    if np.array_equal(np.rint(take.samples / binary) * binary, take.samples):
        step = binary
    fault = (take.fault or "").encode()
    spans, samples = np.array(take.spans, "<i4"), np.rint(take.samples / step).astype("<i2")
    return b"".join([_HEAD.pack(step, len(spans), len(fault)), fault, spans.tobytes(), samples.tobytes()])


def unpack(data: bytes) -> Take:
    step, units, length = _HEAD.unpack_from(data)
    start = _HEAD.size + length
    spans = np.frombuffer(data, "<i4", 2 * units, start).reshape(-1, 2)
    samples = np.frombuffer(data, "<i2", offset=start + spans.nbytes) * np.float32(step)
    return Take(samples, tuple(map(tuple, spans.tolist())), data[_HEAD.size : start].decode() or None)


class Store:
    """One run's use of the store. Any thread may call it.

    To make room it drops the takes of the oldest run, from that run's end backwards, and never its own. Dropping
    the least recently used would drop, in a book larger than the cap, each take just before it was wanted.
    """

    def __init__(self) -> None:
        self._path = takes_folder() / _FILE
        self._cap = _cap()
        self._run, self._turns = time.time_ns(), count()
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._has_warned = False

    def get(self, key: str) -> bytes | None:
        data = None
        with self._opened() as database:
            row = database and (
                database.execute("SELECT CAST(entry AS BLOB) FROM takes WHERE key = ?", [key]).fetchone()
            )
            if database and row and row[0] and row[0][:4] == _checksum(key, body := row[0][4:]):
                data = body
                with database:
                    self._note(database, key)
        return data

    def put(self, key: str, data: bytes) -> None:
        with self._opened() as database:
            if not database:
                return
            with database:
                database.execute("REPLACE INTO takes VALUES (?, ?)", [key, _checksum(key, data) + data])
                self._note(database, key)
                while database.execute(_SIZE).fetchone()[0] > self._cap:
                    spare = database.execute(
                        "SELECT key FROM uses WHERE run != ? ORDER BY run, turn DESC LIMIT 1", [self._run]
                    ).fetchone()
                    for table in ("takes", "uses"):
                        database.execute(f"DELETE FROM {table} WHERE key IS ?", spare or [key])
                    if not spare:
                        break

    def close(self) -> None:
        """It opens again if it is used again."""
        with self._lock:
            self._disconnect()

    def _note(self, database: sqlite3.Connection, key: str) -> None:
        database.execute("REPLACE INTO uses VALUES (?, ?, ?)", [key, self._run, next(self._turns)])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection | None]:
        with self._lock:
            if not self._connection:
                with self._surviving():
                    self._connect()
            with self._surviving():
                yield self._connection

    def _connect(self) -> None:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        # Only if it is new: closing a file drops every lock that this process has on it.
        with suppress(FileExistsError):
            self._path.touch(0o600, exist_ok=False)
        self._connection = sqlite3.connect(
            self._path, _WAIT_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False
        )
        self._connection.executescript(_OPENING)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self._disconnect()
            name = getattr(error, "sqlite_errorname", "")
            if isinstance(error, OSError) or name.startswith(_DISK):
                self._warn(getattr(error, "strerror", None) or str(error))
            elif not name.startswith(_BUSY):  # it is damaged, so it is begun again
                for suffix in ("-wal", "-shm", ""):
                    with suppress(OSError):
                        self._path.with_name(_FILE + suffix).unlink()

    def _warn(self, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            logging.getLogger("tenuto").warning(
                "tenuto: %s: takes cannot be kept (%s), so a stopped run would start again; "
                "set TENUTO_TAKES to another folder",
                self._path.parent,
                cause,
            )


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)


def _cap() -> float:
    written = os.environ.get("TENUTO_TAKES_MB") or DEFAULT_MEGABYTES
    with suppress(ValueError):
        if 0 <= float(written) < math.inf:
            return float(written) * 1e6
    raise InputError(f"TENUTO_TAKES_MB={written} is not understood; give a number of megabytes, such as 4000")
