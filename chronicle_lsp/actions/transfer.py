"""Export and import, in git-chronicle's JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.redact import spread_redactions
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.annotation import Problem
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import (
    Unreadable,
    parse_documents,
    require_within_limit,
    serialise,
)
from chronicle_lsp.notes.merge import merge, parse_or_wrap
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.reading import problems_in
from chronicle_lsp.notes.store import Notes, absorbed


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
    problems: list[Problem]
    """Parts of imported notes that were stored and cannot be shown."""
    dry_run: bool

    def to_json(self) -> Json:
        problems = [problem._asdict() for problem in self.problems]
        return {"success": not self.skipped, **self._asdict(), "problems": problems}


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


def count_pending(project: Project) -> int:
    """They are on no commit yet, so an export has no line for them."""
    return len(PendingStore(project.repository).notes())


def import_lines(project: Project, request: Import) -> Imported:
    project.snapshot()
    store = project.store()
    stored, skipped = store.latest(), []
    notes: dict[str, Json] = {}
    for number, line in enumerate(request.lines, start=1):
        try:
            for commit, note in _records(line):
                whole = merge(notes[commit], note) if commit in notes else note
                _require_mergeable(stored, commit, whole)
                notes[commit] = whole
        except Unreadable as error:
            skipped.append(f"Line {number} was skipped: {error}.")
    if skipped and not notes:
        raise ChronicleError(
            f"Nothing was imported. {skipped[0]} "
            "The file must be as `export` writes it, with one JSON object on each line."
        )
    contents = {commit: serialise(note) for commit, note in notes.items()}
    if request.dry_run:
        grown = list(absorbed(contents, stored))
    else:
        with PendingStore(project.repository).locked():
            grown = store.absorb(contents, "import notes")
        spread_redactions(project, grown)
    problems = [Problem(commit, it) for commit in grown for it in problems_in(notes[commit])]
    return Imported(len(grown), len(notes) - len(grown), skipped, problems, request.dry_run)


def _require_mergeable(stored: Notes, commit: str, note: Json) -> None:
    require_within_limit(len(serialise(note)))
    try:
        stored.content(commit)
    except Unreadable as error:
        raise Unreadable(f"the note on {commit[:7]} here cannot be added to, as {error}") from None


def _records(line: bytes) -> Iterator[tuple[str, Json]]:
    for record in parse_documents(line) if line.decode("utf-8-sig", "replace").strip() else ():
        match record:
            case {"commit_sha": str(commit), "annotation": dict(note)} if _is_object_id(commit):
                yield commit.strip().lower(), note
            case _:
                raise Unreadable("it needs a full `commit_sha` and an `annotation` object")


def _is_object_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{40}", text.strip().lower()) is not None
