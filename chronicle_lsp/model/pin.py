"""What is stored about annotated code so that any clone can find it. Never source text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from chronicle_lsp.model.values import Json, Lines, lines_json


@dataclass(frozen=True)
class Baseline:
    """Enough about code as it was to tell what state it is in now."""

    digest: str
    """A hash of its tokens, without layout or comments."""
    words: Mapping[str, int]
    """The claim's words that were in the code, and how often each was in the whole file."""


@dataclass(frozen=True)
class Pin:
    file: str
    lines: Lines | None
    blob: str
    commit: str | None
    """A commit that holds the blob; None if the text was not committed."""
    symbol: str | None
    """The symbol that the lines are, or that they are in."""
    symbol_start: int | None
    """If they are that whole symbol: which of its `starts` they begin at."""
    line_hashes: tuple[str, ...]
    """One for each line; for a whole file, a sample."""
    neighbours: tuple[str, ...]
    """The hashes of the nearest telling line above and below."""
    earlier_blobs: tuple[str, ...]
    """The file's previous versions, newest first. The code cannot have arrived in one of these."""
    earlier_digests: tuple[str, ...]
    """What this code was in those versions, where it differed."""
    baseline: Baseline

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        return cls(
            stored["file"],
            Lines.from_json(stored["lines"]),
            stored["blob"],
            stored["commit"],
            stored["symbol"],
            stored["symbol_start"],
            tuple(stored["line_hashes"].split()),
            tuple(stored["neighbours"].split()),
            tuple(stored["earlier_blobs"].split()),
            tuple(stored["earlier_digests"].split()),
            Baseline(stored["digest"], stored["words"]),
        )

    def to_json(self) -> Json:
        return {
            "file": self.file,
            "lines": lines_json(self.lines),
            "blob": self.blob,
            "commit": self.commit,
            "symbol": self.symbol,
            "symbol_start": self.symbol_start,
            "line_hashes": " ".join(self.line_hashes),
            "neighbours": " ".join(self.neighbours),
            "earlier_blobs": " ".join(self.earlier_blobs),
            "earlier_digests": " ".join(self.earlier_digests),
            "digest": self.baseline.digest,
            "words": dict(self.baseline.words),
        }
