"""The shape of each kind of stored entry, and what it says in our terms."""

import re
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from chronicle_lsp.model.annotation import Related, Site
from chronicle_lsp.model.claim import Claim, Constraint, Dependency
from chronicle_lsp.model.values import ROOT, Json, Lines, clean_path, content_id

REDACTED = "[redacted]"

_Item = TypeVar("_Item")
Many = Annotated[list[_Item], BeforeValidator(lambda value: [] if value is None else value)]
Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]

_DEPENDS_ON = re.compile(r"Depends on ([^\s:]+):(\S*) — (.*)", re.DOTALL)


class Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    return f"{where}: {first['msg']}" if where else first["msg"]


class Statement(NamedTuple):
    kind: str
    claim: Claim
    sites: tuple[Site, ...]
    """Empty for a remark about the whole commit."""
    related: tuple[Related, ...] = ()

    @property
    def content_id(self) -> str:
        """Leaves out lines and commit, since squashes repeat one entry with others."""
        places = [(site.file, site.symbol) for site in self.sites]
        claim = self.claim
        texts = (claim.intent, claim.reasoning, claim.risk_notes, claim.values("constraints"))
        return content_id(self.kind, places, *texts)


class StoredLines(Shape):
    start: int
    end: int


class StoredAnchor(Shape):
    name: Text = ""
    unit_type: Text = Field("", validation_alias=AliasChoices("unit_type", "type"))


class StoredConstraint(Shape):
    text: str
    source: Text = "author"


class StoredDependency(Shape):
    file: str
    anchor: Text = ""
    nature: Text = ""


class StoredRelated(Shape):
    commit: Text = ""
    anchor: Text = ""
    relationship: Text = ""
    id: str | None = None


def _site(file: str, lines: StoredLines | None = None, anchor: StoredAnchor | None = None) -> Site:
    valid = lines and 1 <= lines.start <= lines.end < 1 << 32
    span = Lines(lines.start, lines.end) if lines and valid else None
    if not anchor or not anchor.name:
        return Site(clean_path(file), span)
    return Site(clean_path(file), span, anchor.name, anchor.unit_type or None)


def _scope_site(scope: str) -> Site:
    path, anchor, _ = Dependency.parse(scope)
    return Site(clean_path(path), symbol=anchor or None)


def _labelled(label: str, text: str | None) -> str | None:
    return f"{label}: {text}" if text else None


