"""What a push sends, and what it holds back because the remote lacks the code it is about."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from chronicle_lsp.git.history import reachable
from chronicle_lsp.index.catalog import PENDING
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.annotation import Annotation, Entry, Origin
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import Unreadable, serialise
from chronicle_lsp.notes.merge import merge, parse_or_wrap, same_content
from chronicle_lsp.notes.reading import Byline, read_note, stored_entries
from chronicle_lsp.notes.shapes import ENTRY_ARRAYS, RULE_ARRAYS
from chronicle_lsp.notes.store import Notes
from chronicle_lsp.notes.writing import keeping_only
from chronicle_lsp.placement.placer import Placer, trail_of

BRANCHES_SEARCHED = 8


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
        return (
            " and ".join(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items() if n)
            or "nothing"
        )


def entries_of(note: Json, commit: str) -> list[Entry]:
    return read_note(note, commit, lambda: Byline("", "")).entries


def items_of(note: Json, commit: str) -> set[Item]:
    return {
        Item(entry.id, event_id)
        for entry in entries_of(note, commit)
        for event_id in (None, *(event.id for event in entry.corrections))
    }


class Outgoing:
    def __init__(
        self, snapshot: Snapshot, ours: Notes, theirs: Notes, code_tips: Sequence[str]
    ) -> None:
        """`code_tips` are commits that the remote has, the likeliest to hold new code first."""
        self._snapshot, self._ours, self._theirs, self._tips = snapshot, ours, theirs, code_tips
        self.contents: dict[str, bytes] = {}
        """The remote's new notes."""
        self.sent: set[Item] = set()
        self.held: dict[Item, str] = {}
        """Each with the commit whose note holds it."""
        self.held_notes: set[str] = set()
        for commit, (own, other) in self._differing.items():
            self._plan(commit, own, other)
        self._forget_what_is_there_anyway()

    @cached_property
    def _differing(self) -> dict[str, tuple[Json, Json]]:
        found = {}
        for commit in self._ours.tree.changed_since(self._theirs.tree.tip):
            with suppress(Unreadable):  # Too large or not downloaded: `doctor` reports it.
                if (own := self._ours.content(commit)) is not None:
                    other = self._theirs.content(commit)
                    found[commit] = (
                        parse_or_wrap(own),
                        {} if other is None else parse_or_wrap(other),
                    )
        return found

    @cached_property
    def _public_commits(self) -> set[str]:
        pinned = {it.pin.commit for _, it in self._new_events if it.pin and it.pin.commit}
        return reachable(self._snapshot.repository, {*self._differing, *pinned}, self._tips)

    @cached_property
    def _new_events(self) -> list[tuple[Entry, Correction]]:
        return [
            (entry, event)
            for commit, (own, other) in self._differing.items()
            for known in [items_of(other, commit)]
            for entry in entries_of(own, commit)
            for event in entry.corrections
            if Item(entry.id, event.id) not in known
        ]

    @cached_property
    def _private_events(self) -> set[str]:
        """Corrections made on code that the remote lacks, and the flags that they raised."""
        pending = self._snapshot.ask(lambda catalog: catalog.entries_in([PENDING]))
        private = {event.id for _, entry in pending for event in entry.corrections}
        public: set[str] = set()
        for entry, event in self._new_events:
            origins = Annotation.of([entry]).origins
            goes = self._may_send(entry) and all(
                self._code_is_public(origin) for origin in origins if origin.event == event
            )
            (public if goes else private).add(event.id)
        private -= public
        return private | {event.id for _, event in self._new_events if event.spawned_by in private}

    def _may_send(self, entry: Entry) -> bool:
        commit = entry.commit or ""
        if entry.is_rule or entry.id in {
            it.id for it in stored_entries(self._differing[commit][1])
        }:
            return True
        # `annotate --live` accepts a file that is not in the commit, which may be in none.
        objects, places = (
            self._snapshot.repository.objects,
            [commit, *self._tips[:BRANCHES_SEARCHED]],
        )
        return commit in self._public_commits and (
            not entry.is_ours
            or all(any(objects.item(it, site.file) for it in places) for site in entry.sites)
        )

    @cached_property
    def _placers(self) -> list[Placer]:
        return [Placer(self._snapshot.files, tip) for tip in self._tips[:BRANCHES_SEARCHED]]

    def _code_is_public(self, origin: Origin) -> bool:
        if origin.commit in self._public_commits:
            return True
        trail = trail_of(self._snapshot.files, origin)
        return any(it.place(origin, trail).state is not State.ELSEWHERE for it in self._placers)

    def _plan(self, commit: str, own: Json, other: Json) -> None:
        entries = entries_of(own, commit)
        allowed = {entry.id for entry in entries if self._may_send(entry)}
        shareable = keeping_only(
            own, lambda it: it in allowed or it not in {e.id for e in entries}, self._private_events
        )
        if commit not in self._public_commits and not own.keys() & RULE_ARRAYS.keys():
            # Nothing is said about the commit itself; only what the remote has is corrected.
            shareable = keeping_only(shareable, allowed.__contains__, ())
            shareable = {array: shareable[array] for array in ENTRY_ARRAYS if shareable.get(array)}
        merged = merge(other, shareable)
        is_whole = same_content(merge(merged, own), merged)
        if not same_content(merged, other):
            verbatim = self._ours.content(commit) if same_content(merged, own) else None
            self.contents[commit] = serialise(merged) if verbatim is None else verbatim
        there = items_of(merged, commit)
        self.sent |= there - items_of(other, commit)
        self.held |= dict.fromkeys(items_of(own, commit) - there, commit)
        if not is_whole and not entries:
            self.held_notes.add(commit)

    def _forget_what_is_there_anyway(self) -> None:
        """After a rebase, the old commit's note stays behind while its copy goes out."""
        there = self.sent | set(items_elsewhere(self._snapshot, self._theirs, self.held))
        self.held = {item: commit for item, commit in self.held.items() if item not in there}
        self.held_notes |= set(self.held.values())


def items_elsewhere(snapshot: Snapshot, theirs: Notes, items: Collection[Item]) -> Iterator[Item]:
    """What the remote has of these annotations, on any of the commits that hold them here."""
    ids = {item.annotation for item in items}
    annotations = snapshot.ask(lambda catalog: catalog.annotations(ids))
    for commit in {entry.commit for it in annotations for entry in it.entries if entry.commit}:
        with suppress(Unreadable):
            yield from items_of(theirs.get(commit) or {}, commit)
