"""git-chronicle's way of annotating: one JSON object about one commit."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from pydantic import Field, ValidationError

from chronicle_lsp.actions.annotate import new_id
from chronicle_lsp.actions.pins import pin_committed
from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.annotation import Entry, Site
from chronicle_lsp.model.claim import require_text
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import Json, timestamp
from chronicle_lsp.notes.document import Unreadable, parse_documents
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.reading import OTHER_VALUES, stored_entries
from chronicle_lsp.notes.shapes import (
    CrossCuttingEntry,
    Many,
    RegionEntry,
    Shape,
    Statement,
    WisdomEntry,
    explain,
)
from chronicle_lsp.notes.writing import new_v1_note, new_v3_note, region_json, signature
from chronicle_lsp.placement.trail import TextTrail


class WisdomInput(WisdomEntry):
    category: Literal["dead_end", "gotcha", "insight", "unfinished_thread"]


class AnnotateInput(Shape):
    """What `annotate --live` reads."""

    commit: str | None = None
    summary: str = Field(pattern=r"\S")
    task: str | None = None
    wisdom: Many[WisdomInput] = []
    regions: Many[RegionEntry] = []
    cross_cutting: Many[CrossCuttingEntry] = []


@dataclass(frozen=True)
class AnnotateCommit:
    commit: str = "HEAD"
    """Used when the input names none."""
    json_input: bytes | None = None
    summary: str | None = None
    """With neither this nor an input, the commit's subject is the summary."""


class CommitAnnotated(NamedTuple):
    commit: str
    ids: list[str]
    wisdom_written: int
    regions_written: int
    warnings: list[str]

    def to_json(self) -> Json:
        return {"success": True, **self._asdict()}


def annotate_commit(project: Project, request: AnnotateCommit) -> CommitAnnotated:
    given = _parse(request.json_input) if request.json_input is not None else None
    commit = project.repository.require_commit((given and given.commit) or request.commit)
    automatic = given is None and request.summary is None
    if given is None:
        about = project.repository.objects.commit(commit)
        summary = (about and about.subject) or "No message" if automatic else request.summary
        given = AnnotateInput(summary=require_text(summary, "summary"))
    project.snapshot()
    store = project.store()
    with PendingStore(project.repository).locked():
        note = store.latest().require_writable(commit)
        writer = _Writer(project, commit, note or {})
        fragment = writer.fragment(given)
        if note is None and (given.regions or given.cross_cutting):
            header = new_v1_note(commit, given.summary) | (
                {"task": given.task} if given.task else {}
            )
        elif note is None:
            header = new_v3_note(commit, given.summary, writer.actor.name, "live")
        elif automatic or note.get("summary") == given.summary:
            header = {}
        else:
            header = {OTHER_VALUES: {"summary": [given.summary]}}
        store.add({commit: header | fragment}, f"annotate commit {commit[:12]}")
    counts = (len(fragment.get(array, ())) for array in ("wisdom", "regions"))
    return CommitAnnotated(commit, writer.ids, next(counts), next(counts), writer.warnings)


def _parse(content: bytes) -> AnnotateInput:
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


class _Writer:
    def __init__(self, project: Project, commit: str, note: Json) -> None:
        self._project, self._commit = project, commit
        self._stored = {_identity(it.statement) for it in stored_entries(note)}
        self.actor = project.actor()
        self.ids: list[str] = []
        self.warnings: list[str] = []

    def fragment(self, given: AnnotateInput) -> Json:
        arrays: dict[str, list[Json | None]] = {
            "regions": [self._region(it) for it in given.regions],
            "wisdom": [self._wisdom(it) for it in given.wisdom],
            "cross_cutting": [it.model_dump() for it in given.cross_cutting],
        }
        return {
            array: kept for array, items in arrays.items() if (kept := list(filter(None, items)))
        }

    def _region(self, given: RegionEntry) -> Json | None:
        require_text(given.intent, "intent")
        entry = self._entry(given)
        return region_json(entry) if entry else None

    def _wisdom(self, given: WisdomInput) -> Json | None:
        require_text(given.content, "content")
        if given.lines and not given.file:
            raise ChronicleError("A wisdom entry has `lines` but no `file`. Add the file.")
        entry = self._entry(given)
        if not entry:
            return None
        stored: Json = {"category": given.category, "content": given.content}
        for site in entry.sites:
            stored |= {"file": site.file, **({"lines": site.lines.to_json()} if site.lines else {})}
        return stored | signature(
            entry.id, entry.author, entry.by_agent, entry.timestamp, entry.pin
        )

    def _entry(self, given: RegionEntry | WisdomInput) -> Entry | None:
        """None if the note says this already, so that running the same input twice is harmless."""
        if given.lines and not 0 <= given.lines.start <= given.lines.end:
            raise ChronicleError(f"In {given.file}, the lines end before they start. Swap them.")
        statement = given.statement()
        site, pin = self._pinned(statement) if statement.sites else (None, None)
        statement = statement._replace(sites=(site,) if site else ())
        if _identity(statement) in self._stored:
            return None
        self._stored.add(_identity(statement))
        entry = Entry(
            new_id(), self._commit, statement.kind, statement.claim, statement.sites,
            self.actor.name, timestamp(), self.actor.is_agent, related=statement.related,
        )  # fmt: skip
        self.ids += [entry.id] if site else []
        return replace(entry, pin=pin)

    def _pinned(self, statement: Statement) -> tuple[Site, Pin | None]:
        (site,) = statement.sites
        if site.file.startswith(("/", "../")):
            site = site._replace(file=self._project.path(site.file))
        files = self._project.files
        source = files.at(self._commit, site.file)
        if not source:
            if not files.repository.objects.item(self._commit, site.file):
                self.warnings.append(f"{site.file} is not in commit {self._commit[:7]}.")
            return site, None
        lines = TextTrail.at_site(source, site).lines
        if site.lines and lines != site.lines:
            now = f"lines {lines}" if lines else "the whole file"
            self.warnings.append(f"{site.file}:{site.lines} does not fit, so {now} was annotated.")
        pin = pin_committed(files, self._commit, source, lines, statement.claim.prose)
        return site._replace(lines=lines), pin


def _identity(statement: Statement) -> tuple[object, ...]:
    return statement.claim, *((site.file, site.lines) for site in statement.sites)
