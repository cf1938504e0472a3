"""Turning a decision about an annotation into a stored correction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from chronicle_lsp.actions.pins import pin_working
from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.claim import Claim
from chronicle_lsp.model.correction import WHOLE_ANNOTATION, Actor, Correction
from chronicle_lsp.model.display import one_line
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json, timestamp
from chronicle_lsp.notes.merge import merge
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.writing import with_corrections

_DONE = {"flag": "Flagged", "rethink": "Rethought", "confirm": "Confirmed", "retract": "Retracted"}


class Recorded(NamedTuple):
    """A correction, with its annotation as it stood before."""

    region: Region
    correction: Correction

    @property
    def message(self) -> str:
        verb = _DONE.get(self.correction.action, "Corrected")
        return f"{verb} the annotation on {one_line(self.region.name)}."

    def to_json(self) -> Json:
        region = self.region
        place = {"commit": region.entry.commit, "file": region.file, "region": region.name}
        done = {"correction": reply_json(self.correction), "message": self.message}
        return {"success": True, "id": region.id, **place, **done}


def reply_json(event: Correction) -> Json:
    """A pin is for finding code again, and tells the reader of a reply nothing."""
    return replace(event, pin=None).to_json()


def new_event(region: Region, actor: Actor, kind: str, text: str, **more: Any) -> Recorded:
    if region.entry.redacted:
        raise ChronicleError(f"Annotation {region.id} was redacted. Write a new one instead.")
    values = {"field": WHOLE_ANNOTATION, "target_value": None, "replacement": None, **more}
    event = Correction(
        id="",
        correction_type=kind,
        correction_text=text,
        timestamp=timestamp(),
        author=actor.name,
        by_agent=actor.is_agent,
        **values,
    )
    return Recorded(region, event.identified(region.id))


def new_change(
    snapshot: Snapshot,
    region: Region,
    actor: Actor,
    kind: str,
    text: str,
    claim: Claim,
    **more: Any,
) -> Recorded:
    """An event that alters what is shown. `claim` is what the annotation will then say."""
    seen = region.view.latest_changes
    links = {"supersedes": seen, "corrects_previous": seen[-1] if seen else None}
    event = new_event(region, actor, kind, text, **links, **more).correction
    # After one review on a branch the code counts as current there, and still not on the others.
    on_branch_code = region.state is not State.CURRENT or any(
        it.follows_code and it.is_review for it in region.view.in_force
    )
    pin = event.pin
    if not pin and (on_branch_code or event.is_review):
        pin = _pin(snapshot, region, claim)
    follows_code = (on_branch_code or event.relocates) if pin else region.state is State.GONE
    return Recorded(region, replace(event, pin=pin, follows_code=follows_code))


def _pin(snapshot: Snapshot, region: Region, claim: Claim) -> Pin | None:
    source = snapshot.source(region.file) if region.file and not region.entry.is_rule else None
    return pin_working(snapshot, source, region.lines, claim.prose) if source else None


def require_standing(region: Region) -> Region:
    if region.view.retraction:
        raise ChronicleError(
            f"Annotation {region.id} was retracted. "
            f"`git chronicle confirm {region.id}` brings it back."
        )
    return region


def record(project: Project, events: Sequence[Recorded], message: str) -> None:
    """Stores all the events in one notes commit, or none of them."""
    store, pending = project.store(), PendingStore(project.repository)
    with pending.locked():
        waiting, notes = pending.notes(), store.latest()
        additions: dict[str, dict[str, list[Correction]]] = defaultdict(lambda: defaultdict(list))
        for region, event in events:
            if region.entry.commit is None and region.id in waiting:
                note = waiting[region.id]
                waiting[region.id] = merge(note, with_corrections(note, {region.id: [event]}))
                pending.replace(region.id, waiting[region.id])
            else:
                additions[region.entry.commit or _attached_to(project, region)][region.id].append(
                    event
                )
        fragments = {}
        for commit, corrections in additions.items():
            fragments[commit] = with_corrections(notes.require_writable(commit) or {}, corrections)
        store.add(fragments, message)


def _attached_to(project: Project, region: Region) -> str:
    """Where a pending annotation went between our reading it and our writing."""
    found = project.snapshot_as_is().ask(lambda catalog: catalog.annotations([region.id]))
    if not found or not found[0].entries[0].commit:
        raise ChronicleError(f"Annotation {region.id} no longer exists. Nothing was written.")
    return found[0].entries[0].commit
