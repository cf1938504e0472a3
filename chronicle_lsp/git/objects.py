"""Reading blobs, trees and commits in process."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pygit2

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.values import ROOT

_MEGABYTE = 1 << 20
# libgit2's defaults let a long-running server grow by hundreds of megabytes.
pygit2.settings.cache_max_size(8 * _MEGABYTE)
pygit2.settings.mwindow_size = 8 * _MEGABYTE
pygit2.settings.mwindow_mapped_limit = 32 * _MEGABYTE
pygit2.option(pygit2.enums.Option.ENABLE_STRICT_HASH_VERIFICATION, False)

_FILE_MODES = (pygit2.enums.FileMode.BLOB, pygit2.enums.FileMode.BLOB_EXECUTABLE)


class CommitInfo(NamedTuple):
    author: str
    time: datetime
    subject: str


class TreeItem(NamedTuple):
    id: str
    is_folder: bool


class Change(NamedTuple):
    path: str
    old_blob: str | None
    new_blob: str | None


class Objects:
    """The object database. In a shallow or partial clone any object may be absent: that is None."""

    def __init__(self, folder: Path) -> None:
        # Opened without the repository, whose refs and index libgit2 cannot always read.
        self._store = pygit2.Repository()
        self._store.set_odb(pygit2.Odb(str(folder)))
        self._root = lru_cache(maxsize=64)(self._load_root)

    def _get(self, object_id: str | pygit2.Oid) -> pygit2.Object | None:
        try:
            return self._store.get(object_id)
        except (ValueError, pygit2.GitError):
            return None

    def _load_root(self, commit: str) -> pygit2.Tree | None:
        found = self._get(commit)
        tree = self._get(found.tree_id) if isinstance(found, pygit2.Commit) else None
        return tree if isinstance(tree, pygit2.Tree) else None

    def size(self, blob_id: str) -> int | None:
        try:
            return self._store.odb.read_header(blob_id)[1]
        except (KeyError, ValueError, pygit2.GitError):
            return None

    def blob(self, blob_id: str) -> bytes | None:
        found = self._get(blob_id)
        return found.data if isinstance(found, pygit2.Blob) else None

    def commit(self, commit_id: str) -> CommitInfo | None:
        found = self._get(commit_id)
        if not isinstance(found, pygit2.Commit):
            return None
        author = found.author
        who = b"%s <%s>" % (author.raw_name, author.raw_email)
        subject = found.raw_message.partition(b"\n")[0]
        time = datetime.fromtimestamp(min(max(author.time, 0), 1 << 36), UTC)
        return CommitInfo(who.decode(errors="replace"), time, subject.decode(errors="replace"))

    def item(self, commit: str, path: str) -> TreeItem | None:
        """The regular file or folder at `path`. Links and submodules are neither."""
        root = self._root(commit)
        if root is None:
            return None
        try:
            found = root if path == ROOT else root[path]
        except (KeyError, ValueError, pygit2.GitError):
            return None
        if isinstance(found, pygit2.Tree):
            return TreeItem(str(found.id), True)
        return TreeItem(str(found.id), False) if found.filemode in _FILE_MODES else None

    def children(self, tree_id: str) -> dict[str, TreeItem]:
        tree = self._get(tree_id)
        if not isinstance(tree, pygit2.Tree):
            raise ChronicleError(
                f"Tree {tree_id[:12]} is not in this clone. Run `git chronicle sync pull`."
            )
        return {
            item.name or "": TreeItem(str(item.id), isinstance(item, pygit2.Tree)) for item in tree
        }

    def changes(self, old_commit: str | None, new_commit: str | None) -> list[Change]:
        """The files that differ. None, or a commit that is absent, stands for no files."""
        old, new = (self._root(commit) if commit else None for commit in (old_commit, new_commit))
        return list(self._compare(old, new, ""))

    def _compare(
        self, old: pygit2.Tree | None, new: pygit2.Tree | None, prefix: str
    ) -> Iterator[Change]:
        # libgit2's own tree diff opens equal subtrees too, which costs ten times as much.
        before, after = (
            {(item.raw_name, item.id, item.filemode) for item in tree or ()} for tree in (old, new)
        )
        sides = [{name: rest for name, *rest in side} for side in (before - after, after - before)]
        for name in sides[0].keys() | sides[1].keys():
            path = prefix + (name or b"").decode(errors="replace")
            blobs: list[str | None] = []
            trees: list[pygit2.Tree | None] = []
            for object_id, mode in (side.get(name, (None, None)) for side in sides):
                found = self._get(str(object_id)) if mode == pygit2.enums.FileMode.TREE else None
                trees.append(found if isinstance(found, pygit2.Tree) else None)
                blobs.append(str(object_id) if mode in _FILE_MODES else None)
            if blobs[0] != blobs[1]:
                yield Change(path, blobs[0], blobs[1])
            if any(tree is not None for tree in trees):
                yield from self._compare(trees[0], trees[1], f"{path}/")
