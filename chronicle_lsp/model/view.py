"""The present, derived from an annotation's corrections."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

from chronicle_lsp.model.claim import LIST_FIELDS, Claim
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.values import seconds


class Conflict(NamedTuple):
    """Changes to one field whose authors did not know of each other."""

    field: str
    changes: tuple[Correction, ...]


@dataclass(frozen=True)
class View:
    claim: Claim
    events: tuple[Correction, ...] = ()
    """Every correction, in order."""
    in_force: tuple[Correction, ...] = ()
    """Those that count on this branch."""
    open_flags: tuple[Correction, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    retraction: Correction | None = None

    @property
    def removals(self) -> list[Correction]:
        return [event for event in self.in_force if event.action == "remove"]

    @property
    def latest_changes(self) -> tuple[str, ...]:
        """What a change made now supersedes, oldest first."""
        changes = [event for event in self.in_force if not event.is_flag]
        superseded = {earlier for event in changes for earlier in event.supersedes or ()}
        return tuple(event.id for event in changes if event.id not in superseded)


def current_view(
    original: Claim,
    corrections: Sequence[Correction],
    applies_here: Callable[[Correction], bool] = lambda _: True,
) -> View:
    if not corrections:
        return View(original)
    events = in_order(corrections)
    in_force = tuple(event for event in events if not event.follows_code or applies_here(event))
    claim, retraction = original, None
    for event in in_force:
        claim = event.applied_to(claim)
        if event.action == "retract":
            retraction = event
        elif event.is_review and retraction and retraction.id in (event.resolves or ()):
            retraction = None
    resolved = {flag for event in in_force for flag in event.resolves or ()}
    open_flags = tuple(event for event in in_force if event.is_flag and event.id not in resolved)
    return View(claim, events, in_force, open_flags, _conflicts(events, in_force), retraction)


def in_order(corrections: Iterable[Correction]) -> tuple[Correction, ...]:
    """By `supersedes` and `resolves` links first, since clocks differ; then by time and id."""
    waiting = {event.id: event for event in corrections}
    rank = {event.id: (seconds(event.timestamp), event.id) for event in waiting.values()}
    blockers = {
        event.id: {*(event.supersedes or ()), *(event.resolves or ())} & waiting.keys()
        for event in waiting.values()
    }
    followers = defaultdict(list)
    for later, earlier_ids in blockers.items():
        for earlier in earlier_ids:
            followers[earlier].append(later)
    ready = sorted(rank[event_id] for event_id in waiting if not blockers[event_id])
    ordered = []
    while ready:
        _, event_id = heapq.heappop(ready)
        ordered.append(waiting.pop(event_id))
        for later in followers[event_id]:
            blockers[later].discard(event_id)
            if not blockers[later]:
                heapq.heappush(ready, rank[later])
    in_cycles = sorted(waiting.values(), key=lambda event: rank[event.id])
    return (*ordered, *in_cycles)


def _conflicts(
    events: Sequence[Correction], in_force: Sequence[Correction]
) -> tuple[Conflict, ...]:
    # Bit i of `seen[id]` says that the event's author knew of events[i].
    bit = {event.id: 1 << position for position, event in enumerate(events)}
    seen: dict[str, int] = {}
    for event in events:
        seen[event.id] = 0
        for earlier in event.supersedes or ():
            seen[event.id] |= bit.get(earlier, 0) | seen.get(earlier, 0)

    linked = [event for event in in_force if event.supersedes is not None]
    reviews = [event for event in linked if event.is_review]
    conflicts = []
    for field in sorted({field for event in linked for field in event.changed_fields}):
        changes = [event for event in linked if field in event.changed_fields]
        replaced = reduce(or_, (seen[event.id] for event in changes))
        latest = [event for event in changes if not bit[event.id] & replaced]
        rivals = {
            event.id: event
            for pair in combinations(latest, 2)
            if _disagree(field, *pair)
            and not any(all(bit[it.id] & seen[review.id] for it in pair) for review in reviews)
            for event in pair
        }
        if rivals:
            conflicts.append(Conflict(field, tuple(rivals.values())))
    return tuple(conflicts)


def _disagree(field: str, one: Correction, other: Correction) -> bool:
    if proposed_text(one, field) == proposed_text(other, field):
        return False
    if field in LIST_FIELDS and not (one.new_state or other.new_state):
        # Edits to different items of a list both apply, in any order.
        return one.target_value is not None and one.target_value == other.target_value
    return True


def proposed_text(change: Correction, field: str) -> str:
    """What a change puts in a field; empty for a removal."""
    if change.new_state:
        return "; ".join(change.new_state.values(field))
    return change.replacement or ""
