"""Lists of what a repository holds."""

from chronicle_lsp.git.repository import Repository


def paths_at(repository: Repository, commit: str) -> list[str]:
    listing = ("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit)
    return repository.output(*listing, check=False).split("\0")[:-1]


def tracked_paths(repository: Repository) -> dict[str, bool]:
    """Each path in git's index, and whether a sparse checkout leaves it off the disk."""
    listed = repository.output("ls-files", "-z", "-t").split("\0")[:-1]
    return {item[2:]: item[0] == "S" for item in listed}


def commits_after(repository: Repository, base: str, tip: str) -> set[str]:
    return set(repository.output("rev-list", tip, f"^{base}", "--").split())


def own_config(repository: Repository) -> dict[str, list[str]]:
    """Like `Repository.config`, without what comes from a tracked file through `include.path`."""
    fields = repository.output("config", "--list", "-z", "--show-origin").split("\0")[:-1]
    root = repository.work_tree
    tracked = {root / path for path in tracked_paths(repository)} if root else set()
    values: dict[str, list[str]] = {}
    for origin, item in zip(fields[::2], fields[1::2], strict=True):
        if not root or (root / origin.removeprefix("file:")).resolve() not in tracked:
            key, _, value = item.partition("\n")
            values.setdefault(key, []).append(value)
    return values
