"""How much is annotated, what needs attention, and what has not been shared."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache

from chronicle_lsp.actions.listing import review_queue
from chronicle_lsp.actions.outgoing import Item, items_elsewhere, items_of
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.remotes import default_remote, last_fetched, unfetched_warning
from chronicle_lsp.git.remote import tracking_ref
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import Unreadable
from chronicle_lsp.notes.store import Notes


@dataclass(frozen=True)
class Attention:
    """The part of the status that is cheap enough for a status bar."""

    open_flags: int
    unsent: int
    """Annotations and corrections that the remote lacked when it was last reached."""
    pending: int
    remote: str | None
    last_fetched: str | None
    never_fetched: bool


@dataclass(frozen=True)
class Status:
    attention: Attention
    notes: int
    annotations: int
    states: dict[str, int]
    retracted: int
    files: int
    annotated_files: int
    problems: int
    warning: str | None

    def to_json(self) -> Json:
        values = asdict(self)
        return dict(values.pop("attention")) | values


def attention(project: Project) -> Attention:
    snapshot, remote = project.snapshot(), default_remote(project)
    doubted = {it.id: it for it in review_queue(project, with_contradicted=False)}
    (theirs,) = project.repository.resolve(tracking_ref(remote)) if remote else (None,)
    return Attention(
        open_flags=sum(len(region.view.open_flags) for region in doubted.values()),
        unsent=_count_unsent(project, snapshot.notes_tip, theirs) if remote else 0,
        pending=len(snapshot.ask(Catalog.pending_ids)),
        remote=remote,
        last_fetched=last_fetched(project.repository, remote) if remote else None,
        never_fetched=unfetched_warning(project) is not None,
    )


def status(project: Project) -> Status:
    snapshot = project.snapshot()
    regions = snapshot.all_regions()
    standing = {region.id: region for region in regions if not region.withdrawn}
    states = Counter(region.state for region in standing.values())
    files = {it.path for it in project.repository.objects.changes(None, snapshot.commit)}
    return Status(
        attention(project),
        notes=len(snapshot.ask(Catalog.notes)),
        annotations=len(standing),
        states={state.value: states[state] for state in State},
        retracted=len({region.id for region in regions}) - len(standing),
        files=len(files),
        annotated_files=len(files & {region.file for region in regions if region.shown}),
        problems=len(snapshot.ask(Catalog.problems)),
        warning=unfetched_warning(project),
    )


@lru_cache(maxsize=8)
def _count_unsent(project: Project, own_tip: str | None, remote_tip: str | None) -> int:
    snapshot = project.snapshot_as_is()
    if remote_tip is None:
        return snapshot.ask(Catalog.count_annotations_and_corrections)
    ours, theirs = (Notes(project.repository, tip) for tip in (own_tip, remote_tip))
    here: set[Item] = set()
    for commit in ours.tree.changed_since(remote_tip):
        with suppress(Unreadable):
            here |= items_of(ours.get(commit) or {}, commit)
    return len(here - set(items_elsewhere(snapshot, theirs, here)))
