"""Export and import, in git-chronicle's JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.redact import spread_redactions
from chronicle_lsp.model.annotation import Problem
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import Unreadable, parse_documents, serialise
from chronicle_lsp.notes.merge import merge, parse_or_wrap
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.store import absorbed


@dataclass(frozen=True)
class Import:
    lines: Iterable[bytes]
    dry_run: bool = False


class Imported(NamedTuple):
    imported: int
    """Notes that were new, or that grew."""
    unchanged: int
    skipped: list[str]
    """Why each line that could not be used could not."""
    dry_run: bool

    def to_json(self) -> Json:
        return {"success": not self.skipped, **self._asdict()}


def export_lines(project: Project, problems: list[Problem]) -> Iterator[str]:
    """One line for each note. Text that is not JSON goes out under `unparsed`."""
    project.snapshot()
    notes = project.store().latest()
    for commit in notes.tree.changed_since(None):
        try:
            note = parse_or_wrap(notes.content(commit) or b"")
        except Unreadable as error:
            problems.append(Problem(commit, f"The note was not exported: {error}."))
            continue
        written = note["timestamp"] if isinstance(note.get("timestamp"), str) else ""
        yield json.dumps({"commit_sha": commit, "timestamp": written, "annotation": note})


def import_lines(project: Project, request: Import) -> Imported:
    notes: dict[str, Json] = {}
    skipped = []
    for number, line in enumerate(request.lines, start=1):
        try:
            for commit, note in _records(line):
                notes[commit] = merge(notes[commit], note) if commit in notes else note
        except Unreadable as error:
            skipped.append(f"Line {number} was skipped: {error}.")
    contents = {commit: serialise(note) for commit, note in notes.items()}
    project.snapshot()
    store = project.store()
    if request.dry_run:
        grown = list(absorbed(contents, store.latest()))
    else:
        with PendingStore(project.repository).locked():
            grown = store.absorb(contents, "import notes")
        spread_redactions(project, grown)
    return Imported(len(grown), len(notes) - len(grown), skipped, request.dry_run)


def _records(line: bytes) -> Iterator[tuple[str, Json]]:
    for record in parse_documents(line) if line.decode("utf-8-sig", "replace").strip() else ():
        match record:
            case {"commit_sha": str(commit), "annotation": dict(note)} if _is_object_id(commit):
                yield commit.strip().lower(), note
            case _:
                raise Unreadable("it needs a full `commit_sha` and an `annotation` object")


def _is_object_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{40}", text.strip().lower()) is not None
