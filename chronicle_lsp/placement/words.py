"""Comparing code by its words, which survive edits that change every line."""

import re
from functools import lru_cache
from string import punctuation

from rapidfuzz.distance import LCSseq

_WORD = re.compile(r"\w+")
_SIGNS = punctuation.replace("_", "").encode()
_SIGNS_TO_SPACES = bytes.maketrans(_SIGNS, b" " * len(_SIGNS))
_WORD_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\da-zA-Z_]")
_WORD_PART_OR_OPERATOR = re.compile(rf"{_WORD_PART.pattern}|[-+*/%=<>!&|^~?]+")
# Words that unrelated code shares, and that would make it look alike.
_KEYWORDS = frozenset(
    """def fn func fun function local end self this return if else elif then fi for while in let
    var val const mut pub public private protected static final void new null nil None true false
    True False pass throw throws raise try catch except Override override async await int do is
    not""".split()  # noqa: SIM905 (as a list it takes fifty lines)
)


def words(code: str) -> list[str]:
    return [word for word in _WORD.findall(code) if word not in _KEYWORDS]


def long_words(code: str) -> set[str]:
    # Several times faster than a regular expression, on whole files.
    found = set(code.encode().translate(_SIGNS_TO_SPACES).decode().split())
    return {word for word in found if len(word) > 3} - _KEYWORDS


def word_parts(whole_words: list[str]) -> list[str]:
    """`maxRetries` and `MAX_RETRIES` both give `max` and `retries`."""
    return [part.lower() for part in _WORD_PART.findall(" ".join(whole_words))]


@lru_cache(maxsize=20_000)
def line_parts(line: str) -> list[str]:
    return [part.lower() for part in _WORD_PART_OR_OPERATOR.findall(line)]


def overlap(one: list[str], other: list[str]) -> tuple[float, float]:
    """How much the two share, in order: as a part of both, and as a part of the shorter."""
    if not one or not other:
        return (1.0, 1.0) if one == other else (0.0, 0.0)
    shared = LCSseq.similarity(one, other)
    return 2 * shared / (len(one) + len(other)), shared / min(len(one), len(other))
