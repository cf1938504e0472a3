"""Deciding which symbol of a new text an old symbol became."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from rapidfuzz import fuzz

from chronicle_lsp.placement.words import overlap, word_parts, words
from chronicle_lsp.source.outline import Symbol
from chronicle_lsp.source.text import Source

RENAMED_LIKENESS = 0.6
MOVED_LIKENESS = 0.55
CLEAR_LEAD = 0.02
FEW_WORDS = 6


class Counterpart(NamedTuple):
    symbol: Symbol
    likeness: float
    certain: bool
    """Whether it kept its name and owner, so that nowhere else need be searched."""


class _Side:
    """One text's symbols, with the words of each."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.outline = source.outline
        self._words: dict[tuple[int, int], list[str]] = {}

    @cached_property
    def paths(self) -> set[tuple[str, ...]]:
        return {symbol.path[:depth] for symbol in self.outline.symbols for depth in (-1, None)}

    def words_of(self, symbol: Symbol, body_only: bool = False) -> list[str]:
        has_body = body_only and symbol.body_start < symbol.end
        span = (symbol.body_start if has_body else symbol.starts[1] - 1, symbol.end)
        if span not in self._words:
            text = "\n".join(self.source.code_lines[slice(*span)])
            self._words[span] = words(text)
        found = self._words[span]
        return [word for word in found if word != symbol.name] if body_only else found


_side = lru_cache(maxsize=16)(_Side)


def _alike(one: list[str], other: list[str]) -> float:
    """By whole words and by their parts, so that renamed variables still count for something."""
    by_words = overlap(one, other)[0]
    if not 0.15 < by_words < 1:
        return by_words
    return (by_words + overlap(word_parts(one), word_parts(other))[0]) / 2


def _signatures_alike(one: Symbol, other: Symbol) -> float:
    return overlap(*(word_parts(words(it.signature)) for it in (one, other)))[0]


class SymbolMap:
    """Pairs symbols by name first, so that a renamed one competes only for what is left."""

    def __init__(self, old: Source, new: Source) -> None:
        self._old, self._new = _side(old), _side(new)
        self._by_name: dict[str, dict[Symbol, Counterpart]] = {}

    def counterpart(self, symbol: Symbol) -> Counterpart | None:
        return self._namesakes(symbol.name).get(symbol) or self._renamed(symbol)

    @cached_property
    def newcomers(self) -> list[Symbol]:
        """The new symbols that no old one of the same name accounts for."""
        symbols = self._new.outline.symbols
        taken = {
            found.symbol
            for name in self._new.outline.by_name
            for found in self._namesakes(name).values()
        }
        return [symbol for symbol in symbols if symbol not in taken]

    @cached_property
    def _leavers(self) -> list[Symbol]:
        return [it for it in self._old.outline.symbols if it not in self._namesakes(it.name)]

    def _namesakes(self, name: str) -> dict[Symbol, Counterpart]:
        if name not in self._by_name:
            olds = self._old.outline.by_name.get(name, [])
            news = self._new.outline.by_name.get(name, [])
            self._by_name[name] = self._assign(olds, news)
        return self._by_name[name]

    def _assign(self, olds: list[Symbol], news: list[Symbol]) -> dict[Symbol, Counterpart]:
        paired: dict[Symbol, Counterpart] = {}
        twins = defaultdict(list)
        for new in news:
            twins[new.path, new.signature, new.role].append(new)
        identities = [(old.path, old.signature, old.role) for old in olds]
        for old, identity in zip(olds, identities, strict=True):
            if len(twins[identity]) == 1 and identities.count(identity) == 1:
                paired[old] = Counterpart(twins[identity][0], 1.0, True)

        taken = {found.symbol for found in paired.values()}
        olds = [old for old in olds if old not in paired]
        news = [new for new in news if new not in taken]
        scored = [
            (score - abs(old_rank - new_rank) / 1000, old, found)
            for old_rank, old in enumerate(olds[:200])
            for new_rank, new in enumerate(news[:200])
            if old.role == new.role
            for score, found in self._score_namesake(old, new, len(olds) == len(news) == 1)
        ]
        for _, old, found in sorted(scored, key=lambda it: -it[0]):
            if old not in paired and found.symbol not in taken:
                paired[old] = found
                taken.add(found.symbol)
        return paired

    def _score_namesake(
        self, old: Symbol, new: Symbol, alone: bool
    ) -> list[tuple[float, Counterpart]]:
        likeness = _alike(self._old.words_of(old), self._new.words_of(new))
        signature = _signatures_alike(old, new)
        same_owner = old.path == new.path
        owner_renamed = (
            old.path[:-1] not in self._new.paths and new.path[:-1] not in self._old.paths
        )
        needed = MOVED_LIKENESS
        if same_owner or owner_renamed:
            needed = 0.25 if same_owner else 0.4
        same_owner = same_owner or (owner_renamed and self._names_its_file(old, new))
        if same_owner and (alone or signature >= 0.85):
            needed = 0.0
        if likeness < needed:
            return []
        score = likeness + signature + same_owner + (signature == 1) / 2
        return [(score, Counterpart(new, likeness, same_owner))]

    def _names_its_file(self, old: Symbol, new: Symbol) -> bool:
        """A class that is named after its file is renamed with it."""
        sides = ((old, self._old.source), (new, self._new.source))
        return old.path[1:] == new.path[1:] and all(
            word_parts([symbol.path[0]]) == word_parts([PurePosixPath(source.path).stem])
            for symbol, source in sides
        )

    def _renamed(self, symbol: Symbol) -> Counterpart | None:
        found = best_match(self._old.source, symbol, self._new.source, self.newcomers)
        if not found:
            return None
        # Twins compete: the newcomer must be more like this symbol than any other that left.
        back = best_match(self._new.source, found.symbol, self._old.source, self._leavers)
        return found if back and back.symbol == symbol else None


