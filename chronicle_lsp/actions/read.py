"""The annotations that are now on some files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.targets import on_symbol
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Problem
from chronicle_lsp.model.claim import require_field
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json, Lines


@dataclass(frozen=True)
class Read:
    path: str
    anchor: str | None = None
    lines: Lines | None = None
    field: str | None = None
    """Score confidence for this field: removals from the others then cost nothing."""
    at: str | None = None


class Reading(NamedTuple):
    file: str
    regions: list[Region]
    problems: list[Problem]
    field: str | None = None

    def to_json(self) -> Json:
        found = {"file": self.file, "regions": [it.to_json(self.field) for it in self.regions]}
        return found | (
            {"problems": [it._asdict() for it in self.problems]} if self.problems else {}
        )


def read(project: Project, request: Read) -> Reading:
    field = None if request.field is None else require_field(request.field)
    snapshot, path = project.snapshot(request.at), project.path(request.path)
    regions = [region for region in snapshot.regions_on(path) if region.shown]
    if request.anchor:
        regions = require_on_symbol(snapshot, path, request.anchor, regions)
    if lines := request.lines:
        regions = [it for it in regions if it.lines is None or it.lines.shared(lines)]
    return Reading(path, regions, snapshot.ask(Catalog.problems), field)


def require_on_symbol(
    snapshot: Snapshot, path: str, anchor: str, regions: Sequence[Region]
) -> list[Region]:
    """A symbol may have no annotations, but an anchor that names nothing is a mistake."""
    if found := on_symbol(snapshot, path, anchor, regions):
        return found
    source = snapshot.source(path)
    if source and source.outline.named(anchor):
        return []
    names = [it.name for it in regions if it.lines]
    names += [symbol.qualified_name for symbol in source.outline.symbols] if source else []
    raise ChronicleError(f"No region matching '{anchor}' in {path}. Available: {listing(names)}.")
