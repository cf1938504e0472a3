"""Looking for code in other files, when it has left its own."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.by_lines import Match
from chronicle_lsp.placement.by_search import MOVED_LIKENESS, clear_winner
from chronicle_lsp.placement.following import SURE, better, follow_within
from chronicle_lsp.placement.pool import Pool, Reader, nearness, stem
from chronicle_lsp.placement.trail import TextTrail, Trail
from chronicle_lsp.source.languages import family_of
from chronicle_lsp.source.text import Source

FILES_TRIED = 5
RIVALS_TRIED = 40
RENAMED_FILE_SCORE = 0.22
RENAMED_WHOLE_FILE_SCORE = 0.4
"""Higher, since no match of the code itself will confirm it."""

_TEST_PATH = re.compile(r"(?:^|[/_.])(?:tests?|specs?)(?:[/_.]|$)|Tests?\.\w+$")


class Past(NamedTuple):
    """The tree that the code was in."""

    read: Reader
    differs: Callable[[str], bool]
    """Whether a file has changed or appeared since."""
    deleted: Callable[[], Iterable[str]]
    renamed: Callable[[str], str | None] = lambda _: None
    """What the commits in between say became of a file."""
    blob_of: Callable[[str], str | None] = lambda _: None
    """A deleted file's blob, where that is known without reading it."""


class Search:
    def __init__(self, trail: Trail, pool: Pool, past: Past) -> None:
        self._trail, self._pool, self._past = trail, pool, past

    def find(self, file_is_gone: bool) -> Match | None:
        trail = self._trail
        heir = self._heir() if file_is_gone else None
        inherited = trail.follow(heir) if heir else None
        if trail.is_whole_file or (inherited and inherited.likeness >= SURE):
            return inherited
        moved = self._moved(self._pool.holding_code(trail), heir)
        return better(inherited, moved or self._moved_with_its_function(heir))

    def _moved(self, paths: Iterable[str], heir: Source | None) -> Match | None:
        targets = self._sources(paths, self._past.differs)
        moved = (self._moved_into(it) for it in targets if not heir or it.path != heir.path)
        return clear_winner(filter(None, moved))

    def _moved_with_its_function(self, heir: Source | None) -> Match | None:
        """Lines too ordinary to be recognised alone are recognised by the function around them."""
        trail = self._trail
        if not isinstance(trail, TextTrail) or not trail.lines or trail.symbol:
            return None
        owner = trail.source.outline.around(trail.lines)
        if not owner or not owner.is_callable:
            return None
        function, home = TextTrail(trail.source, owner.lines), heir or self._pool.read(trail.path)
        paths = self._pool.holding_rare_line(function)
        if not paths or (home and function.follow(home)):
            return None
        found = Search(function, self._pool, self._past)._moved(paths, heir)
        if not found or not found.lines or found.likeness < SURE:
            return None
        inside = follow_within(trail.source, owner.lines, found.source, found.lines, trail.lines)
        return inside if inside and inside.likeness >= MOVED_LIKENESS else None

    def _sources(self, paths: Iterable[str], fits: Callable[[str], bool]) -> list[Source]:
        found = (self._pool.read(it) for it in paths if it != self._trail.path and fits(it))
        return list(islice(filter(None, found), FILES_TRIED))

    def _moved_into(self, target: Source) -> Match | None:
        before = self._past.read(target.path)
        match = self._trail.find_moved(target, before)
        # A file that looks new may be another one renamed, with code of its own like ours.
        if match and not before and (before := self._rival_for(target, RENAMED_WHOLE_FILE_SCORE)):
            match = self._trail.find_moved(target, before)
        if not match or _crosses_into_tests(self._trail.path, match):
            return None
        trail = self._trail
        was_prose = isinstance(trail, TextTrail) and not _is_quoted(trail.source, trail.lines)
        return None if was_prose and _is_quoted(match.source, match.lines) else match

    def _heir(self) -> Source | None:
        """The new file that the code's own file became."""
        trail, pool = self._trail, self._pool

        def is_new(path: str) -> bool:
            return self._past.differs(path) and not self._past.read(path)

        candidates = {
            it.path: it
            for paths in (pool.namesakes(trail.path), pool.like_file(trail))
            for it in self._sources(paths, is_new)
        }
        needed = RENAMED_WHOLE_FILE_SCORE if trail.is_whole_file else RENAMED_FILE_SCORE
        scored = [Match(it, None, self._own_score(it)) for it in candidates.values()]
        best = clear_winner(it for it in scored if it.likeness >= needed)
        if best and not self._rival_for(best.source, best.likeness + 0.1):
            return best.source
        recorded = self._past.renamed(trail.path)
        return pool.read(recorded) if recorded and is_new(recorded) else None

    def _own_score(self, target: Source) -> float:
        trail = self._trail
        if isinstance(trail, TextTrail):
            own = trail.source
            likeness = self._pool.likeness(own.path, own.blob_id, lambda _: own, target)
            return _score(likeness, own.path, target.path)
        clues = {*trail.file_clues(), *trail.clues()}
        return _score(
            len(clues & set(target.line_hashes)) / (len(clues) or 1), trail.path, target.path
        )

    @cached_property
    def _deleted(self) -> list[str]:
        return sorted(path for path in self._past.deleted() if path != self._trail.path)

    def _rival_for(self, target: Source, to_beat: float) -> Source | None:
        """Another deleted file with a better claim to have become `target`."""
        family = family_of(target.path)
        paths = [it for it in self._deleted if family_of(it) == family]
        paths.sort(key=partial(_distance, target.path))
        scores = {path: self._rival_score(path, target) for path in paths[:RIVALS_TRIED]}
        best = max(scores, key=scores.__getitem__, default=None)
        return self._past.read(best) if best and scores[best] >= to_beat else None

    def _rival_score(self, path: str, target: Source) -> float:
        past = self._past
        blob_id = past.blob_of(path) or ((source := past.read(path)) and source.blob_id)
        likeness = self._pool.likeness(path, blob_id, past.read, target) if blob_id else 0
        return _score(likeness, path, target.path)


@lru_cache(maxsize=8192)
def _distance(one: str, other: str) -> float:
    return -_name_likeness(one, other) - nearness(one, other)


@lru_cache(maxsize=1024)
def _score(likeness: float, old_path: str, new_path: str) -> float:
    """How likely one file is to have become another. Their names only back up their contents."""
    name = _name_likeness(old_path, new_path)
    support = (0.3 if name == 1 else 0.2 * name**2) + 0.15 * nearness(old_path, new_path)
    if _is_test(old_path) != _is_test(new_path):
        return likeness / 2
    return likeness + support * min(1.0, likeness / 0.15)


def _name_likeness(one: str, other: str) -> float:
    return fuzz.ratio(stem(one), stem(other)) / 100


def _is_test(path: str) -> bool:
    return _TEST_PATH.search(path) is not None


def _is_quoted(source: Source, lines: Lines | None) -> bool:
    """In a Markdown code block, where a document shows text that lives somewhere else."""
    if not lines or not source.path.endswith(".md"):
        return False
    return sum(it.lstrip().startswith("```") for it in source.lines[: lines.start - 1]) % 2 == 1


def _crosses_into_tests(old_path: str, match: Match) -> bool:
    """Tests copy and imitate the code that they test."""
    return _is_test(old_path) != _is_test(match.source.path) and match.likeness < 0.95
