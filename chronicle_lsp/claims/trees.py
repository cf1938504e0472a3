"""The files of a commit or of the work tree, and which of them a written path means."""

import posixpath
import re
from collections import defaultdict
from functools import cache, cached_property, lru_cache

from chronicle_lsp.claims.citation import Name
from chronicle_lsp.git.ancestry import first_parent
from chronicle_lsp.git.inventory import paths_at, tracked_paths
from chronicle_lsp.git.worktree import edited_paths, untracked_paths
from chronicle_lsp.source.files import Files
from chronicle_lsp.source.text import Source

SOURCES_KEPT = 128

_ABSOLUTE = re.compile(r"/|~/|[A-Z]:/")
_ELISION = re.compile(r"(?:\.\.\.|…)/?")


class Tree:
    """The files of one commit."""

    def __init__(self, files: Files, commit: str) -> None:
        self.files, self.commit = files, commit
        self.source = lru_cache(maxsize=SOURCES_KEPT)(self._read)
        self.has = cache(self._has)

    def _read(self, path: str) -> Source | None:
        return self.files.at(self.commit, path) if self.commit else None

    def _has(self, path: str) -> bool:
        item = self.files.repository.objects.item(self.commit, path) if self.commit else None
        return item is not None and not item.is_folder

    @cached_property
    def paths(self) -> set[str]:
        return set(paths_at(self.files.repository, self.commit)) if self.commit else set()

    @cached_property
    def parent(self) -> str | None:
        return first_parent(self.files.repository, self.commit)

    def changed_since(self, commit: str) -> set[str]:
        return {it.path for it in self.files.repository.objects.changes(commit, self.commit)}

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(self.paths):
            found[_last_word(path)].append(path)
        return found

    def named(self, file_name: str) -> list[str]:
        return [it for it in self._by_file_name.get(_last_word(file_name), []) if self.has(it)]

    def meant_by(self, name: Name, document: str) -> list[str]:
        """The files that a path in `document` may mean."""
        path = name.path
        beside, from_root = _beside(document, path), posixpath.normpath(path.lstrip("/"))
        is_relative = not name.repository and (name.is_target or path.startswith(("./", "../")))
        for exact in (beside, from_root) if is_relative else (from_root, beside):
            if not exact.startswith(("../", "/")) and self.has(exact):
                return [exact]
        if leaves_repository(name, document):
            return []
        if _ELISION.search(path):
            pieces = map(re.escape, _ELISION.split(path)[-3:])
            pattern = re.compile(f"{'.*'.join(pieces)}$")
            return sorted(it for it in self.paths if pattern.search(it) and self.has(it))
        namesakes = self.named(posixpath.basename(path))
        if _ABSOLUTE.match(path):  # Its author's checkout, which may have been anywhere.
            return sorted((it for it in namesakes if path.endswith(f"/{it}")), key=len)[-1:]
        tail = re.sub(r"^(?:\.{1,2}/|@/)+", "", path)
        # Agents' instructions mention a file as `@path`.
        if whole := [it for it in (tail, tail.removeprefix("@")) if self.has(it)]:
            return whole[:1]
        ending = [it for it in namesakes if it.endswith(f"/{tail}")]
        return ending or [it for it in namesakes if it.endswith(f" {tail}")]


class WorkingTree(Tree):
    """The files as they are now. One that git ignores is never read: it may hold secrets."""

    def _read(self, path: str) -> Source | None:
        if self._tracked.get(path):
            return super()._read(path)
        return self.files.working(path) if path in self.paths else None

    def _has(self, path: str) -> bool:
        return path in self.paths and (
            self._tracked.get(path) or self.files.exists_in_work_tree(path)
        )

    @cached_property
    def _tracked(self) -> dict[str, bool]:
        return tracked_paths(self.files.repository)

    @cached_property
    def paths(self) -> set[str]:
        return {*self._tracked, *untracked_paths(self.files.repository)}

    @cached_property
    def edited(self) -> list[str]:
        """Tracked files that may differ from HEAD."""
        on_disk = edited_paths(self.files.repository, self.commit) if self.commit else []
        return sorted({*on_disk, *self.files.buffers})

    def changed_since(self, commit: str) -> set[str]:
        return {*super().changed_since(commit), *self.edited, *(self.paths - self._tracked.keys())}


def _last_word(path: str) -> str:
    """Outside a link, only what follows a path's last space is read as the path."""
    return posixpath.basename(path).rpartition(" ")[2]


def _beside(document: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(document), path))


def leaves_repository(name: Name, document: str) -> bool:
    return _beside(document, name.path).startswith("../")


def is_absolute(name: Name) -> bool:
    return bool(_ABSOLUTE.match(name.path))
