"""The JSON that we add to notes. Each fragment is merged into what is already stored."""

import posixpath
from collections.abc import Container, Mapping, Sequence
from typing import Any

from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.model.annotation import Entry, related_json
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import Json, lines_json, timestamp
from chronicle_lsp.notes.reading import StoredEntry, correction_id, inherited, items, stored_entries
from chronicle_lsp.notes.shapes import ENTRY_ARRAYS, RULE_ARRAYS

_NO_LINES = {"start": 0, "end": 0}


def new_v1_note(commit: str, summary: str) -> Json:
    return {
        "schema": "chronicle/v1",
        "commit": commit,
        "timestamp": timestamp(),
        "summary": summary,
        "context_level": "enhanced",
        "regions": [],
        "provenance": {"operation": "initial", "original_annotations_preserved": False},
    }


def new_v3_note(commit: str, summary: str, author: str, source: str) -> Json:
    return {
        "schema": "chronicle/v3",
        "commit": commit,
        "timestamp": timestamp(),
        "summary": summary,
        "provenance": {"source": source, "author": author},
    }


def region_json(entry: Entry) -> Json:
    (site,) = entry.sites
    anchor = {"unit_type": "file", "name": posixpath.basename(site.file)}
    if site.symbol:
        anchor = {"unit_type": site.symbol_kind or "symbol", "name": site.symbol}
    optional = entry.claim.to_json() | {
        "related_annotations": [related_json(it) for it in entry.related],
        "kind": entry.kind if entry.kind != "intent" else None,
    }
    return {
        "file": site.file,
        "ast_anchor": anchor,
        "lines": lines_json(site.lines) or _NO_LINES,
        **{key: value for key, value in optional.items() if value},
        **signature(entry.id, entry.author, entry.by_agent, entry.timestamp, entry.pin),
    }


def signature(entry_id: str, author: str, by_agent: bool, time: str, pin: Pin | None) -> Json:
    """The keys that we add to git-chronicle's in every entry that we write."""
    signed = {"id": entry_id, "author": author, "by_agent": by_agent, "timestamp": time}
    return signed | {"pin": pin.to_json()} if pin else signed


def correction_json(correction: Correction) -> Json:
    # git-chronicle requires `reason`; its specification calls the same text `correction_text`.
    return correction.to_json() | {"reason": correction.correction_text}


def with_corrections(note: Json, corrections: Mapping[str, Sequence[Correction]]) -> Json:
    """A fragment that appends corrections to the entries with those ids."""
    fragment: Json = {}
    waiting = dict(corrections)
    for entry in stored_entries(note):
        if entry.id in waiting:
            added = [correction_json(correction) for correction in waiting.pop(entry.id)]
            fragment.setdefault(entry.array, []).append(entry.stored | {"corrections": added})
    if waiting:
        raise ChronicleError(
            f"Annotation {listing(waiting)} has just left its note, so nothing was written. "
            "`git chronicle doctor` may find it."
        )
    return fragment


def tombstones(note: Json, annotation_ids: Container[str]) -> Json:
    """A fragment that erases the annotations' text, their corrections' text and their pins."""
    fragment: Json = {}
    for entry in stored_entries(note):
        if entry.id in annotation_ids:
            blank = ENTRY_ARRAYS[entry.array].model_validate(entry.stored).tombstone(entry.stored)
            fragment.setdefault(entry.array, []).append(blank | _id_of(entry) | {"redacted": True})
    return fragment


def only_entries(note: Json, annotation_ids: Container[str]) -> Json:
    """A fragment with these annotations, and nothing else of the note."""
    fragment: Json = {}
    for entry in stored_entries(note):
        if entry.id in annotation_ids:
            fragment.setdefault(entry.array, []).append(entry.stored)
    return fragment


def without(note: Json, annotations: Container[str] = (), corrections: Container[str] = ()) -> Json:
    """The note without the annotations and corrections that have these ids."""
    ids = {id(it.stored): it.id for it in stored_entries(note)}

    def trimmed(stored: Any) -> Any:
        if not (owner := ids.get(id(stored))) or not (events := items(stored, "corrections")):
            return stored
        kept = [event for event in events if correction_id(event, owner) not in corrections]
        return stored | {"corrections": kept}

    return note | {
        array: [trimmed(it) for it in items(note, array) if ids.get(id(it), "") not in annotations]
        for array in ENTRY_ARRAYS
        if items(note, array)
    }


def copy_of(entry: StoredEntry, note: Json, pin: Pin | None) -> Json:
    """A fragment with an entry of `note`, as it reads on the commit that brought its code."""
    stored = {key: value for key, value in inherited(note).items() if value} | entry.stored
    if pin:
        stored |= _id_of(entry) | {"file": pin.file, "pin": pin.to_json()}
        stored |= {"lines": pin.lines.to_json()} if pin.lines else {}
    return {entry.array: [stored]}


def _id_of(entry: StoredEntry) -> Json:
    return {"annotation_id" if entry.array in RULE_ARRAYS else "id": entry.id}
