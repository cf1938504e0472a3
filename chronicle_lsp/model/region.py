"""A region: an annotation as it stands today, on one piece of code."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from chronicle_lsp.model.annotation import Annotation, Entry, Origin, Site, related_json
from chronicle_lsp.model.claim import Claim
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.mentions import mentions
from chronicle_lsp.model.placement import ELSEWHERE, GONE, Placement, State
from chronicle_lsp.model.values import Json, Lines, lines_json, name_parts, names_match, seconds
from chronicle_lsp.model.view import View, current_view, in_order, proposed_text

INFERRED_CONFIDENCE = 0.8
STATE_PENALTY = {State.CHANGED: 0.1, State.CONTRADICTED: 0.3}


class Scoring(NamedTuple):
    penalty: float = 0.15
    floor: float = 0.1


@dataclass(frozen=True)
class Region:
    entry: Entry
    """The entry that led here. New corrections are appended to it."""
    site: Site
    """Where that entry was written."""
    original: Claim
    placement: Placement
    view: View
    scoring: Scoring

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def state(self) -> State:
        return self.placement.state

    @property
    def file(self) -> str | None:
        return self.placement.file

    @property
    def lines(self) -> Lines | None:
        return self.placement.lines

    @property
    def withdrawn(self) -> bool:
        return self.entry.redacted or self.view.retraction is not None

    @property
    def shown(self) -> bool:
        return self.file is not None and not self.withdrawn

    @property
    def name(self) -> str:
        """What to call it in a message."""
        written, now = self.site.code_symbol, self.placement.symbol
        if written and now and name_parts(written) == name_parts(now):
            return written
        return now or written or self.location

    @property
    def location(self) -> str:
        return self.placement.location if self.file else self.site.file

    @property
    def needs_review(self) -> bool:
        doubted = self.view.open_flags or self.view.conflicts or self.state is State.CONTRADICTED
        return bool(doubted) and not self.withdrawn

    @property
    def warnings(self) -> list[str]:
        """Why not to take it at its word."""
        flags = self.view.open_flags
        said = (
            f"{'Needs review' if it.spawned_by else 'Flagged'}: {it.correction_text}"
            for it in flags
        )
        found = list(dict.fromkeys(said))
        if self.state is State.CONTRADICTED:
            found.append(f"Contradicted: {'; '.join(map(str, self.placement.departures))}")
        for field, changes in self.view.conflicts:
            sides = (f"“{proposed_text(it, field) or '(removed)'}” ({it.author})" for it in changes)
            found.append(f"Conflict in {field}: {' or '.join(sides)}")
        return found

    def is_named(self, anchor: str) -> bool:
        names = (self.site.symbol, self.placement.symbol)
        return any(name == anchor or names_match(name, anchor) for name in names if name)

    def confidence(self, field: str | None = None) -> float:
        """With `field`, removals from other fields do not count."""
        base = INFERRED_CONFIDENCE if self.entry.inferred else 1.0
        base -= STATE_PENALTY.get(self.state, 0.0)
        removals = [event for event in self.view.removals if field in (None, event.field)]
        doubts = len(self.view.open_flags) + len(removals)
        return round(max(self.scoring.floor, base - self.scoring.penalty * doubts), 4)

    def to_json(self, field: str | None = None) -> Json:
        entry, site, view, warnings = self.entry, self.site, self.view, self.warnings
        original = self.original.to_json()
        in_force = {event.id for event in view.in_force}
        return {
            **({"warnings": warnings} if warnings else {}),
            "id": entry.id,
            "commit": entry.commit,
            "kind": entry.kind,
            "state": self.state.value,
            "author": entry.author,
            "by_agent": entry.by_agent,
            "timestamp": entry.timestamp,
            "file": self.file,
            "lines": lines_json(self.lines),
            "symbol": self.placement.symbol,
            "origin": {"file": site.file, "lines": lines_json(site.lines)},
            "ast_anchor": {"type": site.symbol_kind, "name": site.symbol} if site.symbol else None,
            **original,
            "related_annotations": [related_json(related) for related in entry.related],
            "corrections": [_event_json(event, event.id in in_force) for event in view.events],
            "current": original if view.claim is self.original else view.claim.to_json(),
            "open_flags": [_event_json(flag, True) for flag in view.open_flags],
            "conflicts": [
                {"field": conflict.field, "corrections": [it.id for it in conflict.changes]}
                for conflict in view.conflicts
            ],
            "contradictions": [departure._asdict() for departure in self.placement.departures],
            "retracted": view.retraction is not None,
            "redacted": entry.redacted,
            "confidence": self.confidence(field),
            "summary": entry.context.summary,
            "context": list(entry.context.remarks),
        }


def _event_json(event: Correction, in_force: bool) -> Json:
    shown = event.to_json()
    if event.pin:
        shown["pin"] = {key: shown["pin"][key] for key in ("file", "lines", "commit")}
    return shown | {"action": event.action, "in_force": in_force}


def regions_of(
    annotation: Annotation, placements: Mapping[int, Placement], scoring: Scoring
) -> list[Region]:
    """One region for each distinct piece of code that the annotation is on; at least one."""
    view = current_view(
        annotation.claim, annotation.corrections, partial(applies_here, annotation, placements)
    )
    origins = _origins_to_use(annotation, view.in_force, placements)

    chosen: list[tuple[Origin, Placement]] = []
    for origin in sorted(origins, key=lambda origin: _fit(placements[origin.key])):
        placement = placements[origin.key]
        if placement.file and not any(placement.overlaps(other) for _, other in chosen):
            chosen.append((origin, _for_claim(placement, view.claim)))
    if not chosen:
        ever_here = any(placements[origin.key].state is State.GONE for origin in origins)
        chosen = [(origins[0], GONE if ever_here else ELSEWHERE)]
    return [
        Region(origin.entry, _site_of(origin), annotation.claim, placement, view, scoring)
        for origin, placement in chosen
    ]


def applies_here(
    annotation: Annotation, placements: Mapping[int, Placement], event: Correction
) -> bool:
    """Whether the code that a change was made on is here or, if it had been deleted, is gone."""
    if event.pin:
        pinned = (it for it in annotation.origins if it.event and it.event.id == event.id)
        return any(placements[it.key].state is not State.ELSEWHERE for it in pinned)
    earlier = takewhile(lambda it: it.id != event.id, in_order(annotation.corrections))
    found = [placements[it.key] for it in _origins_to_use(annotation, earlier, placements)]
    return not any(it.file for it in found) and any(it.state is State.GONE for it in found)


def _origins_to_use(
    annotation: Annotation, events: Iterable[Correction], placements: Mapping[int, Placement]
) -> list[Origin]:
    """The latest review's pin, and older origins only where their very code is still there."""
    written = [origin for origin in annotation.origins if not origin.event]
    pins = {origin.event.id: origin for origin in annotation.origins if origin.event}
    pinned = (pins[event.id] for event in events if event.is_review and event.id in pins)
    reviews = [it for it in pinned if placements[it.key].state is not State.ELSEWHERE]
    if not reviews:
        return written
    older: list[Origin] = []
    for origin in [*reversed(reviews), *written]:
        older.append(origin)
        if origin.event and origin.event.relocates:
            break
    return [older[0], *(it for it in older[1:] if placements[it.key].state is State.CURRENT)]


