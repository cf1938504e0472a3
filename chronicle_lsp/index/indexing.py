"""Bringing the index's copy of the notes up to date, one changed note at a time."""

import json
import os
import posixpath
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from chronicle_lsp.git.repository import NOTES_REF, Repository
from chronicle_lsp.index.catalog import PENDING, Catalog
from chronicle_lsp.index.database import EACH, Database, each
from chronicle_lsp.index.progress import Progress
from chronicle_lsp.index.rows import entry_to_row
from chronicle_lsp.model.annotation import Annotation, Context, Entry
from chronicle_lsp.model.claim import Dependency
from chronicle_lsp.model.values import Json, clean_path, name_parts, storable, timestamp
from chronicle_lsp.notes.document import Unreadable
from chronicle_lsp.notes.reading import Byline, Reading, read_note
from chronicle_lsp.notes.shapes import REDACTED
from chronicle_lsp.notes.store import Notes

NOTES_AT_A_TIME = 1000


def follow_notes_ref(database: Database, repository: Repository) -> None:
    """Lists the notes that changed as unread."""
    with database.writing():
        # Read under the lock, so that a slow process cannot put older notes back.
        (tip,) = repository.resolve(NOTES_REF)
        catalog = Catalog(database)
        indexed, notes = catalog.meta("tip"), Notes(repository, tip)
        if indexed and repository.objects.commit(indexed):
            changed = notes.tree.changed_since(indexed)
        else:
            changed = [*catalog.notes(), *notes.tree.changed_since(None)]
        # A note that was not downloaded may be by now.
        changed += [it.commit for it in catalog.problems()]
        database.rows("INSERT OR IGNORE INTO unread SELECT value FROM json_each(?)", each(changed))
        database.rows("REPLACE INTO meta VALUES ('tip', ?)", tip)


def read_unread(database: Database, repository: Repository, progress: Progress) -> None:
    """In batches, so that other processes get their turn and an interrupted run is not wasted."""
    catalog = Catalog(database)
    total = catalog.count_unread()
    while batch := catalog.unread(NOTES_AT_A_TIME):
        progress("Reading notes", max(0, total - catalog.count_unread()), total)
        _read_and_store(database, Notes(repository, catalog.meta("tip")), repository, batch)


def read_unread_about(database: Database, repository: Repository, path: str) -> None:
    """Only the notes that may name a file: looking for its name is quicker than parsing."""
    catalog = Catalog(database)
    notes = Notes(repository, catalog.meta("tip"))
    # JSON has several spellings for any other character.
    name = max(re.split(rb"[^\w.-]", os.fsencode(posixpath.basename(path))), key=len)
    wanted = []
    for commit in catalog.unread():
        with suppress(Unreadable):
            if name in (notes.content(commit) or b""):
                wanted.append(commit)
    _read_and_store(database, notes, repository, wanted[:NOTES_AT_A_TIME])


def _read_and_store(
    database: Database, notes: Notes, repository: Repository, commits: Sequence[str]
) -> None:
    readings = {commit: _read(repository, notes, commit) for commit in commits}
    if any(_erases(Catalog(database), note, it) for note, it in readings.items() if it):
        # Deleted rows leave their words in the file, and this error has it replaced.
        raise sqlite3.DatabaseError("the index holds text that was redacted")
    with database.writing():
        if Catalog(database).meta("tip") == notes.tree.tip:
            take = f"DELETE FROM unread WHERE note IN {EACH} RETURNING note"
            _store(database, {it: readings[it] for it in database.column(take, each(commits))})


def _erases(catalog: Catalog, note: str, reading: Reading) -> bool:
    """Whether the note now has a redaction of something that was indexed from it."""
    if reading.context.summary == REDACTED and catalog.context(note) not in (
        Context(),
        reading.context,
    ):
        return True
    erased = {entry.id for entry in reading.entries if entry.redacted}
    before = catalog.entries_in([note]) if erased else []
    return any(entry.id in erased and not entry.redacted for _, entry in before)


