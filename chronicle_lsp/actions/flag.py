"""Saying that an annotation may be wrong."""

import re
from dataclasses import dataclass

from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.recording import Recorded, new_event, record, require_standing
from chronicle_lsp.actions.targets import find_on_file, find_target, names_a_line
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.claim import require_text
from chronicle_lsp.model.correction import MarkType
from chronicle_lsp.model.values import Lines


@dataclass(frozen=True)
class Flag:
    reason: str
    target: str | None = None
    """An id or `PATH:LINE`. Without one, `path` and the two fields after it choose."""
    path: str | None = None
    anchor: str | None = None
    lines: Lines | None = None
    mark_type: MarkType | None = None
    marked_for: str | None = None


def flag(project: Project, request: Flag) -> Recorded:
    reason = require_text(request.reason, "reason")
    snapshot = project.snapshot()
    if request.target is not None:
        region = find_target(project, snapshot, request.target)
    elif request.path and _is_target(snapshot, request.path):
        region = find_target(project, snapshot, request.path)
    elif request.path is not None:
        region = find_on_file(snapshot, project.path(request.path), request.anchor, request.lines)
    else:
        raise ChronicleError("Say which annotation to flag: give a path or an id.")
    mark = {"mark_type": request.mark_type, "marked_for": request.marked_for}
    flagged = new_event(require_standing(region), project.actor(), "flag", reason, **mark)
    record(project, [flagged], f"flag {region.id}")
    return flagged


def _is_target(snapshot: Snapshot, path: str) -> bool:
    """The other commands take an id or `PATH:LINE` first, so people give `flag` one too."""
    is_id = re.fullmatch("[0-9a-f]{4,}", path) and snapshot.ask(lambda catalog: catalog.ids(path))
    return bool(is_id or names_a_line(path)) and not snapshot.files.exists_in_work_tree(path)
