"""Every annotation in the repository, filtered or searched."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.index import full_text
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.model.annotation import Context, Problem
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json, seconds


@dataclass(frozen=True)
class List:
    states: Sequence[State] = ()
    flagged: bool = False
    marked_for: str | None = None
    author: str | None = None
    all: bool = False
    """Include those that were retracted or redacted."""
    at: str | None = None


@dataclass(frozen=True)
class Search:
    query: str
    limit: int = 20


class Listing(NamedTuple):
    regions: list[Region]
    problems: list[Problem]
    commits: dict[str, Context] | None = None
    """For a search: commits that match by their summary or remarks."""

    def to_json(self) -> Json:
        found: Json = {
            "regions": [region.to_json() for region in self.regions],
            "problems": [problem._asdict() for problem in self.problems],
        }
        if self.commits is not None:
            found["commits"] = contexts_json(self.commits)
        return found


def contexts_json(commits: dict[str, Context]) -> list[Json]:
    return [
        {"commit": commit, "summary": context.summary, "context": list(context.remarks)}
        for commit, context in commits.items()
    ]


def list_annotations(project: Project, request: List) -> Listing:
    snapshot = project.snapshot(request.at)
    only_flagged = request.flagged or request.marked_for is not None
    ids = snapshot.ask(Catalog.corrected_ids if only_flagged else Catalog.ids)
    regions = [region for region in snapshot.regions(ids) if _is_wanted(region, request)]
    if only_flagged:
        regions.sort(key=_waiting_since)
    return Listing(regions, snapshot.ask(Catalog.problems))


def review_queue(project: Project, with_contradicted: bool = True) -> list[Region]:
    """What someone should look at: flags and conflicts, oldest first, then contradictions."""
    snapshot = project.snapshot()
    ids = snapshot.ask(Catalog.corrected_ids)
    if with_contradicted:
        ids += snapshot.contradicted_ids()
    regions = [it for it in snapshot.regions(set(ids)) if it.shown and it.needs_review]
    return sorted(regions, key=_waiting_since)


def search(project: Project, request: Search) -> Listing:
    snapshot = project.snapshot()
    most = 10 * request.limit  # Some will turn out to be retracted, or repeats.
    hits = snapshot.ask(lambda catalog: full_text.search(catalog.database, request.query, most))
    rank = {hit_id: at for at, hit_id in enumerate(dict.fromkeys(it.id for it in hits if it.id))}
    regions = [it for it in snapshot.regions(list(rank)[: 3 * request.limit]) if not it.withdrawn]
    regions.sort(key=lambda region: (region.file is None, rank[region.id]))
    notes = [hit.note for hit in hits if not hit.id][: request.limit]
    commits = snapshot.ask(lambda catalog: {note: catalog.context(note) for note in notes})
    return Listing(regions[: request.limit], snapshot.ask(Catalog.problems), commits)


def is_by(author: str, typed: str, exactly: bool = False) -> bool:
    """Whether `typed` is the author's name, address or both; unless `exactly`, any part of them."""
    author, typed = author.casefold(), typed.strip().casefold()
    parts = {author, *map(str.strip, re.split("[<>]", author))}
    return typed in parts if exactly else typed in author


def _is_wanted(region: Region, request: List) -> bool:
    flags, assignee = region.view.open_flags, request.marked_for
    return (
        (request.all or not region.withdrawn)
        and (not request.states or region.state in request.states)
        and (not request.flagged or bool(flags))
        and (assignee is None or any(is_by(it.marked_for or "", assignee, True) for it in flags))
        and (request.author is None or is_by(region.entry.author, request.author))
    )


def _waiting_since(region: Region) -> float:
    return min((seconds(flag.timestamp) for flag in region.view.open_flags), default=float("inf"))