def index_pending(database: Database, pending: Mapping[str, Json], version: str) -> None:
    readings = [read_note(note, None, partial(Byline, "unknown", "")) for note in pending.values()]
    entries = [entry for reading in readings for entry in reading.entries]
    with database.writing():
        _store(database, {PENDING: Reading(entries, Context(), []) if entries else None})
        database.rows("REPLACE INTO meta VALUES ('pending', ?)", version)


def _read(repository: Repository, notes: Notes, commit: str) -> Reading | None:
    @cache
    def byline() -> Byline:
        found = repository.objects.commit(commit)
        return Byline(found.author, timestamp(found.time)) if found else Byline("unknown", "")

    try:
        note = notes.get(commit)
    except Unreadable as error:
        return Reading([], Context(), [f"The note cannot be read: {error}."])
    if note is None:
        return None
    reading = read_note(note, commit, byline)
    return reading._replace(problems=[f"In the note, {it}." for it in reading.problems])


def _store(database: Database, readings: Mapping[str, Reading | None]) -> None:
    """Replaces what is known of these notes. None is a note that no longer exists."""
    notes = each(readings)
    previous = database.column(f"SELECT DISTINCT id FROM entries WHERE note IN {EACH}", notes)
    database.rows(
        f"DELETE FROM words WHERE rowid IN (SELECT row FROM texts WHERE note IN {EACH})", notes
    )
    for table in ("notes", "problems", "entries", "texts"):
        database.rows(f"DELETE FROM {table} WHERE note IN {EACH}", notes)

    present = {note: reading for note, reading in readings.items() if reading}
    added = [(note, entry) for note, reading in present.items() for entry in reading.entries]
    ids = {*previous, *(entry.id for _, entry in added)}
    by_id = {it.id: list(it.entries) for it in Catalog(database).annotations(ids)}
    for _, entry in added:
        by_id.setdefault(entry.id, []).append(entry)
    database.many(
        "INSERT INTO notes VALUES (?, ?, 0, 0)",
        ((note, json.dumps(reading.context)) for note, reading in present.items()),
    )
    database.many(
        "INSERT INTO problems VALUES (?, ?)",
        ((note, storable(it)) for note, reading in present.items() for it in reading.problems),
    )
    database.many(
        "INSERT INTO entries VALUES (?, ?, ?, ?)",
        ((entry.id, note, bool(entry.corrections), entry_to_row(entry)) for note, entry in added),
    )
    database.many(
        "INSERT OR IGNORE INTO links VALUES (?, ?)",
        ((entry.id, storable(target)) for _, entry in added for target in _link_targets(entry)),
    )
    _store_origins(database, ids, [Annotation.of(entries) for entries in by_id.values()])


def _store_origins(database: Database, ids: set[str], annotations: list[Annotation]) -> None:
    """An origin that is still there keeps its key, and so its placements."""
    wanted = {origin.key: origin for it in annotations for origin in it.origins}
    known = set(database.column(f"SELECT key FROM origins WHERE id IN {EACH}", each(ids)))
    if removed := known - wanted.keys():
        for table in ("origins", "placements", "unplaced"):
            database.rows(f"DELETE FROM {table} WHERE key IN {EACH}", each(removed))
    new = [origin for key, origin in wanted.items() if key not in known]
    database.many(
        "INSERT INTO origins VALUES (?, ?, ?, ?, 0)",
        ((it.key, it.annotation_id, it.site.file, it.commit) for it in new),
    )
    database.rows(
        "INSERT OR IGNORE INTO unplaced SELECT view, value, NULL, NULL FROM views, json_each(?)",
        each(origin.key for origin in new),
    )


def _link_targets(entry: Entry) -> Iterator[str]:
    dependencies = list(entry.claim.semantic_dependencies)
    for event in entry.corrections:
        if event.new_state:
            dependencies += event.new_state.semantic_dependencies
        elif event.field == "semantic_dependencies" and event.replacement:
            dependencies.append(Dependency.parse(event.replacement))
    for dependency in dependencies:
        yield clean_path(dependency.file)
        yield from name_parts(dependency.anchor)[-1:]
    for related in entry.related:
        yield related.id or related.commit[:7]
