"""The editor commands, run in a worker: their arguments, and the action that each calls."""

from typing import Any, ClassVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from chronicle_lsp.actions.annotate import Annotate, annotate
from chronicle_lsp.actions.confirm import Confirm, confirm
from chronicle_lsp.actions.correct import Correct, correct
from chronicle_lsp.actions.flag import Flag, flag
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.rethink import Rethink, rethink
from chronicle_lsp.actions.retract import Retract, retract
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.lsp.places import real_path, selected_lines
from chronicle_lsp.model.values import Json, Lines
from chronicle_lsp.notes.shapes import explain


class Position(BaseModel):
    line: int = Field(ge=0)
    character: int = Field(ge=0)


class Range(BaseModel):
    start: Position
    end: Position


class Command(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)
    needs: ClassVar[tuple[str, ...]] = ()
    """The text without which it opens a draft."""

    uri: str
    """Any file in the repository; for `annotate`, the file to annotate."""

    @property
    def is_complete(self) -> bool:
        return all(getattr(self, name) is not None for name in self.needs)

    def run(self, project: Project) -> Json:
        raise NotImplementedError


class AboutAnnotation(Command):
    id: str
    """The annotation's id."""


class AnnotateCommand(Command):
    needs = ("intent",)

    range: Range | None = None
    """An empty range means the symbol that starts on its line, else that line; none, the file."""
    anchor: str | None = None
    intent: str | None = None
    reasoning: str | None = None
    constraints: list[str] = []
    risk_notes: str | None = Field(None, validation_alias=AliasChoices("risk_notes", "risk"))
    tags: list[str] = []
    depends_on: list[str] = Field(
        [], validation_alias=AliasChoices("depends_on", "semantic_dependencies")
    )
    """Each is PATH:ANCHOR[:WHY]."""
    related: list[str] = []
    """Each is an annotation's id."""
    kind: str = "intent"

    def path(self, project: Project) -> str:
        return project.path(str(real_path(self.uri)))

    def lines(self, project: Project) -> Lines | None:
        if not self.range:
            return None
        start, end = ((it.line, it.character) for it in (self.range.start, self.range.end))
        lines = selected_lines(start, end)
        source = project.files.working(self.path(project))
        if not source:
            return lines
        owner = source.outline.around(lines) if start == end else None
        if owner and owner.starts[0] <= lines.start <= owner.starts[1]:
            return owner.lines
        # An editor has one more line than git when the file ends with a line break.
        return Lines(*(it - (it == source.whole.end + 1) for it in lines))

    def run(self, project: Project) -> Json:
        return self.run_on(project, self.lines(project))

    def run_on(self, project: Project, lines: Lines | None) -> Json:
        request = Annotate(
            path=self.path(project),
            intent=self.intent or "",
            anchor=self.anchor,
            lines=lines,
            reasoning=self.reasoning,
            constraints=tuple(self.constraints),
            risk=self.risk_notes,
            tags=tuple(self.tags),
            depends_on=tuple(self.depends_on),
            related=tuple(self.related),
            kind=self.kind,
        )
        return annotate(project, request).to_json()


class FlagCommand(AboutAnnotation):
    needs = ("reason",)

    reason: str | None = None

    def run(self, project: Project) -> Json:
        return flag(project, Flag(self.reason or "", self.id)).to_json()


class CorrectCommand(AboutAnnotation):
    field: str | None = None
    remove: str | None = None
    """The list item, or the phrase of a text field, that is wrong."""
    amend: str | None = None
    """Replaces that; without `remove`, it replaces a text field or is added to a list."""
    reason: str | None = None

    @property
    def is_complete(self) -> bool:
        return self.field is not None and (self.remove, self.amend) != (None, None)

    def run(self, project: Project) -> Json:
        request = Correct(self.id, self.field or "", self.remove, self.amend, self.reason)
        return correct(project, request).to_json()


class RethinkCommand(AboutAnnotation):
    needs = ("reasoning", "sources")

    reasoning: str | None = None
    sources: list[str] | None = None
    set: dict[str, Any] = {}
    """The new value of each field to change."""
    cascade: bool = False
    """Also flag the annotations that depend on it."""

    def run(self, project: Project) -> Json:
        request = Rethink(self.id, self.reasoning or "", self.sources or [], self.set, self.cascade)
        return rethink(project, request).to_json()


class ConfirmCommand(AboutAnnotation):
    reason: str | None = None

    def run(self, project: Project) -> Json:
        return confirm(project, Confirm([self.id], self.reason)).to_json()


class RetractCommand(AboutAnnotation):
    needs = ("reason",)

    reason: str | None = None

    def run(self, project: Project) -> Json:
        return retract(project, Retract(self.reason or "", [self.id])).to_json()


COMMANDS: dict[str, type[Command]] = {
    "annotate": AnnotateCommand,
    "flag": FlagCommand,
    "correct": CorrectCommand,
    "rethink": RethinkCommand,
    "confirm": ConfirmCommand,
    "retract": RetractCommand,
}


def parse_command(name: str, arguments: Json) -> Command:
    try:
        return COMMANDS[name].model_validate(arguments)
    except ValidationError as error:
        raise ChronicleError(f"chronicle.{name} has a wrong argument: {explain(error)}.") from None
