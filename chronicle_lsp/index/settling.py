"""Computing the placements that the cache lacks."""

import posixpath
from collections.abc import Iterator, Sequence

from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.index.database import EACH, each
from chronicle_lsp.index.placements import PlacementCache
from chronicle_lsp.index.progress import Progress
from chronicle_lsp.model.annotation import Origin
from chronicle_lsp.model.placement import Placement, State
from chronicle_lsp.placement.placer import LastSeen, Placer, trail_of
from chronicle_lsp.placement.trail import TextTrail, Trail
from chronicle_lsp.source.files import Files

ORIGINS_AT_A_TIME = 200

Clue = tuple[str, int, float]
"""A line's hash, an origin's key, and a weight. A file that scores 1 may hold the code."""


def settle(
    cache: PlacementCache, placer: Placer, origins: Sequence[Origin], progress: Progress
) -> dict[int, Placement]:
    placer.prepare(origins)
    seen = {key: LastSeen(*it) for key, it in cache.last_seen(it.key for it in origins).items()}
    placed: dict[int, Placement] = {}
    for batch in _batches(origins, "Placing annotations", progress):
        clues: list[Clue] = []
        found = {}
        for origin in batch:
            trail = trail_of(placer.files, origin)
            placement = found[origin.key] = placer.place(origin, trail, seen.get(origin.key))
            clues += _clues(origin.key, trail)
            # The code may move on from how it reads today, which its first clues no longer match.
            if placement.file and placement.lines and placement.state is not State.CURRENT:
                if source := placer.files.at(placer.commit, placement.file):
                    clues += _clues(origin.key, TextTrail(source, placement.lines))
        with cache.database.writing():
            cache.put(found)
            _store_clues(cache, batch, clues)
        placed |= found
    return placed


def gather_clues(
    cache: PlacementCache, files: Files, ids: Sequence[str], progress: Progress
) -> None:
    """Far cheaper than placing, and enough to tell which origins a file cannot hold."""
    catalog = Catalog(cache.database)
    for done in range(0, len(ids), 10 * ORIGINS_AT_A_TIME):
        progress("Indexing annotations", done, len(ids))
        annotations = catalog.annotations(ids[done : done + 10 * ORIGINS_AT_A_TIME])
        origins = _by_file([origin for it in annotations for origin in it.origins])
        clues = [it for origin in origins for it in _clues(origin.key, trail_of(files, origin))]
        with cache.database.writing():
            _store_clues(cache, origins, clues)


def _batches(origins: Sequence[Origin], title: str, progress: Progress) -> Iterator[list[Origin]]:
    ordered = _by_file(origins)
    for done in range(0, len(ordered), ORIGINS_AT_A_TIME):
        progress(title, done, len(ordered))
        yield ordered[done : done + ORIGINS_AT_A_TIME]


def _by_file(origins: Sequence[Origin]) -> list[Origin]:
    """Neighbours in this order share parsed files, and git's cached deltas."""
    return sorted(origins, key=lambda it: (it.site.file, it.timestamp, it.commit or ""))


def _clues(key: int, trail: Trail | None) -> list[Clue]:
    if trail is None:
        return []
    of_code, of_file = trail.clues(), trail.file_clues()
    weights = dict.fromkeys(of_file, 0.5 if len(of_file) > 2 else 1.0)
    weights |= dict.fromkeys(of_code, 0.5 if len(of_code) > 3 else 1.0)
    weights[posixpath.basename(trail.path)] = 0.5
    return [(line_hash, key, weight) for line_hash, weight in weights.items()]


def _store_clues(cache: PlacementCache, origins: Sequence[Origin], clues: Sequence[Clue]) -> None:
    cache.database.many("INSERT OR IGNORE INTO clues VALUES (?, ?, ?)", clues)
    keys = each(origin.key for origin in origins)
    cache.database.rows(f"UPDATE origins SET has_clues = 1 WHERE key IN {EACH}", keys)
