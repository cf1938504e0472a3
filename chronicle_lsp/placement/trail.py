"""What is known of annotated code, and how to recognise it in another text."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from rapidfuzz.distance import Indel

from chronicle_lsp.model.annotation import Site
from chronicle_lsp.model.mentions import WORD
from chronicle_lsp.model.values import Lines, name_parts
from chronicle_lsp.placement.alignment import align, weight
from chronicle_lsp.placement.by_lines import Match
from chronicle_lsp.placement.by_search import search_lines
from chronicle_lsp.placement.by_symbol import best_match, has_lookalike, symbol_map
from chronicle_lsp.placement.following import follow, is_distinctive, same_edges
from chronicle_lsp.source.outline import Symbol
from chronicle_lsp.source.text import Source, line_hash

DISTINCTIVE_LENGTH = 12
FILE_SAMPLE_LINES = 50

_TOKEN = re.compile(r"[A-Z]?[a-z]+|\d+|\S")


class Trail(Protocol):
    @property
    def path(self) -> str: ...

    @property
    def is_whole_file(self) -> bool: ...

    @property
    def symbol_name(self) -> str | None:
        """The last part of the name, if the code is a whole symbol."""

    def clues(self) -> Sequence[str]:
        """Hashes of the code's most distinctive lines."""

    def file_clues(self) -> Sequence[str]:
        """Hashes of distinctive lines from all over its file."""

    def follow(self, target: Source) -> Match | None:
        """The code in a later version of its own file."""

    def find_moved(self, target: Source, before: Source | None) -> Match | None:
        """The code in another file, among what that file gained since it was `before`."""

    def resemblance(self, match: Match) -> float:
        """From 0 to 1, counting what was added as well as what was removed."""


class TextTrail:
    """Code whose text is at hand."""

    def __init__(self, source: Source, lines: Lines | None, anchor: str | None = None) -> None:
        self.source, self.lines, self._anchor = source, lines, anchor

    @classmethod
    def at_site(cls, source: Source, site: Site) -> "TextTrail":
        """Stored lines that were wrong from the start give way to the symbol, else to the file."""
        lines = site.lines if site.lines and source.whole.contains(site.lines) else None
        anchor = site.code_symbol
        name = name_parts(anchor)[-1:] if anchor else ()
        if not anchor or not name or name[0] not in source.text:
            return cls(source, lines)
        if lines and name[0] in WORD.findall("\n".join(source.lines[lines.as_slice][:3])):
            return cls(source, lines, anchor)
        symbols = source.outline.named(anchor)
        if not symbols or (lines and any(lines.shared(it.extent) for it in symbols)):
            return cls(source, lines, anchor)
        near = site.lines.start if site.lines else 1
        of_kind = [it for it in symbols if it.kind == site.symbol_kind]
        of_kind = of_kind or [it for it in symbols if it.kind != "impl"] or symbols
        return cls(source, min(of_kind, key=lambda it: abs(it.starts[0] - near)).lines, anchor)

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def is_whole_file(self) -> bool:
        return self.lines is None

    @cached_property
    def symbol(self) -> Symbol | None:
        return self.source.outline.spanning(self.lines) if self.lines else None

    @property
    def symbol_name(self) -> str | None:
        return self.symbol.name if self.symbol else None

    def clues(self) -> list[str]:
        return _distinctive(self.source.skeleton_of(self.lines.as_slice), 8) if self.lines else []

    def file_clues(self) -> list[str]:
        evenly = slice(None, None, len(self.source.lines) // FILE_SAMPLE_LINES + 1)
        return _distinctive(self.source.skeleton_of(evenly), 5)

    def resemblance(self, match: Match) -> float:
        sides = ((self.source, self.lines), (match.source, match.lines))
        old, new = (it.skeleton[(lines or it.whole).as_slice] for it, lines in sides)
        if self.lines is None:
            return Indel.normalized_similarity(old, new)
        return Indel.normalized_similarity(*(_TOKEN.findall(" ".join(it)) for it in (old, new)))

    def follow(self, target: Source) -> Match | None:
        lines = self.lines
        if lines is None or target.blob_id == self.source.blob_id:
            return Match(target, lines, 1.0)
        return follow(self.source, lines, target) or self._follow_anchor(lines, target)

    def find_moved(self, target: Source, before: Source | None) -> Match | None:
        if self.lines is None:
            return None
        if self.symbol:
            if not has_lookalike(self.source, self.symbol, target):  # Spares parsing `before`.
                return None
            candidates = symbol_map(before, target).newcomers if before else target.outline.symbols
            found = best_match(self.source, self.symbol, target, candidates)
            return found and Match(
                target, same_edges(self.lines, self.symbol, found.symbol), found.likeness
            )
        new_rows = align(before, target).added_rows() if before else target.telling
        moved = search_lines(self.source, self.lines, target, new_rows)
        return moved if moved and is_distinctive(self.source, self.lines, moved) else None

    def _follow_anchor(self, lines: Lines, target: Source) -> Match | None:
        """Lines that were most of a named symbol stay with it when they are rewritten."""
        for symbol in self.source.outline.named(self._anchor) if self._anchor else ():
            if lines.shared(symbol.lines) >= 0.7 * max(lines.size, symbol.lines.size):
                return TextTrail(self.source, symbol.lines).follow(target)
        return None


def _distinctive(skeleton: Sequence[str], most: int) -> list[str]:
    """The hashes of the first line and of long lines, spread evenly."""
    long = [line for line in skeleton if len(line) >= DISTINCTIVE_LENGTH]
    lines = long or [line for line in skeleton if line]
    step = max(1, -(-len(lines) // most))
    chosen = [max(lines[at : at + step], key=weight) for at in range(0, len(lines), step)]
    return list(dict.fromkeys(map(line_hash, [*lines[:1], *chosen])))