def _site_of(origin: Origin) -> Site:
    sites = origin.entry.sites
    if not origin.event:
        return origin.site
    return next((site for site in sites if site.file == origin.site.file), sites[0])


def _fit(placement: Placement) -> tuple[bool, bool, bool]:
    return placement.lines is None, placement.state is not State.CURRENT, placement.adopted


def _for_claim(placement: Placement, claim: Claim) -> Placement:
    """A word that a correction took out of the claim no longer contradicts it."""
    if not placement.departures:
        return placement
    mentioned = mentions(claim.prose)
    departures = tuple(it for it in placement.departures if it.word in mentioned)
    state = State.CONTRADICTED if departures else State.CHANGED
    return placement._replace(state=state, departures=departures)


def innermost_first(regions: Iterable[Region]) -> list[Region]:
    """The narrowest place first; on one place, the doubted, then a person's, then the newest."""

    def rank(region: Region) -> tuple[float, int, bool, bool]:
        size = region.lines.size if region.lines else float("inf")
        return size, -len(region.file or ""), not region.needs_review, region.entry.by_agent

    return sorted(newest_first(regions), key=rank)


def newest_first(regions: Iterable[Region]) -> list[Region]:
    return sorted(regions, key=lambda it: (-seconds(it.entry.timestamp), it.id, it.location))
