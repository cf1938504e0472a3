"""Reading notes from the notes ref, and adding to them without ever losing a write."""

import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.notes_tree import NotesTree, last_written_by_us
from chronicle_lsp.git.repository import NOTES_REF, Repository
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import (
    MOST_BYTES,
    NOT_DOWNLOADED,
    Unreadable,
    require_within_limit,
    serialise,
)
from chronicle_lsp.notes.failed_log import log_failure
from chronicle_lsp.notes.merge import (
    holds_our_work,
    merge,
    parse_note,
    parse_or_wrap,
    restored,
    same_content,
)
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.writing import new_v1_note

MOST_ATTEMPTS = 200


class Notes:
    """The notes as one commit of the ref holds them."""

    def __init__(self, repository: Repository, tip: str | None) -> None:
        self.tree = NotesTree(repository, tip)
        self._objects = repository.objects

    def content(self, commit: str) -> bytes | None:
        """None only if there is no note. One that is not downloaded must not look like none."""
        parts = []
        for blob_id in self.tree.blobs(commit).values():
            require_within_limit(self._objects.size(blob_id) or 0)
            if (part := self._objects.blob(blob_id)) is None:
                raise Unreadable(NOT_DOWNLOADED)
            parts.append(part)
        return b"\n".join(parts) if parts else None

    def get(self, commit: str) -> Json | None:
        content = self.content(commit)
        return None if content is None else parse_note(content)

    def require_writable(self, commit: str) -> Json | None:
        try:
            return self.get(commit)
        except Unreadable as error:
            raise ChronicleError(
                f"The note on {commit[:7]} cannot be read: {error}. It was left as it is, and "
                f"nothing was written. `git notes --ref=chronicle edit {commit[:7]}` opens it."
            ) from None


class NoteStore:
    def __init__(self, repository: Repository, author: str) -> None:
        self.repository = repository
        self._author = author

    def latest(self) -> Notes:
        return Notes(self.repository, self.repository.resolve(NOTES_REF)[0])

    def add(self, fragments: Mapping[str, Json], message: str, is_copy: bool = False) -> list[str]:
        """Merges each fragment into its commit's note, all or none. Returns those that grew.

        A copy that fails is not logged: its original is safe, and the next attempt makes it again.
        """
        try:
            return list(self._commit_until_it_lands(partial(_merged, fragments), message))
        except _NotLanded as error:
            log = None if is_copy else log_failure(self.repository, fragments, str(error))
            kept = f"The write is kept in {log}, and `git chronicle doctor --repair` applies it."
            raise ChronicleError(f"{error} {kept if log else 'Nothing was changed.'}") from None

    def absorb(self, contents: Mapping[str, bytes], message: str) -> list[str]:
        """Merges in whole notes from elsewhere, readable or not. Returns those that grew."""
        try:
            return list(self._commit_until_it_lands(partial(absorbed, contents), message))
        except _NotLanded as error:
            raise ChronicleError(f"{error} `git chronicle doctor` may find the cause.") from None

    def add_entries(
        self, fragments: Mapping[str, Json], message: str, is_copy: bool = False
    ) -> None:
        """Like `add`, and starts a note on each commit that has none."""
        notes, whole = self.latest(), {}
        for commit, fragment in fragments.items():
            about = self.repository.objects.commit(commit)
            header = new_v1_note(commit, (about and about.subject) or "Annotations")
            whole[commit] = fragment if notes.tree.blobs(commit) else header | fragment
        self.add(whole, message, is_copy)

    def _commit_until_it_lands(
        self, edit: Callable[[Notes], Mapping[str, bytes]], message: str
    ) -> Mapping[str, bytes]:
        """Compare and swap: when another writer gets in first, `edit` runs again on its result."""
        for _ in range(MOST_ATTEMPTS):
            notes = self.latest()
            changed = edit(notes)
            if not changed:
                return changed
            try:
                new_tip = notes.tree.commit(changed, message, self._author)
            except ChronicleError as error:
                raise _NotLanded(f"The notes could not be written: {error}.") from None
            refusal = self.repository.swap_ref(NOTES_REF, new_tip, notes.tree.tip)
            if refusal is None:
                return changed
            if self.repository.resolve(NOTES_REF)[0] == notes.tree.tip:
                raise _NotLanded(f"{NOTES_REF} could not be moved: {refusal.splitlines()[0]}")
            time.sleep(random.uniform(0, 0.02))
        raise _NotLanded(f"Other writers moved {NOTES_REF} {MOST_ATTEMPTS} times in a row.")

    def restore_stripped(self, tip: str, checked_tip: str | None) -> bool:
        """Puts back what other tools dropped from entries since the notes were last whole."""
        whole_tip = last_written_by_us(self.repository, tip, checked_tip) or checked_tip
        if whole_tip in (None, tip):
            return False
        damage = dict(_stripped(Notes(self.repository, whole_tip), Notes(self.repository, tip)))
        if not damage:
            return False
        with PendingStore(self.repository).locked():
            self._commit_until_it_lands(partial(_merged, damage), "restore dropped keys")
        return True


class _NotLanded(ChronicleError):
    pass


def _merged(fragments: Mapping[str, Json], notes: Notes) -> dict[str, bytes]:
    changed = {}
    for commit, fragment in fragments.items():
        stored = notes.require_writable(commit) or {}
        merged = merge(stored, fragment)
        if not same_content(merged, stored):
            changed[commit] = _checked(commit, merged)
    return changed


def absorbed(contents: Mapping[str, bytes], notes: Notes) -> dict[str, bytes]:
    """The notes that change. The other side's very bytes are used where they say it all, so that
    two clones end up with equal trees and the next comparison skips them."""
    changed = {}
    for commit, content in contents.items():
        if (stored := notes.content(commit)) is None:
            changed[commit] = content
        elif stored != content:
            ours, theirs = parse_or_wrap(stored), parse_or_wrap(content)
            merged = merge(ours, theirs)
            if not same_content(merged, ours):
                changed[commit] = (
                    content if same_content(merged, theirs) else _checked(commit, merged)
                )
    return changed


def _checked(commit: str, note: Json) -> bytes:
    content = serialise(note)
    if len(content) > MOST_BYTES:
        raise ChronicleError(
            f"The note on {commit[:7]} would pass the limit of {MOST_BYTES:,} bytes."
        )
    return content


def _stripped(before: Notes, after: Notes) -> Iterator[tuple[str, Json]]:
    for commit in after.tree.changed_since(before.tree.tip):
        with suppress(Unreadable):
            if (earlier := before.get(commit)) and (note := after.get(commit)):
                mended = restored(note, earlier, holds_our_work)
                if not same_content(mended, note):
                    yield commit, mended
