"""What is known of annotated code, and how to recognise it in another text."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from rapidfuzz.distance import Indel

from chronicle_lsp.model.annotation import Site
from chronicle_lsp.model.mentions import WORD
from chronicle_lsp.model.values import Lines, name_parts
from chronicle_lsp.placement.alignment import Alignment, align, weight
from chronicle_lsp.placement.by_lines import Match, follow_lines
from chronicle_lsp.placement.by_search import search_lines, telling_rows
from chronicle_lsp.placement.by_symbol import best_match, symbol_map
from chronicle_lsp.source.outline import Symbol
from chronicle_lsp.source.text import Source, line_hash

EDITED_LIKENESS = 0.4
SURE = 0.8
"""A match this good in its own file ends the search."""
DISTINCTIVE_LENGTH = 12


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
        if not symbols or (
            lines and any(lines.shared(Lines(it.starts[2], it.end)) for it in symbols)
        ):
            return cls(source, lines, anchor)
        near = site.lines.start if site.lines else 1
        of_kind = [it for it in symbols if it.kind == site.symbol_kind] or symbols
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
        return _distinctive(self.source.skeleton[self.lines.as_slice], 8) if self.lines else []

    def file_clues(self) -> list[str]:
        return _distinctive(self.source.skeleton, 5)

    def resemblance(self, match: Match) -> float:
        sides = ((self.source, self.lines), (match.source, match.lines))
        old, new = (it.skeleton[(lines or it.whole).as_slice] for it, lines in sides)
        if self.lines is None:
            return Indel.normalized_similarity(old, new)
        return Indel.normalized_similarity(*(_TOKEN.findall(" ".join(it)) for it in (old, new)))

    def follow(self, target: Source, trust_outline: bool = True) -> Match | None:
        lines = self.lines
        if lines is None or target.blob_id == self.source.blob_id:
            return Match(target, lines, 1.0)
        alignment = align(self.source, target)
        direct = follow_lines(alignment, lines)
        if direct and self._is_plainly_in_place(alignment, lines, direct):
            return direct
        if trust_outline and self.symbol:
            found = symbol_map(self.source, target).counterpart(self.symbol)
            if found:
                likeness = max(found.likeness, SURE) if found.certain else found.likeness
                return self._on_symbol(target, found.symbol, likeness, direct)
            if not target.outline.has_errors:
                return None
        elif trust_outline and (inside := self._follow_inside_symbol(lines, target, direct)):
            return inside
        elif trust_outline and direct and self._changed_owner(lines, direct):
            direct = direct if _is_distinctive(self.source, lines, direct) else None
        if direct and direct.likeness >= SURE:
            return direct
        moved = search_lines(self.source, lines, target, alignment.added_rows())
        if moved and moved.likeness > (direct.likeness + 0.15 if direct else 0):
            if _is_distinctive(self.source, lines, moved) or not self._changed_owner(lines, moved):
                return moved
        if direct and direct.likeness >= EDITED_LIKENESS:
            return direct
        return self._follow_anchor(lines, target) if trust_outline else None

    def find_moved(self, target: Source, before: Source | None) -> Match | None:
        if self.lines is None:
            return None
        if self.symbol:
            candidates = symbol_map(before, target).newcomers if before else target.outline.symbols
            found = best_match(self.source, self.symbol, target, candidates)
            return self._on_symbol(target, found.symbol, found.likeness) if found else None
        new_rows = align(before, target).added_rows() if before else target.telling
        moved = search_lines(self.source, self.lines, target, new_rows)
        return moved if moved and _is_distinctive(self.source, self.lines, moved) else None

    def _is_plainly_in_place(self, alignment: Alignment, lines: Lines, match: Match) -> bool:
        """Most code is, and then the old text need not be parsed."""
        positions = alignment.positions(lines.as_slice)
        if not positions:
            return True
        if alignment.hunks_in(positions) or not match.lines:
            return False
        run = alignment.unchanged_around(positions.start)
        untouched_edges = (run.start < positions.start or run.start == 0) and (
            positions.stop < run.stop or run.stop == len(alignment.old_rows)
        )
        shift = alignment.shift(positions.start)
        grew_at_an_end = (positions.start == 0 and shift) or (
            positions.stop == len(alignment.old_rows)
            and positions.stop + shift < len(alignment.new_rows)
        )
        if not untouched_edges or grew_at_an_end:
            return False
        near = alignment.old_text[
            max(run.start, positions.start - 3) : min(run.stop, positions.stop + 3)
        ]
        unique = [it for it in near if self.source.counts[it] == 1 == match.source.counts[it]]
        return sum(map(weight, unique)) >= 30

    def _on_symbol(
        self, target: Source, symbol: Symbol, likeness: float, direct: Match | None = None
    ) -> Match:
        assert self.symbol and self.lines
        if self.lines.start in self.symbol.starts:
            start = symbol.starts[self.symbol.starts.index(self.lines.start)]
        elif direct and direct.lines and symbol.starts[2] <= direct.lines.start <= symbol.starts[1]:
            start = direct.lines.start
        else:
            start = symbol.starts[0]
        return Match(target, Lines(start, symbol.end), likeness)

    def _follow_inside_symbol(
        self, lines: Lines, target: Source, direct: Match | None
    ) -> Match | None:
        """Aligns only the two versions of the enclosing symbol, which tells twins apart."""
        owner = self.source.outline.around(lines)
        found = owner and symbol_map(self.source, target).counterpart(owner)
        if not owner or not found:
            return None
        old_rows = telling_rows(self.source, Lines(owner.starts[2], owner.end))
        new_rows = telling_rows(target, Lines(found.symbol.starts[2], found.symbol.end))
        match = follow_lines(Alignment(self.source, old_rows, target, new_rows), lines)
        if (
            match
            and direct
            and direct.likeness > match.likeness
            and not self._changed_owner(lines, direct)
        ):
            return None
        if match and match.likeness < SURE:
            moved = search_lines(
                self.source, lines, target, align(self.source, target).added_rows()
            )
            if (
                moved
                and moved.likeness > match.likeness + 0.15
                and _is_distinctive(self.source, lines, moved)
            ):
                return moved
        return match if match and match.likeness >= EDITED_LIKENESS else None

    def _changed_owner(self, lines: Lines, match: Match) -> bool:
        """Whether the match is outside what became of the function that held the lines."""
        owner = self.source.outline.around(lines)
        if not owner or not owner.is_callable or not match.lines:
            return False
        found = symbol_map(self.source, match.source).counterpart(owner)
        if not found:
            return not match.source.outline.has_errors
        return not Lines(found.symbol.starts[2], found.symbol.end).shared(match.lines)

    def _follow_anchor(self, lines: Lines, target: Source) -> Match | None:
        """Lines that were most of a named symbol stay with it when they are rewritten."""
        for symbol in self.source.outline.named(self._anchor) if self._anchor else ():
            if lines.shared(symbol.lines) >= 0.7 * max(lines.size, symbol.lines.size):
                return TextTrail(self.source, symbol.lines).follow(target)
        return None


_TOKEN = re.compile(r"[A-Z]?[a-z]+|\d+|\S")


def _is_distinctive(old: Source, lines: Lines, match: Match) -> bool:
    """Whether the match is too particular to be other code that happens to read the same."""
    wanted = [line for line in old.skeleton[lines.as_slice] if line]
    rare = sum(weight(line) for line in wanted if old.counts[line] == 1)
    return match.likeness >= 0.65 and rare >= (25 if match.likeness > 0.99 else 60)


def _distinctive(skeleton: Sequence[str], most: int) -> list[str]:
    """The hashes of the first line and of long lines, spread evenly."""
    long = [line for line in skeleton if len(line) >= DISTINCTIVE_LENGTH]
    lines = long or [line for line in skeleton if line]
    step = max(1, -(-len(lines) // most))
    chosen = [max(lines[at : at + step], key=weight) for at in range(0, len(lines), step)]
    return list(dict.fromkeys(map(line_hash, [*lines[:1], *chosen])))
