"""Parsing one version of a file after another, which costs only what changed between them."""

from collections import OrderedDict
from itertools import accumulate

import tree_sitter

FILES_REMEMBERED = 3

_latest: OrderedDict[str, tuple[list[str], tree_sitter.Tree]] = OrderedDict()


def parse(parser: tree_sitter.Parser, path: str, lines: list[str]) -> tree_sitter.Tree:
    """The tree is valid until the same path is parsed again."""
    content, tree = "\n".join([*lines, ""]).encode(), None
    if earlier := _latest.pop(path, None):
        tree = parser.parse(content, _edited(*earlier, lines))
    # How an error is recovered from would depend on the earlier version.
    if tree is None or tree.root_node.has_error:
        tree = parser.parse(content)
    if not tree.root_node.has_error:
        _latest[path] = lines, tree
        if len(_latest) > FILES_REMEMBERED:
            _latest.popitem(last=False)
    return tree


def _edited(old: list[str], tree: tree_sitter.Tree, new: list[str]) -> tree_sitter.Tree:
    from chronicle_lsp.git.diff import diff_edited_lines  # Late: one parse needs no pygit2.

    old_ends, new_ends = ([0, *accumulate(map(len, map(str.encode, it)))] for it in (old, new))
    for before, after in diff_edited_lines(old, new):
        start = new_ends[after.start] + after.start
        removed = old_ends[before.stop] - old_ends[before.start] + len(before)
        points = ((after.start + rows, 0) for rows in (0, len(before), len(after)))
        tree.edit(start, start + removed, new_ends[after.stop] + after.stop, *points)
    return tree
