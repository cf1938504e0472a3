"""From what a user typed to the annotation that they meant."""

import re
from collections.abc import Sequence

from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Lines, name_parts

_PATH_AND_LINE = re.compile(r"(.+?):(\d+(?:[-–:]\d+)?)")


def names_a_line(typed: str) -> bool:
    return _PATH_AND_LINE.fullmatch(typed) is not None


def find_target(
    project: Project, snapshot: Snapshot, target: str, only_one: bool = False
) -> Region:
    """A target is an id, a unique prefix of one, or `PATH:LINE`.

    A line means its innermost annotation and, unless `only_one`, the newest of equals.
    """
    if not (place := _PATH_AND_LINE.fullmatch(target)):
        return find_by_id(snapshot, target)
    path = project.path(place[1])
    regions = [it for it in snapshot.regions_on(path) if it.shown]
    innermost = _innermost(regions, Lines.parse(place[2]))
    if not innermost:
        raise ChronicleError(f"No annotation on {target}. In {path}: {choices(regions)}.")
    if only_one and len(innermost) > 1:
        raise ChronicleError(
            f"Several annotations are on {target}. Use an id: {choices(innermost)}."
        )
    return innermost[0]


def find_by_id(snapshot: Snapshot, prefix: str) -> Region:
    prefix = prefix.strip().lower()
    ids = snapshot.ask(lambda catalog: catalog.ids(prefix)) if prefix else []
    if not ids:
        known = listing(snapshot.ask(lambda catalog: catalog.ids()))
        raise ChronicleError(
            f"No annotation has the id '{prefix}'. Give an id or PATH:LINE; "
            f"`git chronicle list` shows both. Known ids: {known}."
        )
    if len(ids) > 1:
        raise ChronicleError(f"Several ids start with '{prefix}': {listing(ids)}. Type more of it.")
    return snapshot.regions(ids)[0]


def find_on_file(snapshot: Snapshot, path: str, anchor: str | None, lines: Lines | None) -> Region:
    """The newest annotation on a symbol, on some lines, or on a file, even a deleted one."""
    here = [it for it in snapshot.regions_on(path) if it.shown]
    written_here = snapshot.regions(snapshot.ask(lambda catalog: catalog.ids_written_on([path])))
    former = [it for it in written_here if not it.withdrawn and it.file != path]
    own = [it for it in here if it.file == path]
    if not here and not former:
        raise ChronicleError(
            f"No annotation found for '{path}'. `git chronicle list` shows the annotated files."
        )
    if anchor:
        found = on_symbol(snapshot, path, anchor, own) or [
            it for it in former if it.is_named(anchor)
        ]
        found = [it for it in found if it.is_named(anchor)] or found
        found = _innermost(found, lines) if lines else found
    elif lines:
        found = _innermost(own, lines)
    else:
        found = [it for it in own if it.lines is None] or own or former or here
    if not found:
        raise ChronicleError(
            f"No region matching '{anchor or lines}' found in the annotations on {path}. "
            f"Available regions: {choices([*own, *former])}. Use one of these, --lines or --id, "
            "or name the commit with `git chronicle correct`."
        )
    return found[0]


def on_symbol(
    snapshot: Snapshot, path: str, anchor: str, regions: Sequence[Region]
) -> list[Region]:
    """The regions that bear the name, or else those inside the symbol of that name."""
    named = unambiguous([it for it in regions if it.is_named(anchor)], anchor)
    source = snapshot.source(path)
    spans = [it.lines for it in source.outline.named(anchor)] if source and not named else []
    members = [
        it
        for it in regions
        if named and (it.placement.symbol or "").startswith(f"{named[0].placement.symbol}.")
    ]
    inside = [it for it in regions if it.lines and any(map(it.lines.shared, spans))]
    return [it for it in regions if it in named or it in members or it in inside]


def unambiguous(named: Sequence[Region], anchor: str) -> list[Region]:
    """`connect` stands for `Client.connect` only when it fits nothing else."""
    exact = [
        it
        for it in named
        if name_parts(anchor) in (name_parts(it.name), name_parts(it.site.symbol or ""))
    ]
    named = exact or named
    names = {it.name for it in named if it.placement.symbol or it.site.symbol}
    longest = max(map(name_parts, names), key=len, default=())
    if not exact and any(longest[-len(parts) :] != parts for parts in map(name_parts, names)):
        raise ChronicleError(f"'{anchor}' could be {listing(sorted(names))}. Use the full name.")
    return list(named)


def choices(regions: Sequence[Region]) -> str:
    return listing(
        f"{it.name} ({it.id}{f', lines {it.lines}' if it.lines else ''})" for it in regions
    )


def _innermost(regions: Sequence[Region], lines: Lines) -> list[Region]:
    ranged = [(it.lines, it) for it in regions if it.lines and it.lines.shared(lines)]
    if not ranged:
        return [it for it in regions if it.lines is None and lines.start == 1]
    closest = min((-span.shared(lines), span.size) for span, _ in ranged)
    return [it for span, it in ranged if (-span.shared(lines), span.size) == closest]
