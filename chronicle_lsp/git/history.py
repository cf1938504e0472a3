"""Questions about history, which git answers faster than libgit2."""

from collections.abc import Collection
from time import time as now
from typing import NamedTuple

from chronicle_lsp.git.repository import Repository


class Version(NamedTuple):
    """A file as one commit left it."""

    commit: str
    time: int
    blob: str


def file_versions(repository: Repository, tip: str, path: str, most: int) -> list[Version]:
    """The commits that changed `path`, newest first, leaving out those that deleted it."""
    if not tip:
        return []
    walk = ("rev-list", "--timestamp", f"--max-count={most}", tip, "--", path)
    # Without old trees git cannot tell, and the tip is all that is known to hold the file.
    listed = repository.output(*walk, check=False) or f"{int(now())} {tip}"
    return [
        Version(commit, int(time), item.id)
        for time, commit in map(str.split, listed.splitlines())
        if (item := repository.objects.item(commit, path)) and not item.is_folder
    ]


def commits_touching(repository: Repository, tip: str, path: str) -> list[str]:
    return repository.output("rev-list", tip, "--", path, check=False).split()


def renames(repository: Repository, tip: str, since: str | None) -> list[tuple[str, str]]:
    """Each old and new path, oldest first. Empty in a clone that lacks the blobs to tell."""
    log = ("log", "--format=", "-z", "--name-status", "--find-renames", "--diff-filter=R")
    walk = ("--no-show-signature", "--reverse", tip, *([f"^{since}"] if since else []), "--")
    fields = repository.output(*log, *walk, check=False).split("\0")
    return list(zip(fields[1::3], fields[2::3], strict=False))


def reachable(repository: Repository, commits: Collection[str], tips: Collection[str]) -> set[str]:
    """Those of `commits` that are in the history of one of `tips`."""
    present = {commit for commit in commits if repository.objects.commit(commit)}
    if present <= set(tips):
        return present
    asked = "".join([*(f"{commit}\n" for commit in present), *(f"^{tip}\n" for tip in tips)])
    outside = repository.output("rev-list", "--ignore-missing", "--stdin", stdin=asked.encode())
    return present - set(outside.split())


def commits_between(repository: Repository, one: str, other: str) -> list[str]:
    """The commits that are in the history of exactly one of the two."""
    return repository.output("rev-list", f"{one}...{other}", "--").split()


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    return repository.output("merge-base", one, other, check=False) or None
