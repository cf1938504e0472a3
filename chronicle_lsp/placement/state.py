"""Whether code is as it was, and if not, whether that contradicts what was said of it."""

import hashlib
import re
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from chronicle_lsp.model.mentions import WORD, mentions
from chronicle_lsp.model.pin import Baseline
from chronicle_lsp.model.placement import Departure, Placement, State
from chronicle_lsp.model.values import Lines
from chronicle_lsp.source.text import Source
from chronicle_lsp.source.tokens import meaning

MOST_WORDS_TO_ALIGN = 5000
NEIGHBOURS = 3
"""The words and signs on each side that must be the same for a swap to be a rename."""

_WORD_OR_SIGN = re.compile(rf"{WORD.pattern}|\S")


@lru_cache(maxsize=8)
def digest(source: Source, lines: Lines | None) -> str:
    """A hash of the code that survives a formatter. Stored in pins, so it never changes."""
    if lines is None:
        tokens = ["".join(source.code_skeleton)]
    else:
        tokens = meaning(source.code_lines, lines.as_slice, source.language)
        tokens = tokens if _has_code(source, lines) else WORD.findall(_subject(source, lines))
    return hashlib.blake2b("\0".join(tokens).encode(), digest_size=6).hexdigest()


def baseline_of(source: Source, lines: Lines | None, prose: str) -> Baseline:
    subject = _subject(source, lines)
    present = [word for word in mentions(prose) if _count(word, subject)]
    return Baseline(
        digest(source, lines), {it: _count(it, _scope(source, lines)) for it in present}
    )


def judge(
    baseline: Baseline | None,
    target: Source,
    lines: Lines | None,
    original: tuple[Source, Lines | None] | None = None,
) -> Placement:
    """The state of code that has been found. With its `original` text, renames are named."""
    if baseline and baseline.digest == digest(target, lines):
        return Placement(State.CURRENT, target.path, lines, baseline=baseline)
    subject, same_file = _subject(target, lines), not original or original[0].path == target.path
    departures = tuple(
        Departure(word, _successor(word, original, (target, lines)) if original else None)
        for word, was in (baseline.words if baseline else {}).items()
        # A word that only moved, into a helper or a constant, contradicts nothing.
        if not _count(word, subject)
        and _count(word, _scope(target, lines)) < (was if same_file else 1)
    )
    state = State.CONTRADICTED if departures else State.CHANGED
    return Placement(state, target.path, lines, departures=departures, baseline=baseline)


def _has_code(source: Source, lines: Lines | None) -> bool:
    return any(map(str.strip, source.code_lines[(lines or source.whole).as_slice]))


def _subject(source: Source, lines: Lines | None) -> str:
    """The code; or the comment, if a comment is all that was annotated."""
    if lines is None:
        return source.code
    chosen = source.code_lines if _has_code(source, lines) else source.lines
    return "\n".join(chosen[lines.as_slice])


def _scope(source: Source, lines: Lines | None) -> str:
    return source.code if _has_code(source, lines) else source.text


def _count(word: str, text: str) -> int:
    if word not in text:
        return 0
    found, start = 0, -1
    while (start := text.find(word, start + 1)) >= 0:
        before, after = (
            text[max(0, start - 1) : start],
            text[start + len(word) : start + len(word) + 1],
        )
        found += not WORD.match(before) and not WORD.match(after)
    return found


def _successor(
    word: str, old: tuple[Source, Lines | None], new: tuple[Source, Lines | None]
) -> str | None:
    """The word that took the place of `word` wherever it stood, in code that is otherwise alike."""
    before, after = (_WORD_OR_SIGN.findall(_subject(*it)) for it in (old, new))
    if max(len(before), len(after)) > MOST_WORDS_TO_ALIGN:
        return None
    swaps = [
        (edit.src_pos, edit.dest_pos)
        for edit in Levenshtein.editops(before, after)
        if edit.tag == "replace" and before[edit.src_pos] == word
    ]
    alone = [after[to] for at, to in swaps if _neighbours(before, at) == _neighbours(after, to)]
    if len({after[to] for _, to in swaps}) != 1 or 2 * len(alone) < before.count(word):
        return None
    became = alone[0]
    if not WORD.fullmatch(became) or became[0].isdigit() != word[0].isdigit():
        return None
    # If the file has had both names at once, they name two things.
    coexisted = _count(became, _scope(*old)) or _count(word, _scope(*new))
    return became if word[0].isdigit() or not coexisted else None


def _neighbours(tokens: list[str], at: int) -> tuple[list[str], list[str]]:
    return tokens[max(0, at - NEIGHBOURS) : at], tokens[at + 1 : at + 1 + NEIGHBOURS]
