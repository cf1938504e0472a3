"""Looking for code in other files, when it has left its own."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable

from chronicle_lsp.model.mentions import WORD
from chronicle_lsp.placement.by_lines import Match
from chronicle_lsp.placement.by_search import clear_winner
from chronicle_lsp.placement.trail import SAME_FILE_LIKENESS, SURE, Trail
from chronicle_lsp.source.languages import family_of
from chronicle_lsp.source.text import Source

FILES_TRIED = 6
MOST_POOL_BYTES = 64_000_000

Reader = Callable[[str], Source | None]


class Pool:
    """Files that code may have moved to, indexed by their lines as they are first needed."""

    def __init__(self, read: Reader) -> None:
        self.read = read
        self._waiting: dict[str, list[str]] = defaultdict(list)
        self._known: set[str] = set()
        self._by_line: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._bytes = 0

    def add(self, paths: Iterable[str]) -> None:
        for path in sorted(set(paths) - self._known):
            self._known.add(path)
            self._waiting[family_of(path)].append(path)
            self._by_file_name[_stem(path)].append(path)

    def ranked(self, trail: Trail, file_is_gone: bool) -> list[str]:
        """The files likeliest to hold the code, best first."""
        by_line = self._index(trail.path)
        votes: Counter[str] = Counter()
        for clue in trail.clues():
            votes.update(dict.fromkeys(by_line.get(clue, ()), 3))
        if name := trail.symbol_name:
            votes.update(dict.fromkeys(self._by_word.get(name, ()), 3))
        if file_is_gone:
            for clue in trail.file_clues():
                votes.update(dict.fromkeys(by_line.get(clue, ()), 2))
            votes.update(dict.fromkeys(self._by_file_name.get(_stem(trail.path), ()), 6))
        return sorted(votes, key=lambda path: (-votes[path], -_nearness(path, trail.path), path))

    def _index(self, near: str) -> dict[str, list[str]]:
        family = family_of(near)
        for path in sorted(self._waiting.pop(family, []), key=lambda it: -_nearness(it, near)):
            if self._bytes < MOST_POOL_BYTES and (source := self.read(path)):
                self._bytes += len(source.content)
                for line_hash in set(source.line_hashes):
                    self._by_line[family][line_hash].append(path)
                for word in set(WORD.findall(source.code)) if source.language.grammar else ():
                    self._by_word[word].append(path)
        return self._by_line[family]


def find_elsewhere(
    trail: Trail,
    pool: Pool,
    file_is_gone: bool,
    before: Reader,
    is_candidate: Callable[[str], bool],
) -> Match | None:
    """The code in a renamed file or in another one. `before` reads files as they were."""
    targets: list[Source] = []
    for path in pool.ranked(trail, file_is_gone):
        if path != trail.path and is_candidate(path) and (target := pool.read(path)):
            targets.append(target)
        if len(targets) == FILES_TRIED:
            break
    earlier = {target.path: before(target.path) for target in targets}
    heir = (
        _renamed_file(trail, [it for it in targets if not earlier[it.path]])
        if file_is_gone
        else None
    )
    inherited = trail.follow(heir) if heir else None
    if inherited and inherited.likeness >= SURE:
        return inherited
    moved = [trail.find_moved(it, earlier[it.path]) for it in targets if it is not heir]
    return better(inherited, clear_winner(filter(None, moved)))


def better(at_home: Match | None, moved: Match | None) -> Match | None:
    """Code is believed to have left its file only if it is clearly more like itself elsewhere."""
    if at_home and moved and moved.likeness > at_home.likeness + 0.15:
        return moved
    return at_home or moved


def _renamed_file(trail: Trail, added: Collection[Source]) -> Source | None:
    def score(target: Source) -> float:
        likeness = trail.file_likeness(target)
        same_name = _stem(target.path) == _stem(trail.path)
        bonus = (
            0.15 + _nearness(target.path, trail.path) / 25 if same_name and likeness > 0.05 else 0
        )
        return likeness + bonus

    best = clear_winner(Match(target, None, score(target)) for target in added)
    needed = 0.3 if trail.is_whole_file else SAME_FILE_LIKENESS
    return best.source if best and best.likeness >= needed else None


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _nearness(one: str, other: str) -> int:
    return len(set(one.split("/")) & set(other.split("/")))
