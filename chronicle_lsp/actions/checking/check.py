"""Finding and repairing claims that their code no longer bears out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.checking.annotations import Annotations
from chronicle_lsp.actions.checking.branch import Branch, BranchReport
from chronicle_lsp.actions.checking.documents import Documents, documents_in
from chronicle_lsp.actions.checking.judge_settings import configured_panel
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.remotes import unfetched_warning
from chronicle_lsp.claims.findings import Finding, Fix
from chronicle_lsp.claims.loop import run_loop
from chronicle_lsp.claims.origins import Origins
from chronicle_lsp.claims.policy import Policy
from chronicle_lsp.claims.review import Reviewer
from chronicle_lsp.claims.trees import WorkingTree
from chronicle_lsp.claims.verdicts import Action, Status
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import ROOT, Json, is_within, storable

SHALLOW = (
    "This clone lacks the history of some citations, so they are unverified. "
    "Run `git fetch --unshallow`, or check out with full history."
)


@dataclass(frozen=True)
class Check:
    paths: Sequence[str] = ()
    """Documents, annotated files, or folders of either. The default is the whole repository."""
    correct: bool = False
    strict: bool = False
    since: str | None = None
    max_iterations: int | None = None
    max_failures: int | None = None
    """For both limits, None leaves it to `.chronicle.toml`, and else means 3 and 10."""
    dry_run: bool = False
    """Works out the corrections, and writes none."""


class Checked(NamedTuple):
    request: Check
    findings: list[Finding]
    """As things stand after the corrections."""
    corrections: list[Fix]
    iterations: int
    manual_review: bool
    gone: int
    warnings: list[str]
    diff: str
    branch: BranchReport | None

    @property
    def remaining_failures(self) -> int:
        return sum(finding.status.is_failure for finding in self.findings)

    @property
    def repairs(self) -> list[Fix]:
        return [fix for fix in self.corrections if fix.action is not Action.NO_CHANGE]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(finding.status for finding in self.findings)
        return {status.value: found[status] for status in Status} | {"gone": self.gone}

    @property
    def passed(self) -> bool:
        """A dry run leaves everything that it would have repaired."""
        left = self.remaining_failures or (self.request.dry_run and self.repairs)
        return not (self.request.strict and left)

    def to_json(self) -> Json:
        return {
            "findings": [finding.to_json() for finding in self.findings],
            "corrections": [fix.to_json() for fix in self.corrections],
            "remaining_failures": self.remaining_failures,
            "iterations": self.iterations,
            "manual_review": self.manual_review,
            "passed": self.passed,
            "counts": self.counts,
            "warnings": self.warnings,
            **({"diff": storable(self.diff)} if self.request.dry_run else {}),
            **({"branch": self.branch.to_json()} if self.branch else {}),
        }


def check(project: Project, request: Check) -> Checked:
    if project.repository.work_tree is None:
        raise ChronicleError("`check` reads the work tree, and this repository has none.")
    snapshot = project.snapshot()
    tree = WorkingTree(project.files, snapshot.commit)
    policy = Policy.read(project.files)
    limits = _limits(request, policy)
    scope = [_existing_path(project, typed) for typed in request.paths] or [ROOT]
    panel = configured_panel(project.repository)
    reviewer = Reviewer(tree, Origins(project.repository, snapshot.commit, policy.fenced), panel)
    branch = Branch(project, snapshot, reviewer, request.since) if request.since else None

    def is_in_scope(region: Region) -> bool:
        path = region.file or region.site.file
        return path in scope or (
            any(is_within(path, it) for it in scope) and not policy.skips(path)
        )

    regions = list(filter(is_in_scope, snapshot.all_regions()))
    wanted = list(filter(branch.answers_for_annotation, regions)) if branch else regions
    annotations = Annotations(project, snapshot, wanted, reviewer.judge.search, panel)
    paths = documents_in(tree, scope, policy)
    documents = Documents(project, reviewer, paths, branch.answers_for_citation if branch else None)
    report = branch.report(regions) if branch else None

    outcome = run_loop([documents, annotations], *limits)
    if not request.dry_run:
        documents.write()
        annotations.write()
    warnings = [
        unfetched_warning(project),
        SHALLOW if documents.lacks_history else None,
        *policy.warnings,
        *documents.warnings,
        *(f"Commit {it.commit[:7]}: {it.message}" for it in snapshot.ask(Catalog.problems)),
        *sorted(panel.faults if panel else ()),
    ]
    diff = documents.diff() if request.dry_run else ""
    distinct = list(dict.fromkeys(filter(None, warnings)))
    return Checked(request, *outcome, annotations.gone, distinct, diff, report)


def _limits(request: Check, policy: Policy) -> tuple[int, int]:
    iterations = policy.max_iterations if request.max_iterations is None else request.max_iterations
    failures = policy.max_failures if request.max_failures is None else request.max_failures
    if not 1 <= iterations <= 100 or failures < 0:
        raise ChronicleError("max_iterations must be from 1 to 100, and max_failures at least 0.")
    return iterations if request.correct or request.dry_run else 0, failures


def _existing_path(project: Project, typed: str) -> str:
    """A mistyped path would otherwise pass, with nothing checked."""
    path, root = project.path(typed), project.repository.work_tree
    if not root or not (root / path).exists():
        raise ChronicleError(f"There is no file or folder '{typed}'. Name one, or leave it out.")
    return path
