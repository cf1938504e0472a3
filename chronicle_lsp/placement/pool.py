"""The files that code may have moved to, indexed by their lines and words when first needed."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from chronicle_lsp.placement.trail import TextTrail, Trail
from chronicle_lsp.placement.words import words
from chronicle_lsp.source.languages import family_of
from chronicle_lsp.source.text import Source, line_hash

MOST_BYTES = 64_000_000
COMMON = 60
"""A line or word in more files than this says nothing about where code went."""

Reader = Callable[[str], Source | None]


@lru_cache(maxsize=16)
def features(source: Source) -> frozenset[str]:
    """The hashes of a file's lines, and its words. A licence at the top is left out."""
    first_code = next((row for row, line in enumerate(source.code_skeleton) if line), 0)
    lines = {line_hash(line) for line in set(source.skeleton[first_code:]) if len(line) > 3}
    return frozenset({*lines, *(word for word in set(words(source.code)) if len(word) > 3)})


class Pool:
    def __init__(self, read: Reader) -> None:
        self.read = read
        self._known: set[str] = set()
        self._waiting: dict[str, list[str]] = defaultdict(list)
        self._holders: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._bytes = 0

    def add(self, paths: Iterable[str]) -> None:
        for path in sorted(set(paths) - self._known):
            self._known.add(path)
            self._waiting[family_of(path)].append(path)
            self._by_stem[stem(path)].append(path)

    def holding_code(self, trail: Trail) -> list[str]:
        """The files likeliest to hold the code, best first."""
        return self._ranked(trail.path, [*trail.clues(), *filter(None, [trail.symbol_name])])

    def like_file(self, trail: Trail) -> list[str]:
        """The files likeliest to be the code's file under a new name, best first."""
        wanted = (
            features(trail.source)
            if isinstance(trail, TextTrail)
            else {*trail.file_clues(), *trail.clues()}
        )
        return self._ranked(trail.path, wanted)

    def namesakes(self, path: str) -> list[str]:
        return sorted(self._by_stem.get(stem(path), ()), key=lambda it: -nearness(it, path))

    def likeness(self, old: Source, new: Source) -> float:
        """From 0 to 1. What few files have counts for more."""
        holders = self._index(old.path)

        def worth(chosen: Iterable[str]) -> float:
            return float(sum((len(holders.get(it, ())) or 1) ** -0.5 for it in chosen))

        before, after = features(old), features(new)
        # Between the two sizes, so that a file that shrank or grew a lot is still recognised.
        return worth(before & after) / (float((worth(before) * worth(after)) ** 0.5) or 1)

    def _ranked(self, near: str, wanted: Iterable[str]) -> list[str]:
        holders = self._index(near)
        votes: dict[str, float] = defaultdict(float)
        for feature in sorted(holders.keys() & wanted):
            if len(paths := holders[feature]) <= COMMON:
                for path in paths:
                    votes[path] += 1 / len(paths)
        return [path for path, _ in Counter(votes).most_common()]

    def _index(self, near: str) -> dict[str, list[str]]:
        family = family_of(near)
        holders = self._holders[family]
        for path in sorted(self._waiting.pop(family, []), key=lambda it: -nearness(it, near)):
            if self._bytes < MOST_BYTES and (source := self.read(path)):
                self._bytes += len(source.content)
                for feature in features(source):
                    holders.setdefault(feature, []).append(path)
        return holders


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def nearness(one: str, other: str) -> float:
    """From 0 to 1: how alike two files' folders are."""
    first, second = ({*path.split("/")[:-1], ""} for path in (one, other))
    return len(first & second) / len(first | second)
