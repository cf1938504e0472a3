"""What git-chronicle's `annotate --live` has accepted, in any of its versions."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import (
    AliasChoices,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationError,
)

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.claim import Dependency
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import Unreadable, parse_documents
from chronicle_lsp.notes.shapes import (
    CrossCuttingEntry,
    DecisionEntry,
    Many,
    MarkerEntry,
    RegionEntry,
    Shape,
    Statement,
    Text,
    WisdomEntry,
    explain,
)

Category = Literal["dead_end", "gotcha", "insight", "unfinished_thread"]

_MARKER_CATEGORIES: dict[str, Category] = {
    **dict.fromkeys(["contract", "hazard", "security", "performance"], "gotcha"),
    **dict.fromkeys(["unstable", "deprecated", "tech_debt"], "unfinished_thread"),
}


class Open(Shape):
    """Keeps the keys that it does not know, so that the caller can be told of them."""

    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)


class WisdomInput(WisdomEntry, Open):
    category: Category
    file: str | None = Field(default=None, validation_alias=AliasChoices("file", "path"))
    """Without one, it is a remark on the whole commit."""
    anchor: str | None = None
    """A symbol in the file, instead of lines."""

    def statement(self) -> Statement:
        statement = super().statement()
        sites = tuple(site._replace(symbol=self.anchor) for site in statement.sites)
        return statement._replace(sites=sites)


class RegionInput(RegionEntry, Open):
    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Json:
        """Adds the shorter spellings, which validators and aliases accept but do not describe."""
        described = handler(core)
        keys = handler.resolve_ref_schema(described)["properties"]
        keys["anchor"] = keys["ast_anchor"]
        keys["constraints"]["items"] = {"anyOf": [{"type": "string"}, keys["constraints"]["items"]]}
        return described


class MarkerInput(MarkerEntry):
    file: str = Field(min_length=1, validation_alias=AliasChoices("file", "path"))

    def wisdom(self) -> WisdomInput:
        kind, claim = self.kind, self.statement().claim
        content = _sentences(claim.intent, claim.reasoning)
        if kind.target_file:
            content = f"Depends on {kind.target_file}:{kind.target_anchor} — {kind.assumption}"
        return WisdomInput(
            category=_MARKER_CATEGORIES.get(kind.type, "insight"),
            content=content,
            file=self.file,
            lines=self.lines,
            anchor=self.anchor.name if self.anchor else None,
        )


class Alternative(Shape):
    approach: str
    reason: Text = ""

    def __str__(self) -> str:
        return _labelled(self.approach, self.reason)


class Sentiment(Shape):
    feeling: str
    detail: Text = ""


class AnnotateInput(Open):
    """What `annotate --live` reads. The keys after `cross_cutting` are stored as wisdom."""

    commit: str | None = None
    """Any revision. Default: `--commit`, else HEAD."""
    summary: str
    """Why the commit takes this approach."""
    wisdom: Many[WisdomInput] = []
    regions: Many[RegionInput] = []
    cross_cutting: Many[CrossCuttingEntry] = []
    task: str | None = None
    motivation: str | None = None
    follow_up: str | None = None
    rejected_alternatives: Many[Alternative | str] = []
    decisions: Many[DecisionEntry] = []
    markers: Many[MarkerInput] = []
    sentiments: Many[Sentiment] = []

    def all_wisdom(self) -> Iterator[WisdomInput]:
        yield from self.wisdom
        remarks: list[tuple[Category, str | None]] = [
            ("insight", self.motivation),
            ("unfinished_thread", self.follow_up),
        ]
        remarks += [("dead_end", str(it)) for it in self.rejected_alternatives]
        remarks += [("insight", _labelled(it.feeling, it.detail)) for it in self.sentiments]
        yield from (WisdomInput(category=kind, content=text) for kind, text in remarks if text)
        for decision in self.decisions:
            revisit = decision.statement().claim.risk_notes
            content = _sentences(_labelled(decision.what, decision.why), revisit)
            for file, anchor, _ in map(Dependency.parse, decision.scope or [""]):
                yield WisdomInput(
                    category="insight", content=content, file=file, anchor=anchor or None
                )
        yield from (marker.wisdom() for marker in self.markers)

    def unknown_keys(self) -> list[str]:
        parts = [self, *self.wisdom, *self.regions]
        return list(dict.fromkeys(key for it in parts for key in it.model_extra or ()))


def parse_input(content: bytes) -> AnnotateInput:
    try:
        document, *others = parse_documents(content)
        if others:
            raise Unreadable("it holds more than one JSON object")
        return AnnotateInput.model_validate(document)
    except (Unreadable, ValidationError) as error:
        why = explain(error) if isinstance(error, ValidationError) else error
        raise ChronicleError(
            f"The input cannot be used: {why}. `git chronicle schema annotate-input` describes it."
        ) from None


def _labelled(label: str, text: str | None) -> str:
    return f"{label}: {text}" if text else label


def _sentences(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))
