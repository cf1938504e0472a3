"""The tools for the end of a task: checking what is written, and sharing it."""

from chronicle_lsp.actions.checking.check import Check, check
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.schemas.checking import CheckOutput
from chronicle_lsp.actions.schemas.upkeep import SyncOutput
from chronicle_lsp.actions.sync import Direction, Sync, sync
from chronicle_lsp.claims.verdicts import Status
from chronicle_lsp.mcp.arguments import Answer, Texts, Tool, named

MOST_FINDINGS = 40


class CheckTool(Tool):
    """Find annotations, and citations of code in Markdown, that the code no longer supports.

    It changes nothing unless you give `correct`. Call it before you finish.
    """

    output = CheckOutput
    example = {"since": "main"}
    changes_files = True

    paths: Texts = named("paths", "path", default=[])
    """Documents, annotated files or folders. Default: the whole repository."""
    since: str | None = None
    """Only what this branch changed since it left this revision."""
    correct: bool = False
    """Repair what can be repaired. This edits Markdown files."""
    dry_run: bool = False
    """Work out the repairs, and write none."""
    eval: bool = False
    """Only report, which is the default."""
    strict: bool = False
    """Make `passed` false if any failure is left."""
    max_iterations: int | None = None
    max_failures: int | None = None

    def run(self, project: Project) -> Answer:
        checked = check(project, Check(**self.model_dump(exclude={"eval"})))
        left_out = len(checked.findings) - MOST_FINDINGS
        if left_out <= 0:
            return Answer(checked.to_json())
        worst_first = sorted(
            checked.findings, key=lambda it: (not it.status.is_failure, it.status is Status.OK)
        )
        shown = [finding.to_json() for finding in worst_first[:MOST_FINDINGS]]
        return Answer(checked.to_json() | {"findings": shown, "findings_left_out": left_out})


class SyncTool(Tool):
    """Exchange annotations with the remote. Pull when you start, and sync after you push code.

    It merges, loses nothing, and sends only what is about code that the remote already has.
    """

    output = SyncOutput
    example = {"direction": "pull"}
    uses_network = True

    direction: Direction = "both"
    """`status` says what a push would send, without using the network."""
    remote: str | None = None

    def run(self, project: Project) -> Answer:
        return Answer(sync(project, Sync(self.direction, self.remote)).to_json())
