"""Saying that an annotation is still true, and perhaps that it belongs on other lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.annotate import site_in
from chronicle_lsp.actions.pins import pin_working
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.recording import Recorded, new_change, record, reply_json
from chronicle_lsp.actions.targets import find_target
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.claim import require_text
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json, Lines


@dataclass(frozen=True)
class Confirm:
    targets: Sequence[str]
    reason: str | None = None
    path: str | None = None
    lines: Lines | None = None


class Confirmed(NamedTuple):
    events: list[Recorded]
    left_open: list[Correction]
    """People's flags, which an agent's confirm does not close."""

    def to_json(self) -> Json:
        return {
            "success": True,
            "confirmed": [recorded.to_json() for recorded in self.events],
            "message": " ".join(recorded.message for recorded in self.events),
            "flags_left_open": [reply_json(flag) for flag in self.left_open],
        }


def confirm(project: Project, request: Confirm) -> Confirmed:
    actor, snapshot = project.actor(), project.snapshot()
    if actor.is_agent and not (request.reason or "").strip():
        raise ChronicleError("An agent's confirm needs a reason: say what you checked.")
    reason = "Still true" if request.reason is None else require_text(request.reason, "reason")
    regions = {it.id: it for it in (find_target(project, snapshot, t) for t in request.targets)}
    if not regions:
        raise ChronicleError("Say which annotation to confirm: give an id or PATH:LINE.")
    events, left_open = [], []
    for region in regions.values():
        doubts = [*region.view.open_flags, *filter(None, [region.view.retraction])]
        left_open += [doubt for doubt in doubts if not actor.may_dismiss(doubt)]
        pin = _new_place(project, snapshot, region, request)
        if not (region.file or pin or doubts):
            raise ChronicleError(
                f"The code of {region.id} is {region.state}. If it is here after all, "
                "say where with --path and --lines."
            )
        resolves = tuple(doubt.id for doubt in doubts if actor.may_dismiss(doubt))
        review = {"resolves": resolves, "pin": pin, "relocates": pin is not None}
        events.append(
            new_change(snapshot, region, actor, "amend", reason, region.view.claim, **review)
        )
    record(project, events, f"confirm {' '.join(regions)}")
    return Confirmed(events, left_open)


def _new_place(
    project: Project, snapshot: Snapshot, region: Region, request: Confirm
) -> Pin | None:
    if not request.path and not request.lines:
        return None
    path = project.path(request.path) if request.path else region.file or region.site.file
    if not (source := snapshot.source(path)):
        raise ChronicleError(f"There is no text file {path}. Give the file with --path.")
    lines = site_in(source, None, request.lines).lines
    return pin_working(snapshot, source, lines, region.view.claim.prose)
