"""What `check` reports. Plain values, with no source text behind them."""

from typing import NamedTuple

from chronicle_lsp.claims.verdicts import Action, Status
from chronicle_lsp.model.values import Json, storable


class Finding(NamedTuple):
    path: str
    line: int
    """Where to look: in the document or, for an annotation, in its code."""
    citation: str
    claim: str
    status: Status
    reason: str
    suggestion: str | None = None
    id: str | None = None
    """The annotation's, if it is about one."""

    @property
    def explanation(self) -> str:
        if self.suggestion and self.reason in self.suggestion:
            return self.suggestion
        return f"{self.reason} {self.suggestion or ''}".strip()

    def to_json(self) -> Json:
        where = {"id": self.id} if self.id else {"document": self.path, "line": self.line}
        return where | {
            "citation": storable(self.citation),
            "claim": storable(self.claim),
            "status": self.status.value,
            "reason": self.reason,
            "suggestion": self.suggestion,
        }


class Fix(NamedTuple):
    """What was done about a finding."""

    finding: Finding
    action: Action
    reasoning: str
    new_citation: str | None = None
    new_claim_text: str | None = None

    def to_json(self) -> Json:
        return {
            "finding": self.finding.to_json(),
            "action": self.action.value,
            "new_citation": self.new_citation and storable(self.new_citation),
            "new_claim_text": self.new_claim_text and storable(self.new_claim_text),
            "reasoning": self.reasoning,
        }
