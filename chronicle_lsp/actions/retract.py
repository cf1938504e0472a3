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


class Retracted(NamedTuple):
    events: list[Recorded]

    def to_json(self) -> Json:
        return {"success": True, "retracted": [recorded.to_json() for recorded in self.events]}


def retract(project: Project, request: Retract) -> Retracted:
    reason = require_text(request.reason, "reason")
    snapshot, actor = project.snapshot(), project.actor()
    found = [find_target(project, snapshot, target, only_one=True) for target in request.targets]
    if request.author is not None:
        found += _written_by(snapshot, require_text(request.author, "author"))
    if not found:
        raise ChronicleError("Say what to retract: give an id, PATH:LINE or an author.")
    events = [
        new_change(snapshot, require_standing(region), actor, "remove", reason, region.view.claim)
        for region in {region.id: region for region in found}.values()
    ]
    record(project, events, f"retract {listing(it.region.id for it in events)}")
    return Retracted(events)


def _written_by(snapshot: Snapshot, author: str) -> list[Region]:
    annotations = snapshot.ask(lambda catalog: catalog.annotations(catalog.ids()))
    theirs = [it.id for it in annotations if is_by(it.entries[0].author, author, exactly=True)]
    regions = [region for region in snapshot.regions(theirs) if not region.withdrawn]
    if not regions:
        authors = listing(it.entries[0].author for it in annotations)
        raise ChronicleError(f"No standing annotation is by '{author}'. Authors: {authors}.")
    return regions
