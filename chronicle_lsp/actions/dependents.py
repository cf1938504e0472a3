"""What depends on a piece of code, or on an annotation."""

from collections import deque
from collections.abc import Collection
from typing import NamedTuple

from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Related, Site
from chronicle_lsp.model.claim import Dependency
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json, Lines, clean_path, name_parts, names_match


class Code(NamedTuple):
    """What is depended on."""

    paths: Collection[str]
    """Its file, under today's name first and then under earlier ones."""
    names: Collection[str] = ()
    lines: Lines | None = None
    includes_symbols: bool = True
    """For a whole file: whether depending on one of its symbols is depending on it."""


class Dependent(NamedTuple):
    region: Region
    link: str
    """`semantic_dependency` or `related_annotation`."""
    nature: str
    via: Region | None = None
    """The annotation that it depends on."""
    depth: int = 1

    def link_json(self) -> Json:
        via = self.via and self.via.id
        return {"link": self.link, "nature": self.nature, "via": via, "depth": self.depth}

    def to_json(self) -> Json:
        return self.region.to_json() | self.link_json()


def code_of(region: Region) -> Code:
    paths = dict.fromkeys(filter(None, (region.file, region.site.file)))
    names = filter(None, (region.placement.symbol, region.site.code_symbol))
    return Code(list(paths), list(names), region.lines, includes_symbols=False)


def depending_on_code(snapshot: Snapshot, code: Code) -> list[Dependent]:
    last_names = [part for name in code.names for part in name_parts(name)[-1:]]
    return [
        Dependent(region, "semantic_dependency", link.nature)
        for region in _linking_to(snapshot, [*code.paths, *last_names])
        for link in [
            it
            for it in region.view.claim.semantic_dependencies
            if _leads_to(snapshot, region, it, code)
        ][:1]
    ]


def depending_on(snapshot: Snapshot, target: Region) -> list[Dependent]:
    commits = [
        it.commit
        for found in snapshot.ask(lambda catalog: catalog.annotations([target.id]))
        for it in found.entries
        if it.commit
    ]
    related = [
        Dependent(region, "related_annotation", link.relationship)
        for region in _linking_to(snapshot, [target.id, *(commit[:7] for commit in commits)])
        for link in region.entry.related
        if _refers_to(link, target, commits)
    ]
    found = [*depending_on_code(snapshot, code_of(target)), *related]
    return [it._replace(via=target) for it in found if it.region.id != target.id]


def cascade_from(
    snapshot: Snapshot, start: Region, most_depth: int | None = None
) -> list[Dependent]:
    """Everything that depends on `start`, directly or not, nearest first and each once."""
    reached: dict[str, Dependent] = {}
    waiting = deque([(start, 1)])
    while waiting:
        region, depth = waiting.popleft()
        if most_depth is not None and depth > most_depth:
            break
        for dependent in depending_on(snapshot, region):
            if dependent.region.id != start.id and dependent.region.id not in reached:
                reached[dependent.region.id] = dependent._replace(depth=depth)
                waiting.append((dependent.region, depth + 1))
    return list(reached.values())


def _linking_to(snapshot: Snapshot, targets: Collection[str]) -> list[Region]:
    ids = snapshot.ask(lambda catalog: catalog.ids_linking_to(targets))
    regions = snapshot.regions(ids) if ids else []
    return [it for it in regions if not it.withdrawn and it.state is not State.GONE]


def _refers_to(link: Related, target: Region, commits: list[str]) -> bool:
    if link.id:
        return link.id == target.id
    on_its_commit = bool(link.commit) and any(it.startswith(link.commit) for it in commits)
    return on_its_commit and target.is_named(link.anchor)


def _leads_to(snapshot: Snapshot, region: Region, link: Dependency, code: Code) -> bool:
    path = clean_path(link.file)
    if path not in code.paths:
        return _moved_to(snapshot, region, Site(path, symbol=link.anchor), code)
    whole_file = not code.names and not code.lines
    if not link.anchor or (whole_file and code.includes_symbols):
        return True
    source = snapshot.source(next(iter(code.paths)))
    symbols = source.outline.named(link.anchor) if source else []
    if symbols and code.lines:
        return any(code.lines.shared(symbol.lines) for symbol in symbols)
    # An anchor that is no symbol, such as a module's name, stands for the file.
    return any(names_match(link.anchor, name) for name in code.names) or (
        whole_file and not symbols
    )


def _moved_to(snapshot: Snapshot, region: Region, named: Site, code: Code) -> bool:
    """Whether the symbol that a dependency names has since moved to this code."""
    from chronicle_lsp.placement.trail import TextTrail  # Late: most reads never get here.

    commit = region.entry.commit
    source = snapshot.files.at(commit, named.file) if commit else None
    trail = TextTrail.at_site(source, named) if source else None
    match = snapshot.placer.find(trail, commit) if trail and trail.lines else None
    if not match or not match.lines or match.source.path not in code.paths:
        return False
    owner = match.source.outline.around(match.lines)
    return owner is not None and any(names_match(owner.qualified_name, it) for it in code.names)
