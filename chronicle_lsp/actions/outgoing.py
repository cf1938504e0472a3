"""What a push sends, and what it holds back because the remote lacks the code it is about."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from chronicle_lsp.actions.public_code import PublicCode
from chronicle_lsp.index.catalog import PENDING, Catalog
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Annotation, Entry
from chronicle_lsp.model.display import counted
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import Unreadable, serialise
from chronicle_lsp.notes.merge import SUMMARY_REDACTED, merge, parse_or_wrap, same_content
from chronicle_lsp.notes.reading import Byline, read_note
from chronicle_lsp.notes.shapes import RULE_ARRAYS
from chronicle_lsp.notes.store import Notes
from chronicle_lsp.notes.writing import only_entries, tombstones, without


class Item(NamedTuple):
    """An annotation, or one of its corrections."""

    annotation: str
    correction: str | None = None


class Tally(NamedTuple):
    annotations: int = 0
    corrections: int = 0
    notes: int = 0

    @classmethod
    def of(cls, items: Collection[Item], notes: int) -> "Tally":
        annotations = sum(item.correction is None for item in items)
        return cls(annotations, len(items) - annotations, notes)

    def __str__(self) -> str:
        counts = {"annotation": self.annotations, "correction": self.corrections}
        counts = counts if any(counts.values()) else {"note": self.notes}
        return " and ".join(counted(n, noun) for noun, n in counts.items() if n) or "nothing"


def entries_of(note: Json, commit: str) -> list[Entry]:
    return read_note(note, commit, lambda: Byline("", "")).entries


def items_of(note: Json, commit: str) -> set[Item]:
    return {
        Item(entry.id, event_id)
        for entry in entries_of(note, commit)
        for event_id in (None, *(event.id for event in entry.corrections))
    }


@dataclass
class Outgoing:
    contents: dict[str, bytes] = field(default_factory=dict)
    """The remote's new notes."""
    sent: set[Item] = field(default_factory=set)
    held: set[Item] = field(default_factory=set)
    held_notes: set[str] = field(default_factory=set)


class _Difference(NamedTuple):
    """A commit whose note is not the same here as on the remote."""

    commit: str
    ours: Json
    theirs: Json
    entries: list[Entry]
    """Ours."""
    there: set[Item]


def plan_push(snapshot: Snapshot, ours: Notes, theirs: Notes, code_tips: Sequence[str]) -> Outgoing:
    """`code_tips` are commits that the remote has, the likeliest to hold new code first."""
    differences = list(_differences(ours, theirs))
    redacted = _redacted_anywhere(snapshot, differences)
    differences = [it for it in differences if it.ours]
    code = PublicCode(snapshot.files, code_tips, _commits_named_in(differences))
    private_events = _private_events(snapshot, differences, code)

    outgoing = Outgoing()
    held: dict[Item, str] = {}
    for it in differences:
        shareable = without(_shareable(it, code), corrections=private_events)
        merged = merge(it.theirs, shareable)
        if redacted and (erased := tombstones(merged, redacted)):
            merged = merge(merged, erased)
        if not same_content(merged, it.theirs):
            # Our very bytes, where they say it all, so that the next comparison skips this note.
            verbatim = ours.content(it.commit) if same_content(merged, it.ours) else None
            outgoing.contents[it.commit] = verbatim or serialise(merged)
        there_then = items_of(merged, it.commit)
        outgoing.sent |= there_then - it.there
        if not same_content(whole := merge(merged, it.ours), merged):
            held |= dict.fromkeys(items_of(whole, it.commit) - there_then, it.commit)
            if not it.entries:
                outgoing.held_notes.add(it.commit)
    # After a rebase, the old commit's note stays behind while its copy goes out.
    outgoing.held = held.keys() - outgoing.sent - set(items_elsewhere(snapshot, theirs, held))
    outgoing.held_notes |= {held[item] for item in outgoing.held}
    return outgoing


def _differences(ours: Notes, theirs: Notes) -> Iterator[_Difference]:
    for commit in ours.tree.changed_since(theirs.tree.tip):
        with suppress(Unreadable):  # Too large or not downloaded: `doctor` reports it.
            contents = (notes.content(commit) for notes in (ours, theirs))
            own, other = ({} if it is None else parse_or_wrap(it) for it in contents)
            yield _Difference(commit, own, other, entries_of(own, commit), items_of(other, commit))


def _redacted_anywhere(snapshot: Snapshot, differences: Sequence[_Difference]) -> set[str]:
    """A rewrite copies an annotation to other commits, where its tombstone has not arrived."""
    ids = {entry.id for it in differences for entry in it.entries}
    here = snapshot.ask(lambda catalog: catalog.annotations(ids))
    there = [entry for it in differences for entry in entries_of(it.theirs, it.commit)]
    return {it.id for it in here if it.redacted} | {it.id for it in there if it.redacted}


def _commits_named_in(differences: Sequence[_Difference]) -> set[str]:
    events = (event for it in differences for entry in it.entries for event in entry.corrections)
    pinned = {event.pin.commit for event in events if event.pin and event.pin.commit}
    return pinned | {it.commit for it in differences}


def _may_send(entry: Entry, difference: _Difference, code: PublicCode) -> bool:
    return entry.is_rule or Item(entry.id) in difference.there or code.has_entry(entry)


def _shareable(it: _Difference, code: PublicCode) -> Json:
    allowed = {entry.id for entry in it.entries if _may_send(entry, it, code)}
    if code.has_commit(it.commit) or it.ours.keys() & RULE_ARRAYS.keys():
        return without(it.ours, annotations={entry.id for entry in it.entries} - allowed)
    # Nothing is said about the commit itself; only what the remote has is corrected or erased.
    erasure = {SUMMARY_REDACTED: True} if it.theirs and it.ours.get(SUMMARY_REDACTED) else {}
    return only_entries(it.ours, allowed) | erasure


def _private_events(
    snapshot: Snapshot, differences: Sequence[_Difference], code: PublicCode
) -> set[str]:
    """Corrections made on code that the remote lacks, and the flags that they raised."""
    pending = snapshot.ask(lambda catalog: catalog.entries_in([PENDING]))
    private = {event.id for _, entry in pending for event in entry.corrections}
    public: set[str] = set()
    new_events = [
        (it, entry, event)
        for it in differences
        for entry in it.entries
        for event in entry.corrections
        if Item(entry.id, event.id) not in it.there
    ]
    for it, entry, event in new_events:
        pins = (origin for origin in Annotation.of([entry]).origins if origin.event == event)
        goes = _may_send(entry, it, code) and all(map(code.has_origin, pins))
        if goes and event.follows_code and not event.pin:
            found = snapshot.ask(partial(Catalog.annotations, ids=[entry.id]))
            goes = any(code.has_deletion(annotation, event) for annotation in found)
        (public if goes else private).add(event.id)
    private -= public
    return private | {event.id for *_, event in new_events if event.spawned_by in private}


def items_elsewhere(snapshot: Snapshot, theirs: Notes, items: Collection[Item]) -> Iterator[Item]:
    """What the remote has of these annotations, on any of the commits that hold them here."""
    ids = {item.annotation for item in items}
    annotations = snapshot.ask(lambda catalog: catalog.annotations(ids))
    for commit in {entry.commit for it in annotations for entry in it.entries if entry.commit}:
        with suppress(Unreadable):
            yield from items_of(theirs.get(commit) or {}, commit)
