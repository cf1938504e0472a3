"""What a judge decides, and what may be done about it."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from chronicle_lsp.model.values import Lines
from chronicle_lsp.source.text import Source

MOST_LINES_ADDED = 200
"""By widening. A class of a thousand lines has any name, and is evidence for nothing."""


class Status(StrEnum):
    OK = "ok"
    MOVED = "moved"
    INVALID_REFERENCE = "invalid_reference"
    NOT_SUPPORTING = "not_supporting"
    LOW_CONFIDENCE = "low_confidence"
    UNVERIFIED = "unverified"

    @property
    def is_failure(self) -> bool:
        return self not in (Status.OK, Status.UNVERIFIED)

    @property
    def needs_judgement(self) -> bool:
        """A move does not: history proves it."""
        return self.is_failure and self is not Status.MOVED


class Action(StrEnum):
    REPLACED_REFERENCE = "replaced_reference"
    REWROTE_CLAIM = "rewrote_claim"
    REMOVED_CITATION = "removed_citation"
    EXPANDED_RANGE = "expanded_range"
    NO_CHANGE = "no_change"


class Place(NamedTuple):
    source: Source
    lines: Lines

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def code(self) -> str:
        return "\n".join(self.source.lines[self.lines.as_slice])

    @property
    def bare_lines(self) -> list[str]:
        """Without indentation, which changes nothing that a document says."""
        return [line.strip() for line in self.source.lines[self.lines.as_slice]]

    @property
    def widened(self) -> "Place | None":
        """The symbol that the lines are in, or that they begin in, if it is more than they are."""
        outline, (start, end) = self.source.outline, self.lines
        owner = outline.around(self.lines) or outline.around(Lines(start, start))
        wider = owner and Lines(min(start, owner.lines.start), max(end, owner.end))
        is_wider = wider and 0 < wider.size - self.lines.size <= MOST_LINES_ADDED
        return Place(self.source, wider) if wider and is_wider else None

    def __str__(self) -> str:
        return f"{self.path}:{self.lines}"


class Past(NamedTuple):
    """Code as a commit had it."""

    commit: str
    place: Place

    @property
    def name(self) -> str:
        return self.commit[:7]


class Repair(NamedTuple):
    action: Action
    reasoning: str
    place: Place | None = None
    symbol: str | None = None
    """The new name, for a citation that gives a symbol in place of lines."""
    renames: Mapping[str, str] = {}
    claim: str | None = None
    """New words for the claim, from a model."""


class Verdict(NamedTuple):
    status: Status
    reason: str
    place: Place | None = None
    """The code that is meant, as far as that is known."""
    repair: Repair | None = None
    suggestion: str | None = None
    """A repair that only a person can approve."""
    is_open: bool = False
    """History did not decide it, so a model may be asked and a search may be applied."""
    was: Past | None = None
    """The code that it was written for."""
