"""Following a range of lines through an alignment."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.alignment import Alignment, Pair, parts_of, weight
from chronicle_lsp.placement.words import overlap
from chronicle_lsp.source.text import Source
from chronicle_lsp.source.tokens import bracket_balance

STRAY_GAP = 12
"""A few matching lines this much further off than they were are a coincidence."""
STRAY_SHARE = 0.2
FEW_LINES = 6
MOST_LINES_SPLIT = 24
SPLIT_LIKENESS = 0.65


class Match(NamedTuple):
    source: Source
    lines: Lines | None
    """None for the whole file."""
    likeness: float
    """From 0 to 1: how much of the old code is there."""


def follow_lines(alignment: Alignment, lines: Lines) -> Match | None:
    """Where the alignment takes these lines. The caller judges whether the likeness is enough."""
    positions = alignment.positions(lines.as_slice)
    if not positions:
        return _follow_blank_lines(alignment, lines)
    pairs = _without_strays(alignment, alignment.pairs(positions))
    likeness = _likeness(alignment, positions, pairs)
    span = _span(alignment, positions, pairs) if pairs else None
    if likeness < 1 and (rewrapped := _rewrapped(alignment, positions, span)):
        span, likeness = rewrapped if rewrapped[1] > likeness else (span, likeness)
    if not span:
        return None
    old_rows, new_rows = alignment.old_rows, alignment.new_rows
    core = Lines(old_rows[positions.start] + 1, old_rows[positions.stop - 1] + 1)
    found = Lines(new_rows[span.start] + 1, new_rows[span.stop - 1] + 1)
    return Match(
        alignment.new, _with_edges(alignment.old, lines, core, alignment.new, found), likeness
    )


def _likeness(alignment: Alignment, positions: range, pairs: list[Pair]) -> float:
    """By all the lines or by the code alone, so that rewriting a comment loses nothing."""
    if len(pairs) == len(positions) and all(pair.similarity == 1 for pair in pairs):
        return 1.0
    weights = {position: weight(alignment.old_text[position]) for position in positions}
    code = alignment.old.code_skeleton
    code_weights = {it: heavy for it, heavy in weights.items() if code[alignment.old_rows[it]]}
    return max(
        sum(chosen.get(pair.old, 0) * pair.similarity for pair in pairs) / sum(chosen.values())
        for chosen in (weights, code_weights)
        if chosen
    )


def _without_strays(alignment: Alignment, pairs: list[Pair]) -> list[Pair]:
    clusters = [pairs[:1]]
    for before, pair in pairwise(pairs):
        if (pair.new - before.new) - (pair.old - before.old) > STRAY_GAP:
            clusters.append([])
        clusters[-1].append(pair)

    def worth(cluster: list[Pair]) -> float:
        return sum(weight(alignment.old_text[it.old]) * it.similarity**2 for it in cluster)

    def is_stray(cluster: list[Pair]) -> bool:
        lines = [alignment.old_text[it.old] for it in cluster if it.similarity == 1]
        unmistakable = any(
            alignment.new.counts[it] == alignment.old.counts[it] == 1 for it in lines
        )
        return not unmistakable and worth(cluster) < max(STRAY_SHARE * worth(pairs), 40)

    while len(clusters) > 1:
        ends = sorted((0, -1), key=lambda end: worth(clusters[end]))
        stray = next((end for end in ends if is_stray(clusters[end])), None)
        if stray is None:
            break
        del clusters[stray]
    return [pair for cluster in clusters for pair in cluster]


def _span(alignment: Alignment, positions: range, pairs: list[Pair]) -> range:
    """From the first pair to the last, and over what replaced the lines at the range's ends."""
    first, last = pairs[0], pairs[-1]
    start, stop = first.new, last.new + 1
    around = range(max(0, positions.start - 1), min(len(alignment.old_rows), positions.stop + 1))
    neighbours = {pair.old: pair.new for pair in alignment.pairs(around)}
    neighbours |= {-1: -1, len(alignment.old_rows): len(alignment.new_rows)}
    lost_above, lost_below = first.old - positions.start, positions.stop - 1 - last.old
    if (above := neighbours.get(positions.start - 1)) is not None and lost_above:
        if 0 < start - above - 1 <= 2 * lost_above + 1:
            start = above + 1
    if (below := neighbours.get(positions.stop)) is not None and lost_below:
        if 0 < below - stop <= 2 * lost_below + 1:
            stop = below
    return range(start, stop)


