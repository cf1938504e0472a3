"""Erasing an annotation's text or a commit's summary: the one write that removes anything."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.correct import noted_commit
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.targets import find_target
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.annotation import Annotation
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import serialise
from chronicle_lsp.notes.failed_log import forget_failures_of
from chronicle_lsp.notes.merge import SUMMARY_REDACTED, merge
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.writing import tombstones


@dataclass(frozen=True)
class Redact:
    target: str


class Redacted(NamedTuple):
    id: str | None
    """None for a summary."""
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


def redact_summary(project: Project, revision: str) -> Redacted:
    """Erases all that a commit's note says apart from its annotations."""
    commit, store = noted_commit(project.snapshot(), revision), project.store()
    with PendingStore(project.repository).locked():
        if store.latest().content(commit) is None:
            raise ChronicleError(f"Commit {commit[:7]} has no note. `search` finds the commit.")
        store.absorb({commit: serialise({SUMMARY_REDACTED: True})}, "redact")
    project.database.recover()
    return Redacted(None, [commit])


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
            erased = tombstones(notes.require_writable(commit) or {}, [entry.id])
            fragments[commit] = merge(fragments.get(commit, {}), erased)
    store.add(fragments, "redact")
    return sorted(fragments)