def _as_constraint(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


class StoredClaim(Shape):
    intent: str | None = None
    reasoning: str | None = None
    risk_notes: str | None = None
    tags: Many[str] = []
    constraints: Many[Annotated[StoredConstraint, BeforeValidator(_as_constraint)]] = []
    semantic_dependencies: Many[StoredDependency] = []

    def claim(self) -> Claim:
        return Claim(
            self.intent or None,
            self.reasoning or None,
            self.risk_notes or None,
            tuple(self.tags),
            tuple(Constraint(it.text, it.source) for it in self.constraints),
            tuple(Dependency(it.file, it.anchor, it.nature) for it in self.semantic_dependencies),
        )


class EntryShape(Shape):
    kept_when_redacted: ClassVar[tuple[str, ...]]
    blanked_when_redacted: ClassVar[tuple[str, ...]]

    def statement(self) -> Statement:
        raise NotImplementedError

    def tombstone(self, stored: Json) -> Json:
        """The entry without its text, in a form that git-chronicle still reads."""
        kept = {key: stored[key] for key in self.kept_when_redacted if key in stored}
        return kept | dict.fromkeys(self.blanked_when_redacted, REDACTED)


class RegionEntry(StoredClaim, EntryShape):
    kept_when_redacted = ("file", "ast_anchor", "lines")
    blanked_when_redacted = ("intent",)

    file: str = Field(min_length=1, validation_alias=AliasChoices("file", "path"))
    intent: str
    ast_anchor: StoredAnchor | None = Field(
        None, validation_alias=AliasChoices("ast_anchor", "anchor")
    )
    lines: StoredLines | None = None
    related_annotations: Many[StoredRelated] = []

    def statement(self) -> Statement:
        site = _site(self.file, self.lines, self.ast_anchor)
        related = tuple(Related(**vars(it)) for it in self.related_annotations)
        return Statement("intent", self.claim(), (site,), related)


class WisdomEntry(EntryShape):
    kept_when_redacted = ("category", "file", "lines")
    blanked_when_redacted = ("content",)

    category: str = "insight"
    content: str
    file: str | None = None
    lines: StoredLines | None = None

    def statement(self) -> Statement:
        depends = _DEPENDS_ON.fullmatch(self.content)
        dependencies = (Dependency(*depends.groups()),) if depends else ()
        claim = Claim(self.content, semantic_dependencies=dependencies)
        return Statement(self.category, claim, (_site(self.file, self.lines),) if self.file else ())


class MarkerKind(Shape):
    type: str
    description: Text = ""
    revisit_when: str | None = None
    replacement: str | None = None
    target_file: str | None = None
    target_anchor: Text = ""
    assumption: Text = ""


class MarkerEntry(EntryShape):
    kept_when_redacted = ("file", "anchor", "lines")
    blanked_when_redacted = ()

    file: str = Field(min_length=1)
    anchor: StoredAnchor | None = None
    lines: StoredLines | None = None
    kind: MarkerKind

    def statement(self) -> Statement:
        it = self.kind
        claim = Claim(
            it.description or it.assumption,
            _labelled("Revisit when", it.revisit_when) or _labelled("Use instead", it.replacement),
            semantic_dependencies=(
                (Dependency(it.target_file, it.target_anchor, it.assumption),)
                if it.target_file
                else ()
            ),
        )
        return Statement(it.type, claim, (_site(self.file, self.lines, self.anchor),))

    def tombstone(self, stored: Json) -> Json:
        return super().tombstone(stored) | {"kind": {"type": "hazard", "description": REDACTED}}


class DecisionEntry(EntryShape):
    kept_when_redacted = ("stability", "scope")
    blanked_when_redacted = ("what", "why")

    what: str
    why: str | None = None
    revisit_when: str | None = None
    scope: Many[str] = []

    def statement(self) -> Statement:
        claim = Claim(self.what, self.why or None, _labelled("Revisit when", self.revisit_when))
        return Statement("decision", claim, tuple(map(_scope_site, filter(None, self.scope))))


class CrossCuttingEntry(EntryShape):
    kept_when_redacted = ("regions",)
    blanked_when_redacted = ("description",)

    description: str
    regions: Many[StoredDependency] = []
    tags: Many[str] = []

    def statement(self) -> Statement:
        sites = tuple(Site(clean_path(it.file), symbol=it.anchor or None) for it in self.regions)
        return Statement("cross_cutting", Claim(self.description, tags=tuple(self.tags)), sites)


class ConventionEntry(EntryShape):
    kept_when_redacted = ("id", "scope", "stability")
    blanked_when_redacted = ("rule",)

    scope: str = ROOT
    rule: str

    def statement(self) -> Statement:
        return Statement("convention", Claim(self.rule), (_site(self.scope),))


class BoundaryEntry(EntryShape):
    kept_when_redacted = ("id", "module")
    blanked_when_redacted = ("owns", "boundary")

    module: str = ROOT
    owns: str | None = None
    boundary: str

    def statement(self) -> Statement:
        claim = Claim(self.boundary, _labelled("Owns", self.owns))
        return Statement("boundary", claim, (_site(self.module),))


class AntiPatternEntry(EntryShape):
    kept_when_redacted = ("id",)
    blanked_when_redacted = ("pattern", "instead")

    pattern: str
    instead: str | None = None

    def statement(self) -> Statement:
        claim = Claim(self.pattern, _labelled("Instead", self.instead))
        return Statement("anti_pattern", claim, (Site(ROOT),))


RULE_ARRAYS: dict[str, type[EntryShape]] = {
    "conventions": ConventionEntry,
    "boundaries": BoundaryEntry,
    "anti_patterns": AntiPatternEntry,
}
# Every array is read whatever the note's `schema` says: merged notes hold several.
ENTRY_ARRAYS: dict[str, type[EntryShape]] = {
    "regions": RegionEntry,
    "wisdom": WisdomEntry,
    "markers": MarkerEntry,
    "decisions": DecisionEntry,
    "cross_cutting": CrossCuttingEntry,
    **RULE_ARRAYS,
}
