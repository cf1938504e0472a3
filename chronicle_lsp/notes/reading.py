"""From a stored note of any version to entries, and what could not be read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import AliasChoices, Field, ValidationError

from chronicle_lsp.model.annotation import Context, Entry
from chronicle_lsp.model.correction import WHOLE_ANNOTATION, Correction
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import ID_LENGTH, Json, clean_path, seconds
from chronicle_lsp.notes.shapes import (
    ENTRY_ARRAYS,
    RULE_ARRAYS,
    Shape,
    Statement,
    StoredClaim,
    StoredLines,
    Text,
    explain,
)

UNPARSED = "unparsed"
OTHER_VALUES = "other_values"

_OUR_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")
_OBJECT_ID = "^[0-9a-f]{40}$"


class Byline(NamedTuple):
    author: str
    timestamp: str


class Reading(NamedTuple):
    entries: list[Entry]
    context: Context
    problems: list[str]


class StoredPin(Shape):
    file: str
    lines: StoredLines | None
    blob: str = Field(pattern=_OBJECT_ID)
    commit: str | None = Field(pattern=_OBJECT_ID)
    symbol: str | None
    symbol_start: int | None = Field(ge=0, le=2)
    line_hashes: str
    neighbours: str
    earlier_blobs: str
    earlier_digests: str
    digest: str
    words: dict[str, int]

    def pin(self) -> Pin:
        pin = Pin.from_json(self.model_dump() | {"file": clean_path(self.file)})
        if pin.lines and not (pin.lines.start >= 1 and pin.lines.size == len(pin.line_hashes) > 0):
            raise ValueError("its lines and their hashes differ in number")
        return pin


class StoredCorrection(Shape):
    field: str = WHOLE_ANNOTATION
    correction_type: str
    correction_text: Text = Field("", validation_alias=AliasChoices("correction_text", "reason"))
    target_value: str | None = None
    replacement: str | None = None
    timestamp: Text = ""
    author: Text = "unknown"
    by_agent: bool = False
    mark_type: str | None = None
    marked_for: str | None = None
    spawned_by: str | None = None
    spawned_from: str | None = None
    sources: tuple[str, ...] | None = None
    previous_state: StoredClaim | None = None
    new_state: StoredClaim | None = None
    corrects_previous: str | None = None
    supersedes: tuple[str, ...] | None = None
    resolves: tuple[str, ...] | None = None
    pin: StoredPin | None = None
    follows_code: bool = False
    relocates: bool = False

    def correction(self, annotation_id: str) -> Correction:
        converted = {
            "pin": self.pin and self.pin.pin(),
            "previous_state": self.previous_state and self.previous_state.claim(),
            "new_state": self.new_state and self.new_state.claim(),
        }
        values: Json = vars(self) | converted
        return Correction(id="", **values).identified(annotation_id)


class StoredEntry(NamedTuple):
    """An entry as it stands in a note's JSON."""

    array: str
    stored: Json
    statement: Statement

    @property
    def id(self) -> str:
        return stored_id(self.stored) or self.statement.content_id


def stored_id(stored: Json) -> str | None:
    """The id that we gave an entry. Knowledge-store rules use `id` for names of their own."""
    found = _text(stored, "annotation_id") or _text(stored, "id")
    return found if _OUR_ID.fullmatch(found) else None


def read_entry(array: str, stored: Any) -> StoredEntry:
    return StoredEntry(array, stored, ENTRY_ARRAYS[array].model_validate(stored).statement())


def stored_entries(note: Json, problems: list[str] | None = None) -> Iterator[StoredEntry]:
    problems = [] if problems is None else problems
    for array in ENTRY_ARRAYS:
        if not isinstance(note.get(array) or [], list):
            problems.append(f"`{array}` is not a list")
        for position, stored in enumerate(items(note, array)):
            try:
                yield read_entry(array, stored)
            except ValidationError as error:
                problems.append(f"{array}[{position}] cannot be read ({explain(error)})")


