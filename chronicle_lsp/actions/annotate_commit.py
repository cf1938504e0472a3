"""git-chronicle's way of annotating: one JSON object about one commit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from chronicle_lsp.actions.adoption import copy_to_adopting_commits
from chronicle_lsp.actions.annotate import new_id
from chronicle_lsp.actions.commit_input import AnnotateInput, WisdomInput, parse_input
from chronicle_lsp.actions.pins import pin_committed
from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.model.annotation import Entry, Site
from chronicle_lsp.model.claim import require_text
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import Json, timestamp
from chronicle_lsp.notes.merge import SUMMARY_REDACTED
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.reading import OTHER_VALUES, stored_entries
from chronicle_lsp.notes.shapes import CrossCuttingEntry, RegionEntry, Statement
from chronicle_lsp.notes.writing import new_v1_note, new_v3_note, region_json, signature
from chronicle_lsp.placement.trail import TextTrail


@dataclass(frozen=True)
class AnnotateCommit:
    commit: str = "HEAD"
    """Used when the input names none."""
    json_input: bytes | None = None
    summary: str | None = None
    """With neither this nor an input, the commit's subject is the summary."""
    replaces: Sequence[str] = ()
    """The commits that it was squashed or amended from."""


class CommitAnnotated(NamedTuple):
    commit: str
    ids: list[str]
    wisdom_written: int
    regions_written: int
    warnings: list[str]

    def to_json(self) -> Json:
        return {"success": True, **self._asdict()}


def annotate_commit(project: Project, request: AnnotateCommit) -> CommitAnnotated:
    given = parse_input(request.json_input) if request.json_input is not None else None
    commit = project.repository.require_commit((given and given.commit) or request.commit)
    about = project.repository.objects.commit(commit)
    subject = (about and about.subject) or "No message"
    automatic = given is None and request.summary is None
    if given is None:
        summary = subject if request.summary is None else request.summary
        given = AnnotateInput(summary=summary, wisdom=_inherited(project, commit, request.replaces))
    given.summary = require_text(given.summary, "summary")
    project.snapshot()
    store = project.store()
    with PendingStore(project.repository).locked():
        note = store.latest().require_writable(commit)
        writer = _Writer(project, commit, note or {})
        fragment = writer.fragment(given)
        header = {} if note and automatic else _header(note, commit, given, writer.actor.name)
        store.add({commit: header | fragment}, f"annotate commit {commit[:12]}")
    warnings = writer.warnings
    if note and note.get(SUMMARY_REDACTED) and not automatic:
        warnings.append("This commit's summary was redacted, so only what names a file was stored.")
    if unknown := given.unknown_keys():
        warnings.append(f"These keys are unknown, and were not stored: {listing(unknown)}.")
    if not automatic and given.summary == subject.strip():
        warnings.append("The summary repeats the commit's subject. Say what the diff cannot show.")
    counts = (len(fragment.get(array, ())) for array in ("wisdom", "regions"))
    return CommitAnnotated(commit, writer.ids, next(counts), next(counts), warnings)


def _header(note: Json | None, commit: str, given: AnnotateInput, author: str) -> Json:
    task = {"task": given.task} if given.task else {}
    if note is None and (given.regions or given.cross_cutting):
        return new_v1_note(commit, given.summary) | task
    if note is None:
        return new_v3_note(commit, given.summary, author, "live") | task
    if note.get("summary") == given.summary:
        return task
    return {OTHER_VALUES: {"summary": [given.summary]}} | task


def _inherited(project: Project, commit: str, replaced: Sequence[str]) -> list[WisdomInput]:
    """Copies annotations to where their code arrived, and returns what was said of the commits."""
    if not replaced:
        return []
    sources = [project.repository.require_commit(it) for it in replaced]
    snapshot = project.snapshot(commit)
    copy_to_adopting_commits(project.store(), snapshot)
    contexts = snapshot.ask(lambda catalog: [catalog.context(it) for it in sources])
    texts = (text for it in contexts for text in (it.summary, *it.remarks) if text.strip())
    return [WisdomInput(category="insight", content=text) for text in texts]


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
            "wisdom": [self._wisdom(it) for it in given.all_wisdom()],
            "cross_cutting": [self._cross_cutting(it) for it in given.cross_cutting],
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
        if (given.lines or given.anchor) and not given.file:
            raise ChronicleError("A wisdom entry has `lines` or `anchor` but no `file`. Add it.")
        entry = self._entry(given)
        if not entry:
            return None
        stored: Json = {"category": given.category, "content": given.content}
        for site in entry.sites:
            stored |= {"file": site.file, **({"lines": site.lines.to_json()} if site.lines else {})}
        return stored | signature(
            entry.id, entry.author, entry.by_agent, entry.timestamp, entry.pin
        )

    def _cross_cutting(self, given: CrossCuttingEntry) -> Json | None:
        require_text(given.description, "description")
        if not self._is_new(given.statement()):
            return None
        entry_id, actor = new_id(), self.actor
        self.ids += [entry_id] if given.regions else []
        stored = given.model_dump(exclude={"regions": {"__all__": {"nature"}}})
        return stored | signature(entry_id, actor.name, actor.is_agent, timestamp(), None)

    def _is_new(self, statement: Statement) -> bool:
        """Running the same input twice must be harmless."""
        known = _identity(statement) in self._stored
        self._stored.add(_identity(statement))
        return not known

    def _entry(self, given: RegionEntry | WisdomInput) -> Entry | None:
        if given.lines and not 0 <= given.lines.start <= given.lines.end:
            raise ChronicleError(f"In {given.file}, the lines end before they start. Swap them.")
        statement = given.statement()
        site, pin = self._pinned(statement) if statement.sites else (None, None)
        statement = statement._replace(sites=(site,) if site else ())
        if not self._is_new(statement):
            return None
        entry = Entry(
            new_id(), self._commit, statement.kind, statement.claim, statement.sites,
            self.actor.name, timestamp(), self.actor.is_agent, related=statement.related,
        )  # fmt: skip
        self.ids += [entry.id] if site else []
        return replace(entry, pin=pin)

    def _from_root(self, path: str) -> str:
        """Paths should be from the root, but agents also give absolute ones, or ones from here."""
        if self._project.repository.objects.item(self._commit, path):
            return path
        if (self._project.folder / path).exists():
            return self._project.path(path)
        if path.startswith(("/", "../")):
            raise ChronicleError(f"There is no file {path}. Give its path from the root.")
        return path

    def _pinned(self, statement: Statement) -> tuple[Site, Pin | None]:
        (site,) = statement.sites
        files = self._project.files
        site = site._replace(file=self._from_root(site.file))
        source = files.at(self._commit, site.file)
        if not source:
            if not files.repository.objects.item(self._commit, site.file):
                self.warnings.append(f"{site.file} is not in commit {self._commit[:7]}.")
            return site, None
        lines = TextTrail.at_site(source, site).lines
        if site.lines and lines != site.lines:
            now = f"lines {lines}" if lines else "the whole file"
            self.warnings.append(f"{site.file}:{site.lines} does not fit, so {now} was annotated.")
        elif site.code_symbol and not lines:
            self.warnings.append(f"{site.file} has no {site.symbol}, so the file was annotated.")
        pin = pin_committed(files, self._commit, source, lines, statement.claim.prose)
        return site._replace(lines=lines), pin


def _identity(statement: Statement) -> tuple[object, ...]:
    return statement.claim, *((site.file, site.lines) for site in statement.sites)
