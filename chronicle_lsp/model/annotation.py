"""An annotation, the stored entries that make it up, and the places it was written on."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from chronicle_lsp.model.claim import Claim
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import Json, Lines, seconds


class Site(NamedTuple):
    """A place as a note names it: a folder, a file, or lines or a symbol in one."""

    file: str
    lines: Lines | None = None
    symbol: str | None = None
    symbol_kind: str | None = None

    @property
    def code_symbol(self) -> str | None:
        """git-chronicle requires an anchor, so a missing one is stored as the file's name."""
        return None if self.symbol_kind == "file" else self.symbol


class Related(NamedTuple):
    commit: str
    anchor: str
    relationship: str
    id: str | None = None


class Context(NamedTuple):
    """What a note says about its commit as a whole."""

    summary: str = ""
    remarks: tuple[str, ...] = ()


class Problem(NamedTuple):
    commit: str
    message: str


@dataclass(frozen=True)
class Entry:
    """One item of one note. Squashes and rebases repeat an entry on several commits."""

    id: str
    commit: str | None
    """What its note is attached to; None while it is pending."""
    kind: str
    claim: Claim
    sites: tuple[Site, ...]
    author: str
    timestamp: str
    by_agent: bool = False
    inferred: bool = False
    is_ours: bool = False
    is_rule: bool = False
    """From the knowledge store, which belongs to no commit."""
    redacted: bool = False
    copied_from: str | None = None
    """The other commit that its note says it is about."""
    related: tuple[Related, ...] = ()
    pin: Pin | None = None
    corrections: tuple[Correction, ...] = ()
    context: Context = Context()  # noqa: RUF009 (a tuple, so safe to share)


@dataclass(frozen=True)
class Origin:
    """A version of code that an annotation was written on or pinned to."""

    annotation_id: str
    entry: Entry
    site: Site
    commit: str | None
    pin: Pin | None = None
    event: Correction | None = None
    """The correction that added this pin."""
    text_commit: str | None = None
    """Where the site's line numbers are true, if not at `commit`."""

    @cached_property
    def key(self) -> int:
        """Names this origin in the index."""
        blob, event = self.pin and self.pin.blob, self.event and self.event.id
        parts = repr((self.annotation_id, self.site, self.commit, self.text_commit, blob, event))
        return int.from_bytes(hashlib.blake2b(parts.encode(), digest_size=7).digest())

    @property
    def timestamp(self) -> str:
        return (self.event or self.entry).timestamp


@dataclass(frozen=True, eq=False)
class Annotation:
    """All the entries that share an id, newest first."""

    entries: tuple[Entry, ...]

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Self:
        ordered = sorted(entries, key=lambda entry: (seconds(entry.timestamp), entry.commit or ""))
        return cls(tuple(reversed(ordered)))

    @property
    def id(self) -> str:
        return self.entries[0].id

    @property
    def redacted(self) -> bool:
        return any(entry.redacted for entry in self.entries)

    @property
    def _readable_entries(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.redacted == self.redacted]

    @property
    def claim(self) -> Claim:
        """As first written."""
        return self._readable_entries[0].claim

    @cached_property
    def corrections(self) -> tuple[Correction, ...]:
        events = {event.id: event for it in self._readable_entries for event in it.corrections}
        return tuple(events.values())

    @cached_property
    def origins(self) -> tuple[Origin, ...]:
        commits = {entry.commit for entry in self.entries}
        found = []
        for entry in self._readable_entries:
            # git copies notes on a rebase without moving their line numbers.
            text_commit = entry.copied_from if entry.copied_from in commits else None
            found += [
                Origin(self.id, entry, site, entry.commit, entry.pin, text_commit=text_commit)
                for site in entry.sites
            ]
            found += [
                Origin(
                    self.id, entry, Site(pin.file, pin.lines, pin.symbol), pin.commit, pin, event
                )
                for event in entry.corrections
                if (pin := event.pin)
            ]
        return tuple({origin.key: origin for origin in found}.values())


def related_json(related: Related) -> Json:
    return {key: value for key, value in related._asdict().items() if value is not None}
