"""An annotation and its corrections, as results show them."""

from typing import Literal

from chronicle_lsp.actions.schemas.base import Output
from chronicle_lsp.model.correction import Action
from chronicle_lsp.model.placement import State


class LineRange(Output):
    """Counted from 1, both ends included."""

    start: int
    end: int


class Place(Output):
    file: str
    lines: LineRange | None
    """Null for a whole file or folder."""


class Anchor(Output):
    type: str | None
    name: str


class Constraint(Output):
    text: str
    source: str


class Dependency(Output):
    file: str
    anchor: str
    nature: str


class Related(Output):
    commit: str
    anchor: str
    relationship: str
    id: str | None = None


class Claim(Output):
    """What an annotation says."""

    intent: str | None
    reasoning: str | None
    risk_notes: str | None
    tags: list[str]
    constraints: list[Constraint]
    semantic_dependencies: list[Dependency]


class PinnedPlace(Place):
    commit: str | None
    """Null if the code was not committed."""


class Event(Output):
    id: str
    field: str
    """The field that it is about, or `region` for the whole annotation."""
    correction_type: str
    """`flag`, `remove` or `amend`."""
    correction_text: str
    """Why it was made."""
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
    sources: list[str] | None = None
    previous_state: Claim | None = None
    new_state: Claim | None = None
    corrects_previous: str | None = None
    supersedes: list[str] | None = None
    """The latest changes that its author saw."""
    resolves: list[str] | None = None
    """The flags that it closes."""
    follows_code: bool = False
    """It counts only where its pinned code has arrived or, with no pin, where the code is gone."""
    relocates: bool = False
    """It moves the annotation to the pinned code."""


class Correction(Event):
    """A correction as an annotation shows it."""

    pin: PinnedPlace | None = None
    action: Action
    in_force: bool
    """False if it was made on code that has not reached this branch."""


class Conflict(Output):
    field: str
    corrections: list[str]


class Contradiction(Output):
    word: str
    """A name or literal that the annotation mentions and that has left the code."""
    became: str | None


class Annotation(Claim):
    """One statement about one place. The top-level texts are as first written: see `current`."""

    warnings: list[str] | None = None
    """Why not to take it at its word. When there are any, this is the first key."""
    id: str
    commit: str | None
    """What its note is attached to. Null until its code is committed."""
    kind: str
    state: State
    author: str
    by_agent: bool
    timestamp: str
    file: str | None
    """Where it is now. Null when `gone` or `elsewhere`."""
    lines: LineRange | None
    symbol: str | None
    """Today's name of the symbol that it is on, or in."""
    origin: Place
    ast_anchor: Anchor | None
    related_annotations: list[Related]
    corrections: list[Correction]
    """Oldest first."""
    current: Claim
    """What it says with its corrections applied."""
    open_flags: list[Correction]
    conflicts: list[Conflict]
    contradictions: list[Contradiction]
    retracted: bool
    redacted: bool
    confidence: float
    summary: str
    """What its note says of the commit."""
    context: list[str]
    """The note's remarks that name no file."""


class Dependent(Annotation):
    link: Literal["semantic_dependency", "related_annotation"]
    nature: str
    via: str | None
    """The annotation that it depends on."""
    depth: int