def best_match(
    old: Source, symbol: Symbol, new: Source, candidates: Sequence[Symbol]
) -> Counterpart | None:
    """The candidate that is clearly most like the symbol, whatever its name."""
    scored = [
        Counterpart(candidate, likeness, False)
        for candidate in candidates
        if candidate.role == symbol.role
        and (likeness := _likeness(_side(old), symbol, _side(new), candidate))
    ]
    ranked = sorted(scored, key=lambda found: -found.likeness)
    if len(ranked) > 1 and ranked[1].likeness > ranked[0].likeness - CLEAR_LEAD:
        return None
    return ranked[0] if ranked else None


def has_lookalike(old: Source, symbol: Symbol, new: Source) -> bool:
    candidates = (it for it in new.outline.symbols if it.role == symbol.role)
    return any(_likeness(_side(old), symbol, _side(new), it) for it in candidates)


def _likeness(old: _Side, symbol: Symbol, new: _Side, candidate: Symbol) -> float:
    """0 unless they are alike enough to be one symbol."""
    if symbol.name == candidate.name:
        likeness = _alike(old.words_of(symbol), new.words_of(candidate))
        needed = MOVED_LIKENESS if len(old.words_of(symbol)) > FEW_WORDS else 0.8
        return 0.7 * likeness + 0.3 if likeness >= needed else 0.0
    before, after = old.words_of(symbol, body_only=True), new.words_of(candidate, body_only=True)
    if 2 * min(len(before), len(after)) < 0.4 * (len(before) + len(after)):
        return 0.0
    body = _alike(before, after)
    name = fuzz.ratio(symbol.name.lower(), candidate.name.lower()) / 100
    signature = _signatures_alike(symbol, candidate)
    if len(before) <= FEW_WORDS:  # Many small functions have one body, so it proves little.
        enough = body == 1 and (name >= 0.6 or (len(before) >= 2 and signature == 1))
    else:
        enough = body >= RENAMED_LIKENESS or (body >= 0.45 and name >= 0.6)
    return 0.7 * body + 0.2 * name + 0.1 * signature if enough else 0.0


symbol_map = lru_cache(maxsize=8)(SymbolMap)
