"""The JSON that actions return, described for `schema`, MCP clients and the LSP extension.

Results build their JSON themselves, so that a read need not load pydantic. Tests hold real results
to these models. A field with a default is a key that may be absent.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from chronicle_lsp.actions.read_result import Relation
from chronicle_lsp.model.correction import Action
from chronicle_lsp.model.placement import State


class Output(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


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
    """It counts only on branches where the pinned code has arrived."""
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


class Problem(Output):
    """A note, or a part of one, that cannot be read."""

    commit: str
    message: str


class CommitContext(Output):
    commit: str
    summary: str
    context: list[str]


class InChange(Output):
    relation: Relation | None = None
    """With `diff`: whether the change touches its code, deletes it, or is what it depends on."""
    changed_file: str | None = None
    """For a dependent: the changed file that it depends on."""


class ReadAnnotation(Annotation, InChange):
    pass


class CompactClaim(Output):
    intent: str | None = None
    reasoning: str | None = None
    risk_notes: str | None = None
    tags: list[str] = []
    constraints: list[Constraint] = []
    semantic_dependencies: list[Dependency] = []


class CompactAnnotation(InChange):
    """What an annotation says today, without its history. Empty keys are left out."""

    warnings: list[str] = []
    id: str
    commit: str | None = None
    """Shortened."""
    kind: str
    state: State
    by_agent: bool = False
    file: str | None = None
    lines: LineRange | None = None
    symbol: str | None = None
    was_in: str | None = None
    """The file that it was written on, if it is in none now."""
    current: CompactClaim
    confidence: float


class Dropped(Output):
    """What did not fit the budget."""

    regions: int
    with_warnings: int
    files: dict[str, int]
    """The files that lost the most annotations, and how many each lost."""
    commits: int
    advice: str


class ReadOutput(Output):
    """One file's annotations come newest first; any others, most useful first."""

    file: str | None
    """Null unless exactly one path was given."""
    regions: list[ReadAnnotation] | list[CompactAnnotation]
    compact: bool = False
    missing: list[str] = []
    """The paths that name no file or folder."""
    notice: str | None = None
    """Why there may be annotations that this clone does not have."""
    commits: list[CommitContext] = []
    problems: list[Problem] = []
    problem_count: int = 0
    """Stands in for `problems` when compact."""
    dropped: Dropped | None = None


class ListOutput(Output):
    regions: list[Annotation]
    problems: list[Problem]


class SearchOutput(ListOutput):
    """Best first."""

    commits: list[CommitContext]
    """Commits that match by their summary or remarks."""


class ChainedCorrection(Correction):
    target_id: str


class HistoryOutput(Output):
    regions: list[Annotation]
    corrections: list[ChainedCorrection]
    commits: list[CommitContext]
    missing: list[str] = []
    """The path, if it names no file or folder and nothing is known of it."""


class DepsOutput(Output):
    file: str
    anchor: str | None
    regions: list[Dependent]
    missing: list[str] = []
    """The path, if it names no file or folder and nothing is known of it."""


class Success(Output):
    success: Literal[True]


class Said(Output):
    message: str
    """What was done, in a sentence."""


class AnnotateOutput(Place, Said):
    id: str
    commit: str | None
    """Null while it is pending: it stays in this clone until its lines are committed."""
    warnings: list[str] = []
    """It was written, but these make it less useful."""


class AnnotateCommitOutput(Success):
    commit: str
    ids: list[str]
    wisdom_written: int
    regions_written: int
    warnings: list[str]


class CorrectionOutput(Success, Said):
    """One correction, and the annotation that it is about."""

    id: str
    commit: str | None
    file: str | None
    region: str
    correction: Event


class Rethinking(Output):
    id: str
    target_id: str
    timestamp: str
    previous_state: Claim
    new_state: Claim
    reasoning: str
    sources: list[str]
    initiated_by: str
    corrects_previous: str | None
    resolves: list[str]


class RethinkOutput(Success, Said):
    correction: Rethinking
    derivatives_flagged: int
    derivatives: list[Dependent]
    dry_run: bool = False
    mentions: list[Annotation] | None = None
    """In a dry run: annotations that merely name the symbol."""


class ConfirmOutput(Success, Said):
    confirmed: list[CorrectionOutput]
    flags_left_open: list[Event]
    """People's flags, which an agent's confirm does not close."""


class RetractOutput(Success, Said):
    retracted: list[CorrectionOutput]
    flags_left_open: int
    """With an author or `by_agent`: their open flags on annotations that still stand."""
