"""Following a range into a later version of its file: by diff, by symbols, then by search."""

from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.alignment import Alignment, align, weight
from chronicle_lsp.placement.by_lines import Match, follow_lines
from chronicle_lsp.placement.by_search import search_lines, telling_rows
from chronicle_lsp.placement.by_symbol import symbol_map
from chronicle_lsp.source.outline import Symbol
from chronicle_lsp.source.text import Source

EDITED_LIKENESS = 0.4
SURE = 0.8
"""A match this good in its own file ends the search."""
UNIQUE_WEIGHT = 30
"""How much one-of-a-kind text makes a place unmistakable."""


def follow(old: Source, lines: Lines, new: Source, trust_outline: bool = True) -> Match | None:
    alignment = align(old, new)
    direct = follow_lines(alignment, lines)
    if direct and _is_plainly_in_place(alignment, lines):
        return direct
    if not trust_outline:
        return _or_moved(direct, alignment, lines, trust_outline)
    if (core := _without_blank_edges(old, lines)) != lines and old.outline.spanning(core):
        match = follow(old, core, new)
        return match and _with_blank_edges(match, core.start - lines.start, lines.end - core.end)
    if not (symbol := old.outline.spanning(lines)):
        return _or_moved(_within_owner(old, lines, new, direct), alignment, lines, trust_outline)
    if found := symbol_map(old, new).counterpart(symbol):
        likeness = max(found.likeness, SURE) if found.certain else found.likeness
        return Match(new, same_edges(lines, symbol, found.symbol, direct), likeness)
    # The symbol is gone, unless the new outline is wrong or does not list what it became.
    if new.outline.has_errors or (direct and direct.likeness >= SURE and _is_loose(direct)):
        return _or_moved(direct, alignment, lines, trust_outline=False)
    return None


def better(at_home: Match | None, moved: Match | None) -> Match | None:
    """Code is believed to have moved only if it is clearly more like itself elsewhere."""
    if at_home and moved and moved.likeness > at_home.likeness + 0.15:
        return moved
    return at_home or moved


def same_edges(lines: Lines, old: Symbol, new: Symbol, direct: Match | None = None) -> Lines:
    """`new`, with or without its decorators and comments as `lines` had `old`'s."""
    if lines.start in old.starts:
        return Lines(new.starts[old.starts.index(lines.start)], new.end)
    if direct and direct.lines and new.starts[2] <= direct.lines.start <= new.starts[1]:
        return Lines(direct.lines.start, new.end)
    return new.lines


def is_distinctive(old: Source, lines: Lines, match: Match) -> bool:
    """Whether the match is too particular to be other code that happens to read the same."""
    rare = sum(weight(line) for line in old.skeleton[lines.as_slice] if old.counts[line] == 1)
    return match.likeness >= 0.65 and rare >= (25 if match.likeness > 0.99 else 60)


def _without_blank_edges(source: Source, lines: Lines) -> Lines:
    filled = [it for it in range(lines.start, lines.end + 1) if source.lines[it - 1].strip()]
    return Lines(filled[0], filled[-1]) if filled else lines


def _with_blank_edges(match: Match, above: int, below: int) -> Match:
    """Takes in up to that many blank lines on each side."""
    assert match.lines, "lines are followed to lines"
    text, (start, end) = match.source.lines, match.lines
    while start > max(1, match.lines.start - above) and not text[start - 2].strip():
        start -= 1
    while end < min(len(text), match.lines.end + below) and not text[end].strip():
        end += 1
    return match._replace(lines=Lines(start, end))


def _is_plainly_in_place(alignment: Alignment, lines: Lines) -> bool:
    """Untouched, with untouched neighbours that occur once. Most code is, and needs no parsing."""
    positions = alignment.positions(lines.as_slice)
    if not positions:
        return True
    if alignment.hunks_in(positions):
        return False
    run, shift = alignment.unchanged_around(positions.start), alignment.shift(positions.start)
    same_above = run.start < positions.start or positions.start == shift == 0
    at_the_end = positions.stop == len(alignment.old_rows) == len(alignment.new_rows) - shift
    if not (same_above and (positions.stop < run.stop or at_the_end)):
        return False
    near = alignment.old_text[
        max(run.start, positions.start - 3) : min(run.stop, positions.stop + 3)
    ]
    unique = [
        line for line in near if alignment.old.counts[line] == 1 == alignment.new.counts[line]
    ]
    return sum(map(weight, unique)) >= UNIQUE_WEIGHT


def _within_owner(old: Source, lines: Lines, new: Source, direct: Match | None) -> Match | None:
    """Aligns only the two versions of the enclosing symbol, which tells twins apart."""
    if direct and _left_its_function(old, lines, direct) and not is_distinctive(old, lines, direct):
        direct = None
    owner = old.outline.around(lines)
    found = owner and symbol_map(old, new).counterpart(owner)
    if not owner or not found:
        return direct
    inside = follow_within(old, owner.extent, new, found.symbol.extent, lines)
    if inside and direct and direct.lines and found.symbol.extent.shared(direct.lines):
        return inside if inside.likeness >= direct.likeness else direct
    return better(inside, direct)


def follow_within(old: Source, was: Lines, new: Source, now: Lines, lines: Lines) -> Match | None:
    """Follows lines by a diff of only the symbol that holds them, as it `was` and is `now`."""
    return follow_lines(Alignment(old, telling_rows(old, was), new, telling_rows(new, now)), lines)


def _or_moved(
    near: Match | None, alignment: Alignment, lines: Lines, trust_outline: bool
) -> Match | None:
    if near and near.likeness >= SURE:
        return near
    old = alignment.old
    moved = search_lines(old, lines, alignment.new, alignment.added_rows())
    if moved and trust_outline and _left_its_function(old, lines, moved):
        moved = moved if is_distinctive(old, lines, moved) else None
    return better(near if near and near.likeness >= EDITED_LIKENESS else None, moved)


def _left_its_function(old: Source, lines: Lines, match: Match) -> bool:
    owner = old.outline.around(lines)
    if not owner or not owner.is_callable or not match.lines:
        return False
    found = symbol_map(old, match.source).counterpart(owner)
    if not found:
        return not match.source.outline.has_errors
    return not found.symbol.extent.shared(match.lines)


def _is_loose(match: Match) -> bool:
    """A definition may be rewritten as something that no outline lists, such as an argument."""
    return bool(match.lines) and not any(
        match.lines and match.lines.start <= symbol.starts[1] <= match.lines.end
        for symbol in match.source.outline.symbols
    )
