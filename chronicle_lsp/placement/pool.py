"""The files that code may have moved to, indexed by their lines and words when first needed."""

import posixpath
from array import array
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from string import hexdigits
from zlib import crc32

from chronicle_lsp.placement.trail import TextTrail, Trail
from chronicle_lsp.placement.words import long_words
from chronicle_lsp.source.languages import family_of
from chronicle_lsp.source.text import Source

MOST_BYTES = 64_000_000
COMMON = 60
"""A line or word in more files than this says nothing about where code went."""
REMEMBERED_VERSIONS = 4000

Reader = Callable[[str], Source | None]


@lru_cache(maxsize=16)
def features(source: Source) -> frozenset[int]:
    """The hashes of a file's lines and words. A licence at the top is left out."""
    first_code = next((row for row, line in enumerate(source.code_skeleton) if line), 0)
    lines = [line for line in source.skeleton[first_code:] if len(line) > 3]
    return frozenset(map(crc32, map(str.encode, long_words(source.code).union(lines))))


def _as_features(line_hashes: Iterable[str]) -> list[int]:
    """A pin is someone else's text, and may hold anything in place of a hash."""
    return [int(it, 16) for it in line_hashes if not it.strip(hexdigits)]


class _Family:
    """The files of one family of languages."""

    def __init__(self) -> None:
        self.holders: dict[int, list[str]] = {}
        self._rarity: dict[int, float] = {}
        self._sizes: dict[str, float] = {}
        self.likenesses: dict[tuple[str, str], float] = {}

    def add(self, source: Source) -> None:
        self._sizes.clear()
        self.likenesses.clear()
        for feature in features(source):
            holders = self.holders.setdefault(feature, [])
            holders.append(source.path)
            if len(holders) > 1:
                self._rarity[feature] = len(holders) ** -0.5

    def worth(self, chosen: Iterable[int]) -> float:
        """What few files have counts for more."""
        return sum(map(self._rarity.get, chosen, repeat(1.0)))

    def size(self, blob_id: str, its_features: Iterable[int]) -> float:
        if blob_id not in self._sizes:
            self._sizes[blob_id] = self.worth(its_features)
        return self._sizes[blob_id]


class Pool:
    def __init__(self, read: Reader) -> None:
        self.read = read
        self._known: set[str] = set()
        self._waiting: dict[str, list[str]] = defaultdict(list)
        self._families: dict[str, _Family] = defaultdict(_Family)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._versions: OrderedDict[str, Sequence[int]] = OrderedDict()
        self._bytes = 0

    def add(self, paths: Iterable[str]) -> None:
        for path in sorted(set(paths) - self._known):
            self._known.add(path)
            self._waiting[family_of(path)].append(path)
            self._by_stem[stem(path)].append(path)

    def holding_code(self, trail: Trail) -> list[str]:
        """The files likeliest to hold the code, best first."""
        name = [crc32(trail.symbol_name.encode(errors="replace"))] if trail.symbol_name else []
        return self._ranked(trail.path, [*_as_features(trail.clues()), *name])

    def holding_rare_line(self, trail: Trail) -> list[str]:
        """The files that alone have some line of the code. Boilerplate has no such line."""
        holders = self._family(trail.path).holders
        found = (holders.get(it, ()) for it in _as_features(trail.clues()))
        return sorted({paths[0] for paths in found if len(paths) == 1})

    def like_file(self, trail: Trail) -> list[str]:
        """The files likeliest to be the code's file under a new name, best first."""
        if isinstance(trail, TextTrail):
            return self._ranked(trail.path, features(trail.source))
        return self._ranked(trail.path, _as_features([*trail.file_clues(), *trail.clues()]))

    def namesakes(self, path: str) -> list[str]:
        return sorted(self._by_stem.get(stem(path), ()), key=lambda it: -nearness(it, path))

    def likeness(self, path: str, blob_id: str, read: Reader, new: Source) -> float:
        """From 0 to 1: how like `new` a version of a file is. It is `read` only the first time."""
        family, pair = self._family(path), (blob_id, new.blob_id)
        if pair not in family.likenesses:
            before, after = self._version(path, blob_id, read), features(new)
            # Between the two sizes, so that a file that shrank or grew a lot is still recognised.
            size = (family.size(blob_id, before) * family.size(new.blob_id, after)) ** 0.5
            family.likenesses[pair] = family.worth(after.intersection(before)) / (size or 1)
        return family.likenesses[pair]

    def _version(self, path: str, blob_id: str, read: Reader) -> Sequence[int]:
        if blob_id not in self._versions:
            source = read(path)
            self._versions[blob_id] = array("I", features(source) if source else ())
            if len(self._versions) > REMEMBERED_VERSIONS:
                self._versions.popitem(last=False)
        return self._versions[blob_id]

    def _ranked(self, near: str, wanted: Iterable[int]) -> list[str]:
        holders = self._family(near).holders
        votes: dict[str, float] = defaultdict(float)
        for feature in sorted(holders.keys() & wanted):
            if len(paths := holders[feature]) <= COMMON:
                vote = 1 / len(paths)
                for path in paths:
                    votes[path] += vote
        return [path for path, _ in Counter(votes).most_common()]

    def _family(self, near: str) -> _Family:
        name = family_of(near)
        for path in sorted(self._waiting.pop(name, []), key=lambda it: -nearness(it, near)):
            if self._bytes < MOST_BYTES and (source := self.read(path)):
                self._bytes += len(source.content)
                self._families[name].add(source)
        return self._families[name]


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def nearness(one: str, other: str) -> float:
    """From 0 to 1: how alike two files' folders are."""
    first, second = ({*path.split("/")[:-1], ""} for path in (one, other))
    return len(first & second) / len(first | second)
