"""The correction loop: correct, judge again, and stop."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from chronicle_lsp.claims.findings import Finding, Fix
from chronicle_lsp.claims.verdicts import Action


class Subject(Protocol):
    """Something that makes claims: the documents, or the annotations."""

    def findings(self) -> list[Finding]:
        """As things stand, after the corrections so far."""

    def propose(self) -> None:
        """Looks for repairs and suggestions beyond those that history gave."""

    def correct(self, only_moves: bool) -> list[Fix]: ...


class Outcome(NamedTuple):
    findings: list[Finding]
    fixes: list[Fix]
    iterations: int
    manual_review: bool


def run_loop(subjects: Sequence[Subject], max_iterations: int, max_failures: int) -> Outcome:
    """With no iterations allowed, it only judges."""
    fixes: list[Fix] = []
    iterations = 0
    while True:
        statuses = [it.status for subject in subjects for it in subject.findings()]
        doubts = sum(it.needs_judgement for it in statuses)
        too_many = doubts > max_failures
        for subject in subjects if not too_many else ():
            subject.propose()
        to_correct = sum(it.is_failure for it in statuses) - (doubts if too_many else 0)
        if not to_correct or iterations == max_iterations:
            break
        iterations += 1
        fixes += [fix for subject in subjects for fix in subject.correct(only_moves=too_many)]
    findings = [it for subject in subjects for it in subject.findings()]
    why = "There are too many failures to correct unattended." if too_many else "It needs a person."
    fixes += [
        Fix(it, Action.NO_CHANGE, f"{why} {it.suggestion or ''}".strip())
        for it in findings
        if max_iterations and it.status.is_failure
    ]
    return Outcome(findings, fixes, iterations, too_many)
