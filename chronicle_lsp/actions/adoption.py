"""Putting an annotation on the commit that brought its code."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from chronicle_lsp.actions.pins import pin_committed
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Annotation
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.merge import merge
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.reading import stored_entries
from chronicle_lsp.notes.store import NoteStore
from chronicle_lsp.notes.writing import moved_to
from chronicle_lsp.placement.placer import placement_of, trail_of


def attach_pending(store: NoteStore, snapshot: Snapshot, ids: Iterable[str]) -> bool:
    """Moves pending annotations whose lines are now committed into the notes."""
    if not (arrived := _arrived(snapshot, ids)):
        return False
    pending = PendingStore(store.repository)
    with pending.locked():
        notes = pending.notes()
        attached = _copy(store, snapshot, {it: notes[it.id] for it in arrived if it.id in notes})
        # Only now: a crash in between leaves a copy that the next attempt merges.
        for annotation_id in attached:
            pending.remove(annotation_id)
    return True


def copy_to_adopting_commits(store: NoteStore, snapshot: Snapshot, ids: Iterable[str]) -> int:
    """After a rebase or a squash, so that they outlive `git notes prune` and can be pushed."""
    notes = store.latest()
    found = {it: notes.get(it.entries[0].commit or "") for it in _arrived(snapshot, ids)}
    with PendingStore(store.repository).locked():
        return len(_copy(store, snapshot, {it: note for it, note in found.items() if note}))


def _arrived(snapshot: Snapshot, ids: Iterable[str]) -> list[Annotation]:
    here = {it.id for it in snapshot.committed_regions(ids) if it.state is not State.ELSEWHERE}
    return snapshot.ask(lambda catalog: catalog.annotations(here))


def _copy(store: NoteStore, snapshot: Snapshot, notes: Mapping[Annotation, Json]) -> list[str]:
    fragments: dict[str, Json] = {}
    copied = []
    for annotation, note in notes.items():
        origin = annotation.origins[0]
        trail = trail_of(snapshot.files, origin)
        arrival = trail and snapshot.placer.arrival(origin, trail)
        entry = next((it for it in stored_entries(note) if it.id == annotation.id), None)
        if not (trail and arrival and entry) or len(origin.entry.sites) > 1 or annotation.redacted:
            continue
        match = arrival.match
        pin = pin_committed(snapshot.files, arrival.commit, match.source, match.lines, "")
        # The baseline stays that of the code the author saw, so an edit since still shows.
        pin = replace(pin, baseline=placement_of(origin, trail, match).baseline or pin.baseline)
        fragment = moved_to(entry, pin)
        fragments[arrival.commit] = merge(fragments.get(arrival.commit, {}), fragment)
        copied.append(annotation.id)
    store.add_entries(fragments, "attach annotations to the commits that brought their code")
    return copied
