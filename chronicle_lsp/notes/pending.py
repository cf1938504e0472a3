"""Annotations on code that is not committed yet. They stay in this clone until it is."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.repository import Repository
from chronicle_lsp.model.values import Json

PENDING_FILE = "pending.sqlite"
WAIT_SECONDS = 120

_SCHEMA = """
CREATE TABLE IF NOT EXISTS pending (id TEXT PRIMARY KEY, note TEXT, blob TEXT, snapshot BLOB)
"""


class PendingStore:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.path = repository.data_dir / PENDING_FILE
        self._transaction: sqlite3.Connection | None = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A transaction, which also makes writers to the notes take turns instead of racing.

        The operating system releases it when a process dies, so it is never stale.
        """
        self._repository.data_file(PENDING_FILE)
        with self._connected() as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            database.execute(_SCHEMA)
            self._transaction = database
            try:
                yield
                database.execute("COMMIT")
            finally:
                self._transaction = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            opened = sqlite3.connect(self.path, timeout=WAIT_SECONDS, isolation_level=None)
            with closing(opened):
                yield opened
        except sqlite3.Error as error:
            damaged = not isinstance(error, sqlite3.OperationalError)
            advice = " It holds uncommitted annotations; move it aside to go on without them."
            raise ChronicleError(f"{self.path}: {error}.{advice * damaged}") from None

    def _query(self, statement: str, *values: object) -> list[Any]:
        if self._transaction:
            return self._transaction.execute(statement, values).fetchall()
        if not self.path.exists():
            return []
        with self._connected() as database:
            has_table = database.execute("SELECT 1 FROM sqlite_master").fetchone()
            return database.execute(statement, values).fetchall() if has_table else []

    def notes(self) -> dict[str, Json]:
        """For each pending annotation's id, a note that holds only that annotation."""
        rows = self._query("SELECT id, note FROM pending ORDER BY id")
        return {annotation_id: json.loads(note) for annotation_id, note in rows}

    def snapshot(self, blob_id: str) -> bytes | None:
        """The text that a pending annotation was written on."""
        rows = self._query("SELECT snapshot FROM pending WHERE blob = ? LIMIT 1", blob_id)
        return rows[0][0] if rows else None

    def add(self, annotation_id: str, note: Json, blob_id: str, snapshot: bytes) -> None:
        row = (annotation_id, json.dumps(note), blob_id, snapshot)
        self._change("INSERT INTO pending VALUES (?, ?, ?, ?)", *row)

    def replace(self, annotation_id: str, note: Json) -> None:
        self._change("UPDATE pending SET note = ? WHERE id = ?", json.dumps(note), annotation_id)

    def remove(self, annotation_id: str) -> None:
        self._change("DELETE FROM pending WHERE id = ?", annotation_id)

    def _change(self, statement: str, *values: object) -> None:
        assert self._transaction, "changes need `locked`"
        self._transaction.execute(statement, values)