def read_note(note: Json, commit: str | None, byline_of_commit: Callable[[], Byline]) -> Reading:
    problems = ["part of it is not JSON, and is kept under `unparsed`"] * bool(note.get(UNPARSED))
    if not problems and not note.keys() & {*ENTRY_ARRAYS, "summary", "narrative", "schema"}:
        problems.append("it is JSON, but not a chronicle note")
    found = list(stored_entries(note, problems))
    remarks = [it.statement.claim.prose for it in found if not it.statement.sites]
    narrative = _child(note, "narrative")
    summary = _text(note, "summary") or _text(narrative, "summary")
    context = Context(summary, (*_remarks(note, narrative), *remarks))
    named_commit = _text(note, "commit")

    entries = []
    for it in found:
        statement, stored, entry_id = it.statement, inherited(note) | it.stored, it.id
        if not statement.sites:
            continue
        time = _text(stored, "timestamp")
        entry = Entry(
            id=entry_id,
            commit=commit,
            kind=_text(stored, "kind") or statement.kind,
            claim=statement.claim,
            sites=statement.sites,
            author=_text(stored, "author") or byline_of_commit().author,
            timestamp=time if seconds(time) else byline_of_commit().timestamp,
            by_agent=stored.get("by_agent") is True,
            inferred=stored.get("context_level") == "inferred",
            is_ours=stored_id(it.stored) is not None,
            is_rule=it.array in RULE_ARRAYS,
            redacted=stored.get("redacted") is True,
            copied_from=named_commit if named_commit not in ("", commit) else None,
            related=statement.related,
            corrections=tuple(_corrections(stored, entry_id, problems)),
            context=context,
        )
        entries.append(_with_pin(entry, stored.get("pin"), problems))
    return Reading(entries, context, problems)


def problems_in(note: Json) -> list[str]:
    return read_note(note, None, lambda: Byline("", "")).problems


def inherited(note: Json) -> Json:
    """What an entry takes from its note unless it has its own."""
    return {
        "author": _text(_child(note, "provenance"), "author"),
        "timestamp": _text(note, "timestamp"),
        "context_level": _text(note, "context_level"),
    }


def _corrections(stored: Json, annotation_id: str, problems: list[str]) -> Iterator[Correction]:
    for item in items(stored, "corrections"):
        try:
            yield StoredCorrection.model_validate(item).correction(annotation_id)
        except ValueError as error:
            problems.append(f"a correction of {annotation_id} cannot be read ({_why(error)})")


def correction_id(stored: Any, annotation_id: str) -> str:
    """Empty for one that cannot be read."""
    found = _corrections({"corrections": [stored]}, annotation_id, [])
    return next((correction.id for correction in found), "")


def _with_pin(entry: Entry, stored: Any, problems: list[str]) -> Entry:
    try:
        return replace(entry, pin=StoredPin.model_validate(stored).pin()) if stored else entry
    except ValueError as error:
        problems.append(f"the pin of {entry.id} cannot be read ({_why(error)})")
        return entry


def _why(error: ValueError) -> str:
    return explain(error) if isinstance(error, ValidationError) else str(error)


def _remarks(note: Json, narrative: Json) -> Iterator[str]:
    yield from (it for it in items(_child(note, OTHER_VALUES), "summary") if isinstance(it, str))
    yield from filter(None, (_text(narrative, "motivation"), _text(narrative, "follow_up")))
    for rejected in items(narrative, "rejected_alternatives"):
        yield f"Rejected: {_text(rejected, 'approach')}. {_text(rejected, 'reason')}".strip()
    for sentiment in items(narrative, "sentiments"):
        yield f"{_text(sentiment, 'feeling')}: {_text(sentiment, 'detail')}"


def items(parent: Json, key: str) -> list[Any]:
    value = parent.get(key)
    return value if isinstance(value, list) else []


def _child(parent: Json, key: str) -> Json:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _text(parent: Any, key: str) -> str:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, str) else ""
