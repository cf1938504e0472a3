"""The SQLite file, shared by every process and replaced whenever it cannot be used."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from chronicle_lsp.git.repository import Repository

INDEX_FILE = "index.sqlite"
VERSION = 9
"""Raise this when the schema changes, or what placement answers."""
WAIT_SECONDS = 300

_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE notes (
  note TEXT PRIMARY KEY, context TEXT, searchable INT, in_history INT
) WITHOUT ROWID;
CREATE INDEX notes_perhaps_outside_history ON notes (note) WHERE NOT in_history;
CREATE INDEX notes_to_make_searchable ON notes (note) WHERE NOT searchable;
CREATE TABLE unread (note TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE problems (note TEXT, message TEXT);
CREATE INDEX problems_by_note ON problems (note);
CREATE TABLE entries (id TEXT, note TEXT, corrected INT, entry TEXT);
CREATE INDEX entries_by_id ON entries (id);
CREATE INDEX entries_by_note ON entries (note);
CREATE INDEX corrected_entries ON entries (id) WHERE corrected;
CREATE TABLE links (id TEXT, target TEXT, PRIMARY KEY (target, id)) WITHOUT ROWID;
CREATE TABLE origins (key INTEGER PRIMARY KEY, id TEXT, path TEXT, "commit" TEXT, has_clues INT);
CREATE INDEX origins_by_id ON origins (id);
CREATE INDEX origins_by_path ON origins (path);
CREATE INDEX origins_by_commit ON origins ("commit");
CREATE INDEX origins_without_clues ON origins (id) WHERE NOT has_clues;
CREATE TABLE clues (hash TEXT, key INT, weight REAL, PRIMARY KEY (hash, key)) WITHOUT ROWID;
CREATE TABLE views (view INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, "commit" TEXT);
CREATE TABLE placements (
  key INT, view INT, state TEXT, path TEXT, adopted INT, placement TEXT, PRIMARY KEY (key, view)
) WITHOUT ROWID;
CREATE INDEX placements_by_path ON placements (view, path);
CREATE TABLE unplaced (
  view INT, key INT, seen_at TEXT, seen_in TEXT, PRIMARY KEY (view, key)
) WITHOUT ROWID;
CREATE TABLE texts (row INTEGER PRIMARY KEY, note TEXT, id TEXT);
CREATE INDEX texts_by_note ON texts (note);
CREATE VIRTUAL TABLE words USING fts5 (claim, corrections, context, tokenize = 'porter unicode61');
"""

# For `WHERE column IN {EACH}`, with `each(values)` as the parameter: any number of values.
EACH = "(SELECT value FROM json_each(?))"


def each(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Database:
    def __init__(self, repository: Repository, in_memory: bool = False) -> None:
        self._repository = repository
        self._path = repository.data_dir / INDEX_FILE
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._in_memory = in_memory

    @property
    def is_shared(self) -> bool:
        return not self._in_memory

    @property
    def connection(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = self._open()
        return self._connection

    def rows(self, statement: str, *values: object) -> list[Any]:
        return self.connection.execute(statement, values).fetchall()

    def column(self, statement: str, *values: object) -> list[Any]:
        return [row[0] for row in self.connection.execute(statement, values)]

    def value(self, statement: str, *values: object) -> Any:
        return next(iter(self.column(statement, *values)), None)

    def many(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        self.connection.executemany(statement, rows)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self.connection:
            self.connection.execute("BEGIN")
            yield

    def reopen_if_replaced(self) -> None:
        if self._connection and not self._in_memory and _inode(self._path) != self._inode:
            self.close()

    def recover(self, error: sqlite3.Error | None = None) -> None:
        """Starts afresh: in memory if the disk is at fault, else in a new file."""
        self.close()
        name = getattr(error, "sqlite_errorname", "")
        self._in_memory |= any(
            it in name for it in ("FULL", "READONLY", "IOERR", "CANTOPEN", "BUSY")
        )
        if not self._in_memory:
            try:
                for suffix in ("", "-wal", "-shm"):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)
            except OSError:
                self._in_memory = True

    def close(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None

    def _open(self) -> sqlite3.Connection:
        try:
            where = ":memory:" if self._in_memory else self._repository.data_file(INDEX_FILE)
        except OSError:
            where, self._in_memory = ":memory:", True
        connection = sqlite3.connect(
            where, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._inode = _inode(self._path)
        connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        if _version(connection) != VERSION:
            # Fails at once if another process is doing the same, and one of them is enough.
            with suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA journal_mode = WAL")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if _version(connection) == 0:
                    for statement in _SCHEMA.split(";"):
                        connection.execute(statement)
                    connection.execute(f"PRAGMA user_version = {VERSION}")
        if _version(connection) != VERSION:
            connection.close()
            raise sqlite3.DatabaseError("the index is of another version")
        return connection


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None
