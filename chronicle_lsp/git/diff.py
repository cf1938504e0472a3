"""Line diffs."""

import re
from collections.abc import Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

import pygit2

_FLAGS = pygit2.enums.DiffOption.PATIENCE | pygit2.enums.DiffOption.FORCE_TEXT
_MARGIN = 200
_HEADER = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Hunk(NamedTuple):
    """The old lines that gave way to the new ones, as indexes from 0."""

    old: range
    new: range


def diff_lines(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    before, after = ("\n".join([*side, ""]).encode(errors="replace") for side in (old, new))
    patch = pygit2.Patch.create_from(before, after, flag=_FLAGS, context_lines=0)
    # Reading the headers is several times faster than building pygit2's hunk objects.
    return [
        Hunk(_span(old_start, old_count), _span(new_start, new_count))
        for old_start, old_count, new_start, new_count in _HEADER.findall(patch.data)
    ]


def diff_edited_lines(old: list[str], new: list[str]) -> list[Hunk]:
    """For texts that differ in a few places close together: the rest is never handed to git."""
    above = _alike_at_the_start(old, new)
    below = _alike_at_the_start(old[above:][::-1], new[above:][::-1])
    # With a margin, in which git can slide a hunk to where it reads best.
    above, below = max(0, above - _MARGIN), max(0, below - _MARGIN)
    return [
        Hunk(*(range(side.start + above, side.stop + above) for side in hunk))
        for hunk in diff_lines(old[above : len(old) - below], new[above : len(new) - below])
    ]


def _alike_at_the_start(one: list[str], other: list[str]) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def _span(start: bytes, length: bytes) -> range:
    size = int(length or 1)
    first = int(start) - 1 if size else int(start)
    return range(first, first + size)
