"""One commit of a notes ref: which blob is attached to what, and building the next commit."""

import re
import time
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.history import reachable
from chronicle_lsp.git.repository import DURABLY, NOTES_REF, Repository
from chronicle_lsp.model.values import ROOT

if TYPE_CHECKING:
    from chronicle_lsp.git.objects import TreeItem

MESSAGE_PREFIX = "chronicle-lsp: "

_OBJECT_ID = re.compile("[0-9a-f]{40}")
_FAN_OUT_AT = 256
_SCRATCH_REF = "refs/chronicle/unwritten"


class NotesTree:
    def __init__(self, repository: Repository, tip: str | None) -> None:
        self.tip = tip
        self._repository = repository
        self._children = cache(repository.objects.children)
        root = repository.objects.item(tip, ROOT) if tip else None
        if tip and not root:
            raise ChronicleError("The notes are not downloaded. Run `git chronicle sync pull`.")
        self._root = root

    def blobs(self, commit: str) -> dict[str, str]:
        """Path to blob id. A tree may hold one commit's note at several depths."""
        found = {}
        for prefix, rest, items in self._levels(commit):
            if rest in items and not items[rest].is_folder:
                found[prefix + rest] = items[rest].id
        return found

    def _levels(self, commit: str) -> "list[tuple[str, str, dict[str, TreeItem]]]":
        levels, folder, prefix, rest = [], self._root, "", commit
        while folder and folder.is_folder and rest:
            items = self._children(folder.id)
            levels.append((prefix, rest, items))
            folder, prefix, rest = items.get(rest[:2]), f"{prefix}{rest[:2]}/", rest[2:]
        return levels

    def changed_since(self, old_tip: str | None) -> list[str]:
        """The commits whose note differs; with None, every commit that has a note."""
        changes = self._repository.objects.changes(old_tip, self.tip)
        names = {change.path.replace("/", "") for change in changes}
        return sorted(filter(_OBJECT_ID.fullmatch, names))

    def _path_for_new(self, commit: str, how_many_new: int) -> str:
        prefix, rest, items = (self._levels(commit) or [("", commit, {})])[-1]
        expected = len(items) + (0 if prefix else how_many_new)
        if expected > _FAN_OUT_AT or any(item.is_folder for item in items.values()):
            return f"{prefix}{rest[:2]}/{rest[2:]}"
        return prefix + rest

    def commit(self, notes: Mapping[str, bytes], message: str, author: str) -> str:
        """Durably writes a child of this commit with `notes` replaced, and moves no ref.

        fast-import honours `core.sharedRepository` and packs large writes; libgit2 does neither.
        """
        name, _, email = (re.sub(r"[<>\n\0]", "", part).strip() for part in author.partition("<"))
        stream = [
            f"commit {_SCRATCH_REF}\nmark :1\n".encode(),
            f"committer {name} <{email}> {int(time.time())} +0000\n".encode(errors="replace"),
            _data(f"{MESSAGE_PREFIX}{message}\n".encode()),
            f"from {self.tip}\n".encode() if self.tip else b"",
        ]
        for commit, content in notes.items():
            path, *duplicates = self.blobs(commit) or [self._path_for_new(commit, len(notes))]
            stream += [f"D {duplicate}\n".encode() for duplicate in duplicates]
            stream += [f"M 100644 inline {path}\n".encode(), _data(content)]
        stream.append(f"\nget-mark :1\nreset {_SCRATCH_REF}\n\ndone\n".encode())
        importing = ("fast-import", "--quiet", "--done", "--depth=1")
        return self._repository.output(*DURABLY, *importing, stdin=b"".join(stream))


def last_written_by_us(repository: Repository, tip: str, since: str | None) -> str | None:
    walk = [tip, f"^{since}"] if since else [tip]
    ours = f"--grep=^{MESSAGE_PREFIX}"
    return repository.output("rev-list", "-1", "--ignore-missing", ours, *walk, "--") or None


def overwritten_blobs(repository: Repository, tip: str) -> set[tuple[str, str]]:
    """Earlier versions of notes that another tool replaced, removed or moved the ref away from.

    Each is the commit that it was attached to, and its blob.
    """
    by_others = ("--invert-grep", f"--grep=^{MESSAGE_PREFIX}", "--format=", "--no-notes")
    raw = ("--raw", "--no-abbrev", "--no-renames", "--diff-merges=separate", "--diff-filter=MD")
    lines = repository.output(
        "log", "--no-show-signature", *by_others, *raw, tip, "--"
    ).splitlines()
    found = {(line.split("\t")[-1], line.split()[2]) for line in lines if line.startswith(":")}
    former_tips = set(
        repository.output("rev-list", "--walk-reflogs", NOTES_REF, "--", check=False).split()
    )
    if abandoned := former_tips - reachable(repository, former_tips, [tip]):
        for former in repository.output("merge-base", "--independent", *abandoned).split():
            changes = repository.objects.changes(former, tip)
            found |= {(it.path, it.old_blob) for it in changes if it.old_blob}
    named = ((path.replace("/", ""), blob_id) for path, blob_id in found)
    return {(commit, blob_id) for commit, blob_id in named if _OBJECT_ID.fullmatch(commit)}


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
