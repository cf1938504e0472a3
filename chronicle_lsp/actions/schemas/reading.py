"""The JSON of the actions that change nothing."""

from chronicle_lsp.actions.read_result import Relation
from chronicle_lsp.actions.schemas.annotation import (
    Annotation,
    Constraint,
    Correction,
    Dependency,
    Dependent,
    LineRange,
)
from chronicle_lsp.actions.schemas.base import Output, Problem
from chronicle_lsp.model.placement import State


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
