"""Every annotation in the repository, filtered or searched."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.index import full_text
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.model.annotation import Context, Problem
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json, seconds

AGENT_WEIGHT = 0.7
"""Of two that match about as well, a person's comes before an agent's."""


@dataclass(frozen=True)
class List:
    states: Sequence[State] = ()
    flagged: bool = False
    marked_for: str | None = None
    author: str | None = None
    all: bool = False
    """Include those that were retracted or redacted."""
    at: str | None = None
    by_agent: bool = False
    corrected_by: str | None = None
    """Those that this author flagged, corrected, confirmed or retracted."""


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


def contexts_json(commits: Mapping[str, Context]) -> list[Json]:
    return [
        {"commit": commit, "summary": context.summary, "context": list(context.remarks)}
        for commit, context in commits.items()
    ]


def list_annotations(project: Project, request: List) -> Listing:
    snapshot = project.snapshot(request.at)
    only_flagged = request.flagged or request.marked_for is not None
    only_corrected = only_flagged or request.corrected_by is not None
    ids = snapshot.ask(Catalog.corrected_ids if only_corrected else Catalog.ids)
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
    snapshot, query, limit = project.snapshot(), request.query, request.limit
    # Many hits turn out to be retracted, or repeats, so more are asked for than are wanted.
    for expression in full_text.match_expressions(query):
        find = partial(full_text.matching, expression=expression, most=10 * limit)
        hits = snapshot.ask(find)
        scores = {hit.id: hit.score for hit in reversed(hits) if hit.id}
        regions = [it for it in snapshot.regions(scores) if not it.withdrawn]
        notes = [hit.note for hit in hits if not hit.id][:limit]
        if regions or notes:
            regions.sort(key=lambda it: (it.file is None, -scores[it.id] * _weight(it)))
            commits = snapshot.ask(partial(_contexts, notes))
            return Listing(regions[:limit], snapshot.ask(Catalog.problems), commits)
    return Listing([], snapshot.ask(Catalog.problems), {})


def _weight(region: Region) -> float:
    return AGENT_WEIGHT if region.entry.by_agent else 1


def _contexts(notes: Sequence[str], catalog: Catalog) -> dict[str, Context]:
    return {note: catalog.context(note) for note in notes}


def is_by(author: str, typed: str, exactly: bool = False) -> bool:
    """Whether `typed` is the author's name, address or both; unless `exactly`, any part of them."""
    author, typed = author.casefold(), typed.strip().casefold()
    parts = {author, *map(str.strip, re.split("[<>]", author))}
    return typed in parts if exactly else typed in author


def _is_wanted(region: Region, request: List) -> bool:
    flags, assignee, corrector = region.view.open_flags, request.marked_for, request.corrected_by
    return (
        (request.all or not region.withdrawn)
        and (not request.states or region.state in request.states)
        and (not request.flagged or bool(flags))
        and (assignee is None or any(is_by(it.marked_for or "", assignee, True) for it in flags))
        and (request.author is None or is_by(region.entry.author, request.author))
        and (not request.by_agent or region.entry.by_agent)
        and (corrector is None or any(is_by(it.author, corrector) for it in region.view.events))
    )


def _waiting_since(region: Region) -> float:
    return min((seconds(flag.timestamp) for flag in region.view.open_flags), default=float("inf"))
