"""Which line of one text became which line of another."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from chronicle_lsp.git.diff import Hunk, diff_lines
from chronicle_lsp.placement.words import line_parts, overlap
from chronicle_lsp.source.text import Source

WORTH_COMPARING = 35
SIMILAR = 0.56
SIMILAR_IN_PLACE = 0.5
"""Enough when the hunk has as many new lines as old, and the two lines are level."""
RIVAL_LINES = 25
"""How many old lines beside a range compete with it for a hunk's new lines."""
MOST_COMPARISONS = 2_000_000
MOST_WEIGHT = 40


class Pair(NamedTuple):
    """Positions among the aligned lines, not line numbers."""

    old: int
    new: int
    similarity: float


def weight(skeleton_line: str) -> int:
    """How much a line counts as evidence."""
    return min(len(skeleton_line), MOST_WEIGHT)


class Alignment:
    """A diff of chosen lines of two sources, blind to layout."""

    def __init__(
        self, old: Source, old_rows: Sequence[int], new: Source, new_rows: Sequence[int]
    ) -> None:
        self.old, self.old_rows = old, old_rows
        self.new, self.new_rows = new, new_rows
        self.old_text = list(map(old.skeleton.__getitem__, old_rows))
        self.new_text = list(map(new.skeleton.__getitem__, new_rows))
        self.hunks = diff_lines(self.old_text, self.new_text)
        self._old_stops = [hunk.old.stop for hunk in self.hunks]

    def positions(self, rows: slice) -> range:
        return range(bisect_left(self.old_rows, rows.start), bisect_left(self.old_rows, rows.stop))

    def added_rows(self) -> list[int]:
        """The new lines that no old line accounts for."""
        return [self.new_rows[position] for hunk in self.hunks for position in hunk.new]

    def hunks_in(self, positions: range) -> list[Hunk]:
        found = []
        for hunk in self.hunks[bisect_right(self._old_stops, positions.start) :]:
            if hunk.old.start >= positions.stop:
                break
            found.append(hunk)
        return found

    def unchanged_around(self, position: int) -> range:
        """The run of old lines between the hunks on either side of an unchanged one."""
        following = bisect_right(self._old_stops, position)
        start = self._old_stops[following - 1] if following else 0
        at_end = following == len(self.hunks)
        return range(start, len(self.old_rows) if at_end else self.hunks[following].old.start)

    def shift(self, position: int) -> int:
        """How far an unchanged line has moved."""
        before = bisect_right(self._old_stops, position)
        return self.hunks[before - 1].new.stop - self.hunks[before - 1].old.stop if before else 0

    def pairs(self, positions: range) -> list[Pair]:
        """The equal or similar new line for each old line that has one, in order."""
        found: list[Pair] = []
        start = positions.start
        for hunk in self.hunks_in(positions):
            found += self._unchanged(range(start, hunk.old.start))
            found += [pair for pair in self._similar(hunk, positions) if pair.old in positions]
            start = max(start, hunk.old.stop)
        return found + self._unchanged(range(start, positions.stop))

    def _unchanged(self, positions: range) -> list[Pair]:
        shift = self.shift(positions.start)
        return [Pair(position, position + shift, 1.0) for position in positions]

    def _similar(self, hunk: Hunk, wanted: range) -> list[Pair]:
        """Takes the likeliest pairs first, and then only those that keep the lines in order."""
        first = max(hunk.old.start, wanted.start - RIVAL_LINES)
        rows = range(first, min(hunk.old.stop, wanted.stop + RIVAL_LINES))
        if not hunk.new or len(rows) * len(hunk.new) > MOST_COMPARISONS:
            return []
        choices = self.new_text[hunk.new.start : hunk.new.stop]
        candidates = []
        for row in rows:
            line = self.old_text[row]
            expected = (row - hunk.old.start) * len(hunk.new) / len(hunk.old)
            close = process.extract(
                line, choices, scorer=fuzz.ratio, score_cutoff=WORTH_COMPARING, limit=4
            )
            parts = parts_of(self.old, self.old_rows[row])
            for _, by_letters, offset in close:
                position = hunk.new.start + offset
                by_parts = overlap(parts, parts_of(self.new, self.new_rows[position]))
                similarity = 1.0 if by_letters == 100 else (by_letters / 100 + sum(by_parts)) / 3
                in_place = len(hunk.old) == len(hunk.new) and offset == expected
                if similarity >= (SIMILAR_IN_PLACE if in_place else SIMILAR):
                    rank = similarity - (MOST_WEIGHT - weight(line)) * 0.0075
                    candidates.append(
                        ((rank, -abs(offset - expected)), Pair(row, position, similarity))
                    )
        chosen: list[Pair] = []
        for _, pair in sorted(candidates, reverse=True):
            at = bisect_left(chosen, pair.old, key=lambda it: it.old)
            after_previous = at == 0 or chosen[at - 1].new < pair.new
            if after_previous and (
                at == len(chosen) or (chosen[at].old > pair.old and chosen[at].new > pair.new)
            ):
                chosen.insert(at, pair)
        return chosen


def parts_of(source: Source, row: int) -> list[str]:
    return line_parts(source.code_lines[row] if source.code_skeleton[row] else source.lines[row])


@lru_cache(maxsize=4)
def align(old: Source, new: Source) -> Alignment:
    """Two whole files. Annotations on one version of a file share this."""
    return Alignment(old, old.telling, new, new.telling)
