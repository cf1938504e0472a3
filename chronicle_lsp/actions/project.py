"""One repository, as every action sees it."""

import os
import posixpath
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from chronicle_lsp.actions.settings import Settings
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.repository import NOTES_REF, Repository
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.index.database import Database
from chronicle_lsp.index.progress import Progress, silently
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.correction import Actor
from chronicle_lsp.model.values import clean_path
from chronicle_lsp.source.files import Files

if TYPE_CHECKING:
    from chronicle_lsp.notes.store import NoteStore


class Project:
    def __init__(self, repository: Repository, folder: Path, for_agent: bool = False) -> None:
        self.repository = repository
        self.folder = folder
        """What relative paths are tried against first."""
        self.files = Files(repository)
        self.database = Database(repository)
        self._empty_database = Database(repository, in_memory=True)
        self.progress: Progress = silently
        self.is_attended = not for_agent
        """Whether someone is at a terminal, to type a password if git asks for one."""
        self._for_agent = for_agent

    @classmethod
    def open(cls, folder: Path, for_agent: bool = False) -> Self:
        return cls(Repository.discover(folder), folder.resolve(), for_agent)

    def settings(self) -> Settings:
        return Settings(self.repository.config())

    def actor(self) -> Actor:
        return self.settings().actor(self._for_agent)

    def store(self) -> "NoteStore":
        from chronicle_lsp.notes.store import NoteStore  # Late, since it loads pydantic.

        return NoteStore(self.repository, self.settings().git_identity)

    def snapshot(self, at: str | None = None, in_a_hurry: bool = False) -> Snapshot:
        """The annotations on the work tree or, with `at`, on that commit."""
        self.database.reopen_if_replaced()
        snapshot = self.snapshot_as_is(at, in_a_hurry)
        # Housekeeping that fails, as in a read-only repository, must not fail a read.
        with suppress(ChronicleError, OSError):
            if self._restore_stripped(snapshot):
                snapshot = self.snapshot_as_is(at, in_a_hurry)
            if at is None and self._attach_pending(snapshot):
                snapshot = self.snapshot_as_is(at, in_a_hurry)
        return snapshot

    def snapshot_as_is(self, at: str | None = None, in_a_hurry: bool = False) -> Snapshot:
        """Writes no notes, so it can be taken while they are locked."""
        head, tip = self.repository.resolve("HEAD", NOTES_REF)
        commit = self.repository.require_commit(at) if at else head
        with_work_tree = at is None and self.repository.work_tree is not None
        scoring = self.settings().scoring
        # Nothing is created in a repository that does not use chronicle.
        in_use = tip is not None or self.repository.data_dir.exists()
        database = self.database if in_use else self._empty_database
        return Snapshot(
            database, self.files, commit, tip, scoring, self.progress, with_work_tree, in_a_hurry
        )

    def _restore_stripped(self, snapshot: Snapshot) -> bool:
        indexed = snapshot.indexed_tip()
        if not snapshot.notes_tip or snapshot.notes_tip == indexed:
            return False
        return self.store().restore_stripped(snapshot.notes_tip, indexed)

    def _attach_pending(self, snapshot: Snapshot) -> bool:
        pending = snapshot.ask(Catalog.pending_ids)
        if not pending or not snapshot.commit:
            return False
        from chronicle_lsp.actions.adoption import attach_pending  # Late, as above.

        return attach_pending(self.store(), snapshot, pending)

    def path(self, typed: str) -> str:
        """A path as git names it, from one relative to the current folder or to the root."""
        root = self.repository.work_tree
        if not typed.strip() or "\0" in typed:
            raise ChronicleError("The path is empty or not valid. Name a file in the repository.")
        if root is None:
            return clean_path(typed)
        tried = [self.folder / typed, root / typed]
        found = Path(os.path.realpath(next((it for it in tried if os.path.lexists(it)), tried[0])))
        if not found.is_relative_to(root):
            raise ChronicleError(f"'{typed}' is outside the repository at {root}.")
        path, from_root = clean_path(found.relative_to(root).as_posix()), posixpath.normpath(typed)
        # A deleted file cannot be found on disk, so the notes decide which reading was meant.
        if not os.path.lexists(found) and path != from_root:
            if self.snapshot().ask(lambda catalog: catalog.ids_written_on([from_root])):
                return from_root
        return path
