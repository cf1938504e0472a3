"""The union of two notes. Every write is one, so no write can lose what was stored.

Up to `same_content`, `merge` is commutative, associative and idempotent.
"""

import json
from collections.abc import Callable, Hashable
from functools import partial, reduce
from typing import Any

from pydantic import ValidationError

from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import Unreadable, parse_documents, require_within_limit
from chronicle_lsp.notes.reading import (
    OTHER_VALUES,
    UNPARSED,
    inherited,
    items,
    read_entry,
    stored_entries,
    stored_id,
)
from chronicle_lsp.notes.shapes import ENTRY_ARRAYS, REDACTED

SUMMARY_REDACTED = "summary_redacted"

_Identify = Callable[[Any], Hashable]
_CORRECTION_KEYS = (
    "field",
    "correction_type",
    "target_value",
    "replacement",
    "timestamp",
    "author",
)
_NOT_PROSE = ("schema", "commit", "timestamp", "context_level", SUMMARY_REDACTED)
_PROVENANCE = ("source", "author", "operation", "original_annotations_preserved", "derived_from")


def parse_note(content: bytes) -> Json:
    return reduce(merge, parse_documents(content))


def parse_or_wrap(content: bytes) -> Json:
    """A note to merge. Text that is not JSON is kept as it is, in a list of its own."""
    require_within_limit(len(content))
    try:
        return parse_note(content)
    except Unreadable:
        return {UNPARSED: [content.decode(errors="surrogateescape")]}


def merge(ours: Json, theirs: Json) -> Json:
    merged = _union_of_notes(ours, theirs)
    return _without_prose(merged) if merged.get(SUMMARY_REDACTED) is True else merged


def _without_prose(note: Json) -> Json:
    """Only the annotations, and what git-chronicle needs in order to read the note."""
    kept = {key: note[key] for key in _NOT_PROSE if key in note}
    kept |= {"summary": REDACTED, "narrative": {"summary": REDACTED}, "regions": []}
    if isinstance(provenance := note.get("provenance"), dict):
        kept["provenance"] = {key: provenance[key] for key in _PROVENANCE if key in provenance}
    for entry in stored_entries(note):
        if entry.statement.sites:
            kept.setdefault(entry.array, []).append(entry.stored)
    return kept


def _union_of_notes(ours: Json, theirs: Json) -> Json:
    ours, theirs = restored(ours, theirs, _has_id), restored(theirs, ours, _has_id)
    identities: dict[str, _Identify] = {it: partial(_entry_key, it) for it in ENTRY_ARRAYS}
    if "schema" not in ours or "schema" not in theirs:
        return _merge_objects(ours, theirs, identities)
    # One note's author and date will win, and the other's entries must keep theirs.
    merged = _merge_objects(_self_contained(ours), _self_contained(theirs), identities)
    return _map_entries(merged, partial(_without_repeats, inherited(merged)))


def _has_id(stored: Json) -> bool:
    return stored_id(stored) is not None


def holds_our_work(stored: Json) -> bool:
    return _has_id(stored) or bool(items(stored, "corrections"))


def restored(stripped: Json, earlier: Json, is_source: Callable[[Json], bool]) -> Json:
    """`stripped` with the keys that git-chronicle drops from entries when it rewrites a note."""
    ours = {
        (it.array, it.statement.content_id, it.statement.sites): it.stored
        for it in stored_entries(earlier)
        if is_source(it.stored)
    }
    if not ours:
        return stripped
    mended = {
        id(it.stored): _merge_entries(it.stored, whole)
        for it in stored_entries(stripped)
        if not stored_id(it.stored)
        and (whole := ours.get((it.array, it.statement.content_id, it.statement.sites)))
    }
    return _map_entries(stripped, lambda stored: mended.get(id(stored), stored))


def same_content(one: Json, other: Json) -> bool:
    """Whether they differ at most in order, and in what entries repeat from their note."""
    return one == other or _canonical(_self_contained(one)) == _canonical(_self_contained(other))


class _Inherited(str):
    """A value that an entry was given from its note."""


def _self_contained(note: Json) -> Json:
    defaults = {key: _Inherited(value) for key, value in inherited(note).items()}
    return _map_entries(note, lambda it: it if it.get("redacted") else it | (defaults | it))


def _without_repeats(defaults: Json, entry: Json) -> Json:
    return {
        key: str(value) if isinstance(value, _Inherited) else value
        for key, value in entry.items()
        if not (isinstance(value, _Inherited) and value == defaults[key])
    }


def _map_entries(note: Json, change: Callable[[Json], Json]) -> Json:
    return note | {
        array: [change(it) if isinstance(it, dict) else it for it in items(note, array)]
        for array in ENTRY_ARRAYS
        if items(note, array)
    }


def _entry_key(array: str, stored: Any) -> Hashable:
    try:
        entry = read_entry(array, stored)
    except ValidationError:
        return _canonical(stored)
    return entry.id, tuple((site.file, site.lines) for site in entry.statement.sites)


def _correction_key(stored: Any) -> Hashable:
    if not isinstance(stored, dict):
        return _canonical(stored)
    text = stored.get("correction_text") or stored.get("reason")
    return json.dumps([text, *map(stored.get, _CORRECTION_KEYS)], sort_keys=True)


def _merge_entries(ours: Json, theirs: Json) -> Json:
    tombstones = [it for it in (ours, theirs) if it.get("redacted") is True]
    if tombstones:
        return max(tombstones, key=_canonical)
    return _merge_objects(ours, theirs, {"corrections": _correction_key})


def _merge_objects(ours: Json, theirs: Json, identities: dict[str, _Identify]) -> Json:
    merged, losers = dict(ours), {}
    for key, other in theirs.items():
        own = merged.get(key)
        if own is None:
            merged[key] = other
        elif own == other:
            continue
        elif isinstance(own, list) and isinstance(other, list):
            merged[key] = _union(own, other, identities.get(key, _canonical))
        elif isinstance(own, dict) and isinstance(other, dict) and key != "pin":
            merged[key] = _merge_objects(own, other, {})
        elif other is not None:
            loser, merged[key] = sorted((own, other), key=_precedence)
            losers[key] = [loser]
    return _merge_objects(merged, {OTHER_VALUES: losers}, {}) if losers else merged


def _union(ours: list[Any], theirs: list[Any], identify: _Identify) -> list[Any]:
    merged: dict[Hashable, Any] = {}
    for item in (*ours, *theirs):
        earlier = merged.setdefault(identity := identify(item), item)
        if isinstance(item, dict) and earlier != item:
            merged[identity] = _merge_entries(earlier, item)
    return list(merged.values())


def _precedence(value: Any) -> tuple[bool, bool, int, str]:
    """Any fixed order would do; this one picks the highest schema and the fullest summary."""
    text = _canonical(value)
    return isinstance(value, dict), isinstance(value, list), len(text), text


def _canonical(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{key!r}:{_canonical(it)}" for key, it in value.items() if it not in (None, []))
        return "{" + ",".join(sorted(pairs)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(sorted(set(map(_canonical, value)))) + "]"
    return json.dumps(value)
