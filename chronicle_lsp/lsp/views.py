"""What a worker tells the server about a file or a repository."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from chronicle_lsp.claims.marks import Mark
from chronicle_lsp.model.annotation import Problem
from chronicle_lsp.model.region import Region

Buffers = Mapping[Path, str]
"""The text of open files, by their real path."""


class Home(NamedTuple):
    """A work tree."""

    root: Path
    drafts: Path
    config: Path


class FileView(NamedTuple):
    home: Home
    path: str
    regions: list[Region]
    """Those that are shown, innermost first."""
    is_complete: bool
    """False while annotations that may belong here are still to be placed."""
    citations: list[Mark]


class Spot(NamedTuple):
    """A region in a file that may not be open, with the text that its ranges need."""

    region: Region
    first_line: str = ""
    last_line: str = ""


class HomeView(NamedTuple):
    doubted: list[Spot]
    causes: dict[str, Spot]
    """The annotations whose rethink raised a flag that is still open, by id."""
    problems: list[Problem]
    config: dict[str, str]
    """The `chronicle.*` keys of git config, in lower case."""
    notes_tip: str
    watched: list[Path]
    stamp: list[object]
    """The state of `watched` just before this view was taken."""
    is_complete: bool
    """False while many notes are still to be read."""


def stamp_of(paths: list[Path]) -> list[object]:
    return [_stamp(path) for path in paths]


def _stamp(path: Path) -> object:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size
