"""The protocol extension's messages and the editor commands' results, described for `schema`."""

from typing import Any

from chronicle_lsp.actions.schemas.annotation import Annotation, Dependent
from chronicle_lsp.actions.schemas.base import Output
from chronicle_lsp.actions.schemas.reading import HistoryOutput
from chronicle_lsp.actions.schemas.upkeep import SyncOutput
from chronicle_lsp.actions.schemas.writing import (
    AnnotateOutput,
    ConfirmOutput,
    CorrectionOutput,
    RethinkOutput,
    RetractOutput,
)
from chronicle_lsp.lsp.commands import COMMANDS, AboutAnnotation, Command, Range
from chronicle_lsp.lsp.queries import AnnotationParams, SearchParams


class NoParams(Output):
    pass


class TextDocument(Output):
    uri: str


class AnnotationsParams(Output):
    textDocument: TextDocument
    range: Range | None = None
    """Only the annotations on these lines."""


class DidChangeParams(Output):
    uri: str
    """The root of the work tree."""


class PlacedAnnotation(Annotation):
    """An annotation, with what an editor needs to show it."""

    uri: str
    range: Range
    """Its lines, in the negotiated encoding; the first line for a whole file or folder."""
    headline: str
    """What it says today, in one line."""
    needs_review: bool
    """It is flagged, contradicted or in conflict."""
    whole_folder: bool
    values: dict[str, list[str]]
    """Each field's values today, as `chronicle.correct` and `chronicle.rethink` take them."""


class PlacedDependent(Dependent, PlacedAnnotation):
    pass


class RegionsResult(Output):
    regions: list[PlacedAnnotation]


class HistoryResult(HistoryOutput):
    markdown: str
    """The chain, ready to show."""


class CascadePreviewResult(Output):
    regions: list[PlacedDependent]
    """What a cascade would flag, nearest first."""
    mentions: list[PlacedAnnotation]
    """Annotations that merely name the symbol. A cascade leaves them alone."""


class StatusResult(Output):
    """Added up over the workspace's repositories."""

    open_flags: int
    unsent: int
    pending: int
    last_fetched: str | None
    """The oldest of them."""
    never_fetched: bool
    summary: str


class DraftResult(Output):
    draft: str
    """The URI of the file that was opened. Nothing is stored yet."""


class SyncArguments(Command):
    pass


class ShowArguments(AboutAnnotation):
    uri: str
    """An open file that the annotation is on."""
    quiet: bool = False
    """Only make it the subject of the code actions."""


REQUESTS: dict[str, tuple[Any, Any]] = {
    "chronicle/annotations": (AnnotationsParams, RegionsResult),
    "chronicle/history": (AnnotationParams, HistoryResult),
    "chronicle/cascadePreview": (AnnotationParams, CascadePreviewResult),
    "chronicle/reviewQueue": (NoParams, RegionsResult),
    "chronicle/search": (SearchParams, RegionsResult),
    "chronicle/status": (NoParams, StatusResult),
}
_COMMAND_RESULTS: dict[str, Any] = {
    "annotate": AnnotateOutput | DraftResult,
    "flag": CorrectionOutput | DraftResult,
    "correct": CorrectionOutput | DraftResult,
    "rethink": RethinkOutput | DraftResult,
    "confirm": ConfirmOutput,
    "retract": RetractOutput | DraftResult,
    "sync": SyncOutput,
}
_COMMAND_ARGUMENTS = COMMANDS | {"sync": SyncArguments, "show": ShowArguments}

PROTOCOL_SCHEMAS: dict[str, Any] = {
    **{f"{method}-params": params for method, (params, _) in REQUESTS.items()},
    "chronicle/didChange-params": DidChangeParams,
    **{f"{method}-result": result for method, (_, result) in REQUESTS.items()},
    **{f"chronicle.{name}-arguments": model for name, model in _COMMAND_ARGUMENTS.items()},
    **{f"chronicle.{name}-result": model for name, model in _COMMAND_RESULTS.items()},
}
