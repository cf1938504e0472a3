"""The cached placements of one view: a work tree's HEAD, or a commit asked for by name.

An origin is in `placements` or waits in `unplaced`. When the view's commit changes, only the
placements that the change can affect go back to waiting.
"""

from collections.abc import Collection, Iterable, Mapping

from chronicle_lsp.index.database import EACH, Database, each
from chronicle_lsp.index.rows import placement_from_row, placement_to_row
from chronicle_lsp.model.placement import Placement, State

MOST_VIEWS = 24


class ViewMoved(Exception):
    """Another process took the view to another commit."""


class PlacementCache:
    def __init__(self, database: Database, name: str, commit: str) -> None:
        self.database = database
        self.name = name
        self.commit = commit
        self.view = database.value("SELECT view FROM views WHERE name = ?", name) or self._create()

    def _create(self) -> int:
        database = self.database
        with database.writing():
            if not (view := database.value("SELECT view FROM views WHERE name = ?", self.name)):
                insert = "INSERT INTO views VALUES (NULL, ?, ?) RETURNING view"
                view = database.value(insert, self.name, self.commit)
                database.rows("INSERT INTO unplaced SELECT ?, key, NULL, NULL FROM origins", view)
                # Views of commits are named by them, and go before those of work trees.
                surplus = (
                    'SELECT view FROM views WHERE view != ? ORDER BY name = "commit", view DESC'
                )
                for old in database.column(f"{surplus} LIMIT -1 OFFSET ?", view, MOST_VIEWS):
                    for table in ("placements", "unplaced", "views"):
                        database.rows(f"DELETE FROM {table} WHERE view = ?", old)
        return int(view)

    def stored_commit(self) -> str | None:
        found: str | None = self.database.value(
            'SELECT "commit" FROM views WHERE view = ?', self.view
        )
        return found

    def get(self, keys: Iterable[int]) -> dict[int, Placement]:
        query = f"SELECT key, placement FROM placements WHERE key IN {EACH} AND +view = ?"
        with self.database.reading():
            if self.stored_commit() != self.commit:
                raise ViewMoved
            rows = self.database.rows(query, each(keys), self.view)
        return {key: placement_from_row(row) for key, row in rows}

    def in_files(self, paths: Collection[str]) -> dict[int, Placement]:
        query = f"SELECT key, placement FROM placements WHERE view = ? AND path IN {EACH}"
        rows = self.database.rows(query, self.view, each(paths))
        return {key: placement_from_row(row) for key, row in rows}

    def ids_in_files(self, paths: Collection[str]) -> list[str]:
        return self._ids(
            f"placements AS it JOIN origins USING (key) WHERE view = ? AND it.path IN {EACH}",
            each(paths),
        )

    def ids_under(self, folder: str) -> list[str]:
        placed = "placements AS it JOIN origins USING (key) WHERE view = ?"
        return self._ids(f"{placed} AND it.path > ? AND it.path < ?", f"{folder}/", f"{folder}0")

    def ids_in_state(self, state: State) -> list[str]:
        return self._ids(
            "placements JOIN origins USING (key) WHERE view = ? AND state = ?", state.value
        )

    def unplaced_ids(self, most: int = -1) -> list[str]:
        return self._ids("unplaced JOIN origins USING (key) WHERE view = ? LIMIT ?", most)

    def last_seen(self, keys: Iterable[int]) -> dict[int, tuple[str, str | None]]:
        rows = self.database.rows(
            f"SELECT key, seen_at, seen_in FROM unplaced WHERE view = ? AND key IN {EACH}",
            self.view,
            each(keys),
        )
        return {key: (commit, path) for key, commit, path in rows if commit}

    def hinted(self, hashes: Collection[str], least_weight: float = 1.0) -> dict[int, str]:
        """The origins whose clues are among these lines, each with its annotation's id."""
        return dict(
            self.database.rows(
                f"""SELECT key, id FROM origins WHERE key IN (
                      SELECT key FROM clues WHERE hash IN {EACH}
                      GROUP BY key HAVING sum(weight) >= ?
                    )""",
                each(hashes),
                least_weight,
            )
        )

    def unplaced_among(self, keys: Iterable[int]) -> list[int]:
        query = f"SELECT key FROM unplaced WHERE view = ? AND key IN {EACH}"
        return self.database.column(query, self.view, each(keys))

    def put(self, placements: Mapping[int, Placement]) -> None:
        """Needs a write transaction. Does nothing if the view has moved on."""
        if self.stored_commit() == self.commit:
            self.database.many(
                "REPLACE INTO placements SELECT key, ?, ?, ?, ?, ? FROM origins WHERE key = ?",
                (
                    (self.view, it.state.value, it.file, it.adopted, placement_to_row(it), key)
                    for key, it in placements.items()
                ),
            )
            remove = f"DELETE FROM unplaced WHERE view = ? AND key IN {EACH}"
            self.database.rows(remove, self.view, each(placements))

    def unplace(self, keys: Iterable[int], seen_at: str | None) -> None:
        """Needs a write transaction. With `seen_at`, they were rightly placed at that commit."""
        chosen, values = f"key IN {EACH} AND +view = ?", (each(keys), self.view)
        copy = f"REPLACE INTO unplaced SELECT view, key, ?, path FROM placements WHERE {chosen}"
        self.database.rows(copy, seen_at, *values)
        self.database.rows(f"DELETE FROM placements WHERE {chosen}", *values)
        if seen_at is None:
            forget = f"UPDATE unplaced SET seen_at = NULL WHERE key IN {EACH} AND view = ?"
            self.database.rows(forget, *values)

    def _ids(self, source: str, *values: object) -> list[str]:
        return self.database.column(f"SELECT DISTINCT id FROM {source}", self.view, *values)
