"""The annotations that are now on some files, or on what a change touches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from chronicle_lsp.actions.budget import within_budget
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.read_result import Found, Reading
from chronicle_lsp.actions.remotes import unfetched_warning
from chronicle_lsp.actions.scope import exists, is_folder, regions_at
from chronicle_lsp.actions.targets import on_symbol
from chronicle_lsp.actions.usefulness import is_binding, is_decision, most_useful_first
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Context
from chronicle_lsp.model.claim import require_field
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import ROOT, Lines, name_parts

Only = Literal["contracts", "decisions", "doubted"]
_ONLY: dict[Only, Callable[[Region], bool]] = {
    "contracts": is_binding,
    "decisions": is_decision,
    "doubted": lambda region: region.needs_review,
}


@dataclass(frozen=True)
class Read:
    path: str | None = None
    """A file or a folder. Only a `diff` can do without."""
    anchor: str | None = None
    lines: Lines | None = None
    field: str | None = None
    """Score confidence for this field: removals from the others then cost nothing."""
    at: str | None = None
    more_paths: Sequence[str] = ()
    diff: str | None = None
    """Read what has changed since this revision, or in this range, within the paths."""
    kinds: Sequence[str] = ()
    tags: Sequence[str] = ()
    min_confidence: float = 0
    only: Only | None = None
    loose_anchor: bool = False
    """Keep what is on the whole file too, and ignore an anchor that names nothing."""
    commits: int = 0
    """Add what notes say of this many of the latest commits that changed the paths."""
    compact: bool = False
    budget: int | None = None
    """In tokens."""
    text_only: bool = False
    """The result will be shown as text, so the size of its JSON does not matter."""


def read(project: Project, request: Read) -> Reading:
    """One file's annotations come newest first; any others, most useful first."""
    field = None if request.field is None else require_field(request.field)
    typed = [it for it in (request.path, *request.more_paths) if it is not None]
    paths = list(dict.fromkeys(map(project.path, typed)))
    if request.diff is None and not paths:
        raise ChronicleError("Say what to read: give a file, a folder, or --diff.")
    find = _on_paths if request.diff is None else _on_change
    snapshot, found = find(project, request, paths)
    missing = [it for it in paths if request.diff is None and not exists(snapshot, it)]
    reading = Reading(
        paths,
        [it for it in found if _is_wanted(it.region, request)],
        snapshot.ask(Catalog.problems),
        field,
        request.diff,
        missing,
        _latest_commits(snapshot, paths or [ROOT], request.commits),
        request.compact,
        None if found or snapshot.notes_tip else unfetched_warning(project),
    )
    if request.budget is None:
        return reading
    return within_budget(reading, request.budget, request.text_only)


def with_arguments(project: Project, request: Read, arguments: Sequence[str]) -> Read:
    """Tells `PATH ANCHOR` from `PATH PATH`. A name that could be either is the anchor."""
    if not arguments:
        return request
    path, *others = arguments
    if len(others) == 1 and not request.anchor and _is_anchor(project, request.at, path, others[0]):
        return replace(request, path=path, anchor=others[0])
    return replace(request, path=path, more_paths=others)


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
    known = listing(names, like=anchor)
    raise ChronicleError(f"No region matching '{anchor}' in {path}. Available: {known}.")


def _on_paths(project: Project, request: Read, paths: list[str]) -> tuple[Snapshot, list[Found]]:
    snapshot = project.snapshot(request.at)
    regions = regions_at(snapshot, paths)
    if len(paths) > 1 or is_folder(snapshot, paths[0]):
        _refuse_anchor_and_lines(request)
        return snapshot, most_useful_first(map(Found, regions))
    if request.anchor and not request.loose_anchor:
        regions = require_on_symbol(snapshot, paths[0], request.anchor, regions)
    elif request.anchor:
        own = on_symbol(snapshot, paths[0], request.anchor, regions)
        if own or _has_symbol(snapshot, paths[0], request.anchor):
            regions = [it for it in regions if it.lines is None or it in own]
    if lines := request.lines:
        regions = [it for it in regions if it.lines is None or it.lines.shared(lines)]
    return snapshot, list(map(Found, regions))


def _on_change(project: Project, request: Read, paths: list[str]) -> tuple[Snapshot, list[Found]]:
    from chronicle_lsp.actions.read_diff import split_range, touched_by_change  # It loads pygit2.

    _refuse_anchor_and_lines(request)
    since, until = split_range(request.diff or "HEAD")
    snapshot = project.snapshot(until or request.at)
    return snapshot, most_useful_first(touched_by_change(project, snapshot, since, paths or [ROOT]))


def _refuse_anchor_and_lines(request: Read) -> None:
    if request.anchor or request.lines:
        raise ChronicleError(
            f"'{request.anchor or request.lines}' was taken as a place within one file. "
            "Give exactly one file with it, and no folder or --diff."
        )


def _is_anchor(project: Project, at: str | None, typed_path: str, word: str) -> bool:
    snapshot, path = project.snapshot(at), project.path(typed_path)
    if word.strip() and exists(snapshot, project.path(word)):
        return _has_symbol(snapshot, path, word)
    return "/" not in word or any(it.is_named(word) for it in snapshot.regions_on(path))


def _has_symbol(snapshot: Snapshot, path: str, anchor: str) -> bool:
    source = snapshot.source(path)
    # The text is asked first, since parsing takes longer than the whole read.
    if not source or not all(part in source.text for part in name_parts(anchor)):
        return False
    return bool(source.outline.named(anchor))


def _is_wanted(region: Region, request: Read) -> bool:
    return (
        _has_any([region.entry.kind], request.kinds)
        and _has_any(region.view.claim.tags, request.tags)
        and region.confidence(request.field) >= request.min_confidence
        and (request.only is None or _ONLY[request.only](region))
    )


def _has_any(labels: Sequence[str], wanted: Sequence[str]) -> bool:
    def spelled(label: str) -> str:
        return label.strip().casefold().replace("-", "_").replace(" ", "_")

    asked = {spelled(it) for typed in wanted for it in (typed, *typed.split(","))}
    return not asked or not asked.isdisjoint(map(spelled, labels))


def _latest_commits(snapshot: Snapshot, paths: list[str], most: int) -> dict[str, Context]:
    if not most or not snapshot.commit:
        return {}
    noted = set(snapshot.ask(Catalog.notes))
    commits = snapshot.repository.output("rev-list", snapshot.commit, "--", *paths).split()
    latest = [it for it in commits if it in noted][:most]
    return snapshot.ask(lambda catalog: {it: catalog.context(it) for it in latest})
