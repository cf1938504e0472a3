"""Computing the placements that the cache lacks."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from chronicle_lsp.index.database import EACH, each
from chronicle_lsp.index.parallel import for_each
from chronicle_lsp.index.placements import PlacementCache
from chronicle_lsp.index.progress import Progress
from chronicle_lsp.model.annotation import Origin
from chronicle_lsp.model.placement import Placement, State
from chronicle_lsp.placement.placer import LastSeen, Placer, trail_of
from chronicle_lsp.placement.trail import TextTrail, Trail

ORIGINS_AT_A_TIME = 200
CLUES_AT_A_TIME = 1000
MANY_ORIGINS = 20_000

Clue = tuple[str, int, float]
"""A line's hash, an origin's key, and a weight. A file that scores 1 may hold the code."""


class _Batch(NamedTuple):
    origins: Sequence[Origin]
    in_history: dict[str, bool]
    last_seen: dict[int, LastSeen]


def settle(
    cache: PlacementCache, placer: Placer, origins: Sequence[Origin], progress: Progress
) -> dict[int, Placement]:
    in_history = placer.prepare(origins)
    batches = [
        _Batch(
            batch,
            {it.commit: in_history[it.commit] for it in batch if it.commit},
            {key: LastSeen(*it) for key, it in cache.last_seen(it.key for it in batch).items()},
        )
        for batch in _by_file(origins, ORIGINS_AT_A_TIME)
    ]
    placed: dict[int, Placement] = {}
    progress("Placing annotations", 0, len(origins))
    for found, clues in for_each(batches, _place, placer):
        _store(cache, found, clues)
        placed |= found
        progress("Placing annotations", len(placed), len(origins))
    return placed


def _place(placer: Placer, batch: _Batch) -> tuple[dict[int, Placement], list[Clue]]:
    placer.in_history |= batch.in_history
    return _placed_with_clues(
        placer,
        batch.origins,
        lambda it, trail: placer.place(it, trail, batch.last_seen.get(it.key)),
    )


def settle_at_home(cache: PlacementCache, placer: Placer, origins: Sequence[Origin]) -> set[int]:
    """Places the origins that no search of other files is needed for, and returns their keys."""
    placer.prepare(origins)
    found, clues = _placed_with_clues(placer, origins, placer.place_at_home)
    if found:
        _store(cache, found, clues)
    return set(found)


def _placed_with_clues(
    placer: Placer,
    origins: Sequence[Origin],
    place: Callable[[Origin, Trail | None], Placement | None],
) -> tuple[dict[int, Placement], list[Clue]]:
    clues: list[Clue] = []
    found = {}
    for origin in origins:
        trail = trail_of(placer.files, origin)
        if placement := place(origin, trail):
            found[origin.key] = placement
            clues += _clues(origin.key, trail) + _later_clues(placer, origin.key, placement)
    return found, clues


def gather_clues(
    cache: PlacementCache, placer: Placer, origins: Sequence[Origin], progress: Progress
) -> None:
    """Far cheaper than placing, and enough to tell which origins a file cannot hold."""
    batches = _by_file(origins, CLUES_AT_A_TIME)
    for done, clues in enumerate(for_each(batches, _gather, placer)):
        with cache.database.writing():
            _store_clues(cache, (origin.key for origin in batches[done]), clues)
        progress("Indexing annotations", sum(map(len, batches[: done + 1])), len(origins))


def _gather(placer: Placer, origins: Sequence[Origin]) -> list[Clue]:
    return [clue for it in origins for clue in _clues(it.key, trail_of(placer.files, it))]


def _by_file(origins: Sequence[Origin], size: int) -> list[list[Origin]]:
    """Neighbours in this order share parsed files, and git's cached deltas."""
    ordered = sorted(origins, key=lambda it: (it.site.file, it.timestamp, it.commit or ""))
    # Storing a batch's clues touches pages all over their table, so their number must not grow.
    size = max(size, size * len(ordered) // MANY_ORIGINS)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def _clues(key: int, trail: Trail | None) -> list[Clue]:
    if trail is None:
        return []
    of_code, of_file = trail.clues(), trail.file_clues()
    weights = dict.fromkeys(of_file, 0.5 if len(of_file) > 2 else 1.0)
    weights |= dict.fromkeys(of_code, 0.5 if len(of_code) > 3 else 1.0)
    weights[posixpath.basename(trail.path)] = 0.5
    return [(line_hash, key, weight) for line_hash, weight in weights.items()]


def _later_clues(placer: Placer, key: int, placement: Placement) -> list[Clue]:
    """The code may move on from how it reads today, which its first clues no longer match."""
    if not (placement.file and placement.lines) or placement.state is State.CURRENT:
        return []
    source = placer.read(placement.file)
    return _clues(key, TextTrail(source, placement.lines)) if source else []


def _store(cache: PlacementCache, found: dict[int, Placement], clues: Sequence[Clue]) -> None:
    with cache.database.writing():
        cache.put(found)
        _store_clues(cache, found, clues)


def _store_clues(cache: PlacementCache, keys: Iterable[int], clues: Sequence[Clue]) -> None:
    cache.database.many("INSERT OR IGNORE INTO clues VALUES (?, ?, ?)", sorted(clues))
    cache.database.rows(f"UPDATE origins SET has_clues = 1 WHERE key IN {EACH}", each(keys))
