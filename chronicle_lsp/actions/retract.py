"""Withdrawing whole annotations. They leave the editor and stay in the history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.listing import is_by
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.recording import Recorded, new_change, record, require_standing
from chronicle_lsp.actions.targets import find_target
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Entry
from chronicle_lsp.model.claim import require_text
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.placement import State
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
    flags_left_open: int
    """The author's, on other annotations. Only checking those can answer them."""

    def cautions(self) -> Iterator[str]:
        if count := self.flags_left_open:
            yield (
                f"{count} of their flags on other annotations {'is' if count == 1 else 'are'} "
                "still open: `git chronicle list --flagged` shows them, and `confirm` closes them."
            )
        if any(region.state is State.ELSEWHERE for region, _ in self.events):
            yield "The code is not on this branch, so this counts on every branch at once."

    def to_json(self) -> Json:
        many = f"Retracted {len(self.events)} annotations."
        message = self.events[0].message if len(self.events) == 1 else many
        return {
            "success": True,
            "retracted": [it.to_json() for it in self.events],
            "flags_left_open": self.flags_left_open,
            "message": " ".join([message, *self.cautions()]),
        }


def retract(project: Project, request: Retract) -> Retracted:
    reason = require_text(request.reason, "reason")
    snapshot, actor = project.snapshot(), project.actor()
    found = [find_target(project, snapshot, target, only_one=True) for target in request.targets]
    flags_left_open = 0
    if request.author is not None or request.by_agent:
        found += _written_by(snapshot, request)
        flags_left_open = _count_flags(snapshot, request, {region.id for region in found})
    if not found:
        raise ChronicleError("Say what to retract: give an id, PATH:LINE or an author.")
    events = [
        new_change(snapshot, require_standing(region), actor, "remove", reason, region.view.claim)
        for region in {region.id: region for region in found}.values()
    ]
    record(project, events, f"retract {listing(it.region.id for it in events)}")
    return Retracted(events, flags_left_open)


def _is_theirs(written: Entry | Correction, request: Retract) -> bool:
    if request.author is not None:
        if not is_by(written.author, require_text(request.author, "author"), exactly=True):
            return False
    return written.by_agent or not request.by_agent


def _written_by(snapshot: Snapshot, request: Retract) -> list[Region]:
    entries = [it.entries[0] for it in snapshot.ask(lambda it: it.annotations(it.ids()))]
    theirs = [entry.id for entry in entries if _is_theirs(entry, request)]
    regions = [region for region in snapshot.regions(theirs) if not region.withdrawn]
    if not regions:
        authors = listing(it.author for it in entries if it.by_agent or not request.by_agent)
        raise ChronicleError(
            f"No standing annotation is by {request.author or 'an agent'}. Authors: {authors}. "
            "To close a flag, use `confirm`."
        )
    return regions


def _count_flags(snapshot: Snapshot, request: Retract, retracting: set[str]) -> int:
    corrected = set(snapshot.ask(Catalog.corrected_ids)) - retracting
    standing = [region for region in snapshot.regions(corrected) if not region.withdrawn]
    return len(
        {it.id for each in standing for it in each.view.open_flags if _is_theirs(it, request)}
    )
