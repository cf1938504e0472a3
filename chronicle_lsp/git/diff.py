"""Line diffs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pygit2

_FLAGS = pygit2.enums.DiffOption.PATIENCE | pygit2.enums.DiffOption.FORCE_TEXT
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


def _span(start: bytes, count: bytes) -> range:
    size = int(count or 1)
    first = int(start) - 1 if size else int(start)
    return range(first, first + size)
