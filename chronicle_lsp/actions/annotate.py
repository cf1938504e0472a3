"""Writing a new annotation."""

import secrets
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.pins import pin_committed, pin_working
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.targets import find_target
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.git.history import commits_touching
from chronicle_lsp.git.repository import Repository
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Entry, Related, Site
from chronicle_lsp.model.claim import Claim, Constraint, Dependency, require_text
from chronicle_lsp.model.display import one_line
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import ID_LENGTH, Json, Lines, timestamp
from chronicle_lsp.notes.document import require_within_limit, serialise
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.writing import region_json
from chronicle_lsp.placement.trail import TextTrail
from chronicle_lsp.source.text import MOST_BYTES, Source


@dataclass(frozen=True)
class Annotate:
    path: str
    intent: str
    anchor: str | None = None
    lines: Lines | None = None
    reasoning: str | None = None
    constraints: tuple[str, ...] = ()
    risk: str | None = None
    tags: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    """Each is `PATH:ANCHOR[:WHY]`."""
    related: tuple[str, ...] = ()
    """Each is an id or `PATH:LINE`."""
    kind: str = "intent"
    commit: str | None = None
    """Annotate the file as this commit has it, rather than as it is now."""


class Annotated(NamedTuple):
    id: str
    commit: str | None
    """None while it is pending."""
    site: Site

    @property
    def message(self) -> str:
        pending = " It stays in this clone until those lines are committed." * (not self.commit)
        return f"Annotated {one_line(self.site.symbol or self.site.file)}.{pending}"

    def to_json(self) -> Json:
        lines = self.site.lines and self.site.lines.to_json()
        place = {"file": self.site.file, "lines": lines}
        return {"id": self.id, "commit": self.commit, **place, "message": self.message}


def new_id() -> str:
    return secrets.token_hex(ID_LENGTH // 2)


def annotate(project: Project, request: Annotate) -> Annotated:
    claim = _claim(project, request)
    snapshot, path = project.snapshot(request.commit), project.path(request.path)
    source = snapshot.source(path)
    pin: Pin | None = None
    if source:
        site = site_in(source, request.anchor, request.lines)
        if request.commit:
            pin = pin_committed(snapshot.files, snapshot.commit, source, site.lines, claim.prose)
        else:
            pin = pin_working(snapshot, source, site.lines, claim.prose)
    else:
        site = _folder(snapshot, path, request)
    commit = pin.commit if pin else first_commit_with(project.repository, snapshot.commit, path)
    actor = project.actor()
    entry = Entry(
        id=new_id(),
        commit=commit,
        kind=require_text(request.kind, "kind"),
        claim=claim,
        sites=(site._replace(lines=pin.lines) if pin else site,),
        author=actor.name,
        timestamp=timestamp(),
        by_agent=actor.is_agent,
        related=tuple(_related(project, snapshot, target) for target in request.related),
        pin=pin,
    )
    fragment = {"regions": [region_json(entry)]}
    pending = PendingStore(project.repository)
    with pending.locked():
        if commit:
            project.store().add_entries({commit: fragment}, f"annotate {entry.id}")
        elif source:
            require_within_limit(len(serialise(fragment)))
            pending.add(entry.id, fragment, source.blob_id, source.content)
    return Annotated(entry.id, commit, site)


def follow_selection(project: Project, path: str, text: str, lines: Lines) -> Lines:
    """Where lines that were chosen in `text` are now. The file may change while someone types."""
    now = project.files.working(path)
    match = now and TextTrail(Source(path, text.encode(errors="replace")), lines).follow(now)
    if not match or not match.lines:
        raise ChronicleError(f"The lines you chose are no longer in {path}. Choose them again.")
    return match.lines


def site_in(source: Source, anchor: str | None, lines: Lines | None) -> Site:
    """The place that an anchor, some lines, both or neither mean in a file."""
    if lines and not (lines.start <= lines.end and source.whole.contains(lines)):
        raise ChronicleError(
            f"{source.path} has {len(source.lines)} lines, so {lines} is not in it."
        )
    outline = source.outline
    if not anchor:
        owner = outline.around(lines) if lines else None
        return Site(source.path, lines, owner and owner.qualified_name, owner and owner.kind)
    if lines and not source.language.grammar:
        return Site(source.path, lines, anchor, "section")
    symbols = outline.named(anchor)
    if not symbols:
        known = listing((symbol.qualified_name for symbol in outline.symbols), like=anchor)
        raise ChronicleError(
            f"No symbol matching '{anchor}' in {source.path}. Its symbols: {known}. "
            "Use one of these, or --lines."
        )
    fitting = [it for it in symbols if not lines or lines.shared(it.extent)]
    fitting = [it for it in fitting if it.kind != "impl"] or fitting
    if len(fitting) != 1:
        places = listing(f"{it.qualified_name} (lines {it.lines})" for it in symbols)
        raise ChronicleError(f"'{anchor}' is {places}. Choose one with --lines.")
    return Site(source.path, lines or fitting[0].lines, fitting[0].qualified_name, fitting[0].kind)


def _folder(snapshot: Snapshot, path: str, request: Annotate) -> Site:
    item = snapshot.repository.objects.item(snapshot.commit, path)
    if item and item.is_folder and not (request.anchor or request.lines):
        return Site(path)
    work_tree = snapshot.repository.work_tree
    if not item and work_tree and (work_tree / path).is_dir():
        raise ChronicleError(f"The folder {path} is not committed. Commit it, or annotate a file.")
    if item or snapshot.files.exists_in_work_tree(path):
        raise ChronicleError(
            f"{path} cannot be annotated there: it is deleted, a folder, binary, "
            f"or over {MOST_BYTES:,} bytes."
        )
    raise ChronicleError(f"There is no file {path} in this repository. Check the path.")


def first_commit_with(repository: Repository, tip: str, folder: str) -> str:
    """A folder has no lines to follow, so its annotations go where a rebase seldom reaches."""
    touching = reversed(commits_touching(repository, tip, folder))
    return next((it for it in touching if repository.objects.item(it, folder)), tip)


def _claim(project: Project, request: Annotate) -> Claim:
    dependencies = [Dependency.parse(text) for text in request.depends_on]
    return Claim(
        require_text(request.intent, "intent"),
        (request.reasoning or "").strip() or None,
        (request.risk or "").strip() or None,
        tuple(require_text(tag, "tag") for tag in request.tags),
        tuple(Constraint(require_text(text, "constraint")) for text in request.constraints),
        tuple(it._replace(file=project.path(it.file)) for it in dependencies),
    )


def _related(project: Project, snapshot: Snapshot, target: str) -> Related:
    region = find_target(project, snapshot, target)
    return Related(region.entry.commit or "", region.name, "related", region.id)
