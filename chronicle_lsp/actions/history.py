"""How annotations came to say what they say, and what depends on a piece of code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.dependents import Code, Dependent, depending_on_code
from chronicle_lsp.actions.listing import contexts_json
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.read import require_on_symbol
from chronicle_lsp.actions.scope import exists
from chronicle_lsp.actions.targets import find_target, names_a_line, on_symbol
from chronicle_lsp.git.history import commits_touching
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Context
from chronicle_lsp.model.region import Region, newest_first
from chronicle_lsp.model.values import Json


@dataclass(frozen=True)
class History:
    target: str
    """An id, `PATH:LINE` or a path."""
    anchor: str | None = None
    limit: int | None = None


@dataclass(frozen=True)
class Deps:
    path: str
    anchor: str | None = None
    limit: int | None = None


class Chain(NamedTuple):
    regions: list[Region]
    """In every state, retracted ones too. Each holds its corrections, oldest first."""
    commits: dict[str, Context]
    missing: Sequence[str] = ()

    def to_json(self) -> Json:
        regions = [region.to_json() for region in self.regions]
        corrections = [
            it | {"target_id": shown["id"]} for shown in regions for it in shown["corrections"]
        ]
        return {
            "regions": regions,
            "corrections": corrections,
            "commits": contexts_json(self.commits),
            **_missing_json(self.missing),
        }


class Dependents(NamedTuple):
    file: str
    anchor: str | None
    dependents: list[Dependent]
    missing: Sequence[str] = ()

    def to_json(self) -> Json:
        regions = [dependent.to_json() for dependent in self.dependents]
        return {
            "file": self.file,
            "anchor": self.anchor,
            "regions": regions,
            **_missing_json(self.missing),
        }


def _missing_json(paths: Sequence[str]) -> Json:
    return {"missing": list(paths)} if paths else {}


def history(project: Project, request: History) -> Chain:
    snapshot, target = project.snapshot(), request.target
    is_id = re.fullmatch("[0-9a-f]+", target) and not (project.folder / target).exists()
    commits: list[str] = []
    missing: list[str] = []
    if is_id or names_a_line(target):
        regions = [find_target(project, snapshot, target)]
    else:
        path = project.path(target)
        regions = _ever_on(snapshot, path)
        if request.anchor:
            regions = require_on_symbol(snapshot, path, request.anchor, regions)
        elif snapshot.commit:
            commits = commits_touching(snapshot.repository, snapshot.commit, path)
        missing = [] if regions or commits or exists(snapshot, path) else [path]
    regions = regions[: request.limit]
    commits = [*(it.entry.commit for it in regions if it.entry.commit), *commits]
    contexts = snapshot.ask(lambda catalog: {it: catalog.context(it) for it in commits})
    said = [(commit, context) for commit, context in contexts.items() if any(context)]
    return Chain(regions, dict(said[: request.limit]), missing)


def deps(project: Project, request: Deps) -> Dependents:
    snapshot, path = project.snapshot(), project.path(request.path)
    regions = [it for it in _ever_on(snapshot, path) if path in (it.file, it.site.file)]
    code = Code([path, *{it.site.file for it in regions if it.file == path}])
    if anchor := request.anchor:
        source = snapshot.source(path)
        symbols = source.outline.named(anchor) if source else []
        former = [
            it.site.symbol or anchor
            for it in on_symbol(snapshot, path, anchor, regions)
            if it.is_named(anchor)
        ]
        code = code._replace(
            names=[anchor, *former], lines=symbols[0].lines if len(symbols) == 1 else None
        )
    found = depending_on_code(snapshot, code)
    if request.anchor and not found:
        require_on_symbol(snapshot, path, request.anchor, regions)
    missing = [] if found or regions or exists(snapshot, path) else [path]
    return Dependents(path, request.anchor, found[: request.limit], missing)


def _ever_on(snapshot: Snapshot, path: str) -> list[Region]:
    here = snapshot.regions_on(path)
    ids = set(snapshot.ask(lambda catalog: catalog.ids_written_on([path]))) - {it.id for it in here}
    return newest_first([*here, *(snapshot.regions(ids) if ids else [])])
