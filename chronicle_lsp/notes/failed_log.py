"""Writes that could not land, kept as JSON Lines until `doctor --repair` applies them."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from chronicle_lsp.git.repository import Repository
from chronicle_lsp.model.values import Json, timestamp
from chronicle_lsp.notes.reading import stored_entries
from chronicle_lsp.notes.writing import without

FAILED_LOG = "failed.log"

Fragments = Mapping[str, Json]


def log_failure(repository: Repository, fragments: Fragments, error: str) -> Path | None:
    """None if even that cannot be written."""
    record = json.dumps({"timestamp": timestamp(), "error": error, "notes": fragments})
    with suppress(OSError):
        log = repository.data_file(FAILED_LOG)
        with log.open("a", encoding="utf-8") as file:
            file.write(f"\n{record}\n")  # On a line of its own even after a write that was cut off.
            file.flush()
            os.fsync(file.fileno())
        return log
    return None


def failed_writes(repository: Repository) -> dict[str, Fragments]:
    """Each record's line, and what it adds to which notes."""
    found: dict[str, Fragments] = {}
    for line in _lines(repository):
        with suppress(ValueError, LookupError, TypeError):
            found[line] = dict(json.loads(line)["notes"])
    return found


def forget_failure(repository: Repository, line: str) -> None:
    """Call it with the notes locked. Lines that are not ours stay."""
    _replace_line(repository, line, [])


def forget_failures_of(repository: Repository, annotation_id: str) -> None:
    """Takes one annotation out of every record, or a repair would bring its text back."""
    for line, fragments in failed_writes(repository).items():
        if annotation_id in (ids := _ids_in(fragments)):
            rest = {commit: without(note, {annotation_id}) for commit, note in fragments.items()}
            record = json.dumps(json.loads(line) | {"notes": rest})
            _replace_line(repository, line, [record] if len(ids) > 1 else [])


def _ids_in(fragments: Fragments) -> set[str]:
    return {entry.id for note in fragments.values() for entry in stored_entries(note)}


def _replace_line(repository: Repository, line: str, replacement: list[str]) -> None:
    log = repository.data_dir / FAILED_LOG
    if kept := [other for other in _lines(repository) if other != line] + replacement:
        rewritten = repository.data_file(f"{FAILED_LOG}.new")
        rewritten.write_text("\n".join([*kept, ""]), encoding="utf-8")
        rewritten.replace(log)
    else:
        log.unlink(missing_ok=True)


def _lines(repository: Repository) -> list[str]:
    log = repository.data_dir / FAILED_LOG
    text = log.read_text(encoding="utf-8", errors="replace") if log.exists() else ""
    return list(filter(str.strip, text.split("\n")))
