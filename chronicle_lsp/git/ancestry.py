"""The history of one file, as a graph."""

from chronicle_lsp.git.repository import Repository


def file_ancestry(repository: Repository, tip: str, path: str) -> dict[str, list[str]]:
    """The commits that changed the file, newest first, each with the nearest such before it.

    The walk ends where the file was added, however long the history before that is.
    """
    walk = ("rev-list", "--parents", "--topo-order", "--remove-empty", tip, "--", path)
    rows = map(str.split, repository.output(*walk, check=False).splitlines())
    return {commit: parents for commit, *parents in rows}


def first_parent(repository: Repository, commit: str) -> str | None:
    return repository.resolve(f"{commit}^")[0]


def shallow_boundary(repository: Repository) -> set[str]:
    """The commits whose parents a shallow clone lacks. They seem to have written every file."""
    file = repository.common_dir / "shallow"
    return set(file.read_text().split()) if file.is_file() else set()
