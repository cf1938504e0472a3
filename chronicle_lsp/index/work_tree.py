"""From placements on HEAD to placements on the files as they are now, saved or not."""

from collections.abc import Iterable
from functools import cached_property, lru_cache, partial

from chronicle_lsp.git.worktree import edited_paths, is_left_out, untracked_paths
from chronicle_lsp.index.placements import PlacementCache
from chronicle_lsp.model.annotation import Origin
from chronicle_lsp.model.placement import GONE, Placement, State
from chronicle_lsp.placement.arrival import is_step_from
from chronicle_lsp.placement.by_lines import Match
from chronicle_lsp.placement.carry import Edit
from chronicle_lsp.placement.following import SURE
from chronicle_lsp.placement.moves import Past, Search
from chronicle_lsp.placement.placer import background_of, placement_of, trail_of
from chronicle_lsp.placement.pool import Pool
from chronicle_lsp.placement.trail import TextTrail, Trail
from chronicle_lsp.source.files import Files

_edit = lru_cache(maxsize=4)(Edit)


class WorkTree:
    """With a `focus`, it is right about that file and does no work for the others."""

    def __init__(self, files: Files, cache: PlacementCache, focus: str | None = None) -> None:
        self._files, self._cache, self._focus = files, cache, focus
        self._head = cache.commit
        # Asked for once for each annotation, file by file.
        self._committed = lru_cache(maxsize=4)(partial(files.at, self._head))
        self._working = lru_cache(maxsize=4)(files.working)

    @cached_property
    def _focus_is_committed(self) -> bool:
        return self._focus is not None and self._committed(self._focus) is not None

    @cached_property
    def edited(self) -> set[str]:
        """Tracked files that may differ from HEAD."""
        on_disk = edited_paths(self._files.repository, self._head) if self._head else []
        return {*on_disk, *self._files.buffers}

    @cached_property
    def _destinations(self) -> set[str]:
        """Where code may have gone."""
        if self._focus and self._focus_is_committed:
            return {self._focus}
        return {*self.edited, *untracked_paths(self._files.repository), self._focus or ""} - {""}

    @cached_property
    def _pool(self) -> Pool:
        pool = Pool(self._files.working)
        pool.add(self._destinations)
        return pool

    def donors(self) -> set[str]:
        """The files whose code a new file may have taken."""
        return set() if self._focus_is_committed else self.edited

    @cached_property
    def hinted(self) -> dict[int, str]:
        """Origins whose lines have been added somewhere, with their annotations' ids."""
        added: set[str] = set()
        for path in [self._focus] if self._focus else self.edited:
            old, new = self._committed(path), self._working(path)
            if new:
                added |= _edit(old, new).added_hashes if old else set(new.line_hashes)
        return self._cache.hinted(added, 0.5) if added else {}

    def placements(self, committed: Iterable[tuple[Origin, Placement]]) -> dict[int, Placement]:
        in_file_order = sorted(committed, key=lambda it: it[1].file or it[0].site.file)
        return {origin.key: self._now(origin, placement) for origin, placement in in_file_order}

    def _now(self, origin: Origin, placement: Placement) -> Placement:
        path = placement.file
        if path is None:
            return self._arrived(origin, placement) or placement
        if path != self._focus and (self._focus and self._focus_is_committed):
            if origin.key not in self.hinted:
                return placement
        elif path != self._focus and path not in self.edited:
            return placement
        old, new = self._committed(path), self._working(path)
        if old is None:  # A folder, or a file that is not read as source.
            return placement
        if new is None and is_left_out(self._files.repository, path):
            return placement
        edit = _edit(old, new or old)
        if new and (carried := edit.carried(placement)):
            return carried
        if path == self._focus and self._focus_is_committed:
            return GONE
        moved = self._search(TextTrail(old, placement.lines), file_is_gone=new is None)
        return edit.rejudged(placement, moved) if moved else GONE

    def _search(self, trail: Trail, file_is_gone: bool) -> Match | None:
        def deleted() -> list[str]:
            return [path for path in self.edited if not self._files.exists_in_work_tree(path)]

        past = Past(self._committed, lambda _: True, deleted)
        return Search(trail, self._pool, past).find(file_is_gone)

    def _arrived(self, origin: Origin, placement: Placement) -> Placement | None:
        """Code that HEAD lacks may be in the work tree: new, restored, or being merged."""
        is_pending, home = origin.entry.commit is None, origin.site.file
        awaited = placement.state is State.ELSEWHERE and (
            home == self._focus or (not self._focus and home in self._destinations)
        )
        if not (is_pending or awaited or origin.key in self.hinted):
            return None
        trail = trail_of(self._files, origin)
        if trail is None:
            return None
        target = self._working(home)
        match = trail.follow(target) if target else None
        if match is None and (moved := self._search(trail, file_is_gone=target is None)):
            match = moved if moved.likeness >= SURE else None
        if match is None:
            return None
        if placement.state is State.ELSEWHERE:
            background = background_of(self._files, origin, trail)
            before = self._committed(home) or self._committed(match.source.path)
            if not is_step_from(before, trail, background, match):
                return None
        return placement_of(origin, trail, match)
