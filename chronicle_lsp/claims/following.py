"""Where cited code went between a commit and now."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from chronicle_lsp.claims.trees import Tree
from chronicle_lsp.claims.verdicts import Past, Place
from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.by_lines import Match
from chronicle_lsp.placement.following import SURE, better
from chronicle_lsp.placement.moves import Past as PastTree
from chronicle_lsp.placement.moves import Search
from chronicle_lsp.placement.pool import Pool
from chronicle_lsp.placement.trail import TextTrail
from chronicle_lsp.source.languages import family_of
from chronicle_lsp.source.text import Source

LEAST_TELLING_CHARACTERS = 8
PROVEN_LIKENESS = 0.6
SIMILAR_EDGE = 70


class Followed(NamedTuple):
    place: Place
    is_exact: bool
    """The text is the same, indentation aside."""
    is_sure: bool
    """Enough of it is the same for a citation to be repaired unseen."""


class Follower:
    def __init__(self, target: Tree, tree_at: Callable[[str], Tree]) -> None:
        self._target, self._tree_at = target, tree_at
        self._pool = Pool(target.source)
        self._changed = cache(target.changed_since)
        self._changed_in_family = cache(self._load_changed_in_family)
        self._line_set = cache(self._load_line_set)
        self._heir = cache(self._find_heir)
        self._found: dict[tuple[str, str, Lines], Followed | None] = {}

    def follow(self, was: Past) -> Followed | None:
        key = was.commit, was.place.path, was.place.lines
        if key not in self._found:
            self._found[key] = self._follow(was.place, was.commit)
        return self._found[key]

    def _follow(self, was: Place, since: str) -> Followed | None:
        home = self._target.source(was.path)
        if home and (unchanged := _plainly_in(was, home)):
            return Followed(unchanged, True, True)
        trail = TextTrail(was.source, was.lines)
        match = trail.follow(home) if home else None
        if not match or match.likeness < SURE:
            match = better(match, self._in_another_file(trail, since, file_is_gone=not home))
        if not match or not match.lines:
            return None
        # Placement stretches a range over what its symbol gained. A citation keeps to its text.
        copies = [it for it in _copies(was, match.source) if it.shared(match.lines)]
        if match.lines in copies or len(copies) == 1:
            return Followed(
                Place(match.source, match.lines if copies[1:] else copies[0]), True, True
            )
        is_alike = match.likeness >= PROVEN_LIKENESS
        if is_alike and was.lines == was.source.whole and match.source is home:
            return Followed(Place(home, home.whole), False, True)
        place = Place(match.source, match.lines)
        return Followed(place, False, is_alike and _keeps_its_shape(was, place))

    def _in_another_file(self, trail: TextTrail, since: str, file_is_gone: bool) -> Match | None:
        heir = self._heir(trail.path, since) if file_is_gone else None
        inherited = trail.follow(heir) if heir else None
        if inherited and inherited.likeness >= SURE:
            return inherited
        return better(inherited, self._search(trail, since))

    def _find_heir(self, path: str, since: str) -> Source | None:
        """The file that a deleted one became. All its citations share the answer."""
        source = self._tree_at(since).source(path)
        found = source and self._search(TextTrail(source, None), since)
        return found.source if found else None

    def _search(self, trail: TextTrail, since: str) -> Match | None:
        """Only among the files that have a line of the code: indexing a file is the costly part."""
        changed, target, family = self._changed(since), self._target, family_of(trail.path)
        lines = trail.source.lines[(trail.lines or trail.source.whole).as_slice]
        clues = {it for it in map(str.strip, lines) if len(it) >= LEAST_TELLING_CHARACTERS}
        needed = 1 + len(clues) // (10 if trail.is_whole_file else 20)
        if family == "prose" and trail.lines:  # Documents paraphrase each other.
            needed = max(1, len(clues))
        holders = [
            path
            for path in self._changed_in_family(since, family)
            if path != trail.path and len(clues & self._line_set(path)) >= needed
        ]
        if not holders:
            return None
        self._pool.add(holders)

        def deleted() -> list[str]:
            return sorted(path for path in changed if not target.has(path))

        past = PastTree(self._tree_at(since).source, changed.__contains__, deleted)
        return Search(trail, self._pool, past).find(file_is_gone=trail.is_whole_file)

    def _load_changed_in_family(self, since: str, family: str) -> list[str]:
        return [path for path in self._changed(since) if family_of(path) == family]

    def _load_line_set(self, path: str) -> frozenset[str]:
        source = self._target.source(path)
        return frozenset(map(str.strip, source.lines) if source else ())


def _plainly_in(was: Place, home: Source) -> Place | None:
    """The same text on the same lines, or in the only place that either version has it."""
    if Place(home, was.lines).bare_lines == was.bare_lines:
        return Place(home, was.lines)
    if sum(map(len, was.bare_lines)) >= LEAST_TELLING_CHARACTERS:
        if len(copies := _copies(was, home)) == 1 == len(_copies(was, was.source)):
            return Place(home, copies[0])
    return None


def _keeps_its_shape(was: Place, now: Place) -> bool:
    """Lines whose parts were reordered or pulled apart still match, but not from end to end."""
    old, new = (list(filter(None, it.source.skeleton[it.lines.as_slice])) for it in (was, now))
    if old and new and len(new) <= 4 * len(old) + 4:
        edges = (fuzz.partial_ratio(old[end], new[end]) >= SIMILAR_EDGE for end in (0, -1))
        if sum(edges) + (len(old) == len(new)) >= 2:
            return True
    if was.bare_lines[0] == now.bare_lines[0] and _is_one_block(was) and _is_one_block(now):
        return True
    return all(it.source.outline.spanning(it.lines) for it in (was, now))


def _is_one_block(place: Place) -> bool:
    """A line that opens a bracket, what is indented under it, and the line that closes it."""
    source, (start, end) = place
    inside = [source.indent(row) for row in range(start, end - 1) if source.lines[row].strip()]
    depth = source.indent(start - 1)
    is_closed = source.indent(end - 1) == depth and place.bare_lines[-1].startswith(tuple(")]}"))
    return is_closed and min(inside, default=depth) > depth


def _copies(was: Place, source: Source) -> list[Lines]:
    text, wanted = _bare_text(source), "\n".join(["", *was.bare_lines, ""])
    found, at, line = list[Lines](), 0, 1
    while (start := text.find(wanted, at + bool(found))) >= 0:
        line, at = line + text.count("\n", at, start), start
        found.append(Lines(line, line + was.lines.size - 1))
    return found


@lru_cache(maxsize=64)
def _bare_text(source: Source) -> str:
    return "\n".join(["", *map(str.strip, source.lines), ""])
