"""Putting an annotation on the commit that brought its code."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from chronicle_lsp.actions.annotate import first_commit_with
from chronicle_lsp.actions.pins import pin_committed
from chronicle_lsp.git.history import reachable
from chronicle_lsp.index.outsiders import notes_outside_history
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Annotation, Origin
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.merge import merge
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.reading import stored_entries
from chronicle_lsp.notes.store import NoteStore
from chronicle_lsp.notes.writing import copy_of, with_corrections
from chronicle_lsp.placement.arrival import resemblance_in
from chronicle_lsp.placement.placer import placement_of, trail_of


def attach_pending(store: NoteStore, snapshot: Snapshot, ids: Iterable[str]) -> bool:
    """Moves pending annotations whose lines are now committed into the notes."""
    arrived = [it for it in _arrived(snapshot, ids) if not _is_partly_committed(snapshot, it)]
    if not arrived:
        return False
    pending = PendingStore(store.repository)
    with pending.locked():
        notes = pending.notes()
        attached = _copy(store, snapshot, {it: notes[it.id] for it in arrived if it.id in notes})
        # Only now: a crash in between leaves a copy that the next attempt merges.
        for annotation_id in attached:
            pending.remove(annotation_id)
    return True


def copy_to_adopting_commits(store: NoteStore, snapshot: Snapshot) -> None:
    """After a rebase or a squash, so that they outlive `git notes prune` and can be pushed."""
    if not (head := snapshot.commit):
        return
    outside = snapshot.ask(lambda catalog: notes_outside_history(catalog, store.repository, head))
    ids = {
        it.id
        for _, it in snapshot.ask(lambda catalog: catalog.entries_in(outside))
        if not it.is_rule
    }
    annotations = snapshot.ask(lambda catalog: catalog.annotations(ids))
    homeless = [it.id for it in annotations if all(e.commit in outside for e in it.entries)]
    adopted = _arrived(snapshot, homeless)
    with PendingStore(store.repository).locked():
        notes = store.latest()
        _copy(store, snapshot, {it: notes.get(it.entries[0].commit or "") or {} for it in adopted})
        _copy_corrections(store, annotations, outside)


def _copy_corrections(
    store: NoteStore, annotations: Iterable[Annotation], outside: set[str]
) -> None:
    """One made on the old commit's entry after the copy would otherwise never be pushed."""
    wanted: dict[str, dict[str, Sequence[Correction]]] = defaultdict(dict)
    for annotation in annotations:
        inside = [
            entry for entry in annotation.entries if entry.commit and entry.commit not in outside
        ]
        if inside and not annotation.redacted:
            there = {event.id for entry in inside for event in entry.corrections}
            if missing := [event for event in annotation.corrections if event.id not in there]:
                wanted[inside[0].commit or ""][annotation.id] = missing
    notes = store.latest()
    fragments = {it: with_corrections(notes.get(it) or {}, wanted[it]) for it in wanted}
    store.add(fragments, "copy corrections to the commits that brought their code", is_copy=True)


def _arrived(snapshot: Snapshot, ids: Iterable[str]) -> list[Annotation]:
    here = {it.id for it in snapshot.committed_regions(ids) if it.state is not State.ELSEWHERE}
    return snapshot.ask(lambda catalog: catalog.annotations(here))


def _is_partly_committed(snapshot: Snapshot, annotation: Annotation) -> bool:
    """As by `git add -p`: more of what its author saw is in the work tree, or stashed since."""
    files, origin = snapshot.files, annotation.origins[0]
    trail = trail_of(files, origin)
    if not trail or not (arrival := snapshot.placer.arrival(origin, trail)):
        return False
    if (committed := trail.resemblance(arrival.match)) == 1:
        return False
    path = arrival.match.source.path
    stashes = snapshot.repository.output("stash", "list", "--format=%H %P", check=False)
    since = [
        stash
        for stash, base, *_ in map(str.split, stashes.splitlines())
        if reachable(snapshot.repository, [arrival.commit], [base])
    ]
    uncommitted = [files.working(path), *(files.at(stash, path) for stash in since)]
    return any(resemblance_in(trail, source) > committed for source in uncommitted)


def _copy(store: NoteStore, snapshot: Snapshot, notes: Mapping[Annotation, Json]) -> list[str]:
    fragments: dict[str, Json] = {}
    copied = []
    for annotation, note in notes.items():
        entry = next((it for it in stored_entries(note) if it.id == annotation.id), None)
        if not entry or annotation.redacted or not (home := _new_home(snapshot, annotation)):
            continue
        commit, pin = home
        moved = copy_of(entry, note, pin)
        fragment = merge(moved, with_corrections(moved, {annotation.id: annotation.corrections}))
        fragments[commit] = merge(fragments.get(commit, {}), fragment)
        copied.append(annotation.id)
    message = "attach annotations to the commits that brought their code"
    store.add_entries(fragments, message, is_copy=True)
    return copied


def _new_home(snapshot: Snapshot, annotation: Annotation) -> tuple[str, Pin | None] | None:
    """The commit that brought the annotation's code, with a pin if that is one piece of a file."""
    entry = annotation.entries[0]
    origin, *others = [it for it in annotation.origins if it.entry is entry and not it.event]
    if others:
        commit = _commit_bringing_all(snapshot, [origin, *others])
        return (commit, None) if commit else None
    if not (trail := trail_of(snapshot.files, origin)):
        if not snapshot.placer.has_folder_of(origin):
            return None
        return first_commit_with(snapshot.repository, snapshot.commit, origin.site.file), None
    if not (arrival := snapshot.placer.arrival(origin, trail)):
        return None
    match = arrival.match
    pin = pin_committed(snapshot.files, arrival.commit, match.source, match.lines, "")
    # The baseline stays that of the code the author saw, so an edit since still shows.
    baseline = placement_of(origin, trail, match).baseline or pin.baseline
    return arrival.commit, replace(pin, baseline=baseline)


def _commit_bringing_all(snapshot: Snapshot, origins: Sequence[Origin]) -> str | None:
    """One text speaks of all the places, so it stays behind until the last of them has arrived."""
    repository, written_on = snapshot.repository, origins[0].commit or ""
    arrivals, by_name = set(), []
    for origin in origins:
        if trail := trail_of(snapshot.files, origin):
            if not (arrival := snapshot.placer.arrival(origin, trail)):
                return None
            arrivals.add(arrival.commit)
        elif repository.objects.item(written_on, origin.site.file):
            by_name.append(origin.site.file)
    if not arrivals:
        return None
    # Of arrivals on parallel branches none has all the code, and the tip does.
    latest, *parallel = repository.output("merge-base", "--independent", *arrivals).split()
    commit = snapshot.commit if parallel else latest
    # A folder's name does not show that the work in it is here. A rewritten commit beside it does.
    if by_name and reachable(repository, [commit], [written_on]):
        return None
    return commit if all(repository.objects.item(commit, it) for it in by_name) else None
