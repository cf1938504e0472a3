"""The annotations on the code that a change touches, and on what depends on that code."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from chronicle_lsp.actions.dependents import Code, Dependent, depending_on, depending_on_code
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.read_result import Found
from chronicle_lsp.actions.scope import exists, regions_at
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.diff import diff_lines
from chronicle_lsp.git.history import merge_base
from chronicle_lsp.git.worktree import edited_paths, is_left_out, untracked_paths
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Lines, is_within
from chronicle_lsp.source.text import Source


class Side(NamedTuple):
    """A file before or after the change."""

    source: Source | None
    changed: list[Lines]

    def touches(self, lines: Lines | None) -> bool:
        return lines is None or any(map(lines.shared, self.changed))

    def symbols(self) -> list[str]:
        symbols = self.source.outline.symbols if self.source else []
        return [it.qualified_name for it in symbols if self.touches(it.lines)]


class Edit(NamedTuple):
    before: Side
    after: Side


def split_range(typed: str) -> tuple[str, str | None]:
    """`main...topic` is the change from `main` to `topic`; `main` alone ends at the work tree."""
    start, *end = re.split(r"\.\.\.?", typed, maxsplit=1)
    return start or "HEAD", (end[0] or "HEAD") if end else None


def touched_by_change(
    project: Project, now: Snapshot, since: str, within: Sequence[str]
) -> list[Found]:
    base = _base(now, since)
    edits = {
        path: edit
        for path in _changed_paths(now, base)
        if any(is_within(path, it) for it in within) and (edit := _edit(now, base, path))
    }
    here = [it for it in regions_at(now, edits) if _is_touched(it, edits)]
    seen = {it.id for it in here}
    # Lines that were only deleted leave no trace on this side, so ask the other side too.
    others = _ids_touched_before(project, base, edits) - seen
    touched = [*here, *(it for it in now.regions(others) if not it.withdrawn)]
    found = [Found(it, "touched" if it.file else "deleted") for it in touched]
    seen |= others
    for path, edit in edits.items():
        for dependent in _dependents(now, path, edit, touched):
            if dependent.region.shown and dependent.region.id not in seen:
                seen.add(dependent.region.id)
                found.append(Found(dependent.region, "dependent", path))
    return found


def _base(now: Snapshot, since: str) -> str | None:
    """Where the branches parted, so that what others did since is not taken for this change."""
    if not now.commit and since == "HEAD":
        return None
    if not now.repository.resolve(since)[0] and exists(now, since):
        raise ChronicleError(f"'{since}' is a path, not a revision. Put paths before --diff.")
    base = merge_base(now.repository, now.repository.require_commit(since), now.commit)
    if not base:
        raise ChronicleError(
            f"'{since}' shares no history with this branch. In a shallow clone, fetch more of it."
        )
    return base


def _changed_paths(now: Snapshot, base: str | None) -> list[str]:
    repository = now.repository
    if not now.with_work_tree:
        return sorted(change.path for change in repository.objects.changes(base, now.commit))
    tracked = (
        edited_paths(repository, base) if base else repository.output("ls-files", "-z").split("\0")
    )
    return sorted({*tracked, *untracked_paths(repository)} - {""})


def _edit(now: Snapshot, base: str | None, path: str) -> Edit | None:
    old, new = now.files.at(base, path) if base else None, now.source(path)
    if old and not new and now.with_work_tree and is_left_out(now.repository, path):
        return None
    hunks = diff_lines(old.lines if old else [], new.lines if new else [])
    if not hunks:
        return None
    return Edit(
        Side(old, _as_lines(it.old for it in hunks)), Side(new, _as_lines(it.new for it in hunks))
    )


def _as_lines(spans: Iterable[range]) -> list[Lines]:
    return [Lines(span.start + 1, span.stop) for span in spans if span]


def _is_touched(region: Region, edits: dict[str, Edit]) -> bool:
    edit = edits.get(region.file or "")
    return edit is None or edit.after.touches(region.lines)  # With no edit, it is on a folder.


def _ids_touched_before(project: Project, base: str | None, edits: dict[str, Edit]) -> set[str]:
    shrunk = {path: edit.before for path, edit in edits.items() if edit.before.changed}
    if not shrunk:
        return set()
    before = project.snapshot(base)
    return {
        region.id
        for path, side in shrunk.items()
        for region in before.regions_on(path)
        if region.file == path and side.touches(region.lines)
    }


def _dependents(now: Snapshot, path: str, edit: Edit, touched: list[Region]) -> Iterator[Dependent]:
    own = [it for it in touched if (it.file or it.site.file) == path]
    # A dependency names the file and the symbol as they were called when it was written.
    paths = [path, *{it.site.file for it in own}]
    names = [*edit.before.symbols(), *edit.after.symbols()]
    names += [it.site.code_symbol or "" for it in own if it.placement.symbol in names]
    yield from depending_on_code(now, Code(paths, includes_symbols=False))
    if names:
        yield from depending_on_code(now, Code(paths, set(names)))
    for region in own:
        yield from (it for it in depending_on(now, region) if it.link == "related_annotation")
