"""A citation, with the position of everything in it that a repair may change."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from chronicle_lsp.model.values import Lines


class Span(NamedTuple):
    """Offsets into a document's text, the end excluded."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


class Name(NamedTuple):
    """One spelling of the cited file. A link may have two: its target and its text."""

    span: Span
    path: str
    """Without escapes, and with forward slashes."""
    is_target: bool = False
    repository: str | None = None
    """`owner/name`, if the path is the end of a forge's address."""


class Numbers(NamedTuple):
    """One spelling of the cited lines."""

    span: Span
    lines: Lines
    is_start_only: bool = False
    """As the anchor is in `[cart.py:10-20](cart.py#L10)`."""


class Statement(NamedTuple):
    """What a citation is offered as evidence for."""

    sentence: tuple[Span, ...] = ()
    """The sentence around it, in the pieces that citations leave."""
    own: tuple[Span, ...] = ()
    """The pieces that belong to this citation, when the sentence has several."""
    is_shared: bool = False
    """Other citations stand beside it, so it need not show all that is claimed."""


@dataclass(frozen=True, eq=False)
class Citation:
    """Each item of a list such as `cart.py:10-12, 40` is one, and they share `span` and `names`."""

    span: Span
    names: tuple[Name, ...]
    numbers: tuple[Numbers, ...] = ()
    symbol: str | None = None
    symbol_span: Span | None = None
    label: Span | None = None
    """A link's text, when that is part of the sentence and not a spelling of the citation."""
    is_guess: bool = False
    """It gives lines alone, and the file is only the likeliest of those named earlier."""
    statement: Statement = Statement()  # noqa: RUF009 (a tuple, so safe to share)

    @property
    def lines(self) -> Lines | None:
        return self.numbers[0].lines if self.numbers else None

    @cached_property
    def path(self) -> str:
        """Without the `../` that changes when the document moves."""
        return re.sub(r"^(?:\.{0,2}/)+", "", self.names[0].path)

    @property
    def key(self) -> tuple[str, Lines | None, str | None]:
        """A citation is the same one for as long as this stays the same."""
        return self.path, self.lines, self.symbol

    @property
    def borrows_name(self) -> bool:
        return not self.span.holds(self.names[0].span)
