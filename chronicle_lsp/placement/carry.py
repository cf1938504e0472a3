"""Taking placements from one version of a file to the next through a single diff."""

from bisect import bisect_left
from functools import cached_property
from itertools import takewhile

from chronicle_lsp.git.diff import Hunk, diff_edited_lines
from chronicle_lsp.model.placement import Placement, State
from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.by_lines import Match
from chronicle_lsp.placement.following import follow
from chronicle_lsp.placement.placer import with_symbol
from chronicle_lsp.placement.state import judge
from chronicle_lsp.source.text import Source, line_hash


class Edit:
    def __init__(self, old: Source, new: Source) -> None:
        self.old, self.new = old, new
        self._hunks = diff_edited_lines(old.lines, new.lines)
        self._old_stops = [hunk.old.stop for hunk in self._hunks]

    @cached_property
    def added_hashes(self) -> set[str]:
        added = (self.new.skeleton_of(slice(it.new.start, it.new.stop)) for it in self._hunks)
        return {line_hash(line) for lines in added for line in lines if line}

    def shifted(self, placement: Placement) -> Placement | None:
        """The placement, if the edit cannot have done more than move it up or down."""
        lines = placement.lines
        if not self._hunks:
            return placement
        if lines is None:
            return self.rejudged(placement, Match(self.new, None, 1.0))
        shift, near = self._around(lines)
        for hunk in near:
            if self._may_affect(hunk, lines):
                return None
            if hunk.old.stop < lines.start:
                shift = hunk.new.stop - hunk.old.stop
        if self._has_twin(lines):
            return None
        return placement._replace(lines=lines.shifted(shift))

    def _around(self, lines: Lines) -> tuple[int, list[Hunk]]:
        """How far the hunks well above a range move it, and the hunks in or beside it."""
        first = bisect_left(self._old_stops, lines.start - 1)
        shift = self._hunks[first - 1].new.stop - self._hunks[first - 1].old.stop if first else 0
        near = takewhile(lambda hunk: hunk.old.start <= lines.end + 2, self._hunks[first:])
        return shift, list(near)

    def _may_affect(self, hunk: Hunk, lines: Lines) -> bool:
        """Inside the range, or beside it, where a decorator or a last statement would go."""
        if hunk.old.stop >= lines.start and hunk.old.start < lines.end:
            return True
        above = hunk.old.stop < lines.start
        new_lines = [row for row in hunk.new if self.new.lines[row].strip()]
        if above:
            return bool(hunk.old) or (bool(new_lines) and new_lines[-1] == hunk.new.stop - 1)
        depth = self.old.indent(lines.start - 1)
        gained = bool(new_lines) and self.new.indent(new_lines[0]) > depth
        return gained or (bool(hunk.old) and hunk.old.start == lines.end)

    def _has_twin(self, lines: Lines) -> bool:
        """Whether the diff had a choice of lines to keep, and may have kept the wrong ones."""
        return all(line in self._touched_lines for line in self.old.lines[lines.as_slice]) or (
            len(self._hunks) > 1 and self._is_repeated(lines)
        )

    @cached_property
    def _touched_lines(self) -> set[str]:
        removed = {self.old.lines[row] for hunk in self._hunks for row in hunk.old}
        return removed | {self.new.lines[row] for hunk in self._hunks for row in hunk.new}

    def _is_repeated(self, lines: Lines) -> bool:
        counts = self.old.counts
        return all(counts[line] > 1 for line in self.old.skeleton[lines.as_slice] if line)

    def carried(self, placement: Placement) -> Placement | None:
        """The placement in the new text, or None if its code has left the file."""
        if shifted := self.shifted(placement):
            return shifted
        assert placement.lines, "a whole file is always shifted"
        if inside := self._edited_inside(placement, placement.lines):
            return inside
        match = follow(self.old, placement.lines, self.new, trust_outline=not self._is_half_typed)
        if not match and self._is_half_typed:
            match = self._same_place(placement.lines)
        return self.rejudged(placement, match) if match else None

    def _edited_inside(self, placement: Placement, lines: Lines) -> Placement | None:
        """Most typing leaves a range's first and last lines alone, and needs no outline."""
        _, near = self._around(lines)
        if not near or not all(self._is_in_the_body(hunk, lines) for hunk in near):
            return None
        if 2 * sum(len(hunk.old) for hunk in near) > lines.size or self._has_twin(lines):
            return None
        start = lines.start + near[0].new.start - near[0].old.start
        now = Lines(start, lines.end + near[-1].new.stop - near[-1].old.stop)
        judged = judge(placement.baseline, self.new, now, (self.old, lines))
        if judged.departures:  # Whether a word has left depends on whether the text parses.
            return None
        return judged._replace(symbol=placement.symbol, adopted=placement.adopted)

    def _is_in_the_body(self, hunk: Hunk, lines: Lines) -> bool:
        """Deeper than the range's first line, so that it starts and ends no symbol."""
        depth = self.old.indent(lines.start - 1)
        sides = ((self.old, hunk.old), (self.new, hunk.new))
        return (
            lines.start <= hunk.old.start
            and hunk.old.stop < lines.end
            and all(
                it.indent(row) > depth or not it.lines[row].strip()
                for it, rows in sides
                for row in rows
            )
        )

    @cached_property
    def _is_half_typed(self) -> bool:
        """A broken text has a wrong outline, which would make annotations jump."""
        return self.new.outline.has_errors and not self.old.outline.has_errors

    def _same_place(self, lines: Lines) -> Match | None:
        """A line that is being retyped keeps its annotation until the text parses again."""
        for hunk in self._hunks:
            if hunk.old == range(lines.start - 1, lines.end) and len(hunk.new) == lines.size:
                return Match(self.new, Lines(hunk.new.start + 1, hunk.new.stop), 0.0)
        return None

    def rejudged(self, placement: Placement, match: Match) -> Placement:
        if placement.baseline is None and match.lines is None:
            return placement._replace(file=match.source.path)
        judged = judge(placement.baseline, match.source, match.lines, (self.old, placement.lines))
        judged = judged._replace(adopted=placement.adopted)
        if match.lines and match.source is self.new and self._is_half_typed:
            # A word that is being typed has not left.
            if judged.state is State.CONTRADICTED and not placement.departures:
                judged = judged._replace(state=State.CHANGED, departures=())
            return judged._replace(symbol=placement.symbol)
        known = {it.word: it for it in placement.departures if it.became}
        departures = tuple(known.get(it.word, it) for it in judged.departures)
        return with_symbol(judged._replace(departures=departures), match.source)
