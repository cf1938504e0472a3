"""Corrections: immutable events about one annotation."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple, Self

from chronicle_lsp.model.claim import FIELDS, Claim
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import Json, content_id

WHOLE_ANNOTATION = "region"

MarkType = Literal["correction", "research", "enrich", "expand"]
Action = Literal["flag", "cascade", "remove", "amend", "rethink", "confirm", "retract", "unknown"]

_ALWAYS_SHOWN = ("target_value", "replacement")


class Actor(NamedTuple):
    name: str
    is_agent: bool

    def may_dismiss(self, doubt: "Correction") -> bool:
        """An agent cannot just wave away what a person raised."""
        return doubt.by_agent or not self.is_agent


@dataclass(frozen=True)
class Correction:
    id: str
    field: str
    correction_type: str
    correction_text: str
    target_value: str | None
    replacement: str | None
    timestamp: str
    author: str
    by_agent: bool = False
    mark_type: str | None = None
    marked_for: str | None = None
    spawned_by: str | None = None
    """The rethink whose cascade raised this flag."""
    spawned_from: str | None = None
    """The annotation that rethink corrected."""
    sources: tuple[str, ...] | None = None
    previous_state: Claim | None = None
    new_state: Claim | None = None
    corrects_previous: str | None = None
    supersedes: tuple[str, ...] | None = None
    """The latest changes its author saw. None in another tool's events."""
    resolves: tuple[str, ...] | None = None
    """The flags its author saw and answered. Only a confirm or a rethink has this."""
    pin: Pin | None = None
    follows_code: bool = False
    """It counts only where its pinned code has arrived or, with no pin, where the code is gone."""
    relocates: bool = False
    """Its author moved the annotation to the pinned code."""

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        readers: dict[str, Any] = {
            "sources": tuple,
            "supersedes": tuple,
            "resolves": tuple,
            "previous_state": Claim.from_json,
            "new_state": Claim.from_json,
            "pin": Pin.from_json,
        }
        typed = {key: read(stored[key]) for key, read in readers.items() if key in stored}
        return cls(**(stored | typed))

    def to_json(self) -> Json:
        stored: Json = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Claim | Pin):
                stored[field.name] = value.to_json()
            elif isinstance(value, tuple):
                stored[field.name] = list(value)
            elif value not in (None, False) or field.name in _ALWAYS_SHOWN:
                stored[field.name] = value
        return stored

    def identified(self, annotation_id: str) -> Self:
        """With its id, made only of fields that git-chronicle keeps when it rewrites a note."""
        kept = (self.field, self.correction_type, self.correction_text, self.target_value)
        new_id = content_id(annotation_id, *kept, self.replacement, self.timestamp, self.author)
        return replace(self, id=new_id)

    @property
    def action(self) -> Action:
        match self.correction_type:
            case "flag":
                return "cascade" if self.spawned_by else "flag"
            case "remove":
                return "retract" if self.field == WHOLE_ANNOTATION else "remove"
            case "amend" if self.new_state:
                return "rethink"
            case "amend":
                return "amend" if self.replacement else "confirm"
        return "unknown"

    @property
    def is_flag(self) -> bool:
        return self.correction_type == "flag"

    @property
    def is_review(self) -> bool:
        """Whether its author vouched for the whole annotation."""
        return self.resolves is not None

    @property
    def changed_fields(self) -> tuple[str, ...]:
        if self.new_state:
            return self.new_state.differing_fields(self.previous_state or Claim())
        return (self.field,) if self.field in FIELDS and self.action in ("remove", "amend") else ()

    def applied_to(self, claim: Claim) -> Claim:
        for field in self.changed_fields:
            if self.new_state:
                claim = claim.with_values(field, self.new_state.values(field))
            else:
                claim = claim.edited(field, self.target_value, self.replacement)
        return claim
