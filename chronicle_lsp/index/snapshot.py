"""The annotations as they stand on one commit, or on the work tree above it.

Heavier modules are imported where they are needed: a read that the cache can answer loads
neither pygit2, pydantic nor tree-sitter, each of which takes longer than the read.
"""

import posixpath
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.index.catching_up import catch_up
from chronicle_lsp.index.database import Database
from chronicle_lsp.index.placements import PlacementCache, ViewMoved
from chronicle_lsp.index.progress import Progress
from chronicle_lsp.model.annotation import Annotation, Origin
from chronicle_lsp.model.placement import Placement, State
from chronicle_lsp.model.region import Region, Scoring, newest_first, regions_of
from chronicle_lsp.model.values import content_id, folders_of, seconds
from chronicle_lsp.source.files import Files
from chronicle_lsp.source.text import Source

if TYPE_CHECKING:
    from chronicle_lsp.index.work_tree import WorkTree
    from chronicle_lsp.placement.placer import Placer

FEW_ENOUGH_TO_PLACE_ALL = 150
PLACED_IN_A_HURRY = 40
ATTEMPTS = 4

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _recovering(
    method: "Callable[Concatenate[Snapshot, _Arguments], _Result]",
) -> "Callable[Concatenate[Snapshot, _Arguments], _Result]":
    """The index is only a cache, so its failures are answered by rebuilding it."""

    @wraps(method)
    def attempt(
        snapshot: "Snapshot", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        for _ in range(ATTEMPTS):
            try:
                snapshot.refresh()
                return method(snapshot, *args, **kwargs)
            except ViewMoved:
                snapshot.forget(view_name=snapshot.commit)
            except sqlite3.Error as error:
                snapshot.database.recover(error)
                snapshot.forget()
        snapshot.refresh()
        return method(snapshot, *args, **kwargs)

    return attempt


class Snapshot:
    def __init__(
        self,
        database: Database,
        files: Files,
        commit: str | None,
        notes_tip: str | None,
        scoring: Scoring,
        progress: Progress,
        with_work_tree: bool,
        in_a_hurry: bool,
    ) -> None:
        """One `in_a_hurry` leaves long work to another process, and may not be `is_settled`."""
        self.database, self.files, self.repository = database, files, files.repository
        self.commit = commit or ""
        """Empty before the first commit."""
        self.notes_tip = notes_tip
        self.with_work_tree = with_work_tree
        self._scoring, self._progress = scoring, progress
        self._view_name = (
            content_id(str(self.repository.git_dir)) if with_work_tree else self.commit
        )
        self._catalog = Catalog(database)
        self._is_fresh = False
        self._in_a_hurry = in_a_hurry
        self.has_unread_notes = False

    @property
    def _hurries(self) -> bool:
        """Another process can finish the work only if it shares the index."""
        return self._in_a_hurry and self.database.is_shared

    def indexed_tip(self) -> str | None:
        """The notes commit that the index last saw, before any refresh."""
        try:
            return self._catalog.meta("tip")
        except sqlite3.Error:
            return None

    def refresh(self) -> None:
        if not self._is_fresh:
            self.has_unread_notes = not catch_up(
                self._catalog, self.repository, self.notes_tip, self._progress, self._hurries
            )
            self._is_fresh = True

    def forget(self, view_name: str | None = None) -> None:
        self._is_fresh = False
        self._view_name = view_name or self._view_name
        vars(self).pop("_cache", None)

    @_recovering
    def ask(self, question: Callable[[Catalog], _Result]) -> _Result:
        return question(self._catalog)

    def source(self, path: str) -> Source | None:
        return self.files.working(path) if self.with_work_tree else self.files.at(self.commit, path)

    @_recovering
    def regions(self, ids: Iterable[str]) -> list[Region]:
        """In every state, newest first."""
        return self._regions(self._catalog.annotations(ids), self._work_tree())

    @_recovering
    def committed_regions(self, ids: Iterable[str]) -> list[Region]:
        """As if the work tree were clean."""
        return self._regions(self._catalog.annotations(ids), None)

    def all_regions(self) -> list[Region]:
        return self.regions(self.ask(Catalog.ids))

    @_recovering
    def regions_on(self, path: str) -> list[Region]:
        """What is on a file and on the folders above it, withdrawn or not, newest first."""
        if self.has_unread_notes:
            from chronicle_lsp.index.indexing import read_unread_about

            read_unread_about(self.database, self.repository, path)
        if not self.database.value("SELECT 1 FROM origins LIMIT 1"):
            return []
        places = [path, *folders_of(path)]
        source = self.source(path)
        is_far_behind = not self._place_if_few_wait()
        if is_far_behind and source and not self._hurries:
            self._place(self._catalog.annotations(self._unplaced_ids_hinted_by(source)))
        ids = self._ids_in(places)
        work_tree = None
        if self.with_work_tree and not self._is_as_committed(path, source):
            work_tree = self._work_tree(focus=path)
            if work_tree:
                ids |= {*work_tree.hinted.values(), *self._ids_in(list(work_tree.donors()))}
                ids |= set(self._catalog.pending_ids())
        annotations = self._catalog.annotations(ids)
        if is_far_behind and self._hurries:
            annotations = self._quick_to_place(annotations)
        regions = self._regions(annotations, work_tree)
        return [it for it in regions if it.file == path or (source and it.file in places)]

    @_recovering
    def regions_within(self, paths: Sequence[str]) -> list[Region]:
        """At least those in or under these files and folders, and on the folders above them."""
        self.settle()
        ids = self._ids_in([*paths, *(folder for path in paths for folder in folders_of(path))])
        for path in paths:
            ids |= {*self._catalog.ids_written_under(path), *self._cache.ids_under(path)}
        if work_tree := self._work_tree():
            ids |= {*work_tree.hinted.values(), *self._ids_in(list(work_tree.edited))}
            ids |= set(self._catalog.pending_ids())
        return self._regions(self._catalog.annotations(ids), work_tree)

    @_recovering
    def settle(self) -> None:
        """Places every origin, so that later questions are only look-ups."""
        self._place(self._catalog.annotations(self._cache.unplaced_ids()))

    @_recovering
    def contradicted_ids(self) -> list[str]:
        self.settle()
        return self._cache.ids_in_state(State.CONTRADICTED)

    @_recovering
    def is_settled(self) -> bool:
        return not (self.has_unread_notes or self._cache.unplaced_ids(1))

    @cached_property
    def placer(self) -> "Placer":
        from chronicle_lsp.placement.placer import Placer

        return Placer(self.files, self.commit)

    @cached_property
    def _cache(self) -> PlacementCache:
        cache = PlacementCache(self.database, self._view_name, self.commit)
        if cache.stored_commit() != self.commit:
            from chronicle_lsp.index.advancing import advance

            advance(cache, self.files)
        return cache

    def _work_tree(self, focus: str | None = None) -> "WorkTree | None":
        if not self.with_work_tree:
            return None
        from chronicle_lsp.index.work_tree import WorkTree

        return WorkTree(self.files, self._cache, focus)

    def _is_as_committed(self, path: str, source: Source | None) -> bool:
        committed = self.repository.blob_id(self.commit, path) if self.commit else None
        return committed == (source and source.blob_id)

    def _ids_in(self, paths: Sequence[str]) -> set[str]:
        return {*self._catalog.ids_written_on(paths), *self._cache.ids_in_files(paths)}

    def _place_if_few_wait(self) -> bool:
        waiting = self._cache.unplaced_ids(FEW_ENOUGH_TO_PLACE_ALL + 1)
        if self.has_unread_notes or len(waiting) > FEW_ENOUGH_TO_PLACE_ALL:
            return False
        self._place(self._catalog.annotations(waiting))
        return True

    def _quick_to_place(self, annotations: list[Annotation]) -> list[Annotation]:
        """Those that are placed, once the newest few have been looked for in their own file."""
        from chronicle_lsp.index.settling import settle_at_home

        keys = (one.key for it in annotations for one in it.origins if one.entry.commit)
        unplaced = set(self._cache.unplaced_among(keys))
        slow = [it for it in annotations if any(one.key in unplaced for one in it.origins)]
        slow.sort(key=lambda it: seconds(it.entries[0].timestamp), reverse=True)
        newest = [
            one for it in slow[:PLACED_IN_A_HURRY] for one in it.origins if one.key in unplaced
        ]
        unplaced -= settle_at_home(self._cache, self.placer, newest)
        return [it for it in annotations if unplaced.isdisjoint(one.key for one in it.origins)]

    def _unplaced_ids_hinted_by(self, source: Source) -> list[str]:
        clueless = self.database.column("SELECT id FROM origins WHERE NOT has_clues")
        if clueless:
            from chronicle_lsp.index.settling import gather_clues

            origins = [one for it in self._catalog.annotations(clueless) for one in it.origins]
            gather_clues(self._cache, self.placer, origins, self._progress)
        hinted = self._cache.hinted({*source.line_hashes, posixpath.basename(source.path)})
        return [hinted[key] for key in self._cache.unplaced_among(hinted)]

    def _place(self, annotations: Sequence[Annotation]) -> dict[int, Placement]:
        origins: list[Origin] = [origin for it in annotations for origin in it.origins]
        placements = self._cache.get(origin.key for origin in origins)
        if missing := [origin for origin in origins if origin.key not in placements]:
            from chronicle_lsp.index.settling import settle

            placements |= settle(self._cache, self.placer, missing, self._progress)
        return placements

    def _regions(
        self, annotations: Sequence[Annotation], work_tree: "WorkTree | None"
    ) -> list[Region]:
        placements = self._place(annotations)
        if work_tree:
            origins = (origin for it in annotations for origin in it.origins)
            placements = work_tree.placements((it, placements[it.key]) for it in origins)
        return newest_first(
            region for it in annotations for region in regions_of(it, placements, self._scoring)
        )
