"""Erasing an annotation's text: the one write that removes anything."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.targets import find_target
from chronicle_lsp.model.annotation import Annotation
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.failed_log import forget_failures_of
from chronicle_lsp.notes.merge import merge
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.writing import tombstones


@dataclass(frozen=True)
class Redact:
    target: str


class Redacted(NamedTuple):
    id: str
    commits: list[str]
    """Empty if it was pending, and so never left this clone."""

    def to_json(self) -> Json:
        return {"success": True, **self._asdict()}


def redact(project: Project, request: Redact) -> Redacted:
    annotation_id = find_target(project, project.snapshot(), request.target, only_one=True).id
    pending = PendingStore(project.repository)
    with pending.locked():
        pending.remove(annotation_id)
        found = project.snapshot_as_is().ask(lambda catalog: catalog.annotations([annotation_id]))
        commits = _erase(project, found)
        forget_failures_of(project.repository, annotation_id)
    project.database.recover()  # The search index keeps the words of deleted rows.
    return Redacted(annotation_id, commits)


def spread_redactions(project: Project, merged_notes: Collection[str]) -> None:
    """A merge can bring a copy of a redacted annotation, or the tombstone of one we hold twice."""
    snapshot = project.snapshot()
    ids = {entry.id for _, entry in snapshot.ask(lambda catalog: catalog.entries_in(merged_notes))}
    annotations = snapshot.ask(lambda catalog: catalog.annotations(ids))
    if partly := [it for it in annotations if len({entry.redacted for entry in it.entries}) > 1]:
        with PendingStore(project.repository).locked():
            _erase(project, partly)


def _erase(project: Project, annotations: Iterable[Annotation]) -> list[str]:
    store = project.store()
    notes = store.latest()
    fragments: dict[str, Json] = {}
    for entry in (entry for annotation in annotations for entry in annotation.entries):
        if commit := entry.commit:
            erased = tombstones(notes.require_writable(commit) or {}, entry.id)
            fragments[commit] = merge(fragments.get(commit, {}), erased)
    store.add(fragments, "redact")
    return sorted(fragments)
