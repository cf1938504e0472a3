"""An editor's URIs and selections as paths and lines. Workers use this without lsprotocol."""

import os
from pathlib import Path

from pygls.uris import to_fs_path

from chronicle_lsp.model.values import Lines


def real_path(uri: str) -> Path | None:
    """With links resolved, as git sees it. None for a document that is not a file."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(os.path.realpath(path)) if path and "\0" not in path else None


def selected_lines(one: tuple[int, int], other: tuple[int, int]) -> Lines:
    """From the two ends of a selection, each a line and a column counted from 0."""
    (first, _), (last, column) = sorted((one, other))
    # A selection of whole lines ends at the start of the next.
    return Lines(first + 1, last + 1 - (column == 0 and last > first))
