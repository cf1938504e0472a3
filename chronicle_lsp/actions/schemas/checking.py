"""The JSON that `check` returns."""

from typing import Literal

from chronicle_lsp.actions.schemas.annotation import Annotation, Event
from chronicle_lsp.actions.schemas.base import Output
from chronicle_lsp.claims import verdicts
from chronicle_lsp.model.correction import Action


class Finding(Output):
    id: str | None = None
    """For an annotation. A citation has `document` and `line` instead."""
    document: str | None = None
    line: int | None = None
    citation: str
    claim: str
    status: verdicts.Status
    reason: str
    suggestion: str | None
    """A repair that is not made unasked."""


class Repair(Output):
    finding: Finding
    action: verdicts.Action
    new_citation: str | None
    new_claim_text: str | None
    reasoning: str


class TouchedConstraints(Output):
    id: str
    location: str
    change: Literal["touched", "deleted"]
    constraints: list[str]


class BranchCorrection(Event):
    target_id: str
    location: str
    action: Action


class BranchReport(Output):
    """What a branch touches, and what it brings."""

    base: str
    constraints: list[TouchedConstraints]
    annotations: list[Annotation]
    corrections: list[BranchCorrection]


class CheckOutput(Output):
    findings: list[Finding]
    """As things stand after the corrections."""
    findings_left_out: int = 0
    """Only through MCP, which limits their number."""
    corrections: list[Repair]
    remaining_failures: int
    iterations: int
    manual_review: bool
    passed: bool
    """False only with `strict`."""
    counts: dict[str, int]
    """Findings by status, and annotations whose code is `gone`."""
    warnings: list[str]
    diff: str | None = None
    """In a dry run: the repairs to documents."""
    branch: BranchReport | None = None
    """With `since`."""
