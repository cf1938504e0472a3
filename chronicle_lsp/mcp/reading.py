"""The tools that change nothing."""

from pydantic import Field

from chronicle_lsp.actions.as_text import listing_text, reading_text
from chronicle_lsp.actions.budget import LEAST_BUDGET
from chronicle_lsp.actions.listing import Search, search
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.read import Only, Read, read
from chronicle_lsp.actions.schemas.reading import ReadOutput, SearchOutput
from chronicle_lsp.mcp.arguments import Answer, LineRange, Texts, Tool, named

DEFAULT_BUDGET = 6000


class ReadTool(Tool):
    """Read the reasons, constraints and dead ends recorded on code.

    Call it on the files that you are about to change, and again with `diff` after editing, to find
    the annotations that you may have made stale. `current` is what an annotation says now. One with
    `warnings` was flagged or contradicted: check it before you rely on it. Give `compact` unless
    you need their history.
    """

    output = ReadOutput
    example = {"path": "src/client.py", "anchor": "Client.connect"}
    read_only = True

    path: str | None = None
    """A file or folder, absolute or from the repository's root."""
    paths: Texts = []
    """Several of them."""
    anchor: str | None = None
    """Only this symbol of the file, such as Client.connect."""
    lines: LineRange | None = None
    diff: bool | str | None = Field(None, union_mode="left_to_right")
    """true: what uncommitted changes touch, and what depends on that. Or a base, such as main."""
    only: Only | None = None
    """What must not break, why it is so, or what is flagged or contradicted."""
    kind: Texts = named("kind", "kinds", default=[])
    tag: Texts = named("tag", "tags", default=[])
    min_confidence: float = Field(0, ge=0, le=1)
    field: str | None = None
    """Score confidence for this field alone."""
    at: str | None = None
    """Read this commit instead of the work tree."""
    compact: bool = False
    """Leave out history and empty keys, as is done anyway when the budget is short."""
    budget: int = Field(DEFAULT_BUDGET, ge=LEAST_BUDGET)
    """In tokens. The least useful are dropped to fit, and `dropped` says so."""

    def run(self, project: Project) -> Answer:
        since = "HEAD" if self.diff is True else self.diff or None
        request = Read(
            self.path,
            self.anchor,
            self.lines,
            self.field,
            self.at,
            more_paths=self.paths,
            diff=since,
            kinds=self.kind,
            tags=self.tag,
            min_confidence=self.min_confidence,
            only=self.only,
            compact=self.compact,
            budget=self.budget,
        )
        reading = read(project, request)
        return Answer(reading.to_json(), reading_text(reading))


class SearchTool(Tool):
    """Search annotations, corrections and commit summaries, best first.

    Use it to learn whether something was already tried or decided, when you know no file to read.
    """

    output = SearchOutput
    example = {"query": "retry backoff"}
    read_only = True

    query: str = named("query", "words")
    """Any text. maxRetries, max_retries and "max retries" find each other."""
    limit: int = Field(8, ge=1, le=100)

    def run(self, project: Project) -> Answer:
        found = search(project, Search(self.query, self.limit))
        return Answer(found.to_json(), listing_text(found))