def _rewrapped(
    alignment: Alignment, positions: range, span: range | None
) -> tuple[range, float] | None:
    """Compares the lines run together, which finds code that was split or joined."""
    hunks = alignment.hunks_in(positions)
    if not hunks:
        return None
    start = hunks[0].new.start - max(0, hunks[0].old.start - positions.start)
    room = range(max(0, start), hunks[-1].new.stop + max(0, positions.stop - hunks[-1].old.stop))
    wanted = "".join(alignment.old_text[positions.start : positions.stop])
    rows = alignment.new_text[room.start : room.stop]
    text, ends = "".join(rows), list(accumulate(map(len, rows)))
    if len(wanted) >= 8 and text.count(wanted) == 1:
        begin = text.index(wanted)
        first, last = bisect_right(ends, begin), bisect_left(ends, begin + len(wanted))
        return range(room.start + first, room.start + last + 1), 0.999
    if len(positions) > FEW_LINES or len(room) > MOST_LINES_SPLIT:
        return None
    return _split_and_edited(alignment, positions, room, span)


def _split_and_edited(
    alignment: Alignment, positions: range, room: range, span: range | None
) -> tuple[range, float] | None:
    """The run of new lines, around `span` if there is one, whose words are most like the old."""
    old = [part for it in positions for part in parts_of(alignment.old, alignment.old_rows[it])]
    rows = [parts_of(alignment.new, alignment.new_rows[it]) for it in room]
    runs = [
        (overlap(old, list(chain(*rows[first:stop])))[0], first - stop, room[first:stop])
        for first in range(len(rows))
        for stop in range(first + 2, min(len(rows), first + 4 * len(positions) + 6) + 1)
        if not span or (room[first] <= span.start and span.stop <= room[stop - 1] + 1)
    ]
    likeness, _, best = max(runs, key=lambda run: run[:2], default=(0.0, 0, room))
    return (
        (best, likeness) if likeness >= SPLIT_LIKENESS and len(old) >= 5 and best != span else None
    )


def _with_edges(old: Source, lines: Lines, core: Lines, new: Source, found: Lines) -> Lines:
    """Adds the blank lines and lone brackets that the range began and ended with."""
    drift = new.indent(found.start - 1) - old.indent(core.start - 1)
    above = range(core.start - 2, lines.start - 2, -1)
    start = _extend(old, above, new, range(found.start - 1, -1, -1), drift)
    below = range(core.end, lines.end)
    end = _extend(old, below, new, range(found.end - 1, len(new.lines)), drift)
    if found.size != core.size:  # A call spread over more lines closes on one of its own.
        was_open = bracket_balance(old.code_lines[lines.as_slice])
        while (
            end + 1 < len(new.lines)
            and new.lines[end + 1].strip()
            and not new.skeleton[end + 1]
            and bracket_balance(new.code_lines[start : end + 1]) > was_open
        ):
            end += 1
    return Lines(start + 1, end + 1)


def _extend(old: Source, old_rows: range, new: Source, new_rows: Sequence[int], drift: int) -> int:
    """Walks outward from `new_rows[0]`, taking in a counterpart for each of `old_rows`."""
    reached = 0
    for row in old_rows:
        wanted = old.lines[row].strip()
        for step in range(reached + 1, len(new_rows)):
            line, depth = new.lines[new_rows[step]].strip(), new.indent(new_rows[step])
            adjacent = step == reached + 1
            inside = depth > old.indent(row) + drift
            if line[:1] == wanted[:1] and not new.skeleton[new_rows[step]]:
                if not wanted or not inside or (adjacent and depth == old.indent(row)):
                    reached = step
                    break
            # Statements added before a closing bracket are inside the range.
            if not wanted or (line and not inside) or new_rows[step] < new_rows[0]:
                break
    return new_rows[reached]


def _follow_blank_lines(alignment: Alignment, lines: Lines) -> Match | None:
    """Lines that say nothing keep their distance from the nearest line that does."""
    below = bisect_left(alignment.old_rows, lines.start - 1)
    for position in (below - 1, below):
        if 0 <= position < len(alignment.old_rows):
            for pair in alignment.pairs(range(position, position + 1)):
                moved = lines.shifted(alignment.new_rows[pair.new] - alignment.old_rows[pair.old])
                before, after = (
                    alignment.old.lines[lines.as_slice],
                    alignment.new.lines[moved.as_slice],
                )
                if moved.start >= 1 and list(map(str.strip, before)) == list(map(str.strip, after)):
                    return Match(alignment.new, moved, 1.0)
    return None
