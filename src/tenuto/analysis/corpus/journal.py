"""What a run has measured so far, kept on disk so that it can resume and its memory stays flat."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tenuto.errors import InputError, TenutoError

_VERSION = 1
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    PRAGMA user_version = {_VERSION};
    CREATE TABLE IF NOT EXISTS results (key TEXT, part TEXT, value BLOB, lasting INT, PRIMARY KEY (key, part));
    CREATE TABLE IF NOT EXISTS listed (key TEXT, value TEXT);
    CREATE TABLE IF NOT EXISTS claimed (name TEXT PRIMARY KEY);
    DELETE FROM results WHERE NOT lasting;
    DELETE FROM listed;
    DELETE FROM claimed;
    COMMIT;
"""


class Journal:
    """Holds JSON values. Each `put` is a transaction, so a kill loses only the work in hand."""

    def __init__(self, store: sqlite3.Connection) -> None:
        self._store = store

    def enlist(self, items: Iterable[tuple[str, object]]) -> int:
        """Keeps this run's keys, each with a value, in order, and counts them."""
        self._store.execute("BEGIN")
        rows = ((key, json.dumps(value)) for key, value in items)
        count = self._store.executemany("INSERT INTO listed VALUES (?, ?)", rows).rowcount
        self._store.execute("COMMIT")
        return count

    def read_listing(self) -> Iterator[tuple[str, Any]]:
        # Page by page, because the log of writes cannot be emptied while a query is open.
        query, last = "SELECT rowid, key, value FROM listed WHERE rowid > ? ORDER BY rowid LIMIT 16", 0
        while rows := self._store.execute(query, (last,)).fetchall():
            last = rows[-1][0]
            yield from ((key, json.loads(value)) for _, key, value in rows)

    def get(self, key: str, part: str = "") -> Any:
        row = self._store.execute(
            "SELECT value FROM results WHERE key = ? AND part = ?", (key, part)
        ).fetchone()
        return row and json.loads(zlib.decompress(row[0]))

    def put(self, key: str, part: str, value: object, *, lasting: bool = True) -> None:
        """A value that is not lasting is forgotten when the journal is next opened."""
        data = zlib.compress(json.dumps(value).encode())
        self._store.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", (key, part, data, lasting))

    def claim(self, name: str) -> bool:
        """Whether this run had not asked for the name before."""
        return bool(self._store.execute("INSERT OR IGNORE INTO claimed VALUES (?)", (ascii(name),)).rowcount)

    def prune(self) -> None:
        """Forgets the results whose keys this run did not list."""
        self._store.execute("DELETE FROM results WHERE key NOT IN (SELECT key FROM listed)")


@contextmanager
def open_journal(path: Path | None) -> Iterator[Journal]:
    """Only one run at a time can hold a journal. Without a path, it is temporary."""
    try:
        with closing(sqlite3.connect(path or "", timeout=1, isolation_level=None)) as store:
            store.execute("PRAGMA locking_mode = EXCLUSIVE")  # which also lets WAL work on a network disk
            (version,) = store.execute("PRAGMA user_version").fetchone()
            if version != _VERSION and store.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise InputError(f"{path}: this is not a journal of this version; remove it to start afresh")
            store.executescript(_SCHEMA)
            yield Journal(store)
    except sqlite3.DatabaseError as error:
        name = path or "the temporary journal"
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{name}: another run is using it; wait, or choose another output") from error
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise InputError(f"{name}: it is damaged, or not a journal; remove it to start afresh") from error
        raise TenutoError(f"cannot write {name}: {error}; check the disk, and run again to resume") from error
