"""Replacing what an annotation says, with sources, and passing the doubt on to its dependents."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import ValidationError

from chronicle_lsp.actions.dependents import Dependent, cascade_from
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.recording import (
    Recorded,
    new_change,
    new_event,
    record,
    require_standing,
)
from chronicle_lsp.actions.targets import find_target
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.index import full_text
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.claim import TEXT_FIELDS, Claim, require_field, require_text
from chronicle_lsp.model.correction import WHOLE_ANNOTATION, Actor
from chronicle_lsp.model.mentions import WORD
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json, name_parts
from chronicle_lsp.notes.shapes import StoredClaim, explain

MOST_MENTIONS = 20


@dataclass(frozen=True)
class Rethink:
    target: str
    reasoning: str
    sources: Sequence[str]
    set: Mapping[str, Any] = field(default_factory=dict)
    """The new value of each field to change: text, or a list for a list field."""
    cascade: bool = False
    depth: int | None = None
    dry_run: bool = False


@dataclass(frozen=True)
class PreviewCascade:
    target: str
    depth: int | None = None


class CascadePreview(NamedTuple):
    dependents: list[Dependent]
    mentions: list[Region]
    """Annotations that merely name the symbol. A cascade leaves them alone."""

    def to_json(self) -> Json:
        return {
            "regions": [dependent.to_json() for dependent in self.dependents],
            "mentions": [region.to_json() for region in self.mentions],
        }


class Rethought(NamedTuple):
    recorded: Recorded
    cascade: CascadePreview
    dry_run: bool

    @property
    def message(self) -> str:
        count = len(self.cascade.dependents)
        if self.dry_run:
            return f"Nothing was written. {count} would be flagged for review."
        return self.recorded.message + f" Flagged {count} more for review." * bool(count)

    def to_json(self) -> Json:
        region, event = self.recorded
        stored, preview = event.to_json(), self.cascade.to_json()
        return {
            "success": True,
            "correction": {
                "id": event.id,
                "target_id": region.id,
                "timestamp": event.timestamp,
                "previous_state": stored["previous_state"],
                "new_state": stored["new_state"],
                "reasoning": event.correction_text,
                "sources": stored["sources"],
                "initiated_by": event.author,
                "corrects_previous": event.corrects_previous,
                "resolves": stored["resolves"],
            },
            "derivatives_flagged": len(self.cascade.dependents),
            "derivatives": preview["regions"],
            "message": self.message,
            **({"dry_run": True, "mentions": preview["mentions"]} if self.dry_run else {}),
        }


def rethink(project: Project, request: Rethink) -> Rethought:
    snapshot = project.snapshot()
    region = require_standing(find_target(project, snapshot, request.target))
    actor = project.actor()
    rethought = rethink_event(snapshot, region, actor, request)
    dependents = cascade_from(snapshot, region, request.depth) if request.cascade else []
    if request.dry_run:
        return Rethought(
            rethought, CascadePreview(dependents, _mentions(snapshot, region, dependents)), True
        )
    flags = [_needs_review(dependent, rethought, actor) for dependent in dependents]
    record(project, [rethought, *flags], f"rethink {region.id}")
    return Rethought(rethought, CascadePreview(dependents, []), False)


def preview_cascade(project: Project, request: PreviewCascade) -> CascadePreview:
    snapshot = project.snapshot()
    region = find_target(project, snapshot, request.target)
    dependents = cascade_from(snapshot, region, request.depth)
    return CascadePreview(dependents, _mentions(snapshot, region, dependents))


def rethink_event(snapshot: Snapshot, region: Region, actor: Actor, request: Rethink) -> Recorded:
    reasoning = require_text(request.reasoning, "reasoning")
    sources = tuple(filter(None, map(str.strip, request.sources)))
    if not sources:
        raise ChronicleError(
            "A rethink needs at least one source: a commit, a test, a document or a person."
        )
    before = region.view.claim
    after = _with_fields(before, request.set)
    changed = after.differing_fields(before)
    only_field = changed[0] if len(changed) == 1 else WHOLE_ANNOTATION
    return new_change(
        snapshot,
        region,
        actor,
        "amend",
        reasoning,
        after,
        field=only_field,
        replacement=getattr(after, only_field) if only_field in TEXT_FIELDS else None,
        sources=sources,
        previous_state=before,
        new_state=after,
        # One that changes nothing is a confirm by another name.
        resolves=tuple(it.id for it in region.view.open_flags if changed or actor.may_dismiss(it)),
    )


def _with_fields(claim: Claim, values: Mapping[str, Any]) -> Claim:
    for typed, value in values.items():
        name = require_field(typed)
        if name not in TEXT_FIELDS and isinstance(value, str):
            value = _json_array(name, value)
        texts = [value] if isinstance(value, str) else [] if value is None else value
        if not isinstance(texts, list | tuple) or (name in TEXT_FIELDS and len(texts) > 1):
            raise ChronicleError(f"The new value of '{name}' is of the wrong type.")
        if not all(isinstance(text, str) for text in texts):
            try:
                texts = StoredClaim.model_validate({name: value}).claim().values(name)
            except ValidationError as error:
                raise ChronicleError(f"The new value cannot be used: {explain(error)}.") from None
        claim = claim.with_values(name, list(filter(None, map(str.strip, texts))))
    if "intent" in values:
        require_text(claim.intent, "intent")
    return claim


def _json_array(name: str, text: str) -> list[Any]:
    try:
        if isinstance(value := json.loads(text), list):
            return value
    except (ValueError, RecursionError):
        pass
    raise ChronicleError(
        f"""'{name}' is a list. Give it as a JSON array, such as ["one", "two"]."""
    )


def _needs_review(dependent: Dependent, cause: Recorded, actor: Actor) -> Recorded:
    # The rethink's own text is not repeated: redacting it must not leave copies behind.
    subject = cause.region.name
    text = f"Depends on {subject}, which was rethought"
    if dependent.via and dependent.depth > 1:
        text = f"Depends, through {dependent.via.name}, on {subject}, which was rethought"
    spawn = {"spawned_by": cause.correction.id, "spawned_from": cause.region.id}
    return new_event(dependent.region, actor, "flag", text, mark_type="correction", **spawn)


def _mentions(snapshot: Snapshot, region: Region, dependents: list[Dependent]) -> list[Region]:
    symbol = region.placement.symbol or region.site.code_symbol
    if not symbol or not name_parts(symbol):
        return []
    name = name_parts(symbol)[-1]
    hits = snapshot.ask(lambda catalog: full_text.search(catalog.database, name, 5 * MOST_MENTIONS))
    ids = {hit.id for hit in hits if hit.id} - {region.id, *(it.region.id for it in dependents)}
    found = snapshot.regions(ids)
    return [it for it in found if it.shown and name in WORD.findall(it.view.claim.prose)][
        :MOST_MENTIONS
    ]
