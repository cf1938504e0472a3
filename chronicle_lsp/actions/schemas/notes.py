"""A stored note, described with the shapes that read it. Any object may hold further keys."""

from pydantic import ConfigDict, Field

from chronicle_lsp.model.values import Json
from chronicle_lsp.notes import shapes
from chronicle_lsp.notes.reading import StoredCorrection, StoredPin
from chronicle_lsp.notes.shapes import Many, Shape


class Described(Shape):
    model_config = ConfigDict(use_attribute_docstrings=True)


class NoteCorrection(StoredCorrection, Described):
    id: str | None = None
    reason: str | None = None
    """git-chronicle's name for `correction_text`. Both are written, and either is read."""


class Signed(Described):
    """The keys that chronicle-lsp adds to git-chronicle's entries."""

    id: str | None = None
    author: str | None = None
    by_agent: bool = False
    timestamp: str | None = None
    pin: StoredPin | None = None
    corrections: Many[NoteCorrection] = []
    redacted: bool = False


class Region(Signed, shapes.RegionEntry):
    kind: str = "intent"


class Wisdom(Signed, shapes.WisdomEntry):
    pass


class Marker(Signed, shapes.MarkerEntry):
    pass


class Decision(Signed, shapes.DecisionEntry):
    pass


class CrossCutting(Signed, shapes.CrossCuttingEntry):
    pass


class Convention(Signed, shapes.ConventionEntry):
    pass


class Boundary(Signed, shapes.BoundaryEntry):
    pass


class AntiPattern(Signed, shapes.AntiPatternEntry):
    pass


class Knowledge(Described):
    """git-chronicle's store of rules, which is a note on no commit."""

    conventions: Many[Convention] = []
    boundaries: Many[Boundary] = []
    anti_patterns: Many[AntiPattern] = []


class Note(Knowledge):
    """One note in refs/notes/chronicle. Every array is read, whatever `schema` says."""

    version: str | None = Field(None, alias="schema")
    """`chronicle/v1`, `chronicle/v2`, `chronicle/v3` or `chronicle/knowledge-v1`."""
    commit: str | None = None
    timestamp: str | None = None
    summary: str | None = None
    task: str | None = None
    context_level: str | None = None
    narrative: Json | None = None
    provenance: Json | None = None
    regions: Many[Region] = []
    wisdom: Many[Wisdom] = []
    markers: Many[Marker] = []
    decisions: Many[Decision] = []
    cross_cutting: Many[CrossCutting] = []
    other_values: Json | None = None
    """Values that lost a merge, by key."""
    summary_redacted: bool = False
    """Everything but its annotations is erased, in every merge."""
    unparsed: list[str] = []
    """Text that was in the note and is not JSON."""


class ExportLine(Described):
    """One line that `export` writes and `import` reads."""

    commit_sha: str
    timestamp: str
    annotation: Note
