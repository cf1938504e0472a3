"""Retracting or replacing one value of an annotation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.recording import Recorded, new_change, record, require_standing
from chronicle_lsp.actions.targets import choices, find_target, unambiguous
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.claim import require_field, require_text
from chronicle_lsp.model.region import Region


@dataclass(frozen=True)
class Correct:
    region: str
    """An id or `PATH:LINE`; with `commit`, an anchor or an id."""
    field: str
    remove: str | None = None
    amend: str | None = None
    reason: str | None = None
    commit: str | None = None


def correct(project: Project, request: Correct) -> Recorded:
    return correct_together(project, [request])[0]


def correct_together(project: Project, requests: Sequence[Correct]) -> list[Recorded]:
    snapshot = project.snapshot()
    events = [_event(project, snapshot, request) for request in requests]
    record(project, events, f"correct {listing(it.region.id for it in events)}")
    return events


def _event(project: Project, snapshot: Snapshot, request: Correct) -> Recorded:
    field = require_field(request.field)
    if request.remove is None and request.amend is None:
        raise ChronicleError("Nothing to do. Give --remove VALUE, --amend TEXT, or both.")
    amend = None if request.amend is None else require_text(request.amend, "replacement")
    if request.commit is None:
        region = _by_target(project, snapshot, request.region)
    else:
        region = _in_note(snapshot, request.commit, request.region)
    claim = require_standing(region).view.claim
    if not claim.values(field):
        raise ChronicleError(
            f"Field '{field}' is empty in region '{request.region}'. Nothing to correct. "
            f"`git chronicle rethink {region.id} --correct --set {field}=...` fills it."
        )
    removed = None
    if request.remove is not None:
        removed = claim.find(field, require_text(request.remove, "value to remove"))
        if removed is None:
            available = listing(f'"{value}"' for value in claim.values(field))
            raise ChronicleError(f"Value not found in '{field}'. Available values: {available}")
    default_reason = f"Amended {field}" if amend else f"Removed from {field}"
    reason = default_reason if request.reason is None else require_text(request.reason, "reason")
    return new_change(
        snapshot,
        region,
        project.actor(),
        "amend" if amend else "remove",
        reason,
        claim.edited(field, removed, amend),
        field=field,
        target_value=removed,
        replacement=amend,
    )


def _by_target(project: Project, snapshot: Snapshot, target: str) -> Region:
    try:
        return find_target(project, snapshot, target)
    except ChronicleError:
        if ":" in target or not snapshot.repository.resolve(target)[0]:
            raise
        raise ChronicleError(
            f"'{target}' is a commit. Name its annotation with --region."
        ) from None


def noted_commit(snapshot: Snapshot, revision: str) -> str:
    """The commit itself may be absent, as after a squash, while its note is here."""
    noted = snapshot.ask(lambda catalog: catalog.notes(revision)) if len(revision) >= 4 else []
    (commit,) = snapshot.repository.resolve(revision)
    if not commit and len(noted) != 1:
        raise ChronicleError(
            f"No annotation found for commit {revision}. "
            f"'{revision}' is not a commit in this repository."
        )
    return commit or noted[0]


def _in_note(snapshot: Snapshot, revision: str, anchor_or_id: str) -> Region:
    commit = noted_commit(snapshot, revision)
    entries = {it.id: it for _, it in snapshot.ask(lambda catalog: catalog.entries_in([commit]))}
    if not entries:
        problems = [
            it.message for it in snapshot.ask(lambda it: it.problems()) if it.commit == commit
        ]
        raise ChronicleError(
            " ".join(
                [f"No annotation found for commit {revision}. Cannot apply correction.", *problems]
            )
        )
    regions = snapshot.regions(entries)
    found = unambiguous([it for it in regions if it.is_named(anchor_or_id)], anchor_or_id)
    found = found or [it for it in regions if anchor_or_id and it.id.startswith(anchor_or_id)]
    found = [it for it in found if not it.withdrawn] or found
    if not found:
        raise ChronicleError(
            f"No region matching '{anchor_or_id}' found in annotation for commit {revision}. "
            f"Available regions: {choices(regions)}."
        )
    if len({it.id for it in found}) > 1:
        raise ChronicleError(f"'{anchor_or_id}' matches {choices(found)}. Give --region an id.")
    return replace(found[0], entry=entries[found[0].id])
