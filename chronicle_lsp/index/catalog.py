"""Looking annotations up in the index."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable

from chronicle_lsp.index.database import EACH, Database, each
from chronicle_lsp.index.rows import entry_from_row
from chronicle_lsp.model.annotation import Annotation, Context, Entry, Problem
from chronicle_lsp.model.values import ROOT, storable
from chronicle_lsp.notes.document import NOT_DOWNLOADED

PENDING = "pending"
"""Stands in for the commit of annotations that have none yet."""


class Catalog:
    def __init__(self, database: Database) -> None:
        self.database = database

    def meta(self, key: str) -> str | None:
        found: str | None = self.database.value("SELECT value FROM meta WHERE key = ?", key)
        return found

    def annotations(self, ids: Iterable[str]) -> list[Annotation]:
        entries = defaultdict(list)
        for annotation_id, entry, context in self.database.rows(
            f"SELECT id, entry, context FROM entries JOIN notes USING (note) WHERE id IN {EACH}",
            each(ids),
        ):
            entries[annotation_id].append(entry_from_row(entry, context))
        return [Annotation.of(found) for found in entries.values()]

    def entries_in(self, notes: Iterable[str]) -> list[tuple[str, Entry]]:
        query = (
            f"SELECT note, entry, context FROM entries JOIN notes USING (note) WHERE note IN {EACH}"
        )
        return [
            (note, entry_from_row(*rest)) for note, *rest in self.database.rows(query, each(notes))
        ]

    def ids(self, prefix: str = "") -> list[str]:
        prefix = storable(prefix)
        return self._ids("entries WHERE id >= ? AND id < ?", prefix, f"{prefix}~")

    def pending_ids(self) -> list[str]:
        return self._ids("entries WHERE note = ?", PENDING)

    def corrected_ids(self) -> list[str]:
        return self._ids("entries WHERE corrected")

    def ids_written_on(self, paths: Collection[str]) -> list[str]:
        return self._ids(f"origins WHERE path IN {EACH}", each(paths))

    def ids_written_under(self, folder: str) -> list[str]:
        if folder == ROOT:
            return self.ids()
        return self._ids("origins WHERE path > ? AND path < ?", f"{folder}/", f"{folder}0")

    def ids_linking_to(self, targets: Collection[str]) -> list[str]:
        """Those that name, or once named, one of these paths, symbols or ids. A superset."""
        return self._ids(f"links WHERE target IN {EACH}", each(targets))

    def notes(self, prefix: str = "") -> list[str]:
        """The objects that have a note."""
        return self.database.column(
            "SELECT note FROM notes WHERE note >= ? AND note < ? AND note != ?",
            storable(prefix),
            f"{storable(prefix)}~",
            PENDING,
        )

    def unread(self, most: int = -1) -> list[str]:
        """The notes that changed and have not been read since."""
        return self.database.column("SELECT note FROM unread LIMIT ?", most)

    def count_unread(self) -> int:
        return int(self.database.value("SELECT count(*) FROM unread"))

    def awaits_downloads(self) -> bool:
        return any(NOT_DOWNLOADED in problem.message for problem in self.problems())

    def annotated_paths(self) -> list[str]:
        return self.database.column("SELECT DISTINCT path FROM origins ORDER BY path")

    def count_annotations_and_corrections(self) -> int:
        """Leaves out what is pending."""
        stored = self.database.value(
            "SELECT count(DISTINCT id) FROM entries WHERE note != ?", PENDING
        )
        corrected = self.annotations(self.corrected_ids())
        return int(stored) + sum(len(it.corrections) for it in corrected if it.entries[0].commit)

    def context(self, commit: str) -> Context:
        row = self.database.value("SELECT context FROM notes WHERE note = ?", commit)
        summary, remarks = json.loads(row) if row else ("", ())
        return Context(summary, tuple(remarks))

    def problems(self) -> list[Problem]:
        return [Problem(*row) for row in self.database.rows("SELECT * FROM problems ORDER BY 1, 2")]

    def _ids(self, source: str, *values: object) -> list[str]:
        return self.database.column(f"SELECT DISTINCT id FROM {source}", *values)
