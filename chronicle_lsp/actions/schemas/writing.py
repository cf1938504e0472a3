"""The JSON of the actions that write annotations and corrections."""

from chronicle_lsp.actions.schemas.annotation import Annotation, Claim, Dependent, Event, Place
from chronicle_lsp.actions.schemas.base import Output, Success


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
