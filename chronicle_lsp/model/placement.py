"""Where annotated code is now, and what has become of it."""

from enum import StrEnum
from typing import NamedTuple

from chronicle_lsp.model.pin import Baseline
from chronicle_lsp.model.values import Lines


class State(StrEnum):
    CURRENT = "current"
    CHANGED = "changed"
    CONTRADICTED = "contradicted"
    GONE = "gone"
    ELSEWHERE = "elsewhere"


class Departure(NamedTuple):
    """A word of the claim that has left the code."""

    word: str
    became: str | None = None

    def __str__(self) -> str:
        if self.became:
            return f"`{self.word}` is now `{self.became}`"
        return f"`{self.word}` is no longer in this code"


class Placement(NamedTuple):
    state: State
    file: str | None = None
    """A file or a folder; None when gone or elsewhere."""
    lines: Lines | None = None
    """None for a whole file or folder."""
    symbol: str | None = None
    """The symbol that the lines are, or that they are in, under today's name."""
    departures: tuple[Departure, ...] = ()
    adopted: bool = False
    """The code arrived without the commit that it was annotated on."""
    baseline: Baseline | None = None
    """None if nothing is known of the code as it was."""

    @property
    def location(self) -> str:
        return f"{self.file}:{self.lines}" if self.lines else self.file or f"({self.state})"

    def overlaps(self, other: "Placement") -> bool:
        if self.file != other.file:
            return False
        return not (self.lines and other.lines) or self.lines.shared(other.lines) > 0


GONE = Placement(State.GONE)
ELSEWHERE = Placement(State.ELSEWHERE)
