"""The tools that write annotations and corrections."""

from typing import Any

from pydantic import Field

from chronicle_lsp.actions.advice import annotate_with_advice
from chronicle_lsp.actions.annotate import Annotate
from chronicle_lsp.actions.confirm import Confirm, confirm
from chronicle_lsp.actions.correct import Correct, correct
from chronicle_lsp.actions.flag import Flag, flag
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.rethink import Rethink, rethink
from chronicle_lsp.actions.retract import Retract, retract
from chronicle_lsp.actions.schemas.writing import (
    AnnotateOutput,
    ConfirmOutput,
    CorrectionOutput,
    RethinkOutput,
    RetractOutput,
)
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.mcp.arguments import Answer, LineRange, Texts, Tool, named
from chronicle_lsp.model.claim import FIELDS
from chronicle_lsp.model.correction import MarkType


class AnnotateTool(Tool):
    """Record what the diff cannot show: why this way, what must stay true, what failed.

    Not a changelog. Give a symbol, lines, or neither for a whole file or folder. The code need not
    be committed. Put names from the code in backticks: the annotation warns when they leave it.
    """

    output = AnnotateOutput
    example = {"path": "src/client.py", "anchor": "Client.connect", "intent": "Drains first, so …"}

    path: str
    anchor: str | None = None
    """A symbol in the file, such as Client.connect."""
    lines: LineRange | None = None
    intent: str
    """The point, in one sentence."""
    reasoning: str | None = None
    """Why this way and not another."""
    constraints: Texts = named("constraints", "constraint", default=[])
    """What must stay true."""
    risk: str | None = named("risk", "risk_notes", default=None)
    """What goes wrong if it is changed carelessly."""
    tags: Texts = named("tags", "tag", default=[])
    depends_on: Texts = []
    """Other code that this relies on, each as PATH:ANCHOR:WHY."""
    related: Texts = []
    """Ids of related annotations."""
    kind: str = "intent"
    """Such as intent, decision, gotcha, dead_end or convention."""
    commit: str | None = None
    """Annotate the file as this commit has it."""

    def run(self, project: Project) -> Answer:
        values: dict[str, Any] = {k: tuple(v) if type(v) is list else v for k, v in self}
        return Answer(annotate_with_advice(project, Annotate(**values)).to_json())


class FlagTool(Tool):
    """Say that an annotation may be wrong, as soon as you notice, so that it misleads nobody else.

    Give its `id`, or a `path` to take the newest annotation on a symbol, some lines or the file.
    """

    output = CorrectionOutput
    example = {"id": "7c1e9a40b2d3", "reason": "connect() no longer drains the queue"}

    id: str | None = named("id", "target", default=None)
    path: str | None = None
    anchor: str | None = None
    lines: LineRange | None = None
    reason: str
    """What you saw that disagrees with it."""

    def run(self, project: Project) -> Answer:
        request = Flag(self.reason, self.id, self.path, self.anchor, self.lines)
        return Answer(flag(project, request).to_json())


class CorrectTool(Tool):
    """Remove or replace one value of an annotation. The old value stays in its history.

    Its flags stay open. To rewrite it and close them, use `rethink`.
    """

    output = CorrectionOutput
    example = {"region": "7c1e9a40b2d3", "field": "constraints", "remove": "Drain the queue first"}

    region: str = named("region", "id", "target")
    """The annotation's id; with `sha`, its anchor will do."""
    sha: str | None = named("sha", "commit", default=None)
    field: str = Field(json_schema_extra={"enum": list(FIELDS)})
    remove: str | None = None
    """The list item, or the phrase of a text field, that is wrong."""
    amend: str | None = None
    """Replaces that; without `remove`, it replaces a text field or is added to a list."""
    reason: str | None = None

    def run(self, project: Project) -> Answer:
        request = Correct(self.region, self.field, self.remove, self.amend, self.reason, self.sha)
        return Answer(correct(project, request).to_json())


class RethinkTool(Tool):
    """Rewrite an annotation that has gone stale, with sources.

    Closes its flags and pins it to today's code. With `mark`, it only asks someone to look into it.
    """

    output = RethinkOutput | CorrectionOutput
    example = {
        "target": "7c1e9a40b2d3",
        "reasoning": "Broker 2.3 buffers early messages",
        "sources": ["tests/test_client.py"],
        "set": {"intent": "Opens the connection", "constraints": []},
    }

    target: str = named("target", "id")
    """The annotation's id, or PATH:LINE."""
    reasoning: str
    """Why it was wrong."""
    sources: Texts = named("sources", "source", default=[])
    """At least one file, test, commit or document that shows it."""
    set: dict[str, Any] = {}
    """New values. Text: intent, reasoning, risk_notes. Lists of text, replaced whole: constraints,
    tags, semantic_dependencies (PATH:ANCHOR:WHY)."""
    cascade: bool = False
    """Also flag the annotations that depend on it."""
    depth: int | None = Field(None, ge=0)
    dry_run: bool = False
    correct: bool | None = None
    """The default, unless `mark` is given."""
    mark: bool = False
    mark_type: MarkType | None = named("type", "mark_type", default=None)
    marked_for: str | None = named("for", "marked_for", default=None)
    """With `mark`: who should look."""

    def run(self, project: Project) -> Answer:
        if self.correct == self.mark:
            raise ChronicleError("Give either `correct` or `mark`.")
        if self.mark:
            if self.sources or self.set or self.cascade or self.depth or self.dry_run:
                raise ChronicleError("`mark` takes only `target`, `reasoning`, `type` and `for`.")
            kind, assignee = self.mark_type or "correction", self.marked_for
            marking = Flag(self.reasoning, self.target, mark_type=kind, marked_for=assignee)
            return Answer(flag(project, marking).to_json())
        if self.mark_type or self.marked_for:
            raise ChronicleError("`type` and `for` go with `mark`.")
        options = self.model_dump(include={"cascade", "depth", "dry_run"})
        request = Rethink(self.target, self.reasoning, self.sources, self.set, **options)
        return Answer(rethink(project, request).to_json())


class ConfirmTool(Tool):
    """Say that annotations are still true of today's code, after checking them.

    Closes agents' flags. A person's flag stays open for a person to close.
    """

    output = ConfirmOutput
    example = {"targets": ["7c1e9a40b2d3"], "reason": "test_connect_drains still passes"}

    targets: Texts = named("targets", "target", "id", "ids")
    """Each is an id, or PATH:LINE."""
    reason: str
    """What you checked."""
    path: str | None = None
    """With `lines`: where it belongs now, if it shows on the wrong code."""
    lines: LineRange | None = None

    def run(self, project: Project) -> Answer:
        request = Confirm(self.targets, self.reason, self.path, self.lines)
        return Answer(confirm(project, request).to_json())


class RetractTool(Tool):
    """Withdraw annotations that are no longer true at all. They stay in the history."""

    output = RetractOutput
    example = {"targets": ["7c1e9a40b2d3"], "reason": "The queue is gone"}

    targets: Texts = named("targets", "target", "id", "ids")
    """Each is an id, or PATH:LINE."""
    reason: str

    def run(self, project: Project) -> Answer:
        return Answer(retract(project, Retract(self.reason, self.targets)).to_json())
