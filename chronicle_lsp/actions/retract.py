"""Withdrawing whole annotations. They leave the editor and stay in the history."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.listing import is_by
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.recording import Recorded, new_change, record, require_standing
from chronicle_lsp.actions.targets import find_target
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.claim import require_text
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json


@dataclass(frozen=True)
class Retract:
    reason: str
    targets: Sequence[str] = ()
    author: str | None = None
    """Also retract every annotation by this author."""
    by_agent: bool = False
    """Of the author's, or of everyone's, only those that an agent wrote."""


class Retracted(NamedTuple):
    events: list[Recorded]

    def to_json(self) -> Json:
        many = f"Retracted {len(self.events)} annotations."
        message = self.events[0].message if len(self.events) == 1 else many
        return {
            "success": True,
            "retracted": [it.to_json() for it in self.events],
            "message": message,
        }


def retract(project: Project, request: Retract) -> Retracted:
    reason = require_text(request.reason, "reason")
    snapshot, actor = project.snapshot(), project.actor()
    found = [find_target(project, snapshot, target, only_one=True) for target in request.targets]
    if request.author is not None or request.by_agent:
        found += _written_by(snapshot, request)
    if not found:
        raise ChronicleError("Say what to retract: give an id, PATH:LINE or an author.")
    events = [
        new_change(snapshot, require_standing(region), actor, "remove", reason, region.view.claim)
        for region in {region.id: region for region in found}.values()
    ]
    record(project, events, f"retract {listing(it.region.id for it in events)}")
    return Retracted(events)


def _written_by(snapshot: Snapshot, request: Retract) -> list[Region]:
    author = None if request.author is None else require_text(request.author, "author")
    entries = [it.entries[0] for it in snapshot.ask(lambda it: it.annotations(it.ids()))]
    entries = [entry for entry in entries if entry.by_agent or not request.by_agent]
    theirs = [it.id for it in entries if author is None or is_by(it.author, author, exactly=True)]
    regions = [region for region in snapshot.regions(theirs) if not region.withdrawn]
    if not regions:
        authors = listing(entry.author for entry in entries)
        raise ChronicleError(
            f"No standing annotation is by {author or 'an agent'}. Authors: {authors}."
        )
    return regions
