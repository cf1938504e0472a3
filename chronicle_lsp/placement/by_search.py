"""Finding lines that moved, among the lines of a file that are new."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz, process

from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.alignment import Alignment, weight
from chronicle_lsp.placement.by_lines import Match, follow_lines
from chronicle_lsp.source.text import Source

MOVED_LIKENESS = 0.65
CLEAR_LEAD = 0.03
SEEDS = 12
WINDOWS = 4


def telling_rows(source: Source, lines: Lines) -> list[int]:
    return [row for row in range(lines.start - 1, lines.end) if source.skeleton[row]]


def search_lines(old: Source, lines: Lines, new: Source, new_rows: Sequence[int]) -> Match | None:
    """The one place among `new_rows` that is most like the lines. None if two are as like them."""
    rows = telling_rows(old, lines)
    wanted = [old.skeleton[row] for row in rows]
    slack = len(rows) // 2 + 2
    matches = {}
    for start in likely_starts(wanted, [new.skeleton[row] for row in new_rows], fuzzy=True):
        for margin in (0, slack):
            window = new_rows[max(0, start - margin) : max(0, start + len(rows) + margin)]
            match = follow_lines(Alignment(old, rows, new, window), lines)
            if match and match.lines and match.lines.size <= 3 * lines.size + 5:
                matches[match.lines] = match
                if match.likeness == 1:
                    break
    # The less there is to go on, the more exactly it must match.
    evidence = sum(map(weight, wanted))
    needed = 1.0 if evidence < 25 else 0.85 if evidence < 80 else MOVED_LIKENESS
    return clear_winner(match for match in matches.values() if match.likeness >= needed)


def likely_starts(wanted: Sequence[str], among: Sequence[str], fuzzy: bool = False) -> list[int]:
    """Where `wanted` may begin in `among`, by the votes of its rarest lines."""
    places = defaultdict(list)
    sought = set(wanted)
    for position, line in enumerate(among):
        if line in sought:
            places[line].append(position)
    votes: dict[int, float] = defaultdict(float)
    for offset, line in enumerate(wanted):
        for position in places[line][:50]:
            votes[position - offset] += weight(line) / len(places[line])
    if fuzzy and sum(votes.values()) < 40:
        for offset, line in sorted(enumerate(wanted), key=lambda it: -len(it[1]))[:SEEDS]:
            for _, score, at in process.extract(line, among, scorer=fuzz.ratio, score_cutoff=80):
                votes[at - offset] += weight(line) * score / 200
    return [start for start, _ in Counter(votes).most_common(WINDOWS)]


def clear_winner(matches: Iterable[Match]) -> Match | None:
    """The best match, unless a different place is as good: a guess may be the wrong code."""
    ranked = sorted(matches, key=lambda match: -match.likeness)
    if not ranked:
        return None
    best = ranked[0]
    for rival in ranked[1:]:
        same_place = rival.source is best.source and (
            not (rival.lines and best.lines) or rival.lines.shared(best.lines)
        )
        exact_beats_inexact = best.likeness == 1 and rival.likeness < 1
        if (
            not same_place
            and not exact_beats_inexact
            and rival.likeness > best.likeness - CLEAR_LEAD
        ):
            return None
    return best
