"""What the worker processes do. Arguments and results are plain values."""

import importlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from chronicle_lsp.actions.listing import review_queue
from chronicle_lsp.actions.project import Project
from chronicle_lsp.git.repository import NotARepository
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.lsp.citation_jobs import marks
from chronicle_lsp.lsp.processes import report_progress
from chronicle_lsp.lsp.views import Buffers, FileView, Home, HomeView, Spot, stamp_of
from chronicle_lsp.model.region import Region, innermost_first
from chronicle_lsp.notes.pending import PendingStore


@lru_cache(maxsize=16)
def _project_at(root: Path) -> Project:
    project = Project.open(root)
    project.progress, project.is_attended = report_progress, False
    return project


def _project(home: Home, buffers: Buffers) -> Project:
    project = _project_at(home.root)
    project.files.buffers = {
        file.relative_to(home.root).as_posix(): text
        for file, text in buffers.items()
        if file.is_relative_to(home.root)
    }
    return project


def find_home(file_or_folder: Path) -> Home | None:
    """None outside a work tree, which includes the inside of a git directory."""
    folder = next(it for it in (file_or_folder, *file_or_folder.parents) if it.is_dir())
    try:
        repository = Project.open(folder).repository
    except NotARepository:
        return None
    if not (root := repository.work_tree):
        return None
    return Home(root, repository.data_dir / "drafts", repository.common_dir / "config")


def view_file(home: Home, buffers: Buffers, file: Path) -> FileView:
    project, path = _project(home, buffers), file.relative_to(home.root).as_posix()
    snapshot = project.snapshot(in_a_hurry=True)
    shown = [region for region in snapshot.regions_on(path) if region.shown]
    # Another process can finish the placing only if it shares the index.
    is_complete = not snapshot.database.is_shared or snapshot.is_settled()
    return FileView(home, path, innermost_first(shown), is_complete, marks(project, path))


def view_home(home: Home, buffers: Buffers) -> HomeView:
    project = _project(home, buffers)
    watched = [*project.repository.ref_files(), PendingStore(project.repository).path]
    stamp = stamp_of(watched)
    snapshot = project.snapshot(in_a_hurry=True)
    problems = snapshot.ask(Catalog.problems)
    doubted = [] if snapshot.has_unread_notes else review_queue(project, with_contradicted=False)
    cause_ids = {flag.spawned_from for it in doubted for flag in it.view.open_flags}
    causes = snapshot.regions(filter(None, cause_ids)) if any(cause_ids) else []
    config = project.settings().config
    return HomeView(
        spots(project, doubted),
        {spot.region.id: spot for spot in spots(project, causes) if spot.region.file},
        problems,
        {key.lower(): values[-1] for key, values in config.items() if key.startswith("chronicle.")},
        snapshot.notes_tip or "",
        watched,
        stamp,
        is_complete=not snapshot.has_unread_notes,
    )


def place_written_on(home: Home, paths: list[str]) -> None:
    """Reads every note, too."""
    snapshot = _project(home, {}).snapshot()
    snapshot.committed_regions(snapshot.ask(lambda catalog: catalog.ids_written_on(paths)))


def place_moved_to(home: Home, paths: list[str]) -> None:
    snapshot = _project(home, {}).snapshot()
    for path in paths:
        snapshot.regions_on(path)


def place_everything(home: Home) -> None:
    _project(home, {}).snapshot().settle()


def perform(home: Home, buffers: Buffers, action: str, *arguments: Any) -> Any:
    """`action` is `module.function` in this package. It goes by name so that the server need not
    import it, and with it pydantic and pygit2."""
    module, _, function = action.partition(".")
    found = getattr(importlib.import_module(f"{__package__}.{module}"), function)
    return found(_project(home, buffers), *arguments)


def spots(project: Project, regions: Iterable[Region]) -> list[Spot]:
    found = []
    for region in regions:
        source = project.files.working(region.file) if region.file else None
        start, end = region.lines or (1, 1)
        fits = source and end <= len(source.lines)
        found.append(
            Spot(
                region,
                *((source.lines[start - 1], source.lines[end - 1]) if source and fits else ()),
            )
        )
    return found
