"""Recognising code from its pin alone, in a clone that never had its text."""

from rapidfuzz.distance import Indel, LCSseq

from chronicle_lsp.git.diff import diff_lines
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import Lines, name_parts
from chronicle_lsp.placement.by_lines import Match
from chronicle_lsp.placement.by_search import clear_winner, likely_starts
from chronicle_lsp.placement.following import EDITED_LIKENESS, SURE
from chronicle_lsp.placement.state import digest
from chronicle_lsp.source.text import BLANK_HASH, Source

FEW_LINES = 3


class PinTrail:
    def __init__(self, pin: Pin) -> None:
        self.pin = pin
        self._hashes = [it for it in pin.line_hashes if it != BLANK_HASH]

    @property
    def path(self) -> str:
        return self.pin.file

    @property
    def is_whole_file(self) -> bool:
        return self.pin.lines is None

    @property
    def symbol_name(self) -> str | None:
        whole = self.pin.symbol and self.pin.symbol_start is not None
        return (name_parts(self.pin.symbol or "") or (None,))[-1] if whole else None

    def clues(self) -> list[str]:
        return [] if self.is_whole_file else self._sample(10)

    def file_clues(self) -> list[str]:
        return self._sample(8) if self.is_whole_file else []

    def _sample(self, most: int) -> list[str]:
        return list(dict.fromkeys(self._hashes[:: max(1, len(self._hashes) // most)]))

    def _file_likeness(self, target: Source) -> float:
        if not self._hashes:
            return 0.0
        return len(set(self._hashes) & set(target.line_hashes)) / len(set(self._hashes))

    def resemblance(self, match: Match) -> float:
        if digest(match.source, match.lines) == self.pin.baseline.digest:
            return 1.0
        if match.lines is None:
            return self._file_likeness(match.source)
        return min(
            0.99, Indel.normalized_similarity(self._hashes, _telling(match.source, match.lines))
        )

    def follow(self, target: Source) -> Match | None:
        if self.is_whole_file or target.blob_id == self.pin.blob:
            fits = not self.pin.lines or target.whole.contains(self.pin.lines)
            return Match(target, self.pin.lines, 1.0) if fits else None
        named = target.outline.named(self.pin.symbol) if self.pin.symbol else []
        same = [it for it in named if it.qualified_name == self.pin.symbol]
        if self.pin.symbol_start is not None and same:
            spans = [Lines(it.starts[self.pin.symbol_start], it.end) for it in same]
            best = clear_winner(self._scored(target, span) for span in spans)
            if best and (len(same) == 1 or best.likeness >= EDITED_LIKENESS):
                return best._replace(likeness=max(best.likeness, SURE))
        for scope in [it.extent for it in same]:
            if found := self._search(target, scope, EDITED_LIKENESS):
                return found
        found = self._search(target, target.whole, 0.5)
        # A line or two that turn up in some other function are not this code.
        if found and self.pin.symbol and len(self._hashes) < FEW_LINES and found.lines:
            return found if self._neighbours(target, found.lines) == 2 else None
        return found

    def find_moved(self, target: Source, before: Source | None) -> Match | None:
        if self.is_whole_file or len(self._hashes) < 2:
            return None
        found = self._search(target, target.whole, 0.6)
        was_there = found and before and self._search(before, before.whole, 0.6)
        short = found and found.lines and len(self._hashes) < FEW_LINES and not self.symbol_name
        if was_there or (
            short and found and found.lines and not self._neighbours(target, found.lines)
        ):
            return None
        return found

    def _scored(self, target: Source, lines: Lines) -> Match:
        return Match(target, lines, self.resemblance(Match(target, lines, 0)))

    def _search(self, target: Source, scope: Lines, needed: float) -> Match | None:
        hashes, size = target.line_hashes, len(self.pin.line_hashes)
        rows = [row for row in target.telling if scope.start <= row + 1 <= scope.end]
        spans = set(self._between_neighbours(target, rows))
        for start in likely_starts(self._hashes, [hashes[row] for row in rows]):
            for margin in (0, size // 2 + 2):
                window = rows[max(0, start - margin) : max(0, start + len(self._hashes) + margin)]
                spans.update(self._span_in(target, window))
        if self.pin.symbol_start is not None:
            spans = {self._as_symbol(target, span) for span in spans}
        matches = [self._scored(target, span) for span in sorted(spans)]
        ranked = [
            it._replace(likeness=self._rank(it, it.lines))
            for it in matches
            if it.lines and (it.likeness >= needed or self._edited_in_place(it))
        ]
        best = clear_winner(ranked)
        return self._scored(target, best.lines) if best and best.lines else None

    def _rank(self, match: Match, lines: Lines) -> float:
        """Holding all the pinned lines matters most. The lines beside them tell twins apart."""
        held = LCSseq.similarity(self._hashes, _telling(match.source, lines)) / (
            len(self._hashes) or 1
        )
        fit = 1.0 if match.likeness == 1 else (2 * held + match.likeness) / 3 - 0.15
        return fit - 0.05 * (2 - self._neighbours(match.source, lines))

    def _edited_in_place(self, match: Match) -> bool:
        return match.likeness > 0.25 and self._neighbours(match.source, match.lines) == 2

    def _span_in(self, target: Source, window: list[int]) -> list[Lines]:
        """From the first pinned line that is in the window to the last, with the pin's margins."""
        hunks = diff_lines(self._hashes, [target.line_hashes[row] for row in window])
        added = {position for hunk in hunks for position in hunk.new}
        kept = [row for position, row in enumerate(window) if position not in added]
        if not kept:
            return []
        start, end = kept[0], kept[-1]
        pinned = self.pin.line_hashes
        above = next(at for at, it in enumerate(pinned) if it != BLANK_HASH)
        below = next(at for at, it in enumerate(reversed(pinned)) if it != BLANK_HASH)
        while above and start and not target.skeleton[start - 1]:
            start, above = start - 1, above - 1
        while below and end + 1 < len(target.lines) and not target.skeleton[end + 1]:
            end, below = end + 1, below - 1
        return [Lines(start + 1, end + 1)]

    def _between_neighbours(self, target: Source, rows: list[int]) -> list[Lines]:
        """Reformatted or edited lines have other hashes, but may have kept their neighbours."""
        if len(self.pin.neighbours) != 2:
            return []
        hashes = [BLANK_HASH, *(target.line_hashes[row] for row in rows), BLANK_HASH]
        above, below = self.pin.neighbours
        spans = []
        for at in [at for at, it in enumerate(hashes) if it == above][:20]:
            following = hashes[at + 2 : at + 4 * len(self._hashes) + 8]
            if below in following:
                first, last = rows[at], rows[at + following.index(below)]
                limit = min(last + 4, len(target.lines))
                closed = [
                    it
                    for it in range(last + 1, limit)
                    if not any(target.skeleton[last + 1 : it + 1])
                ]
                ends = [Lines(first + 1, it + 1) for it in (last, *closed)]
                exact = [it for it in ends if digest(target, it) == self.pin.baseline.digest]
                spans.append((exact or ends)[0])
        return spans

    def _as_symbol(self, target: Source, span: Lines) -> Lines:
        symbols = target.outline.symbols
        nearest = max(symbols, key=lambda it: _overlap(it.lines, span), default=None)
        if nearest and _overlap(nearest.lines, span) >= 0.5:
            return Lines(nearest.starts[self.pin.symbol_start or 0], nearest.end)
        return span

    def _neighbours(self, target: Source, lines: Lines | None) -> int:
        found = neighbour_hashes(target, lines) if lines else ()
        return sum(a == b for a, b in zip(found, self.pin.neighbours, strict=False))


def neighbour_hashes(source: Source, lines: Lines) -> tuple[str, str]:
    """The nearest telling line on each side; at an end of the file, the hash of no line."""
    hashes = source.line_hashes
    sides = (reversed(hashes[: lines.start - 1]), hashes[lines.end :])
    above, below = (next((it for it in side if it != BLANK_HASH), BLANK_HASH) for side in sides)
    return above, below


def _telling(source: Source, lines: Lines) -> list[str]:
    return [it for it in source.line_hashes[lines.as_slice] if it != BLANK_HASH]


def _overlap(one: Lines, other: Lines) -> float:
    return one.shared(other) / max(one.size, other.size)
