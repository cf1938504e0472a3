"""A citation as an editor shows it. Plain values, which cross between processes."""

from typing import NamedTuple

from chronicle_lsp.claims.verdicts import Status
from chronicle_lsp.model.values import Lines


class Point(NamedTuple):
    line: int
    before: str
    """The line's text up to here, from which any encoding's column follows."""


class Replacement(NamedTuple):
    start: Point
    end: Point
    text: str


class Excerpt(NamedTuple):
    path: str
    lines: Lines
    language: str
    code: list[str]
    """The first of the lines."""


class Mark(NamedTuple):
    start: Point
    end: Point
    status: Status
    explanation: str
    excerpt: Excerpt | None
    """The code that is meant, wherever it is now."""
    repair_title: str
    repair: list[Replacement]
    is_proven: bool
    """History gave the repair, so it may be applied unseen."""
