"""Taking a view to another commit without placing everything again."""

from collections import defaultdict
from collections.abc import Iterable

from chronicle_lsp.git.history import commits_between
from chronicle_lsp.git.objects import Change
from chronicle_lsp.index.database import EACH, each
from chronicle_lsp.index.placements import PlacementCache, ViewMoved
from chronicle_lsp.model.placement import Placement, State
from chronicle_lsp.model.values import folders_of
from chronicle_lsp.placement.carry import Edit
from chronicle_lsp.source.files import Files

MOST_FILES_DIFFED = 200
"""Past this, doubting every placement in the changed files is quicker than looking at each."""


def advance(cache: PlacementCache, files: Files) -> None:
    database = cache.database
    with database.writing():
        old = cache.stored_commit()
        if old is None:
            raise ViewMoved
        if old == cache.commit:
            return
        database.rows('UPDATE views SET "commit" = ? WHERE view = ?', cache.commit, cache.view)
        if not files.repository.objects.commit(old):
            cache.unplace(database.column("SELECT key FROM origins"), None)
            return
        changes = files.repository.objects.changes(old, cache.commit)
        kept, doubted = _compare(cache, files, changes)
        cache.put(kept)
        cache.unplace(doubted, old)
        crossed = commits_between(files.repository, old, cache.commit)
        cache.unplace(_keys(cache, '"commit"', crossed), None)


def _compare(
    cache: PlacementCache, files: Files, changes: list[Change]
) -> tuple[dict[int, Placement], set[int]]:
    """The placements that only shifted, and the keys of those that must be placed again."""
    paths = [change.path for change in changes]
    by_file: dict[str | None, dict[int, Placement]] = defaultdict(dict)
    for key, placement in cache.in_files(paths).items():
        by_file[placement.file][key] = placement
    came_or_went = [it.path for it in changes if not (it.old_blob and it.new_blob)]
    folders = {folder for path in came_or_went for folder in folders_of(path)}
    doubted = {*_keys(cache, "path", [*came_or_went, *folders]), *_waiting_for(cache, paths)}
    if len(changes) > MOST_FILES_DIFFED:
        doubted |= {key for placements in by_file.values() for key in placements}
        return {}, doubted | _not_current(cache, cache.database.column("SELECT key FROM origins"))

    kept: dict[int, Placement] = {}
    for path, old_blob, new_blob in changes:
        old, new = (files.blob(path, blob) if blob else None for blob in (old_blob, new_blob))
        edit = Edit(old, new) if old and new else None
        for key, placement in by_file[path].items():
            shifted = edit.shifted(placement) if edit else None
            if shifted is None:
                doubted.add(key)
            elif shifted != placement:
                kept[key] = shifted
        if new:  # Code that was gone or changed may be back.
            added = edit.added_hashes if edit else set(new.line_hashes)
            doubted |= _not_current(cache, cache.hinted(added))
            at_home = set(_keys(cache, "path", [path])) - by_file[path].keys()
            doubted |= _not_current(cache, at_home & cache.hinted(added, 0).keys())
    return kept, doubted


def _keys(cache: PlacementCache, column: str, values: Iterable[str]) -> list[int]:
    return cache.database.column(f"SELECT key FROM origins WHERE {column} IN {EACH}", each(values))


def _not_current(cache: PlacementCache, keys: Iterable[int]) -> set[int]:
    query = f"SELECT key FROM placements WHERE key IN {EACH} AND +view = ? AND state != ?"
    return set(cache.database.column(query, each(keys), cache.view, State.CURRENT.value))


def _waiting_for(cache: PlacementCache, paths: list[str]) -> list[int]:
    """Origins from other branches, whose code any change to their file may bring or take away."""
    return cache.database.column(
        f"""SELECT key FROM origins JOIN placements USING (key)
            WHERE origins.path IN {EACH} AND +view = ? AND (state = ? OR adopted)""",
        each(paths),
        cache.view,
        State.ELSEWHERE.value,
    )
