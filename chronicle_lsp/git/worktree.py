"""The files on disk."""

import os
from pathlib import Path

from chronicle_lsp.git.repository import Repository


def file_on_disk(repository: Repository, path: str) -> Path | None:
    """The regular file at a repository path. None if any link or `..` is on the way to it."""
    if repository.work_tree is None or ".git" in path.lower().split("/"):
        return None
    file = repository.work_tree / path
    try:
        direct = os.path.realpath(file) == str(file) and file.is_relative_to(repository.work_tree)
        return file if direct and file.is_file() else None
    except (OSError, ValueError):
        return None


def edited_paths(repository: Repository, head: str) -> list[str]:
    """Tracked files that may differ from `head`: edited, staged, deleted or only touched."""
    listing = ("diff-index", "--name-only", "-z", "--no-renames", "--ignore-submodules", head)
    return repository.output(*listing, "--").split("\0")[:-1]


def untracked_paths(repository: Repository) -> list[str]:
    return repository.output("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]


def is_left_out(repository: Repository, path: str) -> bool:
    """Whether a sparse checkout omits the file, which is then absent without being deleted."""
    return repository.output("ls-files", "-t", "--", path, check=False).startswith("S ")
